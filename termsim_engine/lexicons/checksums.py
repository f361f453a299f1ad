"""Each resource's folder lists its files' checksums, so that a cut-off copy or a bad disk is noticed before use."""

import json
import zlib
from functools import cache
from pathlib import Path

from termsim_engine.renaming import rename_when_free

CHECKSUMS = "checksums.json"


def record_checksums(folder: Path) -> None:
    files = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith((".", CHECKSUMS)))
    listed = {path.relative_to(folder).as_posix(): _checksum(path) for path in files}
    _write(folder, listed)


def record_damage(folder: Path) -> None:
    """For a folder that is known to be damaged, though not where."""
    _write(folder, {})


def recorded_checksums(folder: Path) -> dict[str, int]:
    try:
        return dict(json.loads((folder / CHECKSUMS).read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}


def is_damaged(folder: Path) -> bool:
    """A folder with no list is not known to be damaged."""
    if not (folder / CHECKSUMS).exists():
        return False
    listed = recorded_checksums(folder)
    try:
        return not listed or any(_checksum(folder / name) != checksum for name, checksum in listed.items())
    except OSError:
        return True


def _write(folder: Path, listed: dict[str, int]) -> None:
    draft = folder / f".{CHECKSUMS}"
    draft.write_text(json.dumps(listed), "utf-8")
    rename_when_free(draft, folder / CHECKSUMS)


def _checksum(path: Path) -> int:
    stat = path.stat()
    return _read_checksum(path, (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


@cache
def _read_checksum(path: Path, version: tuple[int, ...]) -> int:
    """A process reads each version of a file once."""
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum
