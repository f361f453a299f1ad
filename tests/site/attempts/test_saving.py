from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from decimal import Decimal
from functools import partial
from threading import Barrier

import pytest
from django.core.cache import cache
from django.db import connection
from django.urls import reverse
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grading_site.accounts.models import Student
from grading_site.attempts.actions import MAX_EDITS, Edit, save_answers
from grading_site.attempts.kept import MAX_KEPT
from grading_site.attempts.models import Answer, Attempt, KeptText
from grading_site.exams.models import Question
from grading_site.exams.moving import move_question
from grading_site.exams.questions import add_question, remove_question, revise_question
from grading_site.files.limits import MAX_ANSWER_CHARS
from grading_site.grading.scores import submitted_answers, with_scores
from termsim_engine.scoring.rubric import Key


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


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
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


def test_two_devices_that_keep_writing_over_each_other_lose_no_sentence(candidate):
    for turn in range(8):
        candidate.write(f"电脑上的第{turn}句", stamp=10 * turn + 1, based_on=max(10 * turn - 8, 0))
        candidate.write(f"手机上的第{turn}句", stamp=10 * turn + 2, writer="phone")
    assert candidate.kept() == [("other_page", f"电脑上的第{turn}句") for turn in range(8)]


def test_a_kept_text_gives_way_only_to_a_later_one_that_contains_it(candidate):
    candidate.call(submit=True)
    for text in ("吸收", "吸收水分", "固定植株"):
        candidate.write(text)
    assert candidate.kept() == [("late", "吸收水分"), ("late", "固定植株")]


@pytest.mark.parametrize(("choice", "text"), [("use", "固定植株"), ("append", "吸水\n固定植株"), ("discard", "吸水")])
def test_a_student_decides_once_on_text_that_lost_to_another_device(candidate, choice, text):
    candidate.write("吸水", stamp=20)
    candidate.write("固定植株", stamp=10, writer="phone")
    (offer,) = candidate.call()["offers"]
    for _ in range(2):
        state = candidate.call(decision={"kept_id": offer["id"], "choice": choice})
    assert (offer["text"], state["offers"], candidate.answer().text) == ("固定植株", [], text)
    assert {"吸水", "固定植株"} <= {text, *(kept for _, kept in candidate.kept())}


def test_nobody_takes_text_back_after_submitting_or_from_a_classmate(candidate, cast, start):
    candidate.write("吸水", stamp=20)
    candidate.write("固定植株", stamp=10, writer="phone")
    decision = {"kept_id": KeptText.objects.get().pk, "choice": "use"}
    start(cast.other_student).call(decision=decision)
    candidate.call(submit=True, decision=decision)
    assert (candidate.answer().text, KeptText.objects.get().decided_at) == ("吸水", None)


def test_an_option_unticked_too_late_is_offered_to_the_teacher(candidate, exam, teacher):
    candidate.write("B", question=2)
    candidate.let_pass(minutes=31)
    assert candidate.write("", question=2) == "late"
    assert "(question 3)" in candidate.page()
    teacher("accept_late_texts", exam.pk)
    assert candidate.answer(2).text == ""


def test_a_save_costs_the_same_however_many_edits_it_repeats(candidate, django_assert_max_num_queries):
    edits = [{"question_id": candidate.questions[0].pk, "text": f"第{n}稿", "stamp": n + 1} for n in range(MAX_EDITS)]
    with django_assert_max_num_queries(15):
        assert candidate.call(*reversed(edits))["outcomes"] == ["saved"] + ["outdated"] * (MAX_EDITS - 1)
    rivals = [{**edit, "writer": str(edit["stamp"])} for edit in edits]
    with django_assert_max_num_queries(5):
        assert candidate.client.post(candidate.url, {"edits": rivals}, "application/json").status_code == 400
    assert candidate.answer().text == f"第{MAX_EDITS - 1}稿"


def test_text_typed_before_two_edits_of_its_blanks_follows_both(candidate, cast):
    blanks = candidate.questions[4]
    for number, (prompt, key) in enumerate([("__的种子有__和__", "菜豆\n种皮\n胚"), ("__的种子有__", "菜豆\n胚")], 1):
        spec = replace(blanks.rubric.spec, prompt=prompt, key=Key(text=key))
        revise_question(blanks, spec, author=cast.teacher, based_on=number)
    candidate.write("外皮\n胚", question=4, layout=0)
    answer = candidate.answer(4)
    assert (answer.text, list(answer.kept_texts.values_list("reason", "text"))) == ("\n胚", [("removed", "外皮")])


def test_a_student_who_was_away_is_told_of_every_change_until_they_have_read_it(candidate, cast, exam):
    essay, single, _, verdict, blanks = candidate.questions
    candidate.page()
    old_version = candidate.call()["paper"]
    revise_question(essay, replace(essay.rubric.spec, prompt="根有什么用？"), author=cast.teacher, based_on=1)
    revise_question(verdict, replace(verdict.rubric.spec, key=Key(text="true")), author=cast.teacher, based_on=1)
    remove_question(single)
    move_question(blanks, to=1)
    add_question(exam, single.rubric.spec, author=cast.teacher)
    candidate.call(acknowledged=old_version)
    page = candidate.client.get(reverse("attempts:sit", args=[exam.pk]))
    assert [change.message for change in page.context["changes"]] == [
        "Question 5 has moved, and is now question 1.",
        "Question 2 has changed. Check your answer.",
        "Question 5 is new.",
        "What was question 2 has been removed.",
    ]
    candidate.call(acknowledged=page.context["sitting"]["state"]["paper"])
    assert "has moved" not in candidate.page()


def test_repeating_a_submit_whose_reply_was_lost_changes_nothing(candidate):
    assert [candidate.write("吸收水分", stamp=5, submit=True) for _ in range(2)] == ["saved", "saved"]
    assert (candidate.answer().revision, candidate.kept()) == (1, [])
    assert list(candidate.attempt.answers.values_list("pending", flat=True)) == [True] * 5


def test_late_text_is_kept_but_only_so_much_of_it(candidate):
    candidate.write("吸收水分", submit=True)
    assert {candidate.write(f"第{n}稿", writer=f"tab {n}") for n in range(MAX_KEPT + 3)} == {"late"}
    assert candidate.answer().text == "吸收水分"
    assert candidate.kept() == [("late", f"第{n}稿") for n in range(3, MAX_KEPT + 3)]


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


def test_a_form_is_not_a_save(candidate):
    assert candidate.client.post(candidate.url, {"submit": "true"}).status_code == 400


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


def test_a_save_that_races_a_move_of_its_options_still_means_the_same(transactional_db, candidate, cast):
    choice = candidate.questions[1]
    for turn in range(6):
        spec, together = choice.rubric.spec, Barrier(2, timeout=20)
        rotated = replace(spec, options=(*spec.options[1:], spec.options[0]))
        save = partial(candidate.write, "ABC"[turn % 2], question=1, layout=turn)
        move = partial(revise_question, choice, rotated, author=cast.teacher, based_on=turn + 1)
        in_threads([lambda call=call: (together.wait(), call()) for call in (save, move)], threads=2)  # noqa: B023
        assert choice.options["ABC".index(candidate.answer(1).text)] == spec.options[turn % 2]


def test_three_hundred_students_who_submit_at_once_are_all_stored(transactional_db, cast, exam):
    roster = Student.objects.bulk_create(Student(course=cast.course, number=str(n), position=n) for n in range(300))
    attempts = Attempt.objects.bulk_create(Attempt(exam=exam, student=student) for student in roster)
    first = exam.paper()[0].pk
    calls = [partial(save_answers, a, [Edit(question_id=first, text=a.student.number)], submit=True) for a in attempts]
    in_threads(calls, threads=16)
    stored = submitted_answers(question__position=1).values_list("attempt__student__number", "text")
    assert dict(stored) == {student.number: student.number for student in roster}
    assert not Attempt.objects.filter(submitted_at=None).exists()
