"""Niu and Xiong's clustering: link each sentence to its most similar, then trim each group until its links are even."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csgraph

from termsim_engine.lexicons.cilin import Cilin
from termsim_engine.similarity.language import Language, needed
from termsim_engine.similarity.tuples import FULL, WEIGHTS
from termsim_engine.text.normalize import fold
from termsim_engine.text.trees import Arc

THRESHOLD = 0.15
# What relations and tags earn alone. Sentences that are no closer than this need share no word.
FLOOR = sum(WEIGHTS[2:]) / FULL
# A synonym earns seven eighths of a word field, which keeps the sums whole.
_SAME, _SYNONYM = 8, 7


class Link(NamedTuple):
    to: int
    value: float


def cluster_by_dependency(texts: Sequence[str], language: Language) -> list[int]:
    """A group for each text, numbered from 0 in order of appearance. The method finds the number of groups itself."""
    folded = [fold(text).strip() for text in texts]
    # Sorted, so that ties do not depend on who answered first.
    ordered = sorted(folded)
    sentences = [tree.arcs for tree in needed(language.parser, "parser").parse(ordered)]
    group_of = dict(zip(ordered, cluster_links(nearest_links(sentences, language.cilin)), strict=True))
    return renumber(group_of[text] for text in folded)


def relative_range(values: Sequence[float]) -> float:
    return (max(values) - min(values)) / fmean(values)


def cluster_links(links: Sequence[Link | None]) -> list[int]:
    """`links[i]` leads to the sentence most similar to sentence i. One that is trimmed from its group stands alone."""
    count = len(links)
    targets = [link.to if link else at for at, link in enumerate(links)]
    graph = coo_array((np.ones(count), (np.arange(count), np.array(targets, np.intp))), shape=(count, count))
    connected: dict[int, dict[int, Link]] = defaultdict(dict)
    for at, (group, link) in enumerate(zip(csgraph.connected_components(graph)[1], links, strict=True)):
        if link:
            connected[group][at] = link
    kept = {member: group for group, members in connected.items() for member in _trimmed(members)}
    return renumber(kept.get(at, count + at) for at in range(count))


def renumber(groups: Iterable[int]) -> list[int]:
    numbers: dict[int, int] = {}
    return [numbers.setdefault(group, len(numbers)) for group in groups]


def _trimmed(members: dict[int, Link]) -> Iterable[int]:
    """Links only grow stronger towards a group's mutual pair, so the lowest member is one that nobody links to."""
    followers = Counter(link.to for link in members.values())
    outermost = sorted((link.value, member) for member, link in members.items() if not followers[member])
    highest, total = max(link.value for link in members.values()), sum(link.value for link in members.values())
    while outermost and highest - outermost[0][0] >= THRESHOLD * total / len(members):
        link = members.pop(heapq.heappop(outermost)[1])
        total -= link.value
        followers[link.to] -= 1
        if not followers[link.to] and link.to in members:
            heapq.heappush(outermost, (members[link.to].value, link.to))
    return members


def nearest_links(sentences: Sequence[Sequence[Arc]], cilin: Cilin | None = None) -> list[Link | None]:
    """Each sentence's most similar other, if any is above the floor. With `cilin`, synonyms nearly match."""
    order = sorted((at for at, arcs in enumerate(sentences) if arcs), key=lambda at: len(sentences[at]))
    targets, values = np.zeros(len(order), np.intp), np.zeros(len(order))
    for at, earlier in enumerate(_against_earlier([sentences[at] for at in order], cilin), 1):
        targets[at], values[at] = earlier.argmax(), earlier.max()
        closer = np.flatnonzero(earlier > values[:at])
        targets[closer], values[closer] = at, earlier[closer]
    links: list[Link | None] = [None] * len(sentences)
    for at in np.flatnonzero(values > FLOOR).tolist():
        links[order[at]] = Link(order[targets[at]], float(values[at]))
    return links


def _against_earlier(sentences: Sequence[Sequence[Arc]], cilin: Cilin | None) -> Iterator[NDArray[np.float64]]:
    """From the second sentence on, its similarity to each earlier one. They come smallest first.

    This is `match_tuples` for a whole class: each distinct arc is compared once with each sentence, in bytes.
    """
    arcs = {arc: at for at, arc in enumerate(dict.fromkeys(arc for sentence in sentences for arc in sentence))}
    words = {word: at for at, word in enumerate(dict.fromkeys(word for arc in arcs for word in arc[:2]))}
    shapes = {shape: at for at, shape in enumerate(dict.fromkeys(arc[2:] for arc in arcs))}
    fields = np.array([(words[arc.head], words[arc.dependent], shapes[arc[2:]]) for arc in arcs], np.intp).reshape(
        -1, 3
    )
    labels = np.array(list(shapes), str).reshape(-1, 3)
    shape_scores = np.array([(labels == shape) @ WEIGHTS[2:] for shape in labels], np.uint8)
    synonyms = [[words[other] for other in cilin.synonyms(word) if other in words] if cilin else [] for word in words]
    used = np.array([arcs[arc] for sentence in sentences for arc in sentence], np.intp)
    starts = np.cumsum([0, *map(len, sentences)])

    def word_scores(own: NDArray[np.intp], weight: int) -> NDArray[np.uint8]:
        scores = np.zeros((len(words), len(own)), np.uint8)
        for column, word in enumerate(own):
            scores[synonyms[word], column] = weight * _SYNONYM // _SAME
            scores[word, column] = weight
        return scores

    for at in range(1, len(sentences)):
        earlier = used[: starts[at]]
        heads, dependents, forms = fields[: earlier.max() + 1].T
        own = fields[np.unique(used[starts[at] : starts[at + 1]])]
        scores = word_scores(own[:, 0], WEIGHTS[0]).take(heads, axis=0)
        scores += word_scores(own[:, 1], WEIGHTS[1]).take(dependents, axis=0)
        scores += shape_scores.take(own[:, 2], axis=1).take(forms, axis=0)
        best = np.ascontiguousarray(scores.T).max(axis=0)
        yield np.add.reduceat(best[earlier], starts[:at], dtype=np.int64) / (FULL * len(sentences[at]))
