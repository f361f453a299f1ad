"""One answer against one standard answer: what was found of each part, before any points are given."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median

import numpy as np
from numpy.typing import NDArray

from termsim_engine.scoring.alignment import Alignment, Answer, align
from termsim_engine.scoring.contradictions import Contradiction, find_contradiction
from termsim_engine.scoring.credit import Measures
from termsim_engine.scoring.evidence import Doubt
from termsim_engine.scoring.features import Vectors
from termsim_engine.scoring.figures import wrong_quantity, wrong_result
from termsim_engine.scoring.gaming import Gaming
from termsim_engine.scoring.meaning import Embedder, Gist, Likeness, Meaning
from termsim_engine.scoring.roles import Roles, changed_term, displaced_terms, stand_ins
from termsim_engine.scoring.wording import Part, Prompt, Standard, Term
from termsim_engine.text.reading import Word
from termsim_engine.text.verdict import Verdict, find_verdict

_EARNS = 0.5
_RECITED = 0.55
_AND = ("和", "与", "及", "以及", "and")
_HALF_A_PAIR = 0.6
_DOUBTFUL = 0.5
_MOST_SPARE_WORDS = 40
_NAME, _STATEMENT = 2.0, 3.2


@dataclass(frozen=True)
class Finding:
    """`settled` is the part's credit where a rule decides it: 1 if it is there word for word, 0 if contradicted."""

    alignment: Alignment
    likeness: Likeness
    measures: Measures
    contradiction: Contradiction | None
    settled: float | None
    changed: tuple[Term, Word] | None

    @property
    def ceiling(self) -> float:
        """No likeness makes up for a missing value or a changed term."""
        found = {pair.term for pair in self.alignment.pairs}
        lacks_value = any(term.strict and term not in found for term in self.alignment.part.terms)
        return _DOUBTFUL if lacks_value or self.changed else _HALF_A_PAIR if self._lacks_its_fellow(found) else 1

    def _lacks_its_fellow(self, found: set[Term]) -> bool:
        """One of 甲和乙 is given, and nothing at all for the other."""
        words = self.alignment.part.words
        joined = {(words[at - 1], words[at + 1]) for at in range(1, len(words) - 1) if words[at].text in _AND}
        return self.measures.unsaid > 0 and any(
            (one.word, other.word) in joined and (one in found) != (other in found)
            for one, other in pairwise(self.alignment.part.terms)
        )


@dataclass(frozen=True)
class Examination:
    standard: Standard
    answer: Answer
    findings: dict[Part, Finding]
    verdict: Verdict | None
    gaming: Doubt | None

    @property
    def estimated(self) -> float:
        """The share of the parts for which the student wrote something neither plainly right nor plainly wrong."""
        if self.gaming or not self.findings:
            return 0
        return fmean(each.settled is None and each.measures.leaves_room for each in self.findings.values())


class Examiner:
    def __init__(self, standard: Standard, prompt: Prompt, embed: Embedder, roles: Roles) -> None:
        self._standard, self._parts, self._roles = standard, standard.parts, roles
        self._keys = frozenset(word.key for part in self._parts for word in part.words)
        self._known = self._keys | {word.key for word in prompt.words}
        self._meaning = Meaning(standard, prompt, embed)
        self._gaming = Gaming(standard)
        self._nameness = _nameness(standard)

    def examine(self, answer: Answer, echoes: set[int], vector: Vectors) -> Examination:
        aligned = align(self._parts, answer, echoes)
        earners = _earners(aligned.values(), len(answer.words))
        likenesses = self._meaning.compare(answer, earners)
        gist = self._meaning.gist(vector)
        spare = _spare(answer, echoes, earners)
        displaced = displaced_terms(list(aligned.values()), answer)
        recites = sum(word.key in self._keys for word in answer.words) >= _RECITED * len(answer.words)
        findings = {}
        for part, likeness in zip(self._parts, likenesses, strict=True):
            alignment = aligned[part]
            measures = self._measure(alignment, answer, likeness, gist, spare.get(part.point, spare[-1]))
            contradiction, settled = self._settle(alignment, answer, displaced.get(part))
            changed = changed_term(alignment, answer) if settled is None and recites else None
            findings[part] = Finding(alignment, likeness, measures, contradiction, settled, changed)
        matched = {hit.first for key in self._keys & answer.hits.keys() for hit in answer.hits[key] if hit.exact}
        verdict = find_verdict(answer.text) if self._standard.verdicts else None
        return Examination(self._standard, answer, findings, verdict, self._gaming.find(answer, matched))

    def _measure(self, alignment: Alignment, answer: Answer, likeness: Likeness, gist: Gist, spare: int) -> Measures:
        part = alignment.part
        sure = sum(pair.term.importance * pair.credit for pair in alignment.pairs if pair.hit.sure) / part.importance
        said = "".join(word.text for word in answer.words[slice(*likeness.span)] if word.tells)
        relevant = fmean([w.key in self._known for w in answer.words if w.tells] or [0])
        return Measures(
            sure=sure,
            loose=alignment.fit - sure,
            replaced=sum(term.importance for term, _ in stand_ins(alignment, answer)) / part.importance,
            unsaid=_unsaid(alignment, answer, likeness),
            meaning=likeness.news,
            behind=likeness.behind * (1 - _own_words_found(alignment)),
            gist=gist.news,
            on_question=gist.question,
            spare=math.log1p(min(spare, _MOST_SPARE_WORDS)),
            abridged=_abridged(part, said),
            relevant=relevant,
            spare_gist=math.log1p(min(spare, _MOST_SPARE_WORDS)) * gist.standard,
            cosine=likeness.cosine,
            bias=1,
            is_name=self._nameness,
            on_topic=max(sure, gist.standard, likeness.cosine - 0.2),
        )

    def _settle(
        self, alignment: Alignment, answer: Answer, displaced: tuple[int, int] | None
    ) -> tuple[Contradiction | None, float | None]:
        result = self._standard.result
        if result and result in alignment.part.terms:
            return (None, 1) if result.word.key in answer.hits else (wrong_result(result, answer), 0)
        contradiction = (
            wrong_quantity(alignment, answer, self._keys, self._known)
            or (Contradiction(Doubt.SWAPPED, *displaced) if displaced else None)
            or find_contradiction(alignment, answer, self._roles)
        )
        return contradiction, 0 if contradiction else 1 if _is_word_for_word(alignment) else None


def _nameness(standard: Standard) -> float:
    """From 1 where the standard answer is a list of short items or a single word, to 0 where it makes statements."""
    sizes = [sum(part.importance for part in wording.parts) for wording in standard.wordings if wording.parts]
    if not sizes:
        return 0
    size = median(sizes) * (2 if len(standard.source.points) == 1 else 1)
    return min(max((_STATEMENT - size) / (_STATEMENT - _NAME), 0), 1)


def _own_words_found(alignment: Alignment) -> float:
    """The share found of the terms that set this part apart from the question and from every other point."""
    own = [term for term in alignment.part.terms if not (term.given or term.shared)]
    found = sum(pair.term in own for pair in alignment.near if pair.hit.sure and pair.hit.strength != 0.9)
    return found / len(own) if own else 0


def _earners(alignments: Iterable[Alignment], words: int) -> NDArray[np.int_]:
    """For each word of the answer, the point that it has earned for, or -1."""
    earners = np.full(words, -1)
    for alignment in sorted(alignments, key=lambda alignment: alignment.fit):
        for pair in alignment.near if alignment.fit >= _EARNS else ():
            earners[pair.hit.first : pair.hit.last + 1] = alignment.part.point
    return earners


def _spare(answer: Answer, echoes: set[int], earners: NDArray[np.int_]) -> dict[int, int]:
    """By point, how many different words are left to it: saying a thing again adds none."""
    own = {word.key for word in answer.words if word.tells and word.start not in echoes}
    owners = {word.key: point for word, point in zip(answer.words, earners.tolist(), strict=True) if point >= 0}
    free = len(own - owners.keys())
    return {-1: free} | {point: free + count for point, count in Counter(owners.values()).items()}


def _unsaid(alignment: Alignment, answer: Answer, likeness: Likeness) -> float:
    part = alignment.part
    used = {index for pair in alignment.pairs for index in range(pair.hit.first, pair.hit.last + 1)}
    wanted = {term.word.key for term in part.terms}
    others = sum(
        answer.words[at].tells and answer.words[at].key not in wanted for at in set(range(*likeness.span)) - used
    )
    missing = 1 - sum(pair.term.importance for pair in alignment.pairs) / part.importance
    return max(missing - others / len(part.terms), 0)


def _abridged(part: Part, said: str) -> float:
    """High for a note such as 耗氧产能, which takes a character from each term and adds none."""
    if said.isascii():
        return 0
    touched = sum(term.importance for term in part.terms if any(letter in said for letter in term.word.text))
    return touched / part.importance * (sum(letter in part.text for letter in said) / len(said)) ** 2


def _is_word_for_word(alignment: Alignment) -> bool:
    """Words that the question gives may be left out, if they are not most of what the part says."""
    terms = alignment.part.terms
    found = {pair.term.word.key for pair in alignment.near if pair.hit.exact}
    return all(term.word.key in found for term in [term for term in terms if not term.given] or terms) and (
        alignment.fit >= 0.7
    )
