"""Each student's standing and total on an exam: one definition for the grade sheet and the gradebook."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Q, TextChoices
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from grading_site.accounts.models import Student
from grading_site.attempts.attendance import yet_to_start
from grading_site.attempts.counting import questions_to_answer
from grading_site.attempts.models import Attempt, Excuse, ExtraTime
from grading_site.attempts.tries import due_for, is_late
from grading_site.chunking import CHUNK_SIZE, chunks
from grading_site.exams.models import Exam
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.reports.batching import ANSWERS_PER_READ

RELEASED_POINTS = "standing__released__points"
# The answers that count: by the ids of exam and student, and then of the question.
Scores = Mapping[tuple[int, int], Mapping[int, Decimal | None]]


class Status(TextChoices):
    NOT_STARTED = "not_started", _("Not started")
    ABSENT = "absent", _("Absent")
    DEFERRED = "deferred", _("Deferred")
    EXCUSED = "excused", _("Excused")
    SITTING = "sitting", _("Not handed in")
    UNGRADED = "ungraded", _("Ungraded")
    UNRELEASED = "unreleased", _("Not released yet")
    SCORED = "scored", _("Scored")


@dataclass(frozen=True, slots=True)
class Total:
    """Only a scored student has `points`. If `incomplete`, they leave out a question with no answer on record.

    `overdue` homework is past its due date and not handed in, though it may yet be.
    """

    standing: Status
    attempt_id: int | None = None
    points: Decimal | None = None
    late: bool = False
    incomplete: bool = False
    overdue: bool = False


def read_scores(exams: Sequence[Exam], students: Sequence[Student]) -> Scores:
    """After release, those that the students see."""
    scores: dict[tuple[int, int], dict[int, Decimal | None]] = defaultdict(dict)
    for released in {bool(exam.released_at) for exam in exams}:
        alike = [exam for exam in exams if bool(exam.released_at) == released]
        answers = submitted_answers() if released else with_scores(submitted_answers())
        rows = answers.values_list(
            "attempt__exam", "attempt__student", "question", RELEASED_POINTS if released else "score"
        )
        questions = sum(len(exam.listed_questions) for exam in alike)
        for some in chunks(students, 1 + ANSWERS_PER_READ // questions):
            papers = Attempt.objects.filter(exam__in=alike, student__in=some)
            for exam_id, student_id, question_id, score in rows.filter(attempt__in=papers):
                scores[exam_id, student_id][question_id] = score
    return scores


def exam_totals(exams: Sequence[Exam], students: Sequence[Student], scores: Scores) -> Iterator[list[Total]]:
    """Each exam's, in the students' order. A paper wins over an excuse."""

    def few(field: str) -> Q:
        return Q((f"{field}__in", [student.pk for student in students])) if len(students) <= CHUNK_SIZE else Q()

    own = Q(exam__in=exams) & few("student")
    attempts = Attempt.objects.filter(own).values_list("exam", "student", "pk", "submitted_at", "first_in_at")
    papers = {row[:2]: row[2:] for row in attempts}
    excuses = {(each.exam_id, each.student_id): Status(each.kind) for each in Excuse.objects.filter(own)}
    extra = {(each.exam_id, each.student_id): each.minutes for each in ExtraTime.objects.filter(own)}

    def total(exam: Exam, key: tuple[int, int], *, expected: bool) -> Total:
        due = due_for(exam, extra.get(key, 0))
        if key not in papers:
            standing = excuses.get(key, Status.NOT_STARTED if expected else Status.ABSENT)
            return Total(standing, overdue=standing is Status.NOT_STARTED and is_late(timezone.now(), due))
        pk, submitted_at, first_in_at = papers[key]
        late, counted, paper = is_late(first_in_at, due), scores.get(key, {}), exam.listed_questions
        if submitted_at is None:
            return Total(Status.SITTING, pk, late=late)
        if not counted or any(score is None for score in counted.values()):
            return Total(Status.UNRELEASED if exam.released_at else Status.UNGRADED, pk, late=late)
        incomplete = len(counted) < len(paper) and len(counted) < len(questions_to_answer(paper, counted))
        return Total(Status.SCORED, pk, sum(filter(None, counted.values()), Decimal(0)), late, incomplete)

    for exam in exams:
        expected = set(yet_to_start(exam).filter(few("pk")).values_list("pk", flat=True))
        yield [total(exam, (exam.pk, student.pk), expected=student.pk in expected) for student in students]
