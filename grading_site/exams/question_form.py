"""The one form for a question, drawn by exams/question_form.html. It needs no stored question."""

from dataclasses import replace
from decimal import Decimal

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from grading_site.accounts.forms import refusals_on
from grading_site.exams.limits import MAX_SCORE
from grading_site.exams.models import Question
from grading_site.exams.specs import check_spec, revised_spec
from grading_site.exams.types import KINDS
from grading_site.exams.types.forms import KeyForm, NumberField, text_and_html
from grading_site.exams.types.rubric_form import RubricForm
from grading_site.files.formatting import in_step
from grading_site.refusals import Refusal
from grading_site.richtext.forms import RichTextWidget
from termsim_engine.scoring import rubric as engine
from termsim_engine.scoring.amounts import CENT, tidy


class QuestionForm(forms.Form):
    """It starts from `start`. If it is valid, `spec` is the question as typed, checked and ready to store.

    Every type's fields are on the page, so changing the type and back loses nothing. Unless the question `is_new`, it
    may go on lacking a stem or options, as one from a paper sat elsewhere does.
    """

    type = forms.ChoiceField(label=_("Type"), choices=Question.Type.choices, widget=forms.RadioSelect)
    prompt = forms.CharField(label=_("Question text"), required=False, widget=RichTextWidget)
    max_score = NumberField(label=_("Points"), min_value=CENT, max_value=MAX_SCORE, decimal_places=2)
    spec: engine.Question

    def __init__(
        self, data: QueryDict | None, *, start: engine.Question, prefix: str | None = None, is_new: bool = False
    ) -> None:
        self.start, self.is_new = in_step(start, start.html), is_new
        initial = {"type": start.type.value, "prompt": self.start.html.prompt, "max_score": tidy(start.max_score)}
        super().__init__(data, prefix=prefix, initial=initial)
        if self.is_bound:
            self.full_clean()
        else:
            self._make_parts(self.start.type, self.start.prompt, self.start.html.prompt, self.start.max_score)

    @property
    def faults(self) -> list[str]:
        return faults_of(self) + faults_of(self.part)

    @property
    def rubric_part(self) -> RubricForm:
        return next(part for part in self.parts.values() if isinstance(part, RubricForm))

    def shown_parts(self) -> list[tuple[KeyForm, str, str]]:
        """Each part with its template, and the types that it serves."""
        return [
            (part, f"exams/types/{folder}/fields.html", " ".join(n for n, k in KINDS.items() if k.templates == folder))
            for folder, part in self.parts.items()
        ]

    def is_valid(self) -> bool:
        return super().is_valid() and self.part.is_valid()

    def clean(self) -> None:
        typed, start = self.cleaned_data, self.start
        text = html = ""
        try:
            text, html = text_and_html(typed.get("prompt", ""), [start.prompt], [start.html.prompt])
        except Refusal as refusal:
            self.add_error("prompt", str(refusal))
        if not html and "prompt" in typed and (self.is_new or start.html.prompt):
            self.add_error(None, _("Write the question, or add a picture of it."))
        self._make_parts(typed.get("type", start.type), text, html, typed.get("max_score", start.max_score))
        if self.is_valid():
            with refusals_on(self):
                self.spec = revised_spec(self.part.question(), start)
                check_spec(self.spec)

    def _make_parts(self, question_type: str, prompt: str, html: str, max_score: Decimal) -> None:
        basis = replace(
            self.start,
            type=engine.QuestionType(question_type),
            prompt=prompt,
            max_score=tidy(max_score),
            options=(),
            key=None,
            rubric=engine.Rubric(),
            html=engine.Html(prompt=html),
        )
        data = self.data if self.is_bound else None
        self.parts = {
            kind.templates: kind.form(data, prefix=self.prefix, start=self.start, basis=basis, is_new=self.is_new)  # type: ignore[arg-type]
            for kind in KINDS.values()
        }
        self.part = self.parts[KINDS[question_type].templates]


def faults_of(form: forms.BaseForm) -> list[str]:
    """Every error, each naming its field."""
    labels = {name: field.label for name, field in form.fields.items() if field.label}
    return [
        _("%(label)s: %(error)s") % {"label": labels[name], "error": error} if name in labels else str(error)
        for name, errors in form.errors.items()
        for error in errors
    ]
