"""The moves that a reading can make at a piece, and what each scores. Those within a key are in `key_moves`."""

from collections.abc import Iterator
from typing import NamedTuple

from grading_site.files.papers.drafts import CHOICES
from grading_site.files.papers.prose import key_moves
from grading_site.files.papers.prose.cues import ASKS, Span
from grading_site.files.papers.prose.key_moves import Scored, closing_section, leaving_key
from grading_site.files.papers.prose.labels import Part
from grading_site.files.papers.prose.numbers import Family, Number
from grading_site.files.papers.prose.state import FULL_KEY, KEY_MODES, Move, State, continues
from grading_site.files.papers.prose.weights import AFTER, CUES, WEIGHTS, weigh
from termsim_engine.scoring.rubric import QuestionType

MAX_SKIP = 3

_OPEN = (None, QuestionType.OPEN)


class Habits(NamedTuple):
    """What a first reading of the whole document found out."""

    unlabelled: bool | None = None  # true if many questions have an unlabelled answer, false if more have none at all
    keyed: frozenset[Span | None] = frozenset()  # the questions that have an entry in a key


def fit_of(span: Span) -> dict[str, float]:
    """The piece's possible moves, and what its own cues say of each."""
    fit = dict(CUES["any"])
    for cue in span.cues:
        for kind, weight in CUES.get(cue, {}).items():
            fit[kind] = fit.get(kind, 0) + weight
    fit |= {"key_heading": fit["heading"], "attempt": fit["answer"]}
    impossible = () if span.cues & {"heading", "numeral", "subtitle", "outline"} else ("heading", "key_heading")
    return {k: v for k, v in fit.items() if k not in impossible and (k != "title" or "after_heading" in span.cues)}


def moves(state: State, span: Span, fit: dict[str, float], habits: Habits, floor: float) -> Iterator[Scored]:
    """Those that are worth trying: the piece's cues and the piece before it give them more than `floor`."""
    costs, text = AFTER[state.mode], state.text
    changes_line = span.index and "after_heading" not in span.cues and not span.line.cells
    for kind, score in fit.items():
        if span.index and kind == text:
            score += max(costs.get(kind, 0), 0)
        elif kind not in ("furniture", "field") and not (kind == "stem" and state.part and state.is_next_part(span)):
            score += costs.get(kind, WEIGHTS["unlikely"])
            if changes_line and kind in ("stem", "material", "instruction", "explanation", "heading"):
                score += WEIGHTS["change_within_line"]
        if kind == "material" and text != kind and not state.has_material:
            score += fit.get("new_material", 0)
        if score < floor or kind == "new_material":
            continue
        if kind in _SCORERS:
            yield from ((score + more, move) for more, move in _SCORERS[kind](state, span))
        else:
            yield score + _text_score(kind, state, span, habits), Move(kind)


def ending(state: State) -> float:
    """What it scores to end the document here."""
    return leaving_key(state) if state.key else closing_section(state) + AFTER[state.mode].get("heading", 0)


def _text_score(kind: str, state: State, span: Span, habits: Habits) -> float:
    """Of a move that starts no question, section or entry."""
    cues, is_reprinted = span.cues, state.is_reprinted(span)
    if kind in ("furniture", "field", "title"):
        return (
            weigh(line_again=is_reprinted, rest_of_line_again=is_reprinted and span.index) if kind == "furniture" else 0
        )
    is_next = kind == "stem" and state.is_next_part(span)
    item = WEIGHTS["item_follows"] if is_next else _item_score(state if state.text == kind else State(), span)
    if kind == "instruction":
        may_be_note = "exam_talk" in cues or (state.mode == "front" and "leads_in" not in cues)
        return item + weigh(numbered_note="opens_with_number" in cues and not may_be_note)
    if kind not in ("stem", "option", "answer") or state.current < 0:
        return item + weigh(unlikely=kind not in (state.text, "material") and state.current < 0)
    asked = state.asked[state.current]
    if kind == "answer":
        if state.key or state.text not in ("stem", "option") or "key" in cues:
            part = span.number(Family.PART) if item > 0 and span.first_seen == span.place - span.index else None
            is_part = part and state.part and part.value <= state.part.value
            return item + weigh(item_answers_part=is_part, answer_again=is_reprinted)
        if state.mode == "option" or asked.type not in _OPEN:
            return item + WEIGHTS["unlabelled_answer_to_choice"]
        has_asked = state.mode == "asked" and asked.span.cues & {"question_mark", "command"}
        is_reply = has_asked and "sentence" in cues and not (cues | asked.span.cues) & {"leads_in", "task", "blank"}
        return item + weigh(
            unlabelled_and_keyed=asked.span in habits.keyed,
            unlabelled_against_habit=habits.unlabelled is False and not is_reply,
            unlabelled_after_leading=habits.unlabelled and state.mode == "leading",
        )
    is_open = asked.type in _OPEN and not asked.span.cues & {"blank", "key_in_stem"}
    if is_open and asked.span not in habits.keyed and "wraps" not in cues and not (span.index and cues & ASKS):
        is_whole = asked.span.look.outline or (habits.unlabelled and "question_mark" in asked.span.cues)
        is_whole = is_whole and habits.unlabelled is not False and "question_mark" not in cues
        item += weigh(stem_against_habit=habits.unlabelled, stem_after_asking=is_whole)
    if kind == "option":
        return item + _option_score(state, span, asked.type)
    is_statement = asked.type in (QuestionType.TRUE_FALSE, QuestionType.BLANK) and not (asked.number or span.index)
    return item + weigh(
        stem_again=is_reprinted, new_stem_in_key=state.key and not is_reprinted, line_after_statement=is_statement
    )


def _item_score(state: State, span: Span) -> float:
    """For its number, if that is one of a list within the present text."""
    if not (item := span.item):
        return 0
    if (previous := state.items[item.family]) and item.follows(previous):
        return weigh(item_follows=True, item_in_other_style=item.style != previous.style)
    return 0 if item.weak else WEIGHTS["item_opens" if item.value == 1 else "item_astray"]


def _option_score(state: State, span: Span, kind: QuestionType | None) -> float:
    letter, is_first, has_letters = span.number(Family.LETTER), state.mode != "option", state.items[Family.LETTER]
    if not letter:
        is_closed = kind in CHOICES or (kind is QuestionType.TRUE_FALSE and len(span.text) < 12)
        is_listed = is_closed and "name" in span.cues and not (span.index or span.numbers or has_letters)
        return weigh(unlettered_option=is_listed, option_without_letter=is_first and not is_listed)
    return weigh(
        first_option=is_first and letter.value == 1,
        options_of_choice=is_first and kind in CHOICES,
        option_of_open_question=kind in (QuestionType.OPEN, QuestionType.BLANK),
        option_restarts=not is_first and (letter.value == 1 or not has_letters),
    )


def _labelled(state: State, span: Span) -> Iterator[Scored]:
    if state.current < 0 and state.mode not in KEY_MODES:
        return
    if span.label is not Part.ANSWER:
        kind = "attempt" if span.label is Part.ATTEMPT else "answer" if span.label is Part.MARKING else "explanation"
        yield weigh(item_astray=span.numbers), Move(kind)
        return
    is_first = state.mode in KEY_MODES or not state.is_answered
    # A worked explanation has its own 解： and 答：.
    is_again = state.mode == "explanation" or (state.mode != "label" and span.label_text in state.answer_labels)
    score = WEIGHTS["first_answer" if is_first else "same_label_again" if is_again else "second_answer"]
    misfits = state.mode == "option" and not span.cues & {"key", "empty"} and len(span.body) > 30
    yield score + weigh(key_misfits=misfits), Move("answer")


def _questions(state: State, span: Span) -> Iterator[Scored]:
    cues, count, kind = span.cues, state.section_size, state.type_at(span)
    score = leaving_key(state) + _look_score(state, span)
    score += weigh(
        choice_question=kind in CHOICES,
        untyped_question=not (kind or cues & ASKS),
        answer_due=count and state.has_labels,
        answer_missed=count and state.has_labels and not state.is_answered,
        question_within_key=state.key >= FULL_KEY,
        referred_to=state.mode == "material" and {"refers", "after_passage"} <= cues and "introduces" not in cues,
    )
    numbers = span.question_numbers
    yield from ((score + _number_score(state, span, number), Move("question", number)) for number in numbers)
    if all(number.weak for number in numbers):
        is_numbered = count > state.unnumbered
        is_lost = is_numbered or (span.index and "after_heading" not in cues)
        score += weigh(
            number_lost=is_lost,
            no_number=not is_lost,
            numbers_ahead=not is_lost and "numbers_ahead" in cues,
            question_within_answer=is_numbered and state.mode in ("explanation", "answer"),
            unnumbered_statement=not cues & ASKS and kind in _OPEN and not (kind and "name" in cues),
            another_term=count and "term" in cues & state.asked[-1].span.cues,
            unnumbered_after_material=state.mode == "material",
            question_within_sentence="wraps" in cues,
        )
        yield score, Move("question")


def _look_score(state: State, span: Span) -> float:
    if not state.asked:
        return 0
    look, other = span.look, state.asked[-1].span.look
    lists = set() if span.index else {asked.span.look.listing for asked in state.asked[-2:]} - {None}
    return weigh(
        other_outline=other.outline and look.outline != other.outline,
        same_outline=look.outline and other.outline in ("", look.outline),
        same_list=look.listing in lists,
        other_list=state.section_size and lists and look.listing not in lists,
        other_weight=state.section_size and look.bold != other.bold,
        other_colour=state.section_size and look.coloured != other.coloured,
    )


def _number_score(state: State, span: Span, number: Number) -> float:
    previous, count = state.number, state.section_size
    # Questions with no number may have lost theirs.
    makes_up = number.value == (previous.value if previous else 0) + state.unnumbered + 1
    after_none = 0 < count == state.unnumbered and not makes_up
    score = weigh(weak_number=number.weak, number_of_a_part=number.family is Family.PART, number_after_none=after_none)
    if previous and count and not after_none:
        is_other = (number.family, bool(number.chapter)) != (previous.family, bool(previous.chapter))
        score += weigh(
            number_of_other_family=is_other,
            number_in_other_style=not is_other and previous.style not in (number.style, "gap"),
        )
    if previous and (number.follows(previous) or makes_up) and (count or number.family <= previous.family):
        return score + WEIGHTS["number_follows"]
    if number.value == 1:
        opens = not count or after_none or "after_chapter" in span.cues or (state.mode == "material" and state.key)
        return (
            score
            + WEIGHTS["number_opens" if opens else "number_skips" if state.mode == "material" else "number_restarts"]
        )
    if not previous:
        return score + weigh(number_skips=not (state.heading or makes_up))
    skips = number.family is previous.family and 0 <= number.value - previous.value <= MAX_SKIP
    return score + WEIGHTS["number_skips" if skips else "number_astray"]


def _gaps(state: State, span: Span) -> Iterator[Scored]:
    """The numbered gaps of a passage are questions, but not those in a question's own text."""
    number, last = span.numbers[0], len(state.asked) - 1
    if not (
        state.section_size
        and "gap" not in state.asked[last].span.cues
        and (state.waiting & ~state.choices | state.bare) >> last
    ):
        follows = state.number and number.follows(state.number)
        name = "number_follows" if follows else "number_skips" if state.mode == "gap" else "number_opens"
        yield WEIGHTS[name], Move("gap", number)


def _headings(state: State, span: Span) -> Iterator[Scored]:
    score = leaving_key(state) + (0 if state.key >= FULL_KEY else closing_section(state, span))
    if numeral := span.numeral:
        opens = numeral.value == 1 and (not state.numerals[numeral.family] or state.mode in ("heading", "instruction"))
        follows = opens or continues(state.numerals, numeral)
        score += weigh(numeral_follows=follows, numeral_astray=not follows and numeral.value != 1)
    yield score + weigh(first_heading_late=state.asked and not state.heading), Move("heading")


_SCORERS = {
    "question": _questions,
    "gap": _gaps,
    "heading": _headings,
    "labelled": _labelled,
    "key_title": key_moves.titles,
    "key_heading": key_moves.headings,
    "entry": key_moves.entries,
}
