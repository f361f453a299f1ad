from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from grading_site.accounts.models import Course
from grading_site.attempts.models import Answer
from grading_site.exams.actions import delete_exam
from grading_site.exams.models import Exam
from grading_site.files.limits import MAX_FILE_BYTES
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.imports.actions import MAX_OPEN_UPLOADS
from grading_site.imports.models import Upload, UploadData
from grading_site.jobs.models import Job

ANSWERS = [["学号", "题号", "答案"], ["00123", 1, "吸收水分"]]
PAPER = [["题号", "题干", "参考答案", "分值"], [11, "风从哪里来？", "气压差", 2], [12, "雨从哪里来？", "水汽凝结", 3]]


def quick(desk, paper, answers, **fields):
    return desk.send(reverse("imports:quick"), {"paper": desk.file(paper), "responses": desk.file(answers), **fields})


def test_a_file_is_read_by_a_worker_while_its_page_waits(desk, exam, jobs):
    desk.upload("responses", exam, ANSWERS, work=False).look()
    assert "Reading “upload.csv”" in desk.text
    assert "<progress" in desk.client.get(f"{desk.url}progress/").text
    jobs()
    assert desk.client.get(f"{desk.url}progress/")["HX-Refresh"] == "true"


@pytest.mark.parametrize("page", ["", "progress/", "replace/", "again/", "discard/", "picture/?number=0"])
def test_only_its_uploader_sees_an_upload_and_only_while_teaching(desk, cast, exam, client_of, page):
    url = desk.upload("responses", exam, ANSWERS).url + page
    cast.course.teachers.set([cast.other_teacher])
    for user in (cast.teacher, cast.other_teacher, cast.admin, cast.student):
        client = client_of(user)
        assert {client.get(url).status_code, client.post(url).status_code} - {405} == {404}
    assert Upload.objects.get().state == "ready"


def test_an_upload_goes_out_of_reach_with_its_exam(desk, exam):
    desk.upload("responses", exam, ANSWERS)
    delete_exam(exam)
    assert desk.look().response.status_code == 404


def test_a_bad_file_names_its_row_and_can_be_replaced(desk, exam):
    desk.upload("responses", exam, [*ANSWERS, ["00124", 9, "固定植株"]])
    assert "Row 3" in desk.text and "no question “9”" in desk.text
    assert not Answer.objects.exists() and not UploadData.objects.exists()

    desk.send(f"{desk.url}replace/", {"file": desk.file(ANSWERS)}).confirm()

    assert Answer.objects.get().text == "吸收水分"


@pytest.mark.parametrize(
    ("size", "text", "said"),
    [
        (None, " ", "Either choose"),
        (5, "1. 题目", "Either choose"),
        (0, "", "empty"),
        (MAX_FILE_BYTES + 1, "", "20 MB"),
    ],
)
def test_the_form_wants_one_file_of_a_sensible_size(desk, cast, size, text, said):
    file = {} if size is None else {"file": desk.file(b"a" * size)}
    assert said in desk.send(reverse("imports:paper", args=[cast.course.pk]), {"text": text, **file}).text
    assert not Upload.objects.exists()


def test_abandoned_uploads_expire_with_their_files(desk, work):
    quick(desk, PAPER, ANSWERS)
    Job.objects.update(created_at=timezone.now() - timedelta(hours=25))
    work()
    assert not Upload.objects.exists() and not UploadData.objects.exists()


def test_a_discarded_upload_is_never_read(desk, exam):
    desk.upload("responses", exam, ANSWERS, work=False)
    desk.send(f"{desk.url}discard/", {})
    assert not Upload.objects.exists() and not UploadData.objects.exists()
    assert Job.objects.get().state == "done"


def test_a_teachers_previews_do_not_pile_up(desk, exam):
    for _ in range(MAX_OPEN_UPLOADS + 1):
        desk.upload("responses", exam, ANSWERS, work=False)
    assert Upload.objects.count() == MAX_OPEN_UPLOADS


def test_the_templates_are_graded_as_they_are_in_a_new_course(desk, cast, work):
    quick(desk, desk.download("paper_template")[0], desk.download("responses_template")[0], course_name="试用")
    assert not Course.objects.filter(name="试用").exists()
    desk.confirm().confirm()
    work()

    exam = Exam.objects.get(course__name="试用", course__teachers=cast.teacher)
    assert desk.url == reverse("grading:overview", args=[exam.pk])
    scores = with_scores(submitted_answers(attempt__student__number="0001")).order_by("question__position")
    assert [answer.score for answer in scores][:4] == [2, 3, 1, 2]
    assert not exam.course.students.exclude(user=None).exists()
    assert "New students0" in desk.upload("roster", exam.course, *desk.download("roster_template")).text


def test_answers_follow_the_paper_files_numbers_when_a_question_is_left_out_or_a_file_replaced(desk, cast):
    answers = [["学号", "题号", "答案"], ["1", 11, "气压不同"], ["1", 12, "云变成的"]]
    quick(desk, "没有题目", [*answers, ["1", 13, "多余的"]], course=cast.course.pk)
    assert "No questions were found" in desk.text
    desk.send(f"{desk.url}replace/", {"file": desk.file(PAPER)}).confirm({"leave-out-1": "on"})
    assert "no question “13”" in desk.text
    desk.send(f"{desk.url}replace/", {"file": desk.file(answers)})
    assert "Left out, with its answers" in desk.text

    desk.confirm()

    assert list(Answer.objects.values_list("question__prompt", "text")) == [("雨从哪里来？", "云变成的")]
    assert Exam.objects.get().course == cast.course


def test_files_cannot_be_put_in_another_teachers_course(desk, cast):
    quick(desk, PAPER, ANSWERS, course=cast.other_teacher.courses.get().pk)
    assert "valid choice" in desk.text and not Upload.objects.exists()


@pytest.mark.parametrize("page", ["roster", "responses"])
def test_a_previews_queries_do_not_grow_with_the_class(desk, exam, page):
    counts = []
    for size in (2, 60):
        rows = [["学号", "姓名", "第1题"], *([f"X{number}", f"学生{number}", "吸水"] for number in range(size))]
        desk.upload(page, exam.course if page == "roster" else exam, rows)
        with CaptureQueriesContext(connection) as queries:
            assert f"X{size - 1}" in desk.look().response.text
        counts.append(len(queries))
    assert counts[0] == counts[1]
