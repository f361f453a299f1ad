"""The general-language word lists in `words/`. All but `units` are in normalised form, and `#` starts a comment."""

import re
from functools import cache
from importlib.resources import files


@cache
def word_rows(name: str) -> tuple[tuple[str, ...], ...]:
    """The words of each line. An underscore stands for a space inside a phrase."""
    lines = (files(__package__) / "words" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.partition("#")[0].split() for line in lines)
    return tuple(tuple(word.replace("_", " ") for word in row) for row in rows if row)


@cache
def word_set(name: str) -> frozenset[str]:
    return frozenset(word for row in word_rows(name) for word in row)


def any_of(name: str) -> str:
    """A pattern that matches the longest word of the list in normalised text."""
    words = sorted(map(str.casefold, word_set(name)), key=lambda word: (-len(word), word))
    return "(?:" + "|".join(map(re.escape, words)) + ")"
