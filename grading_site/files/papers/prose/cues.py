"""A document's pieces, each with the cues that speak for or against its roles. Nothing here depends on the reading."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from grading_site.files.lines import UNDERLINE_START, Line, plain
from grading_site.files.papers.options import split_options
from grading_site.files.papers.prose.cutting import ROW_OF_NUMBERS, SCORE_BOX, SIGN, Cut, cuts_of, numbers_in_row
from grading_site.files.papers.prose.labels import Part, holds_command, label_at, opens_with_command
from grading_site.files.papers.prose.numbers import HAN_DIGITS, Family, Number, numbers_at
from grading_site.files.papers.prose.points import POINTS, names_any_points, number_to_answer
from grading_site.files.papers.prose.sections import is_plainly_heading, type_of
from grading_site.files.papers.stem_keys import TICKED
from grading_site.files.papers.wording import bare_words, type_named
from grading_site.files.runs import Mark
from termsim_engine.scoring.rubric import QuestionType

SHORT_CHARS = 200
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
        | \W*+ (?:(?:试卷|试题|全卷)(?:到此)?(?:完|结束)|以下空白|背面.{{0,4}}试题|(?i:the[ ]end)) \W*+
        | [-—=*(（]++ \s*完\s* [-—=*)）]++ | 绝密.{{0,8}} | [【\[].{{2,4}}(?:开始|结束)[】\]]
        | 第[{HAN_DIGITS}\d]{{1,3}}(?:章|单元|讲) [^。？?，,；;]{{0,20}} (?<!答案)""",
    "key_title": r"""(?![\d(（]) [^。？?]{0,60}?
        (?: 答\s*案 | 评分(?:标准|参考|细则) | 参考解答
          | (?i:answer[ ]key|answers|solutions|mark(?:ing)?[ ]scheme) | ^\W*(?i:key) )
        (?: [及与和、 ]? (?:评分\w{2}|试题解析|解析|详解|提示|要点|部分|页) ){0,3} [:：】\]）)\s=*—-]*
        (?: [(（] (?:[^A-H√×对错]{2,12}|[AB]卷?) [)）] )?""",
    "exam_name": rf"""(?=(?:.*?(?:{_EXAM})){{2}}) [^。？?，_]{{4,80}}
        | \W* (?:课程|考试|适用|科目|专业)\w{{0,3}}[:：] [^。？?]*""",
    "name": r"[^。？?，,；;：:_＿]{0,16} (?:[(（][^()（）]*[)）])? [。:：]?",
}
# Cues that are found anywhere in the text after a piece's number or label.
_ANYWHERE = {
    "question_mark": r"[?？] (?: [^\w”\x22]{0,3} | _+ | \s*[(（\[][^()（）]{1,20}[)）\]] ) $",
    "blank": r"[_＿]{2} | [(（] \s* [)）]",
    "key_in_stem": rf"[(（]\s* {SIGN}{{1,6}} \s*[)）] [。.]? $ | ^[(（]\s* {SIGN}{{1,6}} \s*[)）] | [。.]\s*[√×TF] $",
    "underlined": UNDERLINE_START,
    "key": rf"^[(（]? (?:{SIGN}[\s,，、]*){{1,8}} (?:[)）。.;；．(（]|$) | ^(?:正确|错误|(?i:true|false)) \W? $",
    "task": r"^\W{0,3} (?:要求|请问|注意?|提示) [:：] | (?<![申邀聘提])请(?![注求]) | 写一篇 | 不少于\d+字",
    "leads_in": r"""阅读 | 如[下图表] | 下[面列图表述] | 以下 | 已知 | ^设 | 回答.{0,6}问题 | ^\W*(?:材料|案例) | 读图
        | (?i:read[ ]the|following)""",
    "unfinished": r"[，,、与及:：]$ | (?<![目标])的$",
    "statement": r"""(?:^.{24,}。|[；;]) \s* (?:[(（][\d.]+分[)）])? $
        | ^(?:示例|例文|首先|其次|第[一二三][，,、]|[一二三]是|是指|指)""",
    "refers": r"""文[段中章本] | [选短全上本]文 | 材料 | 资料 | 语段 | 案例 | 第.段 | 这首 | 本诗 | 作者
        | (?i:passage|text|author)""",
    "introduces": rf"""^\W{{0,2}} (?:请?(?:认真)?阅读|读|根据) .{{0,40}} (?:回答|完成|作答) .{{0,12}} 题
        | 请?回答[:：]$ | 完成下[面列]各?小?题 | ^阅读下[面列] | 共用(?:题干|备选) | ^(?i:read[ ]the)
        | {SERVES.pattern}""",
    "material_mark": rf"""^[【\[] (?:[甲乙丙]|材料|案例) [】\]] | ^(?:材料|案例|背景资料)[:：]
        | ^[【(（\[]? (?:材料|资料|案例|文本|(?i:passage|case|text)) \s* [{HAN_DIGITS}\dA-D] (?![\da-z中的说表])""",
    "note": r"""每小?[题空] | 本大?题 | 答题[卡纸] | 选项中 | 括号 | 共\s*\d+\s*小?[题分] | 不[得给]分 | 任选 | 选做
        | ^\W* (?:注意(?:事项)?|说明|评分说明|(?i:directions?)) [:：] | ^任务[一二三四五]""",
    "instructs": r"^[(（]? (?:[请先在把将从用给按]|要求|判断|根据|选[出择]|写出|填|\w{0,2}下列) .{4,60} $",
    "exam_talk": r"答题[卡纸前]|[本全试]卷|考试|考生|准考证|交卷|姓名|注意事项|须知|铅笔|签字笔|草稿纸|作答|分钟",
}
_ONLY_KEY = re.compile(rf"(?:{SIGN}[\s,，、。]*)+")
_WHOLE_CUES = {cue: re.compile(pattern, re.VERBOSE) for cue, pattern in _WHOLE.items()}
_CUES = {cue: re.compile(pattern, re.VERBOSE) for cue, pattern in _ANYWHERE.items()}


@dataclass(eq=False)
class Span:
    """A piece of a line. `body` is its text after any label, and `numbers` are the ways to read its number."""

    line: Line
    index: int
    place: int
    """Among all the document's pieces."""
    text: str
    body: str
    label: Part | None
    numbers: list[Number]
    look: "Look"
    cues: set[str] = field(default_factory=set)
    type: QuestionType | None = None
    """What it names, as a heading or in a tag."""
    letters: int = 1
    """How many options it holds."""
    repeats: int | None = None
    """The place of an earlier piece with the same words."""

    @property
    def start(self) -> tuple[int, int]:
        return self.line.place, self.index

    def after(self, number: Number | None) -> str:
        """Its own words, if it is read as having this number."""
        return self.body[number.end :] if number else self.body


@dataclass(frozen=True)
class Look:
    outline: str
    listing: str | None
    bold: bool
    coloured: bool


def spans_of(lines: Sequence[Line]) -> list[Span]:
    """`lines` know their places."""
    spans: list[Span] = []
    first_seen: dict[str, int] = {}
    for above, line in pairwise([None, *lines]):
        assert line
        is_whole = any(_WHOLE_CUES[cue].fullmatch(plain(line.text)[:SHORT_CHARS]) for cue in ("furniture", "exam_name"))
        cuts, look = [Cut(0)] if is_whole and not numbers_at(line.text) else cuts_of(line, above), _look(line)
        for index, (cut, end) in enumerate(zip(cuts, [*(cut.start for cut in cuts[1:]), None], strict=True)):
            span = _span(line, index, len(spans), line.text[cut.start : end], cut, look)
            span.cues |= {*_cues_of_place(span, spans[-1] if spans else None), *_cues_of_row(span, above)}
            if len(words := bare_words(span.text)) >= REPEAT_CHARS:
                span.repeats = first_seen.setdefault(words, span.place)
            if spans and not index and _repeats_title(words, spans[0]) and "name" in span.cues:
                span.cues.add("exam_name")
            spans.append(span)
    _close_gaps(spans)
    _look_ahead(spans)
    return spans


def _look(line: Line) -> Look:
    worded = [run for run in line.runs if run.text.strip()]
    return Look(
        outline=line.style if re.fullmatch(r"h\d", line.style) else "",
        listing=line.listing,
        bold=bool(worded) and all(Mark.BOLD in run.marks for run in worded),
        coloured=2 * len(line.coloured) > len(line.text.strip()),
    )


def _span(line: Line, index: int, place: int, text: str, cut: Cut, look: Look) -> Span:
    label, end = label_at(text) or (None, 0)
    body = cut.body if cut.number else text[0 if label in (Part.REMARK, Part.POINTS) else end :]
    numbers = [cut.number] if cut.number else [] if label else numbers_at(line.text[cut.start :][: len(text) + 3])
    if label and (numbered := re.search(r"(\d+)题", text[:end])):
        numbers = [Number(Family.PLAIN, int(numbered[1]), "label")]
    span = Span(line, index, place, text, body, label, numbers, look)
    own = span.after(next((n for n in reversed(numbers) if not n.weak and n.family is not Family.LETTER), None)).strip()
    span.cues = {cue for cue, pattern in _CUES.items() if pattern.search(own)}
    span.cues |= set(_cues_of_wording(span, plain(own)))
    if label:
        span.cues.add(f"{label.name.lower()}_label")
    if numbers and numbers[0].family is Family.LETTER:
        span.letters = len(split_options(text)[1]) or 1 + len(re.findall(r"\s[(（]?[B-H][.．、)）]", text[2:]))
        span.cues -= (
            {"key"} if len(plain(span.after(numbers[0]))) > 0 and not _ONLY_KEY.fullmatch(plain(text)) else set()
        )
        span.cues.add("options" if span.letters > 1 else "weak_option" if numbers[0].weak else "option")
    if is_plainly_heading(line.text) and (not index or line.cells) and is_plainly_heading(text.strip()):
        span.cues.add("heading")
    if numbers and numbers[0].family >= Family.HAN:
        span.cues |= set(_cues_of_heading(line.text[line.text.find(text) :], numbers[0]))
    if span.cues & {"heading", "numeral"}:
        span.type = type_of(line.text[line.text.find(text) :].strip())
    elif tag := TYPE_TAG.search(own[:SHORT_CHARS]):
        span.type = type_named(tag["name"] or tag["bare"])
        span.cues |= {"type_tag"} if span.type else set()
    return span


def _cues_of_wording(span: Span, own: str) -> Iterator[str]:
    whole = plain(span.text)
    if len(whole) < SHORT_CHARS:
        yield from (cue for cue, pattern in _WHOLE_CUES.items() if pattern.fullmatch(own if cue == "name" else whole))
    found = {
        "opens_with_number": span.numbers and span.numbers[0].family is Family.PLAIN and not span.numbers[0].weak,
        "command": opens_with_command(own),
        "holds_command": holds_command(own),
        "points": POINTS.search(own[-40:]) or POINTS.match(own),
        "note": number_to_answer(own) or (not span.numbers and POINTS.fullmatch(own)),
        "subtitle": not (span.numbers or span.index) and _WHOLE_CUES["name"].fullmatch(own) and names_any_points(own),
        "introduces": not span.index and _CUES["introduces"].search(span.line.text),
        "ticked": TICKED.search(own),
        "long": len(own) >= 80,
        "empty": not POINTS.sub("", own).strip(),
        "picture": not whole,
        "lone_mark": not span.index
        and len(plain(span.line.text)) < 10
        and (re.fullmatch("[A-E]", whole) or "material_mark" in span.cues),
        "code": span.line.is_code,
    }
    yield from (cue for cue, is_there in found.items() if is_there)


def _cues_of_heading(text: str, number: Number) -> Iterator[str]:
    yield "numeral"
    rest = plain(text[number.end : SHORT_CHARS])
    found = {
        "heading": is_plainly_heading(text.strip()) or type_of(text),
        "titled": _WHOLE_CUES["name"].fullmatch(rest) and not rest.endswith("。"),
        "worth": POINTS.search(rest) or names_any_points(text),
    }
    yield from (cue for cue, is_there in found.items() if is_there)


def _cues_of_place(span: Span, before: Span | None) -> Iterator[str]:
    """What it has, given the piece before it."""
    if not before:
        return
    is_rest = span.index and not span.label and not span.numbers
    found = {
        "within_line": span.index and "heading" not in span.cues,
        "after_heading": span.index and (before.cues & {"numeral", "heading", "after_heading"}),
        "wraps": "unfinished" in before.cues
        or (before.cues & {"option", "weak_option"} and len(plain(before.text)) not in range(3, 28)),
        "definition": is_rest and "name" in before.cues and not before.cues & ASKS,
        "rest_of_stem": is_rest and before.cues & ASKS and "question_mark" not in before.cues,
        "after_passage": "long" in before.cues or re.match(r"\W*(?:[节摘]?选自|取材于|摘编)", before.text),
        "colour_starts": span.look.coloured > before.look.coloured,
        "colour_ends": span.look.coloured < before.look.coloured,
        "bold_starts": span.look.bold > before.look.bold,
        "bold_ends": span.look.bold < before.look.bold,
        "outline": span.look.outline and not span.index,
    }
    yield from (cue for cue, is_there in found.items() if is_there)


def _cues_of_row(span: Span, above: Line | None) -> Iterator[str]:
    line = span.line
    cells = line.cell_texts or line.text.split()
    own = span.text.split("\t") if line.cells else cells
    is_grid_label = above and numbers_in_row(above) and not span.numbers
    is_header = len(cells) > 1 and ROW_OF_NUMBERS.fullmatch(cells[0]) and (line.cells or numbers_in_row(line))
    if is_header or is_grid_label or (len(own) > 1 and all(SCORE_BOX.fullmatch(cell.strip()) for cell in own)):
        yield "furniture" if is_header or SCORE_BOX.fullmatch(own[0].strip()) or "答" in own[0] else "grid"
    elif numbers_in_row(line):
        yield "grid"
    if above and span.numbers and span.numbers[0].style == "cell" and re.match(r"\s*题\s*号", above.text):
        yield "in_grid"


def _repeats_title(words: str, first: Span) -> bool:
    return len(title := bare_words(first.text)[:5]) == 5 and words.startswith(title) and not first.numbers


def _look_ahead(spans: list[Span]) -> None:
    """A line with no number is seldom a question if a numbered one that asks something follows in its section."""
    is_ahead = False
    for following, span in pairwise([None, *reversed(spans)]):
        assert span
        span.cues |= {"term"} if following and "definition" in following.cues else set()
        span.cues |= {"numbers_ahead"} if is_ahead else set()
        asks = "gap" in span.cues or ("opens_with_number" in span.cues and bool(span.cues & {"empty", *ASKS}))
        is_ahead = (is_ahead or asks) and not span.cues & {"heading", "numeral", "key_title"}


def _close_gaps(spans: list[Span]) -> None:
    """A passage's numbered gap is a question, unless a line of options has its number."""
    listed = {
        span.numbers[0].value
        for span, following in pairwise(spans)
        if span.numbers and "empty" in span.cues and following.cues & {"options", "option"}
    }
    for span in spans:
        if span.numbers and span.numbers[0].style == "gap":
            span.cues = {"within_line", "listed_gap" if span.numbers[0].value in listed else "gap"}
