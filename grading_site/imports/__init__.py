"""Uploads of papers, rosters and responses: read, previewed, corrected, then stored."""
