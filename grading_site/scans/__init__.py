"""Exams on paper, and photos of handwriting: printing, scanning, sorting out, transcribing and returning."""
