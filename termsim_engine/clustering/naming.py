"""What to call a group: the points that its answers have and lack, and wording that sets them apart."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from termsim_engine.clustering.group import Group
from termsim_engine.scoring.evidence import Assessment, Doubt, Outcome

_CLAUSE = re.compile(r"(?:[^，,。；;！？!?\n]|(?<=\d),(?=\d))+")
_NEARLY_ALL = 0.8
_SAMPLE = 30
_LONGEST_PHRASE = 40


class Namer:
    def __init__(self, texts: Sequence[str], assessments: Sequence[Assessment], max_score: Decimal) -> None:
        self._texts, self._assessments, self._max_score = texts, assessments, max_score

    def group(self, members: Sequence[int], representative: int) -> Group:
        evidence = [point for index in members for point in self._assessments[index].evidence]
        met = Counter(point.text for point in evidence if point.outcome is Outcome.MET)
        judged = (point for point in evidence if point.doubt not in (Doubt.PERSON_ONLY, Doubt.NEAR_KEY))
        lacked = Counter(point.text for point in judged if not point.earned and point.outcome is not Outcome.MET)
        points = [point.text for point in self._assessments[representative].evidence]
        # Where the best few points count, an answer with full marks lacks nothing.
        full = (self._assessments[representative].points or 0) >= self._max_score
        return Group(
            members=tuple(sorted(members)),
            representative=representative,
            has=tuple(text for text in points if met[text] >= _NEARLY_ALL * len(members)),
            lacks=tuple(text for text in points if not full and lacked[text] >= _NEARLY_ALL * len(members)),
            phrase="" if full else self._phrase(members, representative),
        )

    def _phrase(self, members: Sequence[int], representative: int) -> str:
        """The representative's clause that contradicts a point, or else the most shared one that earns nothing."""
        text, evidence = self._texts[representative], self._assessments[representative].evidence
        wrong = [match.start for point in evidence if point.outcome is Outcome.CONTRADICTED for match in point.matches]
        right = [match.start for point in evidence if point.outcome is Outcome.MET for match in point.matches]
        shared = Counter(pair for index in members[:_SAMPLE] for pair in _pairs(self._texts[index]))

        def merit(clause: re.Match[str]) -> tuple[bool, bool, float]:
            pairs = _pairs(clause[0])
            return (
                any(clause.start() <= start < clause.end() for start in wrong),
                not any(clause.start() <= start < clause.end() for start in right),
                sum(shared[pair] for pair in pairs) / (len(pairs) + 3),
            )

        best = max(_CLAUSE.finditer(text), key=merit, default=None)
        if best and not any(merit(best)[:2]):
            return ""
        return (best[0] if best else text).strip()[:_LONGEST_PHRASE]


def _pairs(text: str) -> set[str]:
    return {text[start : start + 2] for start in range(len(text) - 1)}
