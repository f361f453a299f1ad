"""How much of a standard sentence another says: Wang et al.'s word matching, with Cilin and tuples brought in."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from termsim_engine.similarity.concepts import Concepts
from termsim_engine.similarity.language import Language
from termsim_engine.similarity.terms import alignment, match_terms, split_term, word_similarity
from termsim_engine.similarity.tuples import Matrix, arc_similarities, match_tuples
from termsim_engine.text.normalize import fold
from termsim_engine.text.trees import Arc

TUPLES_SHARE = 0.2
_CACHED = 1 << 18


@dataclass(frozen=True)
class Sentence:
    words: list[str]
    arcs: list[Arc]


class SentenceMatcher:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._cilin = language.cilin
        self.concepts = Concepts(language.hownet) if language.hownet else None
        self._parts = lru_cache(_CACHED)(split_term)
        self.word_similarity = lru_cache(_CACHED)(self._word_similarity)

    def read(self, texts: Sequence[str]) -> list[Sentence]:
        folded = [fold(text) for text in texts]
        parser = self._language.parser
        arcs = [tree.arcs for tree in parser.parse(folded)] if parser else [[] for _ in folded]
        return [Sentence(self._language.segmenter.words(text), own) for text, own in zip(folded, arcs, strict=True)]

    def likeness(self, first: Sequence[str], second: Sequence[str]) -> Matrix:
        rows, columns = ({word: at for at, word in enumerate(dict.fromkeys(words))} for words in (first, second))
        distinct = np.array([[self.word_similarity(one, other) for other in columns] for one in rows], np.float32)
        return distinct.reshape(len(rows), len(columns))[[rows[word] for word in first]][
            :, [columns[word] for word in second]
        ]

    def coverage(self, standard: Sentence, answer: Sentence) -> float:
        """The mean over the standard's words of the best match for each, blended with the tuples' similarity."""
        if not standard.words or not answer.words:
            return 0.0
        words = float(self.likeness(standard.words, answer.words).max(axis=1).mean())
        if not standard.arcs:
            return words
        tuples = match_tuples(arc_similarities(standard.arcs, answer.arcs, self.likeness)).value
        return (1 - TUPLES_SHARE) * words + TUPLES_SHARE * tuples

    def _word_similarity(self, first: str, second: str) -> float:
        """The mean of the lexicons that know both words. What Cilin lacks it aligns as a compound term."""
        if first == second:
            return 1.0
        values = []
        if cilin := self._cilin:
            if first in cilin and second in cilin:
                values.append(word_similarity(first, second, cilin))
            else:
                values.append(
                    match_terms(self._parts(first, cilin), self._parts(second, cilin), cilin, alignment).value
                )
        if self.concepts and (value := self.concepts.words(first, second)) is not None:
            values.append(value)
        return sum(values) / len(values) if values else 0.0


@lru_cache(maxsize=1)
def sentence_matcher(language: Language) -> SentenceMatcher:
    """Kept between calls, as a class's answers come in batches and share most of their words."""
    return SentenceMatcher(language)
