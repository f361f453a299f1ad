"""What a mark does to other answers, as the teacher and the students see it. The answers are model-written."""

import re
from decimal import Decimal

import pytest
from django.urls import reverse

from grading_site.grading.models import Appeal, Grade
from tests.cast import hand_in
from tests.marking import BODIES, CLASS, OPENINGS, Desk, mark_on_its_page, scored, sit
from tests.releasing import answer_to, release, result_page

UNFORESEEN = "让它刮大风也不会倒下"


@pytest.fixture
def teacher(cast, client_of):
    return client_of(cast.teacher)


def card_of(teacher, answer):
    return teacher.get(reverse("grading:answer", args=[answer.pk])).context["card"]


def test_a_slip_waits_in_second_look_and_is_learnt_from_once_kept(exam, teacher, work):
    slipped, twin, *_ = sit(exam, [BODIES[0], *CLASS])
    work()
    mark_on_its_page(teacher, slipped, 0)
    work()
    assert (scored(slipped).score, scored(twin).score) == (0, 6)
    desk = Desk(teacher, slipped.question, "needed")
    assert desk.answer == slipped and "it has moved no other grade" in desk.page.text
    desk.mark(0)
    work()
    assert scored(twin).score == 0 and desk.reload().answer != slipped
    assert "Similar answers were marked so" in teacher.get(reverse("grading:answer", args=[twin.pk])).text


def test_a_generous_appeal_moves_nobody_else(cast, exam, teacher, client_of, work):
    appealed = answer_to(hand_in(exam, "00123", UNFORESEEN), 1)
    [twin] = sit(exam, [UNFORESEEN])
    work()
    before = scored(twin).machine_points
    release(teacher, exam)
    client_of(cast.student).post(reverse("release:lodge", args=[appealed.pk]), {"reason": "请再看看"})
    url = reverse("release:appeal", args=[Appeal.objects.get().pk])
    teacher.post(url, teacher.get(url).context["form"].initial | {"points": "4", "reply": "酌情给分"})
    work()
    assert (scored(appealed).score, scored(twin).machine_points) == (4, before)
    assert Desk(teacher, twin.question, "needed").answer == appealed


def test_ticks_move_that_point_on_the_desk_and_in_a_students_result(cast, exam, teacher, client_of, work):
    own = answer_to(hand_in(exam, "00123", "能" + UNFORESEEN), 1)
    marked = sit(exam, [opening + UNFORESEEN for opening in OPENINGS])
    work()
    for answer in marked:
        mark_on_its_page(teacher, answer, 2, ticked="1", met=["固定植株"])
    work()
    card = card_of(teacher, own)
    assert [tick.text for tick in card.ticks if tick.ticked] == ["固定植株"]
    assert (card.grade, card.evidence.adjustment) == (2, 0)
    release(teacher, exam)
    section = result_page(client_of(cast.student), exam).text.split('<section id="answer-')[1]
    assert re.findall(r"data-earned>([^<]+)<", section) == ["0", "2", "0"]
    assert "Met, as the teacher judged this point in similar answers" in section


def test_with_no_marks_each_point_earns_in_steps_and_quotes_the_student(exam, teacher, work):
    answers = sit(exam, CLASS)
    work()
    cards = [card_of(teacher, answer) for answer in answers[: len(BODIES)]]
    for card in cards:
        earned = [point.earned for point in card.evidence.points]
        assert sum(earned) == card.grade and not any(each % Decimal("0.5") for each in earned)
    assert cards[0].evidence.points[1].reason == "Met by “固定植株”"


def test_an_answer_in_doubt_is_not_printed_as_a_typical_mistake(exam, teacher, work):
    answers = sit(exam, [UNFORESEEN] * 2)
    work()
    Grade.objects.update(needs_review=True)
    url = reverse("reports:analysis", args=[exam.pk])
    assert UNFORESEEN not in teacher.get(url).text
    mark_on_its_page(teacher, answers[0], 0)
    work()
    assert UNFORESEEN in teacher.get(url).text
