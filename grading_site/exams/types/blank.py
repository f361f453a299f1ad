"""Fill in the blanks. An answer is stored with one blank a line."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from grading_site.accounts.texts import checked_text
from grading_site.exams.limits import MAX_BLANKS, MAX_TEXT_CHARS, MAX_TOLERANCE, MAX_WORDINGS, is_bounded
from grading_site.exams.types.base import Kind
from grading_site.exams.types.forms import KeyForm, NumberField, lines_of
from grading_site.files.limits import MAX_ANSWER_CHARS
from grading_site.refusals import Refusal
from termsim_engine.scoring.blanks import BlanksKey
from termsim_engine.scoring.keys import GAP, key_blanks, spread_over_blanks, wordings
from termsim_engine.scoring.rubric import Key, Question, QuestionType

if TYPE_CHECKING:
    from grading_site.exams import models


class BlanksForm(KeyForm):
    blanks = forms.CharField(
        label=gettext_lazy("Key"),
        required=False,
        max_length=MAX_TEXT_CHARS,
        widget=forms.Textarea({"rows": 3}),
        help_text=gettext_lazy("One blank a line. Put | between wordings that are all right: 二氧化碳|CO2"),
    )
    any_order = forms.BooleanField(label=gettext_lazy("The blanks may be filled in any order"), required=False)
    tolerance = NumberField(
        label=gettext_lazy("Tolerance for numbers"),
        min_value=0,
        required=False,
        help_text=gettext_lazy("With 0.05, a key of 9.8 accepts 9.75 to 9.85."),
    )

    def starting_values(self) -> dict[str, Any]:
        if self.start.type is not QuestionType.BLANK or not (key := self.start.key):
            return {}
        notation = "f" if is_bounded(key.tolerance, MAX_TOLERANCE) else "e"
        tolerance = format(key.tolerance, notation) if key.tolerance else ""
        return {"blanks": BlanksKey(self.start).text, "any_order": key.any_order, "tolerance": tolerance}

    def question(self) -> Question:
        typed = self.cleaned_data
        text = "\n".join(lines_of(typed["blanks"]))
        if text != self.initial.get("blanks"):
            text = text.replace("｜", "|")
        key = Key(text=text, any_order=typed["any_order"], tolerance=typed["tolerance"] or Decimal(0))
        return self.with_key(self.basis, key)


class Blanks(Kind):
    templates = "blank"
    form = BlanksForm
    has_blanks = True

    def check(self, spec: Question) -> None:
        super().check(spec)
        blanks, rejected = BlanksKey(spec).blanks, (spec.key and spec.key.rejected) or ()
        if len(blanks) > MAX_BLANKS:
            raise Refusal(_("A question can have at most %(limit)d blanks.") % {"limit": MAX_BLANKS})
        if len(rejected) + sum(len(wordings(line)) for line in blanks) > MAX_WORDINGS:
            raise Refusal(_("A key can have at most %(limit)d wordings, right and wrong.") % {"limit": MAX_WORDINGS})
        for each in rejected:
            checked_text(each.wording + each.instead_of, _("Wording"), longest=MAX_TEXT_CHARS)

    def revised(self, spec: Question, old: Question | None) -> Question:
        """The key gets a line for each blank, and keeps `old`'s rejections unless it has its own."""
        if not spec.key or len(spec.key.text) > MAX_TEXT_CHARS:
            return spec
        key = spread_over_blanks(spec.key, spec.prompt)
        if key.rejected is None and old and old.key:
            key = replace(key, rejected=old.key.rejected)
        return replace(spec, key=key)

    def input_context(self, question: "models.Question") -> dict[str, Any]:
        # Blanks share the limit, with a line break between each two.
        longest = (MAX_ANSWER_CHARS + 1) // max(question.blanks, 1) - 1
        return {"numbers": range(1, question.blanks + 1), "max_chars": longest}

    def readable_key_text(self, text: str) -> str:
        """Several blanks are numbered, one a line."""
        blanks = [_(" or ").join(wordings(line)) for line in key_blanks(Key(text=text))]
        return blanks[0] if len(blanks) == 1 else "\n".join(_numbered(blanks))

    def slots(self, spec: Question) -> list[str]:
        """A blank is known by its key, or without one by the words before it."""
        return BlanksKey(spec).blanks or GAP.split(spec.prompt)[:-1][:MAX_BLANKS] or [""]

    def slot_labels(self, spec: Question) -> list[str]:
        return _numbered(self.slots(spec))

    def split(self, answer: str, options: Sequence[str]) -> dict[int, str]:
        return {index: line for index, line in enumerate(answer.split("\n")) if line.strip()}

    def join(self, parts: Mapping[int, str]) -> str:
        return "\n".join(parts.get(index, "") for index in range(max(parts, default=0) + 1))


def _numbered(lines: Sequence[str]) -> list[str]:
    return [f"({number}) {line}" for number, line in enumerate(lines, 1)]
