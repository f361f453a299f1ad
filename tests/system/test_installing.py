"""`scripts/run.py`, in a small checkout under a Chinese folder name, with no package index."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# Like GBK, this locale cannot read the UTF-8 of a .pth file, and it needs no installing.
NOT_UTF8 = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": "utf-8"}
FAKE_PIP = """
import os, sys, sysconfig
print("Collecting django", "Collecting numpy", sep="\\n")
if os.environ.get("OFFLINE"):
    sys.exit("No matching distribution")
with open(os.path.join(sysconfig.get_path("purelib"), "_editable_impl_caifen.pth"), "wb") as link:
    link.write(os.getcwdb())
"""


@pytest.fixture
def checkout(tmp_path):
    root = tmp_path / "王小明" / "caifen"
    for name in ("scripts/run.py", "grading_site/cli/runtime.py", "requirements.txt", "pyproject.toml"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, root / name)
    # As the site's child processes do, this finds the package only through the .pth file.
    program = "import subprocess, sys; subprocess.run([sys.executable, '-P', '-m', 'grading_site'], check=True)"
    (root / "grading_site/cli/__init__.py").write_text(f"def main(command): {program}", "ascii")
    (root / "grading_site/__main__.py").write_text("print('imported')", "ascii")
    venv.create(root / ".venv", symlinks=os.name != "nt")
    (root / ".venv/installed-for-tests").touch()
    (libraries(root) / "pip.py").write_text(FAKE_PIP, "ascii")
    return root


def libraries(root):
    return Path(sysconfig.get_path("purelib", "venv", {"base": root / ".venv"}))


def run(root, before="", **more):
    program = f"import runpy, sys\n{before}\nrunpy.run_path('scripts/run.py', run_name='__main__')"
    variables = {**os.environ, **NOT_UTF8, "PYTHONPATH": "", **more}
    command = [sys.executable, "-c", program]
    return subprocess.run(command, cwd=root, env=variables, capture_output=True, encoding="utf-8", timeout=60)


def test_a_chinese_folder_is_imported_in_any_locale_and_an_environment_broken_by_it_is_mended(checkout):
    assert run(checkout).stdout == "imported\n"
    (libraries(checkout) / "_editable_impl_caifen.pth").write_text(str(checkout), "utf-8")
    assert run(checkout, OFFLINE="1").stdout == "imported\n"


@pytest.mark.parametrize(
    ("computer", "named"),
    [
        ("sys.version_info = (3, 15, 0)", "需要 Python 3.11 至 3.14"),
        ("sys.version_info = (3, 10, 9)", "needs Python 3.11 to 3.14"),
        ("sys.maxsize = 2**31 - 1", "需要 64 位"),
    ],
)
def test_an_unsuitable_python_is_named_before_anything_is_installed(checkout, computer, named):
    done = run(checkout, computer)
    assert done.returncode == 1
    assert named in done.stderr
    assert not list(libraries(checkout).glob("*.pth"))


def test_a_chinese_folder_that_the_system_names_in_gbk_is_refused_before_anything_is_installed(checkout):
    done = run(checkout, "import os; os.fsencode = lambda path: str(path).encode('gbk')", PYTHONUTF8="1")
    assert "路径不能有中文" in done.stderr
    assert not list(libraries(checkout).glob("*.pth"))


def test_the_command_is_told_how_it_was_typed(checkout):
    (checkout / "grading_site/cli/__init__.py").write_text("def main(*given): import sys; print(*given, sys.argv[1:])")
    assert run(checkout, "sys.argv.append('grade')").stdout.endswith(" scripts/run.py ['grade']\n")


def test_a_failed_installation_names_a_mirror_and_is_tried_again(checkout):
    failed = run(checkout, OFFLINE="1")
    assert failed.returncode == 1
    assert "pip config set global.index-url https://" in failed.stderr
    assert run(checkout).stdout == "imported\n"


def test_on_a_terminal_pips_progress_takes_one_line_and_its_error_stays(checkout):
    terminal = "sys.stderr.isatty = lambda: True"
    command = [sys.executable, "-c", f"import runpy, sys; {terminal}; runpy.run_path('scripts/run.py')['main']([])"]
    shown = subprocess.run(command, cwd=checkout, env={**os.environ, "OFFLINE": "1"}, capture_output=True).stderr
    assert b"Collecting numpy".ljust(79) in shown
    assert shown.count(b"\r") == 3
    assert b"No matching distribution" in shown


def test_an_environment_whose_python_is_gone_is_made_again(checkout):
    assert run(checkout).stdout == "imported\n"
    for python in checkout.glob(".venv/*/python*"):
        if python.is_symlink():
            python.unlink()
            python.symlink_to(checkout / "uninstalled")
    # Installing the real pip is slow.
    without_pip = "import venv; venv.EnvBuilder._setup_pip = lambda *_: None"
    (libraries(checkout) / "pip.py").rename(checkout / "pip.py")
    assert run(checkout, without_pip, PYTHONUTF8="1").stdout == "imported\n"
