"""What the Windows folder's files run. `scripts/windows/check.py` tries the folder itself, under Wine."""

import json
import re
import socket
import subprocess
import sys

import psutil
import requests

from tests.serving import environment, until


def test_a_double_click_opens_the_site_on_a_free_port_and_a_backup_is_made_while_it_runs(tmp_path, resources):
    data, log = tmp_path / "data", tmp_path / "log"
    command = [sys.executable, "-m", "grading_site.cli.desktop", str(tmp_path / "采分 (1)")]
    variables = environment(data, BROWSER="echo opened %s", CAIFEN_CAREFUL="0")

    def click(*arguments, typed="", command=command):
        return subprocess.run(
            [*command, *arguments], env=variables, input=typed, capture_output=True, encoding="utf-8", timeout=300
        )

    data.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as taken, log.open("wb") as output:
        busy = taken.getsockname()[1]
        (data / "address.json").write_text(json.dumps({"host": "127.0.0.1", "port": busy}), "ascii")
        window = psutil.Popen([*command, "start"], env=variables, stdout=output, stderr=output)
        try:
            until(lambda: "Close this window" in log.read_text("utf-8") or window.poll() is not None)
            link = re.search(r"opened (\S+)", log.read_text("utf-8"))[1]
            assert f":{busy}/" not in link
            assert 'type="password"' in requests.get(link).text
            assert click("start").stdout == f"opened {link}\n"
            upgraded = click("start", command=[*command[:-1], str(tmp_path / "新版")])
            assert (upgraded.stdout, "Close its window" in upgraded.stderr) == ("", True)

            assert "已备份" in click("tools", typed="1\n").stdout
        finally:
            window.terminate()
            window.wait(30)
