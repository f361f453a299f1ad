"""Answers that stand apart from their questions, usually at the end of the paper."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.utils.translation import gettext as _

from grading_site.files.headings import half_width
from grading_site.files.notices import Notices
from grading_site.files.papers import patterns
from grading_site.files.papers.drafts import Draft, Line
from grading_site.files.papers.parts import labelled_parts
from grading_site.files.papers.sections import Section
from grading_site.files.papers.wording import type_named
from termsim_engine.scoring.rubric import QuestionType

_TITLE = re.compile(
    r"[^。？?]{0,40}?(?:参考|标准)?(?:答\s*案|评分标准|评分参考|(?i:answer key|answers))(?:[及与和、 ]?(?:评分\w{2}|试题解析|解析|详解|提示|要点))*[:：】\]\s]{0,2}(?:[(（][^A-H√×对错]{2,12}[)）]|[(（][AB]卷[)）])?"
)
_RUN = re.compile(r"(\d{1,3})\s*[-~～—–－]+\s*(\d{1,3})\s*[.．、:：题]*\s*((?:[A-HT√×对错][\s,，、]*)+)")
_ONLY_KEYS = re.compile(r"(?:[A-HT√×对错][\s,，、]*){2,}")
LISTS_KEYS = re.compile(rf"{_RUN.pattern}|1\s*[.．、]\s*[A-HT√×对错]+[\s,，;；]+2\s*[.．、]")


def split_off_key(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The paper's lines and the key's."""
    questions, headings = 0, set()
    for index, line in enumerate(lines):
        text = line.text.strip()
        following = lines[index + 1].text if index + 1 < len(lines) else ""
        if questions and len(text) < 60 and _TITLE.fullmatch(text) and not patterns.NUMBER.match(text):
            label_of_one = patterns.ANSWER.fullmatch(text) and any(
                other.text.strip() == text or (patterns.ANSWER.search(other.text) and place < index)
                for place, other in enumerate(lines)
                if place != index
            )
            starts_over = patterns.SECTION.match(following) or re.match(
                r"\s*(?:题\s*号|第?\s*1\D|\w{2,4}题)", following
            )
            if starts_over and not label_of_one and (questions > 1 or not text.endswith((":", "："))):
                return lines[:index], lines[index + 1 :]
        if (
            (numbering := patterns.SECTION.match(text))
            and (kind := type_named(Section(text).name))
            and text[0] not in "(（"
        ):
            if (
                (heading := (numbering[0].strip(), kind)) in headings
                and text[0] == "一"
                and _looks_like_key(lines[index : index + 3])
            ):
                return lines[:index], lines[index:]
            headings.add(heading)
        questions += bool(patterns.NUMBER.match(text))
    return lines, []


def _looks_like_key(lines: Sequence[Line]) -> bool:
    return any(
        line.cells or LISTS_KEYS.search(line.text) or re.fullmatch(r"\W*1\W+[A-H√×对错]+\W*", line.text)
        for line in lines
    )


def apply_key(key: list[Section], paper: Sequence[tuple[Section, list[Draft]]], notices: Notices) -> None:
    waiting = [(section, drafts) for section, drafts in paper if drafts]
    everything = [draft for _section, drafts in waiting for draft in drafts]
    for section in key:
        # The heading's own line may go on into the keys: 一、选择题 1-5 ABCDA.
        keys = LISTS_KEYS.search(section.heading) or re.search(
            rf"(?<=[\s:：)）]){_ONLY_KEYS.pattern}$", section.heading
        )
        lines = [Line(section.heading[keys.start() :]), *section.lines] if keys else section.lines
        if not lines:
            continue
        match = next((pair for pair in waiting if pair[0].name == section.name), None) or next(
            (pair for pair in waiting if section.heading and type_named(pair[0].name) == type_named(section.name)), None
        )
        if match:
            waiting.remove(match)
        fill_from(lines, match[1] if match else [draft for draft in everything if not draft.answer], notices)


def fill_from(lines: list[Line], drafts: list[Draft], notices: Notices) -> None:
    """Give each question, in order, the entry with its number."""
    lines = list(_one_entry_a_line(lines, drafts))
    numbers = [int(draft.label) if draft.label.isdecimal() else place for place, draft in enumerate(drafts, 1)]
    first = next((patterns.number_of(match) for line in lines if (match := patterns.NUMBER.match(line.text))), None)
    if first == 1 and 1 not in numbers:
        numbers = list(range(1, len(drafts) + 1))
    entries: dict[int, list[Line]] = {0: []} if len(drafts) == 1 and not patterns.NUMBER.match(lines[0].text) else {}
    current, next_item = len(entries) - 1, 1
    for index, line in enumerate(lines):
        match = patterns.NUMBER.match(line.text)
        number = patterns.number_of(match) if match else None
        # In a list within an answer, the next item can have the next question's number. If so, that number comes again.
        listed = (
            current >= 0
            and number == next_item
            and numbers[current + 1 :].count(number) < _count(lines[index:], number)
        )
        if match and number in numbers[current + 1 :] and not listed:
            current, next_item = numbers.index(number, current + 1), 1
            line = replace(line, text=line.text[match.end() :])
            entries[current] = []
        if current < 0:
            notices.add(
                _("“%(text)s” in the key matches no question, and was left out.") % {"text": line.text.strip()[:40]}
            )
            continue
        entries[current].append(line)
        for item in re.findall(r"(?<![\d.(（])(\d{1,2})\s*(?:[．、]|\.(?!\d))", line.text):
            next_item += int(item) == next_item
    for place, entry in entries.items():
        _fill(drafts[place], entry)


def _count(lines: Sequence[Line], number: int) -> int:
    return sum(
        1 for line in lines[:200] if (match := patterns.NUMBER.match(line.text)) and patterns.number_of(match) == number
    )


def _fill(draft: Draft, entry: list[Line]) -> None:
    texts: dict[str, list[str]] = {"lead": [], "answer": [], "explanation": []}
    for part, text, line in labelled_parts(entry, "lead"):
        texts[part] += [text.strip()] if text.strip() else []
        draft.doubts += line.doubts + [_("Its answer has a picture, which was left out.")] * bool(line.pictures)
    lead = "\n".join(texts["lead"])
    # A key often repeats the stem and the points before the answer.
    if (stem := draft.prompt.strip()) and re.match(rf"{re.escape(stem[:500])}[\s:：(（]", lead):
        lead = lead[len(stem) :].lstrip(":： \n")
    if points := patterns.POINTS.match(lead):
        draft.points = draft.points or next(iter(patterns.points_in(points[0])), None)
        lead = lead[points.end() :]
    draft.answer = "\n".join([lead, *texts["answer"]]).strip() or draft.answer
    draft.explanation = "\n".join(texts["explanation"]) or draft.explanation


def _one_entry_a_line(lines: list[Line], drafts: list[Draft]) -> Iterator[Line]:
    """Unfold tables, runs such as 1-5 ABCDA, and several short entries on a line."""
    closed = {draft.label for draft in drafts if draft.type is not QuestionType.OPEN and (draft.type or draft.options)}
    unlabelled = iter(draft.label for draft in drafts)
    heads: list[str] = []
    for line in lines:
        cells = [half_width(cell) for cell in line.cells or line.text.split()]
        if (
            len(cells) > 1
            and all(cell.isdecimal() for cell in cells[1:] if cell)
            and re.fullmatch(r"[题序]\s*号|题目|\d+|No\.?", cells[0])
            and not heads
        ):
            heads = cells
        elif heads:
            yield from (
                Line(f"{head}．{cell}")
                for head, cell in zip(heads, cells[len(cells) > len(heads) :], strict=False)
                if head.isdecimal()
            )
            heads = []
        elif line.cells and cells[0].isdecimal():
            pairs = (
                zip(cells[::2], line.cells[1::2], strict=False)
                if all(c.isdecimal() for c in cells[::2] if c)
                else [(cells[0], line.cells[1])]
            )
            yield from (Line(f"{number}．{text}") for number, text in pairs if number)
        elif line.cells and re.fullmatch(r"题\s*号", cells[0]):
            continue
        elif _RUN.match(line.text.strip()):
            for start, end, keys in _RUN.findall(line.text):
                yield from _spread(keys, [str(number) for number in range(int(start), int(end) + 1)])
        elif closed and len(drafts) > 1 and _ONLY_KEYS.fullmatch(line.text.strip()):
            groups = re.findall(r"[^\s,，、]+", line.text)
            keys = (
                groups
                if drafts[0].type is QuestionType.MULTIPLE or len(groups) == len(drafts)
                else list("".join(groups))
            )
            yield from (Line(f"{label}．{key}") for key, label in zip(keys, unlabelled, strict=False))
        else:
            yield from _split_line(line, closed)


def _spread(keys: str, labels: list[str]) -> Iterator[Line]:
    groups = re.findall(r"[^\s,，、]+", keys)
    each = groups if len(groups) == len(labels) else list("".join(groups))
    # Letters that do not come out even cannot be shared out; the questions are then reported as having no key.
    if len(each) == len(labels):
        yield from (Line(f"{label}．{key}") for label, key in zip(labels, each, strict=True))


def _split_line(line: Line, closed: set[str]) -> Iterator[Line]:
    text = line.text
    if bare := re.fullmatch(r"(?:\s*\d{1,3}\s*[A-HT√×对错]+)+\s*", text):
        text = re.sub(r"(\d+)\s*", r" \1．", bare[0])
    while (match := patterns.NUMBER.match(text)) and str(number := patterns.number_of(match)) in closed:
        following = re.compile(rf"(?<![\d.]){number + 1}\s*(?:[．、:：]|\.(?!\d)|(?<=\s{number + 1})\.)").search(
            text, match.end() + 1
        )
        if not following:
            break
        yield Line(text[: following.start()].rstrip(" \t\u3000,，;；"))
        text = f"{number + 1}．{text[following.end() :]}"
    yield replace(line, text=text)
