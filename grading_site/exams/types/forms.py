"""What the types' parts of the question form share."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django import forms
from django.http import QueryDict

from grading_site import richtext
from termsim_engine.scoring.objective import typed_key
from termsim_engine.scoring.rubric import Key, Question


class KeyForm(forms.Form):
    """A type's own fields. They start from `start`, which may be of another type.

    `basis` is the question as typed so far, with no options, key or rubric.
    """

    def __init__(
        self, data: QueryDict | None, *, prefix: str | None, start: Question, basis: Question, is_new: bool
    ) -> None:
        self.start, self.basis, self.is_new = start, basis, is_new
        super().__init__(data, prefix=prefix, initial=self.starting_values())

    def starting_values(self) -> dict[str, Any]:
        raise NotImplementedError

    def question(self) -> Question:
        """`basis` with what these valid fields say. It may raise a `Refusal`."""
        raise NotImplementedError

    def with_key(self, spec: Question, key: Key) -> Question:
        """An empty key is none, and another spelling of the starting key is no change."""
        spec, old = replace(spec, key=key if key.text else None), self.start.key
        if old and spec.type is self.start.type and replace(old, text=key.text, rejected=None) == key:
            kept = replace(spec, key=old)
            return kept if key.text and typed_key(kept).text == key.text else spec
        return spec


class NumberField(forms.DecimalField):
    widget = forms.TextInput({"inputmode": "decimal"})

    def to_python(self, value: Any) -> Any:
        return super().to_python(ascii_digits(value) if isinstance(value, str) else value)


def ascii_digits(typed: str) -> str:
    """A Chinese input method types １。５ for 1.5."""
    return unicodedata.normalize("NFKC", typed).replace("。", ".")


def lines_of(typed: str) -> list[str]:
    return [line.strip() for line in typed.splitlines() if line.strip()]


def text_and_html(typed: str, texts: Sequence[str], htmls: Sequence[str]) -> tuple[str, str]:
    """The plain and the stored form of rich text. One of `htmls` that comes back untouched stays exactly as it was."""
    typed = typed.replace("\r\n", "\n").strip()
    if typed in htmls:
        return texts[htmls.index(typed)], typed
    html = richtext.clean(typed)
    return richtext.to_text(html), html
