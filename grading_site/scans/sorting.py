"""Sorting an exam's scanned pages into students' papers. `sheets.assembly` decides; this applies what it finds."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import translation

from grading_site.accounts.models import Student
from grading_site.exams.models import Exam
from grading_site.exams.numbering import lock_exam
from grading_site.jobs.claims import MAX_TRIES, claim, working_on
from grading_site.jobs.models import Worker
from grading_site.jobs.steps import StepTimer
from grading_site.jobs.tasks import request_turn
from grading_site.refusals import Refusal
from grading_site.scans.models import Clip, ScannedPage, Sorting
from grading_site.scans.placing import place_pages
from grading_site.sheets.assembly import Assembly, DoubtKind, Scan, assemble


@dataclass(frozen=True, kw_only=True)
class PageDoubt:
    """Pieces of paper that are in no student's, or need a look. With no `kind` or `refusal` they were set aside."""

    sheets: list[list[ScannedPage]]
    kind: DoubtKind | None = None
    student: Student | None = None
    refusal: str = ""

    @property
    def pages(self) -> list[ScannedPage]:
        return [page for sheet in self.sheets for page in sheet]


@dataclass(frozen=True)
class NewPages:
    student: Student
    pages: list[ScannedPage]


class Survey:
    """The exam's pages as they stand. Those of a batch that is still being uploaded or read are left out."""

    def __init__(self, exam: Exam) -> None:
        self.changes = Sorting.objects.filter(exam=exam).values_list("changes", flat=True).first() or 0
        self.printed = {sheet.code: sheet for sheet in exam.printed_sheets.all()}
        self.students = exam.course.students.in_bulk()
        self.by_number = {student.number: student for student in self.students.values()}
        files = exam.scan_files.exclude(batch__in=exam.scan_files.filter(finished=False).values("batch")).in_bulk()
        self.pages = {page.pk: page for page in ScannedPage.objects.filter(file__exam=exam) if page.file_id in files}
        for page in self.pages.values():
            page.file = files[page.file_id]
        # By page: whose answers have its boxes, whose show it whole, and whether a deleted paper has its boxes.
        self.owners: dict[int, Student] = {}
        self.attached: dict[int, Student] = {}
        self.deleted: set[int] = set()
        clips = Clip.objects.filter(page__file__exam=exam)
        shown = clips.values_list("page", "place", "answer__attempt__student", "answer__attempt__set_aside").distinct()
        for page_id, place, student_id, deleted in shown:
            if not deleted:
                (self.owners if place else self.attached)[page_id] = self.students[student_id]
            elif place:
                self.deleted.add(page_id)

    @cached_property
    def holders(self) -> dict[int, Student]:
        return self.attached | self.owners

    def is_aside(self, page: ScannedPage) -> bool:
        return page.pk not in self.owners and (page.ignored or page.pk in self.deleted)

    def sheets_of(self, pages: Iterable[ScannedPage]) -> list[list[ScannedPage]]:
        """These pages, with each back that follows its front beside it."""
        sheets: list[list[ScannedPage]] = []
        for page in pages:
            printed, number = self.printed.get(page.reading.code), page.reading.page
            is_back = printed and printed.layout.two_sided and number % 2 == 0
            if is_back and sheets and sheets[-1][-1].reading.page == number - 1:
                sheets[-1].append(page)
            else:
                sheets.append([page])
        return sheets

    @cached_property
    def assembly(self) -> Assembly:
        scans = [
            Scan(
                id=page.pk,
                file=page.file.batch.hex,
                reading=page.reading,
                student=student.number if (student := self._decided_for(page)) else None,
                ignored=self.is_aside(page),
            )
            for page in self.pages.values()
        ]
        roster = [student.number for student in self.students.values() if student.active]
        return assemble(scans, [sheet.layout for sheet in self.printed.values()], roster)

    def _decided_for(self, page: ScannedPage) -> Student | None:
        return self.owners.get(page.pk) or self.students.get(page.student_id or 0)

    @cached_property
    def _unplaced(self) -> list[NewPages]:
        found = []
        for paper in self.assembly.papers:
            pages = [self.pages[pk] for pk in paper.pages.values() if pk not in self.owners]
            pages = [page for page in pages if page.reading.choices or page.reading.writings]
            if pages and not paper.blank:
                found.append(NewPages(self.by_number[paper.student], pages))
        return found

    @property
    def to_place(self) -> list[NewPages]:
        """Those that a teacher has just decided on come first."""
        due = (new for new in self._unplaced if not all(page.refusal for page in new.pages))
        return sorted(due, key=lambda new: not any(page.student_id for page in new.pages))

    @cached_property
    def doubts(self) -> list[PageDoubt]:
        """What needs a person. Missing pages are found through their answers instead, which can be marked."""
        refused = [
            PageDoubt(sheets=self.sheets_of(new.pages), student=new.student, refusal=new.pages[0].refusal)
            for new in self._unplaced
            if all(page.refusal for page in new.pages)
        ]
        return refused + [doubt for doubt in self._found if doubt.kind and doubt.kind.needs_person]

    @cached_property
    def unused(self) -> list[PageDoubt]:
        """What is in no paper and needs nobody: blank sheets, repeats, and what a teacher has set aside."""
        blank = [
            PageDoubt(
                kind=DoubtKind.BLANK,
                sheets=self.sheets_of(self.pages[pk] for pk in paper.pages.values()),
                student=self.by_number[paper.student],
            )
            for paper in self.assembly.papers
            if paper.blank and self.owners.keys().isdisjoint(paper.pages.values())
        ]
        set_aside = (page for page in self.pages.values() if self.is_aside(page) and page.pk not in self.attached)
        aside = [PageDoubt(sheets=[sheet]) for sheet in self.sheets_of(set_aside)]
        return aside + blank + [doubt for doubt in self._found if doubt.kind and not doubt.kind.needs_person]

    @cached_property
    def _found(self) -> list[PageDoubt]:
        found = []
        for doubt in self.assembly.doubts:
            pages = [self.pages[pk] for pk in doubt.scans]
            if doubt.kind is DoubtKind.STRAY_INK:
                is_open = not all(page.checked for page in pages)
            else:
                is_open = any(page.pk not in self.owners and not self.is_aside(page) for page in pages)
            if is_open and doubt.kind is not DoubtKind.MISSING_PAGE:
                sheets = [[self.pages[pk] for pk in sheet] for sheet in doubt.sheets]
                found.append(PageDoubt(kind=doubt.kind, sheets=sheets, student=self.by_number.get(doubt.student)))
        return found


@transaction.atomic
def request_sorting(exam_id: int) -> None:
    Sorting.objects.get_or_create(exam_id=exam_id)
    Sorting.objects.filter(pk=exam_id).update(changes=F("changes") + 1, tries=0)
    request_turn()


def current_survey(exam: Exam) -> Survey:
    """If it finds more than was last settled, as after a change to the roster, the pages are sorted again."""
    survey = Survey(exam)
    settled = Sorting.objects.filter(exam=exam, settled=survey.changes, changes=survey.changes).first()
    if settled and (survey.to_place or len(survey.doubts) != settled.doubts):
        request_sorting(exam.pk)
    return survey


def exams_to_sort() -> QuerySet[Sorting]:
    return Sorting.objects.filter(settled__lt=F("changes"), tries__lt=MAX_TRIES, claimed_by=None)


def sort_next(exam_id: int, worker: Worker) -> None:
    if claim(exams_to_sort().filter(pk=exam_id), worker):
        sorting = Sorting.objects.filter(pk=exam_id)
        with working_on(sorting, worker, f"sort the scans of exam {exam_id}"):
            sort_pages(Exam.objects.get(pk=exam_id))
            sorting.update(tries=0)


def sort_pages(exam: Exam) -> None:
    """For about a step. Each paper is a short transaction of its own."""
    survey, timer = Survey(exam), StepTimer()
    unchanged = Sorting.objects.filter(exam=exam, changes=survey.changes)
    for new in survey.to_place:
        with transaction.atomic():
            lock_exam(exam)
            if not unchanged.exists() or Clip.objects.filter(page__in=new.pages, place__isnull=False).exists():
                return
            _place(exam, survey, new)
        timer.rest()
        if timer.is_over():
            return
    unchanged.update(settled=survey.changes, doubts=len((Survey(exam) if survey.to_place else survey).doubts))


def _place(exam: Exam, survey: Survey, new: NewPages) -> None:
    first = new.pages[0]
    with translation.override(first.file.language):
        try:
            with transaction.atomic():
                place_pages(exam, new.student, survey.printed[first.reading.code], new.pages)
        except Refusal as refusal:
            ScannedPage.objects.filter(pk__in=[page.pk for page in new.pages]).update(refusal=str(refusal))
