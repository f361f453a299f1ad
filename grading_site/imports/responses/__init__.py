"""Answers collected elsewhere: read against the paper, compared with what the site has, then stored in batches."""
