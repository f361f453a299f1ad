"""Run Caifen from a checkout with nothing but Python: this makes `.venv`, installs into it, and hands over.

python scripts/run.py serve --demo     any verb of the `caifen` command
python scripts/run.py test [ARGS]      the tests, on every core; ARGS go to pytest
"""

import hashlib
import itertools
import os
import runpy
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# Each process loads the models, which take about 1 GB. A later `-n 0` overrides this.
ON_EVERY_CORE = ("--numprocesses=auto", "--maxprocesses=6", "--dist=loadfile", "--no-loadscope-reorder")
MIRROR = "https://mirrors.tuna.tsinghua.edu.cn/pypi/web/simple"


def check_computer() -> None:
    """Name what no download can mend. With no catalogues yet, each message is in both languages."""
    version = sys.version.split()[0]
    # The libraries have wheels for no others. pyproject.toml says the same to pip.
    if not (3, 11) <= sys.version_info[:2] <= (3, 14):
        sys.exit(
            f"采分需要 Python 3.11 至 3.14，当前是 {version}。请安装其中一个版本，再用它运行。\n"
            f"Caifen needs Python 3.11 to 3.14, and this is {version}. Install one of those, and run this with it."
        )
    if sys.maxsize < 2**32 or sysconfig.get_platform() == "win-arm64":
        sys.exit(
            "采分需要 64 位的 Python；在 Windows 上请安装标有“64-bit”的版本，而不是“32-bit”或“ARM64”。\n"
            'Caifen needs a 64-bit Python. On Windows, install the one marked "64-bit", not "32-bit" or "ARM64".'
        )
    runpy.run_path(str(ROOT / "grading_site/cli/runtime.py"))["require_runtime"]()


def link_checkout() -> None:
    """Make the editable install's path relative, and so ASCII.

    It is written in UTF-8 and read in the locale's encoding: in a Chinese folder, Python would not even start.
    """
    libraries = "Lib" if os.name == "nt" else "lib/python*"
    for link in ENVIRONMENT.glob(f"{libraries}/site-packages/_*caifen.pth"):
        relative = os.fsencode(os.path.relpath(ROOT, link.parent))
        if link.read_bytes() != relative:
            link.write_bytes(relative)


def environment_runs() -> bool:
    """It does not once the Python that made it is gone, as after an upgrade or on another computer."""
    try:
        return not subprocess.run([PYTHON, "-S", "-c", ""], capture_output=True).returncode
    except OSError:
        return False


def run_pip(target: str) -> int:
    """On a terminal, pip's hundreds of lines of progress share one line. Its errors stay."""
    pip = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "--editable", target]
    if not sys.stderr.isatty():
        return subprocess.run(pip, cwd=ROOT, stdout=sys.stderr).returncode
    with subprocess.Popen(pip, cwd=ROOT, stdout=subprocess.PIPE, encoding="ascii", errors="ignore") as process:
        for line in itertools.chain(process.stdout, [""]):
            print(f"{line.strip():79.79}", end="\r", file=sys.stderr, flush=True)
    return process.returncode


def install(target: str, stamp_name: str) -> None:
    """Only when the requirements have changed, so that later starts are quick and need no network."""
    link_checkout()
    wanted = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    digest = hashlib.sha256(wanted + os.fsencode(ROOT)).hexdigest()
    stamp = ENVIRONMENT / stamp_name
    installed = any(ENVIRONMENT.glob("installed-*"))
    broken = installed and not environment_runs()
    if not broken and stamp.exists() and stamp.read_text("ascii") == digest:
        return
    check_computer()
    print(f"正在安装，只需一次，约几分钟。Installing, once, for a few minutes: {ENVIRONMENT}", file=sys.stderr)
    if broken or not installed:
        # Links, as `python -m venv` makes: some builds of Python do not run once copied.
        venv.create(ENVIRONMENT, clear=broken, with_pip=True, symlinks=os.name != "nt")
    print(
        "如果下载很慢或失败，请按 Ctrl+C，运行下面的命令改用国内镜像，然后重试。\n"
        "If downloads are slow or fail, press Ctrl+C, name a mirror, such as this one in China, and try again.\n"
        f"  {PYTHON.relative_to(ROOT)} -m pip config set global.index-url {MIRROR}",
        file=sys.stderr,
    )
    if run_pip(target):
        sys.exit("安装失败，原因见上。The installation failed; the cause is above.")
    link_checkout()
    stamp.write_text(digest, "ascii")


def hand_over(*arguments: str) -> None:
    command = [str(PYTHON), *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # Windows cannot replace a process. Ctrl+C reaches the child too, which then stops in good order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(subprocess.run(command).returncode)


def main(arguments: "list[str]") -> None:
    if arguments[:1] == ["test"]:
        install(".[dev]", "installed-for-tests")
        os.chdir(ROOT)
        hand_over("-m", "pytest", *ON_EVERY_CORE, *arguments[1:])
    else:
        install(".", "installed-for-running")
        # Not through manage.py, which answers a mistyped verb with one of Django's own commands.
        program = "import sys; from grading_site.cli import main; main(sys.argv.pop(1))"
        typed = subprocess.list2cmdline([Path(sys.executable).name.removesuffix(".exe"), sys.argv[0]])
        hand_over("-P", "-c", program, typed, *arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("\n安装已中止，再次运行即可继续。The installation was stopped. Run this again to go on.")
