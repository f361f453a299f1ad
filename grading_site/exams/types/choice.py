"""Single and multiple choice. An answer is stored as its letters, in order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from grading_site.exams.limits import MAX_OPTIONS, MAX_SCORE
from grading_site.exams.types.base import Choice, Kind
from grading_site.exams.types.forms import KeyForm, NumberField, text_and_html
from grading_site.refusals import Refusal
from termsim_engine.scoring.amounts import tidy
from termsim_engine.scoring.choices import ChoiceKey
from termsim_engine.scoring.rubric import Key, PartialCredit, Question, QuestionType

if TYPE_CHECKING:
    from grading_site.exams import models

_OPTIONS_OFFERED = 4
_USUAL_LETTERS = 8
_TYPES = (QuestionType.SINGLE, QuestionType.MULTIPLE)


class _ListField(forms.Field):
    """Every value sent under one name."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[str]:
        return list(value or ())


class ChoiceForm(KeyForm):
    options = _ListField(required=False)
    right = _ListField(required=False)
    partial_credit = forms.ChoiceField(
        label=gettext_lazy("If only some of the right options are chosen"),
        choices=[
            (PartialCredit.NONE.value, gettext_lazy("No points")),
            (PartialCredit.HALF.value, gettext_lazy("Half the points")),
            (PartialCredit.PROPORTIONAL.value, gettext_lazy("A share for each right option")),
            (PartialCredit.FIXED.value, gettext_lazy("A set number of points")),
            (PartialCredit.PER_OPTION.value, gettext_lazy("A set number of points for each right option")),
        ],
        required=False,
        help_text=gettext_lazy("A wrong option always scores 0."),
    )
    partial_points = NumberField(
        label=gettext_lazy("Points for an incomplete answer"),
        min_value=0,
        max_value=MAX_SCORE,
        decimal_places=2,
        required=False,
    )

    def starting_values(self) -> dict[str, Any]:
        if self.start.type not in _TYPES:
            return {"options": []}
        return {
            "options": list(self.start.html.options),
            "right": sorted(ChoiceKey(self.start).right),
            "partial_credit": self.start.key and self.start.key.partial_credit.value,
            "partial_points": (self.start.key and self.start.key.partial_points) or None,
        }

    def rows(self) -> list[Choice]:
        """A paper sat elsewhere may give only its key, so it gets the usual letters."""
        typed, right = self["options"].value() or [], self["right"].value() or []
        count = max(len(typed), _USUAL_LETTERS if self._had_options() and not self.start.options else _OPTIONS_OFFERED)
        return [
            Choice(value=letter, label=letter, html=html, right=letter in right, chosen=False)
            for letter, html in zip(ascii_uppercase[:count], [*typed, *[""] * count], strict=False)
        ]

    def question(self) -> Question:
        typed, start = self.cleaned_data, self.start
        if len(typed["options"]) > MAX_OPTIONS:
            raise Refusal(_("A question can have at most %(limit)d options.") % {"limit": MAX_OPTIONS})
        options = [text_and_html(each, start.options, start.html.options) for each in typed["options"]]
        stored, right = list(zip(start.options, start.html.options, strict=True)), set(typed["right"])
        if self._had_options() and options == stored + [("", "")] * (len(options) - len(stored)):
            options = stored
        else:
            # Emptying an option removes it, and the key follows the others to their new letters.
            filled = {letter: option for letter, option in zip(ascii_uppercase, options, strict=False) if option[1]}
            if len(filled) < 2:
                raise Refusal(_("Give at least two options."))
            if not right <= set(filled):
                raise Refusal(_("An option that is ticked as right is empty."))
            options = list(filled.values())
            right = {now for now, was in zip(ascii_uppercase, filled, strict=False) if was in right}
        html = replace(self.basis.html, options=tuple(html for _text, html in options))
        spec = replace(self.basis, options=tuple(text for text, _html in options), html=html)
        credit = PartialCredit((spec.type is QuestionType.MULTIPLE and typed["partial_credit"]) or "none")
        points = tidy(typed["partial_points"] or 0) if credit.has_amount else Decimal(0)
        text = ("|" if spec.type is QuestionType.SINGLE and self.accepts_several() else "").join(sorted(right))
        return self.with_key(spec, Key(text=text, partial_credit=credit, partial_points=points))

    def accepts_several(self) -> bool:
        """A single choice that came with several right options, any one of which earns the points."""
        return self.start.type is QuestionType.SINGLE and len(ChoiceKey(self.start).right) > 1

    def _had_options(self) -> bool:
        return self.start.type in _TYPES and not self.is_new


class SingleChoice(Kind):
    templates = "choice"
    form = ChoiceForm
    is_picked = has_options = True
    several = False

    def check(self, spec: Question) -> None:
        super().check(spec)
        right = ChoiceKey(spec).right
        if spec.key and spec.key.text.strip() and not right:
            raise Refusal(_("The key “%(key)s” is not among the options.") % {"key": spec.key.text[:40]})
        if len(right) > 1 and not self.several and spec.key and "|" not in spec.key.text:
            raise Refusal(_("A single-choice question has only one right option."))

    def input_context(self, question: "models.Question") -> dict[str, Any]:
        options = zip(ascii_uppercase, question.option_order or ascii_uppercase, question.options_html, strict=False)
        return {"options": options, "several": self.several}

    def choices(self, spec: Question, answer: str = "") -> list[Choice]:
        right, chosen = ChoiceKey(spec).right, self.chosen(spec, answer)
        return [
            Choice(value=letter, label=letter, text=text, html=html, right=letter in right, chosen=letter in chosen)
            for letter, text, html in zip(ascii_uppercase, spec.options, spec.html.options, strict=False)
        ]

    def chosen(self, spec: Question, answer: str) -> frozenset[str]:
        return ChoiceKey(spec).read(answer) or frozenset()

    def slots(self, spec: Question) -> list[str]:
        # An option that is only a picture is known by its HTML.
        pictures = dict(enumerate(spec.html.options))
        return [text or pictures.get(index, "") for index, text in enumerate(spec.options)]

    def slot_labels(self, spec: Question) -> list[str]:
        return [f"{letter}. {text}" for letter, text in zip(ascii_uppercase, spec.options, strict=False)]

    def split(self, answer: str, options: Sequence[str]) -> dict[int, str]:
        if not set(answer) <= set(ascii_uppercase):
            return {}
        named = dict(zip(ascii_uppercase, options, strict=False))
        return {index: named.get(letter, letter) for index, letter in enumerate(ascii_uppercase) if letter in answer}

    def join(self, parts: Mapping[int, str]) -> str:
        return "".join(ascii_uppercase[index] for index in sorted(parts))


class MultipleChoice(SingleChoice):
    several = True
