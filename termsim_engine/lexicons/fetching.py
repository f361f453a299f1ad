"""Filling the resources folder: each resource once, whole or not at all, however many processes ask."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from termsim_engine.lexicons.checksums import record_checksums, record_damage, recorded_checksums
from termsim_engine.lexicons.mirrors import addresses_of
from termsim_engine.lexicons.problems import Cause, FetchError, Problem, cause_of
from termsim_engine.lexicons.resources import BASE_NAMES, HOWNET_GLOSSARY, HOWNET_TREE, OPTIONAL, Resources, Source
from termsim_engine.renaming import rename_when_free

# Bytes a second. HowNet comes before the models, so that the first grades have it, and must not hold them up for long.
_HOWNET_LEAST_RATE = 20_000

Report = Callable[[int, str], None]
"""It is told the bytes that have arrived, and the host that sends them."""


def fetch_missing(resources: Resources, *, retry: bool = False) -> list[Problem]:
    """Fetch what is missing or damaged, with progress on stderr. When nothing is, this uses no network.

    Many schools cannot reach HowNet's host, so an optional resource that has failed is tried again only with `retry`.
    That fetches the inference model too, which is otherwise left until `fetch_entailment` asks for it.
    """
    wanted = [name for name in BASE_NAMES if not is_sound(resources, name) and (retry or not given_up(resources, name))]
    problems = [problem for name in wanted if (problem := fetch(resources, name))]
    return problems + fetch_entailment(resources, retry=True) if retry else problems


def fetch_entailment(resources: Resources, *, retry: bool = False) -> list[Problem]:
    """Fetch the inference model if it is missing or damaged. A source that has failed is left alone until `retry`."""
    name = "entailment"
    if not resources.download_entailment or resources.has(name) or (given_up(resources, name) and not retry):
        return []
    return [problem] if (problem := fetch(resources, name)) else []


def is_sound(resources: Resources, name: str) -> bool:
    """A model that was copied without checksums is loaded once, and given them if its folder can be written to."""
    path = resources.path(name)
    if name in OPTIONAL or not resources.has_files(name) or recorded_checksums(path):
        return resources.has(name)
    from termsim_engine.lexicons.loading import loads

    sound = loads(resources, name)
    with suppress(OSError), _lock(resources, name):
        if not recorded_checksums(path):
            (record_checksums if sound else record_damage)(path)
    return sound


def given_up(resources: Resources, name: str) -> bool:
    """Whether this optional resource has failed, from the source that is set now."""
    note = _note(resources, name)
    is_named = name == "hownet" and resources.hownet_folder
    return not is_named and note.is_file() and note.read_text("utf-8") == _origin(resources, name)


def fetch(resources: Resources, name: str, report: Report | None = None) -> Problem | None:
    """Fetch one resource unless it is there. What was downloaded before a failure is kept for the next try."""
    if name == "hownet" and resources.hownet_folder:
        reason = f"{resources.hownet_folder} does not hold both {HOWNET_GLOSSARY} and {HOWNET_TREE}"
        return None if resources.has(name) else Problem(name, False, reason, Cause.NOT_IN_FOLDER)
    try:
        resources.folder.mkdir(parents=True, exist_ok=True)
        with _lock(resources, name):
            if not resources.has(name):
                _install(resources, name, report)
            _note(resources, name).unlink(missing_ok=True)
    except Exception as error:  # Each library that converts a model has errors of its own.
        if name in OPTIONAL:
            with suppress(OSError):
                _note(resources, name).write_text(_origin(resources, name), "utf-8")
        reason = " ".join(str(error).split()) or type(error).__name__
        return Problem(name, name not in OPTIONAL, reason, cause_of(error))
    return None


def download_size(resources: Resources, name: str) -> int:
    """In bytes, or 0 if it is not known."""
    from termsim_engine.lexicons.sources import files_of

    return sum(file.size for file in files_of(resources, name))


def _lock(resources: Resources, name: str) -> FileLock:
    return FileLock(resources.folder / f".{name}.lock")


def _note(resources: Resources, name: str) -> Path:
    return resources.folder / f"{name}-not-reached.txt"


def _origin(resources: Resources, name: str) -> str:
    """The folder or the addresses, without any password."""
    if resources.source not in tuple(Source):
        return resources.source
    return " ".join(address.rpartition("@")[2] for address in addresses_of(resources, name))


def _install(resources: Resources, name: str, report: Report | None) -> None:
    from termsim_engine.lexicons.sources import BUILDERS

    # Fixed names, so that the next run goes on with the downloads and clears the rest.
    partial = resources.folder / f".{name}.partial"
    downloads, scratch = partial / "downloads", partial / "scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        if resources.source in tuple(Source):
            _download(resources, name, downloads, report)
            ready = BUILDERS[name](resources, downloads, scratch)
        else:
            ready = _copy(resources, name, scratch)
        record_checksums(ready)
        shutil.rmtree(resources.path(name), ignore_errors=True)
        rename_when_free(ready, resources.path(name))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    shutil.rmtree(partial, ignore_errors=True)


def _download(resources: Resources, name: str, folder: Path, report: Report | None) -> None:
    from termsim_engine.lexicons.downloading import download
    from termsim_engine.lexicons.sources import files_of

    size = download_size(resources, name)
    # The converted model lies beside the download for a moment.
    _require_space(resources, 2 * size - _size_of(folder))
    with _progress_bar(name, size, hidden=bool(report)) as show:
        least_rate = _HOWNET_LEAST_RATE if name == "hownet" else None
        download(files_of(resources, name), addresses_of(resources, name), folder, report or show, least_rate)


def _copy(resources: Resources, name: str, scratch: Path) -> Path:
    other = replace(resources, folder=Path(resources.source).expanduser())
    if not is_sound(other, name):
        raise FetchError(Cause.NOT_IN_FOLDER, f"{other.path(name)} is missing or damaged")
    _require_space(resources, _size_of(other.path(name)))
    # Permissions are not copied, since a disc's files are read-only.
    for file in filter(Path.is_file, other.path(name).rglob("*")):
        target = scratch / name / file.relative_to(other.path(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)
    return scratch / name


def _size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*"))


def _require_space(resources: Resources, size: int) -> None:
    if (free := shutil.disk_usage(resources.folder).free) < size:
        raise FetchError(Cause.DISK_FULL, f"{resources.folder} needs {size / 1e6:.0f} MB, and has {free / 1e6:.0f} MB")


@contextmanager
def _progress_bar(name: str, size: int, *, hidden: bool) -> Iterator[Report]:
    from tqdm import tqdm

    with tqdm(desc=name, total=size or None, unit="B", unit_scale=True, disable=hidden, delay=1, mininterval=1) as bar:

        def show(done: int, host: str) -> None:
            bar.set_postfix_str(host, refresh=False)
            bar.update(done - bar.n)

        yield show
