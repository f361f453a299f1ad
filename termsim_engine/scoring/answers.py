"""A class's answers as distinct texts, in an order that does not depend on who answered first."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from termsim_engine.text.normalize import fold

_SPACE = re.compile(r"(?<![a-z\d])\s+|\s+(?![a-z\d])")


@dataclass(frozen=True)
class DistinctAnswers:
    """`members[k]` indexes the answers that read as `texts[k]`, and the first of them represents the rest."""

    texts: list[str]
    members: list[list[int]]
    blanks: list[int]


def _reading(text: str) -> str:
    """Open answers are identical if they differ only in script, width, case, spacing or a closing full stop."""
    folded = _SPACE.sub("", " ".join(fold(text).split()))
    return folded.rstrip("。.") or folded


def distinct_answers(texts: Sequence[str], reading: Callable[[str], str] = _reading) -> DistinctAnswers:
    """Answers with one `reading` are identical, and those with an empty one are blank."""
    readings = {text: reading(text) for text in set(texts)}
    members: dict[str, list[int]] = defaultdict(list)
    for index in sorted(range(len(texts)), key=texts.__getitem__):
        members[readings[texts[index]]].append(index)
    blanks = sorted(members.pop("", []))
    # Ordered by hash, any first so many are a fair sample.
    ordered = sorted(members, key=lambda text: hashlib.blake2b(text.encode(), digest_size=8).digest())
    return DistinctAnswers(ordered, [members[text] for text in ordered], blanks)
