"""Teachers' files to plain values and back. No ORM."""
