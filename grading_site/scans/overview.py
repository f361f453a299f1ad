"""What the Scans tab shows besides doubtful pages: how far the work has come, and answers that wait for a person."""

from dataclasses import dataclass
from itertools import groupby

from django.db.models import Count, F, Q, QuerySet, Sum

from grading_site.accounts.models import Student
from grading_site.attempts.models import Answer
from grading_site.exams.models import Exam, Question
from grading_site.grading.scores import HAS_CURRENT_MARK, answers_on_record
from grading_site.jobs.claims import MAX_TRIES
from grading_site.scans.models import Handwriting, Sorting
from grading_site.sheets.values import Reason

BUBBLED = [Question.Type.SINGLE, Question.Type.MULTIPLE, Question.Type.TRUE_FALSE]


@dataclass(frozen=True, kw_only=True)
class ScanProgress:
    """Files are first `uploading`, then `splitting` into pages, which are then sorted. Then handwriting is read.

    `pages` and `pages_read` are those of the files that are being split. `stuck` says that sorting has failed.
    """

    uploading: int
    splitting: int
    pages: int
    pages_read: int
    sorting: bool
    stuck: bool
    answers: int
    answers_read: int

    @property
    def on_pages(self) -> bool:
        return bool(self.splitting or self.sorting)

    @property
    def busy(self) -> bool:
        return self.on_pages or self.answers_read < self.answers


@dataclass(frozen=True)
class MissingPages:
    attempt_id: int
    student: Student
    pages: list[int]


def scan_progress(exam: Exam) -> ScanProgress:
    # Asked in the order of the work, so that what moves on meanwhile is seen at its next stage.
    batches = exam.scan_files.filter(finished=False).values("batch")
    files = exam.scan_files.filter(batch__in=batches).aggregate(
        uploading=Count("pk", filter=Q(finished=False, received__lt=F("size"))),
        splitting=Count("pk", filter=Q(finished=False, received=F("size"))),
        pages=Count("pk", filter=Q(page_count=None)) + Sum("page_count", default=0),
        read=Sum("pages_read", default=0),
    )
    tries = Sorting.objects.filter(exam=exam, settled__lt=F("changes")).values_list("tries", "claimed_by").first()
    stuck = tries is not None and tries[0] >= MAX_TRIES and tries[1] is None
    written = Handwriting.objects.filter(answer__attempt__exam=exam, answer__attempt__submitted_at__isnull=False)
    answers = written.exclude(answer__question__type__in=BUBBLED, pending=False).aggregate(
        answers=Count("pk"), answers_read=Count("pk", filter=Q(pending=False))
    )
    sorting = tries is not None and not stuck
    return ScanProgress(pages_read=files.pop("read"), **files, sorting=sorting, stuck=stuck, **answers)


def _unmarked(exam: Exam) -> QuerySet[Answer]:
    marked = Answer.objects.filter(HAS_CURRENT_MARK, question__exam=exam)
    answers = answers_on_record(question__exam=exam, attempt__student__active=True, handwriting__pending=False)
    return answers.exclude(pk__in=marked).order_by("attempt", "question__position")


def doubtful_bubbles(exam: Exam) -> QuerySet[Answer]:
    answers = _unmarked(exam).filter(question__type__in=BUBBLED, handwriting__reasons__gt="")
    answers = answers.exclude(handwriting__reasons=Reason.MISSING_PAGE)
    return answers.select_related("question__current_rubric", "attempt__student")


def answers_without_page(exam: Exam) -> QuerySet[Answer]:
    return _unmarked(exam).filter(handwriting__reasons=Reason.MISSING_PAGE)


def missing_pages(exam: Exam) -> list[MissingPages]:
    sheets = exam.printed_sheets.in_bulk()
    first_pages = {
        (pk, question): page.number
        for pk, sheet in sheets.items()
        for page in reversed(sheet.layout.pages)
        for question in page.questions
    }
    rows = answers_without_page(exam).values_list("attempt", "attempt__student", "handwriting__sheet", "question")
    students = exam.course.students.in_bulk()
    return [
        MissingPages(
            attempt_id,
            students[student_id],
            sorted({first_pages[sheet, sheets[sheet].positions[question]] for *_whose, sheet, question in answers}),
        )
        for (attempt_id, student_id), answers in groupby(rows, lambda row: row[:2])
    ]
