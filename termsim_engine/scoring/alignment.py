"""Greedy max-matching of a rubric's parts to spans of an answer. A span that has earned cannot earn again."""

import heapq
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from termsim_engine import tuning
from termsim_engine.scoring.evidence import MatchKind
from termsim_engine.scoring.wording import RubricClause, Term
from termsim_engine.text.reading import Role, Word

_ANCHORS_TRIED = 4
_HITS_TRIED = 40
_COMPARED_WITH = ("比", "于", "与", "和", "较", "比在", "than ")
_ECHO = (-1, -1)


class Hit(NamedTuple):
    """Where an answer has a term, or its opposite. `first` and `last` index the words that the span touches.

    It is `literal` if it is made of the term's own characters.
    """

    start: int
    end: int
    first: int
    last: int
    strength: float
    kind: MatchKind
    opposite: bool = False
    literal: bool = True

    @property
    def exact(self) -> bool:
        return self.strength == 1

    @property
    def sure(self) -> bool:
        return self.strength >= tuning.SURE_HIT


@dataclass(frozen=True)
class Answer:
    """Normalised and respelt text, its words, and the hits of each term's key in order of place."""

    text: str
    words: Sequence[Word]
    hits: Mapping[str, Sequence[Hit]]


class Pair(NamedTuple):
    """`credit` is the hit's strength, less for standing far off. It is `near` if in the clause that was aligned."""

    term: Term
    hit: Hit
    credit: float
    near: bool


class Alignment:
    """`topic` is the one that the answer was speaking of at that place.

    `fit` is how surely the span is about this part, rightly or wrongly, and `near` holds its pairs in order.
    """

    def __init__(self, part: RubricClause, pairs: tuple[Pair, ...] = (), topic: str = "") -> None:
        self.part, self.pairs, self.topic = part, pairs, topic
        self.fit = sum(pair.term.importance * pair.credit for pair in pairs) / part.importance
        self.near = sorted((pair for pair in pairs if pair.near), key=lambda pair: pair.hit.start)

    @property
    def is_off_topic(self) -> bool:
        return bool(self.part.topic and self.topic and self.topic != self.part.topic)


def align(parts: Sequence[RubricClause], answer: Answer, echoes: Iterable[int]) -> dict[RubricClause, Alignment]:
    """The best-fitting part takes its span first, and the rest choose again from what is left."""
    aligner = _Aligner(answer, echoes, {part.topic for part in parts} - {""})
    aligned: dict[RubricClause, Alignment] = {}
    waiting = [(aligner.rank(found := aligner.best(part)), place, found) for place, part in enumerate(parts)]
    heapq.heapify(waiting)
    while waiting:
        rank, place, found = heapq.heappop(waiting)
        if aligner.is_stale(found):
            found = aligner.best(found.part)
            if aligner.rank(found) > rank:
                heapq.heappush(waiting, (aligner.rank(found), place, found))
                continue
        aligner.take(found)
        aligned[found.part] = found
    return aligned


class _Aligner:
    def __init__(self, answer: Answer, echoes: Iterable[int], topics: set[str]) -> None:
        self._answer = answer
        self._owners: dict[int, tuple[int, int]] = dict.fromkeys(echoes, _ECHO)
        self._taken_as: dict[int, str] = {}
        self._mentions = sorted(
            (at, topic)
            for topic in topics
            for at in occurrences(topic, answer.text)
            if not answer.text.endswith(_COMPARED_WITH, 0, at)
        )

    def best(self, part: RubricClause) -> Alignment:
        usable = [(term, hits) for term in part.terms if (hits := self._usable(part, term))]
        found = (self._around(anchor, part, usable) for anchor in self._anchors(usable))
        return min(found, key=self.rank, default=Alignment(part))

    def rank(self, alignment: Alignment) -> tuple[float, int, int, int]:
        """Lowest first: the best fit, then the most characters matched, the truest order and the tightest span."""
        if not alignment.near:
            return 0, 0, 0, 0
        start, end = alignment.near[0].hit, alignment.near[-1].hit
        denied = any(word.role is Role.NEGATOR for word in self._answer.words[max(start.first - 1, 0) : end.last])
        disagrees = denied != any(word.role is Role.NEGATOR for word in alignment.part.words)
        fit = alignment.fit * (tuning.OTHER_TOPIC_CREDIT if alignment.is_off_topic else 1) - 0.02 * disagrees
        size = sum(pair.hit.end - pair.hit.start for pair in alignment.near if pair.hit.exact)
        reversals = sum(one.term.word.start > other.term.word.start for one, other in pairwise(alignment.near))
        return -round(fit, 6), -size, reversals, end.end - start.start

    def is_stale(self, alignment: Alignment) -> bool:
        return not all(self._is_free(alignment.part, pair.hit) for pair in alignment.pairs)

    def take(self, alignment: Alignment) -> None:
        for pair in (pair for pair in alignment.near if pair.hit.sure and alignment.fit >= 0.5):
            for place in range(pair.hit.start, pair.hit.end):
                self._owners.setdefault(place, (alignment.part.point, alignment.part.wording))
                self._taken_as.setdefault(place, pair.term.word.key)

    def _is_free(self, part: RubricClause, hit: Hit) -> bool:
        """The wordings of one point are alternatives, so they do not compete for a span."""
        owner = self._owners.get(hit.start) or self._owners.get(hit.end - 1)
        return owner is None or (owner[0] == part.point and owner[1] != part.wording)

    def _usable(self, part: RubricClause, term: Term) -> list[tuple[Hit, bool]]:
        """Hits, and whether each is free. A taken one can still be shared, as 电路 is in 串联和并联电路."""
        hits = ((hit, self._is_free(part, hit)) for hit in self._answer.hits.get(term.word.key, ()))
        return [(hit, free) for hit, free in hits if free or (hit.exact and self._is_shared(term, hit))][:_HITS_TRIED]

    def _is_shared(self, term: Term, hit: Hit) -> bool:
        return term.given or self._taken_as.get(hit.start) == term.word.key

    def _anchors(self, usable: list[tuple[Term, list[tuple[Hit, bool]]]]) -> list[Hit]:
        """The weightiest free hit in each of the most promising stretches."""
        stretches: dict[tuple[int, int], dict[str, tuple[float, Hit]]] = defaultdict(dict)
        for term, hits in usable:
            for hit in (hit for hit, free in hits if free):
                stretch = stretches[self._answer.words[hit.first].clause, hit.first // 6]
                if term.importance * hit.strength > stretch.get(term.word.key, (0, hit))[0]:
                    stretch[term.word.key] = term.importance * hit.strength, hit
        worths = {place: sum(worth for worth, _ in stretch.values()) for place, stretch in stretches.items()}
        best = sorted(worths, key=worths.__getitem__, reverse=True)[:_ANCHORS_TRIED]
        promising = (stretches[place] for place in best if worths[place] >= tuning.PROMISING_STRETCH * worths[best[0]])
        return [max(stretch.values(), key=itemgetter(0))[1] for stretch in promising]

    def _around(self, anchor: Hit, part: RubricClause, usable: list[tuple[Term, list[tuple[Hit, bool]]]]) -> Alignment:
        words, home = self._answer.words, self._answer.words[anchor.first]
        reach = 1.5 * len(part.words) + 3
        anchored = next(term for term, hits in usable if any(hit is anchor for hit, _ in hits))
        options = []
        for term, hits in usable:
            expected = anchor.start + term.word.start - anchored.word.start
            for hit, free in hits:
                word = words[hit.first]
                near = word.clause == home.clause and abs(hit.first - anchor.first) <= reach
                if near or (hit.strength >= tuning.DISTANT_HIT and not hit.opposite):
                    beside = abs(word.clause - home.clause) <= 1 and word.sentence == home.sentence
                    credit = hit.strength * (
                        1 if near else tuning.NEXT_CLAUSE_CREDIT if beside else tuning.ELSEWHERE_CREDIT
                    )
                    astray = min(abs(hit.start - expected), 40) / 200 + 0.05 * (word.phrase != home.phrase)
                    options.append((astray - credit + 0.01 * (not free), term, hit, credit, near))
        pairs: dict[Term, Pair] = {}
        used: set[int] = set()
        for _, term, hit, credit, near in sorted(options, key=itemgetter(0)):
            if term not in pairs and used.isdisjoint(span := range(hit.start, hit.end)):
                pairs[term] = Pair(term, hit, credit, near)
                used.update(span)
        return Alignment(part, tuple(pairs.values()), self._topic_at(anchor.end))

    def _topic_at(self, place: int) -> str:
        before = bisect_left(self._mentions, (place, ""))
        return self._mentions[before - 1][1] if before else ""


def occurrences(wanted: str, text: str) -> Iterable[int]:
    at = text.find(wanted)
    while at >= 0:
        yield at
        at = text.find(wanted, at + len(wanted))
