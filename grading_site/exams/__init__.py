"""Exams, questions and versioned rubrics."""
