"""Word's fields. Most show a stored result, but an EQ or a SYMBOL field is drawn from its code."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from grading_site import richtext
from grading_site.files.runs import Mark, Run
from grading_site.files.symbols import UNREAD, symbol, with_doubt

# No XML can hold these characters, so no text is taken for them.
BEGIN, SEPARATE, END = Run("\x13"), Run("\x14"), Run("\x15")

_SCRIPTS = {Mark.SUPERSCRIPT: r"\s\up2", Mark.SUBSCRIPT: r"\s\do2"}
_SYMBOL = re.compile(r'\s*SYMBOL\s+(\d{1,5})\b(?:.*\\f\s*("[^"]*"|\S+))?', re.IGNORECASE)
_EQ = re.compile(r"\s*EQ\b", re.IGNORECASE)
# What the ribbon's own commands make: a pinyin guide, and a character in a circle.
_GUIDE = re.compile(r"\\\* ?jc\d.*\\s\\(?:up|do) ?\d*\((.*?)\),(.*)\)\s*$", re.IGNORECASE)
_CIRCLED = re.compile(r"\\o\\ac\([○◯□△◇],\s*([^()\\]+)\)\s*$", re.IGNORECASE)
# A dot set under a character for emphasis.
_DOTTED = re.compile(r"\\o(?:\\a.)?\(([^()\\]+),\s*\\s\\do ?\d*\([·．.•]\)\)\s*$", re.IGNORECASE)
# The code's syntax, or else a stretch of its text.
_TEXT_IN_CODE = re.compile(r"(?:\\[a-z]+ ?-?\d* ?)+\(?|\\.|((?:[^\\(),]|\([^\\(),]*\))+)", re.IGNORECASE)


def with_fields_shown(pieces: Iterable[Run | str]) -> list[Run | str]:
    """A paragraph's runs and doubts, with each field as a reader sees it. Fields may be nested."""
    levels: list[list[Run | str]] = [[]]
    for piece in pieces:
        if piece is BEGIN:
            levels.append([])
        elif piece is END and len(levels) > 1:
            field = levels.pop()
            levels[-1] += _shown(field)
        elif piece is not END:
            levels[-1].append(piece)
    # A field such as a table of contents goes on into the next paragraph.
    return [piece for piece in levels[0] if piece is not SEPARATE] + [
        piece for field in levels[1:] for piece in _shown(field)
    ]


def _shown(field: list[Run | str]) -> Iterator[Run | str]:
    cut = field.index(SEPARATE) if SEPARATE in field else len(field)
    runs = [run for run in field[:cut] if isinstance(run, Run) and run.text]
    code = "".join(run.text for run in runs)
    if named := _SYMBOL.match(code):
        yield from with_doubt(replace(runs[0], text=symbol(int(named[1]), named[2] or "")))
    elif not _EQ.match(code):
        yield from (piece for piece in field[cut:] if piece is not SEPARATE)
    elif guide := _GUIDE.search(code):
        yield from with_guide([replace(runs[-1], text=guide[2])], guide[1])
    elif circled := _CIRCLED.search(code):
        is_small = circled[1].isdecimal() and 0 < int(circled[1][:3]) <= 20
        yield replace(runs[0], text=chr(ord("①") + int(circled[1]) - 1) if is_small else f"({circled[1]})")
    elif dotted := _DOTTED.search(code):
        yield replace(runs[0], text=dotted[1], marks=runs[0].marks | {Mark.DOTS})
    elif mathml := richtext.from_eq_field(_EQ.sub("", _with_scripts(runs), count=1)):
        yield replace(Run.formula(mathml, runs[0].marks & {Mark.UNDERLINE}), coloured=runs[0].coloured)
    else:
        yield from with_doubt(Run(UNREAD))


def with_guide(base: list[Run], pinyin: str) -> list[Run]:
    """Pinyin that stands over a word is written after it, as papers also print it."""
    return [*base, Run(f"({pinyin.strip()})")] if pinyin.strip() else base


def _with_scripts(runs: list[Run]) -> str:
    """Text in the code can be formatted as a sub- or superscript, which becomes the switch that does the same."""

    def switch_of(run: Run) -> str:
        return next((switch for mark, switch in _SCRIPTS.items() if mark in run.marks), "")

    def shifted(code: str, switch: str) -> str:
        return _TEXT_IN_CODE.sub(lambda match: f"{switch}({match[1]})" if match[1] else match[0], code)

    parts = [("".join(run.text for run in group), switch) for switch, group in groupby(runs, switch_of)]
    if len(parts) == 1 and (switch := parts[0][1]):
        return f"EQ {switch}({_EQ.sub('', parts[0][0], count=1)})"
    return "".join(shifted(code, switch) if switch and not _EQ.match(code) else code for code, switch in parts)
