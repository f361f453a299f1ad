"""Grades for a whole class, corrected by the teacher's marks."""
