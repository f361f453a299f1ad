"""Orders are drawn from ids, so a test that needs one unlike the paper's looks among several students."""

import re
from dataclasses import replace
from decimal import Decimal

import pytest
from django.urls import reverse

from grading_site.accounts.models import Student, User
from grading_site.attempts.models import Attempt
from grading_site.attempts.paper import read_paper
from grading_site.attempts.shuffling import ORDERS, paper_for
from grading_site.exams.models import Exam
from grading_site.exams.questions import add_question, remove_question, revise_question
from grading_site.exams.transfer import append_questions
from grading_site.files.values import PaperQuestion, Section
from termsim_engine.scoring.rubric import Html, Key, QuestionType
from tests.api_client import Api
from tests.cast import hand_in, make_user
from tests.releasing import release, result_page
from tests.site.attempts.conftest import Candidate
from tests.structured import LABELS, make_structured_exam

BOTH = {"shuffles_questions": True, "shuffles_options": True}
ANIMALS = ("鲨鱼", "海豚", "企鹅", "蜜蜂")


def choice(prompt, options=ANIMALS, kind="single", key="B", **more):
    return PaperQuestion(
        type=QuestionType(kind), prompt=prompt, options=options, reference=key, max_score=Decimal(2), **more
    )


def exam_of(cast, questions):
    exam = Exam.objects.create(course=cast.course, title="测验", published=True, **BOTH)
    append_questions(exam, questions, author=cast.teacher)
    return exam


def orders(exam):
    paper = read_paper(exam)
    return [paper_for(Attempt(student_id=number, **BOTH), paper).questions for number in range(ORDERS)]


def fixed_positions(exam):
    own, papers = list(exam.paper()), orders(exam)
    return [at + 1 for at, question in enumerate(own) if all(paper[at] == question for paper in papers)]


@pytest.fixture
def exam(cast):
    return exam_of(cast, [choice("多选", kind="multiple", key="BD"), *(choice(f"单选{name}") for name in "甲乙丙丁")])


@pytest.fixture
def student(cast, exam):
    """One for whom the paper's first question has moved, and so has its option B."""
    first = exam.paper()[0]
    for number in range(ORDERS):
        row = Student.objects.create(course=cast.course, number=f"9{number}", position=10 + number)
        questions = paper_for(Attempt(student=row, **BOTH), read_paper(exam)).questions
        shown = questions[questions.index(first)]
        if shown.label != "1" and shown.options[1] not in ("海豚", "蜜蜂"):
            row.user = make_user(row.number, "学生丙", User.Role.STUDENT)
            row.save()
            return row.user
    raise AssertionError("nothing is shuffled")


def on_page(page):
    """Each question's label and id, with its options' values, letters and texts."""
    parts = re.findall(r'<section id="question-(\d+)".*?data-label="(.*?)"(.*?)</section>', page, re.S)
    option = r'value="(\w)"[^>]*> <b>(\w)</b>.*?([\u4e00-\u9fff]+)'
    return [(label, int(pk), re.findall(option, body)) for pk, label, body in parts]


def test_a_student_sees_one_order_everywhere_and_everything_is_stored_in_the_papers(
    cast, exam, student, client_of, work
):
    other = Candidate(client_of(cast.student), exam, cast.student)
    other.page()
    candidate, first = Candidate(client_of(student), exam, student), exam.paper()[0]
    shown = on_page(page := candidate.page())
    assert [label for label, *_ in shown] == list("12345")
    assert re.findall(r'data-id="(\d+)">(\d)</a>', page) == [(str(pk), label) for label, pk, _ in shown]
    assert shown == on_page(Candidate(client_of(student), exam, student).page())
    ((label, options),) = [(label, options) for label, pk, options in shown if pk == first.pk]
    assert label != "1"
    assert [letter for _, letter, _ in options] == list("ABCD")
    assert [text for *_, text in sorted(options)] == list(ANIMALS)
    seat = client_of(cast.teacher).get(reverse("attempts:seat", args=[exam.pk, candidate.attempt.student_id]))
    assert f"screen: question {label}" in seat.text

    blank = f"<dd>{', '.join(each for each in '12345' if each != label)}</dd>"
    assert blank in candidate.call({"question_id": first.pk, "text": "BD"}, submit=True)["receipt"]
    assert blank in candidate.page()
    other.call(submit=True)
    work()
    release(client_of(cast.teacher), exam)
    assert f"shown as question {label}" in result_page(client_of(student), exam).text
    result = Api(student)("get", f"my/exams/{exam.pk}/result/")["questions"][0]
    assert (result["label"], result["text"], result["score"]) == ("1", "BD", 2)
    assert (result["seen_label"], result["seen_letters"]) == (label, {value: letter for value, letter, _ in options})


def test_a_program_uses_the_letters_that_it_read_even_after_the_options_have_moved(cast, exam, student):
    api, first = Api(student), exam.paper()[0]
    sitting = api("post", f"my/exams/{exam.pk}/start/")
    url, (read,) = f"my/attempts/{sitting['attempt']['id']}/", [q for q in sitting["questions"] if q["id"] == first.pk]
    assert [(each["number"], each["label"]) for each in sitting["questions"]] == [(n, str(n)) for n in range(1, 6)]
    assert [letter for letter, _ in read["options"]] == list("ABCD")
    right = "".join(letter for letter, text in read["options"] if text in ("海豚", "蜜蜂"))

    def stored(text, **more):
        api("patch", url, {"answers": [{"question_id": first.pk, "text": text, **more}]})
        return first.answers.get().text

    assert stored(right) == stored(", ".join(right.lower())) == "BD"
    assert api("get", url)["answers"][0]["text"] == right
    spec = replace(first.rubric.spec, options=("蝙蝠", *ANIMALS), html=Html(), key=Key(text="CE"))
    revise_question(first, spec, based_on=1, author=cast.teacher)
    assert stored(right, layout=read["layout"]) == "CE"
    (now,) = [each for each in api("get", url)["questions"] if each["id"] == first.pk]
    assert [text for _, text in now["options"] if text != "蝙蝠"] == [text for _, text in read["options"]]
    api("patch", url, {"answers": [{"question_id": first.pk, "text": "A", "layout": 77000}]}, status=400)


def test_edits_keep_the_order_and_are_announced_in_the_students_numbers(cast, exam, student, client_of):
    candidate, (first, second, *_) = Candidate(client_of(student), exam, student), exam.paper()
    before = on_page(candidate.page())
    added = add_question(exam, replace(second.rubric.spec, prompt="新题", html=Html()), author=cast.teacher)
    remove_question(second)
    revise_question(
        first, replace(first.rubric.spec, prompt="改过的多选", html=Html()), based_on=1, author=cast.teacher
    )
    after = on_page(page := candidate.page())
    assert [rest for _, *rest in after if rest[0] != added.pk] == [rest for _, *rest in before if rest[0] != second.pk]
    labels = {pk: label for label, pk, _ in after}
    assert f"Question {labels[added.pk]} is new" in page
    assert f"Question {labels[first.pk]} has changed" in page
    assert "has moved" not in page
    candidate.call(acknowledged=read_paper(exam).version)
    assert "is new" not in candidate.page()


def test_the_setting_reaches_only_those_who_start_online_later(cast, exam, student, client_of):
    early = Candidate(client_of(student), exam, student)
    before, own = on_page(early.page()), [question.pk for question in exam.paper()]
    Api(cast.teacher)("patch", f"exams/{exam.pk}/", dict.fromkeys(BOTH, False))
    assert on_page(early.page()) == before
    assert [pk for _, pk, _ in on_page(Candidate(client_of(cast.student), exam, cast.student).page())] == own
    Api(cast.teacher)("patch", f"exams/{exam.pk}/", BOTH)
    assert [each.pk for each in paper_for(hand_in(exam, "777"), read_paper(exam)).questions] == own


def test_a_copy_keeps_the_settings_but_homework_is_not_shuffled(cast, exam):
    api = Api(cast.teacher)
    copy = api("post", f"exams/{exam.pk}/copy/", {"course_id": cast.course.pk, "title": "补考"}, status=201)
    assert copy.items() >= BOTH.items()
    api("patch", f"exams/{exam.pk}/", {"homework": True})
    sitting = Api(cast.student)("post", f"my/exams/{exam.pk}/start/")
    assert [(each["id"], each["layout"]) for each in sitting["questions"]] == [(each.pk, 0) for each in exam.paper()]


def test_sections_materials_parts_and_choices_hold_together(cast):
    exam = make_structured_exam(cast)
    for questions in orders(exam):
        assert [(each.pk, each.label) for each in questions] == list(
            zip((q.pk for q in exam.paper()), LABELS, strict=True)
        )
    one, two = Section(heading="一、选择"), Section(heading="二、阅读")
    shared = {"section": two, "material": "<p>一段短文</p>"}
    parts = [choice(name, section=two, label=f"6（{at}）") for at, name in enumerate("己庚", 1)]
    questions = [choice(name, section=one) for name in "甲乙"] + [choice(name, **shared) for name in "丙丁戊"] + parts
    papers = {" ".join(each.label + each.prompt for each in paper) for paper in orders(exam_of(cast, questions))}
    starts, ends = ["1甲 2乙", "1乙 2甲"], ["3丙 4丁 5戊 6（1）己 6（2）庚", "3（1）己 3（2）庚 4丙 5丁 6戊"]
    assert len(papers) > 2
    assert papers <= {f"{start} {end}" for start in starts for end in ends}


@pytest.mark.parametrize(
    ("third", "fixed"),
    [
        ({"prompt": "共3题，每题2分，其中3个是多少？"}, []),
        ({"prompt": "根据第６题的结果"}, [3, 6]),
        ({"prompt": "同第六、七两题"}, [3, 6, 7, 8]),
        ({"prompt": "As in Question 6"}, [3, 6]),
        ({"prompt": "上题中的动物"}, [1, 2, 3, 4]),
        ({"prompt": "上述患者应当"}, [1, 2, 3, 4]),
        ({"prompt": "据此回答以下三题"}, [1, 2, 3, 4, 5, 6, 7, 8]),
        ({"prompt": "选词", "material": "<p>It is a __3__.</p>"}, [3]),
        ({"prompt": "据上表", "material": "<p>一张表</p>"}, []),
    ],
)
def test_questions_that_name_others_stay_in_place(cast, third, fixed):
    questions = [choice(**third) if name == "丙" else choice(name) for name in "甲乙丙丁戊己庚辛"]
    assert fixed_positions(exam_of(cast, questions)) == fixed


def test_a_named_range_keeps_its_questions(cast):
    section = Section(heading="一、选择", instruction="1～3题为基础题")
    papers = orders(exam_of(cast, [choice(name, section=section) for name in "甲乙丙丁戊己"]))
    assert {frozenset(each.prompt for each in paper[:3]) for paper in papers} == {frozenset("甲乙丙")}
    assert len({paper[0].prompt for paper in papers}) > 1
    section = Section(heading="一、选择", instruction="最后一题较难")
    assert fixed_positions(exam_of(cast, [choice(name, section=section) for name in "甲乙丙"])) == [1, 2, 3]


def test_options_that_name_others_stay_in_place(cast):
    cases = {
        "60岁以上": "",
        "A cat": "",
        "DNA": "",
        "以上都对": "D",
        "三者均不是": "D",
        "None of the above": "D",
        "Ａ和Ｂ": "ABCD",
        "AB都对": "ABCD",
        "Both (a) and (c)": "ABCD",
        "前两项": "ABCD",
    }
    stems = ["若选项A正确", "图中A、B、C、D四点"]
    exam = exam_of(cast, [*(choice(last, (*ANIMALS[:3], last)) for last in cases), *map(choice, stems)])
    fixed = {question.prompt: "ABCD" for question in exam.paper()}
    for question in (question for paper in orders(exam) for question in paper if question.option_order):
        stays = [own for own, shown in zip(question.option_order, "ABCD", strict=True) if own == shown]
        fixed[question.prompt] = "".join(letter for letter in fixed[question.prompt] if letter in stays)
    assert fixed == cases | dict.fromkeys(stems, "ABCD")


@pytest.mark.parametrize(
    ("kind", "prompt", "label", "fixed"),
    [
        ("open", "什么是哺乳动物？", "4", ""),
        ("open", "第1题的B为什么对？", "4", "甲"),
        ("open", "说明你上题的选择。", "4", "丙"),
        ("open", "说明理由。", "3（2）", "丙"),
        ("blank", "第2题中选项A的动物用____呼吸。", "4", "乙"),
        ("blank", "第2题考的是____。", "4", ""),
    ],
)
def test_options_stay_in_place_if_another_question_is_about_their_letters(cast, kind, prompt, label, fixed):
    third = choice("丙", label="3" if label == "4" else "3（1）")
    exam = exam_of(cast, [choice("甲"), choice("乙"), third, choice(prompt, (), kind, "鳃", label=label)])
    moved = {question.prompt for paper in orders(exam) for question in paper if question.option_order}
    assert moved == set("甲乙丙") - set(fixed)
