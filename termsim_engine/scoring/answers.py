"""A class's answers as distinct texts, in an order that does not depend on who answered first."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from termsim_engine.text.normalize import fold

_SPACE = re.compile(r"(?<![a-z\d])\s+|\s+(?![a-z\d])")


@dataclass(frozen=True)
class Distinct:
    """`members[k]` indexes the answers that read as `texts[k]`, and the first of them speaks for the rest."""

    texts: list[str]
    members: list[list[int]]
    blanks: list[int]


def distinct_answers(texts: Sequence[str]) -> Distinct:
    """Answers are identical if they differ only in script, width, case, spacing or a closing full stop."""
    folded = {text: _SPACE.sub("", fold(text).strip()) for text in set(texts)}
    members: dict[str, list[int]] = defaultdict(list)
    for index in sorted(range(len(texts)), key=texts.__getitem__):
        text = folded[texts[index]]
        members[text.rstrip("。.") or text].append(index)
    blanks = sorted(members.pop("", []))
    # Ordered by hash, any first so many are a fair sample.
    ordered = sorted(members, key=lambda text: hashlib.blake2b(text.encode(), digest_size=8).digest())
    return Distinct(ordered, [members[text] for text in ordered], blanks)
