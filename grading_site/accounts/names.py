"""Whether a file and a roster mean the same people. Both are given as names by student number."""

from collections import Counter
from collections.abc import Mapping
from difflib import SequenceMatcher
from itertools import chain, count

from grading_site.accounts.codes import as_typed

# Two characters of three.
ALIKE_NAMES = 0.6


def name_key(name: str) -> str:
    return "".join(as_typed(name).split()).casefold()


def names_agree(one: str, other: str) -> bool:
    """A missing name agrees with any."""
    return not one or not other or one == other or name_key(one) == name_key(other)


def names_alike(one: str, other: str) -> bool:
    """They agree, or one may be a misspelling of the other."""
    return names_agree(one, other) or SequenceMatcher(None, name_key(one), name_key(other)).ratio() >= ALIKE_NAMES


def is_another_class(in_file: Mapping[str, str], roster: Mapping[str, str]) -> bool:
    """Most of the numbers in both have different names, as when two classes each count from 01."""
    agreeing = [names_agree(name, roster[number]) for number, name in in_file.items() if name and roster.get(number)]
    return agreeing.count(False) > max(1, agreeing.count(True))


def class_prefix(in_file: Mapping[str, str], roster: Mapping[str, str]) -> str:
    """What to put before a file's numbers to keep another class apart: the prefix that it has already, or a new one."""
    if not is_another_class(in_file, roster):
        return ""
    in_use = Counter(
        number[:cut]
        for number, name in roster.items()
        for cut in range(1, len(number))
        if name and name_key(in_file.get(number[cut:], "")) == name_key(name)
    )
    known = set(map(name_key, roster.values()))
    if not in_use and 2 * sum(name_key(name) in known for name in in_file.values()) > len(in_file):
        # The same class, numbered differently.
        return ""
    theirs = (prefix for prefix, students in in_use.most_common(1))
    return next(
        chain(
            (one for one in theirs if not is_another_class({one + n: name for n, name in in_file.items()}, roster)),
            (f"{nth}-" for nth in count(2) if not any(number.startswith(f"{nth}-") for number in roster)),
        )
    )
