"""A question's slots are its options or its blanks. Answers name them by position, and so must follow an edit."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from grading_site.exams.types import kind_of
from termsim_engine.scoring.rubric import Question

Moves = list[int | None]
"""For each slot before an edit, its index afterwards, or None if it was removed."""

_LEAST_LIKENESS = 0.5
_COMPARED_CHARS = 100


def slots(spec: Question) -> list[str]:
    return kind_of(spec.type).slots(spec)


def stays(moves: Moves) -> bool:
    return moves == list(range(len(moves)))


def match_slots(old: Sequence[str], new: Sequence[str]) -> Moves:
    """Pair equal texts first, then similar ones, and then what was rewritten where it stood."""
    moves: Moves = [None] * len(old)

    def pair(candidates: Iterable[tuple[int, int]]) -> None:
        for was, now in candidates:
            if moves[was] is None and now < len(new) and now not in moves:
                moves[was] = now

    def likeness(both: tuple[int, int]) -> float:
        return SequenceMatcher(None, old[both[0]][-_COMPARED_CHARS:], new[both[1]][-_COMPARED_CHARS:]).ratio()

    pairs = sorted(((a, b) for a in range(len(old)) for b in range(len(new))), key=lambda both: both[0] != both[1])
    pair((was, now) for was, now in pairs if old[was] == new[now])
    if len(old) != len(new) or any(now not in (was, None) for was, now in enumerate(moves)):
        scored = {both: likeness(both) for both in pairs if moves[both[0]] is None and both[1] not in moves}
        pair(both for both in sorted(scored, key=lambda both: -scored[both]) if scored[both] >= _LEAST_LIKENESS)
    for was in range(len(old)):
        before = max((now for now in moves[:was] if now is not None), default=-1)
        pair([(was, before + 1)])
    return moves


def follow(question_type: str, text: str, history: Iterable[Moves], options: Sequence[str] = ()) -> tuple[str, str]:
    """The answer after each of these edits in turn, and what it held in the slots that they removed.

    An answer that does not fit the slots is left as it was written. `options` spell out the letters that it had.
    """
    kind = kind_of(question_type)
    filled = kind.split(text, options)
    dropped: list[str] = []
    for moves in history:
        if not filled or max(filled) >= len(moves):
            continue
        dropped += [part for was, part in filled.items() if moves[was] is None]
        filled = {now: part for was, part in filled.items() if (now := moves[was]) is not None}
        text = kind.join(filled)
    return text, "\n".join(dropped)
