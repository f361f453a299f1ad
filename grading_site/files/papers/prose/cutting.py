"""Cutting a line wherever another role could start. Pieces that turn out to have one role are joined again."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from grading_site.files.amounts import read_amount
from grading_site.files.lines import UNDERLINE_END, UNDERLINE_START, Line
from grading_site.files.papers.prose.labels import Part, label_at, label_starts
from grading_site.files.papers.prose.numbers import HAN_DIGITS, Family, Number, heading_number_of, numbers_at
from grading_site.files.papers.prose.sections import name_of, type_of
from grading_site.files.text import half_width

# Of one line. What follows stays in the last piece.
MAX_PIECES = 200

SIGN = "[A-HTＡ-Ｈ√×✓✗X对错]"
ROW_OF_NUMBERS = re.compile(r"[题序]\s*号|[大小]?题目?|(?i:no\.?|question)")
SCORE_BOX = re.compile(
    rf"题\s*号|得\s*分|分\s*[数值]|总\s*分|合\s*计|[评阅]卷\w{{1,2}}|[复核统总]\w人|签\s*名|[{HAN_DIGITS}]|"
)

_SPAN = r"(?<![\d.])(\d{1,3})\s*[-~～—–－]{1,3}\s*(\d{1,3})"
_RUN = re.compile(rf"{_SPAN}[\s.．、:：题]*((?:{SIGN}[\s,，、;；]*+)++)(?![a-z])")
_NUMBER_AND_SIGNS = re.compile(rf"(\d{{1,3}})\s*({SIGN}++)[\s,，;；]*")
_NUMBER_WITHIN = re.compile(
    rf"(?:(?<=[\s,，;；。:：)）])|(?<={SIGN}))\d{{1,3}}\s*(?:[．、.:：]|题[:：])|[(（]\d{{1,2}}[)）]|(?<=\s)第\d{{1,3}}题"
)
_FIRST_OPTION = re.compile(r"(?<=[\s)）?？:：。_])(?:A．|(?:[(（][AＡ][)）]|[AＡ] ?[.．、)）:：])(?![A-Z][^.．、]))")
_NEXT_NUMERAL = re.compile(rf"(?<=\s\s)(?:[{HAN_DIGITS}]、|[Ⅰ-Ⅻ][.．、])")
_NOTES = re.compile(r"[\s:：.。]*(?:[(（][^()（）]{0,120}[)）][\s:：.。]*)*")
_POINTS = r"(?:\s*[(（][\d.]{1,4}分[)）])?"
# A term before its definition, and a question before its answer.
_BEFORE_ANSWER = re.compile(
    rf"""(?! \W* (?:注意|说明|要求|提示|请|材料|案例|已知|下列|以下|证明|Directions) )
       (?: [^:：，。？?—(（] | [(（][^()（）]{{1,40}}[)）] ){{1,30}}?
         (?= (?: \s*[:：] | \s*(?<!\d)(?:—|--|－) | [ ]{{2}} | [\t\u3000] | 是指 ) \s*+ [^_＿].{{5}} )
       | .*[?？] {_POINTS} (?=[^?？]{{12,}}$)""",
    re.VERBOSE,
)
_RULE = f"[_＿{UNDERLINE_START}{UNDERLINE_END}]"
_GAP = re.compile(
    rf"""{_RULE}++ [\s(（]*+ (?P<on>\d{{1,3}}) [\s)）]*+ {_RULE}++
       | (?<=[a-z,.“"][ ]) [(（]? (?P<before>\d{{1,3}}) [.．)）] [ ]? [_＿]{{2,}}
       | (?<=[a-z,.][ ]{{2}}) (?P<spaced>\d{{1,3}}) (?=[ ]{{2}})""",
    re.VERBOSE,
)


class Cut(NamedTuple):
    """Where a piece starts. A key in a table or a run, and a gap in a passage, get a `number` from their place."""

    start: int
    number: Number | None = None
    body: str = ""


def cuts_of(line: Line, above: Line | None) -> list[Cut]:
    cells = line.cell_texts
    is_header = cells and (ROW_OF_NUMBERS.fullmatch(cells[0]) or (len(cells[0]) > 1 and SCORE_BOX.fullmatch(cells[0])))
    if is_header or numbers_in_row(line):
        # A marker's box may share its row with a section's heading.
        return [Cut(0), *(Cut(line.text.find(cell)) for cell in cells if len(cell) > 3 and heading_number_of(cell))]
    cuts = list(_cells(line, above)) or [*_within(line.text), *_runs(line.text)]
    by_start = {cut.start: cut for cut in sorted(cuts, key=lambda cut: cut.number is not None)}
    kept = [by_start.get(0, Cut(0))]
    for cut in sorted(by_start.values()):
        if line.text[kept[-1].start : cut.start].strip() and line.text[cut.start :].strip():
            kept.append(cut)
        elif cut.number and not kept[-1].number:
            kept[-1] = cut._replace(start=kept[-1].start)
    return kept[:MAX_PIECES]


def numbers_in_row(line: Line) -> list[str]:
    """The cells of a row of question numbers, or none if it is no such row."""
    cells = [half_width(cell) for cell in line.cell_texts or line.text.split()]
    numbers = [cell for cell in cells if cell]
    if len(numbers) > 1 and (ROW_OF_NUMBERS.fullmatch(numbers[0]) or re.fullmatch(_SPAN, numbers[0])):
        return cells if all(re.fullmatch(rf"\d{{1,3}}|{_SPAN}", number) for number in numbers[1:]) else []
    counts = len(numbers) > 2 and all(re.fullmatch(r"\d{1,3}", number) for number in numbers)
    return cells if counts and all(int(b) == int(a) + 1 for a, b in pairwise(numbers)) else []


def _given(start: int, value: int | str, body: str, style: str = "cell") -> Cut:
    return Cut(start, Number(Family.PLAIN, int(value), style), body)


def _cells(line: Line, above: Line | None) -> Iterator[Cut]:
    """The keys in a table's row: under their numbers, or beside them."""
    numbers = numbers_in_row(above) if above else []
    cells = line.cell_texts or (line.text.split() if numbers else [])
    starts = list(accumulate(cells, lambda at, cell: line.text.find(cell, at) + len(cell), initial=0))
    if numbers:
        # Only one of the two rows may have a heading, so they are lined up from the right.
        is_short = len(cells) < len(numbers) and re.match("答|选", cells[0])
        spare = 0 if is_short else len(cells) - len(numbers)
        for start, cell, number in zip(
            starts[max(spare, 0) :], cells[max(spare, 0) :], numbers[max(-spare, 0) :], strict=False
        ):
            if span := re.fullmatch(_SPAN, number):
                yield from _run(line.text, span, start, line.text.find(cell, start) + len(cell))
            elif number.isdecimal() and cell:
                yield _given(start, number, cell)
        return
    if len(cells) > 2 and re.fullmatch(f"[{HAN_DIGITS}]{{,2}}", cells[0]):
        # A column of sections' numerals.
        cells, starts = cells[1:], [starts[1] + 1, *starts[2:]]
    if not cells or not re.fullmatch(r"\d{1,3}", cells[0]):
        return
    if len(cells) % 2 == 0 and all(re.fullmatch(r"\d{,3}", cell) for cell in cells[::2]):
        yield from (_given(starts[at], cells[at], cells[at + 1]) for at in range(0, len(cells), 2) if cells[at])
    elif len(cells) > 2 and (points := read_amount(cells[-1])):
        yield _given(starts[0], cells[0], f"({points}分)" + "\n".join(cells[1:-1]))
    else:
        yield _given(starts[0], cells[0], "\n".join(cells[1:]))


def _runs(text: str) -> Iterator[Cut]:
    """As in 1-5 ABCDA, or 1A2B3C."""
    for run in _RUN.finditer(text):
        yield from _run(text, run, *run.span(3), opening=run.start())
    if not _NUMBER_AND_SIGNS.sub("", text).strip():
        yield from (_given(key.start(), key[1], key[2]) for key in _NUMBER_AND_SIGNS.finditer(text))


def _run(text: str, span: re.Match[str], start: int, end: int, opening: int | None = None) -> Iterator[Cut]:
    """Letters that do not come out even are not shared out, so that their questions show no key."""
    values = range(int(span[1]), int(span[2]) + 1)
    ways = (list(re.compile(pattern).finditer(text, start, end)) for pattern in (f"{SIGN}+", SIGN))
    for value, key in zip(values, next((keys for keys in ways if len(keys) == len(values)), []), strict=False):
        yield _given(opening if opening is not None and value == values[0] else key.start(), value, key[0])


def _within(text: str) -> Iterator[Cut]:
    starts = [0, *label_starts(text)]
    if heading := heading_number_of(text):
        name = text.find(name_of(text)[-1:], heading.end + len(name_of(text)) - 1) + 1 if type_of(text) else 0
        notes = _NOTES.match(text, max(name, heading.end))
        starts += [notes.end() if notes else 0, *(at for found in _NEXT_NUMERAL.finditer(text) for at in found.span())]
    last = {Family.PLAIN: 0} if heading else {}
    for start, end in pairwise([*sorted(set(starts)), len(text)]):
        yield from _stretch(text, start, end, last)


def _stretch(text: str, start: int, end: int, last: dict[Family, int], markers: int = 3) -> Iterator[Cut]:
    """Text that may start with a label or a number, or with several. `last` has the line's latest numbers."""
    yield Cut(start)
    label, length = label_at(text[start:end]) or (None, 0)
    numbers = [] if label else numbers_at(text[start:end])
    if numbers and numbers[0].family <= Family.PART:
        last[numbers[0].family], length = numbers[-1].value, numbers[0].end
    start += length
    again = next((number for number in numbers_at(text[start:end]) if number.family is not Family.LETTER), None)
    opens_list = again and (again.style or not again.weak if label else _is_first_item(again))
    if (
        markers
        and length
        and label not in (Part.STEM, Part.POINTS, Part.REMARK)
        and (opens_list or (numbers and label_at(text[start:end])))
    ):
        yield from _stretch(text, start, end, last, markers - 1)
        return
    yield from map(Cut, _later_numbers(text, start, end, last))
    if label in (None, Part.STEM) and not (numbers and numbers[0].family >= Family.LETTER):
        yield from _in_stem(text, start, end, is_numbered=bool(numbers and not numbers[0].weak))


def _is_first_item(number: Number) -> bool:
    return number.family is Family.PLAIN and number.value == 1 and not (number.weak or number.chapter)


def _later_numbers(text: str, start: int, end: int, last: dict[Family, int]) -> Iterator[int]:
    """Those that go on counting from a number earlier in the line, or that stand well apart."""
    for found in _NUMBER_WITHIN.finditer(text, start, end):
        at = found.start()
        for number in numbers_at(text[at : at + 12])[-1:]:
            is_apart = (
                number.family is Family.PLAIN and not number.weak and not text[max(at - 2, 0) : at].strip(" \u3000")
            )
            if is_apart or text[at - 1] == "\t" or last.get(number.family) == number.value - 1:
                last[number.family] = number.value
                yield at


def _in_stem(text: str, start: int, end: int, *, is_numbered: bool) -> Iterator[Cut]:
    option = _FIRST_OPTION.search(text, start, end) or re.compile(r"[AＡ][.．](?=.*[BＢ][.．])").match(text, start, end)
    gaps = [] if is_numbered else list(_GAP.finditer(text, start, end))
    for gap in gaps:
        yield from (_given(gap.start(), gap[str(gap.lastgroup)], "", "gap"), Cut(gap.end()))
    if option and re.search(r"\w", text[option.end() : end]):
        yield Cut(option.start())
    elif not gaps and (stem := _BEFORE_ANSWER.match(text, start, end)):
        yield Cut(stem.end())
