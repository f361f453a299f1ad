"""Following a mark's ticked scoring points, which it names by their text, through later rewordings."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise, product

from grading_site.exams.models import RubricVersion

_LEAST_SIMILARITY = 0.5


def ticks_under(version: RubricVersion, ticks: Sequence[str] | None) -> list[str] | None:
    """A mark's `points_met` as `version` words them. A point that has been removed keeps its old text."""
    if ticks is None:
        return None
    reworded = {} if set(ticks) <= set(_point_texts(version)) else reworded_points(version)
    return [reworded.get(text, text) for text in ticks]


def reworded_points(version: RubricVersion) -> dict[str, str]:
    """From each earlier text of one of `version`'s points to its text there."""
    history = RubricVersion.objects.filter(question=version.question_id, number__lte=version.number).order_by("number")
    reworded: dict[str, str] = {}
    for before, after in pairwise(map(_point_texts, history)):
        step = dict(_rewordings(before, after))
        reworded = {old: step.get(new, new) for old, new in reworded.items() if old not in after} | step
    return reworded


def _point_texts(version: RubricVersion) -> list[str]:
    standards = version.spec.rubric.standard_answers
    return list(dict.fromkeys(point.text for standard in standards for point in standard.points))


def _rewordings(before: list[str], after: list[str]) -> Iterator[tuple[str, str]]:
    """Pair the points that went with those that came: first by their words, and then by their place."""
    gone = [text for text in before if text not in after]
    come = [text for text in after if text not in before]
    similarity = {pair: SequenceMatcher(None, *pair).quick_ratio() for pair in product(gone, come)}
    paired: dict[str, str] = {}
    for old, new in sorted(similarity, key=similarity.__getitem__, reverse=True):
        if similarity[old, new] >= _LEAST_SIMILARITY and old not in paired and new not in paired.values():
            paired[old] = new
    yield from paired.items()
    places = SequenceMatcher(None, [paired.get(text, text) for text in before], after, autojunk=False)
    for kind, start, end, new_start, new_end in places.get_opcodes():
        if kind == "replace" and end - start == new_end - new_start:
            for old, new in zip(before[start:end], after[new_start:new_end], strict=True):
                if old in gone and old not in paired and new in come and new not in paired.values():
                    yield old, new
