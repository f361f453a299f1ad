"""Marking a paper with sections, materials, parts and a choice. The answers are model-written."""

import re

import pytest
from django.urls import reverse

from grading_site.exams.moving import move_question
from grading_site.exams.sections import change_section
from grading_site.grading.blind_checks import checks_wanted
from grading_site.grading.learning import assessed_class
from grading_site.grading.progress import progress_by_question
from tests.cast import hand_in
from tests.marking import Desk, mark_on_its_page
from tests.releasing import mark
from tests.structured import make_structured_exam

REQUIRED = ("B", "白日依山尽。", "320", "true", "需求富有弹性。")
WATER, SEEDS = "参与光合作用。", "适宜的温度。"


@pytest.fixture
def exam(cast):
    return make_structured_exam(cast)


def labelled(exam, label):
    return exam.paper().get(label=label)


def link(page, rel):
    found = re.search(rf'rel="{rel}" href="([^"]*)"', page.text)
    return found and found[1]


def test_every_page_shows_the_question_as_the_paper_has_it(exam, teacher, work):
    attempt = hand_in(exam, "00123", *REQUIRED, WATER)
    work()
    poem, answer = labelled(exam, "2"), attempt.answers.get(question__label="2")
    for name, subject in (("desk", poem), ("answers", poem), ("groups", poem), ("answer", answer), ("group", answer)):
        page = teacher.get(reverse(f"grading:{name}", args=[subject.pk])).text
        for once in ("一、诗歌阅读", "阅读下面的诗，完成各题。", "<u>欲穷千里目，更上一层楼。</u>"):
            assert page.count(once) == 1
    part = Desk(teacher, labelled(exam, "3（1）")).page.text
    assert "<h1>Question 3（1）" in part and "<math" in part
    assert 'class="panel passage"' not in Desk(teacher, labelled(exam, "5（2）")).page.text


def test_the_overview_has_parts_under_their_parent(exam, teacher, work):
    hand_in(exam, "00123", *REQUIRED, WATER)
    work()
    page = teacher.get(reverse("grading:overview", args=[exam.pk])).text
    labels = ["1", "2", "3", "3（1）", "3（2）", "3（3）", "4", "5", "5（1）", "5（2）"]
    assert re.findall("<b>(.*?)</b>", page) == labels
    assert page.count('class="part"') == 5 and "Answer 1 of these 2 questions" in page


def test_stepping_to_the_next_part_keeps_the_tab_and_the_student(exam, teacher, work):
    hand_in(exam, "00124", *REQUIRED, "", "种皮")
    attempt = hand_in(exam, "00123", *REQUIRED, WATER)
    work()
    first, second, third = (labelled(exam, f"3（{part}）") for part in (1, 2, 3))
    for name in ("grading:desk", "grading:answers", "grading:groups"):
        page = teacher.get(reverse(name, args=[second.pk]))
        assert [link(page, "prev"), link(page, "next")] == [reverse(name, args=[each.pk]) for each in (first, third)]
    assert link(Desk(teacher, labelled(exam, "1")).page, "prev") is None

    own = {each.question.label: reverse("grading:answer", args=[each.pk]) for each in attempt.answers.all()}
    page = teacher.get(own["4"])
    assert link(page, "prev") == own["3（3）"]
    assert link(page, "next") == reverse("grading:answers", args=[labelled(exam, "5（1）").pk])


def test_an_answer_that_starts_to_count_joins_the_desk_and_its_group(exam, teacher, work):
    hand_in(exam, "00123", *REQUIRED, WATER, "", SEEDS)
    hand_in(exam, "00124", *REQUIRED, "", "", SEEDS)
    seeds, section = labelled(exam, "5（2）"), exam.sections.last()
    for choose, count in ((1, 1), (None, 2), (1, 1)):
        change_section(section, heading=section.heading, instruction="", choose=choose, restarts_numbering=False)
        work()
        progress = progress_by_question(exam)[seeds.pk]
        assert (progress.total, progress.assessed, progress.unscored, progress.busy) == (count, count, 0, False)
        assert len(assessed_class(seeds).ids) == seeds.groups.get().size == count
        assert len(teacher.get(reverse("grading:answers", args=[seeds.pk])).context["rows"]) == count


def test_an_answer_that_stops_counting_leaves_the_desk_and_the_checks(cast, exam, teacher, work):
    for number, text in enumerate((WATER, "运输无机盐。", "让植物长大。")):
        hand_in(exam, f"9{number}", *REQUIRED, text, "种皮")
    work()
    water = labelled(exam, "4")
    desk = Desk(teacher, water, "checks")
    desk.mark("3")
    assert checks_wanted(water) == 9
    mark(desk.answer, "2", cast.teacher)
    move_question(water, to=8)
    assert desk.mark("3").status_code == 200
    assert (desk.card, checks_wanted(water)) == (None, 10)


def test_taking_back_the_mark_that_made_a_blank_count_leads_to_the_list(cast, exam, teacher):
    seeds = hand_in(exam, "00123").answers.get(question__label="5（2）")
    mark(seeds, "3", cast.teacher)
    response = mark_on_its_page(teacher, seeds, "", action="withdraw", revision=seeds.revision)
    assert response.url == reverse("grading:answers", args=[seeds.question_id])
