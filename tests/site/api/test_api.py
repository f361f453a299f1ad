"""The three roles through the API. Who is kept out of each endpoint is in test_every_url."""

import re

import pytest
from django.core.cache import cache
from django.core.management import call_command
from django.test import Client
from rest_framework.throttling import ScopedRateThrottle

from grading_site.api.models import Token
from tests.api_client import Api
from tests.cast import hand_in
from tests.keys import RULED, with_key


@pytest.fixture(autouse=True)
def forget_rates():
    cache.clear()


def test_an_exam_from_sitting_to_appeal(cast, exam, work):
    teacher, student = Api(cast.teacher), Api(cast.student)
    assert [(each["title"], each["stage"]) for each in student("get", "my/exams/")["results"]] == [("期中测验", "open")]
    sitting = student("post", f"my/exams/{exam.pk}/start/")
    first, second = (question["id"] for question in sitting["questions"][:2])
    answers = [{"question_id": first, "text": "固定植株"}, {"question_id": second, "text": "B"}]
    receipt = student("patch", f"my/attempts/{sitting['attempt']['id']}/", {"answers": answers, "submit": True})
    assert receipt["outcomes"] == ["saved", "saved"]
    assert receipt["attempt"]["submitted_at"]

    (answer,) = teacher("get", f"questions/{first}/answers/")["results"]
    assert (answer["score"], answer["grade"]) == (None, None)
    work()
    answer = teacher("get", f"answers/{answer['id']}/")
    assert [point["outcome"] for point in answer["grade"]["evidence"]] == ["missed", "met", "missed"]
    assert [group["id"] for group in teacher("get", f"questions/{first}/groups/")["results"]] == [answer["group_id"]]

    marks = {
        "marks": [{"answer_id": answer["id"], "revision": answer["revision"], "points": 2.5, "comment": "还差两点"}]
    }
    teacher("post", f"questions/{first}/marks/", marks, 201)
    teacher("post", f"questions/{first}/marks/", marks, 409)
    work()
    student("get", f"my/exams/{exam.pk}/result/", status=404)
    seen = teacher("get", f"exams/{exam.pk}/release/")["seen"]
    teacher("post", f"exams/{exam.pk}/release/", {"seen": seen, "close_exam": True}, 204)
    result = student("get", f"my/exams/{exam.pk}/result/")
    assert (result["total"], result["questions"][0]["comment"]) == (4.5, "还差两点")

    appeal = student("post", f"my/answers/{answer['id']}/appeal/", {"reason": "请再看一下"}, 201)
    teacher("post", f"appeals/{appeal['id']}/decide/", {"points": 3, "reply": "加半分"})
    rows = teacher("get", f"exams/{exam.pk}/grades/")["results"]
    assert [(row["number"], row["standing"], row["total"]) for row in rows] == [
        ("00123", "scored", 5),
        ("00124", "absent", None),
    ]
    assert teacher("get", f"exams/{exam.pk}/analysis/")["totals"]["mean"] == 5


def test_a_rubrics_rules_are_read_and_written(cast, exam):
    teacher, path = Api(cast.teacher), f"questions/{with_key(exam.paper()[0], RULED).pk}/"
    question = teacher("get", path)
    revision = {"version": question["version"], "spec": question["spec"]}
    [standard] = question["spec"]["rubric"]["standard_answers"]
    assert standard["points"][1]["weaker"] == [{"text": "水分", "earns": 1}] and standard["notes"]
    standard["limits"][0]["points"] = [1, 4]
    teacher("put", path, revision, 400)
    standard["limits"][0]["points"] = [1, 3]
    assert teacher("put", path, revision)["spec"] == question["spec"]


def test_a_mark_after_release_is_listed_released_and_guards_an_appeal(cast, exam, work):
    teacher, student = Api(cast.teacher), Api(cast.student)
    answer = hand_in(exam, "00123", "固定植株", "B").answers.get(question__position=1)

    def release():
        work()
        seen = teacher("get", f"exams/{exam.pk}/release/")["seen"]
        teacher("post", f"exams/{exam.pk}/release/", {"seen": seen, "close_exam": True}, 204)

    release()
    appeal = student("post", f"my/answers/{answer.pk}/appeal/", {"reason": "请再看一下"}, 201)
    marks = [{"answer_id": answer.pk, "revision": 1, "points": 5}]
    teacher("post", f"questions/{answer.question_id}/marks/", {"marks": marks}, 201)
    assert student("get", f"my/exams/{exam.pk}/result/")["total"] == 4
    (move,) = teacher("get", f"exams/{exam.pk}/release/moves/")["results"]
    assert [move[name] for name in ("before", "after", "total_before", "total_after")] == [2, 5, 4, 7]
    release()
    decide = f"appeals/{appeal['id']}/decide/"
    teacher("post", decide, {"points": 3}, 409)
    teacher("post", decide, {"points": 3, "seen": appeal["seen"]}, 409)
    (appeal,) = teacher("get", f"exams/{exam.pk}/appeals/")["results"]
    assert (appeal["score"], teacher("post", decide, {"points": 6, "seen": appeal["seen"]})["score"]) == (5, 6)


def test_a_changed_key_is_previewed_then_regraded(cast, exam, work):
    teacher = Api(cast.teacher)
    hand_in(exam, "00123", "", "C")
    work()
    question = teacher("get", f"exams/{exam.pk}/questions/")["results"][1]
    question["spec"]["key"]["text"] = "C"
    revision = {"version": question["version"], "spec": question["spec"]}
    job = teacher("post", f"questions/{question['id']}/previews/", revision, 202)
    work()
    (move,) = teacher("get", f"previews/{job['id']}/")["result"]["moves"]
    assert (move["before"], move["after"]) == (0, 2)
    teacher("put", f"questions/{question['id']}/", revision)
    teacher("put", f"questions/{question['id']}/", revision, 409)
    work()
    assert teacher("get", f"answers/{move['answer_id']}/")["score"] == 2


def test_an_admin_makes_a_teacher_who_uploads_a_roster(cast, work):
    made = Api(cast.admin)("post", "teachers/", {"username": "new", "name": "新教师"}, 201)
    assert Client().post("/sign-in/", {"username": "new", "password": made["first_password"]}).status_code == 302

    teacher = Api(cast.teacher)
    upload = teacher.upload(
        f"courses/{cast.course.pk}/files/roster/", "名单.csv", "学号,姓名\n00125,学生丙\n".encode("gbk")
    )
    work()
    assert teacher("get", f"uploads/{upload['id']}/")["roster"]["change"]["added"] == [
        {"number": "00125", "name": "学生丙", "class_name": ""}
    ]
    assert teacher("post", f"uploads/{upload['id']}/confirm/", {})["state"] == "done"
    page = teacher("get", f"courses/{cast.course.pk}/slips/?page_size=2&page=2")
    assert (page["count"], page["next"], len(page["results"])) == (3, None, 1)


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(cast, client_of):
    pages = client_of(cast.teacher)
    secret = re.search(r"caifen_[\w-]+", pages.post("/account/tokens/", {"name": "教务系统"}).text)[0]
    assert secret not in pages.get("/account/tokens/").text
    assert secret not in str(list(Token.objects.values()))
    assert Api(token=secret)("get", "me/")["username"] == "teacher"
    pages.post(f"/account/tokens/{Token.objects.get().pk}/revoke/")
    Api(token=secret)("get", "me/", status=401)


def test_a_password_reset_ends_the_tokens_made_before_it(cast):
    student = Api(cast.student)
    student("get", "me/")
    Api(cast.admin)("post", f"users/{cast.student.pk}/reset/")
    student("get", "me/", status=401)


def test_a_session_is_not_enough_for_the_api(cast, client_of):
    assert client_of(cast.teacher).post("/api/courses/", headers={"accept": "*/*"}).status_code == 401


def test_too_many_requests_are_refused(cast, monkeypatch):
    monkeypatch.setitem(ScopedRateThrottle.THROTTLE_RATES, "api", "2/minute")
    teacher = Api(cast.teacher)
    assert [teacher.client.get("/api/me/").status_code for _ in range(3)] == [200, 200, 429]
    Api(cast.admin)("get", "me/")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"nmae": "生物"}', "nmae"),
        ('{"name": 7}', "$.name"),
        ('{"name": "a\\u0000"}', "NUL"),
        ("[" * 5_000, "deeply"),
        ('{"name": "a\\ud800"}', "UTF-8"),
        ("{}", "$.name"),
        ("null", "$"),
    ],
    ids=["misspelt", "wrong type", "NUL", "deep", "half a pair", "missing", "null"],
)
def test_a_bad_body_is_refused_naming_the_cause(cast, body, cause):
    assert cause in Api(cast.teacher)("post", "courses/", body, 400)["detail"]


def test_a_student_number_can_be_corrected(cast):
    student = cast.course.students.get(number="00123")
    assert Api(cast.teacher)("patch", f"students/{student.pk}/", {"number": "00132"})["number"] == "00132"


def test_a_nested_fault_is_named_in_the_callers_language_and_changes_nothing(cast, exam):
    teacher, path = Api(cast.teacher), f"questions/{exam.paper()[0].pk}/"
    question = teacher("get", path)
    revision = {"version": question["version"], "spec": question["spec"]}
    revision["spec"]["rubric"]["standard_answers"][0]["points"][1]["wieght"] = 1
    chinese = {"content_type": "application/json", "headers": {"accept-language": "zh-hans"}}
    refusal = teacher.client.put(f"/api/{path}", revision, **chinese).json()
    assert refusal == {"detail": "$.spec.rubric.standard_answers.0.points.1.wieght: 没有这个字段。"}
    assert teacher("get", path)["version"] == question["version"]
    assert teacher.client.put("/api/questions/999/", "{", **chinese).json() == {"detail": "未找到。"}


def test_json_needs_no_content_type_but_a_file_needs_a_form(cast):
    teacher = Api(cast.teacher)
    made = teacher.client.post("/api/courses/", '{"name": "化学"}', content_type="application/x-www-form-urlencoded")
    assert made.json()["name"] == "化学"
    teacher("post", f"courses/{cast.course.pk}/files/roster/", {"file": "学号"}, 415)
    assert "named file" in teacher("post", f"courses/{cast.course.pk}/files/roster/", status=400)["detail"]


def test_a_body_is_limited_in_values_and_bytes_but_not_in_the_commas_of_its_texts(cast, settings):
    teacher, question = Api(cast.teacher), {"prompt": "列举", "reference": "甲", "max_score": 2}
    teacher("post", "batches/", {"question": question, "answers": [{"text": '",' * 5_000}] * 30}, 202)
    teacher("post", "batches/", {"question": question, "answers": [{"text": ""}] * 1_001}, 400)
    teacher("post", "similarities/", {"pairs": [[]] * 100_000}, 413)
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1_000
    teacher("post", "courses/", {"name": "长" * 1_000}, 413)


def test_times_need_an_offset_and_come_back_in_utc(cast, exam):
    teacher, path = Api(cast.teacher), f"exams/{exam.pk}/"
    assert teacher("patch", path, {"closes_at": "2090-06-07T09:00+08:00"})["closes_at"] == "2090-06-07T01:00:00Z"
    assert "offset" in teacher("patch", path, {"closes_at": "2090-06-07T09:00"}, 400)["detail"]


@pytest.mark.parametrize("points", ["", 1.005, "1e999999", True, [1]])
def test_points_are_never_guessed_or_rounded(cast, exam, points):
    answer = hand_in(exam, "00123", "固定植株").answers.get(question__position=1)
    marks = [{"answer_id": answer.pk, "revision": 1, "points": points}]
    Api(cast.teacher)("post", f"questions/{answer.question_id}/marks/", {"marks": marks}, 400)


def test_the_schema_is_valid_and_has_no_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "schema.yaml")
