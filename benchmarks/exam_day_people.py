"""What the students and the teacher do on exam day, over HTTP, and what they are told."""

import asyncio
import json
import math
import random
import re
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from exam_day_browser import DEATHS, BadResponse, Browser
from exam_day_records import PASSWORD, TEACHER, Promise, School, close_exam_at, write_more

from grading_site.attempts.deadlines import GRACE

RETRY_SECONDS = 1
GIVE_UP_SECONDS = 90
SUBMIT_SECONDS = 5
MONITOR_SECONDS = 5
EXPORT_SECONDS = 15
# One student in so many has a bad connection, which dies in one save or submit of two.
BAD_CONNECTION_EVERY = 10

Result = TypeVar("Result")


@dataclass
class Day:
    """The timetable, in `time.monotonic` seconds, and everything that was observed."""

    school: School
    port: int
    starts: float
    sign_in_seconds: float
    write_seconds: float
    autosave_seconds: float
    ends_by_deadline: bool
    submits: float = math.inf
    """Set when the last student has the paper, so that a slow machine still gets the whole exam."""
    started: int = 0
    outage: tuple[float, float] = (0, 0)
    """While the web server is down on purpose, a failed connection is a retry. At any other time it is an error."""
    retries: int = 0
    dead_connections: int = 0
    errors: list[str] = field(default_factory=list)
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    promises: dict[tuple[str, int], Promise] = field(default_factory=dict)
    receipts: set[str] = field(default_factory=set)

    async def do(self, kind: str, due: float, step: Callable[[], Awaitable[Result]]) -> Result:
        """Try until it works, as the page does. Time counts from when it was due, so a slow generator hides nothing."""
        await asyncio.sleep(due - time.monotonic())
        while (tried := time.monotonic()) < due + GIVE_UP_SECONDS:
            try:
                result = await step()
            except (ConnectionError, BadResponse) as error:
                if isinstance(error, ConnectionError) and tried < self.outage[1] and self.outage[0] < time.monotonic():
                    self.retries += 1
                else:
                    self.errors.append(re.sub(r"/\d+/", "/N/", str(error)))
                await asyncio.sleep(RETRY_SECONDS * (0.5 + random.random()))
            else:
                self.seconds[kind].append(time.monotonic() - due)
                return result
        raise RuntimeError(f"Gave up on a {kind}: {self.errors[-1:]}")


async def sign_in(browser: Browser, username: str) -> None:
    await browser.visit("/sign-in/")
    if b"data-sign-out" not in await browser.visit("/sign-in/", {"username": username, "password": PASSWORD}):
        raise BadResponse(f"{username} was not signed in")


async def sit_exam(day: Day, number: str) -> None:
    chance, browser = random.Random(number), Browser(day.port)
    page = f"/my/exams/{day.school.exam_id}/"

    async def start() -> int:
        await browser.visit(page)
        if found := re.search(rb'"attempt": (\d+)', await browser.visit(f"{page}start/", {})):
            return int(found[1])
        raise BadResponse(f"{number} got no paper")

    async def save(kind: str, due: float) -> None:
        question_id, question = chance.choice(day.school.questions)
        before = day.promises.get((number, question_id), Promise("", 0))
        text = write_more(question, before.text, chance)
        edit = {"question_id": question_id, "text": text, "stamp": int(time.time() * 1000), "writer": number}
        call = {"edits": [edit], "submit": kind == "submit", "writer": number, "last": kind != "save"}
        body = json.dumps(call).encode()
        if int(number) % BAD_CONNECTION_EVERY == 0 and chance.random() < 0.5:
            await asyncio.sleep(due - time.monotonic())
            await browser.die(path, body, DEATHS[day.dead_connections % len(DEATHS)])
            day.dead_connections += 1
        state = json.loads(await day.do(kind, due, lambda: browser.request(path, body)))
        if (state["outcomes"], "receipt" in state) != (["saved"], kind == "submit"):
            day.errors.append(f"a {kind} was answered with {state['outcomes']}, receipt: {'receipt' in state}")
        day.promises[number, question_id] = Promise(text, before.saves + 1)

    async def fetch_receipt() -> None:
        if not json.loads(await browser.request(path, b'{"last": true}'))["submitted"]:
            raise BadResponse("a paper was still open after its deadline")
        await browser.visit(page)

    await day.do("sign_in", day.starts + chance.random() * day.sign_in_seconds, lambda: sign_in(browser, number))
    path = f"/my/attempts/{await day.do('start', time.monotonic(), start)}/save/"
    day.started += 1
    if day.started == len(day.school.numbers):
        day.submits = time.monotonic() + day.write_seconds
        if day.ends_by_deadline:
            await asyncio.to_thread(close_exam_at, day.school, datetime.now(UTC) + timedelta(seconds=day.write_seconds))
    due, lag = time.monotonic(), chance.random() * (GRACE.seconds / 3 if day.ends_by_deadline else SUBMIT_SECONDS)
    writes_on = 0 if day.ends_by_deadline else lag
    while (due := max(due + day.autosave_seconds, time.monotonic())) < day.submits + writes_on:
        phase = "signing_in" if day.submits == math.inf else "writing" if due < day.submits else "submitting"
        await save("save", due)
        day.seconds[f"save_while_{phase}"].append(time.monotonic() - due)
    await save("last_save" if day.ends_by_deadline else "submit", max(day.submits + lag, time.monotonic()))
    if day.ends_by_deadline:
        closed = max(day.submits + GRACE.seconds + 1, time.monotonic())
        await day.do("receipt", closed + chance.random() * day.autosave_seconds, fetch_receipt)
    day.receipts.add(number)
    browser.close()


async def watch_class(day: Day) -> None:
    """The Sitting tab, open all the while."""
    browser = Browser(day.port)
    await day.do("sign_in", day.starts, lambda: sign_in(browser, TEACHER))
    while len(day.receipts) < len(day.school.numbers):
        due = time.monotonic() + MONITOR_SECONDS
        await day.do("monitor", due, lambda: browser.request(f"/exams/{day.school.exam_id}/sitting/"))
    browser.close()


async def export_grades(day: Day) -> None:
    """The grade sheet of the earlier exam, which the workers are still grading."""
    browser = Browser(day.port)

    async def export() -> None:
        if not (await browser.request(f"/exams/{day.school.earlier_exam_id}/grades.xlsx")).startswith(b"PK"):
            raise BadResponse("the export is no workbook")

    await day.do("sign_in", day.starts, lambda: sign_in(browser, TEACHER))
    due = time.monotonic()
    while due < day.submits + SUBMIT_SECONDS:
        await day.do("export", due, export)
        due = max(due + EXPORT_SECONDS, time.monotonic())
    browser.close()
