"""The workers' part. The database says what is left to do, as it does for grading."""

from collections.abc import Hashable
from functools import partial

from django.db.models import Max

from grading_site.jobs.sharing import Turn
from grading_site.jobs.worker import this_worker
from grading_site.scans.sorting import exams_to_sort, sort_next
from grading_site.scans.splitting import files_to_split, split_next
from grading_site.scans.transcripts import handwriting_to_read, transcribe_next


def scan_turns() -> dict[Hashable, Turn]:
    """One for each exam that has work. Pages come before handwriting, since the teacher waits to sort them out."""
    turns: dict[Hashable, Turn] = {}
    for due, exam, take in (
        (handwriting_to_read(), "answer__attempt__exam", transcribe_next),
        (files_to_split(), "exam", split_next),
        (exams_to_sort(), "exam", sort_next),
    ):
        for exam_id, tries in due.values_list(exam).annotate(most_tries=Max("tries")).order_by():
            turns["scans", exam_id] = Turn(partial(take, exam_id, this_worker()), tries > 0)
    return turns
