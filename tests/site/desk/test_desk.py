from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from grading_site.attempts.models import Answer
from grading_site.exams.questions import revise_question
from grading_site.grading.models import DeskState, Grade, Mark
from grading_site.grading.tasks import grade_next
from grading_site.grading.trust import trust_in
from grading_site.jobs.worker import grader
from tests.cast import hand_in
from tests.marking import CLASS, Desk, add_colleague, mark_form, mark_on_its_page, scored, sit
from tests.site.release.test_races import race


def rewrite(answer, text):
    changes = {"revision": F("revision") + 1, "saved_at": timezone.now(), "pending": True, "tries": 0}
    Answer.objects.filter(pk=answer.pk).update(text=text, **changes)


def test_the_most_useful_answer_comes_first_and_has_no_name(desk, question):
    first = Grade.objects.get(answer__question=question, mark_order=1).answer
    assert desk.answer == first
    assert first.attempt.student.number not in desk.page.text
    assert first.attempt.student.number in desk.client.get(desk.url + "&names=1").text


@pytest.mark.parametrize(("typed", "points"), [("4.5", "4.5"), ("４。５", "4.5"), ("0", "0"), (" 6 ", "6")])
def test_a_mark_becomes_the_score_and_the_desk_moves_on(desk, typed, points):
    answer, grade = desk.answer, desk.card.grade
    desk.mark(typed, source="check", saw_grade="")
    mark = answer.marks.get()
    assert (scored(answer).score, mark.machine_points) == (Decimal(points), grade)
    assert (mark.source, mark.saw_grade) == ("single", True)
    assert desk.answer != answer


@pytest.mark.parametrize(
    "wrong", [{"points": each} for each in ("", "6.5", "-1", "NaN", "好")] + [{"comment": "\0"}, {"answer": "9" * 30}]
)
def test_a_bad_mark_is_refused_and_the_answer_stays(desk, wrong):
    answer = desk.answer
    assert desk.post(mark_form(desk.card, "3") | wrong).status_code == 400
    assert not Mark.objects.exists()
    assert desk.reload().answer == answer


def test_ticked_points_and_comments_are_kept_and_comments_offered_again(desk, question):
    answer, point = desk.answer, question.rubric.spec.rubric.standard_answers[0].points[1].text
    desk.mark("2", ticked="1", met=[point, "不是采分点"], comment="<b>少了</b>两点")
    assert answer.marks.get().points_met == [point]
    assert 'data-comment="&lt;b&gt;少了&lt;/b&gt;两点"' in desk.page.text


def test_a_skipped_answer_comes_round_after_the_others(exam, teacher, question, work):
    sit(exam, CLASS[:3])
    work()
    desk, seen = Desk(teacher, question), []
    for _ in range(6):
        seen.append(desk.answer.pk)
        desk.skip()
    assert len(set(seen)) == 3
    assert seen[:3] == seen[3:]


def test_undo_walks_back_through_the_marks_and_keeps_their_history(desk):
    first = desk.answer
    desk.mark("1", comment="再想想")
    second = desk.answer
    desk.mark("2")
    desk.undo()
    assert desk.answer == second
    desk.undo()
    assert desk.answer == first
    assert "再想想</textarea>" in desk.page.text
    assert scored(first).teacher_points is scored(second).teacher_points is None
    assert [mark.points for mark in first.marks.order_by("pk")] == [1, None]


def test_undoing_a_correction_gives_the_earlier_mark_again(desk):
    answer = desk.answer
    desk.mark("1")
    mark_on_its_page(desk.client, answer, "5")
    desk.reload().undo()
    assert scored(answer).teacher_points == 1
    desk.undo()
    assert scored(answer).teacher_points is None


def test_two_teachers_share_out_a_class_and_mark_each_answer_once(cast, client_of, desk, question, answers):
    desks = [desk, Desk(client_of(add_colleague(cast)), question)]
    for _ in range(len(answers) // 2):
        assert desks[0].answer != desks[1].answer
        for each in desks:
            each.mark("3")
    assert sorted(Mark.objects.values_list("answer", flat=True)) == [answer.pk for answer in answers]
    assert desk.reload().card is None


def test_an_abandoned_answer_goes_to_a_colleague_whose_mark_is_not_overwritten(cast, client_of, desk, question):
    answer = desk.answer
    DeskState.objects.update(served_at=timezone.now() - timedelta(minutes=11))
    other = Desk(client_of(add_colleague(cast)), question)
    assert other.answer == answer
    other.mark("5")
    point = desk.card.ticks[0].text
    page = desk.mark("1", comment="只答了一点", ticked="1", met=[point]).text
    assert "Their mark was kept" in page
    assert scored(answer).score == 5
    assert (desk.answer, desk.card.proposal, desk.card.met) == (answer, 1, [point])
    assert "只答了一点</textarea>" in page
    desk.mark("1")
    assert scored(answer).score == 1
    assert desk.answer != answer


def test_undo_leaves_a_colleagues_later_mark(cast, client_of, desk):
    answer = desk.answer
    desk.mark("1")
    mark_on_its_page(client_of(add_colleague(cast)), answer, "5")
    assert "left as it is" in desk.undo().text
    assert scored(answer).score == 5


def test_a_near_copy_does_not_follow_while_learning_lags(exam, teacher, question, work):
    original, copy, other = sit(exam, ["固定植株", "固定植株", "进行光合作用"])
    work()
    for order, answer in enumerate([original, copy, other], 1):
        Grade.objects.filter(answer=answer).update(mark_order=order)
    desk = Desk(teacher, question)
    desk.mark("2")
    assert desk.answer == other


def test_an_answer_that_changed_after_its_mark_comes_back_first(desk, work):
    answer = desk.answer
    desk.mark("1")
    rewrite(answer, CLASS[0])
    work()
    assert desk.reload().answer == answer
    assert "changed since it was marked 1" in desk.page.text
    desk.mark("6")
    assert desk.answer != answer


def test_a_mark_for_text_that_has_just_changed_is_not_saved(desk):
    rewrite(desk.answer, "另一个答案")
    assert "changed while you were reading" in desk.mark("6").text
    assert not Mark.objects.exists()
    assert desk.card.grade is None


def test_a_mark_outlasts_a_regrade_even_one_under_way(desk, question, work, monkeypatch):
    answer, assess = desk.answer, grader().assess
    Answer.objects.filter(question=question).update(pending=True, tries=0)

    def marked_meanwhile(spec, texts):
        if not Mark.objects.exists():
            desk.mark("4")
        return assess(spec, texts)

    monkeypatch.setattr(grader(), "assess", marked_meanwhile)
    work()
    assert scored(answer).score == 4
    Answer.objects.filter(question=question).update(pending=True, tries=0)
    work()
    assert scored(answer).score == 4


def test_an_answer_that_the_grader_fails_on_is_marked_by_hand_and_never_0(exam, teacher, question, work, monkeypatch):
    assess = grader().assess

    def failing(spec, texts):
        if "难倒机器" in texts:
            raise RuntimeError
        return assess(spec, texts)

    monkeypatch.setattr(grader(), "assess", failing)
    good, bad = sit(exam, [CLASS[0], "难倒机器"])
    assert "Being graded" in Desk(teacher, question).page.text
    DeskState.objects.all().delete()
    work()
    desk = Desk(teacher, question)
    assert (desk.answer, desk.card.proposal, scored(bad).score, scored(good).score) == (bad, None, None, 6)
    assert "Mark by hand" in desk.page.text
    desk.mark("3")
    assert scored(bad).score == 3


def test_a_very_long_answer_takes_several_steps_and_is_not_given_up_on(exam, work, monkeypatch):
    monkeypatch.setattr("grading_site.jobs.steps.STEP_SECONDS", 0)
    [answer] = sit(exam, ["今天天气很好。" * 800 + CLASS[0]])
    for _ in range(15):
        grade_next()
    assert scored(answer).pending
    monkeypatch.undo()
    work()
    assert scored(answer).score == 6


def test_a_mark_and_the_grade_both_stay_visible(teacher, answers, work):
    mark_on_its_page(teacher, answers[0], "4.5")
    work()
    page = teacher.get(reverse("grading:answer", args=[answers[0].pk]))
    assert "Teacher's mark <b>4.5</b>" in page.text
    assert "Machine's grade <b>6</b>" in page.text
    assert [(event.points, event.machine_points) for event in page.context["history"]] == [(Decimal("4.5"), 6)]


def test_a_grade_shows_the_marked_answers_that_moved_it(exam, teacher, work):
    marked, like = sit(exam, ["把植物抓牢在地里", "根把植物抓牢在地里面", CLASS[0]])[:2]
    work()
    mark_on_its_page(teacher, marked, "6")
    work()
    card = teacher.get(reverse("grading:answer", args=[like.pk])).context["card"]
    assert card.moved_by == [marked]
    assert sum(tick.found.earned for tick in card.ticks) + card.evidence.adjustment == card.grade


def test_a_students_phrase_becomes_an_accepted_wording_without_stalling_the_desk(exam, teacher, question, work):
    answer, twin = sit(exam, ["吸收土壤中的水分，大风刮来也没事", "大风刮来也没事"])
    work()
    tick = teacher.get(reverse("grading:answer", args=[answer.pk])).context["card"].ticks[1]
    assert (tick.suggestion, scored(twin).score) == ("大风刮来也没事", 0)
    url = reverse("grading:add_wording", args=[question.pk])
    assert teacher.post(url, {"point": tick.text, "wording": "，"}).status_code == 400
    assert teacher.post(url, {"point": "别的采分点", "wording": "大风"}).status_code == 409
    assert teacher.post(url, {"point": tick.text, "wording": tick.suggestion}).status_code == 200
    card = Desk(teacher, question).card
    assert card.waiting
    assert card.grade is not None
    work()
    assert scored(twin).score == 2


def test_closed_questions_can_be_marked_too(exam, teacher, work):
    attempt = hand_in(exam, "00123", "", "B", "AC", "true", "种皮\n胚芽")
    work()
    for question, grade in zip(exam.paper()[1:], [2, 2, 0, 1], strict=True):
        desk = Desk(teacher, question)
        assert desk.card.grade == grade
        assert "Graded by the key" in desk.status().text
        desk.mark("0.5")
        assert scored(attempt.answers.get(question=question)).score == Decimal("0.5")


def test_a_students_markup_stays_text(exam, teacher, question, work):
    answer = sit(exam, ["<script>固定植株</script>"] * 2)[0]
    work()
    pages = [("desk", question), ("answers", question), ("groups", question), ("answer", answer), ("group", answer)]
    for name, subject in pages:
        page = teacher.get(reverse(f"grading:{name}", args=[subject.pk])).text
        assert "&lt;script&gt;" in page
        assert "<script>" not in page


def test_undoing_a_correction_gives_a_colleagues_mark_back_in_their_name(cast, client_of, desk):
    answer, colleague = desk.answer, add_colleague(cast)
    mark_on_its_page(client_of(colleague), answer, "1")
    mark_on_its_page(desk.client, answer, "5")
    desk.reload().undo()
    assert (scored(answer).score, scored(answer).standing.mark.teacher) == (1, colleague)
    undoing = desk.client.get(reverse("grading:answer", args=[answer.pk])).context["history"][0]
    assert (undoing.who, undoing.what) == (str(cast.teacher), f"Undone, back to the mark by {colleague}")


def test_a_blind_check_that_was_undone_is_no_check(desk, question, work):
    while not desk.card.blind:
        desk.mark("3")
    slipped = desk.answer
    desk.mark("0")
    desk.undo()
    mark_on_its_page(desk.client, slipped, "6")
    work()
    assert trust_in([question])[question.pk].checks == 0


def change_point(question, place, **changes):
    version = question.rubric
    [standard] = version.spec.rubric.standard_answers
    points = tuple(replace(each, **changes) if at == place else each for at, each in enumerate(standard.points))
    rubric = replace(version.spec.rubric, standard_answers=(replace(standard, points=points),))
    revise_question(question, replace(version.spec, rubric=rubric), author=version.author, based_on=version.number)


def test_ticks_outlast_a_rewording_even_one_made_while_the_answer_is_on_the_desk(desk, question, work):
    earlier, point = desk.answer, desk.card.ticks[1].text
    desk.mark("2", ticked="1", met=[point])
    change_point(question, 1, text="把植株固定在土里")
    later = desk.answer
    desk.mark("2", ticked="1", met=[point])
    for _regraded in (False, True):
        for answer in (earlier, later):
            card = desk.client.get(reverse("grading:answer", args=[answer.pk])).context["card"]
            assert [tick.ticked for tick in card.ticks] == [False, True, False]
        work()


def test_a_point_for_a_person_is_not_called_missed_and_takes_no_wording(exam, teacher, question, work):
    change_point(question, 1, person_only=True)
    sit(exam, [CLASS[0]])
    work()
    page = Desk(teacher, question).page.text
    assert "For the teacher to judge" in page
    assert "Missed" not in page
    assert page.count("data-accept") == 2


def test_during_a_regrade_the_desk_does_not_say_that_nothing_is_doubtful(exam, teacher, question, work):
    sit(exam, [CLASS[0]] * 11)
    work()
    assert "No grade is doubtful" in Desk(teacher, question, "needed").page.text
    change_point(question, 1, person_only=True)
    desk = Desk(teacher, question, "needed")
    assert desk.card.waiting
    assert "Updating the grades" in desk.status().text
    assert "No more to mark" not in desk.status().text
    work()
    assert desk.reload().card.doubts


def test_a_saved_comment_keeps_its_key(desk):
    for comment in ("笔误", "少了一点", "很好", "很好", "很好"):
        desk.mark("3", comment=comment)
    assert desk.page.context["comments"] == [(1, "笔误"), (2, "少了一点"), (3, "很好")]
    mark_on_its_page(desk.client, Mark.objects.get(comment="笔误").answer, "3", comment="再想想")
    assert desk.reload().page.context["comments"] == [(2, "少了一点"), (3, "很好"), (4, "再想想")]


def test_a_conflict_on_an_answers_page_keeps_the_mark_and_comment(cast, client_of, teacher, answers):
    url = reverse("grading:answer", args=[answers[0].pk])
    card = teacher.get(url).context["card"]
    mark_on_its_page(client_of(add_colleague(cast)), answers[0], "5")
    page = teacher.post(url, mark_form(card, "2", comment="少了两点"))
    assert (scored(answers[0]).score, page.context["card"].proposal) == (5, 2)
    assert "少了两点</textarea>" in page.text


@pytest.mark.django_db(transaction=True)
def test_a_mark_and_a_colleagues_group_mark_at_the_same_moment_both_stand(cast, client_of, exam, teacher, work):
    answers = sit(exam, ["固定植株"] * 4)
    work()
    desk, colleague = Desk(teacher, exam.paper().first()), client_of(add_colleague(cast))
    held, members = desk.answer, [f"{answer.pk}:{answer.revision}" for answer in answers]
    url = reverse("grading:group", args=[held.pk])
    race(lambda: desk.mark("1"), lambda: colleague.post(url, {"members": members, "points": "2"}))
    assert held.marks.get().points == 1
    assert Mark.objects.count() == Mark.objects.values("answer").distinct().count() >= 3
