"""A repair to a document's reading: its corrections, the lines that may need them too, and what else they changed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from grading_site.files.papers.corrections import lines_like
from grading_site.files.values import Correction, PaperQuestion, ReadLine, Role


@dataclass(kw_only=True)
class Repair:
    """The corrections that one undo takes back.

    For the last repair, `similar` would do the same to lines like theirs, and `also_changed` are the lines that are
    now read differently, though the teacher did not name them.
    """

    corrections: list[Correction]
    by_model: bool = False
    similar: list[Correction] = field(default_factory=list)
    also_changed: list[int] = field(default_factory=list)


def corrections_of(repairs: Iterable[Repair]) -> list[Correction]:
    """Later ones win, so the teacher's go after the model's."""
    return [each for repair in sorted(repairs, key=lambda one: not one.by_model) for each in repair.corrections]


def corrected_lines(repairs: Iterable[Repair]) -> set[int]:
    """By the teacher."""
    return {each.line for repair in repairs if not repair.by_model for each in repair.corrections}


def within(repairs: Iterable[Repair], lines: int) -> list[Repair]:
    """Only their corrections to the first so many lines."""
    kept = (replace(one, corrections=[each for each in one.corrections if each.line < lines]) for one in repairs)
    return [replace(one, similar=[], also_changed=[]) for one in kept if one.corrections]


def similar(repairs: Sequence[Repair], before: Sequence[ReadLine], after: Sequence[ReadLine]) -> list[Correction]:
    """The last repair's corrections, for lines that were like its own and that they would still change."""
    found: dict[Correction, bool] = {}
    for each in repairs[-1].corrections:
        if not (repairs[-1].by_model or each.key_of or each in found):
            for number in lines_like(before, each.line):
                found[replace(each, line=number)] = _would_change(after[number], each, after[each.line])
    corrected = corrected_lines(repairs)
    return [each for each, changes in found.items() if changes and each.line not in corrected]


def readings(lines: Sequence[ReadLine], questions: Sequence[PaperQuestion]) -> list[object]:
    """How each line is read, in a form that does not change when questions are renumbered."""
    return [
        [
            (one.role, one.starts, one.role is Role.ANSWER and one.question and questions[one.question - 1].start)
            for one in line.pieces
        ]
        for line in lines
    ]


def _would_change(line: ReadLine, correction: Correction, example: ReadLine) -> bool:
    if correction.piece is not None and len(line.pieces) != len(example.pieces):
        return False
    pieces = line.pieces if correction.piece is None else [line.pieces[correction.piece]]
    changes_role = correction.role is not None and any(piece.role != correction.role for piece in pieces)
    return changes_role or correction.starts not in (None, pieces[0].starts)
