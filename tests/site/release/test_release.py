from dataclasses import astuple, replace
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from grading_site.attempts.actions import start_attempt
from grading_site.attempts.models import Answer, ExtraTime
from grading_site.exams.questions import add_question, remove_question, restore_question, revise_question
from grading_site.grading.marking import NewMark, record_marks
from grading_site.grading.models import Assessment, Grade, Mark, Release, ReleasedScore
from grading_site.grading.release import actions
from grading_site.grading.release.appeals import decide_appeal, lodge_appeal
from grading_site.imports.strays import move_paper
from grading_site.refusals import Refusal
from tests.cast import hand_in
from tests.marking import Desk
from tests.releasing import (
    RIGHT,
    WEAK,
    answer_to,
    change_rubric,
    mark,
    release,
    result_page,
    scores,
    who_moves,
    withdraw,
)


def page(client, exam):
    return client.get(reverse("release:release", args=[exam.pk]))


def assert_blocked(teacher, exam, reason):
    assert reason in page(teacher, exam).text
    assert release(teacher, exam).status_code == 400
    assert exam.released_at is None and not ReleasedScore.with_unfinished.exists()


def test_the_page_says_how_many_scores_are_the_machines_alone(cast, exam, sat, teacher, work):
    mark(answer_to(sat[0], 1), 3, cast.teacher)
    work()
    ready = page(teacher, exam).context["ready"]
    assert (ready.answers, ready.marked, ready.by_machine) == (10, 1, 9)
    release(teacher, exam)
    assert exam.releases.values_list("by", "answers", "by_machine").get() == (cast.teacher.pk, 10, 9)


def test_an_exam_that_nobody_sat_cannot_be_released(exam, teacher):
    assert_blocked(teacher, exam, "No paper has been submitted yet")


def test_grading_that_is_still_running_blocks_release(cast, exam, sat, teacher, work):
    hand_in(exam, "00125", *WEAK)
    assert_blocked(teacher, exam, "Grading is still running")
    work()
    mark(answer_to(sat[0], 1), 3, cast.teacher)
    assert_blocked(teacher, exam, "Grading is still running")


def test_an_answer_without_a_score_blocks_release(cast, exam, sat, teacher, work):
    question = exam.paper()[1]
    revise_question(question, replace(question.rubric.spec, key=None), author=cast.teacher, based_on=1)
    work()
    assert_blocked(teacher, exam, "2 answers have no score")


def test_a_student_who_is_still_writing_blocks_release(cast, exam, teacher, work):
    hand_in(exam, "00124", *RIGHT)
    work()
    start_attempt(exam, student=cast.student.roster_rows.get())
    assert_blocked(teacher, exam, "1 student is still writing")


def test_a_mark_given_to_an_earlier_text_blocks_release_until_it_is_given_again(cast, exam, sat, teacher, work):
    answer = answer_to(sat[0], 1)
    mark(answer, 2, cast.teacher)
    Answer.objects.filter(pk=answer.pk).update(text=RIGHT[0], revision=2, pending=True)
    work()
    assert_blocked(teacher, exam, "1 answer has changed since it was marked")
    mark(answer, 6, cast.teacher)
    work()
    assert release(teacher, exam).status_code == 302


def test_doubtful_grades_go_out_only_if_accepted_and_that_is_recorded(cast, exam, teacher, work):
    unreadable = answer_to(hand_in(exam, "00123", "", "大概是那个会游泳的"), 2)
    work()
    assert release(teacher, exam, accept_doubtful=None).status_code == 400
    assert release(teacher, exam).status_code == 302
    assert exam.releases.get().doubts_accepted == 1
    assert ReleasedScore.objects.values_list("answer", "by").get(doubtful=True) == (unreadable.pk, cast.teacher.pk)


def test_acceptance_holds_only_for_what_the_teacher_was_shown(exam, sat, teacher, work):
    seen = page(teacher, exam).context["ready"].seen
    hand_in(exam, "00125", "", "大概是那个会游泳的")
    work()
    refused = release(teacher, exam, seen=seen, note="有疑问请在周五前提出")
    assert refused.status_code == 409 and exam.released_at is None
    assert "有疑问请在周五前提出" in refused.text


def test_pressing_release_twice_releases_once(exam, sat, teacher):
    seen = page(teacher, exam).context["ready"].seen
    assert [release(teacher, exam, seen=seen).status_code for _ in range(2)] == [302, 409]
    assert ReleasedScore.objects.count() == 10


def test_a_mark_given_while_the_scores_are_being_copied_stops_the_release(cast, exam, sat, teacher, monkeypatch):
    finish = actions._finish
    monkeypatch.setattr(actions, "_finish", lambda *args: (mark(answer_to(sat[0], 1), 5, cast.teacher), finish(*args)))
    assert release(teacher, exam).status_code == 409
    assert not ReleasedScore.with_unfinished.exists() and not Release.objects.exists()
    assert answer_to(sat[0], 1).score == 5


def test_a_release_cut_short_shows_nothing_and_can_be_made_again(exam, sat, teacher, student, monkeypatch):
    def crash(*_):
        raise OSError

    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(actions, "_finish", crash)
        release(teacher, exam)
    assert result_page(student, exam).context["result"] is None
    assert not answer_to(sat[0], 1).released_scores.exists()
    Release.objects.update(created_at=timezone.now() - timedelta(days=1))
    assert release(teacher, exam).status_code == 302
    assert ReleasedScore.with_unfinished.count() == 10


def test_release_closes_the_exam_for_absent_students_even_if_it_is_withdrawn(cast, exam, teacher, work):
    hand_in(exam, "00124", *RIGHT)
    absent = cast.student.roster_rows.get()
    ExtraTime.objects.create(exam=exam, student=absent, minutes=600)
    work()
    assert release(teacher, exam, close_exam=None).status_code == 400
    release(teacher, exam)
    withdraw(teacher, exam)
    with pytest.raises(Refusal, match="closed"):
        start_attempt(exam, student=absent)


@pytest.mark.parametrize(("minutes", "could_start"), [(30, 0), (90, 1)])
def test_extra_time_keeps_a_closed_exam_open_to_its_student(cast, exam, teacher, minutes, could_start):
    exam.closes_at = timezone.now() - timedelta(hours=1)
    exam.save()
    ExtraTime.objects.create(exam=exam, student=cast.student.roster_rows.get(), minutes=minutes)
    assert page(teacher, exam).context["ready"].could_start == could_start


def test_later_learning_and_an_upgrade_move_nothing_that_a_student_sees(cast, exam, sat, teacher, student, work):
    twin = hand_in(exam, "00125", *WEAK)
    work()
    release(teacher, exam)
    before = result_page(student, exam).context["result"]
    mark(answer_to(twin, 1), 5, cast.teacher)
    work()
    assert (answer_to(sat[0], 1).machine_points, answer_to(sat[0], 1).score, answer_to(twin, 1).score) == (5, 2, 2)
    assert who_moves(teacher, exam) == [("00125", 2, 5)]
    release(teacher, exam)
    Assessment.objects.update(content={"points": "0"})
    Grade.objects.update(points=0)
    assert result_page(student, exam).context["result"] == before


@pytest.mark.parametrize("source", [source for source in Mark.Source if source != Mark.Source.APPEAL])
def test_a_mark_after_release_waits_until_the_teacher_has_seen_who_moves(
    cast, exam, sat, teacher, student, work, source
):
    release(teacher, exam)
    answer = answer_to(sat[0], 1)
    new = NewMark(answer_id=answer.pk, points=Decimal(4))
    record_marks(answer.question, [new], teacher=cast.teacher, source=source, saw_grade=True)
    work()
    assert result_page(student, exam).context["result"].total == 3
    assert who_moves(teacher, exam) == [("00123", 2, 4)] and "3 → 5" in page(teacher, exam).text
    assert 'Release <span class="tag doubt">1</span>' in teacher.get(reverse("reports:grades", args=[exam.pk])).text
    release(teacher, exam)
    item = result_page(student, exam).context["result"].questions[0]
    assert [(step.points, step.by_teacher) for step in item.history] == [(2, False), (4, True)]


def test_a_mark_is_due_only_while_it_differs_from_the_released_one(cast, exam, sat, teacher, work):
    marked, unmarked = (answer_to(attempt, 1) for attempt in sat)
    released = {"comment": "漏了一点", "points_met": ("固定植株",)}
    mark(marked, "2.50", cast.teacher, **released)
    work()
    release(teacher, exam)
    for answer, points, more, due in [
        (unmarked, 1, {}, 1),
        (unmarked, None, {"comment": "点错了"}, 0),
        (marked, 3, released, 1),
        (marked, "2.5", released | {"comment": ""}, 1),
        (marked, "2.5", released | {"points_met": None}, 1),
        (marked, None, {}, 1),
        (marked, "2.5", released, 0),
    ]:
        mark(answer, points, cast.teacher, **more)
        assert page(teacher, exam).context["ready"].answers == due


def test_releasing_again_after_a_withdrawal_lists_who_moves(cast, exam, sat, teacher, work):
    hand_in(exam, "00125", *WEAK)
    work()
    assert who_moves(teacher, exam) == []
    release(teacher, exam)
    decide_appeal(lodge_appeal(answer_to(sat[0], 1), reason="请再看一下"), teacher=cast.teacher, points=Decimal(5))
    withdraw(teacher, exam)
    work()
    assert who_moves(teacher, exam) == []
    Desk(teacher, exam.paper()[0], "needed").mark(5)
    work()
    assert who_moves(teacher, exam) == [("00125", 2, 5)] and "3 → 6" in page(teacher, exam).text
    release(teacher, exam)
    assert exam.releases.latest("pk").moved == 1


def test_merging_two_papers_between_releases_lists_the_student_who_gains(exam, sat, teacher, work):
    stray = hand_in(exam, "00125", *RIGHT)
    work()
    release(teacher, exam)
    withdraw(teacher, exam)
    move_paper(stray, sat[0].student, remove_student=True, take=[exam.paper()[1].pk])
    work()
    assert who_moves(teacher, exam) == [("00123", 0, 2)] and "3 → 5" in page(teacher, exam).text


def test_a_removed_or_restored_question_is_among_the_moves_once(exam, sat, teacher):
    question = exam.paper()[1]
    release(teacher, exam)
    for change, moves in [
        (remove_question, [("00124", 2, None)]),
        (None, []),
        (restore_question, [("00124", None, 2)]),
    ]:
        withdraw(teacher, exam)
        if change:
            change(exam.questions.get(pk=question.pk))
        assert who_moves(teacher, exam) == moves
        assert release(teacher, exam).status_code == 302


def test_a_withdrawals_note_is_on_the_home_page_only_until_the_next_release(cast, exam, sat, teacher, student):
    release(teacher, exam, note="有疑问请在周五前提出")
    withdraw(teacher, exam, note="第 5 题有误")
    assert "第 5 题有误" in student.get("/", follow=True).text
    release(teacher, exam, note="已更正")
    assert "第 5 题有误" not in student.get("/", follow=True).text
    assert [act.note for act in result_page(student, exam).context["result"].notes] == ["已更正"]


def test_taking_back_a_released_mark_lets_no_unchecked_grade_out(cast, exam, sat, teacher, work):
    mark(answer_to(sat[0], 1), 4, cast.teacher)
    work()
    release(teacher, exam)
    mark(answer_to(sat[0], 1), None, cast.teacher)
    work()
    assert answer_to(sat[0], 1).score == 4
    release(teacher, exam)
    assert answer_to(sat[0], 1).score == 2


def test_a_key_changed_after_release_is_previewed_applied_and_in_the_history(cast, exam, sat, teacher, student, work):
    question = exam.paper()[1]
    chose_c, chose_b = (answer_to(attempt, 2).pk for attempt in sat)
    release(teacher, exam)

    shown = change_rubric(teacher, question, work, key="C")
    expected = [(chose_c, 0, 2), (chose_b, 2, 0)]
    assert [astuple(move) for move in shown.context["preview"].moves] == expected
    item = result_page(student, exam).context["result"].questions[1]
    assert (item.points, item.spec.key.text, scores(question)) == (0, "B", {chose_c: 0, chose_b: 2})

    moves = teacher.get(reverse("release:moves", args=[exam.pk]))
    assert [astuple(move) for move, _ in moves.context["rows"]] == expected
    assert release(teacher, exam, note="第 2 题答案更正为 C").status_code == 302

    result = result_page(student, exam)
    item = result.context["result"].questions[1]
    assert (item.spec.key.text, scores(question)) == ("C", {chose_c: 2, chose_b: 0})
    assert [(step.points, step.rubric_changed) for step in item.history] == [(0, False), (2, True)]
    assert "第 2 题答案更正为 C" in result.text
    assert exam.releases.values_list("kind", "answers", "moved").latest("pk") == ("change", 2, 2)


def test_a_reworded_explanation_shows_at_once_and_moves_no_score(cast, exam, sat, teacher, student, work):
    release(teacher, exam)
    question = exam.paper()[0]
    revise_question(question, question.rubric.spec, author=cast.teacher, based_on=1, explanation="想想萝卜的根。")
    work()
    assert page(teacher, exam).context["ready"].answers == 0
    assert "想想萝卜的根。" in result_page(student, exam).text


def test_a_paper_that_arrives_after_release_waits_for_a_release_of_its_own(exam, teacher, student, work):
    hand_in(exam, "00124", *RIGHT)
    work()
    release(teacher, exam)
    hand_in(exam, "00123", *WEAK)
    work()
    waiting = result_page(student, exam).context["result"]
    assert (waiting.total, waiting.questions, waiting.awaited) == (None, [], [1, 2, 3, 4, 5])
    assert "1 arrived after release" in page(teacher, exam).text
    release(teacher, exam)
    assert result_page(student, exam).context["result"].total == 3


def test_an_answer_replaced_after_release_keeps_its_scored_text_until_released_again(exam, sat, teacher, student, work):
    release(teacher, exam)
    Answer.objects.filter(pk=answer_to(sat[0], 1).pk).update(text=RIGHT[0], revision=2, pending=True)
    work()
    item = result_page(student, exam).context["result"].questions[0]
    assert (item.text, item.points) == (WEAK[0], 2)
    release(teacher, exam)
    item = result_page(student, exam).context["result"].questions[0]
    assert (item.text, item.points) == (RIGHT[0], 6)


def test_withdrawing_hides_the_results_and_lets_the_paper_change(cast, exam, sat, teacher, student, work):
    release(teacher, exam)
    withdraw(teacher, exam, note="第 5 题有误，稍后重新发布")
    hidden = result_page(student, exam)
    assert hidden.context["result"] is None and "第 5 题有误" in hidden.text
    assert withdraw(teacher, exam).status_code == 409

    remove_question(exam.paper()[4])
    add_question(exam, exam.paper()[3].rubric.spec, author=cast.teacher)
    release(teacher, exam)
    result = result_page(student, exam).context["result"]
    assert (result.total, result.max_score, result.not_sat) == (2, 12, [5])
    assert list(exam.releases.order_by("pk").values_list("kind", flat=True)) == ["release", "withdrawal", "release"]


def test_queries_do_not_grow_with_the_class(exam, sat, teacher, student, work):
    def count():
        with CaptureQueriesContext(connection) as queries:
            assert release(teacher, exam).status_code == 302
            page(teacher, exam)
            result_page(student, exam)
            withdraw(teacher, exam)
        return len(queries)

    count()
    few = count()
    for number in range(30):
        hand_in(exam, f"9{number}", *(WEAK if number % 2 else RIGHT))
    work()
    assert count() == few
