"""The overview, the list of answers, and groups."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from grading_site.grading.models import QuestionState
from grading_site.jobs.models import Worker
from tests.cast import hand_in
from tests.marking import CLASS, Desk, add_colleague, mark_on_its_page, scored, sit


def listed(client, question, **query):
    return list(client.get(reverse("grading:answers", args=[question.pk]), query).context["page"])


def boxes(page):
    return re.findall(r'name="members" value="([^"]*)"', page.text)


def test_the_overview_leads_from_uploading_through_marking_to_release(exam, teacher, question, work):
    url = reverse("grading:overview", args=[exam.pk])
    assert "Import answers" in teacher.get(url).text
    sit(exam, CLASS[:2])
    Worker.objects.all().delete()
    waiting = teacher.get(url).text
    assert "read 0 of 10 answers" in waiting
    assert "No grading worker is running" in waiting
    assert 'hx-trigger="every 2s"' in waiting
    work()
    assert "Mark question 1" in teacher.get(url).text
    desk = Desk(teacher, question)
    while desk.card:
        desk.mark(desk.card.grade)
    work()
    done = teacher.get(url).text
    assert "Go to release" in done
    assert 'hx-trigger="every' not in done


def test_answers_are_filtered_by_state_score_point_and_text(exam, teacher, question, work):
    full, fixing, wrong, denying = sit(exam, [CLASS[0], "固定植株", "开花结果", "根不能固定植株"])
    work()
    [late] = sit(exam, ["储存营养物质"], start=9)
    mark_on_its_page(teacher, fixing, "2.5")
    assert listed(teacher, question) == [full, fixing, wrong, denying, late]
    assert listed(teacher, question, show="unscored") == [late]
    assert denying in listed(teacher, question, show="doubtful")
    assert full not in listed(teacher, question, show="doubtful")
    assert listed(teacher, question, show="marked") == listed(teacher, question, score="2.5") == [fixing]
    assert listed(teacher, question, point="0-1-met") == [full, fixing]
    assert listed(teacher, question, point="0-1-missed", text="植株") == [denying]
    assert listed(teacher, question, text="%") == []


@pytest.mark.parametrize("query", [{"score": "多"}, {"point": "9-9-met"}, {"text": "\0"}, {"show": "x"}])
def test_a_filter_that_makes_no_sense_says_so(teacher, question, query):
    assert 'role="alert">' in teacher.get(reverse("grading:answers", args=[question.pk]), query).text


def test_only_the_ticked_members_that_were_shown_are_marked(cast, client_of, exam, teacher, question, work):
    first, taken, unticked, outsider = sit(exam, ["固定植株", "固定植株", "固定植株。", "开花结果"])
    work()
    groups = teacher.get(reverse("grading:groups", args=[question.pk]))
    assert "Has 「固定植株」; lacks" in groups.text
    url = reverse("grading:group", args=[first.pk])
    shown = boxes(teacher.get(url))
    assert len(shown) == 2
    [late] = sit(exam, ["固定植株"], start=9)
    mark_on_its_page(client_of(add_colleague(cast)), taken, "1")
    work()
    page = teacher.post(url, {"members": shown[0], "points": "3", "comment": "只答了一点"}, follow=True)
    assert "1 answer was marked" in page.text
    assert "left as it is" in page.text
    members = (first, taken, unticked, outsider, late)
    assert [scored(each).teacher_points for each in members] == [3, 1, None, None, None]
    teacher.post(reverse("grading:undo", args=[question.pk]), {"last_mark": first.marks.get().pk})
    assert [scored(each).teacher_points for each in members] == [None, 1, None, None, None]


def test_a_group_mark_cannot_reach_another_question(exam, teacher, answers):
    other = answers[0].attempt.answers.get(question__position=2)
    url = reverse("grading:group", args=[answers[0].pk])
    teacher.post(url, {"members": f"{other.pk}:{other.revision}", "points": "1"})
    assert scored(other).teacher_points is None


def test_a_teacher_can_group_by_the_dependency_method(teacher, question, answers, work):
    url = reverse("grading:groups", args=[question.pk])
    before = set(question.groups.values_list("pk", flat=True))
    assert "Grouping the answers" in teacher.post(url, {"grouping": "dependency"}, follow=True).text
    work()
    assert QuestionState.objects.get(pk=question.pk).grouping == "dependency"
    assert before.isdisjoint(question.groups.values_list("pk", flat=True))
    assert "Group by scoring points instead" in teacher.get(url).text
    assert teacher.post(url, {"grouping": "colour"}).status_code == 400


def test_no_page_makes_more_queries_for_a_larger_class(exam, teacher, question, work):
    def counts(answer):
        mark_on_its_page(teacher, answer, "6")
        work()
        pages = [("overview", exam), ("answer", answer), ("group", answer)]
        pages += [(name, question) for name in ("desk", "status", "answers", "groups")]
        found = {}
        for name, subject in pages:
            with CaptureQueriesContext(connection) as queries:
                assert teacher.get(reverse(f"grading:{name}", args=[subject.pk]), {"names": 1}).status_code == 200
            found[name] = len(queries)
        return found

    small = sit(exam, CLASS[:2] * 10)
    work()
    few = counts(small[0])
    sit(exam, CLASS, start=30)
    work()
    many = counts(small[1])
    # A grade that marks have moved takes one query more, for those marks.
    assert [name for name in few if many[name] > few[name] + (name in ("desk", "answer"))] == []


def test_answers_left_out_of_a_group_stay_unticked_for_everyone(cast, client_of, exam, teacher, work):
    first, *_others = sit(exam, ["固定植株", "固定植株。", "固定植株！"])
    work()
    url = reverse("grading:group", args=[first.pk])
    shown = boxes(teacher.get(url))
    teacher.post(url, {"shown": shown[:2], "members": shown[0], "points": "2"})
    for client in (teacher, client_of(add_colleague(cast))):
        page = client.get(url)
        assert boxes(page) == [shown[2], shown[1]]
        assert re.findall(r'name="members" value="([^"]*)"[^>]* checked', page.text) == [shown[2]]


def test_a_group_mark_leaves_the_answer_on_a_colleagues_desk(cast, client_of, exam, teacher, question, work):
    answers = sit(exam, ["固定植株"] * 3)
    work()
    desk = Desk(client_of(add_colleague(cast)), question)
    held, url = desk.answer, reverse("grading:group", args=[answers[0].pk])
    page = teacher.post(url, {"members": boxes(teacher.get(url)), "points": "2"}, follow=True)
    assert "2 answers were marked" in page.text
    assert "was left to them" in page.text
    desk.mark("1", comment="不完整")
    assert (held.marks.get().points, held.marks.get().comment) == (1, "不完整")


def test_a_groups_mark_can_be_undone_after_other_work(exam, teacher, question, work):
    *members, other = sit(exam, ["固定植株", "固定植株", "开花结果"])
    work()
    url = reverse("grading:group", args=[members[0].pk])
    teacher.post(url, {"members": boxes(teacher.get(url)), "points": "2"})
    Desk(teacher, question).mark("1")
    [mark] = teacher.get(reverse("grading:groups", args=[question.pk])).context["group_marks"]
    page = teacher.post(reverse("grading:undo", args=[question.pk]), {"last_mark": mark.first_mark}, follow=True)
    assert [scored(each).teacher_points for each in (*members, other)] == [None, None, 1]
    assert not page.context["group_marks"]


def test_no_stored_form_of_a_key_or_verdict_is_shown(exam, teacher, work):
    attempts = [hand_in(exam, f"0012{n}", "", "B", "AC", ("true", "false")[n % 2], "种皮\n胚芽") for n in range(4)]
    work()
    for question in exam.paper()[3:]:
        answer = attempts[0].answers.get(question=question)
        pages = [("desk", question), ("answers", question), ("groups", question), ("answer", answer), ("group", answer)]
        for name, subject in pages:
            page = teacher.get(reverse(f"grading:{name}", args=[subject.pk])).text
            assert not re.search(r"true|false|\|", re.sub(r"<[^>]*>", "", page)), name
