"""A teacher's or a language model's corrections to how a document's lines are read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from grading_site.files.values import Correction, ReadLine, Role


def rules_of(corrections: Iterable[Correction], pieces: Iterable[tuple[int, int]]) -> dict[tuple[int, int], Correction]:
    """One correction for each piece that has any. A later one overrides what it says itself, or contradicts."""
    by_line: dict[int, list[Correction]] = defaultdict(list)
    for correction in corrections:
        by_line[correction.line].append(correction)
    rules: dict[tuple[int, int], Correction] = {}
    for line, piece in pieces:
        for correction in by_line.get(line, ()):
            if correction.piece in (None, piece):
                # Only a line's first piece starts the question that is said to start on the line.
                new = replace(correction, starts=None) if correction.piece != piece and piece else correction
                rules[line, piece] = _merged(rules.get((line, piece), new), new)
    return rules


def _merged(old: Correction, new: Correction) -> Correction:
    role = Role.ANSWER if new.key_of else Role.STEM if new.starts else new.role
    if role is None:
        return replace(old, starts=old.starts if new.starts is None else new.starts)
    kept = old if role is old.role else new
    return replace(
        new, role=role, starts=kept.starts if new.starts is None else new.starts, key_of=new.key_of or kept.key_of
    )


def lines_like(lines: Sequence[ReadLine], number: int) -> list[int]:
    """The other lines that look like this one and were read as it was, and so may need the same correction."""

    def likeness(line: ReadLine) -> tuple[str, Role, bool]:
        return line.shape, line.pieces[0].role, line.pieces[0].starts

    model = likeness(lines[number])
    return [line.number for line in lines if line.number != number and likeness(line) == model]
