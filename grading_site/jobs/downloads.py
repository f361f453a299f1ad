"""How far the language resources have come, and the admin's choice of their source. `cli/fetcher.py` does the work."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path, PureWindowsPath

import msgspec
from django.conf import settings
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.jobs.causes import CAUSES
from grading_site.jobs.models import Download, Worker
from grading_site.refusals import Refusal
from termsim_engine.lexicons.problems import Cause
from termsim_engine.lexicons.resources import MIRROR_SETTINGS, NAMES, OPTIONAL, Resources, Source


class Stage(StrEnum):
    IDLE = "idle"
    WAITING = "waiting"
    RUNNING = "running"
    FAILED = "failed"
    DONE = "done"


@dataclass(kw_only=True)
class Transfer:
    """One resource's download. `done` and `size` are bytes, and a size of 0 is not known."""

    name: str
    stage: Stage = Stage.IDLE
    done: int = 0
    size: int = 0
    host: str = ""
    cause: Cause | None = None
    reason: str = ""

    def advance(self, done: int, host: str) -> None:
        self.done, self.host = done, host

    def at(self, stage: Stage) -> "Transfer":
        return Transfer(name=self.name, stage=stage, done=self.done, size=self.size)

    def mirror_setting(self) -> str:
        """The setting that overrules the admin's choice of hosts, if one does."""
        return MIRROR_SETTINGS[self.name] if Resources.from_environment().mirrors[self.name] else ""

    def advice(self) -> str:
        return str(CAUSES[self.cause]) if self.cause else ""


@dataclass(frozen=True, kw_only=True)
class Downloads:
    """`missing` is what some worker lacks. `percent` counts only what grading waits for."""

    source: str
    missing: tuple[Transfer, ...]
    grading_waits: bool
    percent: int
    running: bool

    def notice(self) -> str:
        """For teachers."""
        if any(each.stage is Stage.FAILED and each.name not in OPTIONAL for each in self.missing):
            return _(
                "Machine grading of open answers is waiting for its language resources, whose download has failed."
            )
        if not self.running:
            return _("Machine grading of open answers is waiting for its language resources.")
        waiting = _("Machine grading of open answers starts by itself once its language resources are here: %(share)s.")
        return waiting % {"share": f"{self.percent}%"}


def lacking_resources() -> list[str]:
    """Those that the site uses, and some worker does not have."""
    reports = list(Worker.alive().values_list("resources", flat=True))
    used = (name for name in NAMES if settings.CAREFUL or name != "entailment")
    return [name for name in used if any(report.get(name) is False for report in reports)]


def grading_waits(lacking: Sequence[str]) -> bool:
    return any(name not in OPTIONAL for name in lacking)


def current_downloads(lacking: Sequence[str]) -> Downloads:
    row = Download.current()
    transfers = {each.name: each for each in transfers_of(row)}
    required = [each for each in transfers.values() if each.name not in OPTIONAL]
    done = sum(each.size if each.stage is Stage.DONE else min(each.done, each.size) for each in required)
    running = Download.objects.filter(seen_at__gt=Now() - Worker.SILENCE).exists()

    def shown(transfer: Transfer) -> Transfer:
        """Once the reports have stopped, only a failure is still true."""
        return transfer if running or transfer.stage is Stage.FAILED else transfer.at(Stage.IDLE)

    return Downloads(
        source=chosen_resources(row).source,
        missing=tuple(shown(transfers.get(name) or Transfer(name=name)) for name in lacking),
        grading_waits=grading_waits(lacking),
        percent=min(99, 100 * done // max(1, sum(each.size for each in required))),
        running=running,
    )


def choose_source(source: str) -> None:
    """Fetch what is missing now, from a `Source` or from a resources folder on the server."""
    # Windows puts a copied path in quotation marks.
    source = source.strip().strip('"')
    if source not in tuple(Source):
        if settings.DEMO:
            raise Refusal(_("Anyone can be the demo's admin, so the demo reads no folder."))
        # Windows would sign in to any host that the path names, and load models that only that host vouches for.
        is_local = Path(source).is_absolute() and not PureWindowsPath(source).drive.startswith("\\")
        if not source.isprintable() or not is_local or not _holds_resources(Path(source)):
            raise Refusal(_("Give the full path of a resources folder on the computer that runs Caifen."))
    row = Download.current()
    row.source, row.asked_at = source, timezone.now()
    row.save(update_fields=["source", "asked_at"])
    record_transfers(row, [each if each.stage is Stage.DONE else each.at(Stage.WAITING) for each in transfers_of(row)])


def _holds_resources(folder: Path) -> bool:
    there = replace(Resources.from_environment(), folder=folder, hownet_folder=None)
    try:
        return any(map(there.has_files, NAMES))
    except OSError:
        return False


def chosen_resources(row: Download) -> Resources:
    """A chosen folder is the source only while it is there, since it is often on a USB stick."""
    found = Resources.from_environment()
    usable = row.source in tuple(Source) or (row.source and _holds_resources(Path(row.source)))
    careful = settings.CAREFUL and found.download_entailment
    return replace(found, source=row.source if usable else found.source, download_entailment=careful)


def transfers_of(row: Download) -> list[Transfer]:
    return msgspec.convert(row.transfers, list[Transfer])


def record_transfers(row: Download, transfers: Sequence[Transfer]) -> None:
    """Unless the admin has asked again since `row` was read."""
    unchanged = Download.objects.filter(pk=row.pk, asked_at=row.asked_at)
    unchanged.update(transfers=msgspec.to_builtins(transfers), seen_at=Now())


def record_end(row: Download) -> None:
    """The fetching process has ended. If it did so while it converted a model, the system killed it for its memory."""
    row.refresh_from_db(fields=["transfers"])
    transfers = transfers_of(row)
    for each in transfers:
        if each.stage is Stage.RUNNING and each.done >= each.size:
            each.stage, each.cause, each.reason = Stage.FAILED, Cause.CONVERSION, "the process was ended"
        elif each.stage in (Stage.WAITING, Stage.RUNNING):
            each.stage = Stage.IDLE
    record_transfers(row, transfers)
