"""Exams on paper, with no ORM: answer sheets, and reading their scans. docs/paper-exams.md gives the method.

`registration`, `bubbles`, `ink`, `reading`, `strokes` and `handwriting` load OpenCV or the OCR models, and are for
workers and commands. The other modules are light enough for the web process.
"""
