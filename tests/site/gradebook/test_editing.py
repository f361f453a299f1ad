import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from grading_site.attempts.excuses import excuses
from grading_site.exams.models import Exam
from grading_site.imports.strays import has_only_this_paper


def test_nobody_replaces_a_score_that_they_have_not_seen(book):
    book.column("考勤", "平时", "90")
    outcome = book.enter("考勤", "00123", "80")
    assert (outcome["typed"], outcome["conflict"]) == ("90", True)
    assert book.enter("考勤", "00123", "８０分", seen="90.0") == {"typed": "80", "refusal": "", "conflict": False}
    # Sent again after a lost reply.
    assert not book.enter("考勤", "00123", "80", seen="90")["refusal"]
    book.enter("考勤", "00123", "", seen="80")
    assert book.cells("考勤") == ["ungraded", "ungraded"]


@pytest.mark.parametrize("text", ["101", "-1", "8O", "nan", "1e9", "优" * 500, "\0"])
def test_a_slip_is_refused_and_the_rest_is_saved(book, text):
    book.column("考勤", "平时")
    column, students = book.columns()["考勤"]["id"], book.course.students.values_list("pk", flat=True)
    edits = [
        {"column_id": column, "student_id": pk, "text": typed}
        for pk, typed in zip(students, (text, "absent"), strict=True)
    ]
    outcomes = book.client.post(book.url("enter"), edits, content_type="application/json").json()
    assert [(each["held"], bool(each["refusal"])) for each in outcomes] == [("", True), ("缺考", False)]


def test_a_percentage_is_a_share_of_the_maximum(book):
    book.column("实验", "平时", "50%", "85.5％", max_score=50)
    assert book.cells("实验") == [25, 42.75]


def test_a_student_with_typed_scores_is_not_taken_for_a_mistyped_number(book):
    paper = book.exam("模拟电路测验", 10, {"00125": 5}).attempts.get()
    assert book.columns()["模拟电路测验"]["category_id"] == book.categories["平时"]
    assert has_only_this_paper(paper)
    book.column("考勤", "平时", "90", "80", "70")
    assert not has_only_this_paper(paper)


def test_an_exams_cell_takes_a_score_or_an_excuse_only_without_a_paper(book):
    exam, second = book.exam("期末考试", 100, {"00123": 70}), book.course.students.last()
    assert "答卷" in book.enter("期末考试", "00123", "99")["refusal"]
    book.enter("期末考试", "00124", "缓考")
    assert excuses(exam) == {second.pk: "deferred"}
    book.enter("期末考试", "00124", "65", seen="缓考")
    assert book.cells("期末考试") == [70, 65]
    assert book.enter("期末考试", "00124", "", seen="65")["typed"] == "deferred"
    book.enter("期末考试", "00124", "", seen="缓考")
    assert (book.cells("期末考试"), excuses(exam)) == ([70, "missing"], {})


def test_an_exam_is_a_column_only_while_it_is_in_use(book):
    book.exam("期末考试", 100, {}, published=False)
    midterm = book.exam("期中考试", 100, {"00123": 70}, published=False)
    book.change("期中考试", weight=3)
    book.change("期中考试", status=400, title="改名")
    Exam.objects.filter(pk=midterm.pk).update(deleted_at=timezone.now())
    assert book.columns() == {}
    Exam.objects.update(deleted_at=None)
    assert {title: column["weight"] for title, column in book.columns().items()} == {"期中考试": 3}


def test_the_settings_change_together_or_not_at_all(book):
    book.client.post(book.url("add_column"), {"title": "考勤", "maximum": "20", "category": book.categories["期中"]})
    book.enter("考勤", "00123", "18")
    pk, version = book.columns()["考勤"]["id"], book.client.get(book.url("settings")).context["version"]
    form = {f"id-{at}": each for at, each in enumerate(book.categories.values())}
    form |= {"name": ["平时", "", "期末", "实验"], "percentage-0": "30", "percentage-2": "60", "percentage-3": "10"}
    form |= {
        f"title-{pk}": "出勤",
        f"maximum-{pk}": "20",
        f"weight-{pk}": "1",
        f"category-{pk}": book.categories["平时"],
    }

    def refusal(**changes):
        response = book.client.post(book.url("settings"), {**form, "version": version, "rounding": "tenth", **changes})
        return response.context["refusal"] if response.status_code == 400 else ""

    assert "95" in refusal(**{"percentage-3": "5"})
    assert "18" in refusal(**{f"maximum-{pk}": "10"})
    assert "期中" in refusal(**{f"category-{pk}": book.categories["期中"]})
    assert list(book.columns()) == ["考勤"]
    assert not refusal()
    saved = book.api("get", book.path)
    assert [(each["name"], each["weight"]) for each in saved["categories"]] == [
        ("平时", 30),
        ("期末", 60),
        ("实验", 10),
    ]
    assert "已有变动" in refusal(**{f"title-{pk}": "旧页面"})
    assert book.cells("出勤")[0] == 18
    book.client.post(reverse("gradebook:delete_column", args=[pk]))
    assert book.columns() == {}


def test_another_courses_category_is_refused(book, cast):
    foreign = cast.other_teacher.courses.get().categories.create(name="平时", weight=100)
    book.api("post", book.path + "columns/", {"title": "考勤", "category_id": foreign.pk}, status=400)
    book.api("patch", book.path, {"categories": [{"id": foreign.pk, "name": "平时", "weight": 100}]}, status=400)


def test_a_sheet_is_previewed_and_replaces_only_what_the_preview_said(book, work):
    book.enrol("00125", name="学生丙")
    book.column("实验", "平时", "5", "6", "7", max_score=10)
    text = "学号,姓名,实验,小测,期末,总评\n123,学生甲,9,4,88,90\n00999,学生乙,,3,缓考,70\n00777,外人,1,1,60,1"
    file = SimpleUploadedFile("成绩.csv", text.encode())
    url = book.client.post(reverse("imports:term_scores", args=[book.course.pk]), {"file": file})["Location"]
    work()
    read = book.client.get(url).context["read"]
    assert (read.matched, read.replaced, [one.number for one in read.unmatched]) == (1, 1, ["00999", "00777"])
    defaults = [(one.max_score, one.category_id, one.left_out) for one in read.choices.columns]
    usual, final = book.categories["平时"], book.categories["期末"]
    assert defaults == [(None, usual, False), (None, usual, False), (100, final, False), (100, usual, True)]

    form = {"title": ["实验", "小测", "期末", "总评"], "take-0": "on", "take-1": "on", "take-2": "on", "same": "00999"}
    form |= {"maximum-2": "100", "category-1": usual, "category-2": final, "replacing": "1"}
    assert "满分" in book.client.post(url, form).context["refusal"]
    assert "高于" in book.client.post(url, form | {"maximum-1": "3"}).context["refusal"]
    assert "替换" in book.client.post(url, form | {"maximum-1": "5", "replacing": "0"}).context["refusal"]
    assert (list(book.columns()), book.cells("实验")) == (["实验"], [5, 6, 7])
    assert book.client.post(url, form | {"maximum-1": "5"})["Location"] == book.url("grid")
    assert [book.cells(title) for title in book.columns()] == [
        [9, 6, 7],
        [4, 3, "ungraded"],
        [88, "deferred", "ungraded"],
    ]


def test_scores_by_name_come_in_through_the_api(book, work):
    book.enrol("00125", name="学生乙")
    data = "姓名,考勤（10分）\n学生甲,9\n学生乙,8".encode()
    upload = book.api.upload(f"courses/{book.course.pk}/files/scores/", "考勤.csv", data)
    work()
    assert [one["name"] for one in book.api("get", f"uploads/{upload['id']}/")["scores"]["unmatched"]] == ["学生乙"]
    assert book.api("post", f"uploads/{upload['id']}/confirm/", {})["state"] == "done"
    assert (book.columns()["考勤"]["max_score"], book.cells("考勤")) == (10, [9, "ungraded", "ungraded"])

    other = book.api.upload(
        f"courses/{book.course.pk}/files/scores/", "考勤.csv", "姓名,考勤（5分）\n学生甲,5".encode()
    )
    work()
    assert "满分" in book.api("post", f"uploads/{other['id']}/confirm/", {"replacing": 1}, status=400)["detail"]
