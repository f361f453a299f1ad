"""Caifen's site and command line."""

import sys
from importlib import import_module
from importlib.util import find_spec

# Python's own SQLite is usually too old for the write-ahead log (see settings/site.py). The newer one replaces it in
# the whole process, since two copies that open one file undo each other's locks.
if find_spec("pysqlite3"):
    sys.modules["sqlite3"] = import_module("pysqlite3")
