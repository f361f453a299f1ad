"""SQLite with a queue for this process's transactions.

SQLite makes a second writer sleep and try again, in naps that grow to 100 ms, so under a class's autosaves an unlucky
one waits for seconds while the database stands idle. A lock wakes the next writer the moment that the last is done.
"""

import threading

from django.db import OperationalError
from django.db.backends.sqlite3 import base

_writing = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    holds_lock = False

    def _start_transaction_under_autocommit(self) -> None:
        self.holds_lock = _writing.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"])
        if not self.holds_lock:
            raise OperationalError("database is locked")
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._let_next_write()
            raise

    def _set_autocommit(self, autocommit: bool) -> None:
        # Django turns autocommit back on after every transaction, whether it was committed or rolled back.
        self._let_next_write()
        super()._set_autocommit(autocommit)  # type: ignore[misc]

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._let_next_write()

    def _let_next_write(self) -> None:
        if self.holds_lock:
            self.holds_lock = False
            _writing.release()
