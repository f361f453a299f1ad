"""Giving a finished file or folder its name."""

import time
from pathlib import Path

_PAUSES = (0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8)


def rename_when_free(draft: Path, target: Path) -> Path:
    """Windows refuses while an antivirus or a syncing program reads what was just written, so this waits for it."""
    for pause in _PAUSES:
        try:
            return draft.replace(target)
        except PermissionError:
            time.sleep(pause)
    return draft.replace(target)
