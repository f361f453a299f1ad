"""Fair queueing: a worker shares its time equally among those who have work for it, however much each has."""

import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass

from django.conf import settings


@dataclass(frozen=True)
class Turn:
    """About a second of someone's work. It is `suspect` if some of their work was tried before and did not finish."""

    take: Callable[[], None]
    suspect: bool


OTHER_WORK: set[Callable[[], dict[Hashable, Turn]]] = set()
"""An app that lies above grading adds a function here that gives its turns, by party."""


class FairShare:
    """The time that this worker has given each party. Since each worker is fair, so are all of them together."""

    def __init__(self) -> None:
        self.seconds: dict[Hashable, float] = {}

    def serve_one(self, turns: Mapping[Hashable, Turn]) -> None:
        """Take the turn of whoever has had the least time. A newcomer starts level with them."""
        level = min((self.seconds[party] for party in turns if party in self.seconds), default=0)
        # Work that stopped a worker is charged to its owner, or it would go first again after every restart.
        self.seconds = {
            party: self.seconds[party] - level if party in self.seconds else settings.STUCK_SECONDS * turn.suspect
            for party, turn in turns.items()
        }
        party = min(turns, key=self.seconds.__getitem__)
        start = time.perf_counter()
        try:
            turns[party].take()
        finally:
            self.seconds[party] += time.perf_counter() - start
