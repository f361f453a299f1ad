"""The course of the day: who does what when, what breaks, and the figures at the end."""

import argparse
import asyncio
import gc
import math
import sys
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

import exam_day_records as records
from django.db import connection
from exam_day_people import SUBMIT_SECONDS, Day, export_grades, sit_exam, watch_class
from exam_day_servers import START_SECONDS, Server, Site, kill_with_descendants

from grading_site.attempts.pace import autosave_seconds
from grading_site.exams.models import Exam

GRADING_SECONDS = 900
REDIS_DOWN_SECONDS = 5


def run_exam(options: argparse.Namespace, site: Site, redis: Server | None) -> dict[str, Any]:
    school = records.found_school(options.students, shuffle=options.shuffle)
    pace = options.autosave_seconds or autosave_seconds(Exam.objects.get(pk=school.exam_id))
    wait_until(lambda: records.workers_ready() == options.workers, START_SECONDS)
    records.hand_in_earlier_exam(school, options.backlog)
    if records.workers_judge():
        say("Waiting for the careful pass to begin")
        wait_until(lambda: records.answers_judged() > 0, GRADING_SECONDS)
    judged = records.answers_judged()
    # A full collection in this process would be measured as the site's delay.
    gc.freeze()
    timing = options.sign_in_seconds, options.write_seconds, pace, options.deadline
    day = Day(school, site.port, time.monotonic(), *timing)
    say(f"{options.students} students are signing in")
    caused = asyncio.run(hold_exam(day, [(name, site, redis) for name in options.fault]))
    web_seconds = site.cpu_seconds("granian")
    backlog_left, judged = records.earlier_answers_left(school), records.answers_judged() - judged
    say("Everyone has submitted; waiting for the grades")
    grading_seconds = wait_until(records.grading_is_done, GRADING_SECONDS)
    for error, count in Counter(day.errors).most_common(10):
        say(f"{count} × {error}")
    return {
        "students": options.students,
        "database": connection.vendor,
        "broker": "redis" if redis else "files",
        "autosave_seconds": pace,
        "faults": caused,
        **records.audit(school, day.promises, day.receipts),
        "errors": len(day.errors),
        "retries": day.retries,
        "dead_connections": day.dead_connections,
        "save_p50_ms": percentile_ms(day.seconds["save"], 50),
        **{f"{kind}_p99_ms": percentile_ms(seconds, 99) for kind, seconds in sorted(day.seconds.items())},
        "save_max_ms": percentile_ms(day.seconds["save"], 100),
        "web_cpu_seconds": round(web_seconds),
        "exports": len(day.seconds["export"]),
        "judged_meanwhile": judged,
        "backlog_left": backlog_left,
        "grading_seconds": round(grading_seconds),
    }


async def hold_exam(day: Day, faults: list[tuple[str, Site, Server | None]]) -> list[str]:
    """Returns the faults that really happened."""
    people = [watch_class(day), export_grades(day), *(sit_exam(day, number) for number in day.school.numbers)]
    caused, _ = await asyncio.gather(asyncio.gather(*(cause(day, *fault) for fault in faults)), asyncio.gather(*people))
    return [name for name in caused if name]


async def cause(day: Day, fault: str, site: Site, redis: Server | None) -> str | None:
    """Each strikes when it hurts most. Only Redis is brought back from here; the site has to mend the rest."""

    async def at(share: float) -> None:
        """That far through the time in which everyone is writing."""
        while time.monotonic() < day.submits - (1 - share) * day.write_seconds:
            await asyncio.sleep(0.05)

    if fault == "kill-web":
        await at(0.4)
        day.outage = (time.monotonic(), math.inf)
        kill_with_descendants(*site.children("granian"))
        await asyncio.sleep(0.5)
        while not await asyncio.to_thread(site.ready):
            await asyncio.sleep(0.1)
        day.outage = (day.outage[0], time.monotonic())
    elif fault == "kill-worker":
        while not (busy := await asyncio.to_thread(records.busy_worker_pids)):
            if time.monotonic() > day.submits + GRADING_SECONDS:
                return None
            await asyncio.sleep(0.05)
        kill_with_descendants(next(worker for worker in site.children("celery") if worker.pid in busy))
    elif fault == "kill-redis" and redis:
        await at(0.1)
        redis.process.kill()
        await asyncio.sleep(min(REDIS_DOWN_SECONDS, 0.3 * day.write_seconds))
        await asyncio.to_thread(redis.start)
    elif fault == "freeze-redis" and redis:
        await at(0.8)
        redis.process.suspend()
        await asyncio.sleep(day.submits + 2 * SUBMIT_SECONDS - time.monotonic())
        redis.process.resume()
    say(f"Caused: {fault}")
    return fault


def wait_until(condition: Callable[[], bool], seconds: float) -> float:
    """Returns how long it took. If the time runs out, the audit shows what is missing."""
    started = time.monotonic()
    while not condition() and time.monotonic() < started + seconds:
        time.sleep(0.5)
    return time.monotonic() - started


def percentile_ms(seconds: list[float], percent: int) -> int | None:
    return round(1000 * sorted(seconds)[math.ceil(len(seconds) * percent / 100) - 1]) if seconds else None


def say(message: str) -> None:
    print(message, file=sys.stderr)
