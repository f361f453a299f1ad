from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from grading_site.attempts import deadlines
from grading_site.attempts.deadlines import close_expired_attempts
from grading_site.attempts.kept import undecided_texts
from grading_site.attempts.models import Attempt
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.lanes import ARRIVED


def from_now(**time):
    return timezone.now() + timedelta(**time)


def minutes_left(candidate):
    state = candidate.call()
    return round((state["deadline"] - state["now"]) / 60_000)


def score(candidate):
    return with_scores(submitted_answers(pk=candidate.answer().pk)).get().score


def test_the_server_submits_and_grades_the_draft_of_a_student_who_has_gone(candidate, work):
    candidate.write("吸收土壤中的水分，固定植株，储存营养物质")
    work()
    assert candidate.attempt.submitted_at is None
    candidate.let_pass(minutes=31)
    work()
    assert (candidate.attempt.ending, score(candidate)) == ("deadline", 6)


def test_the_deadline_holds_with_no_worker_running(candidate):
    candidate.let_pass(minutes=30, seconds=1)
    assert candidate.write("最后一秒写的") == "saved"
    candidate.let_pass(seconds=20)
    assert candidate.write("过后写的") == "late"
    assert (candidate.answer().text, candidate.attempt.ending) == ("最后一秒写的", "deadline")


def wait_in_queue(candidate, *, seconds_late):
    """The next calls arrived that long after the deadline, and are answered a minute after it."""
    candidate.client.defaults[ARRIVED] = candidate.attempt.deadline + timedelta(seconds=seconds_late)


@pytest.mark.parametrize("swept", [False, True])
def test_text_that_arrived_in_time_counts_however_long_it_waited(candidate, work, swept):
    candidate.write("不知道")
    candidate.let_pass(minutes=31)
    if swept:
        work()
    wait_in_queue(candidate, seconds_late=9)
    assert candidate.write("吸收土壤中的水分，固定植株，储存营养物质") == "saved"
    assert bool(candidate.attempt.submitted_at) == swept
    wait_in_queue(candidate, seconds_late=11)
    assert candidate.write("过后写的") == "late"
    work()
    assert (candidate.attempt.ending, score(candidate)) == ("deadline", 6)


def test_a_waiting_save_leaves_the_teacher_nothing_to_decide_when_its_repeat_overtook_it(candidate):
    candidate.let_pass(minutes=31)
    assert candidate.write("固定植株", stamp=5) == "late"
    wait_in_queue(candidate, seconds_late=2)
    assert candidate.write("固定植株", stamp=5) == "saved"
    assert (candidate.answer().text, undecided_texts().exists()) == ("固定植株", False)


def test_homework_that_was_handed_in_just_before_it_closed_does_not_lapse(candidate, change):
    change(homework=True)
    Attempt.objects.update(set_aside=True, started_at=from_now(minutes=-31))
    close_expired_attempts()
    assert Attempt.with_set_aside.get().lapsed
    candidate.client.defaults[ARRIVED] = from_now(minutes=-2)
    assert candidate.write("固定植株", submit=True) == "saved"
    assert (candidate.attempt.ending, candidate.answer().text) == ("student", "固定植株")


@pytest.mark.parametrize("end", ["submit", "release"])
def test_a_waiting_save_changes_no_paper_that_was_submitted_or_released(candidate, change, end):
    candidate.call(submit=end == "submit")
    candidate.let_pass(minutes=31)
    close_expired_attempts()
    if end == "release":
        change(released_at=from_now())
    wait_in_queue(candidate, seconds_late=2)
    assert candidate.write("固定植株") == "late"


def test_a_large_class_is_closed_over_several_sweeps(candidate, cast, change, start, monkeypatch):
    monkeypatch.setattr(deadlines, "ATTEMPTS_A_SWEEP", 1)
    start(cast.other_student)
    change(closes_at=from_now(minutes=-1))
    for closed in (1, 2):
        close_expired_attempts()
        assert Attempt.objects.filter(ending="deadline").count() == closed


def test_the_deadline_follows_the_teachers_later_edits(candidate, change):
    assert minutes_left(candidate) == 30
    change(closes_at=from_now(minutes=20))
    assert minutes_left(candidate) == 20
    change(closes_at=None, time_limit=None)
    assert candidate.call()["deadline"] is None


def test_the_sweep_follows_them_too_for_a_student_who_is_offline(candidate, change):
    candidate.let_pass(minutes=31)
    change(time_limit=45)
    close_expired_attempts()
    assert candidate.attempt.submitted_at is None
    assert candidate.attempt.deadline - candidate.attempt.started_at == timedelta(minutes=45)
    change(closes_at=from_now(minutes=-1))
    close_expired_attempts()
    assert candidate.attempt.ending == "deadline"


def test_starting_again_does_not_restart_the_clock(candidate, cast, start):
    candidate.let_pass(minutes=10)
    assert minutes_left(start(cast.student)) == 20


@pytest.mark.parametrize(
    ("times", "status"),
    [
        (lambda: {"published": False}, 404),
        (lambda: {"deleted_at": from_now()}, 404),
        (lambda: {"opens_at": from_now(minutes=1)}, 400),
        (lambda: {"closes_at": from_now(minutes=-1)}, 400),
        (lambda: {"released_at": from_now()}, 400),
    ],
)
def test_an_exam_that_is_not_open_cannot_be_started(cast, client_of, exam, change, times, status):
    change(**times())
    assert client_of(cast.student).post(reverse("attempts:start", args=[exam.pk])).status_code == status
    assert not Attempt.objects.exists()


def test_extra_time_outlasts_the_close_for_that_student_only(cast, client_of, exam, change, start, teacher):
    change(closes_at=from_now(minutes=-5))
    teacher("extra_time", exam.pk, cast.student.roster_rows.get().pk, minutes=20)
    assert minutes_left(start(cast.student)) == 15
    assert client_of(cast.other_student).post(reverse("attempts:start", args=[exam.pk])).status_code == 400


def test_extensions_add_up_with_each_other_and_with_a_longer_limit(candidate, exam, change, teacher):
    teacher("extend", candidate.attempt_id, minutes=10)
    teacher("extend_everyone", exam.pk, minutes=5)
    change(time_limit=40)
    assert minutes_left(candidate) == 55


@pytest.mark.parametrize("minutes", ["", "ten", "1.5", "0", "-5", "9" * 30])
def test_minutes_that_make_no_sense_are_refused(candidate, teacher, minutes):
    assert teacher("extend", candidate.attempt_id, minutes=minutes).status_code == 400
    assert minutes_left(candidate) == 30


def test_a_reopened_attempt_has_its_answers_and_ten_more_minutes(candidate, teacher, work):
    candidate.write("B", question=1)
    candidate.let_pass(hours=2)
    work()
    candidate.write("吸收土壤中的水分")
    assert score(candidate) == 0
    teacher("reopen", candidate.attempt_id, minutes=10)
    assert minutes_left(candidate) == 10
    assert (candidate.answer(0).text, candidate.answer(1).text) == ("吸收土壤中的水分", "B")
    teacher("extend", candidate.attempt_id, minutes=5)
    assert minutes_left(candidate) == 15
    candidate.write("吸收土壤中的水分，固定植株，储存营养物质")
    candidate.let_pass(minutes=16)
    work()
    assert score(candidate) == 6


def test_reopening_after_a_slip_of_the_hand_gives_back_the_remaining_time(candidate, teacher):
    candidate.call(submit=True)
    teacher("reopen", candidate.attempt_id, minutes=10)
    assert minutes_left(candidate) == 30


def test_reopening_gives_no_deadline_to_an_exam_that_has_none(candidate, change, teacher):
    change(time_limit=None)
    candidate.call(submit=True)
    teacher("reopen", candidate.attempt_id, minutes=10)
    candidate.let_pass(hours=1)
    assert (candidate.write("吸收水分"), candidate.call()["deadline"]) == ("saved", None)


def test_after_an_outage_only_the_papers_that_timed_out_are_reopened(candidate, cast, exam, start, teacher):
    finished = start(cast.other_student)
    finished.call(submit=True)
    candidate.let_pass(hours=1)
    close_expired_attempts()
    teacher("reopen_timed_out", exam.pk, minutes=10)
    assert (minutes_left(candidate), finished.attempt.ending) == (10, "student")


def test_accepted_late_text_is_graded_and_the_teacher_can_go_back(candidate, teacher, work):
    candidate.write("不知道", submit=True)
    candidate.write("吸收土壤中的水分，固定植株，储存营养物质")
    work()
    teacher("accept_text", candidate.answer().kept_texts.get().pk)
    assert score(candidate) is None
    work()
    assert score(candidate) == 6
    teacher("accept_text", candidate.answer().kept_texts.get(reason="replaced").pk)
    work()
    assert (candidate.answer().text, score(candidate)) == ("不知道", 0)


def test_all_late_text_can_be_accepted_at_once_except_what_was_turned_down(candidate, cast, exam, start, teacher):
    classmate = start(cast.other_student)
    for student in (candidate, classmate):
        student.call(submit=True)
        student.write("固定植株")
    teacher("dismiss_text", classmate.answer().kept_texts.get().pk)
    teacher("accept_late_texts", exam.pk)
    assert (candidate.answer().text, classmate.answer().text) == ("固定植株", "")


def test_once_scores_are_released_no_paper_changes(candidate, change, teacher):
    change(released_at=from_now(minutes=-1))
    assert candidate.write("看了答案再写") == "late"
    assert teacher("reopen", candidate.attempt_id, minutes=10).status_code == 400
    assert teacher("accept_text", candidate.answer().kept_texts.get().pk).status_code == 400
    assert candidate.answer().text == ""
