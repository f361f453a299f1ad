import re
from decimal import Decimal

import pytest
from django.urls import reverse

from grading_site.grading.models import Appeal, Mark
from grading_site.grading.release.appeals import decide_appeal
from grading_site.grading.scores import submitted_answers, with_scores
from tests.cast import STANDARD_ANSWER, add_picture, hand_in
from tests.releasing import RIGHT, WEAK, answer_to, change_rubric, mark, release, result_page


def appeal(student, answer, reason="我写的吸水应该也包括无机盐"):
    return student.post(reverse("release:lodge", args=[answer.pk]), {"reason": reason})


def reply(teacher, **changes):
    url = reverse("release:appeal", args=[Appeal.objects.last().pk])
    return teacher.post(url, {**teacher.get(url).context["form"].initial, **changes})


def test_a_student_sees_nothing_before_release(exam, sat, student):
    text = result_page(student, exam).text
    assert "not released yet" in text
    assert "固定植株" not in text and "植物的根" not in text
    assert appeal(student, answer_to(sat[0], 1)).status_code == 404


def test_an_absent_student_has_no_result(exam, teacher, student, work):
    hand_in(exam, "00124", *RIGHT)
    work()
    release(teacher, exam)
    assert result_page(student, exam).status_code == 404


def test_a_student_sees_their_own_result_and_no_classmates_words(cast, exam, sat, teacher, student, work):
    mark(answer_to(sat[1], 1), 4, cast.teacher, comment="举例不错")
    mark(answer_to(sat[0], 5), "1.5", cast.teacher, comment="<b>果肉</b>不属于种子")
    work()
    release(teacher, exam)
    text = result_page(student, exam).text
    assert STANDARD_ANSWER in text and "&lt;b&gt;果肉&lt;/b&gt;不属于种子" in text
    assert (text.count("Scored by the machine"), text.count("Scored by a teacher")) == (4, 1)
    assert "萝卜" not in text and "举例不错" not in text


def test_points_question_scores_and_total_agree(cast, exam, sat, teacher, student, work):
    mark(answer_to(sat[1], 1), "4.5", cast.teacher)
    mark(answer_to(sat[0], 5), "1.25", cast.teacher)
    work()
    release(teacher, exam)
    page = result_page(student, exam)
    counted = list(with_scores(submitted_answers(attempt=sat[0])).order_by("question").values_list("score", flat=True))
    sections = page.text.split('<section id="answer-')[1:]
    for at in (0, 4):
        assert sum(map(Decimal, re.findall(r"data-earned>([^<]+)<", sections[at]))) == counted[at]
    result = page.context["result"]
    assert [item.points for item in result.questions] == counted
    assert (result.total, result.max_score) == (sum(counted), 13)


def test_evidence_that_differs_from_a_mark_says_so(cast, exam, sat, teacher, student, work):
    release(teacher, exam)
    assert "scored it differently" not in result_page(student, exam).text
    mark(answer_to(sat[0], 1), 5, cast.teacher)
    mark(answer_to(sat[0], 2), 2, cast.teacher)
    work()
    release(teacher, exam)
    text = result_page(student, exam).text
    assert "scored it differently" in text and "differently from the key" in text


def test_the_teachers_ticks_replace_the_machines_reading(cast, exam, sat, teacher, student, work):
    mark(answer_to(sat[0], 1), 4, cast.teacher, points_met=("固定植株", "储存营养物质"))
    work()
    release(teacher, exam)
    evidence = result_page(student, exam).context["result"].questions[0].breakdown.evidence
    assert [(point.outcome, point.earned) for point in evidence.points] == [("missed", 0), ("met", 2), ("met", 2)]
    assert evidence.adjustment == 0


def test_a_stems_picture_is_shown_with_the_result_and_not_before(exam, sat, teacher, student, work):
    picture = add_picture(exam.paper()[0], b"png")
    work()
    url = reverse("picture", args=[picture.digest])
    assert student.get(url).status_code == 404
    release(teacher, exam)
    assert url in result_page(student, exam).text and student.get(url).content == b"png"


def test_the_teacher_can_see_a_students_result_but_a_classmate_cannot(cast, exam, sat, teacher, client_of):
    release(teacher, exam)
    url, classmate = reverse("release:students_view", args=[sat[0].pk]), client_of(cast.other_student)
    assert teacher.get(url).context["result"].total == 3
    assert classmate.get(url).status_code == client_of(cast.other_teacher).get(url).status_code == 404
    assert appeal(classmate, answer_to(sat[0], 1)).status_code == 404


def test_an_appeal_that_succeeds_changes_the_score_and_the_total(exam, sat, teacher, student):
    release(teacher, exam)
    assert appeal(student, answer_to(sat[0], 1)).status_code == 302
    assert "无机盐" in teacher.get(reverse("release:appeals", args=[exam.pk])).text
    assert reply(teacher, points="3", reply="加一分").url == reverse("release:appeals", args=[exam.pk])
    page = result_page(student, exam)
    assert "Changed from 2 to 3." in page.text and "加一分" in page.text and "Reviewed on appeal" in page.text
    assert page.context["result"].total == 4
    assert Mark.objects.get().source == Mark.Source.APPEAL


def test_a_score_that_is_kept_becomes_the_teachers(exam, sat, teacher, student):
    release(teacher, exam)
    appeal(student, answer_to(sat[0], 1))
    reply(teacher, reply="只答出一点")
    page = result_page(student, exam)
    item = page.context["result"].questions[0]
    assert (item.points, item.by_teacher) == (2, True) and "The score stands." in page.text


@pytest.mark.parametrize("points", ["2", "3"])
def test_deciding_an_appeal_keeps_the_comment_and_ticks(cast, exam, sat, teacher, student, work, points):
    mark(answer_to(sat[0], 1), 2, cast.teacher, comment="漏了储存作用", points_met=("固定植株",))
    work()
    release(teacher, exam)
    appeal(student, answer_to(sat[0], 1))
    reply(teacher, points=points)
    item = result_page(student, exam).context["result"].questions[0]
    assert (item.points, item.comment) == (Decimal(points), "漏了储存作用")
    assert [point.outcome for point in item.breakdown.evidence.points] == ["missed", "met", "missed"]


def test_a_refused_appeal_does_not_shut_its_student_out_of_a_corrected_key(exam, sat, teacher, student, work):
    release(teacher, exam)
    appeal(student, answer_to(sat[0], 2))
    reply(teacher, reply="答案是 B")
    change_rubric(teacher, exam.paper()[1], work, key="C")
    release(teacher, exam)
    assert result_page(student, exam).context["result"].questions[1].points == 2


def test_a_score_can_be_appealed_again_under_a_changed_rubric(exam, sat, teacher, student, work):
    release(teacher, exam)
    appeal(student, answer_to(sat[0], 1))
    reply(teacher)
    change_rubric(teacher, exam.paper()[0], work, s0_p1_text="支撑植物体")
    assert appeal(student, answer_to(sat[0], 1)).status_code == 409
    release(teacher, exam)
    assert appeal(student, answer_to(sat[0], 1)).status_code == 302


def test_appeals_are_counted_until_answered_and_replies_until_read(cast, exam, sat, teacher, student, client_of):
    def home(client):
        return client.get("/", follow=True).text

    release(teacher, exam)
    for position in (1, 2):
        appeal(student, answer_to(sat[0], position))
    assert "2 appeals await a reply" in teacher.get(reverse("exams:course", args=[exam.course_id])).text
    reply(teacher)
    assert 'Appeals <span class="tag doubt">1</span>' in teacher.get(reverse("reports:grades", args=[exam.pk])).text
    teacher.get(reverse("release:students_view", args=[sat[0].pk]))
    assert "1 new reply" in home(student) and "new reply" not in home(client_of(cast.other_student))
    assert "New reply" in result_page(student, exam).text
    assert "new reply" not in home(student)


def test_keys_are_shown_as_a_person_would_write_them(exam, sat, teacher, student, work):
    change_rubric(teacher, exam.paper()[4], work, key="种皮|外皮\n胚")
    release(teacher, exam)
    text = result_page(student, exam).text
    assert "种皮 or 外皮" in text and "种皮|" not in text
    change_rubric(teacher, exam.paper()[4], work, key="种皮\n胚|幼胚")
    assert "胚 or 幼胚" in teacher.get(reverse("reports:analysis", args=[exam.pk])).text
    change_rubric(teacher, exam.paper()[3], work, key="true")
    moves = teacher.get(reverse("release:moves", args=[exam.pk])).text
    assert ">True<" in moves and ">true<" not in moves


def test_a_mark_without_its_answer_shows_no_missed_points(cast, exam, teacher, student, work):
    mark(answer_to(hand_in(exam, "00123"), 1), 5, cast.teacher)
    work()
    release(teacher, exam)
    page = result_page(student, exam)
    assert page.context["result"].questions[0].breakdown.evidence.points == []
    assert page.text.count("Only the score was recorded") == 1


def test_a_score_can_be_appealed_once_and_again_only_if_it_changes(cast, exam, sat, teacher, student, work):
    release(teacher, exam)
    answer = answer_to(sat[0], 1)
    assert [appeal(student, answer).status_code for _ in range(2)] == [302, 409]
    reply(teacher)
    assert appeal(student, answer).status_code == 409
    mark(answer, 1, cast.teacher)
    work()
    release(teacher, exam)
    assert appeal(student, answer).status_code == 302


@pytest.mark.parametrize("reason", [" ", "长" * 1001, "空\0字符"], ids=["empty", "long", "nul"])
def test_an_appeal_needs_a_reason_that_can_be_stored(exam, sat, teacher, student, reason):
    release(teacher, exam)
    refused = appeal(student, answer_to(sat[0], 1), reason)
    assert refused.status_code == 400 and reason in refused.text and not Appeal.objects.exists()


@pytest.mark.parametrize("points", ["7", "-1", "2.555", "NaN", ""])
def test_a_reply_with_an_impossible_score_is_refused_and_not_lost(exam, sat, teacher, student, points):
    release(teacher, exam)
    appeal(student, answer_to(sat[0], 1))
    refused = reply(teacher, points=points, reply="已经复核")
    assert refused.status_code == 400 and "已经复核" in refused.text
    assert Appeal.objects.get().outcome is None


def test_a_reply_does_not_overwrite_what_a_colleague_did_meanwhile(cast, exam, sat, teacher, student, work):
    release(teacher, exam)
    appeal(student, answer_to(sat[0], 1))
    url = reverse("release:appeal", args=[Appeal.objects.get().pk])
    form = teacher.get(url).context["form"].initial
    mark(answer_to(sat[0], 1), 5, cast.teacher)
    assert "waiting to be released" in teacher.get(url).text and teacher.post(url, form).status_code == 400
    work()
    release(teacher, exam)
    refused = teacher.post(url, {**form, "reply": "维持原判"})
    assert refused.status_code == 409 and "维持原判" in refused.text
    form = teacher.get(url).context["form"].initial
    decide_appeal(Appeal.objects.get(), teacher=cast.teacher, seen=form["seen"])
    assert teacher.post(url, {**form, "points": "0"}).status_code == 409
    assert answer_to(sat[0], 1).score == 5


def test_an_appeal_about_a_wrong_key_waits_for_the_corrected_key(exam, sat, teacher, student, work):
    release(teacher, exam)
    appeal(student, answer_to(sat[0], 2))
    change_rubric(teacher, exam.paper()[1], work, key="C")
    assert reply(teacher).status_code == 400
    release(teacher, exam)
    reply(teacher)
    assert "Changed from 0 to 2." in result_page(student, exam).text


def test_an_appeal_waits_while_the_scores_are_withdrawn(exam, sat, teacher, student):
    release(teacher, exam)
    appeal(student, answer_to(sat[0], 1))
    teacher.post(reverse("release:withdraw", args=[exam.pk]))
    assert "Release them again" in teacher.get(reverse("release:appeal", args=[Appeal.objects.get().pk])).text
    release(teacher, exam)
    assert reply(teacher).status_code == 302


def test_the_queue_takes_the_same_queries_for_any_number_of_appeals(
    exam, sat, teacher, student, django_assert_num_queries, django_assert_max_num_queries
):
    release(teacher, exam)
    url = reverse("release:appeals", args=[exam.pk])
    appeal(student, answer_to(sat[0], 1))
    with django_assert_max_num_queries(15) as queries:
        teacher.get(url)
    few = len(queries)
    for position in range(2, len(WEAK) + 1):
        appeal(student, answer_to(sat[0], position))
    with django_assert_num_queries(few):
        assert len(teacher.get(url).context["page"]) == 5
