"""Every student's scores on an exam, in roster order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Case, F, FilteredRelation, Q, QuerySet, TextChoices, When
from django.utils.translation import gettext_lazy as _

from grading_site.accounts.models import Student, User
from grading_site.attempts.attendance import yet_to_start
from grading_site.exams.models import Exam, Question
from grading_site.grading.blind_checks import record_grades_seen
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.reports.reading import in_short_reads

_SHOWN = F("standing__released__points")
_BY_TEACHER = Q(standing__released__mark__isnull=False)
_RELEASED = _SHOWN, Case(When(_BY_TEACHER, then="machine_points"), default=_SHOWN), Case(When(_BY_TEACHER, then=_SHOWN))


class Standing(TextChoices):
    NOT_STARTED = "not_started", _("Not started")
    ABSENT = "absent", _("Absent")
    SITTING = "sitting", _("Not handed in")
    UNGRADED = "ungraded", _("Ungraded")
    UNRELEASED = "unreleased", _("Not released yet")
    SCORED = "scored", _("Scored")


@dataclass(frozen=True, slots=True)
class Entry:
    """One answer. `score` is what counts, and is None while there is none.

    After release it is what the student sees, and so is whichever of `machine` and `teacher` gave it.
    """

    answer_id: int
    score: Decimal | None
    machine: Decimal | None
    teacher: Decimal | None


@dataclass(frozen=True, kw_only=True)
class StudentRow:
    """`entries` follows the paper, with None where there is no answer. Only a scored student has a `total`."""

    student_id: int
    attempt_id: int | None
    number: str
    name: str
    on_roster: bool
    standing: Standing
    total: Decimal | None
    entries: tuple[Entry | None, ...]

    @property
    def incomplete(self) -> bool:
        """The total leaves out a question to which there is no answer on record."""
        return self.total is not None and None in self.entries


def listed_students(exam: Exam, search: str = "") -> QuerySet[Student]:
    """The roster, and those who have left it since they sat the exam."""
    sat = Q(attempts__exam=exam, attempts__deleted=False)
    students = exam.course.students.alias(sitting=FilteredRelation("attempts", condition=sat))
    students = students.filter(Q(active=True) | Q(sitting__isnull=False))
    return students.filter(Q(number__icontains=search) | Q(name__icontains=search)) if search else students


def student_rows(
    exam: Exam, questions: Sequence[Question], students: Iterable[Student] | None = None
) -> list[StudentRow]:
    """For a page of `listed_students`, or else for them all."""
    attempts = exam.attempts.all()
    if students is None:
        students, reads = listed_students(exam), [Q(question__in=ids) for ids in in_short_reads(questions)]
    else:
        students = list(students)
        attempts = attempts.filter(student__in=students)
        reads = [Q(attempt__in=attempts)]
    papers = {
        student: (pk, submitted) for student, pk, submitted in attempts.values_list("student", "pk", "submitted_at")
    }
    expected = set(yet_to_start(exam).values_list("pk", flat=True))
    unscored = Standing.UNRELEASED if exam.released_at else Standing.UNGRADED
    columns = _RELEASED if exam.released_at else ("score", "machine_points", "teacher_points")
    entries: dict[tuple[int, int], Entry] = {}
    for read in reads:
        rows = with_scores(submitted_answers().filter(read)).values_list("attempt__student", "question", "pk", *columns)
        entries.update(((student, question), Entry(*entry)) for student, question, *entry in rows)

    def row(student: Student) -> StudentRow:
        found = tuple(entries.get((student.pk, question.pk)) for question in questions)
        scores = [entry.score for entry in found if entry]
        attempt_id, submitted_at = papers.get(student.pk, (None, None))
        if attempt_id is None:
            standing = Standing.NOT_STARTED if student.pk in expected else Standing.ABSENT
        elif submitted_at is None:
            standing = Standing.SITTING
        else:
            standing = Standing.SCORED if scores and None not in scores else unscored
        return StudentRow(
            student_id=student.pk,
            attempt_id=attempt_id,
            number=student.number,
            name=student.name,
            on_roster=student.active,
            standing=standing,
            total=sum(filter(None, scores), Decimal(0)) if standing is Standing.SCORED else None,
            entries=found,
        )

    return [row(student) for student in students]


def record_rows_seen(teacher: User, rows: Sequence[StudentRow], *, spare_reserve: bool = False) -> set[int]:
    """`record_grades_seen` for these rows, a question at a time so that no write holds up students' autosaves."""
    withheld: set[int] = set()
    for entries in zip(*(row.entries for row in rows), strict=True):
        graded = [entry.answer_id for entry in entries if entry and entry.machine is not None]
        withheld |= record_grades_seen(teacher, graded, spare_reserve=spare_reserve)
    return withheld
