"""Cilin word similarity, and compound terms by greedy correspondence and by alignment (Xu, Zhu, Qiao and Xue)."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from termsim_engine.lexicons.cilin import LEVEL_ENDS, Cilin, shared_levels
from termsim_engine.text.sentences import is_word

LEVELS = len(LEVEL_ENDS)
ALPHA = 0.3
# The table is filled in twentieths: in floats, rounding would choose between tied alignments.
_LEVEL_WORTH = 4
_GAP = -1
_LETTER = re.compile(r"[a-zA-Z0-9]+|\S")

Pairs = list[tuple[int, int]]
Pairing = Callable[[list[list[int]]], Pairs]


@dataclass(frozen=True)
class TermMatch:
    """`pairs` holds positions in the first term and in the second, from 0."""

    value: float
    pairs: Pairs


def word_levels(first: str, second: str, cilin: Cilin) -> int:
    if first == second:
        return LEVELS
    return max((shared_levels(one, other) for one in cilin.codes(first) for other in cilin.codes(second)), default=0)


def word_similarity(first: str, second: str, cilin: Cilin) -> float:
    """The share of the five levels on which the words' closest codes agree."""
    return word_levels(first, second, cilin) / LEVELS


def split_term(term: str, cilin: Cilin) -> list[str]:
    """A term typed with spaces is already split.

    Where forward and backward maximum matching disagree, fewer words win, then fewer single characters, then backward.
    """
    if len(typed := term.split()) != 1:
        return typed
    cuts = (maximum_match(term, cilin, backward=True), maximum_match(term, cilin, backward=False))
    best = min(cuts, key=lambda words: (len(words), sum(len(word) == 1 for word in words)))
    return list(filter(is_word, best)) or best


def maximum_match(term: str, cilin: Cilin, *, backward: bool) -> list[str]:
    """Take the longest Cilin word from one end, again and again. A run of Latin letters and digits stays whole."""
    letters = _LETTER.findall(term)
    words = []
    while letters:
        for size in range(min(cilin.longest, len(letters)), 0, -1):
            end = slice(-size, None) if backward else slice(size)
            if (word := "".join(letters[end])) in cilin or size == 1:
                words.append(word)
                del letters[end]
                break
    return words[::-1] if backward else words


def match_terms(first: Sequence[str], second: Sequence[str], cilin: Cilin, pairing: Pairing) -> TermMatch:
    """Words count for more towards a term's end, where Chinese puts the head."""
    if len(first) > len(second):
        swapped = match_terms(second, first, cilin, pairing)
        return TermMatch(swapped.value, sorted((i, j) for j, i in swapped.pairs))
    if not first:
        return TermMatch(0.0, [])
    levels = [[word_levels(one, other, cilin) for other in second] for one in first]
    pairs, m, n = pairing(levels), len(first), len(second)

    def weight(i: int, j: int) -> float:
        position = 2 * (i + 1) / (m * (m + 1)) + 2 * (j + 1) / (n * (n + 1))
        return ALPHA * (1 / m + 1 / n) + (0.5 - ALPHA) * m / n * position

    return TermMatch(round(sum(levels[i][j] / LEVELS * weight(i, j) for i, j in pairs), 12), pairs)


def greedy(levels: list[list[int]]) -> Pairs:
    """From the shorter term's last word to its first, each takes the closest unused word, the rightmost on ties."""
    unused = list(reversed(range(len(levels[0]))))
    pairs = []
    for i in reversed(range(len(levels))):
        j = max(unused, key=levels[i].__getitem__)
        unused.remove(j)
        pairs.append((i, j))
    return pairs[::-1]


def alignment(levels: list[list[int]]) -> Pairs:
    """Needleman-Wunsch, filled from the back. Ties go to pairing, then to skipping the longer term's word."""
    m, n = len(levels), len(levels[0])
    table = [[_GAP * (m - i + n - j) for j in range(n + 1)] for i in range(m + 1)]

    def moves(i: int, j: int) -> tuple[int, int, int]:
        return table[i + 1][j + 1] + _LEVEL_WORTH * levels[i][j], table[i][j + 1] + _GAP, table[i + 1][j] + _GAP

    for i in reversed(range(m)):
        for j in reversed(range(n)):
            table[i][j] = max(moves(i, j))
    pairs, i, j = [], 0, 0
    while i < m and j < n:
        down, across = ((1, 1), (0, 1), (1, 0))[moves(i, j).index(table[i][j])]
        if down and across:
            pairs.append((i, j))
        i, j = i + down, j + across
    return pairs
