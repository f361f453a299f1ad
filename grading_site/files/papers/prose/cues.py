"""A document's pieces, each with the cues that speak for or against its roles. Nothing here depends on the reading."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from grading_site.files.limits import MAX_PAPER_LINES, paper_too_long
from grading_site.files.lines import UNDERLINE_START, Line, plain
from grading_site.files.papers.options import split_options
from grading_site.files.papers.prose.cutting import ROW_OF_NUMBERS, SCORE_BOX, SIGN, Cut, cuts_of, numbers_in_row
from grading_site.files.papers.prose.labels import Part, holds_command, label_at, opens_with_command
from grading_site.files.papers.prose.numbers import HAN_DIGITS, Family, Number, numbers_at
from grading_site.files.papers.prose.points import (
    HEADING_CHARS,
    POINTS,
    names_any_points,
    names_points,
    number_to_answer,
    stated_count,
)
from grading_site.files.papers.prose.sections import is_plainly_heading, name_of, type_of
from grading_site.files.papers.stem_keys import TICKED
from grading_site.files.papers.wording import bare_words, type_named
from grading_site.files.runs import Mark
from termsim_engine.scoring.rubric import QuestionType

SHORT_CHARS = 200
LONG_CHARS = 80
WRAPPED_CHARS = 28
REPEAT_CHARS = 6

ASKS = {"question_mark", "blank", "command", "holds_command", "task", "key_in_stem"}
TYPE_TAG = re.compile(
    r"""[(（\[【] \s* (?P<name>[\u4e00-\u9fff]{2,5}题|单选|多选|不定项|判断|填空|简答|名词解释)
        (?: \s*[,，|]\s* (?P<points>[\d.]{1,6}\s*分) )? \s* [)）\]】] (?:\s?\*\s*$)?
      | ^\s* (?P<bare>[单多]选题|判断题|填空题|主观题|简答题) (?=[\s:：(（]|$) [:：]?""",
    re.VERBOSE,
)
# The questions that a material is for.
SERVES = re.compile(
    r"(?:回答|完成|据此|(?i:questions)|(?=[\d\s~～—-]{3,9}题共用))\D{0,8}"
    r"(\d{1,3})\s*(?:[-~～—－至、和]{1,2}|to|and)\s*(\d{1,3})"
)
_FIELD = r"""姓\s*名 | 学\s*号 | 班\s*级 | 学\s*[院校] | 专\s*业 | 年\s*级 | 准?考\s*证?号 | 座位?号 | 院\s*系 | 系\s*别
    | 考\s*场 | 任课教师 | 得\s*分 | 成\s*绩 | [评阅]卷人 | Name | Class | Date"""
_EXAM = "学年|学期|试卷|试题|考试|大学|学院|中学|期[中末]|课程|科目|适用|[开闭AB]卷|年级|测验"

# Cues that are found in a short piece's whole text.
_WHOLE = {
    "furniture": rf"""[\W_]* (?:密\W*封|装\W*订) \W*线 .{{0,40}}
        | .{{0,60}} 线\W*内\W*[不请]\W*[要得准勿]\W*答\W*题 .{{0,60}}
        | (?: [-.…○\s]*+ [密封线装订] )+ [-.…○\s]*+  # the sealing line may run down the margin
        | .{{0,50}} (?: 第\s*\d+\s*页 \W* 共\s*\d+\s*页 | 共\s*\d+\s*页 \W* 第\s*\d+\s*页 ) \W*
        | \W* 第\s*\d+\s*页 \W* | (?i:page)\s\d+(?:\sof\s\d+)? | [-—]\s?\d+\s?[-—] | [-=—…·*○\s]{{3,}}
        | (?: (?:{_FIELD}) [:：_＿\s]*+ )+ | (?:命题|出卷|出题|审核|审题)(?:人|教师) [:：] .{{0,40}}
        | 试卷(?:代[号码]|编号) [:：] .{{0,20}} | 声明[:：] .* (?:著作权|版权) .*
        | \W*+ (?:(?:试卷|试题|全卷)(?:到此)?(?:完|结束)|以下空白|背面.{{0,4}}试题|(?i:the[ ]end)) \W*+
        | [-—=*(（]++ \s*完\s* [-—=*)）]++ | 绝密.{{0,8}} | [【\[].{{2,4}}(?:开始|结束)[】\]]
        | \W* (?:(?i:good[ ]luck)|祝.{{2,12}}|.{{0,12}}(?:再|认真|仔细)检查.{{0,10}}) [!！]
        | 第[{HAN_DIGITS}\d]{{1,3}}(?:章|单元|讲) [^。？?，,；;]{{0,20}} (?<!答案)""",
    "key_title": r"""(?![\d(（]) [^。？?]{0,60}?
        (?: 答\s*案 | 评分(?:标准|参考|细则) | 参考解答
          | (?i:answer[ ]key|answers|solutions|mark(?:ing)?[ ]scheme) | ^\W*(?i:keys?) )
        (?: [及与和、 ]? (?:评分\w{2}|试题解析|解析|详解|提示|要点|部分|页) ){0,3} [:：】\]）)\s=*—-]*
        (?: [(（] (?:[^A-H√×对错]{2,12}|[AB]卷?) [)）] )?""",
    "exam_name": rf"""(?=(?:.*?(?:{_EXAM})){{2}}) [^。？?，_]{{4,80}}
        | \W* (?:课程|考试|适用|科目|专业)\w{{0,3}}[:：] [^。？?]*""",
    # It is about marking in general, and no part of the answer above it.
    "footnote": r"\W* (?:备?注|说明) [:：] .* (?:酌情|其[他它]\w{2}只要|同样给分) .*",
    "sheet_title": r"[^。？?，,]{0,40} 答\s*题\s*[卡纸卷] \W*",
    "name": r"[^。？?，,；;：:_＿]{0,16} (?:[(（][^()（）]*[)）])? [。:：]?",
}
# Cues that are found anywhere in the text after a piece's number or label.
_ANYWHERE = {
    "question_mark": r"[?？] (?: [^\w”\x22]{0,3} | _+ | \s*[(（\[][^()（）]{1,20}[)）\]] ) $",
    "blank": r"[_＿]{2} | [(（] \s* [)）]",
    "key_in_stem": rf"[(（]\s* {SIGN}{{1,6}} \s*[)）] [。.]? $ | ^[(（]\s* {SIGN}{{1,6}} \s*[)）] | [。.]\s*[√×TF] $",
    "underlined": UNDERLINE_START,
    "key": rf"""^(?:[(（][\d.]+分[)）])?
        (?: [(（]? (?:{SIGN}[\s,，、]*){{1,8}} (?:[)）。.;；．(（]|$) | (?:正确|错误|(?i:true|false)) \W? $ )""",
    "task": r"^\W{0,3} (?:要求|请问|注意?|提示) [:：] | (?<![申邀聘提])请(?![注求]) | 写一篇 | 不少于\d+字"
    r"| (?i:write[ ]an?[ ])",
    "leads_in": r"""阅读 | 如[下图表] | 下[面列图表述] | 以下 | 已知 | ^设 | 回答.{0,6}问题 | ^\W*(?:材料|案例) | 读图
        | (?i:read[ ]the|following)""",
    "unfinished": r"[，,、与及:：]$ | (?<![目标])的$",
    "statement": r"""(?:^.{24,}。|[；;]) \s* (?:[(（][\d.]+分[)）])? $
        | ^(?:示例|例文|首先|其次|第[一二三][，,、]|[一二三]是|是指|指)""",
    "sentence": "。$",
    "refers": r"""文[段中章本] | [选短全上本]文 | 材料 | 资料 | 语段 | 案例 | 第.段 | 这首 | 本诗 | 作者
        | (?i:passage|text|author)""",
    "material_mark": rf"""^[【\[] (?:[甲乙丙]|材料|案例) [】\]] | ^(?:材料|案例|背景资料)[:：] | ^[A-E]$
        | ^[【(（\[]? (?:材料|资料|案例|文本|(?i:passage|case|text)) \s* [{HAN_DIGITS}\dA-D] (?![\da-z中的说表])""",
    "note": r"""每小?[题空] | 本大?题 | 答题[卡纸] | 选项中 | 括号 | 共\s*\d+\s*小?[题分] | 不[得给]分 | 任选 | 选做
        | ^\W* (?:注意(?:事项)?|说明|评分说明|(?i:directions?)) [:：] | ^任务[一二三四五]""",
    "instructs": r"^[(（]? (?:[请先在把将从用给按]|要求|判断|根据|选[出择]|写出|填|\w{0,2}下列) .{4,60} $",
    "directions": "^(?i:directions?)[:：]",
    "exam_talk": r"答题[卡纸前]|[本全试]卷|考试|考生|准考证|交卷|姓名|注意事项|须知|铅笔|签字笔|草稿纸|作答|分钟",
}
_INTRODUCES = re.compile(
    rf"""^\W{{0,2}} (?:请?(?:认真)?阅读|读|根据) .{{0,40}} (?:回答|完成|作答) .{{0,12}} 题 | 请?回答[:：]$
       | 完成下[面列]各?小?题 | ^阅读下[面列] | 共用(?:题干|备选) | ^(?i:read[ ]the) | {SERVES.pattern}""",
    re.VERBOSE,
)
_NOT_CUT = ("furniture", "exam_name", "footnote")
_ON_EMPTY_SHEET = {"empty", "rule", "furniture", "heading", "numeral", "after_heading", "note", "exam_talk"}
_ONLY_KEY = re.compile(rf"(?:{SIGN}[\s,，、。]*)+")
_WHOLE_CUES = {cue: re.compile(pattern, re.VERBOSE) for cue, pattern in _WHOLE.items()}
_CUES = {cue: re.compile(pattern, re.VERBOSE) for cue, pattern in _ANYWHERE.items()}


class Look(NamedTuple):
    outline: str
    listing: str | None
    bold: bool
    coloured: bool


@dataclass(eq=False)
class Span:
    """A piece of a line. `body` is its text after any label, and `numbers` are the ways to read its number."""

    line: Line
    index: int
    place: int  # among all the document's pieces
    text: str
    body: str
    label: Part | None
    numbers: list[Number]
    look: Look
    cues: set[str] = field(default_factory=set)
    first_seen: int = 0  # the place at which the first line with the same text starts
    letters: int = 1  # how many options it holds
    type: QuestionType | None = None  # named in a heading or a tag
    name: str = ""  # a heading's
    stated: int | None = None  # how many questions a heading says that it has

    @property
    def start(self) -> tuple[int, int]:
        return self.line.place, self.index

    @property
    def label_text(self) -> str:
        return self.text.removesuffix(self.body).strip()

    @cached_property
    def question_numbers(self) -> list[Number]:
        return [number for number in self.numbers if number.family <= Family.PART]

    @cached_property
    def numeral(self) -> Number | None:
        return next((number for number in self.numbers if number.family >= Family.HAN), None)

    @cached_property
    def item(self) -> Number | None:
        """Its number, as that of an item of a list."""
        return self.numbers[-1] if self.numbers and not self.label and self.numbers[-1].style != "gap" else None

    def number(self, family: Family) -> Number | None:
        return self.item if self.item and self.item.family is family else None

    def after(self, number: Number | None) -> str:
        """Its own words, if it is read as having this number."""
        return self.body[number.end :] if number else self.body


def spans_of(lines: Sequence[Line]) -> list[Span]:
    """`lines` know their places."""
    spans: list[Span] = []
    first_seen: dict[str, int] = {}
    title = bare_words(lines[0].text)[:5] if lines and not numbers_at(lines[0].text) else ""
    for above, line in zip([None, *lines], lines, strict=False):
        is_whole = any(_WHOLE_CUES[cue].fullmatch(plain(line.text)[:SHORT_CHARS]) for cue in _NOT_CUT)
        cuts = [Cut(0)] if is_whole and not numbers_at(line.text) else cuts_of(line, above)
        # A short line is known by the line above it too. One that only repeats that line is new.
        words = line.coloured + "".join(line.text.split())
        known_by = words if len(words) >= REPEAT_CHARS or not above else above.text + words
        seen = len(spans) if above and above.text == line.text else first_seen.setdefault(known_by, len(spans))
        for index, (cut, end) in enumerate(zip(cuts, [*(cut.start for cut in cuts[1:]), None], strict=True)):
            span = _span(line, index, len(spans), cut, end)
            span.first_seen = seen
            span.cues |= _true(
                exam_name=above and len(title) == 5 and bare_words(span.text).startswith(title) and "name" in span.cues
            )
            span.cues |= _cues_of_row(span, above) | (_cues_of_place(span, spans[-1]) if spans else set())
            spans.append(span)
        if len(spans) > 2 * MAX_PAPER_LINES:
            raise paper_too_long()
    _look_ahead(spans)
    _mark_answer_sheet(spans)
    return spans


def _true(**cues: object) -> set[str]:
    return {cue for cue, is_there in cues.items() if is_there}


def _span(line: Line, index: int, place: int, cut: Cut, end: int | None) -> Span:
    text, rest = line.text[cut.start : end], line.text[cut.start :]
    label, length = label_at(text) or (None, 0)
    body = cut.body if cut.number else text[0 if label in (Part.REMARK, Part.POINTS) else length :]
    numbers = [cut.number] if cut.number else [] if label else numbers_at(rest[: len(text) + 3])
    if numbered := re.search(r"(\d+)题", text[:length]):
        numbers = [Number(Family.PLAIN, int(numbered[1]), "label")]
    is_bold = bool(line.runs) and all(Mark.BOLD in run.marks for run in line.runs if run.text.strip())
    outline = line.style if re.fullmatch(r"h\d", line.style) else ""
    look = Look(outline, line.listing, is_bold, coloured=2 * len(line.coloured) > len(line.text.strip()))
    span = Span(line, index, place, text, body, label, numbers, look)
    own = span.after(next((n for n in reversed(numbers) if not n.weak and n.family is not Family.LETTER), None)).strip()
    span.cues = _cues_of_wording(span, own) | ({f"{label.name.lower()}_label"} if label else set())
    if letter := span.number(Family.LETTER):
        span.letters = len(split_options(text)[1]) or 1 + len(re.findall(r"\s[(（]?[B-H][.．、)）]", text[2:]))
        span.cues -= _true(key=not _ONLY_KEY.fullmatch(plain(text).strip("()（）")), code=True)
        span.cues.add("options" if span.letters > 1 else "weak_option" if letter.weak else "option")
    if span.numeral or (not index and (is_plainly_heading(rest.strip()) or "subtitle" in span.cues)):
        heading, words = (
            rest[: HEADING_CHARS + 1].strip(),
            plain(rest[span.numeral.end if span.numeral else 0 :][:SHORT_CHARS]),
        )
        span.type, span.name, span.stated = type_of(heading), name_of(heading), stated_count(heading)
        span.cues |= _true(
            heading=is_plainly_heading(heading) or (span.numeral and span.type),
            numeral=span.numeral,
            titled=span.numeral and _WHOLE_CUES["name"].fullmatch(words) and not words.endswith("。"),
            worth=span.numeral and (POINTS.search(words) or names_any_points(heading)),
        )
    elif tag := TYPE_TAG.search(own[:SHORT_CHARS]):
        span.type = type_named(tag["name"] or tag["bare"])
        span.cues |= _true(type_tag=span.type)
    return span


def _cues_of_wording(span: Span, own: str) -> set[str]:
    whole, words, line = plain(span.text), plain(own), span.line
    if re.fullmatch(r"[_＿\s]{12,}", whole):
        return {"rule"}
    cues = {cue for cue, pattern in _CUES.items() if pattern.search(own)}
    if len(whole) < SHORT_CHARS:
        cues |= {cue for cue, pattern in _WHOLE_CUES.items() if pattern.fullmatch(words if cue == "name" else whole)}
    is_numbered = any(number.family is Family.PLAIN and not number.weak for number in span.numbers)
    is_lone = not span.index and len(plain(line.text)) < 10
    return cues | _true(
        opens_with_number=is_numbered,
        command=opens_with_command(words),
        holds_command=holds_command(words),
        points=POINTS.search(words[-40:]) or POINTS.match(words),
        note=number_to_answer(words)
        or (not span.numbers and POINTS.fullmatch(words))
        or (span.index and names_points(words)),
        subtitle=not (span.numbers or span.index) and "name" in cues and names_any_points(words),
        introduces=not span.index and _INTRODUCES.search(line.text),
        names_questions=not (span.index or is_numbered) and SERVES.search(line.text),
        lone_mark=is_lone and "material_mark" in cues,
        label_alone=span.label is Part.ANSWER and not (words or span.numbers),
        centred_title=line.centred and "name" in cues and words and not span.numbers,
        ticked=TICKED.search(words),
        long=len(words) >= LONG_CHARS,
        empty=not POINTS.sub("", words).strip(),
        picture=not whole,
        code=line.is_code,
    )


def _cues_of_place(span: Span, before: Span) -> set[str]:
    """What it has, given the piece before it."""
    is_rest, above = span.index and not span.label and not span.numbers, plain(before.text)
    is_option = before.cues & {"option", "weak_option"}
    breaks_off = not span.index and len(above) >= WRAPPED_CHARS and (is_option or above[-1].isalnum())
    return _true(
        within_line=span.index and "heading" not in span.cues,
        after_heading=span.index and before.cues & {"numeral", "heading", "after_heading"},
        wraps=not span.numbers and ("unfinished" in before.cues or breaks_off or (is_option and len(above) < 3)),
        definition=is_rest and "name" in before.cues and not before.cues & ASKS,
        rest_of_stem=is_rest and before.cues & ASKS and "question_mark" not in before.cues,
        after_passage="long" in before.cues or re.match(r"\W*(?:[节摘]?选自|取材于|摘编)", above),
        after_chapter="furniture" in before.cues and re.match("第.{1,3}(?:章|单元|讲)", above),
        proof=re.match(r"\s*证明\s*[:：]", span.text) and re.search("证明|[求试]证", above),
        colour_starts=span.look.coloured > before.look.coloured,
        colour_ends=span.look.coloured < before.look.coloured,
        bold_starts=span.look.bold > before.look.bold,
        bold_ends=span.look.bold < before.look.bold,
        outline=span.look.outline and not span.index,
    )


def _cues_of_row(span: Span, above: Line | None) -> set[str]:
    line = span.line
    cells = [cell.strip() for cell in span.text.split("\t")] if line.cells else span.text.split()
    is_header = len(cells) > 1 and ROW_OF_NUMBERS.fullmatch(cells[0]) and (line.cells or numbers_in_row(line))
    is_box = len(cells) > 1 and cells[0] and all(SCORE_BOX.fullmatch(cell) or cell.isdecimal() for cell in cells)
    is_under_numbers = above and numbers_in_row(above) and not span.numbers
    return _true(
        furniture=is_header or (is_box and not span.numbers) or (is_under_numbers and re.match("答|得", span.text)),
        grid=not is_header and (is_under_numbers or numbers_in_row(line)),
        in_grid=above and span.item and span.item.style == "cell" and re.match(r"\s*题\s*号", above.text),
    )


def _look_ahead(spans: list[Span]) -> None:
    """A passage's numbered gap is a question, unless a line of options has its number. A line with no number seldom is,
    if a numbered one that asks something follows in its section."""
    listed: set[int] = set()
    is_ahead = False
    for span, following in zip(reversed(spans), [set(), *(span.cues for span in reversed(spans))], strict=False):
        if span.numbers and span.numbers[0].style == "gap":
            span.cues = {"within_line", "listed_gap" if span.numbers[0].value in listed else "gap"}
        elif span.numbers and following & {"options", "option"} and not bare_words(span.after(span.numbers[-1])):
            listed.add(span.numbers[-1].value)
        span.cues |= _true(term="definition" in following, numbers_ahead=is_ahead)
        asks = "gap" in span.cues or ("opens_with_number" in span.cues and bool(span.cues & {"empty", *ASKS}))
        is_ahead = (is_ahead or asks) and not span.cues & {"heading", "numeral", "key_title"}


def _mark_answer_sheet(spans: list[Span]) -> None:
    """An empty answer sheet, before the key or at the end, has a key's headings and numbers but is only furniture."""
    end: int | None = len(spans)
    for span in reversed(spans):
        if end and "sheet_title" in span.cues:
            for printed in spans[span.place : end]:
                printed.cues = {"furniture"}
            end = span.place
        elif "key_title" in span.cues and not span.cues & {"furniture", "exam_talk"}:
            end = span.place
        elif not span.cues & _ON_EMPTY_SHEET or span.cues & {"key", "question_mark"}:
            end = None
