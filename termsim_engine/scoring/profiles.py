"""Distinct answers as rows of numbers: their wording, their meaning and the parts of the rubric that they earn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from termsim_engine.scoring.evidence import Assessment
from termsim_engine.scoring.features import Features, Vectors, stack, unit, unpack

Indices = NDArray[np.intp]

_BUCKETS = 1 << 18
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Profiles:
    features: list[Features]
    grams: sparse.csr_array
    vectors: Vectors
    credits: Vectors
    lengths: Vectors

    def wording(self, rows: Indices, columns: Indices) -> Vectors:
        """Cosines of character n-grams."""
        return (self.grams[rows] @ self.grams[columns].T).toarray()

    def meaning(self, rows: Indices, columns: Indices) -> Vectors:
        """Cosines of the encoder's vectors, once what the whole class shares is taken away."""
        return self.vectors[rows] @ self.vectors[columns].T

    def credit_gap(self, rows: Indices, columns: Indices) -> Vectors:
        """Mean squared differences in credit, over the parts of the rubric."""
        one, other = self.credits[rows], self.credits[columns]
        squared = (one**2).sum(1)[:, None] + (other**2).sum(1) - 2 * one @ other.T
        return np.maximum(squared, 0) / max(self.credits.shape[1], 1)


def profile(texts: Sequence[str], assessments: Sequence[Assessment]) -> Profiles:
    features = [unpack(assessment.features) for assessment in assessments]
    vectors = unit(stack([each.vector for each in features], np.int8))
    return Profiles(
        features=features,
        grams=_weighted_grams(texts),
        vectors=unit(vectors - vectors.sum(0) / (len(texts) + 1)),
        credits=stack([each.credits for each in features], np.uint8) / 255,
        lengths=np.log1p([len(text) for text in texts], dtype=np.float32),
    )


def _weighted_grams(texts: Sequence[str]) -> sparse.csr_array:
    batches = [_grams(texts[start : start + _ROWS_AT_ONCE]) for start in range(0, len(texts), _ROWS_AT_ONCE)]
    grams = sparse.vstack(batches, format="csr")
    answers_with = np.bincount(grams.indices, minlength=_BUCKETS)
    grams.data = (1 + np.log((1 + len(texts)) / (1 + answers_with))).astype(np.float32)[grams.indices]
    norms = np.sqrt(np.add.reduceat(grams.data**2, grams.indptr[:-1]))
    grams.data /= np.repeat(norms, np.diff(grams.indptr))
    return grams


def _grams(texts: Sequence[str]) -> sparse.csr_array:
    """Which runs of one to three characters each text holds, hashed."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), "<u4").astype(np.uint64)
    owners = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    rows, columns, hashes = [], [], np.zeros(len(codes), np.uint64)
    for reach in range(min(3, len(codes))):
        hashes = (hashes[: len(codes) - reach] + codes[reach:]) * _MIXER
        within = owners[reach:] == owners[: len(hashes)]
        rows.append(owners[reach:][within])
        columns.append((hashes[within] >> np.uint64(46)).astype(np.int32))
    row, column = np.concatenate(rows).astype(np.int32), np.concatenate(columns)
    return sparse.csr_array((np.ones(len(row), np.float32), (row, column)), shape=(len(texts), _BUCKETS))
