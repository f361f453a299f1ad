"""One student's text, divided among the paper's questions at the stems that they copied or at their numbers."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from grading_site import richtext
from grading_site.files.responses.compounds import divide
from grading_site.files.responses.documents.stems import NOTE, TELLING_CHARS, Stem, Text
from grading_site.files.responses.documents.unpacking import PICTURE, UNREAD
from grading_site.files.responses.labels import HAN_NUMBERS, label_in
from grading_site.files.text import half_width
from grading_site.files.values import PaperQuestion
from grading_site.outline import counted_questions, main_questions, split_label
from termsim_engine.scoring.rubric import QuestionType

OPENING_CHARS = 12
TITLE_CHARS = 40
MAX_READINGS = 50

_N = rf"(\d{{1,3}}|[{HAN_NUMBERS}]{{1,3}})"
_LABEL = re.compile(
    rf"""[ \t\u3000]* (?P<within>答[:：]\s?)?
    (?P<label> (?:第\s?{_N}\s?题 | (?:问题|题目?|[Qq])\s?{_N} | [(（]{_N}[)）]) [.．、:：]?
      | {_N} (?:\s?[、:：)）] | \s?[.．](?!\d{{1,3}}(?!\d)) | (?=[(（【\s]|$)) ) [ \t\u3000]*""",
    re.VERBOSE,
)
_PART = re.compile(r"[(（]\w{1,2}[)）][.．、:：]?[ \t\u3000]*")
_ANSWER_LABEL = re.compile(r"\A(?:[【\[]?(?:答案?|解答?|回答|answer)\s*[:：】\]]+)?\s*", re.IGNORECASE)
# 学习通 exports the student's answer with the key, the score and the teacher's comment below it.
_EXPORTED = re.compile(
    r"(?:学生|我的)答案\s*[:：](.*?)(?:\s(?:(?:正确|参考|标准)答案|(?:答案)?解析|(?:学生)?得分|(?:教师)?[批评]语)\s*[:：]|\Z)",
    re.DOTALL,
)
_PICK = "[A-H]+|[√✓×✗对错TF]"
_PICKS_IN_A_LINE = re.compile(rf"^(?:\d{{1,3}}[.．、:：] ?(?:{_PICK})[ \t\u3000，,；;]*){{2,}}$", re.MULTILINE)
_PICKS_IN_A_RANGE = re.compile(
    r"(?<!\S)(\d{1,3}) ?[-~～—–]+ ?(\d{1,3})[.．、:： ]*([A-H√✓×✗对错TF][A-H√✓×✗对错TF ]*)(?!\S)"
)
_PICKS_IN_A_TABLE = re.compile(r"^题号\t(.+)\n答案\t(.+)$", re.MULTILINE)

Starts = dict[int, int]
"""Where in a text each question begins, by its index."""


@dataclass(frozen=True)
class Division:
    """A text for each question, or none at all. Unless it is `sure`, it is only a suggestion."""

    texts: list[str]
    sure: bool


@dataclass(frozen=True)
class _Marker:
    """A line that opens with a number. `style` is its label with the number taken out."""

    start: int
    number: int
    style: str


class Divider:
    def __init__(self, questions: Sequence[PaperQuestion], furniture: Collection[str] = ()) -> None:
        """`furniture` has the lines that most of the class have, such as a title and instructions."""
        self.questions, self.furniture = questions, furniture
        self.mains = [[Stem(part) for part in main.questions] for main in main_questions(questions)]
        printed = (label_in(split_label(main[0].question.label)[0]) or "" for main in self.mains)
        self.numbers = [int(label) if label.isdecimal() else place for place, label in enumerate(printed, 1)]
        # How the heading and the material above each question begin, unless they are the previous question's too.
        above = [_above(main[0].question) for main in self.mains]
        self.openings = [{each[:OPENING_CHARS] for each in now - before} for before, now in pairwise([set(), *above])]

    def divide(self, written: str) -> Division:
        text = Text(_one_pick_a_line(written) if len(self.mains) > 1 else written)
        starts, sure = self._starts(text)
        if not starts:
            return Division([], False)
        order = sorted(starts, key=starts.__getitem__)
        ends = {at: self._end_before(text, starts[at], starts[later], later) for at, later in pairwise(order)}
        texts = []
        for at, parts in enumerate(self.mains):
            piece = text.text[starts[at] : ends.get(at)] if at in starts else ""
            answers = self._answers(piece, at)
            # If its parts cannot be told apart, the first is offered the whole.
            texts += answers or [piece.strip(), *[""] * (len(parts) - 1)]
            sure = sure and answers is not None
        return Division(texts, sure and self._is_whole(texts, written))

    def _starts(self, text: Text) -> tuple[Starts, bool]:
        """Also whether they are sure."""
        copied = _copied(text, {at: parts[0] for at, parts in enumerate(self.mains) if len(parts) == 1})
        if len(self.mains) == 1:
            return copied if copied and self._has_only_a_title(text, copied) else {0: self._after_title(text)}, True
        if len(copied) == len(self.mains):
            return copied, True
        starts, sure = self._numbered(text, copied)
        return starts, sure and self._has_only_a_title(text, starts) and not self._is_under_one_question(text, starts)

    def _numbered(self, text: Text, copied: Starts) -> tuple[Starts, bool]:
        """The style of number that finds the most questions numbers them, and of two such, the one used first."""
        markers = [marker for start in text.lines if start not in copied.values() and (marker := _marker(text, start))]
        headings = {
            at: start for at in range(len(self.mains)) for start in self._copies_above(text, text.lines, at)[:1]
        }
        styles = [{marker.style} for marker in markers] + [{"0.", "0、", "0:", "0"}]
        best: tuple[Starts, bool] = (copied, False)
        for style in dict.fromkeys(map(frozenset, styles)):
            readings = self._readings([marker for marker in markers if marker.style in style], copied, headings)
            if readings and len(fullest := max(readings, key=len)) > len(best[0]):
                best = fullest, len(readings) == 1
        return best

    def _copies_above(self, text: Text, lines: Sequence[int], at: int) -> list[int]:
        """Those of the lines that begin a copy of the heading or the material above this question."""
        return [
            start
            for start in lines
            for opening in self.openings[at]
            if text.letters.startswith(opening, first := text.index(start))
            and (len(opening) >= TELLING_CHARS or text.index(text.line_end(start)) == first + len(opening))
        ]

    def _readings(self, markers: Sequence[_Marker], copied: Starts, headings: Starts) -> list[Starts]:
        """Every way to take each marker for a later question's number, or for an item of a list 1, 2… in an answer."""
        owners = {start: at for at, start in copied.items()}
        numbers = {marker.start: marker for marker in markers}
        # Each has the starts so far, the question that it is in, and the last item of a list there.
        readings: list[tuple[Starts, int, int]] = [({}, -1, 0)]
        for start in sorted(owners.keys() | numbers.keys()):
            longer, number = [], numbers[start].number if start in numbers else 0
            first = max((at for at, above in headings.items() if above <= start), default=0)
            end = min((at for at, below in headings.items() if below > start), default=len(self.mains))
            for starts, current, item in readings[:MAX_READINGS]:
                at = (
                    owners[start] if start in owners else self._numbered_in(range(max(first, current + 1), end), number)
                )
                if at is not None and item != 1 and (start in owners or at not in copied):
                    longer.append((starts | {at: start}, at, 0))
                if current >= first and number == item + 1 and not self.mains[current][-1].is_picked:
                    longer.append((starts, current, number))
                if self._goes_on(number, current) or (at is None and number not in (item + 1, *self.numbers)):
                    longer.append((starts, current, item))
            readings = longer
        return [starts for starts, _current, item in readings if item != 1]

    def _numbered_in(self, indexes: range, number: int) -> int | None:
        """Where numbering restarts in each section, a number can skip no further than the section of the next."""
        at = next((at for at in indexes if self.numbers[at] == number), None)
        if at is None or self.numbers.count(number) == 1:
            return at
        return at if self.mains[at][0].question.section == self.mains[indexes[0]][0].question.section else None

    def _goes_on(self, number: int, current: int) -> bool:
        """As in 21(1), then 21(2)."""
        return current >= 0 and self.numbers[current] == number and len(self.mains[current]) > 1

    def _after_title(self, text: Text) -> int:
        """A short line that most of the class begin with is a title, unless it is all that they wrote."""
        for start in text.lines:
            if not ((line := text.line(start).strip()) in self.furniture and _is_heading(line)):
                return start
        return 0

    def _end_before(self, text: Text, start: int, end: int, later: int) -> int:
        """Above a later question's stem may be its heading, its material, or its number on a line of its own."""
        lines = text.lines[bisect_right(text.lines, start) : bisect_left(text.lines, end)]
        marker = _marker(text, lines[-1]) if lines and _LABEL.fullmatch(NOTE.sub("", text.line(lines[-1]))) else None
        is_number = marker and marker.number == self.numbers[later]
        return min([end, *self._copies_above(text, lines, later), *(lines[-1:] if is_number else [])])

    def _answers(self, piece: str, at: int) -> list[str] | None:
        parts = self.mains[at]
        if len(parts) == 1:
            return [_answer(piece, parts[0], numbered=len(self.mains) > 1)]
        starts = _copied(Text(piece), dict(enumerate(parts)))
        if list(starts.values()) == sorted(starts.values()) and len(starts) == len(parts):
            return [_answer(piece[starts[at] : starts.get(at + 1)], part) for at, part in enumerate(parts)]
        body = piece[label.end() :] if (label := _LABEL.match(piece)) and not _PART.match(piece.strip()) else piece
        material = Text(richtext.to_text(parts[0].question.material)).letters[:OPENING_CHARS]
        if material and Text(body).letters.startswith(material):
            body = body[first.start() :] if (first := re.search(rf"(?m)^\s*{_PART.pattern}", body)) else body
        body = re.sub(rf"(?m)^{self.numbers[at]}[.．、 ]?(?={_PART.pattern})", "", body)
        texts = divide(body.strip(), [part.question for part in parts])
        return texts and [_answer(each, part, numbered=False) for each, part in zip(texts, parts, strict=True)]

    def _opening(self, text: Text, starts: Starts) -> list[str]:
        """The student's own lines above the first question."""
        first = min(starts, key=starts.__getitem__)
        lines = text.text[: self._end_before(text, -1, starts[first], first)].split("\n")
        return [line for line in map(str.strip, lines) if line and line not in self.furniture]

    def _has_only_a_title(self, text: Text, starts: Starts) -> bool:
        """Prose above the first number may be an answer, and the numbers only its points."""
        return all(map(_is_heading, self._opening(text, starts)))

    def _is_under_one_question(self, text: Text, starts: Starts) -> bool:
        """So may a list under a title that has one question's number, or only its words. 一、 opens a section."""
        for title in map(Text, self._opening(text, starts)):
            marker = None if title.text.startswith("一") else _marker(title, 0)
            is_stem = title.letters and any(set(title.letters) <= set(stem.letters) for stem in chain(*self.mains))
            if is_stem or (marker and marker.number in self.numbers):
                return True
        return False

    def _is_whole(self, texts: Sequence[str], written: str) -> bool:
        own = "\n".join(line for line in written.split("\n") if line.strip() not in self.furniture)
        if _pictures(own) - _pictures("".join(texts)):
            return False
        # A blank may be an answer that was missed, such as an option in bold.
        answered = {id(question) for question, text in zip(self.questions, texts, strict=True) if text}
        needed = counted_questions(self.questions, lambda question: id(question) in answered)
        # The rest of a list of one item was probably taken for the following questions.
        is_cut_short = any(re.match(r"1[.．、](?!\d)", text) and "2" not in text for text in texts)
        letters = Text("\0".join(texts)).letters
        has_stem = any(
            len(stem.letters) >= 2 * TELLING_CHARS and stem.letters in letters for stem in chain(*self.mains)
        )
        has_gap = any("____" in text for text in texts)
        return len(texts) == 1 or (answered.issuperset(map(id, needed)) and not (is_cut_short or has_stem or has_gap))


def _copied(text: Text, stems: Mapping[int, Stem]) -> Starts:
    """The first line that copies each stem, a labelled one for choice. Of two stems, a line copies the longer."""
    left, starts = dict(sorted(stems.items(), key=lambda item: -len(item[1].letters))), Starts()
    bodies = {start: _after_labels(text.text, start) for start in text.lines}
    labelled = [start for start in bodies if bodies[start] > start]
    for find, lines in ((Stem.copy_at, labelled), (Stem.copy_at, text.lines), (Stem.likeness_at, labelled)):
        for start in (start for start in lines if start not in starts.values()):
            if (at := next((at for at, stem in left.items() if find(stem, text, bodies[start])), None)) is not None:
                starts[at] = start
                del left[at]
    return dict(sorted(starts.items()))


def _answer(piece: str, stem: Stem, *, numbered: bool = True) -> str:
    """Without its number, the copied stem and options, and 答：."""
    if exported := _EXPORTED.search(piece):
        return exported[1].strip()
    text, body = Text(piece), _after_labels(piece, 0)
    copy = stem.copy_at(text, body) or (stem.likeness_at(text, body) if body else None)
    label = _LABEL.match(piece) if numbered else None
    rest = piece[copy.end if copy else label.end() if label else 0 :]
    fills = copy.fills if copy and any(copy.fills) else ()
    if fills and stem.question.type is QuestionType.BLANK:
        return "\n".join([*fills, _ANSWER_LABEL.sub("", rest.strip())]).rstrip()
    return _ANSWER_LABEL.sub("", stem.without_options("\n".join([*filter(None, fills), rest.strip()])))


def _after_labels(text: str, start: int) -> int:
    for pattern in (_LABEL, _PART):
        if (label := pattern.match(text, start)) and not label.groupdict().get("within"):
            start = label.end()
    return start


def _marker(text: Text, start: int) -> _Marker | None:
    if (label := _LABEL.match(text.text, start)) is None:
        return None
    written = next(filter(None, label.groups()[2:]))
    tens, ten, units = written.rpartition("十")
    digits = [HAN_NUMBERS.find(each) + 1 if len(each) == 1 else 0 for each in (tens, units)]
    number = int(written) if written.isdecimal() else (digits[0] or 1) * 10 * bool(ten) + digits[1]
    style = label["label"].replace(written, "0" if written.isdecimal() else "一")
    style = "".join(half_width(style).split())
    # 第1题 and (1) are the same style with or without a stop after them.
    return _Marker(start, number, style.rstrip(".、:") if len(style.rstrip(".、:")) > 1 else style)


def _above(question: PaperQuestion) -> set[str]:
    texts = [question.section.heading, question.section.instruction] if question.section else []
    return {Text(text).letters for text in (*texts, richtext.to_text(question.material))} - {""}


def _is_heading(line: str) -> bool:
    return len(line) <= TITLE_CHARS and not re.search(r"[。，；,;]|[:：]$|^答|\[", line)


def _pictures(text: str) -> Counter[str]:
    return Counter(PICTURE.findall(text) + [UNREAD] * text.count(UNREAD))


def _one_pick_a_line(text: str) -> str:
    """Choices are often written as 1.A 2.B, as 1-5 ABCDA or in a table."""

    def lines(numbers: Sequence[object], picks: Sequence[str], written: str) -> str:
        pairs = zip(numbers, picks, strict=False)
        return "".join(f"\n{number}. {pick}" for number, pick in pairs) if len(numbers) == len(picks) else written

    def of_range(match: re.Match[str]) -> str:
        numbers, picks = range(int(match[1]), int(match[2]) + 1), match[3].split()
        return lines(numbers, picks if len(picks) == len(numbers) else "".join(picks), match[0])

    text = _PICKS_IN_A_TABLE.sub(lambda rows: lines(rows[1].split("\t"), rows[2].split("\t"), rows[0]), text)
    text = _PICKS_IN_A_LINE.sub(lambda line: re.sub(r"(?<=\D)[，,；;]?\s*(?=\d)", "\n", line[0]), text)
    return _PICKS_IN_A_RANGE.sub(of_range, text)
