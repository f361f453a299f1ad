"""Antonyms, from `words/opposites.txt`."""

import re
from collections import defaultdict
from functools import cache

from termsim_engine.text.wordlists import word_rows

SYMBOL = re.compile(r"[a-z]+\d[a-z\d]*")


def are_opposites(one: str, other: str) -> bool:
    """Listed as such, or the same but for one opposed character, as 高温 and 低温 are. H2O and H2O2 count too."""
    if are_opposed(one, other):
        return True
    if SYMBOL.fullmatch(one) and SYMBOL.fullmatch(other):
        return True
    if one.isascii() or agree(one, other):
        return False
    if len(one) == len(other):
        differing = [pair for pair in zip(one, other, strict=True) if pair[0] != pair[1]]
        return len(differing) == 1 and are_opposed(*differing[0])
    short, long = sorted((one, other), key=len)
    return len(long) == 2 and long[0] in "较更很太最变偏越" and are_opposed(short, long[1])


def are_opposed(one: str, other: str) -> bool:
    return any((line, not side) in poles().get(other, ()) for line, side in poles().get(one, ()))


def agree(one: str, other: str) -> bool:
    return not poles().get(one, set()).isdisjoint(poles().get(other, ()))


@cache
def poles() -> dict[str, set[tuple[int, bool]]]:
    """Each listed word's lines, and its side of each."""
    found = defaultdict(set)
    for line, row in enumerate(word_rows("opposites")):
        for place, word in enumerate(row):
            found[word].add((line, place > row.index("|")))
    return dict(found)
