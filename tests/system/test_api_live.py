"""The API of a running site, through curl as the docs use it and through schemathesis."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.serving import caifen, serving, until

PAGE = Path(__file__).resolve().parents[2] / "docs" / "api.md"
TOKEN = """
from grading_site.accounts.models import User
from grading_site.api.tokens import create_token
User.objects.filter(username="teacher").update(role="admin")
print(create_token(User.objects.get(username="{}"), name="tests"))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory, resources):
    with serving(tmp_path_factory.mktemp("site"), "--demo") as running:
        until(
            lambda: (
                running.query("SELECT count(*) FROM grading_grade")
                == running.query("SELECT count(*) FROM attempts_answer")
            )
        )
        yield running


def token_of(site, username):
    return caifen(site.data, "shell", "-v0", "-c", TOKEN.format(username)).stdout.strip()


@pytest.mark.skipif(not all(map(shutil.which, ("bash", "curl", "jq"))), reason="needs bash, curl and jq")
def test_the_documented_walk_through_runs(site, tmp_path):
    script = "\n".join(re.findall(r"```sh\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL))
    variables = {**os.environ, "SITE": site.url, "TOKEN": token_of(site, "teacher")}
    command = ["bash", "-euo", "pipefail", "-c", script]
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, encoding="utf-8", timeout=240)
    assert done.returncode == 0, done.stdout + done.stderr
    printed = [json.loads(line) for line in done.stdout.splitlines()]
    assert {"student": "001", "score": 6, "points": ["met", "met", "met"]} in printed
    assert {"number": "003", "total": 4} in printed
    assert {"student": "b", "score": 0, "needs_review": False} in printed
    assert {"label": "1（1）", "prompt": "解释画线的字。"} in printed
    assert printed[-1] == {"similarity": 1}
    assert (tmp_path / "grades.xlsx").read_bytes().startswith(b"PK")


@pytest.mark.parametrize(
    ("username", "selection"), [("student", "--include-path-regex"), ("teacher", "--exclude-path-regex")]
)
def test_schemathesis_finds_no_server_error_or_schema_mismatch(site, tmp_path, username, selection):
    # Real ids, so that requests get past the 404 and into the actions. Nothing that ends the token is called.
    ids = dict.fromkeys(("course_id", "exam_id", "attempt_id", "student_id", "section_id", "material_id"), 1)
    ids |= {"question_id": 5, "answer_id": 150}
    ids |= {"exam_id": 2, "attempt_id": 5} if username == "student" else {}
    settings = "".join(f'"path.{name}" = {value}\n' for name, value in ids.items())
    (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{settings}", "utf-8")
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()", "run"]
    command += [f"{site.url}/api/schema/", "--header", f"Authorization: Bearer {token_of(site, username)}"]
    command += ["--checks", checks, "--phases", "fuzzing", "--seed", "1", "--suppress-health-check", "all"]
    command += ["--max-examples", os.environ.get("CAIFEN_TEST_EXAMPLES", "8"), "--request-timeout", "60"]
    command += [selection, "^/api/my/"]
    spared = "me_token_destroy|users_reset_create|teachers_partial_update|(courses|exams|questions|attempts)_destroy"
    command += ["--exclude-operation-id-regex", f"^({spared})$"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=600)
    assert done.returncode == 0, done.stdout + site.output
    assert "Traceback" not in site.output
