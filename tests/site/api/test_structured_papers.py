"""Setting and sitting a paper with sections, materials and rich text."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.api_client import Api
from tests.cast import add_picture, hand_in, png
from tests.structured import LABELS, POEM, TOTAL, make_structured_exam

WRITTEN = ["B", "白日依山尽，黄河入海流", "320", "true", "", "参与光合作用，运输无机盐", "种皮"]


def release(teacher, exam):
    seen = teacher("get", f"exams/{exam.pk}/release/")["seen"]
    teacher("post", f"exams/{exam.pk}/release/", {"seen": seen, "close_exam": True, "accept_doubtful": True}, 204)


def test_a_paper_is_built_from_sections_materials_and_rich_text(cast):
    teacher = Api(cast.teacher)
    exam = "exams/{id}/".format(**teacher("post", f"courses/{cast.course.pk}/exams/", {"title": "测验"}, 201))
    first, second = (teacher("post", f"{exam}sections/", {"heading": name}, 201)["id"] for name in ("一", "二"))
    picture = teacher.upload(f"{exam}pictures/", "图.png", png(), 201)
    new = {"html": f'{POEM}<p><img src="{picture["src"]}"></p>', "compound": True, "section_id": first}
    material = teacher("post", f"{exam}materials/", new, 201)
    html = {"prompt": "<p>解释<u>穷</u><script>x</script></p>", "standard_answers": ["<p>①<b>穷尽</b>；②看远。</p>"]}
    part = teacher("post", f"{exam}questions/", {"html": html, "max_score": 4, "material_id": material["id"]}, 201)
    assert (part["spec"]["prompt"], part["spec"]["html"]["prompt"]) == ("解释穷", "<p>解释<u>穷</u></p>")
    assert [point["text"] for point in part["spec"]["rubric"]["standard_answers"][0]["points"]] == ["穷尽", "看远"]
    assert "$.prompt" in teacher("post", f"{exam}questions/", {"max_score": 4}, 400)["detail"]
    other = teacher("post", f"{exam}questions/", {"prompt": "作者是谁？", "max_score": 2}, 201)
    assert other["section_id"] == second

    path = f"questions/{other['id']}/"
    assert teacher("patch", path, {"material_id": material["id"]})["label"] == "1（2）"
    assert teacher("post", f"{path}move/", {"direction": "up"})["label"] == "1（1）"
    assert teacher("patch", path, {"label": "附加"})["material_id"] == material["id"]
    moved = teacher("patch", path, {"section_id": second})
    assert (moved["section_id"], moved["material_id"], moved["label"]) == (second, None, "附加")
    assert teacher("patch", f"sections/{second}/", {"choose": 1})["heading"] == "二"
    assert teacher("post", f"sections/{second}/move/", {"direction": "up"})["position"] == 1

    path, revision = f"materials/{material['id']}/", {"version": 1, "html": "<p>春晓</p>", "compound": True}
    teacher("put", path, revision)
    teacher("put", path, revision, 409)
    teacher("delete", path, status=204)
    assert [each["id"] for each in teacher("get", f"{exam}questions/?deleted=true")["results"]] == [part["id"]]
    assert teacher("post", f"questions/{part['id']}/restore/")["spec"]["material"] == "春晓"
    teacher("delete", f"sections/{first}/", status=204)
    assert [each["section_id"] for each in teacher("get", f"{exam}materials/")["results"]] == [second]


def test_a_question_cannot_go_under_another_exams_section_or_material(cast, exam):
    teacher, other = Api(cast.teacher), make_structured_exam(cast).paper()[0]
    for place in ({"section_id": other.section_id}, {"material_id": other.material_id}):
        teacher("patch", f"questions/{exam.paper()[0].pk}/", place, 404)
        teacher("post", f"exams/{exam.pk}/questions/", {"prompt": "问", "max_score": 1, **place}, 404)


def test_a_student_sees_the_structure_on_the_paper_and_in_the_result(cast, work):
    exam, teacher, student = make_structured_exam(cast), Api(cast.teacher), Api(cast.student)
    picture = add_picture(exam.paper()[0])
    student("get", f"pictures/by-digest/{picture.digest}/", status=404)
    sitting = student("post", f"my/exams/{exam.pk}/start/")
    assert student.client.get(f"/api/pictures/by-digest/{picture.digest}/").content == png()
    assert [question["label"] for question in sitting["questions"]] == LABELS
    assert [section["choose"] for section in sitting["sections"]] == [None, None, 1]
    assert (sitting["materials"][0]["html"], sitting["questions"][0]["picture_ids"]) == (POEM, [picture.pk])
    answers = [{"question_id": q["id"], "text": text} for q, text in zip(sitting["questions"], WRITTEN, strict=False)]
    attempt = f"attempts/{sitting['attempt']['id']}/"
    student("patch", f"my/{attempt}", {"answers": answers, "submit": True})
    closed = student("get", f"my/{attempt}")
    assert closed["materials"] == closed["questions"] == closed["answers"] == []
    assert {each["text"]: each["uncounted"] for each in teacher("get", attempt)["answers"]}["种皮"] == "extra"

    work()
    release(teacher, exam)
    result = student("get", f"my/exams/{exam.pk}/result/")
    assert (result["total"], result["max_score"]) == (16, TOTAL)
    assert result["subtotals"][0] == {"label": "3", "max_score": 10, "points": 4}
    assert [each["label"] for each in result["uncounted"]] == ["5（1）", "5（2）"]
    assert result["paper"]["materials"] == sitting["materials"]
    assert teacher("get", f"{attempt}result/") == result
    assert teacher("get", f"exams/{exam.pk}/grades/")["results"][0]["subtotals"] == result["subtotals"]


def test_a_batch_may_quote_its_material(cast, work):
    teacher, lines = Api(cast.teacher), "白日依山尽，黄河入海流。"
    question = {
        "prompt": "哪两句写景？",
        "reference": lines,
        "max_score": 4,
        "material": f"{lines}欲穷千里目，更上一层楼。",
    }
    job = teacher("post", "batches/", {"question": question, "answers": [{"text": lines}]}, 202)
    work()
    assert teacher("get", f"batches/{job['id']}/")["result"][0]["score"] == 4


def test_no_list_makes_a_query_for_each_row(cast, work):
    exam, teacher = make_structured_exam(cast), Api(cast.teacher)
    for question in exam.paper():
        add_picture(question)
    for number in range(4):
        hand_in(exam, f"0012{number}", *WRITTEN)
    work()
    paths = [f"exams/{exam.pk}/{name}" for name in ("questions", "sections", "materials", "seats", "grades")]
    paths += [f"courses/{cast.course.pk}/{name}" for name in ("students", "slips")]
    for path in [*paths, f"questions/{exam.paper()[1].pk}/answers"]:
        counts = []
        for size in (1, 100):
            with CaptureQueriesContext(connection) as queries:
                page = teacher("get", f"{path}/?page_size={size}")
            counts.append(len(queries))
        assert len(page["results"]) > 1
        assert counts[0] == counts[1], path
