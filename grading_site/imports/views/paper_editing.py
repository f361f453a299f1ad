"""The page that edits one question, section or material of a previewed paper."""

from django import forms
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy

from grading_site.exams.forms import MaterialForm, SectionForm
from grading_site.exams.limits import MAX_TEXT_CHARS
from grading_site.exams.question_form import QuestionForm
from grading_site.exams.questions import MAX_LABEL_CHARS
from grading_site.files.specs import to_spec
from grading_site.files.values import Section
from grading_site.imports.models import Upload
from grading_site.imports.paper_edits import editing, paper_preview
from grading_site.imports.views.pages import upload_page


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


def seen_revision(sent: QueryDict) -> int | None:
    """The reading that a form was drawn from."""
    revision = sent.get("revision", "")
    return int(revision[:9]) if revision.isdecimal() else None


def edit_page(request: HttpRequest, upload: Upload) -> HttpResponse:
    """`edit` is question-3, or the section-3 or material-3 that starts at that question."""
    preview, sent = paper_preview(upload), request.POST or None
    preview.check_revision(seen_revision(request.POST))
    entries = preview.questions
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
        return upload_page(request, upload, "correction", refusal="\n".join(faults), paper=preview, **context)
    with editing(upload, preview.revision) as paper:
        if question_form:
            explanation = form.cleaned_data["explanation"].replace("\r\n", "\n")
            paper.set_question(position, question_form.spec, explanation=explanation, label=form.cleaned_data["label"])
        elif what == "section":
            paper.set_section(position, Section(**form.cleaned_data))
        else:
            paper.set_material(position, form.cleaned_data["html"])
    return redirect(back)
