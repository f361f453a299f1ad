"""The moves within a key that stands apart from its questions, scored by how well it matches them."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import islice

from grading_site.files.papers.drafts import CHOICES
from grading_site.files.papers.prose.cues import Span
from grading_site.files.papers.prose.labels import Part
from grading_site.files.papers.prose.numbers import Family, Number
from grading_site.files.papers.prose.state import FULL_KEY, Asked, Move, State
from grading_site.files.papers.prose.weights import CUES, WEIGHTS, weigh
from termsim_engine.scoring.rubric import QuestionType

SECTIONS_AHEAD = 12
TWIN_SHARE = 0.8

Scored = tuple[float, Move]

_CLOSED = (*CHOICES, QuestionType.TRUE_FALSE)


def closing_section(state: State, following: Span | None = None) -> float:
    """Whether the section has as many questions as it says. It may have none if a lower heading follows."""
    if not (heading := state.heading):
        return 0
    if count := state.section_size:
        return weigh(count_as_stated=count == heading.stated, count_not_as_stated=heading.stated not in (None, count))
    ours, theirs = heading.numeral, following and following.numeral
    return weigh(empty_section=not following or (ours and theirs and ours.family is theirs.family))


def leaving_key(state: State) -> float:
    return weigh(key_stops_short=state.key and state.turn < len(state.asked))


def titles(state: State, span: Span) -> Iterator[Scored]:
    """A label heads a key only over several questions' answers, and a title over at least one."""
    if state.asked:
        has_few = state.waiting.bit_count() < 2 if span.label else not (state.waiting or state.bare)
        score = weigh(
            titled_key=not span.label,
            key_for_one=has_few,
            marking_for_one=has_few and span.label not in (None, Part.ANSWER),
            key_among_labels=state.has_labels and span.label,
        )
        yield score + (0 if state.key or span.label else closing_section(state)), Move("key_title")


def headings(state: State, span: Span) -> Iterator[Scored]:
    """One for each section that the heading may stand for, from the key's turn on."""
    if state.key:
        yield WEIGHTS["unmatched_heading"], Move("key_heading", target=state.turn)
    start = max(state.turn if state.key and state.mode != "key_title" else state.first_waiting, 0)
    if state.mode == "key_title" and state.asked:
        start -= state.asked[start].position - 1
    firsts = ((at, asked.heading) for at, asked in enumerate(state.asked[start:], start) if asked.position == 1)
    for skipped, (at, heading) in enumerate(islice(firsts, SECTIONS_AHEAD)):
        same_name = heading and ((span.name and span.name == heading.name) or (span.type and span.type == heading.type))
        same_numeral = heading and span.numeral and heading.numeral and span.numeral[:2] == heading.numeral[:2]
        if heading and (same_name or same_numeral):
            score = weigh(
                same_section=True,
                same_name_and_numeral=same_name and same_numeral,
                other_type=span.type and heading.type and not same_name,
                entry_for_answered=not state.waiting >> at & 1,
            )
            score += 0 if state.key else WEIGHTS["untitled_key"] + closing_section(state)
            yield score + skipped * WEIGHTS["section_skipped"], Move("key_heading", target=at)


def entries(state: State, span: Span) -> Iterator[Scored]:
    """An entry for a question, which may start with that question's stem again."""
    may_repeat, numbers = state.key >= FULL_KEY, span.question_numbers
    # A twin asks as its question did, which is no fault in it.
    twin = WEIGHTS["stem_again"] - sum(CUES.get(cue, {}).get("entry", 0) for cue in span.cues) if may_repeat else 0
    if (
        may_repeat
        and not numbers
        and 0 <= state.turn < len(state.asked)
        and _is_twin(span, None, state.asked[state.turn])
    ):
        yield WEIGHTS["entry_in_turn"] + twin, Move("twin", None, state.turn)
    for number in numbers:
        is_alike = not state.entry or number.style == state.entry.style
        score = weigh(
            untitled_key=not state.key, entry_in_other_style=not is_alike, weak_number=number.weak and not span.index
        )
        for target, in_turn in _targets(state, number).items():
            asked, is_waiting = state.asked[target], state.waiting >> target & 1
            is_other = number.family is not (asked.number.family if asked.number else Family.PLAIN)
            if is_other and (state.part or not in_turn or (state.entry and state.entry.family is not number.family)):
                continue
            total = score + weigh(entry_in_turn=in_turn, entry_out_of_turn=not in_turn, entry_of_other_family=is_other)
            if span.label is Part.EXPLANATION:
                yield WEIGHTS["entry_in_turn"], Move("remark", number, target)
            elif may_repeat and _is_twin(span, number, asked):
                yield total + twin, Move("twin", number, target)
            elif is_waiting or state.key:
                total += _key_fit(state, span, target) + weigh(
                    answer_again=state.is_reprinted(span), first_answer=span.label, entry_for_answered=not is_waiting
                )
                yield total, Move("entry" if is_waiting else "remark", number, target)
        counts_on = state.entry and is_alike and number.follows(state.entry) and number.family is Family.PLAIN
        if counts_on or "in_grid" in span.cues:
            yield score + WEIGHTS["entry_for_none"], Move("entry", number)


def _targets(state: State, number: Number) -> dict[int, bool]:
    """The questions that an entry with this number may be for, each with whether it is its turn."""
    turn, labels, label = state.turn if state.key else state.first_waiting, state.labels, number.label
    opens = state.mode == "key_title" or not state.key
    found: dict[int, bool] = {}
    if state.mode != "key_heading" and label in labels[: state.current + 1]:
        latest = state.current - labels[state.current :: -1].index(label)
        found[latest] = opens and (state.asked[latest].position == 1 or not state.waiting >> latest - 1 & 1)
    if not 0 <= turn < len(labels):
        return found
    if label in labels[turn:]:
        at = labels.index(label, turn)
        found[at] = opens or at == turn
    # A key may count from 1 where the paper's numbers run on, and the other way round.
    asked = state.asked[turn]
    restarts = labels[turn - asked.position + 1] in ("1", "")
    runs_on = restarts and state.entry and number.follows(state.entry) and number.value == turn + 1 > asked.position
    if runs_on or (number.value == asked.position and not (restarts and asked.number)):
        found[turn] = True
    return found


def _key_fit(state: State, span: Span, target: int) -> float:
    asked = state.asked[target]
    is_closed = state.choices >> target & 1 or asked.type in _CLOSED
    return weigh(
        keyed_in_stem=asked.span.cues & {"key_in_stem", "underlined"} and asked.type is not QuestionType.OPEN,
        key_fits="key" in span.cues and (is_closed or asked.type is not QuestionType.OPEN),
        key_misfits=is_closed and not span.cues & {"key", "empty"},
    )


def _is_twin(span: Span, number: Number | None, asked: Asked) -> bool:
    may_grow = "blank" in asked.span.cues and asked.type not in _CLOSED
    is_same = span.first_seen == asked.span.first_seen or (len(span.text) > 12 and span.text in asked.span.line.text)
    return is_same or _has_words(asked.span.after(asked.number)[:200], span.after(number)[:200], may_grow)


@lru_cache(maxsize=256)
def _has_words(stem: str, text: str, may_grow: bool) -> bool:
    """Whether the text has the stem's words. Those of a blank may have its key among them."""
    first, second = (
        re.findall(r"[A-Za-z\d]+|[^\W_]", re.sub(r"[(（][^()（）]{0,12}[)）]", "", t)) for t in (stem, text)
    )
    if not first or len(second) > len(first) + (20 if may_grow else 4):
        return False
    shared = sum(block.size for block in SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks())
    return shared >= TWIN_SHARE * len(first)
