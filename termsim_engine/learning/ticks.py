"""What a teacher's ticks say about the same scoring point in like answers."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from termsim_engine import tuning
from termsim_engine.learning.kernel import Kernel
from termsim_engine.scoring.evidence import Assessment, Outcome


def as_ticked(assessment: Assessment, ticks: Collection[str]) -> dict[str, bool]:
    """The points that ticks on this very text find met or missed, where it was read otherwise."""
    read = _shares(assessment)
    return {text: text in ticks for text in read if read[text] != (text in ticks)} if set(ticks) <= set(read) else {}


def taught_points(
    kernel: Kernel, assessed: Sequence[Assessment], ticks: Mapping[int, Collection[str]]
) -> list[dict[str, bool]]:
    """For each answer, the points that other answers' ticks say are met or missed, where it was read otherwise."""
    read = [_shares(each) for each in assessed]
    # Ticks that name other points were made under another standard answer.
    ticked = np.array([place for place in sorted(ticks) if set(ticks[place]) <= read[place].keys()], np.intp)
    if not len(ticked):
        return [{} for _ in assessed]
    texts = list(dict.fromkeys(text for place in ticked for text in read[place]))
    gaps = np.array(
        [[(text in ticks[at]) - read[at][text] if text in read[at] else 0 for text in texts] for at in ticked]
    )
    likeness = kernel.likeness(np.arange(len(assessed)), ticked)
    inverse = np.linalg.inv(likeness[ticked] + tuning.NOISES[0] * np.eye(len(ticked)))
    weights = inverse @ gaps
    shifts = likeness @ weights
    shifts[ticked] = gaps - weights / inverse.diagonal()[:, None]
    return [
        {
            text: shift > 0
            for text, shift in zip(texts, row, strict=True)
            if text in shares and abs(shift) >= tuning.TAUGHT and shares[text] != (shift > 0)
        }
        for shares, row in zip(read, shifts.tolist(), strict=True)
    ]


def _shares(assessment: Assessment) -> dict[str, float]:
    return {
        point.text: 1.0 if point.outcome is Outcome.MET else float(point.earned / (point.weight or 1))
        for point in assessment.evidence
    }
