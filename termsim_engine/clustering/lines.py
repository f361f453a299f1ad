"""Grouping short texts by what they are about."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet, linkage

from termsim_engine.clustering.relative_range import renumber
from termsim_engine.lexicons.resources import ResourceMissing
from termsim_engine.similarity.language import Language
from termsim_engine.similarity.topics import topic_vectors, unit_rows
from termsim_engine.text.normalize import fold

Points = NDArray[np.float32]
Labels = NDArray[np.intp]

_SETTLING_ROUNDS = 5


def cluster_lines(texts: Sequence[str], language: Language, groups: int | None = None) -> list[int]:
    """A group for each text, numbered from 0 in order of appearance. Equal texts always share one.

    There are `groups` groups, if there are that many distinct texts; by default, the number that separates them best.
    """
    if groups is not None and groups < 1:
        raise ValueError("There must be at least one group.")
    folded = [" ".join(fold(text).split()) for text in texts]
    distinct = sorted(set(folded))
    labels = _cluster(distinct, language, groups) if len(distinct) > (groups or 2) else np.arange(len(distinct))
    group_of = dict(zip(distinct, labels.tolist(), strict=True))
    return renumber(group_of[text] for text in folded)


def _cluster(texts: Sequence[str], language: Language, groups: int | None) -> Labels:
    points = _place(texts, language)
    merges = linkage(points, "ward")
    if groups:
        return _settle(points, _cut(merges, groups))
    counts = range(2, min(len(texts) - 1, 2 * math.isqrt(len(texts))) + 1)
    return _settle(points, max((_cut(merges, count) for count in counts), key=lambda cut: _silhouette(points, cut)))


def _place(texts: Sequence[str], language: Language) -> Points:
    """Meaning and topic side by side, each without what all the texts share."""
    views = []
    if language.encoder:
        views.append(language.encoder.encode(texts))
    if language.vectors:
        views.append(topic_vectors(texts, language.vectors, language.segmenter))
    if not views:
        raise ResourceMissing("encoder")
    return unit_rows(np.hstack([unit_rows(view - view.mean(axis=0)) for view in views]))


def _cut(merges: NDArray[np.float64], groups: int) -> Labels:
    """Exactly so many groups, which cutting at a height cannot give where merges tie."""
    count = len(merges) + 1
    sets = DisjointSet(range(2 * count))
    for joined, (one, other) in enumerate(merges[: count - groups, :2].astype(int).tolist(), count):
        sets.merge(joined, one)
        sets.merge(joined, other)
    return np.array(renumber(sets[at] for at in range(count)))


def _settle(points: Points, labels: Labels) -> Labels:
    """A merge is never undone, so each text now moves to the group that it is most like when it is left out."""
    sizes = np.bincount(labels)
    sums = np.zeros((len(sizes), points.shape[1]), np.float32)
    np.add.at(sums, labels, points)
    centres = unit_rows(sums)

    def change(group: int, point: Points, by: int) -> None:
        sizes[group] += by
        sums[group] += by * point
        centres[[group]] = unit_rows(sums[[group]])

    for _ in range(_SETTLING_ROUNDS):
        for at, point in enumerate(points):
            if sizes[labels[at]] > 1:
                change(labels[at], point, -1)
                labels[at] = (centres @ point).argmax()
                change(labels[at], point, 1)
    return labels


def _silhouette(points: Points, labels: Labels) -> float:
    """How much nearer the texts are, on average, to their own group than to the next."""
    members = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    sizes = members.sum(axis=0)
    distances = sizes - points @ (members.T @ points).T
    own = (distances * members).sum(axis=1) / np.maximum(sizes[labels] - 1, 1)
    next_best = np.where(members, np.inf, distances / sizes).min(axis=1)
    return float(np.mean((sizes[labels] > 1) * (next_best - own) / np.maximum(own, next_best).clip(1e-9)))
