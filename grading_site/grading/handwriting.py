"""What grading does about handwriting: a transcript is only an aid, so one that is in doubt goes to the teacher."""

from dataclasses import replace

from django.db.models import F, Q

from grading_site.exams.models import Exam
from grading_site.sheets.values import Reason
from termsim_engine.learning.grade import Grade

BEING_TRANSCRIBED = Q(handwriting__pending=True)
# With these alone, all the ink was read, and the transcript is close to what the student meant.
_MINOR = {Reason.UNSURE, Reason.STRUCK_OUT, Reason.INSERTION}


def is_whole(reasons: str) -> bool:
    """Whether a transcript with these `Handwriting.reasons` can stand for its answer."""
    return set(reasons.split()) <= _MINOR


def despite_doubt(grade: Grade, reasons: str) -> Grade:
    """A doubtful grade can be accepted in bulk, so a misread answer gets none that could be a 0 or miss part of it."""
    return grade if grade.points and is_whole(reasons) else replace(grade, points=None)


def has_scans_to_sort(exam: Exam) -> bool:
    """Whether pages or photos that may be someone's answers are still being read, or wait for a person."""
    waiting = [
        Q(scan_files__finished=False),
        Q(sorting__settled__lt=F("sorting__changes")) | Q(sorting__doubts__gt=0),
        Q(
            released_at=None,
            attempts__deleted=False,
            attempts__answers__clips__state="late",
            attempts__answers__question__removed_at=None,
        ),
    ]
    return any(Exam.objects.filter(each, pk=exam.pk).exists() for each in waiting)
