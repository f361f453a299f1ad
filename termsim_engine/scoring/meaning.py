"""Sentence-embedding similarity between an answer's spans and a rubric's clauses."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from termsim_engine import tuning
from termsim_engine.scoring.alignment import Answer
from termsim_engine.scoring.features import Vectors, unit
from termsim_engine.scoring.wording import Prompt, RubricClause, Standard
from termsim_engine.text.reading import Word

_REMEMBERED = 30_000
_LONGEST_CLAUSE = 30
_CLAUSES_JOINED = 3

Span = tuple[int, int]


class Embedder:
    """Unit vectors of texts, each encoded once. With no encoder the vectors are empty, and nothing is alike."""

    def __init__(self, encode: Callable[[list[str]], Vectors] | None) -> None:
        self._encode = encode
        self._known: dict[str, Vectors] = {}

    def __call__(self, texts: Iterable[str]) -> Vectors:
        wanted = list(texts)
        if not wanted or not self._encode:
            return np.zeros((len(wanted), 0), np.float32)
        if new := sorted({text for text in wanted if text not in self._known}):
            self._known.update(zip(new, unit(np.asarray(self._encode(new), np.float32)), strict=True))
        return np.array([self._known[text] for text in wanted])

    def forget_if_full(self) -> None:
        if len(self._known) > _REMEMBERED:
            self._known.clear()


@dataclass(frozen=True)
class SpanSimilarity:
    """A clause's cosine to its best free span, and that cosine with the question's direction projected out.

    `behind` is how much more like another point the span is.
    """

    cosine: float = 0
    residual_cosine: float = 0
    behind: float = 0
    span: Span = (0, 0)


@dataclass(frozen=True)
class AnswerSimilarity:
    """A whole answer's cosines to the standard answer, to what that adds to the question, and to the question."""

    standard: float = 0
    residual_cosine: float = 0
    question: float = 0


def clauses(words: Sequence[Word]) -> list[Span]:
    """Ranges of word indices. A long unpunctuated run is cut into even pieces."""
    spans = []
    for _, run in groupby(range(len(words)), key=lambda index: words[index].phrase):
        indices = list(run)
        pieces = (
            np.array_split(indices, -(-len(indices) // _LONGEST_CLAUSE))
            if len(indices) > _LONGEST_CLAUSE
            else [indices]
        )
        spans += [(int(piece[0]), int(piece[-1]) + 1) for piece in pieces]
    return spans


def span_texts(text: str, words: Sequence[Word]) -> list[str]:
    return [text[words[first].start : words[end - 1].end] for first, end in clauses(words)]


def pooled(texts: Sequence[str], embed: Embedder) -> Vectors:
    """One vector for a whole text from those of its clauses, so that no answer is cut short."""
    return unit(np.array([len(text) for text in texts], np.float32) @ embed(texts))


def _residual(question: Vectors, vectors: Vectors) -> Vectors:
    shared = (vectors @ question)[..., None] * question
    return unit(np.subtract(vectors, tuning.QUESTION_REMOVED * shared, dtype=np.float32))


class SemanticMatcher:
    def __init__(self, standard: Standard, prompt: Prompt, embed: Embedder) -> None:
        self._named = parts = standard.parts
        self._embed = embed
        self._points = np.array([part.point for part in parts])
        self._parts = embed(part.text for part in parts)
        question = pooled(span_texts(prompt.text, prompt.words) or [""], embed)
        whole = pooled([part.text for part in parts if not standard.wordings[part.wording].forfeits] or [""], embed)
        self._residuals = _residual(question, self._parts) if parts else self._parts
        self._question, self._whole, self._whole_residual = question, whole, _residual(question, whole)

    def gist(self, vector: Vectors) -> AnswerSimilarity:
        if not vector.size:
            return AnswerSimilarity()
        residual_cosine = self._whole_residual @ _residual(self._question, vector)
        return AnswerSimilarity(float(self._whole @ vector), float(residual_cosine), float(self._question @ vector))

    def compare(self, answer: Answer, word_points: NDArray[np.int_]) -> dict[RubricClause, SpanSimilarity]:
        """`word_points` gives the point that each word has earned for, or -1."""
        similarities = dict.fromkeys(self._named, SpanSimilarity())
        if not (self._parts.size and answer.words):
            return similarities
        spans, vectors = self._spans(answer)
        cosines, (firsts, ends) = self._parts @ vectors.T, np.array(spans).T
        span_residuals = _residual(self._question, vectors)
        is_content = np.array([word.is_content for word in answer.words])

        def count(chosen: NDArray[np.bool_]) -> NDArray[np.int_]:
            running = np.concatenate([[0], np.cumsum(chosen & is_content)])
            return running[ends] - running[firsts]

        points, taken, sizes = np.unique(self._points), count(word_points >= 0), count(is_content)
        closest = np.array([cosines[self._points == point].max(0) for point in points])
        runner_up, first = np.sort(np.vstack([closest, np.zeros(len(spans))]), axis=0)[-2:]
        for point, own in zip(points, closest, strict=True):
            free = (taken <= (1 - tuning.FREE_SPAN) * sizes) | (count(word_points == point) > 0)
            rows = np.flatnonzero(self._points == point)
            behind = np.maximum(np.where(own == first, runner_up, first) - cosines[rows], 0)
            best = np.where(free, cosines[rows] - behind, -np.inf).argmax(1)
            for row, at, lags in zip(rows, best, behind, strict=True) if free.any() else ():
                residual_cosine = float(self._residuals[row] @ span_residuals[at])
                similarities[self._named[row]] = SpanSimilarity(
                    float(cosines[row, at]), residual_cosine, float(lags[at]), spans[at]
                )
        return similarities

    def _spans(self, answer: Answer) -> tuple[list[Span], Vectors]:
        """Each clause, and each run of two or three: a student's commas need not fall where the teacher's do."""
        single, texts = clauses(answer.words), span_texts(answer.text, answer.words)
        weighted = self._embed(texts) * np.array([len(text) for text in texts], np.float32)[:, None]
        spans, vectors = [], []
        for extra in range(min(_CLAUSES_JOINED, len(single))):
            count = len(single) - extra
            spans += [(single[start][0], single[start + extra][1]) for start in range(count)]
            vectors.append(sum(weighted[shift : shift + count] for shift in range(extra + 1)))
        return spans, unit(np.vstack(vectors))
