"""Answers that deserve the same score."""

from dataclasses import dataclass
from enum import StrEnum


class Grouping(StrEnum):
    POINTS = "points"
    DEPENDENCY = "dependency"


@dataclass(frozen=True, kw_only=True)
class Group:
    """`members` and `representative` index the answers. The other fields name the group, in no one language.

    `has` and `lacks` are scoring points' texts; `phrase` is wording that the members share, such as a wrong idea.
    """

    members: tuple[int, ...]
    representative: int
    has: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    phrase: str = ""
