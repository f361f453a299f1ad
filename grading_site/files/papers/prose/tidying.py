"""Taking out what belongs to the printed page, and evening out what remains."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from grading_site.files.lines import OUTLINE, UNDERLINE_END, UNDERLINE_START, Line, plain
from grading_site.files.papers.prose.labels import ANSWER, asks, starts_with_label
from grading_site.files.papers.prose.numbers import HAN_DIGITS, SECTION_NUMBER, number_of
from grading_site.files.papers.prose.sections import is_plainly_heading
from grading_site.files.papers.wording import letters, verdict

FURNITURE_CHARS = 200

_FURNITURE = re.compile(
    rf"""\W* (?:密\W*封|装\W*订) \W*线 .{{0,14}} \W*
      | .{{0,30}} 第\s*\d+\s*页 \W* 共\s*\d+\s*页 \W*
      | \W* 第\s*\d+\s*页 \W* | (?i:page)\s\d+(?:\sof\s\d+)? | [-—]\s?\d+\s?[-—]
      | [-=—…·*\s]{{3,}}
      | (?: (?:姓\s*名|学\s*号|班\s*级|学\s*院|专\s*业|年\s*级|考\s*号|座位?号|院\s*系
              |得\s*分|成\s*绩|[评阅]卷人|Name|Class|Date)
            [:：_＿\s]*+ ){{2,}}
      | (?:姓\s*名|学\s*号|班\s*级) [:：\s]*+ [_＿]+ | (?:命题|出卷|出题|审核|审题)(?:人|教师) [:：] .{{0,40}}
      | 得\s*分 | [评阅]卷人 | [.…\s]*+ [密封线装订] [.…\s]*+  # the sealing line may run down the margin
      | \W*+ (?:(?:试卷|试题|全卷)(?:到此)?(?:完|结束)|以下空白|(?i:the[ ]end)) \W*+ | [-—=*(（]++ \s*完\s* [-—=*)）]++
      | 第[{HAN_DIGITS}\d]{{1,3}}(?:章|单元|讲) [^。？?，,；;]{{0,20}} (?<!答案)""",
    re.VERBOSE,
)
_SCORE_BOX = re.compile(
    rf"题\s*号|得\s*分|分\s*[数值]|总\s*分|合\s*计|[评阅]卷\w{{1,2}}|[复核统总]\w人|[{HAN_DIGITS}]|"
)
_KEY_BEFORE_NUMBER = re.compile(
    r"\s*([(（\[【][^()（）\[\]【】]{0,20}[)）\]】]|[_＿]+[^_＿]{0,8}?[_＿]+)\s*(\d{1,3}\s*[.．、])"
)
_BRACKETED_ANSWER = re.compile(r"[(（]\s*((?:正确|参考)?答案\s*[:：].{1,2000})[)）][。\s]{0,9}$")
_KEY_WITHOUT_COLON = re.compile(r"答案 ?([A-H]{1,8}|[√×对错])\s*$")
_FIRST_NUMBER = re.compile(r"(?<=[)）\s:：。])1\s?[.．、](?!\d)")
_STARRED_OPTION = re.compile(r"^\s*\*([A-Ja-j][.)].*)")
# Word pads with long runs, which say nothing more than short ones.
_PADDING = re.compile(r"(\s{8})\s+|([_＿]{30})[_＿]+")
_NUMBERED_HEADING = re.compile(r"(#{1,6}) +(?=\d)")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")


def tidy_lines(lines: Iterable[Line]) -> list[Line]:
    evened = (_evened(_without_score_box(line)) for line in _outlined(list(_out_of_frames(lines))))
    apart = (part for line in evened for part in _heading_apart(line))
    return [replace(line, place=place) for place, line in enumerate(apart) if not line.is_empty]


def _outlined(lines: list[Line]) -> list[Line]:
    """Markdown that was pasted into Word keeps its # signs. Where its numbered headings ask, they are the questions."""
    found = {at: heading for at, line in enumerate(lines) if (heading := _NUMBERED_HEADING.match(line.text))}
    top = min((heading[1] for heading in found.values()), default="")
    texts = {at: heading.string[heading.end() :] for at, heading in found.items() if heading[1] == top}
    if 2 * sum(map(asks, texts.values())) <= len(texts):
        return lines
    return [replace(line, text=texts[at], listing=OUTLINE) if at in texts else line for at, line in enumerate(lines)]


def _heading_apart(line: Line) -> list[Line]:
    """A section's first question may stand on its heading's line."""
    first = _FIRST_NUMBER.search(line.text) if SECTION_NUMBER.match(line.text) else None
    if not first or not is_plainly_heading(heading := line.text[: first.start()]):
        return [line]
    is_in_note = len(re.findall("[(（]", heading)) > len(re.findall("[)）]", heading))
    return [line] if is_in_note else [Line(heading), replace(line, text=line.text[first.start() :])]


def _out_of_frames(lines: Iterable[Line]) -> Iterator[Line]:
    """A table whose cells hold several paragraphs only lays out the page, unless each row is a numbered entry."""
    for line in lines:
        if any(len(cell) > 1 for cell in line.cells) and not line.cell_texts[0].isdecimal():
            yield from _out_of_frames(inner for cell in line.cells for inner in cell)
        else:
            yield line


def _without_score_box(line: Line) -> Line:
    """A marker's box may share its row with a section's heading."""
    others = [text for text in line.cell_texts if not _SCORE_BOX.fullmatch(text)]
    if len(others) < len(line.cells) and (not others or SECTION_NUMBER.match(others[0])):
        return replace(line, text=" ".join(others), cells=[])
    return line


def _evened(line: Line) -> Line:
    text = _PADDING.sub(r"\1\2", _INVISIBLE.sub("", line.text))
    bare = plain(text)
    if len(bare) < FURNITURE_CHARS and _FURNITURE.fullmatch(bare):
        return replace(line, text="")
    if text.lstrip().startswith(UNDERLINE_START) and (starts_with_label(bare) or SECTION_NUMBER.match(bare)):
        text = bare
    text = _BRACKETED_ANSWER.sub(r" \1", text)
    text = _KEY_WITHOUT_COLON.sub(r"答案：\1", text)
    text = _STARRED_OPTION.sub(r"\1(correct)", text)
    return replace(line, text=_number_first(text))


def _number_first(text: str) -> str:
    """（√）1.… as 1.（√）…, and likewise with a type or points before the number."""
    match = _KEY_BEFORE_NUMBER.match(re.sub(f"^{UNDERLINE_START}(.{{1,12}}){UNDERLINE_END}", r"__\1__", text))
    if not match or ANSWER.match(text.strip()) or number_of(text):
        return text
    inside = plain(match[1][1:-1]).strip("_＿ ")
    if inside and not (verdict(inside) or letters(inside) or inside.endswith(("题", "分"))):
        return text
    return f"{match[2]} {match[1]}{match.string[match.end() :]}"
