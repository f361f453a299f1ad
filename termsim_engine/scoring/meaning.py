"""What the encoder makes of an answer's spans, beside the parts of a rubric."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from termsim_engine.scoring.alignment import Alignment, Answer
from termsim_engine.scoring.features import Vectors, unit
from termsim_engine.scoring.wording import Part, Standard
from termsim_engine.text.reading import Word

_REMEMBERED = 30_000
_LONGEST_CLAUSE = 30
_CLAUSES_JOINED = 3
_FREE_ENOUGH = 0.3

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
        if new := sorted(set(wanted) - self._known.keys()):
            self._known.update(zip(new, unit(np.asarray(self._encode(new), np.float32)), strict=True))
        return np.array([self._known[text] for text in wanted])

    def forget_if_full(self) -> None:
        if len(self._known) > _REMEMBERED:
            self._known.clear()


@dataclass(frozen=True)
class Likeness:
    """The cosine of a part to its best free span, and by how much that span prefers it to any other point."""

    cosine: float = 0
    lead: float = 0
    of_point: float = 0
    span: Span = (0, 0)


def clauses(words: Sequence[Word]) -> list[Span]:
    """Ranges of word indices. A long unpunctuated run is cut into even pieces."""
    spans = []
    for _, run in groupby(range(len(words)), key=lambda index: words[index].clause):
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


class Meaning:
    def __init__(self, standard: Standard, embed: Embedder) -> None:
        self._embed = embed
        self._parts = standard.parts
        self._points = np.array([part.point for part in self._parts])
        self._vectors = embed(part.text for part in self._parts)
        self._wordings = np.array(
            [pooled([part.text for part in standard.wordings[each.wording].parts], embed) for each in self._parts]
        )
        self._whole = pooled([part.text for part in self._parts if not standard.wordings[part.wording].forfeits], embed)

    def overall(self, vector: Vectors) -> float:
        return float(self._whole @ vector) if self._whole.size and vector.size else 0

    def compare(self, answer: Answer, aligned: dict[Part, Alignment], earners: np.ndarray) -> list[Likeness]:
        """`earners` gives, for each word of the answer, the point that it has earned for, or -1."""
        if not self._vectors.size or not answer.words:
            return [Likeness()] * len(self._parts)
        spans, vectors = self._spans(answer)
        cosines, of_points = self._vectors @ vectors.T, self._wordings @ vectors.T
        tells = np.array([word.tells for word in answer.words])
        firsts, ends = np.array(spans).T

        def count(chosen: np.ndarray) -> np.ndarray:
            running = np.concatenate([[0], np.cumsum(chosen & tells)])
            return running[ends] - running[firsts]

        points = np.unique(self._points)
        best_of = np.array([cosines[self._points == point].max(0) for point in points])
        ranked = np.sort(np.vstack([best_of, np.zeros(len(spans))]), axis=0)
        likenesses = [Likeness()] * len(self._parts)
        for point, best in zip(points, best_of, strict=True):
            rival = np.where(best == ranked[-1], ranked[-2], ranked[-1])
            taken = count((earners >= 0) & (earners != point))
            free = (taken <= (1 - _FREE_ENOUGH) * count(tells)) | (count(earners == point) > 0)
            for row in np.flatnonzero(self._points == point) if free.any() else ():
                lead = cosines[row] - rival
                at = int(np.where(free, cosines[row] + np.minimum(lead, 0), -9).argmax())
                of_point = float(of_points[row][free].max())
                likenesses[row] = Likeness(float(cosines[row, at]), float(lead[at]), of_point, spans[at])
        return likenesses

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
