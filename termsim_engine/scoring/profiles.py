"""Distinct answers as rows of numbers: their wording, their meaning and the parts of the rubric that they earn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from termsim_engine import tuning
from termsim_engine.scoring.evidence import Assessment
from termsim_engine.scoring.features import Features, Vectors, stack, unit, unpack

Indices = NDArray[np.intp]

# Each shape gives the offsets of the characters in one gram. Pairs with gaps catch a phrase through small rewordings.
CHARACTERS = ((0,),)
RUNS = ((0,), (0, 1), (0, 2), (0, 3))
_BITS = 19
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_ROWS_AT_ONCE = 2000
_COMMON = 0.05


class NgramIndex:
    """Which grams each text shares with some other. A text of average length has size 1, and none is over 3."""

    def __init__(self, texts: Sequence[str], shapes: Sequence[tuple[int, ...]]) -> None:
        batches = (texts[start : start + _ROWS_AT_ONCE] for start in range(0, len(texts), _ROWS_AT_ONCE))
        rows = sparse.vstack([_hashed(batch, shapes) for batch in batches], format="csr")
        texts_with = np.bincount(rows.indices, minlength=1)
        shared = np.flatnonzero(texts_with > 1)
        rows = rows[:, shared]
        counts = np.diff(rows.indptr)
        self.sizes = np.minimum(counts / max(counts.mean(), 1), tuning.LONGEST_PROFILE).astype(np.float32)
        rows.data = np.repeat(np.sqrt(self.sizes / np.maximum(counts, 1), dtype=np.float32), counts)
        # Common grams make nearly all the products, and are multiplied far sooner as a dense matrix.
        common = texts_with[shared] > _COMMON * len(texts)
        self._common, self._rare = rows[:, np.flatnonzero(common)], rows[:, np.flatnonzero(~common)]

    def overlap(self, rows: Indices, columns: Indices) -> Vectors:
        common = self._common[rows].toarray() @ self._common[columns].toarray().T
        return common + (self._rare[rows] @ self._rare[columns].T).toarray()

    def likeness_to_others(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """Each text's cosine to the rest, as a weighted mean."""
        scales = 1 / np.sqrt(np.maximum(self.sizes, 1e-6))
        scaled = (weights * scales).astype(np.float32)
        total = scales * sum(grams @ (grams.T @ scaled) for grams in (self._common, self._rare)) - weights * (
            self.sizes > 0
        )
        return total / np.maximum(weights.sum() - weights, 1e-6)

    def gap(self, rows: Indices, columns: Indices) -> Vectors:
        return np.maximum(self.sizes[rows, None] + self.sizes[columns] - 2 * self.overlap(rows, columns), 0)


@dataclass(frozen=True)
class Profiles:
    """`vectors` leave out what the class shares; `typicality` is how much nearer than most an answer is to that."""

    features: list[Features]
    characters: NgramIndex
    runs: NgramIndex
    vectors: Vectors
    typicality: Vectors
    credits: Vectors
    estimated: Vectors
    lengths: Vectors

    def toward_earlier(self, shares: NDArray[np.float64]) -> NDArray[np.float64]:
        """How far the grade by words, and that by entailment, is above each share: a column for each, 0 if unused."""
        earlier = np.array([(each.by_words, each.by_entailment) for each in self.features], float)
        return np.nan_to_num(earlier - shares[:, None])

    def meaning(self, rows: Indices, columns: Indices) -> Vectors:
        return self.vectors[rows] @ self.vectors[columns].T

    def credit_gap(self, rows: Indices, columns: Indices) -> Vectors:
        """Mean squared differences in credit, over the parts of the rubric."""
        one, other = self.credits[rows], self.credits[columns]
        squared = (one**2).sum(1)[:, None] + (other**2).sum(1) - 2 * one @ other.T
        return np.maximum(squared, 0) / max(self.credits.shape[1], 1)


def profile(texts: Sequence[str], assessments: Sequence[Assessment]) -> Profiles:
    features = [unpack(assessment.features) for assessment in assessments]
    vectors = unit(stack([each.vector for each in features], np.int8))
    # One more than the class, so that a lone answer keeps a direction.
    centre = vectors.sum(0) / (len(texts) + 1)
    nearness = vectors @ centre
    return Profiles(
        features=features,
        characters=NgramIndex(texts, CHARACTERS),
        runs=NgramIndex(texts, RUNS),
        vectors=unit(vectors - centre),
        typicality=nearness - nearness.mean(),
        credits=stack([each.credits for each in features], np.uint8) / np.float32(255),
        estimated=np.array([each.estimated for each in features], np.float32),
        lengths=np.log1p([len(text) for text in texts], dtype=np.float32),
    )


def _hashed(texts: Sequence[str], shapes: Sequence[tuple[int, ...]]) -> sparse.csr_array:
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), "<u4").astype(np.uint64)
    owners = np.repeat(np.arange(len(texts), dtype=np.int32), [len(text) for text in texts])
    rows, columns = [], []
    for shape in shapes:
        count = max(len(codes) - shape[-1], 0)
        hashes = np.zeros(count, np.uint64)
        for offset in shape:
            hashes = (hashes + codes[offset : offset + count]) * _MIXER
        within = owners[:count] == owners[shape[-1] :]
        rows.append(owners[:count][within])
        columns.append((hashes[within] >> np.uint64(64 - _BITS)).astype(np.int32))
    row, column = np.concatenate(rows), np.concatenate(columns)
    return sparse.csr_array((np.ones(len(row), np.float32), (row, column)), shape=(len(texts), 1 << _BITS))
