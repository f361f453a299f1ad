"""The order in which the web process answers requests, so that no save waits behind a class that is signing in.

Only three requests run at a time, since more would only share the interpreter. Each kind of request has a lane, and the
lanes share the turns in proportion to their places.
"""

import asyncio
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")

TURN_SECONDS = 0.1
ARRIVED = "caifen.arrived"
"""The key in `request.META` for the time at which the request was whole, before it waited in its lane."""

_turns = asyncio.Semaphore(3)


class Overloaded(Exception):
    """The request was not begun: it waited for longer than its lane's `patience`, or there was no room for it."""


class Lane:
    def __init__(self, *, places: int, threads: int, patience: float = math.inf) -> None:
        self.patience = patience
        self.places, self.threads = asyncio.Semaphore(places), ThreadPoolExecutor(threads, "request")
        self.free_threads = asyncio.Semaphore(threads)

    async def run(self, work: Callable[[], Result]) -> Result:
        """Work that outlasts its turn goes on in its thread while the next begins, so an export holds nobody up."""
        arrived = time.monotonic()
        async with self.free_threads:
            if time.monotonic() - arrived > self.patience:
                raise Overloaded
            async with self.places, _turns:
                result = asyncio.get_running_loop().run_in_executor(self.threads, work)
                await asyncio.wait([result], timeout=TURN_SECONDS)
            return await result


# A page gives a save 10 s and then sends it again. Answering those that it has given up would only lengthen the queue.
SAVES = Lane(places=8, threads=8, patience=8)
# The last save before a deadline goes here too, since sent again it would be late.
SUBMITS = Lane(places=2, threads=4)
PAGES = Lane(places=3, threads=8)
