"""Giving a question's texts their formatting back.

A reader cuts up plain text and never sees formatting. It only notes which lines it used for a question, in a `Source`.
Each finished text is then looked up in those lines. Only its own characters come back, so a key that the reader took
out of a stem stays out.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from html import escape
from itertools import groupby
from typing import NamedTuple

from grading_site import richtext
from grading_site.files.lines import Line, plain
from grading_site.files.runs import Mark, Run
from grading_site.files.values import Picture

_SPACE = re.compile(r"[^\S\n]*")
_EMPTY_LINES_BELOW = re.compile(r".*\n(\s*)\n")
_EMPHASES = dict.fromkeys(mark.element for mark in (Mark.BOLD, Mark.ITALIC, Mark.UNDERLINE, Mark.DOTS))


class Figure(NamedTuple):
    """A picture at its offset in the source's text. A secret one stands in an answer."""

    offset: int
    picture: Picture
    secret: bool


class Source:
    """The lines that a question was read from. Ask for its texts in their order: each character is given out once."""

    def __init__(self) -> None:
        self.pictures: dict[str, Picture] = {}
        """Those that have been placed, by digest."""
        self.is_formatted = False
        self.unplaced: list[Figure] = []
        self._runs: list[Run] = []
        self._starts = [0]
        self._whole_lines: dict[str, deque[tuple[Line, range]]] = defaultdict(deque)
        self._cursor = 0

    def add(self, line: Line, *, secret: bool = False) -> None:
        start = self._starts[-1]
        for run in (*line.formatted, Run("\n")):
            self.is_formatted |= bool(line.cells or run.marks or run.html or run.picture)
            if run.picture:
                self.unplaced.append(Figure(self._starts[-1], run.picture, secret))
            elif run.text:
                self._runs.append(run)
                self._starts.append(self._starts[-1] + len(run.text))
        if line.is_code or (line.cells and plain(line.text).split() == " ".join(line.cell_texts).split()):
            self._whole_lines[plain(line.text)].append((line, range(start, self._starts[-1] - 1)))

    def html(self, text: str, *, secret: bool = False) -> str:
        """A stem, a material or, with `secret`, an answer, as rich text."""
        return richtext.clean("".join(self._blocks(text, secret)))

    def options_html(self, options: Sequence[str], pictures: Sequence[str]) -> list[str]:
        """`pictures` are for the options that have no text."""
        spare = iter(pictures)
        shown = [
            "<br>".join(self._inline(line, secret=False) for line in option.split("\n")) if option else next(spare, "")
            for option in options
        ]
        for element in _EMPHASES:
            # Emphasis that only some options have may well mark the right ones.
            tags = re.compile(rf"</?{element}\b[^>]*>")
            shown = shown if all(map(tags.search, shown)) else [tags.sub("", html) for html in shown]
        return [richtext.clean(html) for html in shown]

    def last_pictures(self, count: int) -> list[str]:
        """The tags of that many pictures that students may see, or none if there are fewer."""
        public = [figure for figure in self.unplaced if not figure.secret]
        return [self.place(figure) for figure in public[-count:]] if 0 < count <= len(public) else []

    def place(self, figure: Figure) -> str:
        self.unplaced.remove(figure)
        self.pictures[digest := figure.picture.digest] = figure.picture
        return richtext.picture_tag(digest)

    @cached_property
    def _text(self) -> str:
        return "".join(run.text for run in self._runs).replace("\xa0", " ")

    @cached_property
    def _unused(self) -> str:
        return self._text

    def _blocks(self, text: str, secret: bool) -> Iterator[str]:
        """Neighbouring rows make a table, and neighbouring lines of code a listing."""

        def original(text: str) -> tuple[str, Line, range]:
            waiting = self._whole_lines.get(text.strip())
            line, span = waiting.popleft() if waiting else (Line(text), range(0))
            return "table" if line.cells else "code" if span else "", line, span

        for kind, group in groupby(map(original, text.split("\n")), lambda found: found[0]):
            lines = [(line, span) for _kind, line, span in group]
            if kind == "table":
                yield f"<table>{''.join(self._row(line, span, secret) for line, span in lines)}</table>"
            elif kind == "code" and len(lines) > 1:
                code = "\n".join(self._text[span.start : span.stop] for _line, span in lines)
                self._cursor = lines[-1][1].stop
                yield f"<pre>{escape(code)}</pre>"
            else:
                yield from (f"<p>{self._inline(line.text, secret)}</p>{self._below(secret)}" for line, _span in lines)
            yield self._below(secret)

    def _row(self, row: Line, span: range, secret: bool) -> str:
        def shown(run: Run) -> str:
            if not run.picture:
                return run.as_html()
            figures = self._figures(span.start, span.stop, secret)
            return next((self.place(figure) for figure in figures if figure.picture is run.picture), "")

        self._cursor = span.stop
        cells = ("".join(f"<p>{''.join(map(shown, line.formatted))}</p>" for line in cell) for cell in row.cells)
        widths = row.widths or [1] * len(row.cells)
        return (
            "<tr>" + "".join(f'<td colspan="{n}">{cell}</td>' for cell, n in zip(cells, widths, strict=True)) + "</tr>"
        )

    def _below(self, secret: bool) -> str:
        """The pictures on lines of their own, under the line that was last given out."""
        empty = _EMPTY_LINES_BELOW.match(self._text, self._cursor)
        figures = self._figures(*empty.span(1), secret) if empty else []
        return f"<p>{''.join(map(self.place, figures))}</p>" if figures else ""

    def _inline(self, text: str, secret: bool) -> str:
        pieces: list[str] = []
        while text:
            # The longest start of the text that the source has. What the reader wrote itself, such as a gap, has none.
            length = 1
            if text[:2] in self._unused:
                length = bisect_left(range(1, len(text) + 1), True, key=lambda end: text[:end] not in self._unused)
                start = self._unused.find(text[:length], self._cursor)
                pieces += self._take(start if start >= 0 else self._unused.index(text[:length]), length, secret)
            else:
                pieces.append(escape(text[0], quote=False))
            text = text[length:]
        return "".join(pieces)

    def _take(self, start: int, length: int, secret: bool) -> Iterator[str]:
        """This stretch of the source, with the pictures in it or next to it."""
        self._cursor = end = start + length
        self._unused = self._unused[:start] + "\0" * length + self._unused[end:]
        for figure in self._figures(len(self._text[:start].rstrip()), start, secret):
            yield self.place(figure) + ("<br>" if "\n" in self._text[figure.offset : start] else "")
        for index in range(bisect_right(self._starts, start) - 1, bisect_left(self._starts, end)):
            offset = self._starts[index]
            yield from map(self.place, self._figures(offset, offset, secret) if offset > start else ())
            yield self._runs[index].as_html(max(start - offset, 0), end - offset)
        space = _SPACE.match(self._text, end)
        yield from map(self.place, self._figures(end, space.end() if space else end, secret))

    def _figures(self, first: int, last: int, secret: bool) -> list[Figure]:
        return [figure for figure in self.unplaced if first <= figure.offset <= last and figure.secret <= secret]
