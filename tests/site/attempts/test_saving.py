from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from decimal import Decimal
from functools import partial
from threading import Barrier

import pytest
from django.core.cache import cache
from django.db import connection
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grading_site.accounts.models import Student
from grading_site.attempts.actions import Edit, save_answers
from grading_site.attempts.kept import MAX_KEPT
from grading_site.attempts.models import Answer, Attempt, KeptText
from grading_site.exams.models import Question
from grading_site.exams.questions import add_question, revise_question
from grading_site.files.limits import MAX_ANSWER_CHARS
from grading_site.grading.scores import submitted_answers, with_scores


def in_threads(calls, threads):
    def run(call):
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(run, calls))


def test_an_old_save_arriving_late_does_not_beat_newer_text(candidate):
    assert candidate.write("吸收水分，固定植株", stamp=20) == "saved"
    assert candidate.write("吸收养料", stamp=10) == "outdated"
    assert (candidate.answer().text, candidate.kept()) == ("吸收水分，固定植株", [])


def test_another_devices_older_text_is_kept_for_the_teacher(candidate):
    candidate.write("吸收水分", stamp=20)
    assert candidate.write("固定植株", stamp=10, writer="phone") == "outdated"
    assert (candidate.answer().text, candidate.kept()) == ("吸收水分", [("other_page", "固定植株")])


def test_a_stale_tab_that_writes_over_text_it_never_saw_does_not_destroy_it(candidate):
    candidate.write("吸收水分，固定植株", stamp=10)
    candidate.write("根", stamp=20, writer="old tab", based_on=0)
    assert (candidate.answer().text, candidate.kept()) == ("根", [("other_page", "吸收水分，固定植株")])


def test_rewriting_on_another_device_what_it_was_shown_bothers_nobody(candidate):
    candidate.write("吸收水分", stamp=10)
    shown = candidate.call(writer="phone")["answers"][str(candidate.questions[0].pk)]
    candidate.write("固定植株", stamp=20, writer="phone", based_on=shown["stamp"])
    assert (shown["text"], candidate.kept()) == ("吸收水分", [])


@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(1, 5), st.sampled_from(["laptop", "phone"])), min_size=1, max_size=8))
def test_in_any_order_the_newest_text_stands_and_each_pages_last_text_survives(candidate, arrivals):
    KeptText.objects.all().delete()
    Answer.objects.all().delete()
    edits = [(2 * moment + (writer == "phone"), writer) for moment, writer in arrivals]
    for stamp, writer in edits:
        candidate.write(f"第{stamp}稿", stamp=stamp, writer=writer)
    assert candidate.answer().text == f"第{max(edits)[0]}稿"
    last = {writer: f"第{stamp}稿" for stamp, writer in sorted(edits)}
    assert set(last.values()) <= {candidate.answer().text, *(text for _, text in candidate.kept())}


def test_repeating_a_submit_whose_reply_was_lost_changes_nothing(candidate):
    assert [candidate.write("吸收水分", stamp=5, submit=True) for _ in range(2)] == ["saved", "saved"]
    assert (candidate.answer().revision, candidate.kept()) == (1, [])
    assert list(candidate.attempt.answers.values_list("pending", flat=True)) == [True] * 5


def test_late_text_is_kept_but_only_so_much_of_it(candidate):
    candidate.write("吸收水分", submit=True)
    assert {candidate.write(f"第{n}稿", writer=f"tab {n}") for n in range(3 * MAX_KEPT)} == {"late"}
    assert candidate.answer().text == "吸收水分"
    assert candidate.kept() == [("late", f"第{n}稿") for n in range(2 * MAX_KEPT, 3 * MAX_KEPT)]


def test_an_overlong_answer_is_kept_in_part_and_holds_up_no_other(candidate):
    long, choice = ({"question_id": question.pk} for question in candidate.questions[:2])
    state = candidate.call({**long, "text": "根" * (MAX_ANSWER_CHARS + 1)}, {**choice, "text": "B"})
    assert state["outcomes"] == ["too_long", "saved"]
    assert candidate.kept() == [("too_long", "根" * MAX_ANSWER_CHARS)]


def test_text_is_stored_and_shown_as_typed(candidate):
    candidate.write("</script><b>根\0</b>\r\n=1+1 🌱")
    assert candidate.answer().text == "</script><b>根</b>\n=1+1 🌱"
    assert "<b>根" not in candidate.page()


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"\xff",
        b'{"edits": [{"question_id": 1}]}',
        b'{"edits": [{"question_id": 99999999999999999999, "text": "B"}]}',
        b'{"edits": [{"question_id": ID, "text": "B", "stamp": 9999999999999999999}]}',
        b'{"edits": [{"question_id": ID, "text": "B", "writer": "\\u0000"}]}',
        b'{"other": ' + b"[" * 100_000,
    ],
    ids=lambda body: repr(body[:70]),
)
def test_a_malformed_save_is_refused(candidate, body):
    body = body.replace(b"ID", b"%d" % candidate.questions[0].pk)
    assert candidate.client.post(candidate.url, body, content_type="application/json").status_code == 400
    assert not Answer.objects.exists()


def test_nobody_else_can_save_to_an_attempt(candidate, cast, client_of):
    for user in (cast.other_student, cast.teacher):
        assert client_of(user).post(candidate.url, {"submit": True}, content_type="application/json").status_code == 404


def test_editing_adding_and_removing_questions_mid_exam_loses_no_answer(candidate, cast, exam, work):
    first, second = candidate.questions[:2]
    candidate.write("吸收土壤中的水分，固定植株，储存营养物质")
    before = candidate.call()["paper"]
    rubric = first.rubric.spec
    revise_question(
        first, replace(rubric, prompt="根有什么用？", max_score=Decimal(3)), author=cast.teacher, based_on=1
    )
    add_question(exam, second.rubric.spec, author=cast.teacher)
    Question.objects.filter(pk=second.pk).update(removed_at=timezone.now())
    cache.clear()
    assert candidate.call()["paper"] != before
    assert candidate.write("B", question=1, submit=True) == "saved"
    work()
    scores = with_scores(submitted_answers()).order_by("question__position").values_list("score", flat=True)
    assert list(scores) == [3, 0, 0, 0, 0]
    assert candidate.answer(1).text == "B"


@pytest.mark.parametrize("withdrawal", [{"published": False}, {"deleted_at": timezone.now()}])
def test_text_is_stored_even_if_the_exam_is_withdrawn(candidate, change, withdrawal):
    change(**withdrawal)
    assert candidate.write("吸收水分") == "saved"
    assert "植物的根" not in candidate.page()


def test_a_save_that_races_a_submit_is_either_handed_in_or_kept(transactional_db, candidate, teacher):
    for turn in range(10):
        text, together = f"第{turn}稿", Barrier(2, timeout=20)
        outcome, _ = in_threads(
            [
                lambda: (together.wait(), candidate.write(text))[1],  # noqa: B023
                lambda: (together.wait(), teacher("submit_for_student", candidate.attempt_id)),  # noqa: B023
            ],
            threads=2,
        )
        assert candidate.answer().pending
        assert (candidate.answer().text == text) if outcome == "saved" else (("late", text) in candidate.kept())
        teacher("reopen", candidate.attempt_id, minutes=5)


def test_three_hundred_students_who_submit_at_once_are_all_stored(transactional_db, cast, exam):
    roster = Student.objects.bulk_create(Student(course=cast.course, number=str(n), position=n) for n in range(300))
    attempts = Attempt.objects.bulk_create(Attempt(exam=exam, student=student) for student in roster)
    first = exam.paper()[0].pk
    calls = [partial(save_answers, a, [Edit(question_id=first, text=a.student.number)], submit=True) for a in attempts]
    in_threads(calls, threads=16)
    stored = submitted_answers(question__position=1).values_list("attempt__student__number", "text")
    assert dict(stored) == {student.number: student.number for student in roster}
    assert not Attempt.objects.filter(submitted_at=None).exists()
