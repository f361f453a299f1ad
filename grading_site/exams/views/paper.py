"""The Paper tab."""

from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from grading_site.accounts.access import signed_in_teacher
from grading_site.addresses import class_url
from grading_site.exams.access import taught_exam
from grading_site.exams.models import Material, Question, Section
from grading_site.exams.papers import paper_of
from grading_site.exams.pictures import store_pictures, uploaded_picture
from grading_site.exams.structure import Block, SectionContents, full_structure

BLOCKS_A_PAGE = 100


def paper(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam = taught_exam(signed_in_teacher(request), exam_id)
    paper = paper_of(exam)
    rows = _rows(full_structure(exam, paper.questions))
    context = {
        "exam": exam,
        "paper": paper,
        "page": Paginator(rows, BLOCKS_A_PAGE).get_page(request.GET.get("page")),
        "removed": exam.questions.exclude(removed_at=None).order_by("sort_order"),
        "types": Question.Type.choices,
        "address": class_url(request),
        "has_attempts": exam.attempts.exists(),
        "has_accounts": exam.roster().exclude(user=None, invited=None).exists(),
        "moved": request.GET.get("moved", ""),
    }
    return render(request, "exams/exam.html", context)


@require_POST
def add_picture(request: HttpRequest, exam_id: int) -> HttpResponse:
    """For the editor, which then puts the picture's address in its text."""
    exam = taught_exam(signed_in_teacher(request), exam_id)
    picture = uploaded_picture(request.FILES.get("file"))
    store_pictures(exam, [picture])
    return JsonResponse({"src": reverse("picture", args=[picture.digest])})


def to_paper(shown: Question | Material | Section, *, moved: str = "") -> HttpResponse:
    """To the page that shows it. The button that `moved` it keeps the focus, so that it can be pressed again."""
    anchor = f"{shown._meta.model_name}-{shown.pk}"
    rows = _rows(full_structure(shown.exam, shown.exam.paper().only("exam", "section", "material")))
    place = next((place for place, row in enumerate(rows) if shown in _shown_in(row)), 0)
    address, query = reverse("exams:exam", args=[shown.exam_id]), {"page": place // BLOCKS_A_PAGE + 1}
    if moved:
        return redirect(f"{address}?{urlencode({**query, 'moved': f'{moved}-{anchor}'})}")
    return redirect(f"{address}?{urlencode(query)}#{anchor}")


def _rows(structure: list[SectionContents]) -> list[SectionContents | Block]:
    """Headings and blocks in one list, which can be cut into pages."""
    rows: list[SectionContents | Block] = []
    for contents in structure:
        rows += [contents, *contents.blocks] if contents.section else contents.blocks
    return rows


def _shown_in(row: SectionContents | Block) -> list[object]:
    return [row.material, *row.questions] if isinstance(row, Block) else [row.section]
