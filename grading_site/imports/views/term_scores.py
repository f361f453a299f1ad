"""The preview of a sheet of scores."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from grading_site.files.amounts import read_amount
from grading_site.imports.models import Upload
from grading_site.imports.term_scores import ColumnChoice, ScoreChoices, confirm_scores, scores_preview
from grading_site.imports.views.pages import upload_page
from grading_site.refusals import Conflict, Refusal


def preview(request: HttpRequest, upload: Upload) -> HttpResponse:
    choices, refusal = _choices(request.POST) if request.method == "POST" else None, ""
    if choices:
        try:
            confirm_scores(upload, choices, replacing=_number(request.POST.get("replacing", "")) or 0)
        except Conflict:
            return redirect("imports:upload", upload.pk)
        except Refusal as error:
            refusal = str(error)
        else:
            messages.success(request, _("The scores were imported."))
            return done(request, upload)
    read = scores_preview(upload, choices)
    columns = zip(read.columns, read.choices.columns, strict=True)
    return upload_page(request, upload, "term_scores", read=read, columns=columns, refusal=refusal)


def done(request: HttpRequest, upload: Upload) -> HttpResponse:
    return redirect("gradebook:grid", upload.course_id)


def _choices(sent: QueryDict) -> ScoreChoices:
    columns = tuple(
        ColumnChoice(
            title=title,
            max_score=read_amount(sent.get(f"maximum-{at}", "")),
            category_id=_number(sent.get(f"category-{at}", "")),
            left_out=f"take-{at}" not in sent,
        )
        for at, title in enumerate(sent.getlist("title"))
    )
    return ScoreChoices(columns=columns, same_students=tuple(sent.getlist("same")))


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None
