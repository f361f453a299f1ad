"""Filling the resources folder: each resource once, whole or not at all, however many processes ask."""

import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass

from filelock import FileLock

from termsim_engine.lexicons.checksums import record_checksums, record_damage, recorded_checksums
from termsim_engine.lexicons.resources import HOWNET_GLOSSARY, HOWNET_TREE, Resources, ResourceStatus

_GAVE_UP = "hownet-not-reached.txt"


@dataclass(frozen=True)
class Problem:
    """Why a resource is still missing."""

    name: str
    required: bool
    reason: str

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


def fetch_missing(resources: Resources, *, retry: bool = False) -> list[Problem]:
    """Fetch what is missing or damaged, with progress on stderr. When nothing is, this uses no network.

    Many schools cannot reach HowNet's host, so a source that has failed is tried again only with `retry`.
    """
    problems = []
    for status in resources.status():
        if _is_sound(resources, status):
            continue
        reason = _fetch_hownet(resources, status, retry) if status.name == "hownet" else _fetch(resources, status)
        if reason:
            problems.append(Problem(status.name, status.required, reason))
    return problems


def _is_sound(resources: Resources, status: ResourceStatus) -> bool:
    """A model that was copied without checksums is loaded once, and given them if its folder can be written to."""
    if not status.required or not resources.has_files(status.name) or recorded_checksums(status.path):
        return status.present
    from termsim_engine.lexicons.loading import loads

    sound = loads(resources, status.name)
    with suppress(OSError), _lock(resources, status):
        if not recorded_checksums(status.path):
            (record_checksums if sound else record_damage)(status.path)
    return sound


def _lock(resources: Resources, status: ResourceStatus) -> FileLock:
    return FileLock(resources.folder / f".{status.name}.lock")


def _fetch_hownet(resources: Resources, status: ResourceStatus, retry: bool) -> str | None:
    if resources.hownet_folder:
        return f"{resources.hownet_folder} does not hold both {HOWNET_GLOSSARY} and {HOWNET_TREE}"
    note = resources.folder / _GAVE_UP
    if not retry and note.is_file() and note.read_text("utf-8") == resources.hownet_mirror:
        return None
    reason = _fetch(resources, status)
    with suppress(OSError):
        if reason:
            note.write_text(resources.hownet_mirror, "utf-8")
        else:
            note.unlink(missing_ok=True)
    return reason


def _fetch(resources: Resources, status: ResourceStatus) -> str | None:
    try:
        resources.folder.mkdir(parents=True, exist_ok=True)
        with _lock(resources, status):
            if not resources.has(status.name):
                _install(resources, status)
    except Exception as error:  # Four clients, each with errors of its own; any of them leaves the resource missing.
        return " ".join(str(error).split()) or type(error).__name__
    return None


def _install(resources: Resources, status: ResourceStatus) -> None:
    from termsim_engine.lexicons.sources import SOURCES

    print(f"{status.name} -> {status.path}", file=sys.stderr, flush=True)
    # A fixed name, so that the next run clears what a killed one left.
    scratch = resources.folder / f".{status.name}.partial"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        ready = SOURCES[status.name](resources, scratch)
        record_checksums(ready)
        shutil.rmtree(status.path, ignore_errors=True)
        ready.rename(status.path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
