"""Groups of answers that deserve the same score: alike in the points that they earn, in meaning and in wording."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from decimal import Decimal

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from termsim_engine import tuning
from termsim_engine.clustering.group import Group
from termsim_engine.clustering.naming import Namer
from termsim_engine.scoring.answers import distinct_answers
from termsim_engine.scoring.evidence import Assessment, Outcome
from termsim_engine.scoring.features import Features, Vectors, claims_of
from termsim_engine.scoring.profiles import Indices, Profiles, profile

_APART = 1e9
_LARGEST_BLOCK = 1000


def group_answers(texts: Sequence[str], assessments: Sequence[Assessment], max_score: Decimal) -> list[Group]:
    """The largest group first. Blanks form a group of their own."""
    distinct = distinct_answers(texts)
    groups = [Group(members=tuple(distinct.blanks), representative=distinct.blanks[0])] if distinct.blanks else []
    if not distinct.texts:
        return groups
    assessed = [assessments[members[0]] for members in distinct.members]
    profiles, namer = profile(distinct.texts, assessed), Namer(texts, assessments, max_score)
    shares = np.array([float(each.points or 0) / (float(max_score) or 1) for each in assessed], np.float32)
    sizes = np.array([len(members) for members in distinct.members])
    for block in _blocks(assessed, profiles):
        distances = _distances(profiles, shares[block], block)
        _set_apart(distances, [_stances(assessed[place], profiles.features[place]) for place in block])
        for cluster in _clusters(distances):
            centre = cluster[(distances[np.ix_(cluster, cluster)] @ sizes[block[cluster]]).argmin()]
            members = [index for place in block[cluster] for index in distinct.members[place]]
            groups.append(namer.group(members, distinct.members[block[centre]][0]))
    return sorted(groups, key=lambda group: -len(group.members))


def group_by_label(
    texts: Sequence[str], assessments: Sequence[Assessment], max_score: Decimal, labels: Sequence[Hashable]
) -> list[Group]:
    """Groups that something else has decided. The commonest wording represents each."""
    members: dict[Hashable, list[int]] = defaultdict(list)
    for index in sorted(range(len(texts)), key=texts.__getitem__):
        members[labels[index]].append(index)
    namer, copies = Namer(texts, assessments, max_score), Counter(texts)
    groups = (namer.group(each, max(each, key=lambda index: copies[texts[index]])) for each in members.values())
    return sorted(groups, key=lambda group: -len(group.members))


def _blocks(assessed: Sequence[Assessment], profiles: Profiles) -> Iterator[Indices]:
    """Answers that contradict different points are never compared, and a large class is halved until it is small."""
    by_fault = defaultdict(list)
    for place, each in enumerate(assessed):
        faults = (number for number, point in enumerate(each.evidence) if point.outcome is Outcome.CONTRADICTED)
        by_fault[each.standard_answer, *faults].append(place)
    waiting = [np.array(places) for places in by_fault.values()]
    while waiting:
        block = waiting.pop()
        if len(block) <= _LARGEST_BLOCK:
            yield block
        else:
            rows = np.hstack([profiles.vectors[block], profiles.credits[block], profiles.lengths[block, None]])
            sample = rows[:: len(rows) // 200]
            widest = np.linalg.svd(sample - sample.mean(0), full_matrices=False)[2][0]
            waiting += map(np.sort, np.array_split(block[np.argsort(rows @ widest, kind="stable")], 2))


def _distances(profiles: Profiles, shares: Vectors, block: Indices) -> Vectors:
    """Answers nearer than 1 belong together. With no rubric to vouch for them, they must be closer in wording."""
    wording, meaning, credit, share = (
        tuning.GROUPING_WITH_RUBRIC if profiles.credits.size else tuning.GROUPING_WITHOUT_RUBRIC
    )
    distances = (
        wording * profiles.runs.gap(block, block)
        + meaning * np.maximum(1 - profiles.meaning(block, block), 0) * bool(profiles.vectors.size)
        + credit * np.sqrt(profiles.credit_gap(block, block))
        + share * np.abs(shares[:, None] - shares)
    )
    if profiles.credits.size:
        # Answers that earn everything deserve one score however they are worded; middling ones must be more alike.
        distances *= tuning.DISTANCE_AT_FULL_MARKS + (
            tuning.DISTANCE_AT_NOTHING - tuning.DISTANCE_AT_FULL_MARKS
        ) * np.sqrt(1 - np.minimum(shares[:, None], shares))
    np.fill_diagonal(distances, 0)
    return distances


def _stances(assessment: Assessment, features: Features) -> Iterator[tuple[int, int]]:
    """What an answer asserts or denies, with which numbers, and which points it plainly has or lacks."""
    yield from ((subject, stance) for subject, stance in claims_of(features))
    for number, point in enumerate(assessment.evidence, 1):
        if point.outcome is not Outcome.PARTLY:
            yield -number, point.outcome is Outcome.MET


def _set_apart(distances: Vectors, stances: Sequence[Iterable[tuple[int, int]]]) -> None:
    by_subject = defaultdict(list)
    for row, taken in enumerate(stances):
        for subject, stance in taken:
            by_subject[subject].append((row, stance))
    for said in by_subject.values():
        if len({stance for _, stance in said}) > 1:
            rows, sides = np.array(said).T
            distances[np.ix_(rows, rows)] += _APART * (sides[:, None] != sides)


def _clusters(distances: Vectors) -> list[Indices]:
    """By average distance, which one pair set apart is enough to put out of reach."""
    if len(distances) == 1:
        return [np.array([0])]
    labels = fcluster(linkage(squareform(distances, checks=False), "average"), 1, "distance")
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]
