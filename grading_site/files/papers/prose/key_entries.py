"""A key's tables, runs and crowded lines, unfolded into one numbered entry a line."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from grading_site.files.amounts import read_amount
from grading_site.files.lines import Line
from grading_site.files.papers.drafts import Draft
from grading_site.files.papers.prose.numbers import number_of
from grading_site.files.text import half_width
from termsim_engine.scoring.rubric import QuestionType

_SIGN = "[A-HT√×✓✗X对错]"
_SIGNS = rf"(?:{_SIGN}[\s,，、;；]*+)"
_SPAN = r"(?<!\d)(\d{1,3})\s*[-~～—–－]{1,3}\s*(\d{1,3})"
_RUN = re.compile(rf"{_SPAN}[\s.．、:：题]*({_SIGNS}++)")
_RUN_TOGETHER = re.compile(rf"(?:\s*\d{{1,3}}\s*{_SIGN}++[,，;；]?){{2,}}\s*")
_ROW_OF_NUMBERS = re.compile(r"[题序]\s*号|小?题目?|\d{1,3}|(?i:no\.?|question)")
_ROW_OF_ANSWERS = re.compile(r"答\s*案|选\s*项|(?i:answers?|key)")
ONLY_SIGNS = re.compile(rf"{_SIGNS}{{2,}}+")
LISTS_KEYS = re.compile(rf"{_RUN.pattern}|\d{{1,3}}[\s.．、]*{_SIGN}{{1,8}}[\s,，;；]*\d{{1,3}}[\s.．、]*{_SIGN}")


def one_entry_a_line(lines: list[Line], drafts: list[Draft]) -> Iterator[Line]:
    closed = [draft for draft in drafts if draft.type is not QuestionType.OPEN]
    in_order = iter(draft.label for draft in closed)
    unnumbered = len(closed) > 1 and bool(ONLY_SIGNS.fullmatch(lines[0].text.strip()))
    numbers_above: list[str] = []
    for line in _rows_again(lines):
        cells = _cells(line)
        if numbers_above:
            yield from _under(numbers_above, cells)
            numbers_above = []
        elif _is_row_of_numbers(cells):
            numbers_above = [half_width(cell) for cell in cells]
        elif line.cells and (cells[0].isdecimal() or _ROW_OF_NUMBERS.fullmatch(cells[0])):
            yield from _beside(cells)
        elif _RUN.match(line.text.strip()):
            for first, last, signs in _RUN.findall(line.text):
                yield from _run(first, last, signs)
        elif unnumbered and ONLY_SIGNS.fullmatch(line.text.strip()):
            yield from _entries(in_order, _unnumbered_keys(line.text, closed))
        else:
            yield from _split_line(line, crowded=len(drafts) > 1)


def split_off_grids(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """A section's own lines, and those of its 题号/答案 grids that are filled in. Empty grids are for students."""
    own: list[Line] = []
    filled: list[Line] = []
    for line in lines:
        cells, above = _cells(line), _cells(own[-1]) if own else []
        if cells and _ROW_OF_ANSWERS.fullmatch(cells[0]) and _is_row_of_numbers(above):
            numbers = own.pop()
            filled += [numbers, line] if any(cells[1:]) else []
        else:
            own.append(line)
    return own, filled


def _cells(line: Line) -> list[str]:
    return line.cell_texts or line.text.split()


def _rows_again(lines: list[Line]) -> Iterator[Line]:
    """A table saved or pasted as text may come with each cell on a line of its own."""
    index = 0
    while index < len(lines):
        is_corner = re.fullmatch(r"题\s*号", lines[index].text.strip())
        width = 1
        while is_corner and index + width < len(lines) and lines[index + width].text.strip().isdecimal():
            width += 1
        if width > 2:
            yield from (Line.row([[cell] for cell in lines[start : start + width]]) for start in (index, index + width))
        else:
            yield lines[index]
        index += 2 * width if width > 2 else 1


def _entries(labels: Iterable[object], keys: Iterable[str]) -> list[Line]:
    return [Line(f"{label}．{key}") for key, label in zip(keys, labels, strict=False)]


def _is_row_of_numbers(cells: list[str]) -> bool:
    numbers = [half_width(cell) for cell in cells if cell]
    if len(numbers) < 2 or not (_ROW_OF_NUMBERS.fullmatch(numbers[0]) or re.fullmatch(_SPAN, numbers[0])):
        return False
    if numbers[0].isdecimal():
        return numbers == [str(int(numbers[0]) + step) for step in range(len(numbers))] and len(numbers) > 2
    return all(re.fullmatch(rf"\d{{1,3}}|{_SPAN}", number) for number in numbers[1:])


def _under(numbers: list[str], cells: list[str]) -> Iterator[Line]:
    """The row of answers under a row of numbers. Only one of the two may have a heading."""
    if len(cells) > len(numbers):
        cells = cells[1:]
    elif len(cells) < len(numbers) and not _ROW_OF_ANSWERS.fullmatch("".join(cells[:1])):
        numbers = numbers[1:]
    for number, cell in zip(numbers, cells, strict=False):
        if span := re.fullmatch(_SPAN, number):
            yield from _run(span[1], span[2], cell)
        elif number.isdecimal():
            yield from _entries([number], [cell])


def _beside(cells: list[str]) -> list[Line]:
    """A row of a number and its answer, of several such pairs, or of their headings."""
    if not cells[0].isdecimal():
        return []
    if all(cell.isdecimal() for cell in cells[::2] if cell) and len(cells) % 2 == 0:
        return _entries(filter(None, cells[::2]), cells[1::2])
    if len(cells) > 2 and (points := read_amount(cells[-1])):
        return _entries(cells[:1], [f"({points}分)" + "\n".join(cells[1:-1])])
    return _entries(cells[:1], ["\n".join(cells[1:])])


def _groups(signs: str) -> list[str]:
    return re.findall(f"{_SIGN}+", signs)


def _run(first: str, last: str, signs: str) -> list[Line]:
    """As in 1-5 ABCDA. Letters that do not come out even are not shared out, so their questions show no key."""
    labels = range(int(first), int(last) + 1)
    ways = (_groups(signs), list("".join(_groups(signs))))
    return next((_entries(labels, keys) for keys in ways if len(keys) == len(labels)), [])


def _unnumbered_keys(text: str, closed: list[Draft]) -> list[str]:
    groups = _groups(text)
    return groups if closed[0].type is QuestionType.MULTIPLE or len(groups) == len(closed) else list("".join(groups))


def _split_line(line: Line, *, crowded: bool) -> Iterator[Line]:
    """As in `1.B 2.A`, or `3.氢 氧 4.0`."""
    text = re.sub(r"(\d+)\s*", r" \1．", line.text) if _RUN_TOGETHER.fullmatch(line.text) else line.text
    while crowded and (number := number_of(text)):
        following = number.value + 1
        sign = rf"(?:[．、:：]|\.(?!\d)|(?<=\s{following})\.)"
        found = re.search(rf"(?<=[\s,，;；。A-HT√×对错]){following}\s*{sign}", number.rest)
        if not found or re.search(rf"(?<![\d.(（]){number.value}[.．、]", number.rest[: found.start()]):
            break
        yield from _entries([number.value], [number.rest[: found.start()].rstrip(" \t\u3000,，;；")])
        text = f"{following}．{number.rest[found.end() :]}"
    yield replace(line, text=text)
