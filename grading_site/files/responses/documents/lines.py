"""A student's text as lines, each with its label and the stem that it copies."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grading_site.files.responses.documents.stems import Copy, Stem, Text, retyped
from grading_site.files.responses.labels import HAN_NUMBERS, folded

_N, _HAN = rf"(?:\d{{1,3}}(?!\d)|[{HAN_NUMBERS}]{{1,3}})", f"[{HAN_NUMBERS}]"
_SPACE, _PICK = r"[^\S\n]{0,20}", "[A-HＡ-Ｈ√✓×✗对错TF]"
_ENCLOSED = rf"(?:补充|【)?第[ ]?{_N}[ ]?[小大]?[题问]】?|[(（【\[]{_N}[)）】\]]|[①-⑳]"
_LABEL = re.compile(
    rf"""[^\S\n]* ( (?:{_ENCLOSED} | (?:[问习]?题目?|答|[Qq](?:uestion)?)\ ?{_N}) [.．、:：]?
      | {_N}\ ?[.．、:：)）] | \d{{1,3}}(?!\d)[，。]? | {_N}(?=\s) | (?:答案?|解|问|题目)[:：] ) (\ ?[答解][:：])?""",
    re.VERBOSE,
)
_WEAK = re.compile(r"\s*\d++(?:[.:：]\d{1,3}(?!\d)|、\d[、年月个]|[^\s.．、:：(（)）【]|\s*$)")
_PART = re.compile(r"\s{0,20}[(（]\d\d?[)）][.．、:：]?")
_ONE_PICK = re.compile(rf"选?[\s(（]*(?:{_PICK}(?:[、，, ]?{_PICK})*|[a-d]|正确|错误)[\s)）。.，,、；;]*")
_CUT = re.compile(
    rf"""^ | (?<=题[:：]) | (?<=[\s。：])(?={_HAN}、) | (?<=\d[.．、])(?=一、|①|[(（]1[)）])
    | (?:(?<=[\s。；;，,：:一-鿿A-H√×]) | (?<={_HAN}[、.．]))
      (?=(?:{_ENCLOSED}|\d\d?[.．、:：)）]){_SPACE}\S | \d\d?\ ?{_PICK}\b)""",
    re.VERBOSE | re.MULTILINE,
)
_PICKS_IN_A_ROW = re.compile(rf"(?m)^(?:[^\d\n]{{0,40}}?[ \t、题:：])??((?:{_PICK}[ \t，,、]*+){{2,}}+)$")
_PICKS_IN_A_RANGE = re.compile(rf"(?<![\d.])(\d{{1,3}}) ?[-~～—–]+ ?(\d{{1,3}})[.．、:： ]*((?:{_PICK} *)+)(?!\S)")
_PICKS_IN_A_TABLE = re.compile(r"^题号\t(.+)\n答案\t(.+)$", re.MULTILINE)


class Line(NamedTuple):
    """Its label ends at `body`, and `style` is that label with its number taken out. `own` is what is not copied.

    A label `is_weak` if it may well be none, as in 2.5克 or 3个.
    """

    start: int
    body: int
    end: int
    number: int
    style: str
    own: str
    copies: dict[int, Copy]
    is_weak: bool
    is_inline: bool
    is_pick: bool


def read_lines(text: Text, questions: Sequence[Sequence[Stem]]) -> Iterator[Line]:
    """Answers may share a line, as in 1.A 2.B, so it is cut before each. A copied stem is not, however long it is."""
    rows = (range(*row.span(1)) for row in _PICKS_IN_A_ROW.finditer(text.bare))
    picks = {at for row in rows for at in row if text.text[at] not in " \t，,、"}
    cuts, end = sorted({*picks, *(cut.start() for cut in _CUT.finditer(text.bare)), len(text.text)}), 0
    while (start := end) < len(text.text):
        label, before = _LABEL.match(text.text, start), text.text[max(start - 20, 0) : start]
        body, (number, style) = (label.end(), _number_and_style(label)) if label else (start, (0, ""))
        is_inline = before.rstrip(" \t\u3000")[-1:] not in "\n"
        may_copy = (number or not is_inline) and not re.search("[答解]", style)
        copies = _copies(text, body, questions, is_numbered=number > 0) if may_copy else {}
        copy = next(iter(copies.values()), Copy(body))
        end = cuts[bisect_left(cuts, max(copy.end, start + 1))]
        own = " ".join([*copy.fills, text.bare[copy.end : end]]).strip()
        is_pick, written = bool(_ONE_PICK.fullmatch(own)), text.text[start:end].strip()
        is_weak = not (is_pick or copies) and bool(_WEAK.match(written) or (number > 1 and before[-1:].isalnum()))
        if written:
            yield Line(
                start, body, end, number, style, written if is_weak else own, copies, is_weak, is_inline, is_pick
            )


def _copies(text: Text, body: int, questions: Sequence[Sequence[Stem]], *, is_numbered: bool) -> dict[int, Copy]:
    """By their question's index. Of two stems, a line copies the longer. A number may stand on the line above."""
    body = part.end() if (part := _PART.match(text.text, body)) else body
    if is_numbered and not text.bare[body : (end := text.line_end(body))].strip():
        body = body if _LABEL.match(text.text, end + 1) else end + 1
    first, stems = text.index(body), {stem: at for at, parts in enumerate(questions) for stem in parts}
    likely = (stem for stem in stems if text.letters.startswith(stem.pieces[0].letters, first))
    found = {stem: copy for stem in likely if (copy := stem.copy_at(text, body))}
    found = found or retyped(text, body, list(stems), is_numbered=is_numbered)
    longest = max((len(stem.letters) for stem in found), default=0)
    return {stems[stem]: copy for stem, copy in found.items() if len(stem.letters) == longest}


def _number_and_style(label: re.Match[str]) -> tuple[int, str]:
    if not (written := re.search(_N, style := folded(label[1]).replace(" ", ""))):
        return 0, style.replace("案", "")
    tens, ten, units = written[0].rpartition("十")
    digits = [HAN_NUMBERS.find(each) + 1 if len(each) == 1 else 0 for each in (tens, units)]
    number = int(written[0]) if written[0].isdecimal() else (digits[0] or 1) * 10 * bool(ten) + digits[1]
    style = "①" if "①" <= label[1][0] <= "⑳" else style.replace(written[0], "0" if written[0].isdecimal() else "一")
    # 第1题 and (1) are the same style with or without a stop after them.
    return number, (style.rstrip(".、:") if len(style.rstrip(".、:")) > 1 else style) + "答" * bool(label[2])


def with_picks_numbered(text: str) -> str:
    """Choices are often written as 1-5 ABCDA, or in a table."""

    def lines(numbers: Sequence[object], picks: Sequence[str], written: str) -> str:
        pairs = zip(numbers, picks, strict=False)
        return "".join(f"\n{number}. {pick}" for number, pick in pairs) if len(numbers) == len(picks) else written

    def of_range(match: re.Match[str]) -> str:
        numbers, picks = range(int(match[1]), int(match[2]) + 1), match[3].split()
        return lines(numbers, picks if len(picks) == len(numbers) else "".join(picks), match[0])

    text = _PICKS_IN_A_TABLE.sub(lambda rows: lines(rows[1].split("\t"), rows[2].split("\t"), rows[0]), text)
    return _PICKS_IN_A_RANGE.sub(of_range, text)
