"""One answer against one standard answer: what was found of each part, before any points are given."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from termsim_engine.scoring.alignment import Alignment, Answer, align
from termsim_engine.scoring.contradictions import Contradiction, Setting, find_contradiction, stand_ins, wrong_kind
from termsim_engine.scoring.credit import Measures
from termsim_engine.scoring.evidence import Doubt
from termsim_engine.scoring.features import Vectors
from termsim_engine.scoring.gaming import Gaming
from termsim_engine.scoring.meaning import Embedder, Likeness, Meaning
from termsim_engine.scoring.wording import Part, Prompt, Standard
from termsim_engine.text.verdict import Verdict, find_verdict

_EARNS = 0.5


@dataclass(frozen=True)
class Finding:
    """`settled` is the part's credit where a rule decides it: 1 if it is there word for word, 0 if it is contradicted."""

    alignment: Alignment
    likeness: Likeness
    measures: Measures
    contradiction: Contradiction | None
    settled: float | None


@dataclass(frozen=True)
class Examination:
    standard: Standard
    answer: Answer
    findings: dict[Part, Finding]
    verdict: Verdict | None
    gaming: Doubt | None


class Examiner:
    def __init__(
        self, standard: Standard, prompt: Prompt, embed: Embedder, swaps: Callable[[Alignment, Answer], bool]
    ) -> None:
        self._standard, self._parts = standard, standard.parts
        keys = frozenset(word.key for part in self._parts for word in part.words)
        self._setting = Setting(keys, keys | {word.key for word in prompt.words}, swaps)
        self._meaning = Meaning(standard, embed)
        self._gaming = Gaming(standard, prompt)
        self._detail = math.log1p(sum(part.importance for part in self._parts))

    def examine(self, answer: Answer, echoes: set[int], vector: Vectors) -> Examination:
        aligned = align(self._parts, answer, echoes)
        earners = np.full(len(answer.words), -1)
        for alignment in sorted(aligned.values(), key=lambda alignment: alignment.fit):
            for pair in alignment.near if alignment.fit >= _EARNS else ():
                earners[pair.hit.first : pair.hit.last + 1] = alignment.part.point
        likenesses = self._meaning.compare(answer, aligned, earners)
        overall = self._meaning.overall(vector)
        covers = {part: _cover(aligned[part]) for part in self._parts}
        own_words = {word.key for word in answer.words if word.tells and word.start not in echoes}
        findings = {}
        for wording in self._standard.wordings:
            size = sum(part.importance for part in wording.parts)
            point_cover = sum(covers[part] * part.importance for part in wording.parts) / (size or 1)
            used = {answer.words[index].key for index in np.flatnonzero((earners >= 0) & (earners != wording.point))}
            spare = math.log1p(min(len(own_words - used), 40))
            for part in wording.parts:
                alignment, likeness = aligned[part], likenesses[len(findings)]
                replaced = sum(term.importance for term, _ in stand_ins(alignment, answer)) / part.importance
                measures = Measures(
                    bias=1,
                    cover=covers[part],
                    exact=sum(p.term.importance * p.credit for p in alignment.pairs if p.hit.exact) / part.importance,
                    replaced=replaced,
                    point_cover=point_cover,
                    cosine=likeness.cosine,
                    behind=max(-likeness.lead, 0),
                    point_cosine=likeness.of_point,
                    answer_cosine=overall,
                    spare=spare,
                    on_topic=spare * overall,
                    brevity=1 / max(size, 1),
                    detail=self._detail,
                )
                findings[part] = self._finding(alignment, likeness, measures, answer)
        matched = {hit.first for key in self._setting.keys for hit in answer.hits.get(key, ()) if hit.exact}
        verdict = find_verdict(answer.text) if self._standard.verdicts else None
        is_whole = all(finding.settled == 1 for finding in findings.values())
        gaming = self._gaming.find(answer, matched)
        return Examination(self._standard, answer, findings, verdict, None if is_whole and False else gaming)

    def _finding(self, alignment: Alignment, likeness: Likeness, measures: Measures, answer: Answer) -> Finding:
        result = self._standard.result
        if result and result in alignment.part.terms:
            if any(pair.term is result for pair in alignment.pairs) or result.word.key in answer.hits:
                return Finding(alignment, likeness, measures, None, 1)
            values = [word for word in answer.words if word.quantity]
            wrong = Contradiction(wrong_kind(result), values[-1].start, values[-1].end) if values else None
            return Finding(alignment, likeness, measures, wrong, 0)
        if contradiction := find_contradiction(alignment, answer, self._setting):
            return Finding(alignment, likeness, measures, contradiction, 0)
        return Finding(alignment, likeness, measures, None, 1 if _is_word_for_word(alignment) else None)


def _cover(alignment: Alignment) -> float:
    return alignment.fit


def _is_word_for_word(alignment: Alignment) -> bool:
    """Words that the question gives may be left out, unless the part has no others."""
    terms = alignment.part.terms
    found = {pair.term.word.key for pair in alignment.near if pair.hit.exact}
    return all(term.word.key in found for term in [term for term in terms if not term.given] or terms)
