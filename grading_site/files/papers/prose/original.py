"""A document's lines as they were written, each with how it was read."""

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby

from grading_site import richtext
from grading_site.files.lines import UNDERLINE_END, UNDERLINE_START, Line, plain
from grading_site.files.papers.prose.cues import Span
from grading_site.files.papers.prose.search import Step
from grading_site.files.papers.wording import bare_words
from grading_site.files.values import Piece, ReadLine

OPENING_CHARS = 2

_NO_UNDERLINES = str.maketrans("", "", UNDERLINE_START + UNDERLINE_END)


def read_lines(
    steps: Sequence[Step], positions: Mapping[Span, int], starts: Collection[object], *, answers_start: int
) -> tuple[ReadLine, ...]:
    """`positions` are those of the pieces' questions, and `starts` says where questions start."""

    def piece(step: Step) -> Piece:
        text = step.span.text.translate(_NO_UNDERLINES)
        return Piece(text=text, role=step.role, question=positions.get(step.span), starts=step.span.start in starts)

    lines = (list(group) for _place, group in groupby(steps, lambda step: step.span.line.place))
    return tuple(
        ReadLine(
            number=number,
            text=plain(own[0].span.line.text),
            html=_html(own[0].span.line),
            in_answers=number >= answers_start,
            shape=_shape(own[0].span),
            pieces=tuple(map(piece, own)),
        )
        for number, own in enumerate(lines)
    )


def _html(line: Line) -> str:
    if line.cells:
        cells = "".join(f"<td>{''.join(map(_html, cell))}</td>" for cell in line.cells)
        return f"<table><tbody><tr>{cells}</tr></tbody></table>"
    shown = (richtext.picture_tag(run.picture.digest) if run.picture else run.as_html() for run in line.formatted)
    html = f"<p>{''.join(shown)}</p>"
    # All else is text, which has been escaped.
    return richtext.clean(html) if any(run.html for run in line.runs) else html


def _shape(span: Span) -> str:
    """Its formatting, and its label, its manner of numbering or else its first words."""
    look, number = span.look, span.numbers[-1] if span.numbers else None
    formats = [look.outline, "b" * look.bold, "c" * look.coloured, "t" * bool(span.line.cells)]
    if number and not span.label:
        return "|".join([*formats, number.family.name, number.style])
    return "|".join([*formats, "" if any(formats) and not span.label else bare_words(span.text[:20])[:OPENING_CHARS]])
