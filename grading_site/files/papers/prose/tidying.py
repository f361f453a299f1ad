"""Evening out a document's lines, so that one way of writing stands for many."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from grading_site.files.lines import UNDERLINE_END, UNDERLINE_START, Line, plain
from grading_site.files.papers.prose.labels import ANSWER, starts_with_label
from grading_site.files.papers.prose.numbers import numbers_at
from grading_site.files.papers.wording import letters, verdict

_KEY_BEFORE_NUMBER = re.compile(
    r"\s*([(（\[【][^()（）\[\]【】]{0,20}[)）\]】]|[_＿]+[^_＿]{0,8}?[_＿]+)\s*(\d{1,3}\s*[.．、])"
)
_BRACKETED_ANSWER = re.compile(r"[(（]\s*((?:正确|参考)?答案\s*[:：].{1,2000})[)）][。\s]{0,9}$")
_KEY_WITHOUT_COLON = re.compile(r"答案 ?([A-H]{1,8}|[√×对错])\s*$")
_STARRED_OPTION = re.compile(r"^\s*\*([A-Ja-j][.)].*)")
# Word pads with long runs, which say nothing more than short ones.
_PADDING = re.compile(r"(\s{8})\s+|([_＿]{30})[_＿]+")
_MARKDOWN_HEADING = re.compile(r"(#{1,6}) +(?=[\d一二三四五六七八九十])")
_KEY_TABLE_HEADER = re.compile(r"(?:(?P<section>大题号?|题型|部分)\t)?(?:小?题号|小题|序号)\t(?:参考|标准)?答案")
_KEY_TABLE_ROW = re.compile(r"(?:(?P<section>[^\d\t]{0,12})\t)?\d{1,3}\t")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")


def tidy_lines(lines: Iterable[Line]) -> list[Line]:
    rows = _stacked_cells_as_rows(list(_key_table_rows(_out_of_frames(lines))))
    return [line for line in map(_evened, rows) if not line.is_empty]


def _out_of_frames(lines: Iterable[Line]) -> Iterator[Line]:
    """A table whose cells hold several paragraphs only lays out the page, unless each row is a numbered entry."""
    for line in lines:
        if any(len(cell) > 1 for cell in line.cells) and not any(map(str.isdecimal, line.cell_texts[:2])):
            yield from _out_of_frames(inner for cell in line.cells for inner in cell)
        else:
            yield line


def _key_table_rows(lines: Iterable[Line]) -> Iterator[Line]:
    """A key with a row for each question may be pasted with tabs. Its column of sections becomes headings."""
    in_table, section = False, ""
    for line in lines:
        header = _KEY_TABLE_HEADER.match(line.text)
        in_table = in_table or bool(header)
        if not (row := header or (in_table and _KEY_TABLE_ROW.match(line.text))):
            yield line
            continue
        if not header and row["section"] and row["section"] != section:
            section = row["section"]
            yield Line(f"{section}\t")
        cells = line.cells or [[Line(text)] for text in line.text.split("\t")]
        yield Line.row(cells[row["section"] is not None :])


def _stacked_cells_as_rows(lines: list[Line]) -> Iterator[Line]:
    """A table of keys that was saved or pasted as text may come with each cell on a line of its own."""
    index = 0
    while index < len(lines):
        is_corner = re.fullmatch(r"题\s*号", lines[index].text.strip())
        width = 1
        while is_corner and index + width < len(lines) and lines[index + width].text.strip().isdecimal():
            width += 1
        is_filled = width > 2 and not any(len(line.text) > 8 for line in lines[index + width : index + 2 * width])
        for start in (index, index + width)[: 1 + is_filled]:
            yield Line.row([[cell] for cell in lines[start : start + width]]) if width > 2 else lines[index]
        index += width * (1 + is_filled) if width > 2 else 1


def _evened(line: Line) -> Line:
    text, style = _PADDING.sub(r"\1\2", _INVISIBLE.sub("", line.text)), line.style
    # Markdown that was pasted into Word keeps its # signs.
    if heading := _MARKDOWN_HEADING.match(text):
        text, style = text[heading.end() :], f"h{len(heading[1])}"
    if text.lstrip().startswith(UNDERLINE_START) and _opens_with_marker(plain(text.partition(UNDERLINE_END)[0])):
        text = plain(text)
    text = _BRACKETED_ANSWER.sub(r" \1", text)
    text = _KEY_WITHOUT_COLON.sub(r"答案：\1", text)
    text = _STARRED_OPTION.sub(r"\1(correct)", text)
    return replace(line, text=_number_first(text), style=style)


def _opens_with_marker(text: str) -> bool:
    """Then underlining sets the line off, and marks no blank."""
    return starts_with_label(text) or any(not number.weak and text[number.end :] for number in numbers_at(text))


def _number_first(text: str) -> str:
    """（√）1.… as 1.（√）…, and likewise with a type or points before the number."""
    match = _KEY_BEFORE_NUMBER.match(re.sub(f"^{UNDERLINE_START}(.{{1,12}}){UNDERLINE_END}", r"__\1__", text))
    if not match or ANSWER.match(text.strip()):
        return text
    inside = plain(match[1][1:-1]).strip("_＿ ")
    if inside and not (verdict(inside) or letters(inside) or (inside.endswith(("题", "分")) and "第" not in inside)):
        return text
    return f"{match[2]} {match[1]}{match.string[match.end() :]}"
