"""The marking desk: one answer at a time, lists of answers, and groups."""
