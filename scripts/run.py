"""Run Caifen from a checkout with nothing but Python: this makes `.venv`, installs into it, and hands over.

python scripts/run.py serve --demo     any verb of the `caifen` command
python scripts/run.py test [ARGS]      the tests, on every core; ARGS go to pytest
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# Each process loads the models, which take about 1 GB. A later `-n 0` overrides this.
ON_EVERY_CORE = ("--numprocesses=auto", "--maxprocesses=6", "--dist=loadfile", "--no-loadscope-reorder")


def install(target: str, stamp_name: str) -> None:
    """Only when the requirements have changed, so that later starts are quick and need no network."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    digest = hashlib.sha256(wanted + os.fsencode(ROOT)).hexdigest()
    stamp = ENVIRONMENT / stamp_name
    if stamp.exists() and stamp.read_text("ascii") == digest:
        return
    print(f"Installing into {ENVIRONMENT}. This takes a few minutes, once.", file=sys.stderr)
    if not any(ENVIRONMENT.glob("installed-*")):
        # Links, as `python -m venv` makes: some builds of Python do not run once copied.
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "--editable", target]
    if subprocess.run(pip, cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("The installation failed. Check the connection, or name a mirror in PIP_INDEX_URL, and try again.")
    stamp.write_text(digest, "ascii")


def hand_over(*arguments: str) -> None:
    command = [str(PYTHON), *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # Windows cannot replace a process. Ctrl+C reaches the child too, which then stops in good order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(subprocess.run(command).returncode)


def main(arguments: "list[str]") -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Caifen needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        install(".[dev]", "installed-for-tests")
        os.chdir(ROOT)
        hand_over("-m", "pytest", *ON_EVERY_CORE, *arguments[1:])
    else:
        install(".", "installed-for-running")
        hand_over(str(ROOT / "manage.py"), *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
