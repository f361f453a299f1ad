import random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from grading_site.exams.models import Exam, Picture
from grading_site.exams.moving import move_question
from grading_site.exams.questions import place_question
from grading_site.files.values import PaperQuestion, Section
from grading_site.outline import counted_questions, total_points
from tests.cast import png
from tests.structured import LABELS, POEM, QUESTIONS, TOTAL, make_structured_exam


@pytest.fixture
def exam(cast):
    return make_structured_exam(cast)


@pytest.fixture
def teacher(cast, client_of):
    return client_of(cast.teacher)


def url(name, thing):
    return reverse(f"exams:{name}", args=[thing.pk])


def arrange(teacher, thing, action):
    assert teacher.post(url(f"arrange_{thing._meta.model_name}", thing), {"action": action}).status_code == 302


def labels(exam, field="label"):
    return list(exam.paper().values_list(field, flat=True))


def shape(exam):
    return [
        (one.label, one.custom_label, str(one.section), one.material and one.material.compound, one.rubric.spec)
        for one in exam.paper()
    ]


def test_the_paper_tab_shows_each_heading_and_material_once_and_counts_what_can_be_earned(teacher, exam):
    page = teacher.get(url("exam", exam))
    assert (labels(exam), page.context["paper"].total) == (LABELS, TOTAL)
    assert (page.text.count("<u>欲穷千里目"), page.text.count("二、案例分析</h2>"), page.text.count("<math")) == (
        1,
        1,
        1,
    )
    assert "Answer 1 of these 2 questions" in page.text
    assert f"{TOTAL} points" in teacher.get(url("course", exam.course)).text


def test_the_teacher_is_told_when_a_section_leaves_nothing_to_choose(teacher, exam):
    assert "no choice yet" not in teacher.get(url("exam", exam)).text
    arrange(teacher, exam.paper().get(label="4"), "remove")
    assert "no choice yet: this section has 1" in teacher.get(url("exam", exam)).text


def test_the_engine_gets_the_material_as_plain_text_apart_from_the_stem(exam):
    spec = exam.paper()[1].rubric.spec
    assert (spec.prompt, spec.material) == (
        "哪两句写景？写出原句。",
        "登鹳雀楼\n白日依山尽，黄河入海流。\n欲穷千里目，更上一层楼。",
    )


def test_a_part_moves_within_its_question_and_a_lone_question_goes_past_materials_whole(teacher, exam):
    paper = list(exam.paper())
    arrange(teacher, paper[2], "up")
    arrange(teacher, paper[2], "down")
    assert list(exam.paper()[2:4]) == [paper[3], paper[2]] and labels(exam) == LABELS
    arrange(teacher, paper[5], "up")
    assert (exam.paper()[5], exam.paper()[5].section) == (paper[5], paper[2].section)
    arrange(teacher, paper[5], "up")
    assert labels(exam) == ["1", "2", "3", "4（1）", "4（2）", "4（3）", "5（1）", "5（2）"]


def test_sections_and_materials_move_with_their_questions(teacher, exam):
    paper = list(exam.paper())
    arrange(teacher, paper[2].section, "up")
    assert list(exam.paper()) == [*paper[2:5], *paper[:2], *paper[5:]]
    arrange(teacher, paper[6].material, "up")
    assert labels(exam) == ["1（1）", "1（2）", "1（3）", "2", "3", "4（1）", "4（2）", "5"]


def test_sections_that_count_from_one_give_their_name_to_their_questions(teacher, exam):
    teacher.post(url("edit_section", exam.sections.all()[1]), {"heading": "二、案例分析", "restarts_numbering": "on"})
    assert labels(exam)[2:6] == ["1（1）", "1（2）", "1（3）", "2"]
    assert labels(exam, "full_label")[:3] == ["一-1", "一-2", "二-1（1）"]


def test_numbering_goes_on_from_a_teachers_own_label(cast, exam):
    first, part = exam.paper()[0], exam.paper()[3]
    place_question(first, under=first.material, label="20", author=cast.teacher)
    place_question(part, under=part.material, label="②", author=cast.teacher)
    assert labels(exam) == ["20", "21", "22（1）", "22②", "22（3）", "23", "24（1）", "24（2）"]


def test_two_questions_given_one_label_are_still_told_apart(cast, exam):
    second = exam.paper()[1]
    place_question(second, under=second.material, label="1", author=cast.teacher)
    assert labels(exam, "full_label")[:3] == ["一-1", "一-1#2", "二-2（1）"]


def test_removing_a_heading_keeps_its_questions_and_a_removed_material_comes_back_with_a_question(teacher, exam):
    paper = list(exam.paper())
    arrange(teacher, paper[5].section, "remove")
    assert (exam.paper().last().section, total_points(exam.paper())) == (paper[2].section, TOTAL + 6)
    arrange(teacher, paper[0].material, "remove")
    assert labels(exam)[0] == "1（1）" and "欲穷千里目" not in teacher.get(url("exam", exam)).text
    for question in paper[1::-1]:
        teacher.post(url("restore_question", question))
    assert list(exam.paper()) == paper and "欲穷千里目" in teacher.get(url("exam", exam)).text


def test_editing_a_material_reaches_its_questions_and_never_silently_replaces_a_colleagues_edit(teacher, exam):
    address = url("edit_material", exam.paper()[0].material)
    teacher.post(address, {"html": POEM + "<p>注：鹳，音贯。</p><script>alert(1)</script>", "based_on": 1})
    assert all(one.rubric.spec.material.endswith("音贯。") for one in exam.paper()[:2])
    late = teacher.post(address, {"html": "<p>另一首</p>", "based_on": 1})
    assert "Someone else" in late.text and "另一首" in late.text and "音贯" in exam.paper()[0].material.html


def test_a_copy_has_the_same_structure(teacher, exam):
    teacher.post(url("copy", exam), {"title": "补考", "course": exam.course_id})
    assert shape(Exam.objects.get(title="补考")) == shape(exam)


def test_a_picture_pasted_from_ones_own_exam_is_copied_and_from_anothers_is_refused(cast, client_of, teacher, exam):
    source = teacher.post(url("add_picture", exam), {"file": SimpleUploadedFile("图.png", png())}).json()["src"]
    assert teacher.post(url("add_picture", exam), {"file": SimpleUploadedFile("图.png", b"<svg/>")}).status_code == 400
    for owner, copied in ((cast.teacher, 1), (cast.other_teacher, 0)):
        other = Exam.objects.create(course=owner.courses.get(), title="另一份")
        client_of(owner).post(url("new_material", other), {"html": f'<img src="{source}">'})
        assert Picture.objects.filter(exam=other).count() == other.materials.count() == copied
        assert client_of(owner).get(source).status_code == (200 if copied else 404)


def test_any_run_of_moves_keeps_each_section_and_material_in_one_piece(teacher, exam):
    chance, paper = random.Random(1), list(exam.paper())
    for _ in range(40):
        if chance.random() < 0.3:
            move_question(chance.choice(paper), to=chance.randint(1, 9))
        else:
            thing = chance.choice([*paper, *exam.materials.all(), *exam.sections.all()])
            arrange(teacher, thing, chance.choice(["up", "down"]))
        now = list(exam.paper())
        assert [one.position for one in now] == list(range(1, 9))
        assert (order := [one.section.position if one.section else 0 for one in now]) == sorted(order)
        for material in exam.materials.all():
            under = [one for one in now if one.material == material]
            assert under[-1].position - under[0].position == len(under) - 1
            assert {one.section for one in under} == {material.section}


@pytest.mark.parametrize(
    ("answered", "counted"),
    [((), ["4"]), (("5（2）",), ["5（1）", "5（2）"]), (("4", "5（1）"), ["4"])],
)
def test_the_first_questions_answered_are_the_ones_that_count(answered, counted):
    found = counted_questions(QUESTIONS, lambda question: question.label in answered)
    assert [question.label for question in found] == LABELS[:5] + counted


def test_a_choice_among_unequal_questions_is_out_of_the_best_of_them():
    section = Section(heading="选做", choose=2)
    offered = [PaperQuestion(type="open", prompt="", max_score=points, section=section) for points in (5, 15, 10)]
    assert total_points(offered) == 25
