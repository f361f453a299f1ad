"""Where the site keeps its data. Readable before Django is set up."""

import os
import secrets
import tempfile
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from termsim_engine.renaming import rename_when_free


def data_folder() -> Path:
    folder = Path(os.environ.get("CAIFEN_DATA") or user_data_path("caifen", appauthor=False)).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def disk_is_full() -> bool:
    """Found by writing, since a count of free space knows nothing of quotas or of a disk gone read-only."""
    try:
        with tempfile.TemporaryFile(dir=data_folder()) as file:
            file.write(bytes(2**20))
    except OSError:
        return True
    return False


def secret_key() -> str:
    """The key from the environment, or else one made on the first run and kept with the data."""
    if given := os.environ.get("CAIFEN_SECRET_KEY"):
        return given
    path = data_folder() / "secret-key"
    with _key_lock():
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50), "ascii")
        return path.read_text("ascii")


def replace_secret_key(file: Path) -> None:
    """Under the lock, since Windows cannot replace a file while the running site reads it."""
    file.chmod(0o600)
    with _key_lock():
        rename_when_free(file, data_folder() / "secret-key")


def _key_lock() -> FileLock:
    return FileLock(data_folder() / "secret-key.lock")
