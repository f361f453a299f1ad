"""The careful pass, with the real inference model. The answers are model-written."""

import csv
import json
import uuid

import pytest
from django.urls import reverse

from grading_site.attempts.models import Answer
from grading_site.exams.actions import copy_exam
from grading_site.grading.careful import judging, store
from grading_site.grading.careful.consent import turn_on
from grading_site.grading.learning import assessed_class
from grading_site.grading.models import Assessment, Grade, Group, Inference, Judging
from grading_site.grading.rubrics.trials import start_self_check, start_trial, trials_of
from grading_site.grading.tasks import grade_next, retry_failed, sweep
from grading_site.jobs.models import Worker
from grading_site.jobs.worker import grader, this_worker
from termsim_engine.lexicons.fetching import fetch_entailment
from termsim_engine.similarity.entailment import Entailment
from tests.api_client import Api
from tests.cast import STANDARD_ANSWER, hand_in
from tests.chat_server import chat_server, ruling
from tests.editing import Editor
from tests.marking import Desk, scored, sit
from tests.releasing import mark, release, scores, withdraw
from tests.serving import caifen

TEXTS = ["把植物抓牢在地里，还能从土里喝水", "根很重要，对植株有很多作用", "存放养分，固定植株", ""]
BY_WORDS = "words alone"


@pytest.fixture
def read(resources, settings, monkeypatch):
    """Switches the careful pass on, and lists the pairs that the model reads."""
    fetch_entailment(resources)
    if not resources.has("entailment"):
        pytest.skip("needs the inference model: run `caifen resources`")
    settings.CAREFUL = True
    pairs, run = [], Entailment.run
    monkeypatch.setattr(Entailment, "run", lambda model, new, **more: pairs.extend(new) or run(model, new, **more))
    return pairs


@pytest.fixture
def teacher(cast, client_of):
    return client_of(cast.teacher)


def progress(exam):
    reply = Api(exam.course.teachers.get())("get", f"exams/{exam.pk}/progress/")
    careful = reply["questions"][0]["progress"]["careful"]
    return reply["busy"], {name: careful[name] for name in ("running", "judged", "total", "by_words")}


def overview(client, exam):
    return client.get(reverse("grading:overview", args=[exam.pk])).text


def test_first_grades_come_by_words_and_release_waits_for_the_careful_ones(exam, teacher, work, read):
    answers = sit(exam, TEXTS)
    work(careful=False)
    assert not read
    assert all(scored(answer).score is not None for answer in answers)
    assert progress(exam) == (True, {"running": True, "judged": 0, "total": 3, "by_words": 0})
    desk = Desk(teacher, answers[0].question)
    assert desk.card
    assert "The estimate comes when" in desk.status().text
    for page in (overview(teacher, exam), teacher.get(reverse("release:release", args=[exam.pk])).text):
        assert "Careful grading: 0 of 3" in page
    # Also while the worker is being restarted.
    Worker.objects.all().delete()
    release(teacher, exam)
    assert exam.released_at is None

    work()
    assert progress(exam) == (False, {"running": False, "judged": 3, "total": 3, "by_words": 0})
    assert Assessment.objects.filter(careful_version=grader().careful_version).count() == 3
    release(teacher, exam)
    assert exam.released_at


def test_the_site_a_trial_a_batch_and_the_command_agree(cast, exam, work, read, tmp_path, monkeypatch):
    monkeypatch.setattr(judging, "SECONDS", 0)
    answers = sit(exam, TEXTS)
    question, api = answers[0].question, Api(cast.teacher)
    work(careful=False)
    by_words = [row.content for row in Assessment.objects.filter(answer__in=answers)]
    work()
    site = api("get", f"questions/{question.pk}/answers/")["results"]
    expected = [(row["score"], row["grade"]["evidence"]) for row in site]
    assert [row.content for row in Assessment.objects.filter(answer__in=answers)] != by_words
    assert len(read) == len(set(read))

    Inference.objects.all().delete()
    written = {"prompt": question.prompt, "reference": STANDARD_ANSWER, "max_score": 6}
    batch = api("post", "batches/", {"question": written, "answers": [{"text": text} for text in TEXTS]}, status=202)
    trial = start_trial(question.rubric.spec, TEXTS[0], teacher=cast.teacher)
    work()
    assert [(row["score"], row["evidence"]) for row in api("get", f"batches/{batch['id']}/")["result"]] == expected
    trial.refresh_from_db()
    [tried] = trials_of(trial)
    assert tried.points == scored(answers[0]).score
    assert [point.earned for point in tried.assessment.evidence] == [point["earned"] for point in expected[0][1]]

    tables = {
        "paper.csv": [("题号", "题型", "题干", "参考答案", "分值"), (1, "简答题", question.prompt, STANDARD_ANSWER, 6)],
        "answers.csv": [("学号", "题号", "答案"), *((number, 1, text) for number, text in enumerate(TEXTS, 1))],
    }
    for name, rows in tables.items():
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    done = caifen(tmp_path, "grade", *(tmp_path / name for name in tables), "--json")
    assert [(row["score"], row["evidence"]) for row in json.loads(done.stdout)] == expected


def test_a_preview_gives_the_scores_that_follow_and_nothing_is_read_twice(exam, teacher, work, read):
    question = sit(exam, TEXTS)[0].question
    work()
    editor = Editor.of(teacher, question)
    before = scores(question)
    shown = editor.preview(work, s0_p1_text="进行呼吸作用")
    moves, count = shown.context["preview"].moves, len(read)
    editor.apply(shown)
    work()
    assert moves
    assert scores(question) == before | {move.answer_id: move.after for move in moves}
    assert count == len(read) == len(set(read))


def test_doubtful_answers_go_first_and_other_work_goes_before_them(cast, exam, work, read, monkeypatch):
    monkeypatch.setattr(judging, "SECONDS", 0)
    answers = sit(exam, TEXTS[:3])
    work(careful=False)
    groups = set(Group.objects.all())
    Grade.objects.update(needs_review=False)
    Grade.objects.filter(answer=answers[2]).update(needs_review=True)
    while not (done := Assessment.objects.filter(judging=Judging.DONE)).exists():
        count = len(read)
        grade_next()
        assert len(read) <= count + 1
    assert [row.pk for row in done] == [answers[2].pk]

    count = len(read)
    grade_next()
    assert set(Group.objects.all()) == groups
    late = hand_in(exam, "00123", "固定植株").answers.get(question__position=1)
    while scored(late).score is None:
        grade_next()
    assert len(read) == count


def test_an_answer_that_changes_while_it_is_judged_is_judged_again(exam, work, read, monkeypatch):
    [answer] = sit(exam, TEXTS[:1])
    work(careful=False)
    run = Entailment.run

    def change_then_run(*arguments, **options):
        Answer.objects.filter(pk=answer.pk, revision=1).update(text="不知道", revision=2, pending=True, tries=0)
        return run(*arguments, **options)

    monkeypatch.setattr(Entailment, "run", change_then_run)
    work()
    assert (scored(answer).score, Assessment.objects.get(answer=answer).judging) == (0, Judging.DONE)


def test_a_dead_workers_answers_are_judged_by_another(exam, work, read):
    sit(exam, TEXTS[:1])
    work(careful=False)
    dead = Worker.objects.create(id=uuid.uuid4(), resources={}, seen_at=this_worker().seen_at - 9 * Worker.SILENCE)
    Assessment.objects.filter(judging=Judging.WAITING).update(claimed_by=dead, tries=1)
    assert progress(exam)[0]
    work()
    assert progress(exam) == (False, {"running": False, "judged": 1, "total": 1, "by_words": 0})


def test_a_failing_model_leaves_the_words_grades_and_is_tried_again(cast, exam, client_of, work, read, monkeypatch):
    question = sit(exam, [f"根把植物抓牢在地里，还能喝{count}升水" for count in range(12)])[0].question
    work(careful=False)
    by_words, failures, teacher = scores(question), [], client_of(cast.teacher)
    with monkeypatch.context() as broken:
        broken.setattr(Entailment, "run", lambda *_, **__: failures.append(1) or 1 / 0)
        work()
        assert len(failures) < 10
        check = start_self_check(question.rubric.spec, teacher=cast.teacher)
        work()
    check.refresh_from_db()
    assert trials_of(check)
    assert scores(question) == by_words
    assert progress(exam) == (False, {"running": False, "judged": 0, "total": 0, "by_words": 12})
    assert "not available or failed on them" in overview(teacher, exam)
    assert "inference model failed" in client_of(cast.admin).get(reverse("reports:status")).text
    assert not teacher.get(reverse("release:release", args=[exam.pk])).context["ready"].blockers
    retry_failed()
    assert progress(exam)[1]["total"] == 12


def test_a_model_that_comes_and_goes_leaves_released_scores_alone(cast, exam, teacher, client_of, work, read, settings):
    def have_model(has):
        settings.CAREFUL = has
        sweep()
        work(careful=False)

    answers = sit(exam, TEXTS)
    have_model(False)
    assert f"{BY_WORDS}, which is less reliable, because careful grading is switched off" in overview(teacher, exam)
    assert "Inference model" not in client_of(cast.admin).get(reverse("reports:status")).text
    have_model(True)
    assert progress(exam)[0]
    have_model(False)
    release(teacher, exam)
    assert exam.released_at

    have_model(True)
    assert not teacher.get(reverse("release:release", args=[exam.pk])).context["ready"].questions
    Worker.objects.update(fingerprint="newer")
    mark(answers[0], 4, cast.teacher)
    work()
    assert not read
    assert BY_WORDS not in overview(teacher, exam)
    withdraw(teacher, exam)
    assert progress(exam)[1]["total"] == 3


def test_only_so_many_inferences_are_kept(exam, work, read, monkeypatch):
    sit(exam, TEXTS[:3])
    monkeypatch.setattr(store, "MOST_INFERENCES", 4)
    work()
    assert len(read) > Inference.objects.count() == 4
    assert not progress(exam)[0]


def test_a_language_models_reply_outlasts_the_inference_models_arrival(cast, exam, work, read, settings):
    [answer] = sit(exam, TEXTS[1:2])
    with chat_server(lambda _: ruling("根", "根", "根")) as server:
        settings.LLM_ENDPOINT = server.endpoint
        turn_on(exam, teacher=cast.teacher, url=server.endpoint.url, model=server.endpoint.model)
        for settings.CAREFUL in (False, True):
            work()
            assert scored(answer).score == 6
    assert read
    assert len(server.requests) == 1


def test_precedents_are_judged_as_their_class_is_and_release_waits_for_them(cast, exam, work, read):
    mark(sit(exam, TEXTS[:1])[0], 4, cast.teacher)
    work()
    copy = copy_exam(exam, course=cast.course, title="补考", author=cast.teacher)
    sit(copy, ["固定植株"])
    work(careful=False)
    assert progress(copy) == (True, {"running": True, "judged": 0, "total": 2, "by_words": 0})
    read.clear()
    work()
    assert progress(copy) == (False, {"running": False, "judged": 2, "total": 2, "by_words": 0})
    assert not any("抓牢" in text for pair in read for text in pair)
    (precedent,) = assessed_class(copy.paper()[0]).precedents
    assert precedent.assessment == assessed_class(exam.paper()[0]).assessments[0]
