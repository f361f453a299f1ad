"""Sitting a paper that has sections, materials, parts and a choice of questions."""

import pytest
from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils.html import strip_tags

from grading_site.cli.demo import create_demo
from grading_site.exams.materials import change_material
from grading_site.exams.models import Exam
from grading_site.exams.moving import step_question
from grading_site.exams.questions import place_question
from grading_site.exams.sections import change_section
from tests.cast import add_picture, hand_in, make_exam
from tests.structured import TOTAL, make_structured_exam


@pytest.fixture
def exam(cast):
    return make_structured_exam(cast)


def words(html):
    return " ".join(strip_tags(html).split())


def changes(candidate):
    page = candidate.client.get(reverse("attempts:sit", args=[candidate.exam.pk]))
    candidate.call(acknowledged=page.context["paper"].version)
    return [change.message for change in page.context["changes"]]


def edit_section(section, **edits):
    now = {name: getattr(section, name) for name in ("heading", "instruction", "choose", "restarts_numbering")}
    change_section(section, **now | edits)


def test_the_cover_gives_what_can_be_earned(cast, client_of, exam):
    cover = words(client_of(cast.student).get(reverse("attempts:sit", args=[exam.pk])).text)
    assert f"Questions5 Total points{TOTAL}" in cover and "Some questions are optional" in cover


def test_the_paper_shows_its_structure_and_each_material_once(candidate):
    page = candidate.page()
    assert page.count("白日依山尽") == page.count("<table") == 1
    assert all(html in page for html in ("<u>欲穷千里目", "<math", "H<sub>2</sub>O"))
    shown = (
        "阅读下面的诗",
        "Question 3 10 points",
        "3（2） True or false",
        "三、选做题 6 points",
        "Answer 1 of these 2",
    )
    assert all(text in words(page) for text in shown)


def test_structure_and_pictures_cost_no_queries_and_no_rubric_is_read(cast, client_of, exam):
    def queries_for(exam):
        client, url = client_of(cast.student), reverse("attempts:sit", args=[exam.pk])
        client.post(reverse("attempts:start", args=[exam.pk]))
        save = reverse("attempts:save", args=[exam.attempts.get().pk])
        cache.clear()
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == client.post(save, {}, "application/json").status_code == 200
        assert not any("rubricversion" in query["sql"] for query in queries)
        return len(queries)

    add_picture(exam.paper()[0])
    assert queries_for(exam) == queries_for(make_exam(cast))


@pytest.mark.parametrize(
    ("answered", "expected"),
    [
        ([], "0 / 6 Left blank1, 2, 3（1）, 3（2）, 3（3）, 三、选做题 (1 too few)"),
        ([0, 1, 2, 3, 4, 6], "6 / 7 Left blank5（2）"),
        ([0, 1, 2, 3, 4, 5], "6 / 6"),
        ([0, 1, 2, 3, 4, 5, 7], "6 / 6 Extra, not counted5（2）"),
    ],
)
def test_the_receipt_calls_blank_only_what_had_to_be_answered(candidate, answered, expected):
    for question in answered:
        candidate.write("作答", question=question)
    assert words(candidate.call(submit=True)["receipt"]).endswith(expected)
    assert expected in words(candidate.page())


def test_the_teacher_reads_one_paper_with_its_materials_and_what_did_not_count(cast, client_of, exam):
    attempt = hand_in(exam, "00123", "B", "", "", "", "", "光合作用", "种皮")
    teacher = client_of(cast.teacher)
    seat = words(teacher.get(reverse("attempts:seat", args=[exam.pk, attempt.student_id])).text)
    assert seat.count("登鹳雀楼") == seat.count("三、选做题") == 1
    assert "Answered2 / 6" in seat and "Question 5（1） Fill in the blanks Extra, not counted" in seat
    assert "2 / 6" in teacher.get(reverse("attempts:monitor", args=[exam.pk])).text


def test_each_change_of_structure_is_announced_once(candidate, cast, exam):
    (poem, *_), (reading, _, optional) = exam.materials.all(), exam.sections.all()
    water = candidate.questions[5]
    assert changes(candidate) == []
    change_material(poem, html="<p>春晓</p>", compound=False, author=cast.teacher, based_on=1)
    edit_section(reading, instruction="读诗。")
    edit_section(optional, choose=2)
    assert changes(candidate) == [
        "The heading or instruction of “一、诗歌阅读” has changed.",
        "In “三、选做题”, now answer 2 of the questions. Check which of your answers count.",
        "The material above question 1 has changed. Check your answers.",
    ]
    place_question(water, under=optional, label="21", author=cast.teacher)
    assert changes(candidate) == ["The numbering has changed: question 4 is now question 21."]
    step_question(water, down=False)
    edit_section(optional, choose=None)
    assert changes(candidate) == [
        "In “三、选做题”, now answer every question.",
        "Question 21 is now in another section.",
    ]
    assert changes(candidate) == []


def test_the_demo_has_sections_and_a_question_in_parts(db):
    create_demo()
    exam = Exam.objects.earliest("pk")
    *_, first, second = exam.paper()
    assert (exam.sections.count(), first.label, second.label) == (4, "8（1）", "8（2）")
    assert first.material == second.material and "<table>" in first.material.html
