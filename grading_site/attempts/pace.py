"""How often an open paper calls the server. Whatever the pace, every keystroke is kept on the device."""

from datetime import timedelta

from grading_site.exams.models import Exam

IDLE_SECONDS = 15
"""With nothing to save, a page calls this often, or at its pace if that is slower. sitting.js has the same."""


def autosave_seconds(exam: Exam) -> int:
    """A larger class saves less often, so that up to 3,000 students make at most 100 saves a second."""
    students = exam.roster().count()
    return 5 if students <= 400 else 15 if students <= 1_500 else 30


def offline_after(exam: Exam) -> timedelta:
    """Two calls missed."""
    return timedelta(seconds=2 * max(IDLE_SECONDS, autosave_seconds(exam)) + 10)
