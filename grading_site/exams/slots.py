"""A question's slots are its options or its blanks. Answers name them by position, and so must follow an edit."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from string import ascii_uppercase

from grading_site.exams.specs import CHOICES, MAX_BLANKS
from termsim_engine.scoring.keys import GAP, key_blanks
from termsim_engine.scoring.rubric import Question, QuestionType

Moves = list[int | None]
"""For each slot before an edit, its index afterwards, or None if it was removed."""

_LEAST_LIKENESS = 0.5
_COMPARED_CHARS = 100


def slots(spec: Question) -> list[str]:
    """What each slot is known by: an option's text, a blank's key, or without a key the words before the blank."""
    if spec.type is not QuestionType.BLANK:
        return list(spec.options) if spec.type in CHOICES else []
    return (spec.key and key_blanks(spec.key)) or GAP.split(spec.prompt)[:-1][:MAX_BLANKS] or [""]


def slot_labels(spec: Question) -> list[str]:
    if spec.type is QuestionType.BLANK:
        return [f"({number}) {text}" for number, text in enumerate(slots(spec), 1)]
    return [f"{letter}. {text}" for letter, text in zip(ascii_uppercase, slots(spec), strict=False)]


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
    filled = _filled(question_type, text, options)
    dropped: list[str] = []
    for moves in history:
        if not filled or max(filled) >= len(moves):
            continue
        dropped += [part for was, part in filled.items() if moves[was] is None]
        filled = {now: part for was, part in filled.items() if (now := moves[was]) is not None}
        if question_type == QuestionType.BLANK:
            text = "\n".join(filled.get(index, "") for index in range(max(filled, default=0) + 1))
        else:
            text = "".join(ascii_uppercase[index] for index in sorted(filled))
    return text, "\n".join(dropped)


def _filled(question_type: str, text: str, options: Sequence[str]) -> dict[int, str]:
    if question_type == QuestionType.BLANK:
        return {index: line for index, line in enumerate(text.split("\n")) if line.strip()}
    if not set(text) <= set(ascii_uppercase):
        return {}
    named = dict(zip(ascii_uppercase, options, strict=False))
    return {index: named.get(letter, letter) for index, letter in enumerate(ascii_uppercase) if letter in text}
