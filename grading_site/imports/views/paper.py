"""A paper's preview, and the pages that correct it."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.http import require_POST

from grading_site.accounts.access import signed_in
from grading_site.exams.forms import MaterialForm, SectionForm
from grading_site.exams.limits import MAX_SCORE, MAX_TEXT_CHARS
from grading_site.exams.models import Question
from grading_site.exams.pictures import uploaded_picture
from grading_site.exams.question_form import QuestionForm
from grading_site.exams.questions import MAX_LABEL_CHARS
from grading_site.exams.structure import Block, SectionContents
from grading_site.files.amounts import read_amount
from grading_site.files.specs import to_spec
from grading_site.files.values import Section
from grading_site.imports import paper_preview as previews
from grading_site.imports.access import own_upload
from grading_site.imports.models import Upload
from grading_site.imports.paper_preview import PaperPreview, correcting, paper_preview
from grading_site.imports.papers import FaultyQuestions, confirm_paper, follower_id
from grading_site.imports.views.pages import upload_page
from grading_site.outline import full_labels, main_questions
from grading_site.refusals import Conflict, Refusal

_TYPE_NAMES = dict(Question.Type.choices)


class DetailsForm(forms.Form):
    label = forms.CharField(
        label=gettext_lazy("Number"),
        required=False,
        max_length=MAX_LABEL_CHARS,
        help_text=gettext_lazy("Neighbours numbered 3(1) and 3(2) are the parts of one question."),
    )
    explanation = forms.CharField(
        label=gettext_lazy("Explanation"), required=False, max_length=MAX_TEXT_CHARS, widget=forms.Textarea({"rows": 2})
    )


def preview(request: HttpRequest, upload: Upload) -> HttpResponse:
    """Whatever the form is sent for, what was typed in it is stored first."""
    if request.method != "POST":
        return _correction(request, upload) if "edit" in request.GET else _page(request, upload)
    try:
        if "edit" in request.GET:
            return _correction(request, upload)
        with correcting(upload) as paper:
            _take_typed(request.POST, paper)
        if "edit" in request.POST:
            return redirect(reverse("imports:upload", args=[upload.pk], query={"edit": request.POST["edit"]}))
        if "HX-Request" in request.headers:
            return render(request, "imports/paper_totals.html", {"paper": paper, "out_of_band": True})
        confirm_paper(upload)
    except FaultyQuestions as faulty:
        return _page(request, upload, _("Nothing was imported. Correct the questions marked in red."), faulty.faults)
    except Conflict:
        return redirect("imports:upload", upload.pk)
    except Refusal as error:
        upload.refresh_from_db()
        return _page(request, upload, str(error))
    if not follower_id(upload):
        count = len(main_questions(paper.kept))
        message = ngettext("%(count)d question was imported.", "%(count)d questions were imported.", count)
        messages.success(request, message % {"count": count})
    return done(request, upload)


def done(request: HttpRequest, upload: Upload) -> HttpResponse:
    if follower := follower_id(upload):
        return redirect("imports:upload", follower)
    return redirect("exams:exam", upload.exam_id)


@require_POST
def add_picture(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    """For the editor, which then puts the picture's address in its text."""
    upload = own_upload(signed_in(request), upload_id)
    if upload.kind != Upload.Kind.PAPER:
        raise Http404
    previews.add_picture(upload, picture := uploaded_picture(request.FILES.get("file")))
    return JsonResponse({"src": reverse("picture", args=[picture.digest])})


def _take_typed(sent: QueryDict, paper: PaperPreview) -> None:
    def points(name: str) -> Decimal | None:
        amount = read_amount(sent.get(name, ""))
        return amount if amount and amount <= MAX_SCORE else None

    positions = range(1, len(paper.questions) + 1)
    paper.title = sent.get("title", paper.title)
    paper.set_points(
        {position: points(name) for position in positions if (name := f"points-{position}") in sent},
        {kind: points(name) for kind in Question.Type.values if (name := f"points-for-{kind}") in sent},
    )
    for position, entry in zip(positions, paper.questions, strict=True):
        entry.left_out = f"leave-out-{position}" in sent


def _page(
    request: HttpRequest, upload: Upload, refusal: str = "", faults: dict[int, str] | None = None
) -> HttpResponse:
    paper = paper_preview(upload)
    labels = full_labels([entry.question for entry in paper.questions])
    rows: list[dict[str, Any]] = [
        {
            "position": position,
            "entry": entry,
            "question": entry.question,
            "spec": to_spec(entry.question),
            "type": _TYPE_NAMES[entry.question.type],
            "full_label": label,
            "fault": (faults or {}).get(position),
        }
        for position, (entry, label) in enumerate(zip(paper.questions, labels, strict=True), 1)
    ]
    return upload_page(
        request,
        upload,
        "paper",
        paper=paper,
        sections=list(_sections(rows)),
        doubtful=[row for row in rows if row["entry"].doubts or row["fault"]],
        unpointed=sum(not entry.points_given for entry in paper.questions),
        suggested=[(kind, _TYPE_NAMES[kind], points) for kind, points in paper.suggested_points.items()],
        refusal=refusal,
    )


def _sections(rows: list[dict[str, Any]]) -> Iterator[tuple[SectionContents, list[list[dict[str, Any]]]]]:
    """Each section, with a list of rows for each material and for each question that has none."""
    for section, grouped in groupby(rows, lambda row: row["question"].section):
        members = list(grouped)
        contents = SectionContents(section, [Block(None, [row["question"] for row in members])])
        blocks = groupby(members, lambda row: row["question"].material or row["position"])
        yield contents, [list(block) for _material, block in blocks]


def _correction(request: HttpRequest, upload: Upload) -> HttpResponse:
    """`edit` is question-3, or the section-3 or material-3 that starts at that question."""
    entries, sent = paper_preview(upload).questions, request.POST or None
    what, _dash, number = request.GET["edit"].partition("-")
    if not (position := {str(at): at for at in range(1, len(entries) + 1)}.get(number)):
        raise Http404
    entry = entries[position - 1]
    question, question_form = entry.question, None
    form: forms.Form
    if what == "question":
        question_form = QuestionForm(sent, start=to_spec(question))
        form = DetailsForm(sent, initial=vars(question))
    elif what == "section" and question.section:
        form = SectionForm(sent, initial=vars(question.section))
        del form.fields["restarts_numbering"]
    elif what == "material" and question.material:
        form = MaterialForm(sent, initial={"html": question.material})
        del form.fields["compound"]
    else:
        raise Http404
    back = f"{reverse('imports:upload', args=[upload.pk])}#{what}-{position}"
    if not (form.is_valid() and (question_form is None or question_form.is_valid())):
        faults = question_form.faults if question_form and sent else []
        context = {"entry": entry, "position": position, "form": form, "question_form": question_form, "back": back}
        return upload_page(request, upload, "correction", refusal="\n".join(faults), **context)
    with correcting(upload) as paper:
        if question_form:
            explanation = form.cleaned_data["explanation"].replace("\r\n", "\n")
            paper.set_question(position, question_form.spec, explanation=explanation, label=form.cleaned_data["label"])
        elif what == "section":
            paper.set_section(position, Section(**form.cleaned_data))
        else:
            paper.set_material(position, form.cleaned_data["html"])
    return redirect(back)
