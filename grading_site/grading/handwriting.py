"""What grading and release wait for while scans and photos are being read."""

from django.db.models import F, Q

from grading_site.exams.models import Exam

BEING_TRANSCRIBED = Q(handwriting__pending=True)


def has_scans_to_sort(exam: Exam) -> bool:
    """Whether pages or photos that may be someone's answers are still being read, or wait for a person."""
    waiting = [
        Q(scan_files__finished=False),
        Q(sorting__settled__lt=F("sorting__changes")) | Q(sorting__doubts__gt=0),
        Q(
            released_at=None,
            attempts__set_aside=False,
            attempts__answers__clips__state="late",
            attempts__answers__question__removed_at=None,
        ),
    ]
    return any(Exam.objects.filter(each, pk=exam.pk).exists() for each in waiting)
