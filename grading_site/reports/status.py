"""What an admin needs to know of the running site. It holds no address and no credential."""

from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from urllib.parse import urlsplit

from django.conf import settings
from django.db import connection
from django.db.models import F

from grading_site.grading.assessing import pending_answers
from grading_site.grading.careful.judging import answers_to_judge
from grading_site.grading.models import Assessment, Judging, QuestionState
from grading_site.jobs.backups import BackupStatus, backup_status
from grading_site.jobs.claims import MAX_TRIES
from grading_site.jobs.downloads import Downloads, current_downloads, grading_waits, lacking_resources
from grading_site.jobs.models import Job, Worker
from grading_site.settings.folders import disk_is_full


@dataclass(frozen=True, kw_only=True)
class WorkerStatus:
    name: str
    fingerprint: str
    resources: dict[str, bool]
    started_at: datetime
    seen_at: datetime


@dataclass(frozen=True, kw_only=True)
class SiteStatus:
    """`questions_stuck` failed to learn from their marks several times, and wait for another change."""

    workers: tuple[WorkerStatus, ...]
    workers_differ: bool
    lacks_hownet: bool
    lacks_models: bool
    careful_off: bool
    lacks_inference_model: bool
    downloads: Downloads
    backups: BackupStatus
    disk_full: bool
    answers_waiting: int
    answers_to_judge: int
    judging_failed: bool
    questions_waiting: int
    questions_stuck: int
    jobs_waiting: int
    database: str
    broker: str
    version: str
    time_zone: str


def site_status() -> SiteStatus:
    rows = Worker.alive().order_by("started_at").values("name", "fingerprint", "resources", "started_at", "seen_at")
    workers = tuple(WorkerStatus(**row) for row in rows)
    lacking = lacking_resources()
    behind = QuestionState.objects.filter(learned__lt=F("changes"))
    return SiteStatus(
        workers=workers,
        workers_differ=len({worker.fingerprint for worker in workers}) > 1,
        lacks_hownet="hownet" in lacking,
        lacks_models=grading_waits(lacking),
        careful_off=not settings.CAREFUL,
        lacks_inference_model="entailment" in lacking,
        downloads=current_downloads(lacking),
        backups=backup_status(),
        disk_full=disk_is_full(),
        answers_waiting=pending_answers().count(),
        answers_to_judge=answers_to_judge().count(),
        judging_failed=Assessment.objects.filter(
            judging=Judging.BY_WORDS,
            tries__gte=MAX_TRIES,
            answer__question__exam__released_at=None,
            answer__question__exam__deleted_at=None,
        ).exists(),
        questions_waiting=behind.filter(tries__lt=MAX_TRIES).count(),
        questions_stuck=behind.filter(tries__gte=MAX_TRIES, claimed_by=None).count(),
        jobs_waiting=Job.objects.filter(state=Job.State.PENDING).count(),
        database=f"{connection.display_name} {'.'.join(map(str, connection.get_database_version()))}",
        broker=urlsplit(settings.CELERY_BROKER_URL).scheme,
        version=version("caifen"),
        time_zone=settings.TIME_ZONE,
    )
