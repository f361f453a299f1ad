"""Every student's scores on an exam, in roster order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from django.db.models import FilteredRelation, Q, QuerySet

from grading_site.accounts.models import Student
from grading_site.exams.models import Exam, Question
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.reports.reading import in_short_reads


class Standing(StrEnum):
    ABSENT = "absent"
    SITTING = "sitting"
    UNGRADED = "ungraded"
    SCORED = "scored"


@dataclass(frozen=True, slots=True)
class Entry:
    """One answer. `score` is what counts, and is None while it is ungraded."""

    answer_id: int
    score: Decimal | None
    machine: Decimal | None
    teacher: Decimal | None


@dataclass(frozen=True, kw_only=True)
class StudentRow:
    """`entries` follows the paper, with None where there is no answer. Only a scored student has a `total`."""

    student_id: int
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
    students = exam.course.students.alias(sitting=FilteredRelation("attempts", condition=Q(attempts__exam=exam)))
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
    submitted = dict(attempts.values_list("student", "submitted_at"))
    # After release, the sheet says only what the students have been told.
    counted = "standing__released__points" if exam.released_at else "score"
    entries: dict[tuple[int, int], Entry] = {}
    for read in reads:
        rows = with_scores(submitted_answers().filter(read)).values_list(
            "attempt__student", "question", "pk", counted, "machine_points", "teacher_points"
        )
        entries.update(((student, question), Entry(*entry)) for student, question, *entry in rows)

    def row(student: Student) -> StudentRow:
        found = tuple(entries.get((student.pk, question.pk)) for question in questions)
        scores = [entry.score for entry in found if entry]
        if student.pk not in submitted:
            standing = Standing.ABSENT
        elif submitted[student.pk] is None:
            standing = Standing.SITTING
        else:
            standing = Standing.SCORED if scores and None not in scores else Standing.UNGRADED
        return StudentRow(
            student_id=student.pk,
            number=student.number,
            name=student.name,
            on_roster=student.active,
            standing=standing,
            total=sum(filter(None, scores), Decimal(0)) if standing is Standing.SCORED else None,
            entries=found,
        )

    return [row(student) for student in students]
