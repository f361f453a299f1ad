"""Calls `native` in its own process."""

import os
import re
import subprocess
import sys
from typing import Any

import msgspec

from grading_site.files.archives import damaged
from grading_site.files.limits import too_many_cells

SECONDS = 120

# The last words of Python, of Rust's allocator and of calamine.
_TOO_LARGE = re.compile(rb"MemoryError|memory allocation|limit exceeded")


def read_apart(data: bytes, *arguments: str) -> Any:
    command = [sys.executable, "-P", "-m", "grading_site.files.native", *arguments]
    # openpyxl imports numpy, whose thread pool would reserve much of the memory allowed.
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=SECONDS, check=True, env=environment)
    except subprocess.SubprocessError as error:
        if _TOO_LARGE.search(getattr(error, "stderr", None) or b""):
            raise too_many_cells() from error
        raise damaged() from error
    return msgspec.msgpack.decode(done.stdout)
