"""The language model on the site, against a stand-in server on loopback. The answers are model-written."""

import json
import threading
from dataclasses import replace
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from grading_site.grading.careful.consent import turn_on
from grading_site.grading.tasks import consult
from grading_site.jobs.models import Job
from grading_site.jobs.tasks import run_job
from grading_site.llm.connection import current_endpoint
from grading_site.llm.models import Connection, Request
from grading_site.llm.samples import DESERVED
from grading_site.llm.sending import send, take_next, tend
from tests.api_client import Api
from tests.cast import hand_in
from tests.chat_server import KEY, answer_in, chat_server, ruling
from tests.editing import Editor, fields_in
from tests.marking import scored, sit
from tests.releasing import change_rubric, mark, release, withdraw

# Words alone give it little.
RIGHT = "植物的根像吸管，像船锚，还像仓库"


def judge(data):
    return ruling(*(word * (word in answer_in(data)) for word in ("吸管", "船锚", "仓库")))


@pytest.fixture
def server(settings):
    with chat_server(judge) as server:
        settings.LLM_ENDPOINT = server.endpoint
        yield server


@pytest.fixture
def teacher(cast, client_of):
    return client_of(cast.teacher)


def page(teacher, exam, name="grading:llm"):
    return teacher.get(reverse(name, args=[exam.pk])).text


def press(teacher, exam, action):
    shown = fields_in(page(teacher, exam))
    return teacher.post(reverse("grading:llm", args=[exam.pk]), shown | {"action": action})


def test_nothing_is_sent_until_the_teacher_agrees_and_nothing_twice(exam, teacher, server, work):
    right, copy, blank = sit(exam, [RIGHT, RIGHT, ""])
    work()
    local = scored(right).score
    assert local < 6
    assert not server.requests
    told = teacher.get(reverse("grading:llm", args=[exam.pk]))
    assert server.endpoint.url in told.text
    # One for the two copies, and one for each student who has not handed in.
    assert told.context["expected"].requests == 3
    press(teacher, exam, "on")
    assert "has judged 0 of 2" in page(teacher, exam, "grading:overview")
    release(teacher, exam)
    assert not exam.released_at
    work()
    assert [scored(each).score for each in (right, copy, blank)] == [6, 6, 0]
    card = teacher.get(reverse("grading:answer", args=[right.pk])).text
    assert "Met by “船锚”" in card
    assert "judged by the language model small" in card
    press(teacher, exam, "off")
    work()
    assert scored(right).score == local
    press(teacher, exam, "on")
    work()
    assert (scored(right).score, len(server.requests)) == (6, 1)
    change_rubric(teacher, exam.paper()[0], work, prompt="<p>根有什么用？</p>")
    assert (scored(right).score, len(server.requests)) == (6, 2)


def test_no_name_number_or_mark_is_sent(cast, exam, teacher, server, work):
    press(teacher, exam, "on")
    answer = hand_in(exam, "00123", "学生甲00123：学生乙说像吸管一样吸水").answers.get(question__position=1)
    mark(answer, "1.5", cast.teacher, comment="再想想")
    work()
    sent = json.dumps(server.requests, ensure_ascii=False)
    assert "说像吸管" in sent
    assert not [each for each in ("学生甲", "学生乙", "00123", "1.5", "再想想", cast.teacher.name) if each in sent]
    assert "Met by “吸管”" in teacher.get(reverse("grading:answer", args=[answer.pk])).text


def test_a_fault_leaves_the_local_grades_says_so_and_can_be_retried(exam, teacher, server, work, caplog):
    answers = sit(exam, [RIGHT + "吧" * count for count in range(4)])
    work()
    local = [scored(each).score for each in answers]
    # A busy server gets four tries at each of three requests, and then no more.
    for reply, reason, requests in ((429, "is busy", 12), (ruling("捏造", "", ""), "could not be used", 4)):
        server.reply, server.requests = lambda _, reply=reply: reply, []
        press(teacher, exam, "on")
        work()
        assert ([scored(each).score for each in answers], len(server.requests)) == (local, requests)
        assert reason in page(teacher, exam)
    assert "4 answers keep their local grades" in page(teacher, exam, "release:release")
    assert KEY not in caplog.text
    release(teacher, exam)
    assert exam.released_at
    withdraw(teacher, exam)
    server.reply = judge
    press(teacher, exam, "on")
    work()
    assert {scored(each).score for each in answers} == {6}


def test_consent_is_for_one_model_at_one_address(cast, exam, server, work, settings):
    api, url = Api(cast.teacher), f"exams/{exam.pk}/language-model/"
    told = api("get", url)["destination"]
    api("put", url, told, status=204)
    settings.LLM_ENDPOINT = replace(server.endpoint, model="other")
    sit(exam, [RIGHT])
    work()
    state = api("get", url)
    assert (state["on"], state["fallbacks"][0]["failure"], server.requests) == (False, "not_set_up", [])
    api("put", url, told, status=409)
    api("put", url, state["destination"], status=204)
    work()
    [answer] = api("get", f"questions/{exam.paper()[0].pk}/answers/")["results"]
    assert (answer["score"], answer["grade"]["by_llm"], server.requests[0]["model"]) == (6, True, "other")


def agree(cast, exam, server):
    turn_on(exam, teacher=cast.teacher, url=server.endpoint.url, model=server.endpoint.model)


def let_holds_lapse():
    Request.objects.exclude(held_until=None).update(held_until=timezone.now() - timedelta(seconds=1))


def test_threads_send_so_many_at_once_each_once_and_take_over_from_a_dead_worker(
    transactional_db, cast, exam, server, work
):
    answers = sit(exam, [RIGHT + "吧" * count for count in range(3)])
    work()
    agree(cast, exam, server)
    consult()
    assert take_next()
    may_reply, threads = threading.Event(), {}
    server.reply = lambda data: may_reply.wait() and judge(data)
    try:
        tend(threads)
        assert len(threads) == 1
        let_holds_lapse()
        tend(threads)
        assert len(threads) == 2
    finally:
        may_reply.set()
    while threads:
        for thread in threads.values():
            thread.join()
        tend(threads)
    work()
    assert ({scored(each).score for each in answers}, len(server.requests)) == ({6}, 3)


def test_turning_off_or_deleting_the_exam_stops_what_is_queued_taken_or_being_retried(cast, exam, server, work):
    sit(exam, [RIGHT + "吧" * count for count in range(3)])
    work()
    server.reply = lambda _: 429
    for address in (f"exams/{exam.pk}/language-model/", f"exams/{exam.pk}/"):
        agree(cast, exam, server)
        consult()
        being_sent, _of_a_dead_worker = take_next(), take_next()
        Api(cast.teacher)("delete", address, status=204)
        send(*being_sent)
        let_holds_lapse()
        work()
    assert len(server.requests) == 2


def test_a_job_does_not_follow_the_model_to_where_nobody_agreed(cast, exam, teacher, client_of, server, work, settings):
    agree(cast, exam, server)
    client_of(cast.admin).post(reverse("llm:connection"), {"action": "test"})
    run_job(str(Job.objects.get().pk), 0)
    draft = Editor.of(teacher, exam.paper()[0]).send("draft").context["url"]
    settings.LLM_ENDPOINT = replace(server.endpoint, model="other")
    work()
    assert not server.requests
    assert "Turn the language model on" in teacher.get(draft).text


def test_an_admin_sets_it_up_and_tests_it_and_the_key_is_never_shown_or_passed_on(cast, client_of, work):
    admin, url, api = client_of(cast.admin), reverse("llm:connection"), Api(cast.admin)

    def tested():
        waiting = admin.post(url, {"action": "test"})
        work()
        return admin.get(waiting.context["url"]).text

    with chat_server(lambda data: ruling(*("根" if DESERVED[answer_in(data)] > n else "" for n in (0, 2)))) as server:
        form = {"url": server.endpoint.url, "model": "small", "key": KEY, "parallel": 2, "timeout": 60}
        refused = admin.post(url, form | {"url": "localhost"}).text
        assert "must start with http" in refused
        admin.post(url, form)
        admin.post(url, form | {"url": f"{form['url']}/chat/completions", "key": "", "timeout": 30})
        assert current_endpoint() == replace(server.endpoint, timeout=30)
        assert "did not mark all three rightly" in tested()
        server.reply = lambda data: ruling(*(answer_in(data) * (DESERVED[answer_in(data)] > n) for n in (0, 2)))
        assert "marked all three rightly" in tested()
        server.reply = lambda _: 401
        denied = tested()
        assert "did not accept the key" in denied
    shown = [
        refused,
        denied,
        admin.get(url).text,
        api("get", "language-model/"),
        bytes(Connection.objects.get().encrypted_key),
    ]
    assert KEY not in str(shown)
    api("put", "language-model/", {"url": "http://127.0.0.1/other", "model": "small"}, status=204)
    assert current_endpoint().key == ""
    admin.post(url, {"action": "remove"})
    assert current_endpoint() is None


def test_the_model_drafts_points_that_count_only_once_the_teacher_saves_them(exam, teacher, server, work):
    question = exam.paper()[0]
    server.reply = lambda _: {
        "points": [{"text": "吸水", "weight": 2, "accepted": ["喝水"]}, {"text": "固定", "weight": 1}]
    }
    editor = Editor.of(teacher, question)
    assert "Turn the language model on" in editor.send("draft").text
    press(teacher, exam, "on")
    url = editor.send("draft").context["url"]
    work()
    assert "吸水" in teacher.get(url).text
    assert "has changed since this draft" in teacher.post(url, editor.fields | {"s0-text": "<p>吸水</p>"}).text
    editor.fields |= fields_in(teacher.post(url, editor.fields).text)
    assert len(exam.paper()[0].rubric.spec.rubric.standard_answers[0].points) == 3
    editor.send()
    [standard] = exam.paper()[0].rubric.spec.rubric.standard_answers
    assert [(each.text, each.weight, each.accepted) for each in standard.points] == [
        ("吸水", 4, ("喝水",)),
        ("固定", 2, ()),
    ]
