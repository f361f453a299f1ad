"""The cheapest way to give a student's lines to the questions, by beam search. Whatever is unusual has a cost."""

import re
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from grading_site.files.responses.documents.clues import SHORT_LINE, Clues, Outline
from grading_site.files.responses.documents.lines import Line
from grading_site.files.responses.documents.stems import TELLING_CHARS
from grading_site.outline import counted_questions
from termsim_engine.scoring.rubric import QuestionType

SLIGHT, UNUSUAL, RARE, ODD = 1, 2, 3, 5
"""A reading is in doubt where it takes an odd step, and where it differs from one that costs less than MARGIN more."""
MARGIN = 4
BEAM, BEAM_COST = 16, 12
# These two stand for the style of the last label, after a heading and after an answer that had none.
_HEADING, _NO_LABEL = "#", "-"


class Span(NamedTuple):
    """An answer, which opens in the `line` with that index."""

    line: int
    start: int
    end: int | None = None


class Reading(NamedTuple):
    cost: float
    spans: dict[int, Span]
    doubts: frozenset[int] = frozenset()


class _State(NamedTuple):
    """The question being answered, if any, with its label's style and number, and the last item of each list in it."""

    at: int | None = None
    expected: int = 0
    answered: frozenset[int] = frozenset()
    style: str = ""
    number: int = 0
    lists: frozenset[tuple[str, int]] = frozenset()

    def closing(self) -> float:
        """A list does not end at its first item."""
        return MARGIN * sum(item == 1 for _style, item in self.lists)


_Step = tuple[float, _State, int | None]
"""Its cost, the state after it, and, if it ends the answer so far, where the next begins."""


def best_reading(outline: Outline, lines: Sequence[Line], clues: Sequence[Clues]) -> Reading:
    beam = {_State(): Reading(0, {})}
    for index, (line, clue) in enumerate(zip(lines, clues, strict=True)):
        longer, limit = dict[_State, Reading](), inf
        for state, (so_far, before, doubts) in beam.items():
            for step, new, start in _steps(outline, state, line, clue):
                cost = so_far + step + (0 if start is None else state.closing())
                if new.at is not None and new.at not in clue.above:
                    cost += clue.misfits[new.at] + RARE * (line.is_pick and not outline.questions[new.at][0].is_picked)
                if cost > (limit := min(limit, cost + BEAM_COST)):
                    continue
                spans = before
                if start is not None:
                    spans = before | ({} if state.at is None else {state.at: before[state.at]._replace(end=line.start)})
                    spans |= {} if new.at is None else {new.at: Span(index, start)}
                odd = {new.expected if at is None else at for at in (state.at, new.at) if step >= ODD}
                longer[new] = _better(Reading(cost, spans, doubts | odd), longer.get(new))
        cheapest = sorted(longer.items(), key=lambda each: each[1].cost)[:BEAM]
        beam = {state: reading for state, reading in cheapest if reading.cost <= limit}
    ended = (reading._replace(cost=reading.cost + _ending(outline, state)) for state, reading in beam.items())
    best, *others = sorted(ended, key=lambda reading: reading.cost)
    for other in others:
        best = _better(best, other)
    # A stray line below the last heading is in doubt for the last question.
    return best._replace(doubts=frozenset(min(at, len(outline.numbers) - 1) for at in best.doubts))


def _better(one: Reading, other: Reading | None) -> Reading:
    if other is None:
        return one
    best, rival = (one, other) if one.cost <= other.cost else (other, one)
    differences = best.spans.items() ^ rival.spans.items() if rival.cost - best.cost < MARGIN else ()
    return best._replace(doubts=best.doubts | {at for at, _span in differences})


def _ending(outline: Outline, state: _State) -> float:
    """One who skips a question may as well skip more."""
    answered = {id(outline.firsts[at]) for at in state.answered}
    skipped = {*map(id, counted_questions(outline.firsts, lambda question: id(question) in answered))} - answered
    return state.closing() + SLIGHT * len(skipped) + UNUSUAL * bool(skipped)


def _steps(outline: Outline, state: _State, line: Line, clues: Clues) -> Iterator[_Step]:
    """A line is the paper's own, or goes on with an answer, or stands above them all, or starts one."""
    questions, expected = outline.questions, state.expected
    waiting = (questions[at][0] for at in line.copies if at not in state.answered and at != state.at)
    passed_over = max((ODD if len(stem.letters) >= TELLING_CHARS else RARE for stem in waiting), default=0)
    below = min(clues.above - state.answered, key=lambda at: (at < expected, at), default=None)
    if is_printed := clues.is_heading or (below is not None and state.at not in clues.above):
        new = _State(None, expected if below is None else below, state.answered, _HEADING, state.number)
        yield RARE * (new.expected < expected), new, line.start
    if state.at is not None:
        cost, new = _going_on(outline, state, state.at, line)
        yield cost + passed_over + MARGIN * is_printed, new, None
    elif not is_printed:
        yield _leaving_out(state, line, clues) + passed_over, state, None
    numbered = [at for at, number in enumerate(outline.numbers) if line.number == number]
    numbered += [at for at, ordinal in outline.ordinals.items() if line.number == ordinal > 0]
    for at in {*line.copies, *numbered, *clues.likely, expected, expected + 1} - state.answered - {state.at}:
        may_quote = state.at in clues.above or (line.number and at < len(questions) and len(questions[at]) == 1)
        if at < len(questions) and (at not in clues.above or (may_quote and not clues.is_heading)):
            jump = 0 if at == expected else SLIGHT if at > expected else RARE
            leaves_section = any(min(at, expected) < first <= max(at, expected) for first in outline.names)
            jump += RARE * (state.style == _HEADING and leaves_section)
            for cost, new, start in _starting(outline, state, at, line, clues):
                yield cost + jump + passed_over * (at not in line.copies) + RARE * clues.is_heading, new, start


def _leaving_out(state: _State, line: Line, clues: Clues) -> float:
    """Above the first answer there may be a title, a greeting or instructions."""
    if state.answered or line.is_pick:
        return ODD * bool(line.own or line.style)
    if line.style and not line.is_weak:
        return UNUSUAL if clues.is_common else ODD
    if clues.is_title or clues.is_aside or clues.is_common:
        return 0
    return ODD - 0.5 * (len(line.own) <= SHORT_LINE)


def _starting(outline: Outline, state: _State, at: int, line: Line, clues: Clues) -> Iterator[_Step]:
    """At its copied stem; at its label; or with none, so that a number there is the answer's own."""
    stem, is_compound = outline.questions[at][0], len(outline.questions[at]) > 1
    is_enclosed = line.style.startswith(("(0)", "①"))
    is_label = bool(line.style) and not (is_compound and is_enclosed)
    is_section = line.style.startswith("一") and line.number == outline.ordinals.get(at)
    # A student may count on where the paper starts again, and the other way round.
    counts = (line.number == state.number + 1 and at == state.expected) or (line.number == 1 and at in outline.names)
    wrong = 0 if is_section or line.number in (0, outline.numbers[at]) else SLIGHT if counts else ODD
    expected = next(later for later in range(at + 1, len(outline.numbers) + 1) if later not in state.answered)
    bare = _State(at, expected, state.answered, _NO_LABEL, state.number)
    new = bare._replace(style=line.style, number=line.number) if is_label else bare
    new = new._replace(answered=state.answered | {at}) if line.own else new
    if copy := line.copies.get(at):
        start = copy.end if not is_compound else line.body if is_label else line.start
        yield min(wrong, UNUSUAL) * is_label, new, start
        return
    shape = UNUSUAL * (stem.is_picked and bool(line.own) and not line.is_pick)
    if is_label and not (line.is_weak and wrong == ODD):
        if state.at is None or is_section or line.style == state.style:
            style = SLIGHT * (line.style != state.style and (is_enclosed or not line.number))
        else:
            style = ODD if not line.number else SLIGHT if _is_like(line.style, state.style) else UNUSUAL
            style += RARE * ((line.style, line.number - 1) in state.lists)
        inline = UNUSUAL * (line.is_inline and not line.is_pick and state.at is not None)
        yield wrong + style + shape + inline + SLIGHT * line.is_weak, new, line.body
    is_due = state.style == _HEADING or (line.is_pick and stem.is_picked and state.style in ("", _NO_LABEL))
    if (not line.style or line.is_weak or (line.number == 1 and not line.is_pick)) and (is_due or not line.is_inline):
        is_likely = not state.style or (is_compound and is_enclosed)
        unlabelled = SLIGHT / 2 if is_due else UNUSUAL if state.style == _NO_LABEL else RARE if is_likely else ODD
        is_not_prose = (line.is_weak and state.number > 0 and not wrong) or (clues.is_title and not state.answered)
        cost, new = _going_on(outline, bare, at, line)
        yield unlabelled + cost + shape + ODD * is_not_prose, new, line.start


def _going_on(outline: Outline, state: _State, at: int, line: Line) -> tuple[float, _State]:
    """A number within an answer is an item of a list, or else a stray."""
    stem, is_compound, is_answered = outline.questions[at][0], len(outline.questions[at]) > 1, at in state.answered
    cost, is_like, is_named = 0.0, _is_like(line.style, state.style), re.search("第.题", line.style)
    is_item = (line.style, line.number - 1) in state.lists or (line.number == 1 and not (line.is_weak or is_named))
    if not line.number:
        cost = MARGIN * (is_like and is_answered)
    elif is_compound and is_like and line.number == state.number:
        pass  # As in 21(1), then 21(2).
    elif is_item:
        cost = UNUSUAL * (not (line.own or line.copies)) + 1.5 * (line.number == 1 and line.style == state.style)
        lists = {each for each in state.lists if each[0] != line.style} | {(line.style, line.number)}
        state = state._replace(lists=frozenset(lists))
    elif not line.is_weak:
        cost = SLIGHT if not (is_like or is_named or line.style == "一、") else RARE if line.is_inline else ODD
    is_second_pick = line.is_pick and is_answered and stem.is_picked and stem.question.type is not QuestionType.MULTIPLE
    is_late_stem = at in line.copies and len(stem.letters) >= TELLING_CHARS
    if not is_answered and (line.is_pick if stem.is_picked and not is_compound else line.own):
        state = state._replace(answered=state.answered | {at})
    return cost + ODD * ((is_second_pick or is_late_stem) and not is_compound), state


def _is_like(style: str, other: str) -> bool:
    both = {style.removesuffix("答"), other.removesuffix("答")}
    return bool(style) and (len(both) == 1 or both <= {"0.", "0、", "0:"})
