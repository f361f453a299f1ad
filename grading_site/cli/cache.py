"""What the slow models have read, kept on disk so that grading again is quick. It holds digests, and no text."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from grading_site.chunking import chunks

# About 200 MB.
MOST_PAIRS = 100_000
_SECONDS_TO_WAIT = 10


def cache_folder() -> Path:
    return Path(os.environ.get("CAIFEN_CACHE") or user_cache_path("caifen", appauthor=False)).expanduser()


class DiskCache:
    """Any number of runs may share it. The oldest entries go first, and a file that cannot be used only costs time."""

    def __init__(self, path: Path | None = None, limit: int = MOST_PAIRS) -> None:
        self._path, self._limit = path or cache_folder() / "inferences.sqlite3", limit

    def get_many(self, keys: Iterable[str], /) -> Mapping[str, bytes]:
        found: dict[str, bytes] = {}
        with suppress(OSError, sqlite3.Error), self._transaction() as database:
            for some in chunks(keys):
                query = f"SELECT key, value FROM pairs WHERE key IN ({','.join('?' * len(some))})"
                found.update(database.execute(query, some))
        return found

    def set_many(self, values: Mapping[str, bytes], /) -> None:
        with suppress(OSError, sqlite3.Error), self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO pairs VALUES (?, ?)", values.items())
            database.execute("DELETE FROM pairs WHERE rowid <= (SELECT max(rowid) FROM pairs) - ?", [self._limit])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path, timeout=_SECONDS_TO_WAIT)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS pairs (key TEXT PRIMARY KEY, value BLOB NOT NULL)")
                yield database
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                self._path.unlink()
            raise
