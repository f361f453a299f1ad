"""On SQLite a long read holds up students' autosaves, so reports read a few questions at a time."""

from collections.abc import Iterator, Sequence

from django.db.models import Count

from grading_site.attempts.models import Attempt
from grading_site.exams.models import Question

ANSWERS_PER_READ = 6_000


def question_batches(questions: Sequence[Question]) -> Iterator[list[int]]:
    """The questions' ids, in order, in batches that have at most about `ANSWERS_PER_READ` answers."""
    attempts = Attempt.objects.filter(exam__in={question.exam_id for question in questions})
    class_sizes = dict(attempts.values_list("exam").annotate(Count("pk")))
    batch: list[int] = []
    answers = 0
    for question in questions:
        size = class_sizes.get(question.exam_id, 0)
        if batch and answers + size > ANSWERS_PER_READ:
            yield batch
            batch, answers = [], 0
        batch.append(question.pk)
        answers += size
    if batch:
        yield batch
