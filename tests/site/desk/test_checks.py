"""Blind checks, the stopping estimate and the second marker."""

from decimal import Decimal

import pytest
from django.urls import reverse

from grading_site.grading.models import Mark
from grading_site.grading.trust import trust_in
from tests.marking import CLASS, Desk, add_colleague, mark_on_its_page, scored, sit


@pytest.fixture
def check(desk):
    """The desk, at its first blind check."""
    for _ in range(2):
        assert not desk.card.blind
        desk.mark(desk.card.grade)
    return desk


def test_every_third_answer_is_blind_and_its_page_has_nothing_from_the_machine(check):
    answer, page = check.answer, check.page.text
    assert check.card.blind
    for sign in ("Machine's grade", "<mark", " checked", "tag doubt", "Missed", "data-suggestion", "/answers/"):
        assert sign not in page
    assert 'inputmode="decimal" value=""' in page
    check.mark("3", saw_grade="1")
    mark = answer.marks.get()
    assert (mark.source, mark.saw_grade) == ("check", False)
    assert mark.machine_points is not None
    assert not check.card.blind


def test_neither_reloading_nor_skipping_changes_the_draw(check, question):
    drawn = check.answer
    assert check.skip().status_code == 400
    Desk(check.client, question, "needed")
    assert {check.reload().answer for _ in range(5)} == {drawn}
    assert check.card.blind


def test_a_look_at_the_grade_spoils_the_check(check):
    drawn = check.answer
    check.client.get(reverse("grading:answer", args=[drawn.pk]))
    check.mark("3")
    assert (drawn.marks.get().source, drawn.marks.get().saw_grade) == ("single", True)
    assert check.card.blind


def test_answers_seen_in_a_list_are_not_drawn_and_nor_are_their_copies_or_blanks(exam, teacher, question, work):
    unseen = sit(exam, [*CLASS[:2], "", "进行光合作用"])[-1]
    work()
    teacher.get(reverse("grading:answers", args=[question.pk]), {"text": "水分"})
    sit(exam, CLASS[:2] * 3, start=10)
    work()
    desk = Desk(teacher, question, "checks")
    assert desk.answer == unseen
    desk.mark("0")
    assert desk.card is None


def test_a_slip_in_a_check_is_mended_blind_and_counts_once(check, exam, question, work):
    drawn = check.answer
    check.mark("1")
    check.undo()
    assert (check.answer, check.card.blind) == (drawn, True)
    assert trust_in([question])[question.pk].checks == 0
    check.mark("2")
    work()
    assert trust_in([question])[question.pk].checks == 1


def test_the_estimate_waits_for_ten_checks_and_ignores_marks_made_in_sight(exam, teacher, question, work):
    answers = sit(exam, CLASS)
    work()
    for answer in answers[:10]:
        mark_on_its_page(teacher, answer, scored(answer).score)
    desk = Desk(teacher, question, "checks")
    checked = []
    for count in range(10):
        assert f"Too few to tell: {count} of 10" in desk.status().text
        checked.append(desk.answer)
        desk.mark(6 * (count % 2))
    work()
    trust = trust_in([question])[question.pk]
    errors = [abs(each.teacher_points - each.machine_points) for each in map(scored, checked)]
    assert (trust.checks, trust.rest) == (10, 16)
    assert trust.error.low < trust.error.mean < trust.error.high
    assert min(errors) <= trust.error.mean <= max(errors)
    assert f"{trust.error.high:.2f}" in desk.status().text
    for each in map(scored, checked):
        mark_on_its_page(teacher, each, each.machine_points)
    assert trust_in([question])[question.pk] == trust


def test_a_mark_far_from_the_others_comes_back_once(exam, teacher, question, work):
    answers = sit(exam, CLASS[:13])
    work()
    for answer, points in zip(answers, [6, 4, 4, 2, 2, 2, 0], strict=False):
        mark_on_its_page(teacher, answer, points)
    work()
    slip = answers[12]
    mark_on_its_page(teacher, slip, "0")
    work()
    desk, returned = Desk(teacher, question, "needed"), {}
    while desk.card:
        if desk.card.current_mark:
            assert desk.answer not in returned
            returned[desk.answer] = desk.page.text
        desk.mark(desk.card.proposal or 0)
    assert not set(returned) & set(answers[1:7])
    assert "far from what the other marks suggest" in returned[slip]
    work()
    assert desk.reload().answer != slip
    assert scored(slip).score == 0


def test_of_identical_answers_the_one_marked_differently_comes_back(exam, teacher, question, work):
    *usual, odd = sit(exam, ["固定植株"] * 3)
    work()
    for answer, points in zip([*usual, odd], ["2", "2", "2.5"], strict=True):
        mark_on_its_page(teacher, answer, points)
    desk = Desk(teacher, question, "needed")
    assert (desk.answer, desk.page.context["unlike"], desk.card.proposal) == (odd, usual, Decimal("2.5"))
    desk.mark("2")
    assert desk.card is None
    assert odd.marks.last().source == Mark.Source.SECOND


def look_at_all_answers(teacher, question, **query):
    """The ids whose grades were shown, and those whose grades were withheld."""
    page = teacher.get(reverse("grading:answers", args=[question.pk]), query)
    withheld = page.context["withheld"]
    assert page.text.count("To be checked") == len(withheld - page.context["unlisted"])
    return {answer.pk for answer in page.context["page"]} - withheld, withheld


@pytest.mark.parametrize("queue", ["needed", "more", "checks"])
def test_ten_honest_checks_are_still_served_after_a_look_at_every_answer(exam, teacher, question, work, queue):
    sit(exam, CLASS[:22])
    work()
    shown, withheld = look_at_all_answers(teacher, question)
    assert (len(shown), len(withheld)) == (12, 10)
    assert look_at_all_answers(teacher, question) == (shown, withheld)
    assert look_at_all_answers(teacher, question, point="0-1-met")[1] == withheld
    desk = Desk(teacher, question, queue)
    assert "Every third answer" in desk.status().text
    while desk.card:
        assert desk.card.blind == (desk.answer.pk in withheld)
        desk.mark("3")
        if queue == "checks":
            work()
    assert set(Mark.objects.filter(source="check").values_list("answer", flat=True)) == withheld


@pytest.mark.parametrize(("size", "query"), [(22, {"reveal": 1}), (14, {})])
def test_the_desk_promises_no_check_that_it_cannot_serve(cast, client_of, exam, teacher, question, work, size, query):
    sit(exam, CLASS[:size])
    work()
    assert not look_at_all_answers(teacher, question, **query)[1]
    standing = Desk(teacher, question).status().text
    assert "Too few answers are left for blind checks" in standing
    assert "Every third answer" not in standing
    assert "queue=checks" not in standing
    status = Desk(teacher, question).status().context["status"]
    assert status.workload.queued == status.progress.doubtful_texts
    assert "Every third answer" in Desk(client_of(add_colleague(cast)), question).status().text
