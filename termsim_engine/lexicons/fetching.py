"""Filling the resources folder: each resource once, whole or not at all, however many processes ask."""

import os
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass

from filelock import FileLock

from termsim_engine.lexicons.checksums import record_checksums, record_damage, recorded_checksums
from termsim_engine.lexicons.resources import BASE_NAMES, HOWNET_GLOSSARY, HOWNET_TREE, Resources, ResourceStatus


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
    That fetches the inference model too, which is otherwise left until `fetch_entailment` asks for it.
    """
    problems = []
    for status in map(resources.status_of, BASE_NAMES):
        if _is_sound(resources, status):
            continue
        reason = _fetch_hownet(resources, status, retry) if status.name == "hownet" else _fetch(resources, status)
        if reason:
            problems.append(Problem(status.name, status.required, reason))
    return problems + fetch_entailment(resources, retry=True) if retry else problems


def fetch_entailment(resources: Resources, *, retry: bool = False) -> list[Problem]:
    """Fetch the inference model if it is missing or damaged. A source that has failed is left alone until `retry`."""
    status = resources.status_of("entailment")
    if status.present or not resources.download_entailment:
        return []
    reason = _fetch_optional(resources, status, os.environ.get("HF_ENDPOINT", ""), retry)
    return [Problem(status.name, status.required, reason)] if reason else []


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
    return _fetch_optional(resources, status, resources.hownet_mirror, retry)


def _fetch_optional(resources: Resources, status: ResourceStatus, mirror: str, retry: bool) -> str | None:
    note = resources.folder / f"{status.name}-not-reached.txt"
    if not retry and note.is_file() and note.read_text("utf-8") == mirror:
        return None
    reason = _fetch(resources, status)
    with suppress(OSError):
        if reason:
            note.write_text(mirror, "utf-8")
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
