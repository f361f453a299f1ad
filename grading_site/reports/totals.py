"""The grade sheet's totals without its answers, for reading many exams at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Count, Q, Sum
from django.utils import timezone

from grading_site.accounts.models import Student
from grading_site.attempts.tries import due_for, is_late, late_students
from grading_site.chunking import CHUNK_SIZE
from grading_site.exams.models import Exam
from grading_site.grading.scores import answers_on_record, with_scores
from grading_site.reports.grade_sheet import Status, student_rows
from grading_site.rounding import round_half_up


@dataclass(frozen=True, slots=True)
class Total:
    """As in a `StudentRow`. `overdue` homework is past its due date and not handed in, though it may yet be."""

    standing: Status
    points: Decimal | None
    has_paper: bool
    late: bool
    incomplete: bool = False
    overdue: bool = False


def exam_totals(exam: Exam, students: Sequence[Student]) -> dict[int, Total]:
    """By student id. The database adds up the papers that are whole and scored; `student_rows` explains the rest."""
    sums, late = _whole_papers(exam, students), late_students(exam)
    totals = {pk: Total(Status.SCORED, points, has_paper=True, late=pk in late) for pk, points in sums.items()}
    if others := [student for student in students if student.pk not in sums]:
        extra, now = dict(exam.extra_times.values_list("student", "minutes")) if exam.due_at else {}, timezone.now()
        for row in student_rows(exam, exam.listed_questions, others):
            overdue = row.standing is Status.NOT_STARTED and is_late(now, due_for(exam, extra.get(row.student_id, 0)))
            has_paper = row.attempt_id is not None
            totals[row.student_id] = Total(row.standing, row.total, has_paper, row.late, row.incomplete, overdue)
    return totals


def _whole_papers(exam: Exam, students: Sequence[Student]) -> dict[int, Decimal]:
    attempts = exam.attempts.filter(student__in=students) if len(students) <= CHUNK_SIZE else exam.attempts.all()
    answers, counts = answers_on_record(attempt__in=attempts), Q(uncounted="")
    answers, score = (answers, "standing__released__points") if exam.released_at else (with_scores(answers), "score")
    papers = answers.values_list("attempt__student").annotate(
        points=Sum(score, filter=counts), known=Count(score, filter=counts) + Count("pk", filter=~counts)
    )
    # SQLite adds in floating point, and every score is a whole number of hundredths.
    return {
        student: round_half_up(points)
        for student, points, known in papers
        if known == len(exam.listed_questions) and points is not None
    }
