"""The best reading of a whole document, by beam search, and how far each piece's next best reading lies behind."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import inf
from operator import itemgetter
from typing import NamedTuple

from grading_site.files.limits import MAX_QUESTIONS
from grading_site.files.papers.drafts import too_many_questions
from grading_site.files.papers.prose.cues import Span
from grading_site.files.papers.prose.moves import Habits, ending, fit_of, moves
from grading_site.files.papers.prose.numbers import Family, Number
from grading_site.files.papers.prose.state import FUTURE, KEY_FILE, ROLE_OF, STARTS, Move, State, after
from grading_site.files.values import Correction, Role

BEAM_WIDTH = 16
BEAM_DEPTH = 13
RIVAL_PIECES = 60
MAX_CORRECTION_COST = 3


@dataclass(slots=True)
class Step:
    """How one piece is read. `question` is the first piece of the question that it belongs to."""

    span: Span
    kind: str
    number: Number | None
    question: Span | None
    mode: str
    in_key: bool
    margin: float = inf

    @property
    def role(self) -> Role:
        return ROLE_OF[self.kind]


class _Node(NamedTuple):
    score: float
    state: State
    move: Move | None
    parent: "_Node | None"
    rivals: list["_Node"]
    """The best reading that came to the same state and lost, if any did."""


def best_reading(spans: Sequence[Span], rules: Mapping[Span, Correction], answers_start: int) -> list[Step]:
    """Whether unlabelled lines are answers is the whole document's habit, so a reading that finds any is done again."""
    fits = [fit_of(span) for span in spans]
    steps = _search(spans, fits, rules, answers_start, Habits())
    bare = {step.question for step in steps if step.mode == "bare"}
    if not bare:
        return steps
    keyed = frozenset(step.question for step in steps if step.in_key and step.role is not Role.HEADING)
    answered = {step.question for step in steps if step.role is Role.ANSWER}
    unanswered = {s.span for s in steps if s.kind == "question" and not s.span.cues & {"key_in_stem", "underlined"}}
    labelled = {step.question for step in steps if step.mode == "answer"}
    count = len(bare - keyed)
    habit = False if count < len(unanswered - answered) else True if 2 * count >= len(labelled) else None
    return _search(spans, fits, rules, answers_start, Habits(habit, keyed))


def _search(
    spans: Sequence[Span],
    fits: Sequence[dict[str, float]],
    rules: Mapping[Span, Correction],
    answers_start: int,
    habits: Habits,
) -> list[Step]:
    beam = [_Node(0, State(), None, None, [])]
    for span, fit in zip(spans, fits, strict=True):
        tried = []
        for node in beam:
            state, total = node.state, node.score
            if span.start == (answers_start, 0):
                # The file of answers is a key, whatever it starts with.
                total += ending(state)
                state = after(state._replace(key=0), span, Move("key_title"))._replace(key=KEY_FILE)
            allowed = _allowed(state, span, fit, habits, rules.get(span))
            tried += [(total + score, node, state, move) for score, move in allowed]
        tried.sort(key=itemgetter(0), reverse=True)
        kept: dict[tuple[object, ...], _Node] = {}
        for score, parent, state, move in tried:
            if score < tried[0][0] - BEAM_DEPTH or len(kept) == BEAM_WIDTH:
                break
            node = _Node(score, after(state, span, move), move, parent, [])
            if (winner := kept.setdefault(node.state[:FUTURE], node)) is not node and len(winner.rivals) < 2:
                winner.rivals.append(node)
        beam = list(kept.values())
        if len(beam[0].state.asked) > MAX_QUESTIONS:
            raise too_many_questions()
    best, *others = sorted(
        (node._replace(score=node.score + ending(node.state)) for node in beam), key=lambda n: -n.score
    )
    return _steps(spans, best._replace(rivals=best.rivals + others))


def _allowed(
    state: State, span: Span, fit: dict[str, float], habits: Habits, rule: Correction | None
) -> list[tuple[float, Move]]:
    if state.key == KEY_FILE:
        fit = {kind: score for kind, score in fit.items() if kind not in ("heading", "material", *STARTS)}
    if rule is None:
        return list(moves(state, span, fit, habits, -BEAM_DEPTH)) or list(moves(state, span, fit, habits, -inf))
    if rule.key_of:
        target = bisect_right(state.asked, rule.key_of, key=lambda asked: asked.span.start) - 1
        number = next((number for number in span.question_numbers if not number.weak), None)
        return [(0, Move("entry", number, target if target >= 0 and rule.key_of < span.start else None))]
    every = dict.fromkeys(("heading", "key_heading", "question"), 0.0) | fit
    obeying = [each for each in moves(state, span, every, habits, -inf) if _obeys(state, span, each[1], rule)]
    # An unlikely role that was ordered must cost little, or the lines around it would be misread to save the cost.
    refund = max(-max((score for score, _move in obeying), default=0) - MAX_CORRECTION_COST, 0)
    return [(score + refund, move) for score, move in obeying] or [(0, Move("furniture"))]


def _obeys(state: State, span: Span, move: Move, rule: Correction) -> bool:
    starts = move.kind in STARTS
    if rule.starts and is_part(span) and state.section_size:
        numbered = state.asked[-1].number
        starts = starts if numbered and numbered.family is Family.PART else move.kind == "stem"
    return rule.role in (None, ROLE_OF[move.kind]) and rule.starts in (None, starts)


def is_part(span: Span) -> bool:
    return any(number.family in (Family.PART, Family.CIRCLED) for number in span.numbers)


def _steps(spans: Sequence[Span], last: _Node) -> list[Step]:
    path = list(_back_from(last))[::-1]
    steps = [_step(span, node) for span, node in zip(spans, path, strict=True)]
    for place, node in enumerate(path):
        for rival in node.rivals:
            for at, other in zip(range(place, max(place - RIVAL_PIECES, -1), -1), _back_from(rival), strict=False):
                if other is path[at]:
                    break
                mine, theirs = steps[at], _step(spans[at], other)
                if (mine.role, mine.question) != (theirs.role, theirs.question):
                    mine.margin = min(mine.margin, node.score - rival.score)
    return steps


def _back_from(node: _Node) -> Iterator[_Node]:
    while node.parent:
        yield node
        node = node.parent


def _step(span: Span, node: _Node) -> Step:
    state, move = node.state, node.move or Move("furniture")
    index = state.turn if state.mode == "key_heading" else state.current
    is_stray = move.kind == "entry" and move.target is None
    is_own = ROLE_OF[move.kind] in (Role.STEM, Role.OPTION, Role.ANSWER, Role.EXPLANATION) or move.kind == "attempt"
    has_one = (is_own or state.mode == "key_heading") and 0 <= index < len(state.asked) and not is_stray
    return Step(span, move.kind, move.number, state.asked[index].span if has_one else None, state.mode, state.key > 0)


def text_of(steps: Iterable[Step], words: Callable[[Step], str] = lambda step: step.span.text) -> str:
    """Pieces of one line are joined as they stood, and lines that have words are joined by line breaks."""
    lines = ("".join(map(words, group)) for _place, group in groupby(steps, lambda step: step.span.line.place))
    return "\n".join(line.rstrip() for line in lines if line.strip())
