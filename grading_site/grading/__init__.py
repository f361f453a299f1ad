"""Grades, marks, groups, release and appeals."""
