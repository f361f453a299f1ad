"""Record a small site as a release stores it, for test_upgrade.py. The answers are model-written.

    python -m tests.upgrade.record RELEASE_CHECKOUT POSTGRES_URL tests/upgrade/release-1

The release's own server and worker write everything, once on SQLite and once on PostgreSQL. Beside each copy of the
data is what the release's API said of it.
"""

import gzip
import io
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import requests
from PIL import Image

from benchmarks.exam_day_servers import fresh_database
from tests import serving
from tests.serving import caifen, until

TOKEN = """
from grading_site.accounts.models import User
from grading_site.api.tokens import create_token
user, _ = User.objects.get_or_create(username="{}", defaults={{"name": "任课教师", "role": "admin"}})
print(create_token(user, name="tests"))
"""
QUESTIONS = [
    {
        "prompt": "河流对人类有哪些益处？",
        "reference": "（1）提供灌溉水源；（2）便于航运；（3）可以发电。",
        "max_score": 6,
    },
    {
        "type": "single",
        "prompt": "若 a<b 且 b<c，票价从 $a$ 涨到 $c$，则\n    <b>涨幅</b>为 & 多少？",
        "options": ["c<a", "c-a", "a+c"],
        "reference": "B",
        "max_score": 2,
    },
    {
        "type": "multiple",
        "prompt": "哪些是内流河？",
        "options": ["塔里木河", "长江", "黑河"],
        "reference": "AC",
        "max_score": 3,
    },
    {"type": "true_false", "prompt": "黄河注入渤海。", "reference": "true", "max_score": 1},
    {"type": "blank", "prompt": "长江发源于____，注入____。", "reference": "青藏高原|唐古拉山\n东海", "max_score": 2},
]
ANSWERS = {
    "001": ["提供灌溉水源，便于航运，可以发电", "B", "AC", "true", "唐古拉山\n东海"],
    "002": ["可以发电", "A", "A", "false", "青藏高原\n黄海"],
    "003": ["能行船，能浇地", "B", "AB", "true", "\n东海"],
}


class Caller:
    def __init__(self, url, token):
        self.url, self.token = url, token

    def __call__(self, method, path, body=None, **options):
        headers = {"Authorization": f"Bearer {self.token}", "Accept-Language": "en"}
        response = requests.request(method, f"{self.url}/api/{path}", json=body, headers=headers, timeout=60, **options)
        assert response.ok, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.headers.get("Content-Type") == "application/json" else response.content


def set_paper(teacher, course):
    exam = teacher("POST", f"courses/{course}/exams/", {"title": "期中测验", "instructions": "闭卷。"})["id"]
    opened, single, multiple, _, blank = (teacher("POST", f"exams/{exam}/questions/", each) for each in QUESTIONS)
    opened["spec"]["rubric"]["standard_answers"][0]["points"][1]["accepted"] = ["能行船"]
    multiple["spec"]["key"]["partial_credit"] = "half"
    blank["spec"]["key"]["any_order"] = True
    for edited in (opened, multiple, blank):
        teacher("PUT", f"questions/{edited['id']}/", {"version": 1, "spec": edited["spec"]})
    for colour in ("blue", "red"):
        Image.new("RGB", (8, 8), colour).save(picture := io.BytesIO(), "PNG")
        teacher("POST", f"questions/{single['id']}/pictures/", files={"file": picture.getvalue()})
    removed = teacher("POST", f"exams/{exam}/questions/", {"prompt": "删去的题", "max_score": 5})
    teacher("DELETE", f"questions/{removed['id']}/")
    return exam


def sit(student, exam, texts, *, submit=True):
    sitting = student("POST", f"my/exams/{exam}/start/")
    answers = [{"question_id": q["id"], "text": text} for q, text in zip(sitting["questions"], texts, strict=False)]
    student("PATCH", f"my/attempts/{sitting['attempt']['id']}/", {"answers": answers, "submit": submit})
    return sitting["attempt"]["id"]


def wait_for_grades(teacher, exam):
    def graded():
        rows = teacher("GET", f"exams/{exam}/grades/")["results"]
        return all(row["standing"] != "ungraded" for row in rows)

    until(lambda: graded() and not teacher("GET", f"exams/{exam}/progress/")["busy"])


def mark_last_answer(teacher, exam):
    wait_for_grades(teacher, exam)
    question = teacher("GET", f"exams/{exam}/questions/")["results"][0]["id"]
    answer = teacher("GET", f"questions/{question}/answers/")["results"][-1]
    mark = {"answer_id": answer["id"], "revision": answer["revision"], "points": 4.5, "comment": "少了发电"}
    teacher("POST", f"questions/{question}/marks/", {"marks": [mark]})
    wait_for_grades(teacher, exam)


def fill_site(caller_of):
    """One exam released and appealed, and a copy of it that is half marked and that a student is still writing."""
    teacher = caller_of("teacher")
    course = teacher("POST", "courses/", {"name": "七年级地理"})["id"]
    roster = [{"number": f"00{number}", "name": f"学生{name}"} for number, name in enumerate("甲乙丙丁", 1)]
    teacher("POST", f"courses/{course}/students/", {"students": roster})
    students = {entry["number"]: caller_of(entry["number"]) for entry in roster}
    released = set_paper(teacher, course)
    running = teacher("POST", f"exams/{released}/copy/", {"course_id": course, "title": "补考"})["id"]
    for exam in (released, running):
        teacher("PATCH", f"exams/{exam}/", {"published": True})
        attempts = {number: sit(students[number], exam, texts) for number, texts in ANSWERS.items()}
        mark_last_answer(teacher, exam)
    writing = sit(students["004"], running, ["河水可以", "C"], submit=False)
    question = teacher("GET", f"exams/{running}/questions/")["results"][0]["id"]
    students["002"](
        "PATCH", f"my/attempts/{attempts['002']}/", {"answers": [{"question_id": question, "text": "迟到"}]}
    )

    seen = teacher("GET", f"exams/{released}/release/")["seen"]
    teacher("POST", f"exams/{released}/release/", {"seen": seen, "accept_doubtful": True, "close_exam": True})
    result = students["002"]("GET", f"my/exams/{released}/result/")["questions"]
    decided, _ = (
        students["002"]("POST", f"my/answers/{result[at]['answer_id']}/appeal/", {"reason": "请复核"}) for at in (0, 4)
    )
    teacher("POST", f"appeals/{decided['id']}/decide/", {"points": 3, "reply": "加一分"})
    wait_for_grades(teacher, released)

    asked = ["me/", "courses/", f"courses/{course}/students/", f"courses/{course}/slips/", f"courses/{course}/exams/"]
    asked += [f"attempts/{attempts['002']}/kept-texts/", f"exams/{released}/analysis/", f"exams/{released}/agreement/"]
    for exam in (released, running):
        asked += [f"exams/{exam}/{part}/" for part in ("questions", "grades", "appeals", "progress")]
        for question in teacher("GET", f"exams/{exam}/questions/")["results"]:
            asked += [f"questions/{question['id']}/{part}/" for part in ("answers", "groups")]
            asked += [f"pictures/{picture}/" for picture in question["picture_ids"]]
    asked.append(f"answers/{result[0]['answer_id']}/history/")
    calls = [(teacher, path) for path in asked] + [(students["004"], f"my/attempts/{writing}/")]
    calls += [(students[number], path) for number in ANSWERS for path in ("my/exams/", f"my/exams/{released}/result/")]
    replies = [{"token": caller.token, "path": path, "reply": caller("GET", path)} for caller, path in calls]
    files = {kind: f"exams/{released}/files/{kind}/" for kind in ("paper", "responses")}
    files["roster"] = f"courses/{course}/files/roster/"
    return replies, {kind: teacher("GET", path) for kind, path in files.items()}


def record(data, replies_file, **variables):
    with serving.serving(data, **variables) as site:

        def caller_of(username):
            return Caller(
                site.url, caifen(data, "shell", "-v0", "-c", TOKEN.format(username), **variables).stdout.strip()
            )

        replies, workbooks = fill_site(caller_of)
    replies_file.write_bytes(gzip.compress(json.dumps(replies, default=bytes.hex).encode()))
    return workbooks


def main(checkout, postgres, folder):
    folder.mkdir(exist_ok=True)
    serving.MANAGE[1] = str(checkout / "manage.py")
    variables = {"PYTHONPATH": str(checkout), "CAIFEN_SECRET_KEY": "for-the-upgrade-test", "CAIFEN_TIME_ZONE": "UTC"}
    # Workers record the name of their computer.
    forget_workers = ("shell", "-c", "Worker.objects.all().delete()")
    with tempfile.TemporaryDirectory() as scratch, fresh_database(postgres) as url:
        data = Path(scratch, "sqlite")
        for kind, workbook in record(data, folder / "sqlite.json.gz", **variables).items():
            (folder / f"{kind}.xlsx").write_bytes(workbook)
        caifen(data, *forget_workers, **variables).check_returncode()
        caifen(data, "backup", folder / "backup.zip", **variables).check_returncode()

        data = Path(scratch, "postgres")
        record(data, folder / "postgres.json.gz", DATABASE_URL=url, **variables)
        caifen(data, *forget_workers, DATABASE_URL=url, **variables).check_returncode()
        dump = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", "--no-privileges", url])
        # Without psql's own commands, any client can load it.
        (folder / "postgres.sql.gz").write_bytes(gzip.compress(re.sub(rb"(?m)^\\(un)?restrict .*$", b"", dump)))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2], Path(sys.argv[3]).resolve())
