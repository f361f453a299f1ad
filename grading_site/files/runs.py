"""Stretches of formatted text, as Word, HTML and Markdown all give them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from html import escape
from itertools import groupby

from grading_site import richtext
from grading_site.files.values import Picture
from grading_site.richtext.linear import between, lowered, raised

MIN_CHROMA = 64


class Mark(StrEnum):
    """A kind of formatting. Its value is its tag in rich text."""

    BOLD = "strong"
    ITALIC = "em"
    UNDERLINE = "u"
    WAVY = 'u class="rt-wavy"'
    DOTS = 'span class="rt-dots"'
    CODE = "code"
    SUBSCRIPT = "sub"
    SUPERSCRIPT = "sup"

    @property
    def element(self) -> str:
        return self.split()[0]


@dataclass(frozen=True)
class Run:
    """`text` is plain. A formula or a script also has `html`, which shows the whole of it. A picture has no text."""

    text: str
    marks: frozenset[Mark] = frozenset()
    coloured: bool = False
    html: str = ""
    picture: Picture | None = None

    @classmethod
    def formula(cls, mathml: str, marks: frozenset[Mark] = frozenset()) -> "Run":
        return cls(richtext.to_text(mathml), marks, html=mathml)

    @property
    def is_underlined(self) -> bool:
        return Mark.UNDERLINE in self.marks or Mark.WAVY in self.marks

    def as_html(self, start: int = 0, end: int | None = None) -> str:
        text = self.text[start:end]
        html = self.html if self.html and text.strip() == self.text.strip() else escape(text, quote=False)
        for mark in sorted(self.marks):
            html = f"<{mark}>{html}</{mark.element}>"
        return html


def is_colour(rgb: str) -> bool:
    """Whether six hexadecimal digits are a hue. Greys are not: text pasted from the web is seldom quite black."""
    channels = bytes.fromhex(rgb) if re.fullmatch("[0-9A-Fa-f]{6}", rgb) else b"\0"
    return max(channels) - min(channels) >= MIN_CHROMA


def joined(written: Iterable[Run]) -> list[Run]:
    """The runs with their text as it is graded, in which 10² has not become 102, nor 2⅓ 21/3."""
    runs = [Run(""), *_merged(written), Run("")]
    for at, run in enumerate(runs):
        if run.html.startswith("<math"):
            runs[at] = replace(run, text=between(runs[at - 1].text, run.text, runs[at + 1].text))
    return runs[1:-1]


def _merged(runs: Iterable[Run]) -> Iterator[Run]:
    """Word cuts runs anywhere, so like neighbours are joined."""
    for (marks, coloured, is_text), alike in groupby(
        runs, lambda run: (run.marks, run.coloured, not (run.html or run.picture))
    ):
        if not is_text:
            yield from alike
            continue
        run = Run("".join(run.text for run in alike), marks, coloured)
        for mark, spell in ((Mark.SUBSCRIPT, lowered), (Mark.SUPERSCRIPT, raised)):
            if mark in marks:
                html = Run(run.text.strip(), frozenset({mark})).as_html()
                run = replace(run, text=spell(run.text), marks=run.marks - {mark}, html=html)
        if run.text:
            yield run
