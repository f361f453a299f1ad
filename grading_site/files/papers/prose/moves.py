"""The moves by which a reading goes from one piece to the next, and what each scores by weights.toml."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from types import SimpleNamespace
from typing import Any, NamedTuple

from grading_site.files.papers.drafts import CHOICES
from grading_site.files.papers.prose.cues import ASKS, Span
from grading_site.files.papers.prose.labels import Part
from grading_site.files.papers.prose.numbers import Family, Number
from grading_site.files.papers.prose.points import stated_count
from grading_site.files.papers.prose.sections import name_of
from grading_site.files.papers.wording import bare_words
from grading_site.files.values import Role
from termsim_engine.scoring.rubric import QuestionType

SECTIONS_AHEAD = 12
MAX_SKIP = 3

_WEIGHTS = tomllib.loads(files(__package__).joinpath("weights.toml").read_text("utf-8"))
W = SimpleNamespace(**_WEIGHTS["weights"])
_NO_ITEMS = (None,) * len(Family)
_UNANSWERED: dict[str, Any] = {"is_answered": False, "answer_labels": frozenset()}
_STEM_MODES = ("asked", "named", "leading", "unfinished")
_WHOLE_LINES = ("stem", "material", "instruction", "explanation", "heading")
_KEY_MODES = ("key_title", "key_heading")
_ROLES = {
    Role.HEADING: ("heading", "title", "key_title", "key_heading"),
    Role.INSTRUCTION: ("instruction",),
    Role.MATERIAL: ("material",),
    Role.STEM: ("question", "gap", "stem", "twin"),
    Role.OPTION: ("option",),
    Role.ANSWER: ("answer", "entry"),
    Role.EXPLANATION: ("explanation", "field", "remark"),
    Role.FURNITURE: ("furniture", "attempt"),
}
ROLE_OF = {kind: role for role, kinds in _ROLES.items() for kind in kinds}


class Move(NamedTuple):
    """`target` is the index of the question that a key's entry or heading is for."""

    kind: str
    number: Number | None = None
    target: int | None = None


class Asked(NamedTuple):
    """A question that a reading has found. `position` counts from 1 within its section."""

    span: Span
    number: Number | None
    heading: Span | None
    position: int
    type: QuestionType | None


class State(NamedTuple):
    """What a reading knows so far. Readings that agree on the fields before `asked` are taken to have one future."""

    mode: str = "front"
    heading: Span | None = None
    number: Number | None = None
    """That of the latest question that had one."""
    turn: int = -1
    """The question whose entry a key should give next."""
    key: int = 0
    """1 within a key to a few questions, 2 within one that has a title or headings, and 3 in the file of answers."""
    items: tuple[Number | None, ...] = _NO_ITEMS
    """The latest number of each family in the present text."""
    part: Number | None = None
    is_answered: bool = False
    answer_labels: frozenset[str] = frozenset()
    """These two are of the present question or part."""
    asked: tuple[Asked, ...] = ()
    current: int = -1
    """The question that a stem's, an option's or an answer's piece belongs to."""
    labels: tuple[str, ...] = ()
    waiting: int = 0
    """A bit for each question that has no answer. `choices` has one for each that has options."""
    choices: int = 0
    bare: int = 0
    has_labels: bool = False
    """Whether a question of the section has its answer under it, with a label."""
    numerals: tuple[Number | None, ...] = _NO_ITEMS
    unnumbered: int = 0
    """How many questions with no number the section has had since `number`."""
    entry: Number | None = None
    key_start: int = 0


FUTURE = State._fields.index("asked")


@dataclass(frozen=True)
class Habits:
    """What a first reading of the whole document found out."""

    unlabelled: bool | None = None
    """True if many questions have an unlabelled answer, and False if more have none at all."""
    keyed: frozenset[Span] = frozenset()
    """The questions that have an entry in a key."""


def fit_of(span: Span) -> dict[str, float]:
    """The piece's possible moves, and what its own cues say of each."""
    fit = dict(_WEIGHTS["cues"]["any"])
    for cue in span.cues:
        for kind, weight in _WEIGHTS["cues"].get(cue, {}).items():
            fit[kind] = fit.get(kind, 0) + weight
    if "after_heading" not in span.cues:
        fit.pop("title", None)
    if span.cues & {"heading", "numeral", "subtitle", "outline"}:
        fit["key_heading"] = fit["heading"]
    else:
        del fit["heading"]
    return fit | {"attempt": fit["answer"]}


def moves(
    state: State, span: Span, fit: dict[str, float], habits: Habits, floor: float
) -> Iterator[tuple[float, Move]]:
    """The moves that are worth trying: those whose cues and place give them more than `floor`."""
    after, item = _WEIGHTS["after"][state.mode], _item_score(state, span)
    for kind, score in fit.items():
        if span.index and kind == _TEXTS.get(state.mode, state.mode):
            score += max(after.get(kind, 0), 0)
        elif kind not in ("furniture", "field"):
            is_odd = span.index and kind in _WHOLE_LINES and "after_heading" not in span.cues
            score += W.change_within_line if is_odd and not span.line.cells else 0
            score += W.next_part if kind == "stem" and _is_next_part(state, span) else after.get(kind, W.unlikely)
        if score < floor:
            continue
        if kind in _SCORERS:
            yield from ((score + more, move) for more, move in _SCORERS[kind](state, span))
        elif kind in ("stem", "option", "answer", "explanation") and state.current < 0:
            yield score + (0 if _TEXTS.get(state.mode, state.mode) == kind else W.unlikely), Move(kind)
        else:
            yield score + _own_score(kind, state, span, habits, item), Move(kind)


def after(state: State, span: Span, move: Move) -> State:
    kind, target = move.kind, move.target
    if kind in ("furniture", "field", "title"):
        return state
    if kind in ("question", "gap"):
        return _with_question(state, span, move)
    if kind == "heading":
        number = _numeral(span)
        numerals = _counted(state.numerals, number) if number else state.numerals
        if number and number.family is Family.HAN:
            numerals = _counted(numerals, None, Family.BRACKETED_HAN)
        return state._replace(mode=kind, heading=span, key=0, items=_NO_ITEMS, part=None, numerals=numerals)
    if kind in _KEY_MODES:
        key = max(state.key, 1 if kind == "key_title" and span.label else 2)
        # What seemed to be an unlabelled answer may yet have an entry in a key to the whole paper.
        state = state._replace(waiting=state.waiting | state.bare, bare=0) if key > 1 else state
        turn = _first(state.waiting, 0) if target is None else target
        start = state.key_start if state.key > 1 else span.place
        return state._replace(mode=kind, key=key, turn=turn, items=_NO_ITEMS, entry=None, key_start=start)
    if kind in ("entry", "twin", "remark"):
        state = state._replace(entry=move.number or state.entry, part=None, items=_NO_ITEMS, **_UNANSWERED)
        if target is None:
            state = state._replace(current=-1)
        else:
            state = state._replace(current=target, turn=target + 1, key=state.key or 1)
    elif kind == "answer" and state.mode in _KEY_MODES and 0 <= state.turn < len(state.asked):
        state = state._replace(current=state.turn, turn=state.turn + 1, **_UNANSWERED)
    mode = _mode(state, span, move)
    goes_on = _TEXTS.get(mode, mode) == _TEXTS.get(state.mode, state.mode) and not span.label
    items = state.items if goes_on else _NO_ITEMS
    if span.numbers and not move.number and not span.label:
        number = span.numbers[-1]
        if not number.weak or number.value == 1 or _item_score(state, span) > 0:
            items = _counted(items, number._replace(value=number.value + span.letters - 1, end=0))
    state = state._replace(mode=mode, items=items)
    if kind == "answer" and span.label:
        state = state._replace(answer_labels=state.answer_labels | {_label_of(span)}, has_labels=not state.key)
    if kind == "stem" and (_is_next_part(state, span) or (not state.part and _part(span) and _part(span).value == 1)):
        return state._replace(part=_part(span), **_UNANSWERED)
    if kind == "option" and state.current >= 0:
        return state._replace(choices=state.choices | 1 << state.current)
    if mode in ("answer", "bare", "sign") and state.current >= 0:
        bit = 1 << state.current
        return state._replace(is_answered=True, waiting=state.waiting & ~bit, bare=state.bare | bit * (mode == "bare"))
    return state


def ending(state: State) -> float:
    """What it scores to end the document here."""
    if state.key:
        return _leaving_key(state)
    return _closing_section(state) + (_WEIGHTS["after"][state.mode].get("heading", W.unlikely))


_TEXTS = (
    dict.fromkeys(_STEM_MODES, "stem")
    | dict.fromkeys(("label", "bare", "sign"), "answer")
    | {"gap": "material"}
    | dict.fromkeys(("front", *_KEY_MODES), "instruction")
)


def _mode(state: State, span: Span, move: Move) -> str:
    kind, cues = move.kind, span.cues
    if kind == "stem":
        return _stem_mode(state.mode, cues)
    if kind in ("answer", "entry"):
        if "empty" in cues and "picture" not in cues and (span.label or move.number):
            return "label"
        if kind == "answer" and not span.label and state.mode in ("answer", "bare"):
            return state.mode
        is_bare = kind == "answer" and not (span.label or state.key) and state.mode in _STEM_MODES
        return "sign" if "key" in cues else "bare" if is_bare else "answer"
    if kind in ("instruction", "material") and state.mode in ("front", "gap", *_KEY_MODES):
        return kind if (kind, state.mode) == ("material", "front") else state.mode
    return {"twin": "asked", "remark": "explanation"}.get(kind, kind)


def _stem_mode(before: str, cues: set[str]) -> str:
    if "question_mark" in cues:
        return "asked"
    if "unfinished" in cues and ("command" in cues or "leads_in" not in cues) and before != "leading":
        return "unfinished"
    if cues & {"leads_in", "material_mark", "empty"} and "picture" not in cues:
        return "leading"
    if "name" in cues and not cues & ASKS and before in ("", "named"):
        return "named"
    goes_on = before in ("leading", "asked", "named") and not cues & {"within_line", "picture", "empty"}
    return "leading" if (goes_on or before == "leading" or "long" in cues) and not cues & ASKS else "asked"


def _with_question(state: State, span: Span, move: Move) -> State:
    previous = state.asked[-1] if state.asked else None
    position = previous.position + 1 if previous and previous.heading is state.heading else 1
    asked = Asked(span, move.number, state.heading, position, span.type or (state.heading and state.heading.type))
    index = len(state.asked)
    return State(
        mode="gap" if move.kind == "gap" else _stem_mode("", span.cues),
        heading=state.heading,
        current=index,
        asked=(*state.asked, asked),
        labels=(*state.labels, move.number.label if move.number else ""),
        waiting=state.waiting | 1 << index,
        choices=state.choices,
        bare=state.bare,
        has_labels=state.has_labels and position > 1,
        numerals=state.numerals,
        number=move.number or state.number,
        unnumbered=0 if move.number else 1 + state.unnumbered * (position > 1),
    )


def _counted(
    latest: tuple[Number | None, ...], number: Number | None, family: Family | None = None
) -> tuple[Number | None, ...]:
    at = number.family if number else family or 0
    return (*latest[:at], number, *latest[at + 1 :])


def _first(bits: int, start: int) -> int:
    """The lowest bit that is set, from `start` on, or -1."""
    rest = bits >> start
    return start + (rest & -rest).bit_length() - 1 if rest else -1


def _label_of(span: Span) -> str:
    return span.text.removesuffix(span.body).strip() if span.label else ""


def _numeral(span: Span) -> Number | None:
    return span.numbers[0] if span.numbers and span.numbers[0].family >= Family.HAN else None


def _part(span: Span) -> Number | None:
    return span.numbers[-1]._replace(end=0) if span.numbers and span.numbers[-1].family is Family.PART else None


def _is_next_part(state: State, span: Span) -> bool:
    part = state.part and state.mode not in ("material", "instruction", "heading", *_KEY_MODES) and _part(span)
    return bool(part and state.part and part.style == state.part.style and part.follows(state.part))


def _item_score(state: State, span: Span) -> float:
    """For its number, if that is one of a list within the present text."""
    if not span.numbers or span.label or span.numbers[-1].style == "gap":
        return 0
    number = span.numbers[-1]
    previous = state.items[number.family]
    if previous and number.follows(previous):
        return W.item_follows + (W.item_in_other_style if number.style != previous.style else 0)
    return 0 if number.weak else W.item_opens if number.value == 1 else W.item_astray


def _own_score(kind: str, state: State, span: Span, habits: Habits, item: float) -> float:
    """Of a move that does not start a question, a section or a key's entry."""
    cues, mode = span.cues, state.mode
    is_again = state.key > 1 and span.repeats is not None and span.repeats < state.key_start
    if kind in ("furniture", "field", "title"):
        return W.line_again if kind == "furniture" and is_again and not (span.numbers or span.label) else 0
    if _TEXTS.get(mode, mode) != kind and item != 0:
        item = _item_score(State(), span)
    if kind == "material" and _TEXTS.get(mode, mode) != kind:
        if "opens_with_number" in cues:
            return item + W.numbered_material
        return item + (
            W.introduced
            if "introduces" in cues
            else W.marked_apart
            if "lone_mark" in cues
            else W.marked * ("material_mark" in cues)
        )
    if kind == "instruction" and "opens_with_number" in cues and "exam_talk" not in cues and mode != "front":
        return item + W.numbered_material
    if kind not in ("stem", "option", "answer"):
        return item
    asked = state.asked[state.current]
    is_open = asked.type in (None, QuestionType.OPEN) and not asked.span.cues & {"blank", "key_in_stem"}
    if kind != "answer" and is_open and asked.span not in habits.keyed and "wraps" not in cues:
        is_whole = asked.span.look.outline or (habits.unlabelled and "question_mark" in asked.span.cues)
        item += W.stem_after_asking * bool(is_whole and habits.unlabelled is not False and "question_mark" not in cues)
        item += W.stem_against_habit * bool(habits.unlabelled)
    if kind == "option":
        return item + _option_score(state, span, asked)
    if kind == "stem":
        is_closed = asked.type in (QuestionType.TRUE_FALSE, QuestionType.BLANK) and not asked.number
        score = item + (
            W.item_follows - _item_score(state, span) if _is_next_part(state, span) and mode in _STEM_MODES else 0
        )
        score = W.item_follows if _is_next_part(state, span) and mode not in _STEM_MODES else score
        return (
            score
            + (W.stem_again if is_again else W.new_stem_in_key * bool(state.key))
            + (W.line_after_statement if is_closed and not span.index else 0)
        )
    if state.key or mode not in (*_STEM_MODES, "option") or "key" in cues:
        part = _part(span) if item > 0 and span.repeats in (None, span.place) else None
        return item + W.item_answers_part * bool(part and state.part and part.value <= state.part.value)
    if mode == "option" or asked.type not in (None, QuestionType.OPEN):
        return item + W.unlabelled_answer_to_choice
    if asked.span in habits.keyed:
        return item + W.unlabelled_and_keyed
    if habits.unlabelled is False:
        return item + W.unlabelled_against_habit
    return item + W.unlabelled_after_leading * (mode == "leading" and bool(habits.unlabelled))


def _option_score(state: State, span: Span, asked: Asked) -> float:
    letter = span.numbers[0] if span.numbers and span.numbers[0].family is Family.LETTER else None
    score = W.option_of_open_question if asked.type in (QuestionType.OPEN, QuestionType.BLANK) else 0
    if not letter:
        is_closed = asked.type in CHOICES or (asked.type is QuestionType.TRUE_FALSE and len(span.text) < 12)
        is_listed = is_closed and not (span.index or span.numbers or state.items[Family.LETTER])
        return (
            W.unlettered_option
            if is_listed and "name" in span.cues
            else W.option_without_letter * (state.mode != "option")
        )
    if state.mode != "option":
        return score + (W.first_option if letter.value == 1 else 0) - W.choice_question * (asked.type in CHOICES)
    return score + (W.option_restarts if letter.value == 1 else 0 if state.items[Family.LETTER] else W.option_restarts)


def _labelled(state: State, span: Span) -> Iterator[tuple[float, Move]]:
    if state.current < 0 and state.mode not in _KEY_MODES:
        return
    if span.label is Part.ATTEMPT:
        yield 0, Move("attempt")
    elif span.label is Part.EXPLANATION:
        yield (W.item_astray if span.numbers else 0), Move("explanation")
    elif span.label is Part.MARKING:
        yield 0, Move("answer")
    else:
        is_first = state.mode in _KEY_MODES or not state.is_answered
        # A worked explanation has its own 解： and 答：.
        is_again = state.mode == "explanation" or (state.mode != "label" and _label_of(span) in state.answer_labels)
        score = W.first_answer if is_first else W.same_label_again if is_again else W.second_answer
        misfits = state.mode == "option" and not span.cues & {"key", "empty"} and len(span.body) > 30
        yield score + misfits * W.key_misfits, Move("answer")


def _questions(state: State, span: Span) -> Iterator[tuple[float, Move]]:
    previous = state.asked[-1] if state.asked else None
    is_first = previous is None or previous.heading is not state.heading
    kind = span.type or (state.heading and state.heading.type)
    score = W.choice_question if kind in CHOICES else 0 if kind or span.cues & ASKS else W.untyped_question
    score += (W.answer_due + W.answer_missed * (not state.is_answered)) * (state.has_labels and not is_first)
    score += _leaving_key(state) + (W.question_within_key if state.key > 1 else 0)
    score += (
        W.referred_to
        if state.mode == "material"
        and span.cues & {"refers", "after_passage", "introduces"} == {"refers", "after_passage"}
        else 0
    )
    score += _look_score(span, state.asked[-2:], is_first) if previous else 0
    numbers = [number for number in span.numbers if number.family <= Family.PART]
    for number in numbers:
        yield score + _number_score(state, number, is_first), Move("question", number)
    if all(number.weak for number in numbers):
        is_numbered = previous and not is_first and previous.position > state.unnumbered
        is_plain = not (span.cues & ASKS or kind not in (None, QuestionType.OPEN) or (kind and "name" in span.cues))
        score += W.another_term * bool(previous and not is_first and "term" in span.cues & previous.span.cues)
        is_within = span.index and "after_heading" not in span.cues
        score += (
            W.number_lost
            if is_numbered or is_within
            else W.no_number + W.numbers_ahead * ("numbers_ahead" in span.cues)
        )
        score += W.question_within_answer * bool(is_numbered and state.mode in ("explanation", "answer"))
        yield score + W.unnumbered_statement * is_plain, Move("question")


def _gaps(state: State, span: Span) -> Iterator[tuple[float, Move]]:
    is_first = state.mode != "gap"
    follows = state.number and span.numbers[0].follows(state.number)
    yield W.number_follows if follows else W.number_opens if is_first else W.number_skips, Move("gap", span.numbers[0])


def _look_score(span: Span, recent: tuple[Asked, ...], is_first: bool) -> float:
    look, other = span.look, recent[-1].span.look
    score = (
        W.other_outline if other.outline and look.outline != other.outline else W.same_outline if look.outline else 0
    )
    if (lists := {asked.span.look.listing for asked in recent} - {None}) and not span.index:
        score += W.same_list if look.listing in lists else 0 if is_first else W.other_list
    return score + W.other_look * ((look.bold != other.bold) + (look.coloured != other.coloured)) * (not is_first)


def _number_score(state: State, number: Number, is_first: bool) -> float:
    previous, lost = state.number, state.unnumbered
    score = W.weak_number * number.weak + W.number_of_a_part * (number.family is Family.PART)
    if (
        not is_first
        and lost == state.asked[-1].position
        and number.value != (previous.value if previous else 0) + lost + 1
    ):
        score, is_first = score + W.number_after_none, True
    if previous and not is_first and (number.family, bool(number.chapter)) != (previous.family, bool(previous.chapter)):
        score += W.number_of_other_family
    elif previous and not is_first:
        score += W.number_in_other_style * (number.style != previous.style and previous.style != "gap")
    if previous and (number.follows(previous) or number.value == previous.value + lost + 1):
        return score + W.number_follows
    if number.value == 1:
        opens = is_first or (state.mode == "material" and state.key)
        return score + (W.number_opens if opens else W.number_skips if state.mode == "material" else W.number_restarts)
    if not previous:
        return score + (0 if state.heading or number.value == lost + 1 else W.number_skips)
    return score + (W.number_skips if 0 <= number.value - previous.value <= MAX_SKIP else W.number_astray)


def _headings(state: State, span: Span) -> Iterator[tuple[float, Move]]:
    score = _leaving_key(state) + (0 if state.key > 1 else _closing_section(state, span))
    score += W.first_heading_late if state.asked and not state.heading else 0
    if number := _numeral(span):
        previous = state.numerals[number.family]
        opens = number.value == 1 and (not previous or state.mode in ("heading", "instruction"))
        follows = opens or (previous and number.follows(previous))
        score += W.numeral_follows if follows else W.numeral_restarts if number.value == 1 else W.numeral_astray
    yield score, Move("heading")


def _closing_section(state: State, following: Span | None = None) -> float:
    if not (heading := state.heading):
        return 0
    count = state.asked[-1].position if state.asked and state.asked[-1].heading is heading else 0
    if not count:
        families = [number.family for span in (heading, following) if span and (number := _numeral(span))]
        return W.empty_section if not following or len(set(families)) < len(families) else 0
    stated = _stated_count(heading.line.text)
    return 0 if not stated else W.count_as_stated if count == stated else W.count_not_as_stated


_stated_count = lru_cache(maxsize=256)(stated_count)
_name_of = lru_cache(maxsize=256)(name_of)


def _leaving_key(state: State) -> float:
    return W.key_stops_short if state.key and state.turn < len(state.asked) else 0


def _key_titles(state: State, span: Span) -> Iterator[tuple[float, Move]]:
    """A label heads a key only over several questions' answers, and a title over at least one."""
    if state.asked:
        has_few = state.waiting.bit_count() < 2 if span.label else not (state.waiting or state.bare)
        score = has_few * W.key_for_one * (1 if span.label in (None, Part.ANSWER) else 2)
        score += (W.answer_due + W.answer_missed) * bool(state.has_labels and span.label)
        yield score + (0 if state.key or span.label else _closing_section(state)), Move("key_title")


def _key_headings(state: State, span: Span) -> Iterator[tuple[float, Move]]:
    """One for each section that the heading may stand for, from the key's turn on."""
    if state.key:
        yield W.unmatched_heading, Move("key_heading", target=state.turn)
    index = max(state.turn, 0) if state.key and state.mode != "key_title" else max(_first(state.waiting, 0), 0)
    index -= state.asked[index].position - 1 if state.mode == "key_title" and index < len(state.asked) else 0
    own, sections = _numeral(span), 0
    for at in range(index, len(state.asked)):
        asked = state.asked[at]
        if asked.position > 1 or not (heading := asked.heading):
            continue
        theirs = _numeral(heading)
        same_name = _name_of(span.line.text) == _name_of(heading.line.text) != "" or span.type == heading.type != None  # noqa: E711
        same_numeral = bool(own and theirs and own[:2] == theirs[:2])
        if same_name or same_numeral:
            score = (
                W.same_name * same_name + W.same_numeral * (same_numeral and not same_name) + same_numeral * same_name
            )
            score += W.other_type * bool(span.type and heading.type and span.type != heading.type and not same_name)
            score += 0 if state.key else W.untitled_key + _closing_section(state)
            yield (
                score + W.entry_for_answered * (not state.waiting >> at & 1) - sections / 10,
                Move("key_heading", target=at),
            )
        if (sections := sections + 1) == SECTIONS_AHEAD:
            break


def _entries(state: State, span: Span) -> Iterator[tuple[float, Move]]:
    """A key's entry for a question, which may start with that question's stem again."""
    start = 0 if state.key else W.untitled_key
    numbers = [number for number in span.numbers if number.family <= Family.PART]
    if (
        state.key > 1
        and not numbers
        and 0 <= state.turn < len(state.asked)
        and _is_twin(span, None, state.asked[state.turn])
    ):
        yield W.entry_in_turn + W.stem_again, Move("twin", None, state.turn)
    for number in numbers:
        style = W.entry_in_other_style * bool(state.entry and number.style != state.entry.style)
        score = start + style + W.weak_number * (number.weak and not span.index)
        for target, in_turn in _targets(state, number).items():
            asked = state.asked[target]
            is_other = number.family is not (asked.number.family if asked.number else Family.PLAIN)
            if is_other and (state.part or not in_turn or (state.entry and state.entry.family is not number.family)):
                continue
            total = score + (W.entry_in_turn if in_turn else W.entry_out_of_turn) + W.entry_of_other_family * is_other
            is_waiting = state.waiting >> target & 1
            if span.label is Part.EXPLANATION:
                yield W.entry_in_turn, Move("remark", number, target)
            elif state.key > 1 and _is_twin(span, number, asked):
                yield total + W.stem_again - fit_of(span)["entry"], Move("twin", number, target)
            elif is_waiting or state.key:
                total += _key_fit(state, span, target) + (W.first_answer if span.label else 0)
                yield (
                    total + (0 if is_waiting else W.entry_for_answered),
                    Move("entry" if is_waiting else "remark", number, target),
                )
        if "in_grid" in span.cues or (
            state.entry and not style and number.follows(state.entry) and number.family is Family.PLAIN
        ):
            yield score + W.entry_for_none, Move("entry", number)


def _targets(state: State, number: Number) -> dict[int, bool]:
    """The questions that an entry with this number may be for, each with whether it is its turn."""
    turn, labels, label = state.turn if state.key else _first(state.waiting, 0), state.labels, number.label
    opens = state.mode == "key_title" or not state.key
    found: dict[int, bool] = {}
    if state.mode != "key_heading" and label in labels[: state.current + 1]:
        latest = state.current - labels[state.current :: -1].index(label)
        found[latest] = latest == state.current + 1 or (opens and not (latest and state.waiting >> latest - 1 & 1))
        found[latest] |= opens and state.asked[latest].position == 1
    if 0 <= turn < len(labels):
        if label in labels[turn:]:
            found[labels.index(label, turn)] = opens or found.get(labels.index(label, turn), False)
        # A key may count from 1 where the paper's numbers run on, and the other way round.
        counts_on = state.entry and number.follows(state.entry) and label not in labels[turn : turn + MAX_SKIP]
        is_position = number.value == state.asked[turn].position and (
            state.entry or opens or state.mode == "key_heading"
        )
        if label == labels[turn] or counts_on or (is_position and not found.get(turn + number.value - 1)):
            found[turn] = True
    return found


def _key_fit(state: State, span: Span, target: int) -> float:
    asked = state.asked[target]
    is_choice = state.choices >> target & 1 or asked.type in (*CHOICES, QuestionType.TRUE_FALSE)
    score = (
        W.key_misfits / 2
        if asked.span.cues & {"key_in_stem", "underlined"} and asked.type is not QuestionType.OPEN
        else 0
    )
    if "key" in span.cues:
        return score + (W.key_fits if is_choice or asked.type is not QuestionType.OPEN else 0)
    return score + (W.key_misfits if is_choice and "empty" not in span.cues else 0)


def _is_twin(span: Span, number: Number | None, asked: Asked) -> bool:
    """Whether it is the question again, perhaps with its key written in."""
    first, second = _stem_words(asked.span.after(asked.number)), _stem_words(span.after(number))
    pairs = [first[at : at + 2] for at in range(len(first) - 1)] or [first]
    may_grow = "blank" in asked.span.cues and asked.type not in (*CHOICES, QuestionType.TRUE_FALSE)
    is_alike = bool(first) and (may_grow or len(second) <= len(first) + 4)
    return is_alike and sum(pair in second for pair in pairs) >= 0.7 * len(pairs)


@lru_cache(maxsize=1024)
def _stem_words(text: str) -> str:
    return bare_words(re.sub(r"[(（][^()（）]{0,12}[)）]", "", text[:200]))


_SCORERS = {
    "question": _questions,
    "gap": _gaps,
    "heading": _headings,
    "labelled": _labelled,
    "key_title": _key_titles,
    "key_heading": _key_headings,
    "entry": _entries,
}
