"""The formatting of a run of text that changes what it says."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from grading_site.files.lines import Line, underlined
from grading_site.files.scripts import lowered, raised

_STYLES = {"superscript": raised, "subscript": lowered, "underline": underlined}


@dataclass(frozen=True)
class Run:
    """`style` is superscript, subscript, underline or empty."""

    text: str
    style: str = ""
    coloured: bool = False


def is_red(colour: str) -> bool:
    return re.fullmatch("[B-F].[0-5].[0-5].", colour.upper()) is not None


def lines_of(runs: Iterable[Run]) -> list[Line]:
    """A line for each line break, which is a run of its own. Word cuts runs anywhere, so neighbours are joined."""
    rows: list[list[Run]] = [[]]
    for run in runs:
        if run.text == "\n":
            rows.append([])
        else:
            rows[-1].append(run)
    return [Line(_joined(row), coloured="".join(run.text for run in row if run.coloured)) for row in rows]


def _joined(runs: list[Run]) -> str:
    stretches = ((style, "".join(run.text for run in alike)) for style, alike in groupby(runs, lambda run: run.style))
    return "".join(_STYLES[style](text) if style in _STYLES and text else text for style, text in stretches)
