"""The Scans tab, and the two lists of pages under it. Each takes the teacher's decisions about the pages it shows."""

from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_safe
from django_htmx.http import trigger_client_event

from grading_site.accounts.access import signed_in
from grading_site.accounts.forms import unknown_action
from grading_site.accounts.models import Student
from grading_site.accounts.rosters import find_student
from grading_site.attempts.access import taught_attempt
from grading_site.exams.access import taught_exam
from grading_site.exams.models import Exam
from grading_site.grading.desk.forms import read_id
from grading_site.jobs.models import Worker
from grading_site.refusals import Refusal
from grading_site.scans import decisions
from grading_site.scans.access import taught_clip
from grading_site.scans.models import Clip, ScannedPage
from grading_site.scans.overview import doubtful_bubbles, missing_pages, scan_progress
from grading_site.scans.photos import decide_late_photo, late_photos
from grading_site.scans.sorting import PageDoubt, Survey, current_survey, request_sorting
from grading_site.scans.transcripts import shown_clips
from grading_site.scans.uploading import stop_uploads

LISTED = 20
PHOTO_DETAILS = ("answer__question", "answer__attempt__student")


@dataclass(frozen=True)
class Card:
    """One piece of paper, and the student in whose paper it is."""

    pages: list[ScannedPage]
    holder: Student | None


def scans(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in(request), exam_id)
    if request.method == "POST":
        return _decide(request, exam)
    survey, bubbles = current_survey(exam), doubtful_bubbles(exam)
    sat = set(exam.attempts.values_list("student", flat=True))
    scanned = set(survey.holders.values())
    context = _context(exam, survey) | _progress(exam)
    context |= {
        "doubts": _with_cards(survey, survey.doubts[:LISTED]),
        "doubt_count": len(survey.doubts),
        "missing": missing_pages(exam),
        "bubbles": bubbles[:LISTED],
        "bubble_count": bubbles.count(),
        "late_photos": late_photos(exam).select_related(*PHOTO_DETAILS)[:LISTED],
        "dismissed_photos": late_photos(exam, Clip.State.DISMISSED).select_related(*PHOTO_DETAILS),
        "failed_files": exam.scan_files.exclude(error=""),
        "page_count": len(survey.pages),
        "unused_count": sum(len(each.pages) for each in survey.unused),
        "papers": exam.attempts.filter(student__in=scanned).select_related("student").order_by("student__position"),
        "returnable": exam.released_at and shown_clips().filter(answer__attempt__exam=exam).exists(),
        "absent": [student for student in exam.roster() if student.pk not in sat],
    }
    return render(request, "scans/scans.html", context)


@require_safe
def progress(request: HttpRequest, exam_id: int) -> HttpResponse:
    """The page is told when the pages that it was waiting for are sorted."""
    context = _progress(taught_exam(signed_in(request), exam_id))
    response = render(request, "scans/progress.html", context)
    is_sorted = "pages" in request.GET and not context["progress"].on_pages
    return trigger_client_event(response, "sorted") if is_sorted else response


def unused(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in(request), exam_id)
    if request.method == "POST":
        return _decide(request, exam)
    survey = Survey(exam)
    page = Paginator(survey.unused, LISTED).get_page(request.GET.get("page"))
    context = _context(exam, survey) | {"page": page, "doubts": _with_cards(survey, list(page))}
    return render(request, "scans/unused.html", context)


def sheets(request: HttpRequest, attempt_id: int) -> HttpResponse:
    attempt = taught_attempt(signed_in(request), attempt_id)
    if request.method == "POST":
        _decide(request, attempt.exam)
        return redirect("scans:scans", attempt.exam_id)
    survey = Survey(attempt.exam)
    held = [page for page in survey.pages.values() if survey.holders.get(page.pk) == attempt.student]
    held.sort(key=lambda page: page.reading.page)
    cards = _with_cards(survey, [PageDoubt(sheets=survey.sheets_of(held))])
    return render(request, "scans/sheets.html", _context(attempt.exam, survey) | {"attempt": attempt, "doubts": cards})


def _progress(exam: Exam) -> dict[str, Any]:
    return {"exam": exam, "progress": scan_progress(exam), "no_worker": not Worker.alive().exists()}


def _context(exam: Exam, survey: Survey) -> dict[str, Any]:
    latest = next(reversed(survey.printed.values()), None)
    ids = {position: str(pk) for pk, position in latest.positions.items()} if latest else {}
    pages = latest.layout.pages if latest else ()
    return {
        "exam": exam,
        "tab": "scans:scans",
        "sheet": latest,
        "roster": [student for student in survey.students.values() if student.active],
        "sheet_pages": [(page.number, " ".join(ids[at] for at in page.questions)) for page in pages if page.questions],
        "written_questions": [question for question in exam.paper() if not question.kind.is_picked],
    }


def _with_cards(survey: Survey, doubts: list[PageDoubt]) -> list[tuple[PageDoubt, list[Card]]]:
    return [(doubt, [Card(pages, survey.holders.get(pages[0].pk)) for pages in doubt.sheets]) for doubt in doubts]


def _decide(request: HttpRequest, exam: Exam) -> HttpResponse:
    try:
        if done := _carry_out(request, exam):
            messages.success(request, done)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect(request.get_full_path())


def _carry_out(request: HttpRequest, exam: Exam) -> str:
    """Returns what to tell the teacher."""
    sent, teacher = request.POST, signed_in(request)
    pages = [read_id(pk) for pk in sent.getlist("pages")]
    match sent.get("action"):
        case "give":
            student = find_student(exam.course.students.filter(active=True), sent.get("student", ""))
            if student is None:
                raise Refusal(_("Nobody on the roster has that number, and no one student has that name."))
            decisions.give_pages(exam, pages, student, [read_id(pk) for pk in sent.get("questions", "").split()])
            return _("Given to %(student)s.") % {"student": student}
        case "set_aside":
            decisions.set_aside(exam, pages)
            return _("Set aside. It is kept with the unused pages.")
        case "checked":
            decisions.dismiss_stray_ink(exam, pages)
        case "blank":
            decisions.count_as_blank(taught_attempt(teacher, read_id(sent.get("attempt"))))
        case "accept_photo" | "dismiss_photo" as action:
            decide_late_photo(taught_clip(teacher, read_id(sent.get("photo"))), accept=action == "accept_photo")
        case "accept_photos":
            for photo in late_photos(exam):
                decide_late_photo(photo, accept=True)
        case "sort":
            request_sorting(exam.pk)
        case "stop":
            stop_uploads(exam)
        case "forget_failed":
            exam.scan_files.exclude(error="").update(error="")
        case "delete_unused":
            count = decisions.delete_unused_pages(exam)
            return ngettext("%d page was deleted.", "%d pages were deleted.", count) % count
        case _:
            raise unknown_action()
    return ""
