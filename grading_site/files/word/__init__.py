"""Word documents as lines of text."""

# A field's beginning, separator and end, where they stand in text. From Unicode's non-characters, so no text has them.
FIELD_MARKS = "\ufdd2\ufdd3\ufdd4"
