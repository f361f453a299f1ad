"""SQLite with a queue for this process's transactions.

SQLite makes a second writer sleep and try again, in naps that grow to 100 ms, so under a class's autosaves an unlucky
one waits for seconds while the database stands idle. A lock wakes the next writer the moment that the last is done.
"""

import threading
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

_writing = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    holds_lock = False
    # `caifen restore` changes SQLite's user_version. This is its value when the request or task began.
    user_version: int | None = None

    def create_cursor(self, name: str | None = None) -> Any:
        if self.user_version is None:
            self.user_version = self._read_user_version()
        return super().create_cursor(name)

    def close_if_unusable_or_obsolete(self) -> None:
        # Django calls this around every request.
        self.user_version = None
        super().close_if_unusable_or_obsolete()

    def _start_transaction_under_autocommit(self) -> None:
        self.holds_lock = _writing.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"])
        if not self.holds_lock:
            raise OperationalError("database is locked")
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
            if self.user_version != self._read_user_version():
                # The ids that this request has read may now be other people's rows.
                self.connection.rollback()
                self.user_version = None
                raise OperationalError("the database was restored during this request")
        except BaseException:
            self._let_next_write()
            raise

    def _set_autocommit(self, autocommit: bool) -> None:
        # Django turns autocommit back on after every transaction, whether it was committed or rolled back.
        self._let_next_write()
        super()._set_autocommit(autocommit)  # type: ignore[misc]

    def close(self) -> None:
        self.user_version = None
        try:
            super().close()
        finally:
            self._let_next_write()

    def _read_user_version(self) -> int:
        with self.wrap_database_errors:
            return self.connection.execute("PRAGMA user_version").fetchone()[0]

    def _let_next_write(self) -> None:
        if self.holds_lock:
            self.holds_lock = False
            _writing.release()
