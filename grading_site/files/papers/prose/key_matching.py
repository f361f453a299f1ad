"""Giving each entry of a key to its question."""

import re
from collections.abc import Iterator
from dataclasses import replace

from django.utils.translation import gettext as _

from grading_site.files.lines import Line
from grading_site.files.notices import Notices, excerpt
from grading_site.files.papers.blanks import share_numbered_blanks, take_written_in
from grading_site.files.papers.drafts import Draft
from grading_site.files.papers.prose import numbers
from grading_site.files.papers.prose.key_entries import LISTS_KEYS, ONLY_SIGNS, one_entry_a_line
from grading_site.files.papers.prose.labels import ANSWER
from grading_site.files.papers.prose.numbers import (
    Number,
    next_list_item,
    number_of,
    section_numeral,
    without_section_number,
)
from grading_site.files.papers.prose.parts import read_question, sort_into_parts
from grading_site.files.papers.prose.points import POINTS, names_points, points_in
from grading_site.files.papers.prose.sections import Section, is_plainly_heading, name_of, type_of
from grading_site.files.papers.stem_keys import take_key_from_stem
from grading_site.files.papers.wording import bare_words, letters
from termsim_engine.scoring.rubric import QuestionType

NO_QUESTION = -1
SECTIONS_AHEAD = 12

Asked = list[tuple[Section, list[Draft]]]

_AFTER_HEADING = re.compile(rf"{LISTS_KEYS.pattern}|(?<=[\s:：)）])(?:{ONLY_SIGNS.pattern}$|\d{{1,3}}[.．、](?!\d))")
_HEADING_NOTE = re.compile(r"^[(（][^()（）]{0,60}分[^()（）]{0,20}[)）]")
_BRACKETS = re.compile(r"[(（][^()（）]{0,30}[)）]")


def apply_key(key: list[Line], asked: Asked, notices: Notices) -> None:
    everything = [draft for _section, drafts in asked for draft in drafts]
    for drafts, lines in _by_section(key, asked):
        if lines:
            _fill_all(lines, drafts or [draft for draft in everything if not draft.is_answered], notices)


def _by_section(key: list[Line], asked: Asked) -> Iterator[tuple[list[Draft], list[Line]]]:
    """The key cut at its headings, each piece with the questions of its section, if it has one."""
    waiting = list(asked)
    named = {section_numeral(line.text) for line in key if type_of(line.text)}
    drafts: list[Draft] = []
    lines: list[Line] = []
    for line in key:
        numeral = section_numeral(line.text)
        is_named = is_plainly_heading(line.text) or bool(numeral and type_of(line.text))
        place = _section_headed(line.text, waiting) if is_named else None
        if not is_named and waiting and numeral and numeral not in named:
            place = 0 if numeral == section_numeral(waiting[0][0].heading) else None
        if place is None and not is_plainly_heading(line.text):
            lines.append(line)
            continue
        yield drafts, lines
        drafts, lines = [], _rest_of_heading(line, is_named)
        if place is not None:
            section, drafts = waiting.pop(place)
            if is_named and not re.search(r"\d\s*分", section.heading):
                section.heading += line.text.partition(name_of(line.text) or " ")[2]
    yield drafts, lines


def _section_headed(heading: str, waiting: Asked) -> int | None:
    def likeness(section: Section) -> tuple[bool, bool, bool]:
        same_numeral = section_numeral(section.heading) == section_numeral(heading) != ""
        return section.name == name_of(heading), same_numeral, type_of(section.heading) == type_of(heading) is not None

    scores = [likeness(section) for section, _drafts in waiting[:SECTIONS_AHEAD]]
    is_part = bool((numbering := numbers.SECTION_NUMBER.match(heading)) and numbering["part"])
    best = max(scores, default=(False, False, False))
    return scores.index(best) if best[1] or (any(best) and not is_part) else None


def _rest_of_heading(line: Line, is_named: bool) -> list[Line]:
    """A heading's own line may go on into the keys: 一、选择题 1-5 ABCDA."""
    if is_named:
        keys = _AFTER_HEADING.search(_BRACKETS.sub(lambda note: " " * len(note[0]), line.text))
        rest = line.text[keys.start() :] if keys and not names_points(line.text[keys.start() :]) else ""
    else:
        rest = _HEADING_NOTE.sub("", without_section_number(line.text))
    return [replace(line, text=rest)] if rest.strip() else []


def _fill_all(lines: list[Line], drafts: list[Draft], notices: Notices) -> None:
    all_blanks = len(drafts) > 1 and all(draft.type is QuestionType.BLANK for draft in drafts)
    if all_blanks and share_numbered_blanks(" ".join(line.text for line in lines), drafts):
        return
    by_chapter = any(not draft.label.isdecimal() for draft in drafts if draft.label)
    pattern = numbers.BY_CHAPTER if by_chapter else numbers.PLAIN
    lines = lines if by_chapter else _in_order(list(one_entry_a_line(lines, drafts)), drafts)
    if len(drafts) > 1 and lines and number_of(lines[0].text, numbers.BRACKETED):
        pattern = numbers.BRACKETED
    entries = _entries(lines, drafts, pattern)
    for line in entries.pop(NO_QUESTION):
        notices.add(_("“%(text)s” in the key matches no question, and was left out.") % {"text": excerpt(line.text)})
    for place, entry in entries.items():
        _fill(drafts[place], entry)


def _entries(lines: list[Line], drafts: list[Draft], pattern: re.Pattern[str]) -> dict[int, list[Line]]:
    """Each question, in order, takes the entry with its number. The result is by the question's index."""
    found = [number_of(line.text, pattern) for line in lines]
    labels = _labels(drafts, next((number.label for number in found if number), ""))
    is_one_entry = len(drafts) == 1 and not (found and found[0] and drafts[0].label)
    current, next_item = 0 if is_one_entry else NO_QUESTION, 1
    entries: dict[int, list[Line]] = {NO_QUESTION: [], current: []}
    for index, (line, number) in enumerate(zip(lines, found, strict=True)):
        if number and number.label in labels[current + 1 :]:
            later = (each.text for each in lines[index + 1 : index + numbers.LOOK_AHEAD])
            is_spare = number.label != labels[current + 1] or numbers.comes_again(number, later, pattern)
            if current == NO_QUESTION or not (is_spare and _may_be_item(number, drafts[current], next_item)):
                current, next_item = labels.index(number.label, current + 1), 1
                line, entries[current] = replace(line, text=number.rest), []
        elif number and current != NO_QUESTION and _is_stray(number, drafts[current], next_item):
            entries[NO_QUESTION].append(line)
            continue
        entries[current].append(line)
        next_item = next_list_item(line.text, next_item, pattern)
    return entries


def _may_be_item(number: Number, current: Draft, next_item: int) -> bool:
    """It is one if it would skip a question, or if the next question has another line with this number."""
    has_prose = current.type in (QuestionType.OPEN, None) and not current.options
    return has_prose and not ANSWER.match(number.rest) and (number.may_be_decimal or number.value == next_item)


def _is_stray(number: Number, current: Draft, next_item: int) -> bool:
    """An entry for a question that the paper does not have, as opposed to more of the current one's answer."""
    if current.is_choice and letters(number.rest):
        return True
    return number.value != next_item and str(number.value - 1) == current.label and not number.may_be_decimal


def _in_order(entries: list[Line], drafts: list[Draft]) -> list[Line]:
    """A key in columns, read across, gives each number once but out of order."""
    values = [number.value for line in entries if (number := number_of(line.text))]
    if len(set(values)) < len(entries) or any(draft.type is QuestionType.OPEN for draft in drafts):
        return entries
    return [line for _value, line in sorted(zip(values, entries, strict=True), key=lambda pair: pair[0])]


def _labels(drafts: list[Draft], first_in_key: str) -> list[str]:
    """A key may count from 1 in a section where the paper's numbers run on."""
    labels = [draft.label for draft in drafts]
    if not all(labels) or (first_in_key == "1" and "1" not in labels):
        return [str(place) for place in range(1, len(drafts) + 1)]
    return labels


def _fill(draft: Draft, entry: list[Line]) -> None:
    given = Draft()
    lead = sort_into_parts(entry, given).strip()
    if points := POINTS.match(lead):
        given.points, lead = next(iter(points_in(points[0])), None), lead[points.end() :]
    if _repeats(draft, lead, labelled=any(ANSWER.search(line.text) for line in entry)):
        lead = "" if given.answer else _answer_in_repeat(draft, lead)
    draft.answer = f"{lead}\n{given.answer}".strip() or draft.answer
    draft.points = draft.points or given.points
    draft.explain(given.explanation)
    for line in entry:
        draft.doubts += line.doubts
        draft.source.add(line, secret=True)


def _stem_words(text: str) -> str:
    return bare_words(_BRACKETS.sub("", re.split("[_＿\n]", text.strip())[0]))


def _repeats(draft: Draft, lead: str, *, labelled: bool) -> bool:
    """Whether the entry starts with the question again. 惯性是… only starts with the same word."""
    stem = _stem_words(draft.prompt)
    if draft.type is QuestionType.BLANK:
        return len(stem) > 1 and bare_words(lead).startswith(stem) and len(lead) >= len(draft.prompt) // 2
    echoes = (_stem_words(lead), _stem_words(re.split("[:：]", lead)[0]), _stem_words(lead.partition("？")[0]))
    return bool(stem) and (stem in echoes or (labelled and echoes[0].startswith(stem)))


def _answer_in_repeat(draft: Draft, lead: str) -> str:
    if draft.type is QuestionType.BLANK:
        return "\n".join(take_written_in(Draft(prompt=lead)))
    if draft.type is not QuestionType.OPEN:
        again = read_question("", [Line(text) for text in lead.split("\n")], draft.type)
        take_key_from_stem(again)
        draft.correct = again.correct
        if again.is_answered or draft.options:
            return again.answer
    stem = {_stem_words(text) for text in draft.prompt.split("\n")}
    first, *others = lead.split("\n")
    rest = "" if _stem_words(first) in stem else re.split("[:：？]", first, maxsplit=1)[-1]
    return "\n".join([rest, *(text for text in others if _stem_words(text) not in stem)])
