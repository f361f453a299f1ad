"""The teacher's pages of courses, exams and questions."""
