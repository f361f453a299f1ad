"""The features of one rubric clause against one answer, and the most that the clause can earn whatever they are."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from statistics import median

import numpy as np

from termsim_engine import tuning
from termsim_engine.scoring.alignment import Alignment, Answer
from termsim_engine.scoring.credit import Measures
from termsim_engine.scoring.features import Vectors
from termsim_engine.scoring.meaning import SemanticMatcher
from termsim_engine.scoring.roles import substitutions
from termsim_engine.scoring.wording import RubricClause, Standard

_MOST_SPARE_WORDS = 40
_AND = ("和", "与", "及", "以及", "and")


def name_list_weight(standard: Standard) -> float:
    """From 1 where the standard answer is a list of short items or a single word, to 0 where it makes statements."""
    sizes = [sum(part.importance for part in wording.parts) for wording in standard.wordings if wording.parts]
    size = median(sizes or [tuning.STATEMENT_IMPORTANCE]) * (2 if len(standard.source.points) == 1 else 1)
    return min(max((tuning.STATEMENT_IMPORTANCE - size) / (tuning.STATEMENT_IMPORTANCE - tuning.NAME_IMPORTANCE), 0), 1)


class FeatureExtractor:
    """For one answer. What all of the rubric's clauses need is worked out once."""

    def __init__(
        self,
        answer: Answer,
        echoes: set[int],
        vector: Vectors,
        aligned: Mapping[RubricClause, Alignment],
        meaning: SemanticMatcher,
    ) -> None:
        self._answer, self._aligned = answer, aligned
        word_points = _point_of_each_word(aligned.values(), len(answer.words))
        self.similarities = meaning.compare(answer, np.array(word_points))
        self._gist = meaning.gist(vector)
        # Words are counted once, so that saying a thing again adds nothing.
        owners = {word.key: point for word, point in zip(answer.words, word_points, strict=True) if point >= 0}
        self._unowned = len(
            {word.key for word in answer.words if word.is_content and word.start not in echoes} - owners.keys()
        )
        self._owned = Counter(owners.values())
        self._marks_of = {term.word.key: part.point for part in aligned for term in part.terms if term.is_distinctive}

    def measures(self, part: RubricClause, is_name: float) -> Measures:
        alignment, likeness = self._aligned[part], self.similarities[part]
        sure = sum(pair.term.importance * pair.credit for pair in alignment.pairs if pair.hit.sure) / part.importance
        spare = math.log1p(min(self._unowned + self._owned[part.point], _MOST_SPARE_WORDS))
        return Measures(
            sure=sure,
            replaced=sum(term.importance for term, _ in substitutions(alignment, self._answer)) / part.importance,
            meaning=likeness.residual_cosine,
            behind=likeness.behind * (1 - _own_words_found(alignment)),
            gist=self._gist.residual_cosine,
            on_question=self._gist.question,
            spare=spare,
            spare_on_topic=spare * self._gist.standard,
            bias=1,
            is_name=1 if part.listed else is_name,
            on_topic=max(sure, self._gist.standard, likeness.cosine - 0.2),
        )

    def ceiling(self, part: RubricClause) -> float:
        """The most that the clause can earn, given a missing value, words left out, or another point said twice."""
        alignment = self._aligned[part]
        found = {pair.term for pair in alignment.pairs}
        if alignment.fit < tuning.FAINT_FIT and not any(self.similarities[part].span):
            return 0
        return min(
            1 - max(self._unsaid(part) - tuning.MAY_GO_UNSAID, 0),
            tuning.WITH_HALF_A_PAIR if _gives_half_a_pair(alignment, self._answer) else 1,
            tuning.WITHOUT_ITS_VALUE if any(term.strict and term not in found for term in part.terms) else 1,
            tuning.SAID_AGAIN if self._repeats_another_point(part) else 1,
        )

    def _unsaid(self, part: RubricClause) -> float:
        """The share of the part that is missing, with no other words in its span that could be saying it."""
        pairs, words = self._aligned[part].pairs, self._answer.words
        used = {index for pair in pairs for index in range(pair.hit.first, pair.hit.last + 1)}
        others = {
            words[at].key for at in range(*self.similarities[part].span) if words[at].is_content and at not in used
        }
        missing = 1 - sum(pair.term.importance for pair in pairs) / part.importance
        return max(missing - len(others - {term.word.key for term in part.terms}) / len(part.terms), 0) if pairs else 0

    def _repeats_another_point(self, part: RubricClause) -> bool:
        likeness = self.similarities[part]
        marks = {self._marks_of.get(word.key) for word in self._answer.words[slice(*likeness.span)]}
        return likeness.behind > 0.1 and part.point not in marks and not marks.isdisjoint(self._owned)


def _point_of_each_word(alignments: Iterable[Alignment], words: int) -> list[int]:
    """For each word of the answer, the point that it has earned for, or -1."""
    word_points = [-1] * words
    for alignment in sorted(alignments, key=lambda alignment: alignment.fit):
        for pair in alignment.near if alignment.fit >= tuning.EARNING_FIT else ():
            for index in range(pair.hit.first, pair.hit.last + 1):
                word_points[index] = alignment.part.point
    return word_points


def _gives_half_a_pair(alignment: Alignment, answer: Answer) -> bool:
    """One of 甲和乙 is given, in a phrase that has no word left over to be the other."""
    words, found = alignment.part.words, {pair.term.word: pair.hit for pair in alignment.pairs}
    used = {index for hit in found.values() for index in range(hit.first, hit.last + 1)}
    sought = {term.word for term in alignment.part.terms if not term.given}
    for one, joint, other in zip(words, words[1:], words[2:], strict=False):
        if joint.text in _AND and {one, other} <= sought and (one in found) != (other in found):
            at = (found.get(one) or found[other]).first
            nearby = range(max(at - 3, 0), min(at + 4, len(answer.words)))
            return not any(
                index not in used
                and answer.words[index].is_content
                and answer.words[index].clause == answer.words[at].clause
                for index in nearby
            )
    return False


def _own_words_found(alignment: Alignment) -> float:
    """The share found, whole or abridged, of the terms that set this part apart."""
    found = sum(pair.term.is_distinctive and pair.hit.sure and pair.hit.literal for pair in alignment.near)
    return found and found / sum(term.is_distinctive for term in alignment.part.terms)
