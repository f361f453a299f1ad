"""Chinese word, term and sentence similarity, and short-answer grading. No Django, no settings."""
