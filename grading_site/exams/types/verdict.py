"""True or false. An answer is stored as `true` or `false`."""

from dataclasses import replace
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from grading_site.exams.types.base import Choice, Kind
from grading_site.exams.types.forms import KeyForm
from grading_site.refusals import Refusal
from termsim_engine.scoring.choices import VerdictKey
from termsim_engine.scoring.rubric import Key, Question, QuestionType

VERDICTS = {"true": _("True"), "false": _("False")}


class VerdictForm(KeyForm):
    verdict = forms.ChoiceField(label=_("Key"), choices=VERDICTS.items(), required=False, widget=forms.RadioSelect)

    def starting_values(self) -> dict[str, Any]:
        return {"verdict": VerdictKey(self.start).text} if self.start.type is QuestionType.TRUE_FALSE else {}

    def question(self) -> Question:
        spec = self.basis
        if spec.type is self.start.type:
            # A file may have lettered the two verdicts, and imported answers are read by those letters.
            spec = replace(spec, options=self.start.options, html=replace(spec.html, options=self.start.html.options))
        return self.with_key(spec, Key(text=self.cleaned_data["verdict"]))


class Verdict(Kind):
    templates = "verdict"
    form = VerdictForm
    is_picked = True

    def check(self, spec: Question) -> None:
        super().check(spec)
        if spec.key and spec.key.text.strip() and not VerdictKey(spec).right:
            raise Refusal(str(_("The key must be true or false.")))

    def choices(self, spec: Question, answer: str = "") -> list[Choice]:
        right, chosen = VerdictKey(spec).right, self.chosen(spec, answer)
        return [
            Choice(value=value, label=str(label), right=value in right, chosen=value in chosen)
            for value, label in VERDICTS.items()
        ]

    def chosen(self, spec: Question, answer: str) -> frozenset[str]:
        return VerdictKey(spec).read(answer) or frozenset()

    def readable_answer(self, text: str) -> str:
        return str(VERDICTS.get(text, text))
