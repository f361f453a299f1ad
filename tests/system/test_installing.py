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
    (root / "manage.py").write_text(program, "ascii")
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


def test_a_chinese_folder_works_in_any_locale_and_an_environment_broken_by_it_is_mended(checkout):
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


def test_a_failed_installation_names_a_mirror_and_is_tried_again(checkout):
    failed = run(checkout, OFFLINE="1")
    assert failed.returncode == 1
    assert "pip config set global.index-url https://" in failed.stderr
    assert run(checkout).stdout == "imported\n"
