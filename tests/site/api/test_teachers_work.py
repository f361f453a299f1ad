"""The desk, invigilation, previews and courses, as the pages have them."""

from base64 import b64encode
from datetime import timedelta

from django.utils import timezone

from grading_site.attempts.kept import keep_text
from grading_site.attempts.models import KeptText
from tests.api_client import Api
from tests.cast import hand_in, png


def test_the_desk_serves_blind_checks_and_reading_a_grade_spoils_one(cast, exam, work):
    teacher = Api(cast.teacher)
    for number, text in enumerate(["把植物固定住", "能喝到土里的水", "固定植株，存养分"]):
        hand_in(exam, f"0020{number}", text)
    work()
    desk = f"questions/{exam.paper()[0].pk}/desk/"

    def draw():
        turn = teacher("post", f"{desk}next/", {"queue": "checks"})
        assert (turn["blind"], turn["grade"]) == (True, None)
        return turn["answer"]["id"]

    def checks_after_marking(answer_id):
        teacher("post", f"{desk}mark/", {"answer_id": answer_id, "revision": 1, "points": 2}, 201)
        return teacher("get", f"exams/{exam.pk}/progress/")["questions"][0]["trust"]["checks"]

    teacher("post", f"{desk}skip/", {"answer_id": draw()}, 400)
    assert checks_after_marking(draw()) == 1
    read = teacher("get", f"answers/{draw()}/")
    assert checks_after_marking(read["id"]) == 1
    turn = teacher("post", f"{desk}next/", {"queue": "needed"})
    assert [mark["id"] for mark in teacher("post", f"{desk}undo/", {"last_mark": turn["last_mark"]})] == [
        turn["last_mark"]
    ]
    turn = teacher("post", f"{desk}next/", {})
    assert (turn["answer"]["id"], turn["grade"]["evidence"]) == (read["id"], read["grade"]["evidence"])


def test_a_group_gets_one_mark_but_for_an_answer_that_has_changed(cast, exam):
    ids = [hand_in(exam, number, "固定植株").answers.get(question__position=1).pk for number in ("00123", "00124")]
    group = {"answers": [{"answer_id": ids[0], "revision": 1}, {"answer_id": ids[1], "revision": 0}], "points": 2}
    done = Api(cast.teacher)("post", f"questions/{exam.paper()[0].pk}/desk/mark-group/", group)
    assert (done["marked"], done["changed"]) == (1, 1)


def test_an_answer_is_tried_against_the_rubric(cast, exam, work):
    teacher, path = Api(cast.teacher), f"questions/{exam.paper()[0].pk}/trials/"
    jobs = [teacher("post", path, body, 202) for body in ({"text": "固定植株"}, {})]
    work()
    [tried], probes = (teacher("get", f"trials/{job['id']}/")["result"] for job in jobs)
    assert (tried["points"], tried["probe"]) == (2, "")
    assert probes
    assert all(each["probe"] and each["points"] < 6 for each in probes)


def test_a_wording_is_decided_for_everyone(cast, exam, work):
    teacher = Api(cast.teacher)
    new = {"type": "blank", "prompt": "绿叶通过____制造养料。", "reference": "光合作用", "max_score": 2}
    path = "questions/{id}/".format(**teacher("post", f"exams/{exam.pk}/questions/", new, 201))
    hand_in(exam, "00123", "像锚一样", "", "", "", "", "光和作用")
    work()
    (near,) = teacher("get", f"{path}blanks/")["results"][0]["near"]
    assert near.pop("count") == 1
    teacher("post", f"{path}blanks/", near | {"right": True}, 204)
    first = f"questions/{exam.paper()[0].pk}/"
    point = teacher("get", first)["spec"]["rubric"]["standard_answers"][0]["points"][1]["text"]
    teacher("post", f"{first}wordings/", {"point": point, "wording": "像锚一样"}, 204)
    work()
    assert [teacher("get", f"{each}answers/")["results"][0]["score"] for each in (path, first)] == [2, 2]


def test_a_whole_class_is_extended_and_reopened(cast, exam):
    teacher, student, path = Api(cast.teacher), Api(cast.student), f"exams/{exam.pk}/"
    teacher("patch", path, {"time_limit": 10})
    attempt = student("post", f"my/{path}start/")["attempt"]["id"]
    assert teacher("post", f"{path}extend/", {"minutes": 5}) == {"count": 1}
    exam.attempts.update(started_at=timezone.now() - timedelta(hours=1))
    assert teacher("get", f"attempts/{attempt}/")["attempt"]["submitted_at"]
    assert teacher("post", f"{path}reopen/", {"minutes": 5}) == {"count": 1}
    assert student("get", f"my/attempts/{attempt}/")["attempt"]["submitted_at"] is None


def test_late_texts_are_dismissed_or_accepted_together(cast, exam):
    teacher = Api(cast.teacher)
    attempt = hand_in(exam, "00123", "固定", "A")
    for answer, text in zip(attempt.answers.order_by("question__position"), ["固定植株", "B"], strict=False):
        keep_text(answer, text, reason=KeptText.Reason.LATE, stamp=1, writer="page")
    kept = teacher("get", f"attempts/{attempt.pk}/kept-texts/")["results"]
    teacher("post", f"kept-texts/{kept[0]['id']}/dismiss/", status=204)
    assert teacher("post", f"exams/{exam.pk}/accept-late-texts/") == {"count": 1}
    assert [each["text"] for each in teacher("get", f"attempts/{attempt.pk}/")["answers"][:2]] == ["固定", "B"]


def test_a_paper_is_deleted_and_moved_to_its_student(cast, exam):
    teacher, stray = Api(cast.teacher), hand_in(exam, "123", "固定植株")

    def papers():
        return {row["number"]: row["attempt_id"] for row in teacher("get", f"exams/{exam.pk}/grades/")["results"]}

    teacher("delete", f"attempts/{stray.pk}/?remove_student=true", status=204)
    assert papers() == {"00123": None, "00124": None}
    teacher("post", f"attempts/{stray.pk}/move/", {"student_id": cast.course.students.get(number="00123").pk}, 204)
    assert papers() == {"00123": stray.pk, "00124": None}


def test_a_course_is_archived_deleted_restored_and_handed_over(cast, exam):
    teacher, admin, path = Api(cast.teacher), Api(cast.admin), f"courses/{cast.course.pk}/"
    assert teacher("patch", path, {"archived": True})["archived"]
    teacher("delete", path, status=204)
    teacher("get", f"exams/{exam.pk}/", status=404)
    assert [teacher("get", f"courses/?deleted={flag}")["count"] for flag in ("false", "true")] == [0, 1]
    teacher("post", f"{path}restore/")
    assert teacher("get", f"{path}exams/")["count"] == 1
    admin("post", f"untaught-{path}teachers/", {"username": "other"}, 404)
    admin("patch", f"teachers/{cast.teacher.pk}/", {"active": False})
    assert admin("get", "untaught-courses/")["count"] == 1
    admin("post", f"untaught-{path}teachers/", {"username": "other"})
    Api(cast.other_teacher)("get", path)


def test_previews_of_a_paper_and_a_roster_are_corrected(cast, work):
    teacher, files = Api(cast.teacher), f"courses/{cast.course.pk}/files/"
    paper = "题干,参考答案,分值\n根的作用,固定植株,4\n叶的作用,光合作用,4\n".encode()
    path = "uploads/{id}/".format(**teacher.upload(f"{files}paper/", "试卷.csv", paper))
    roster = "uploads/{id}/".format(**teacher.upload(f"{files}roster/", "名单.csv", "学号,姓名\n1,丙\n2,丁".encode()))
    teacher("patch", roster, {}, 400)
    work()
    teacher("patch", path, {}, 400)
    teacher("post", f"{path}confirm/", {"corrections": [{"position": 3}]}, 400)
    corrections = [{"position": 1, "left_out": True}, {"position": 2, "prompt": "叶有何用？", "max_score": 5}]
    corrections[1] |= {"section": {"heading": "一、简答"}, "material": "<p>叶片<script>x</script></p>"}
    done = teacher("post", f"{path}confirm/", {"corrections": corrections})
    assert teacher("post", f"{path}confirm/", {"corrections": corrections}) == done
    (question,) = teacher("get", f"exams/{done['exam_id']}/questions/")["results"]
    assert (question["spec"]["prompt"], question["spec"]["max_score"]) == ("叶有何用？", 5)
    (material,) = teacher("get", f"exams/{done['exam_id']}/materials/")["results"]
    assert (material["html"], material["section_id"] is not None) == ("<p>叶片</p>", True)

    rows = [{"position": 1, "name": "学生丙"}, {"position": 2, "left_out": True}]
    assert teacher("patch", roster, {"rows": rows})["roster"]["change"]["added"] == [
        {"number": "1", "name": "学生丙", "class_name": ""}
    ]


def test_a_previews_picture_can_be_downloaded(cast, work):
    teacher, encoded = Api(cast.teacher), b64encode(png()).decode()
    page = f'<p>1. 说明图中的结构。（4分）<img src="data:image/png;base64,{encoded}"></p><p>答案：根毛</p>'
    path = "uploads/{id}/".format(**teacher.upload(f"courses/{cast.course.pk}/files/paper/", "卷.html", page.encode()))
    work()
    (digest,) = teacher("get", path)["paper"]["picture_digests"]
    assert teacher.client.get(f"/api/{path}pictures/{digest}/")["Content-Type"] == "image/png"
    teacher("get", f"{path}pictures/0a/", status=404)


def test_a_responses_preview_is_shown_and_read_again(cast, exam, work):
    teacher = Api(cast.teacher)
    upload = teacher.upload(f"exams/{exam.pk}/files/responses/", "作答.csv", "学号,第1题,第2题\n9,固定植株,B".encode())
    path = f"uploads/{upload['id']}/"
    work()
    preview = teacher("get", path)["responses"]
    assert ["第2题", 2] in preview["columns"]
    teacher("put", path, preview["choices"] | {"columns": {"第2题": None}}, 202)
    work()
    assert ["第2题", None] in teacher("get", path)["responses"]["columns"]


def test_a_comparison_has_the_explorers_workings(cast, work):
    teacher = Api(cast.teacher)
    job = teacher("post", "comparisons/", {"first": "医生", "second": "大夫"}, 202)
    assert job["result"] is None
    work()
    result = teacher("get", f"comparisons/{job['id']}/")["result"]
    assert (result["values"]["cilin-alignment"], result["cilin"]["second"][0]["text"]) == (1, "大夫")
