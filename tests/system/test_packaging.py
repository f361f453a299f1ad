"""What a person gets from `pip install`: the wheel, built from the source archive and used away from the checkout."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import requests

from tests.serving import environment, free_port, until

ROOT = Path(__file__).resolve().parents[2]
PLACES = {
    "grading_site": "grading_site",
    "termsim_engine": "termsim_engine",
    "templates": "grading_site/bundled/templates",
    "static": "grading_site/bundled/static",
}


def run(*arguments):
    done = subprocess.run([sys.executable, "-m", *map(str, arguments)], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run("build", "--no-isolation", "--outdir", folder, ROOT)
    (built,) = folder.glob("*.whl")
    return built


def test_the_wheel_holds_every_template_asset_catalogue_word_list_and_migration_and_nothing_else(wheel):
    expected = {
        f"{place}/{path.relative_to(ROOT / folder).as_posix()}"
        for folder, place in PLACES.items()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
    for kind in (".html", ".css", ".js", "django.mo", "negators.txt", "0001_initial.py", "py.typed"):
        assert any(name.endswith(kind) for name in expected), kind


def test_the_installed_command_serves_a_chinese_page_with_its_style_sheets(wheel, resources, tmp_path):
    target, log, port = tmp_path / "installed", tmp_path / "log", free_port()
    run("pip", "install", "--no-deps", "--no-index", "--no-compile", "--target", target, wheel)
    # The checkout is importable too, so change the installed copy to see which of the two is served.
    (target / "grading_site/bundled/static/css/site.css").write_text("/* installed */", "ascii")
    (command,) = target.glob("*/caifen.exe" if os.name == "nt" else "bin/caifen")
    variables = environment(tmp_path / "data", PYTHONPATH=str(target))
    with log.open("wb") as output:
        serve = subprocess.Popen(
            [command, "serve", f"--port={port}"], env=variables, cwd=tmp_path, stdout=output, stderr=output
        )
    try:
        until(lambda: "Its data is in" in log.read_text("utf-8") or serve.poll() is not None)
        assert serve.poll() is None, log.read_text("utf-8")
        site = f"http://127.0.0.1:{port}"
        page = requests.get(f"{site}/sign-in/", headers={"Accept-Language": "zh-CN"}).text
        assets = {path: requests.get(site + path) for path in re.findall(r'"(/static/[^"]+)"', page)}
    finally:
        serve.terminate()
        serve.wait(30)
    assert "登录" in page
    assert {asset.status_code for asset in assets.values()} == {200}
    assert assets["/static/css/site.css"].text == "/* installed */"
