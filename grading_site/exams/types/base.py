"""What the site asks of a question type."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _

from grading_site.exams.types.forms import KeyForm
from grading_site.refusals import Refusal
from termsim_engine.scoring.objective import typed_key
from termsim_engine.scoring.rubric import Question

if TYPE_CHECKING:
    from grading_site.exams import models


@dataclass(frozen=True, kw_only=True)
class Choice:
    """Something that a student can pick. `value` is how it is stored: `A` or `true`. `label` is how it is read."""

    value: str
    label: str
    right: bool
    chosen: bool
    text: str = ""
    html: str = ""


class Kind:
    """A question type. The defaults suit a closed question whose answer is one piece of text.

    Its *slots* are its options or its blanks. Answers name them by position, and so must follow an edit.
    """

    templates: str
    """Its folder in exams/types/: `input.html` for students, `key.html` for teachers, and its form's `fields.html`."""
    form: type[KeyForm]
    is_open = False
    """It is graded against a rubric, and a teacher's judgement decides."""
    is_picked = False
    """An answer picks among `choices`."""
    has_options = False
    has_blanks = False

    def check(self, spec: Question) -> None:
        """Refuse a key that could not be graded against. It may be missing."""
        if spec.key if self.is_open else spec.rubric.standard_answers:
            raise Refusal(_("Only an open question has standard answers, and only the other types have a key."))

    def revised(self, spec: Question, old: Question | None) -> Question:
        """`spec` as it is stored in place of `old`."""
        return spec

    def stored_answer(self, spec: Question, text: str) -> str | None:
        """An answer or a key as the site's own pages save it, or None if it cannot be read that way."""
        return text and typed_key(spec).stored(text)

    def input_context(self, question: "models.Question") -> dict[str, Any]:
        """For `input.html`. It must not read the rubric."""
        return {}

    def choices(self, spec: Question, answer: str = "") -> list[Choice]:
        return []

    def chosen(self, spec: Question, answer: str) -> frozenset[str]:
        """The values of the choices that `answer` picks."""
        return frozenset()

    def readable_answer(self, text: str) -> str:
        return text

    def readable_key_text(self, text: str) -> str:
        """A key's text, or the line of it that a piece of evidence quotes."""
        return self.readable_answer(text)

    def readable_key(self, spec: Question) -> str:
        """Empty if the question has no key."""
        return self.readable_key_text(typed_key(spec).text) if spec.key else ""

    def slots(self, spec: Question) -> list[str]:
        """What each slot is known by."""
        return []

    def slot_labels(self, spec: Question) -> list[str]:
        return []

    def split(self, answer: str, options: Sequence[str]) -> dict[int, str]:
        """What the answer holds in each slot that it uses. `options` spell out its letters."""
        return {}

    def join(self, parts: Mapping[int, str]) -> str:
        """The answer that holds these."""
        return ""
