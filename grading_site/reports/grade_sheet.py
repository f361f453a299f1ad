"""Every student's scores on an exam, in roster order."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Case, F, Q, When

from grading_site.accounts.models import Student, User
from grading_site.attempts.attendance import listed_students
from grading_site.attempts.counting import questions_to_answer
from grading_site.attempts.models import Answer
from grading_site.exams.models import Exam, Question
from grading_site.grading.blind_checks import record_grades_seen
from grading_site.grading.scores import answers_on_record, with_scores
from grading_site.grading.subtotals import Subtotal, compound_questions
from grading_site.reports.batching import question_batches
from grading_site.reports.totals import RELEASED_POINTS, Status, Total, exam_totals

_SHOWN = F(RELEASED_POINTS)
_BY_TEACHER = Q(standing__released__mark__isnull=False)
_RELEASED = _SHOWN, Case(When(_BY_TEACHER, then="machine_points"), default=_SHOWN), Case(When(_BY_TEACHER, then=_SHOWN))


@dataclass(frozen=True, slots=True)
class Entry:
    """One answer. `score` is what counts, and is None while there is none.

    After release it is what the student sees, and so is whichever of `machine` and `teacher` gave it.
    One that "answer any k" leaves out has only `uncounted`, which says why, and its id if it is on record.
    """

    answer_id: int | None
    score: Decimal | None = None
    machine: Decimal | None = None
    teacher: Decimal | None = None
    uncounted: str = ""

    @property
    def uncounted_label(self) -> str:
        return str(Answer.Uncounted(self.uncounted).label) if self.uncounted else ""


@dataclass(frozen=True)
class Column:
    """A question, or the subtotal that comes before a main question's parts. `entries` indexes a row's entries."""

    label: str
    max_score: Decimal
    entries: slice
    question: Question | None = None


@dataclass(frozen=True, slots=True)
class Cell:
    """`entry` is None where no answer is on record. In a subtotal's cell it has no `answer_id`."""

    column: Column
    entry: Entry | None
    withheld: bool


@dataclass(frozen=True, kw_only=True)
class StudentRow:
    """`entries` follows the paper, with None where there is no answer. Only a scored student has a `total`."""

    student_id: int
    attempt_id: int | None
    number: str
    name: str
    class_name: str
    on_roster: bool
    standing: Status
    late: bool
    incomplete: bool
    total: Decimal | None
    entries: tuple[Entry | None, ...]
    subtotals: tuple[Subtotal, ...]

    def has_any(self, answer_ids: Collection[int]) -> bool:
        return any(entry and entry.answer_id in answer_ids for entry in self.entries)


def columns_of(questions: Sequence[Question]) -> list[Column]:
    compounds, columns = compound_questions(questions), []
    for at, question in enumerate(questions):
        if main := compounds.get(question.pk):
            columns.append(Column(main.label, main.max_score, slice(at, at + len(main.question_ids))))
        columns.append(Column(question.full_label, question.max_score, slice(at, at + 1), question))
    return columns


def cells_of(row: StudentRow, columns: Sequence[Column], withheld: Collection[int] = ()) -> Iterator[Cell]:
    """A subtotal is withheld with any of its parts, as it would give that grade away."""
    subtotals = iter(row.subtotals)
    for column in columns:
        entries = [entry for entry in row.entries[column.entries] if entry]
        entry = entries[0] if entries else None
        if column.question is None:
            points = next(subtotals).points
            entry = entry and Entry(None, points, uncounted=entry.uncounted)
        yield Cell(column, entry, any(each.answer_id in withheld for each in entries))


def student_rows(
    exam: Exam, questions: Sequence[Question], students: Iterable[Student] | None = None
) -> list[StudentRow]:
    """For a page of `listed_students`, or else for them all."""
    if students is None:
        students, reads = list(listed_students(exam)), [Q(question__in=ids) for ids in question_batches(questions)]
    else:
        students = list(students)
        reads = [Q(attempt__in=exam.attempts.filter(student__in=students))]
    columns = _RELEASED if exam.released_at else ("score", "machine_points", "teacher_points")
    entries: dict[int, dict[int, Entry]] = defaultdict(dict)
    answers = with_scores(answers_on_record()).values_list("attempt__student", "question", "pk", "uncounted", *columns)
    for read in reads:
        for student_id, question_id, pk, uncounted, *points in answers.filter(read):
            entries[student_id][question_id] = Entry(pk, uncounted=uncounted) if uncounted else Entry(pk, *points)
    compounds = compound_questions(questions).values()
    scores = {
        (exam.pk, student_id): {pk: entry.score for pk, entry in own.items() if not entry.uncounted}
        for student_id, own in entries.items()
    }

    def row(student: Student, total: Total) -> StudentRow:
        own, counted = entries[student.pk], scores.get((exam.pk, student.pk), {})
        if own and len(own) < len(questions):
            for question in set(questions) - set(questions_to_answer(questions, counted)):
                own.setdefault(question.pk, Entry(None, uncounted=Answer.Uncounted.NOT_CHOSEN.value))
        return StudentRow(
            student_id=student.pk,
            attempt_id=total.attempt_id,
            number=student.number,
            name=student.name,
            class_name=student.class_name,
            on_roster=student.active,
            standing=total.standing,
            late=total.late,
            incomplete=total.incomplete,
            total=total.points,
            entries=tuple(own.get(question.pk) for question in questions),
            subtotals=tuple(main.subtotal(counted) for main in compounds),
        )

    return list(map(row, students, *exam_totals([exam], students, scores)))


def record_rows_seen(teacher: User, rows: Sequence[StudentRow], *, spare_reserve: bool = False) -> set[int]:
    """`record_grades_seen` for these rows, a question at a time so that no write holds up students' autosaves."""
    withheld: set[int] = set()
    for entries in zip(*(row.entries for row in rows), strict=True):
        graded = [entry.answer_id for entry in entries if entry and entry.answer_id and entry.machine is not None]
        withheld |= record_grades_seen(teacher, graded, spare_reserve=spare_reserve)
    return withheld
