import re

import pytest
from django.db.models import F
from django.urls import reverse

from grading_site.attempts.models import Answer
from grading_site.exams.models import Exam
from grading_site.exams.questions import add_question
from grading_site.grading.models import SeenGrade
from grading_site.jobs.models import Job
from grading_site.jobs.tasks import run_job
from tests.api_client import Api
from tests.cast import hand_in
from tests.engine.test_copying import ESSAYS, OPEN, scribble


@pytest.fixture
def exam(cast):
    exam = Exam.objects.create(course=cast.course, title="期中测验", published=True)
    for _ in ESSAYS:
        add_question(exam, OPEN, author=cast.teacher)
    hand_in(exam, cast.student.username, *ESSAYS)
    hand_in(exam, cast.other_student.username, *(f"<b>答</b>：{essay}" for essay in ESSAYS))
    hand_in(exam, "00125", *map(scribble, range(3)))
    return exam


@pytest.fixture
def visit(cast, exam, client_of):
    client = client_of(cast.teacher)
    return lambda name, query="", **options: client.get(reverse(name, args=[exam.pk]) + query, **options)


def finish():
    while job := Job.objects.filter(state=Job.State.PENDING).first():
        run_job(str(job.pk), job.step)


def first_pair(visit):
    visit("reports:copying")
    finish()
    return re.search(r"\?papers=\d+-\d+", visit("reports:copying").text)[0]


def test_the_teacher_is_told_on_the_way_to_release_after_seeing_progress(exam, visit, monkeypatch):
    monkeypatch.setattr("grading_site.jobs.steps.STEP_SECONDS", 0)
    for tab in ("grading:overview", "release:release"):
        assert reverse("reports:copying_notice", args=[exam.pk]) in visit(tab).text
    visit("reports:copying_notice")
    run_job(str(Job.objects.get().pk), 0)
    assert '<progress value="1" max="3">' in visit("reports:copying_notice").text
    finish()
    assert "1 pair of papers" in visit("reports:copying_notice").text
    assert Job.objects.count() == 1


def test_a_pair_is_side_by_side_without_names_or_grades(visit):
    pair = first_pair(visit)
    page = visit("reports:copying_pair", pair).text
    assert page.count(f"<mark>{ESSAYS[0][:-1]}</mark>") == 2
    assert "&lt;b&gt;答" in page
    assert "学生甲" not in page + visit("reports:copying").text
    assert "学生甲" in visit("reports:copying_pair", f"{pair}&names=1").text
    assert not SeenGrade.objects.exists()


def test_it_follows_changed_answers_but_a_waiting_page_starts_no_new_check(cast, visit):
    pair = first_pair(visit)
    Answer.objects.filter(attempt__student__user=cast.student).update(text="不会", revision=F("revision") + 1)
    assert visit("reports:copying_pair", pair).status_code == 302
    assert "1 pair of papers" in visit("reports:copying_notice", headers={"HX-Trigger": "comparing"}).text
    assert "<progress" in visit("reports:copying_notice").text
    finish()
    assert "No two papers" in visit("reports:copying_notice").text


def test_the_api_gives_the_same_pairs(cast, exam):
    api = Api(cast.teacher)
    assert api("get", f"exams/{exam.pk}/copies/")["result"] is None
    finish()
    (pair,) = api("get", f"exams/{exam.pk}/copies/")["result"]
    assert set(pair["attempt_ids"]) == set(exam.attempts.exclude(student__user=None).values_list("pk", flat=True))
    assert [each["label"] for each in pair["questions"]] == ["1", "2", "3"]
    assert [0, len(ESSAYS[0]) - 1] in [span for each in pair["questions"][0]["passages"] for span in each["spans"]]
