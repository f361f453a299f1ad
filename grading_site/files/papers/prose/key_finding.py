"""Finding keys that stand apart from their questions: at the end of the paper, of a chapter or of a section."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from grading_site.files.lines import Line
from grading_site.files.papers.prose.blocks import has_answer_or_options
from grading_site.files.papers.prose.key_entries import LISTS_KEYS, ONLY_SIGNS
from grading_site.files.papers.prose.labels import ANSWER, asks, awaits_answer, starts_with_label
from grading_site.files.papers.prose.numbers import LIST_ITEM, number_of, section_numeral, sure_number_of
from grading_site.files.papers.prose.passages import CASE
from grading_site.files.papers.prose.sections import is_plainly_heading, type_of
from grading_site.files.papers.stem_keys import TICKED
from grading_site.files.papers.wording import bare_words

LOOK_AHEAD = 200
TITLE_CHARS = 80
TITLE_LINES = 3
KEY_FRONT_LINES = 8
OPENING_CHARS = 6

_TITLE = re.compile(
    r"""[^。？?]{0,60}?
    (?: 答\s*案 | 评分标准 | 评分参考 | 评分细则
      | (?i:answer[ ]key|answers|solutions|mark(?:ing)?[ ]scheme) | ^\W*(?i:key) )
    (?: [及与和、 ]? (?:评分\w{2}|试题解析|解析|详解|提示|要点|部分|页) ){0,3}
    [:：】\]）)\s=*—-]*
    (?: [(（] (?:[^A-H√×对错]{2,12}|[AB]卷?) [)）] )?""",
    re.VERBOSE,
)
_TABLE = re.compile(r"\s*(?:题\s*号|1\s+2\s)")
_EXAM_DETAIL = re.compile(r"\W*(?:课程|科目|适用|专业|年级|满分|总分|[AB]卷)")
_EXAM_NAME = re.compile(r"学年|学期|试卷|试题|考试|大学|学院|中学")


@dataclass
class Key:
    """`places` are those of the paper's lines that it answers."""

    places: range
    lines: list[Line]


@dataclass
class _Seen:
    """What the paper has shown since the last key."""

    headings: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    openings: set[str] = field(default_factory=set)
    section_numbers: list[int] = field(default_factory=list)
    section_has_label: bool = False
    has_label: bool = False

    def note(self, text: str) -> None:
        if _is_heading(text):
            self.headings.append(text)
            self.section_numbers, self.section_has_label = [], False
        elif number := sure_number_of(text):
            self.numbers.append(number.value)
            self.section_numbers.append(number.value)
            self.openings.add(_opening(number.rest))
        if ANSWER.search(text):
            self.has_label = self.section_has_label = True


def split_off_keys(lines: list[Line]) -> tuple[list[Line], list[Key]]:
    """The paper's own lines, and its keys."""
    body: list[Line] = []
    keys: list[Key] = []
    seen, first_place, index = _Seen(), 0, 0
    while index < len(lines):
        line = lines[index]
        opening = _key_opening(line, lines[index + 1 : index + LOOK_AHEAD], seen)
        index += 1
        if opening is None:
            body.append(line)
            seen.note(line.text)
            continue
        _drop_repeated_title(body)
        while not opening and index < len(lines) and _is_front_matter(lines[index].text, seen):
            index += 1
        end = next((end for end in range(index, len(lines)) if _paper_resumes(lines[end : end + 2], seen)), len(lines))
        keys.append(Key(range(first_place, line.place), [*opening, *lines[index:end]]))
        seen, first_place, index = _Seen(), line.place, end
    return body, keys


def _key_opening(line: Line, following: list[Line], seen: _Seen) -> list[Line] | None:
    """None unless a key starts on this line; then whatever on the line is already part of it."""
    text = line.text.strip()
    if not (seen.numbers or seen.headings) or not text or (not following and not ANSWER.match(text)):
        return None
    if label := ANSWER.match(text):
        rest = [replace(line, text=text[label.end() :])] if text[label.end() :].strip() else []
        is_bare_title = not rest and not text.endswith((":", "：", "】"))
        heads_key = _TITLE.fullmatch(label[0]) and _heads_key([*rest, *following], seen, is_bare_title)
        return rest if heads_key else None
    if _is_title(text, seen):
        return [] if any(_starts_over(later.text, seen) for later in following[:KEY_FRONT_LINES]) else None
    return [line] if _repeats_first_heading(text, following, seen) else None


def _is_title(text: str, seen: _Seen) -> bool:
    if len(text) > TITLE_CHARS or not _TITLE.fullmatch(text) or number_of(text) or TICKED.search(text):
        return False
    if starts_with_label(text):
        # Where questions carry their own answers, 评分标准 and 答案解析 are one question's.
        return not seen.has_label and len(seen.numbers) > 1
    return not _is_heading(text)


def _heads_key(lines: list[Line], seen: _Seen, is_bare_title: bool) -> bool:
    """Whether 答案： stands over several questions' answers, and not just over the last one's."""
    first = lines[0].text.strip() if lines else ""
    if is_plainly_heading(first) or _TABLE.match(first) or LISTS_KEYS.match(first):
        return len(seen.numbers) > 1 or len(seen.headings) > 1
    if seen.headings and section_numeral(first) and section_numeral(first) == section_numeral(seen.headings[0]):
        return not seen.has_label and (is_bare_title or bool(type_of(first) or LISTS_KEYS.search(first)))
    if not (number := number_of(first)):
        return False
    if not seen.has_label and (is_bare_title or re.fullmatch(r"[A-H√×对错]+", number.rest.strip())):
        return len(seen.numbers) > 1 and number.value == seen.numbers[0]
    waiting = seen.section_numbers
    if seen.section_has_label or len(waiting) < 2 or any(b != a + 1 for a, b in pairwise(waiting)):
        return False
    items = {int(item) for line in lines for item in LIST_ITEM.findall(line.text)}
    items |= {other.value for line in lines if (other := number_of(line.text))}
    return number.value == waiting[0] and items >= set(waiting)


def _starts_over(text: str, seen: _Seen) -> bool:
    if (number := number_of(text)) and number.value in (1, *seen.numbers):
        return True
    return any(
        test(text)
        for test in (section_numeral, is_plainly_heading, _TABLE.match, LISTS_KEYS.match, ONLY_SIGNS.fullmatch)
    )


def _repeats_first_heading(text: str, following: list[Line], seen: _Seen) -> bool:
    """A key with no title starts with the paper's first heading again, over lines that ask nothing."""
    if not seen.headings or seen.has_label or not _is_heading(text):
        return False
    first = seen.headings[0]
    if not type_of(text) or (section_numeral(text), type_of(text)) != (section_numeral(first), type_of(first)):
        return False
    texts = [line.text for line in following[:2]]
    if LISTS_KEYS.search(text) or LISTS_KEYS.match(texts[0]) or _TABLE.match(texts[0]):
        return True
    number = number_of(texts[0])
    states = number and not asks(number.rest) and not re.search(r"[(（].{1,9}[)）]", number.rest)
    return bool(states and len(seen.headings) > 1 and not has_answer_or_options(texts))


def _paper_resumes(lines: list[Line], seen: _Seen) -> bool:
    """At a new question, or at the heading of a section that the paper has not had yet."""
    text = lines[0].text
    if CASE.match(text):
        return not seen.has_label and len(text) > 30
    if not _is_heading(text):
        number = sure_number_of(text)
        return bool(number and seen.numbers[-1:] == [number.value - 1] and _is_new_question(text, seen))
    numerals, kinds = map(section_numeral, seen.headings), map(type_of, seen.headings)
    is_new = type_of(text) not in (None, *kinds) and section_numeral(text) not in filter(None, numerals)
    return (is_new and bool(seen.headings)) or any(_is_new_question(line.text, seen) for line in lines[1:])


def _is_new_question(text: str, seen: _Seen) -> bool:
    number = sure_number_of(text)
    if not number or _opening(number.rest) in seen.openings or ANSWER.match(number.rest):
        return False
    return awaits_answer(number.rest) and not re.search(r"[?？].{8}", number.rest)


def _drop_repeated_title(body: list[Line]) -> None:
    """The exam's name is often printed again above the key's title."""
    front = {bare_words(line.text) for line in body[:TITLE_LINES]}
    for _line in range(TITLE_LINES):
        text = body[-1].text.strip() if len(body) > TITLE_LINES else ""
        names_exam = len(_EXAM_NAME.findall(text)) > 1 and not re.search("[。？?，]", text) and not number_of(text)
        if text and (names_exam or (bare_words(text) in front and _EXAM_NAME.search(text))):
            body.pop()


def _is_front_matter(text: str, seen: _Seen) -> bool:
    """A key printed as a sheet of its own names the course and the exam again."""
    return bool(_EXAM_NAME.search(text) or _EXAM_DETAIL.match(text)) and not _starts_over(text, seen)


def _is_heading(text: str) -> bool:
    return is_plainly_heading(text) or bool(section_numeral(text) and type_of(text))


def _opening(stem: str) -> str:
    return bare_words(re.sub(r"[(（][^()（）]{0,12}[)）]", "", stem[:60]))[:OPENING_CHARS]
