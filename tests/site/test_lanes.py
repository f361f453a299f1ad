import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from grading_site.lanes import Lane, Overloaded


def test_work_that_waited_too_long_is_never_begun():
    lane, begun = Lane(places=1, threads=1, patience=0.2), []

    async def two_requests():
        first = asyncio.create_task(lane.run(lambda: time.sleep(0.3)))
        await asyncio.sleep(0)
        with pytest.raises(Overloaded):
            await lane.run(lambda: begun.append("second"))
        await first

    # Playwright may have a loop running in this thread.
    with ThreadPoolExecutor() as thread:
        thread.submit(asyncio.run, two_requests()).result()
    assert begun == []
