"""Single and multiple choice. An answer is stored as its letters, in order."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _

from grading_site.exams.types.base import Choice, Kind
from grading_site.refusals import Refusal
from termsim_engine.scoring.choices import ChoiceKey
from termsim_engine.scoring.rubric import Question

if TYPE_CHECKING:
    from grading_site.exams import models


class SingleChoice(Kind):
    templates = "choice"
    is_picked = has_options = True
    several = False

    def check(self, spec: Question) -> None:
        super().check(spec)
        right = ChoiceKey(spec).right
        if spec.key and spec.key.text.strip() and not right:
            raise Refusal(_("The key “%(key)s” is not among the options.") % {"key": spec.key.text[:40]})
        if len(right) > 1 and not self.several:
            raise Refusal(_("A single-choice question has only one right option."))

    def input_context(self, question: "models.Question") -> dict[str, Any]:
        return {"options": zip(ascii_uppercase, question.options_html, strict=False), "several": self.several}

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
