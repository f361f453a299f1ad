from decimal import Decimal

import pytest
from django.urls import reverse

from grading_site.attempts.models import Answer, Attempt, KeptText
from grading_site.exams.questions import remove_question
from grading_site.grading.marking import NewMark, record_marks
from grading_site.grading.models import Mark, ReleasedScore
from grading_site.grading.release.actions import release_scores
from grading_site.grading.release.readiness import readiness
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.imports.models import Upload, UploadData
from grading_site.imports.responses import reading, storing
from grading_site.jobs.models import Job
from grading_site.jobs.tasks import run_job
from tests.cast import hand_in, make_exam
from tests.importing import stored

HEADER = ["学号", "题号", "答案", "教师评分"]


def mark_on_site(exam, points):
    answer = Answer.objects.get(question=exam.paper()[0])
    new = NewMark(answer_id=answer.pk, points=Decimal(points))
    record_marks(answer.question, [new], teacher=exam.course.teachers.get(), source=Mark.Source.SINGLE, saw_grade=True)


def test_imported_answers_are_submitted_marked_blind_and_graded(desk, exam, work):
    desk.upload("responses", exam, [HEADER, ["00123", 1, "吸收水分", 2], ["X9", 1, "固定植株", ""]])
    assert "1 student is not on the roster" in desk.text
    assert "absent, not as 0. 00124 学生乙" in desk.text
    assert not Attempt.objects.exists()

    desk.confirm()
    work()

    assert stored(exam) == [("00123", 1, "吸收水分", 2), ("X9", 1, "固定植株", None)]
    assert set(Attempt.objects.values_list("ending", flat=True)) == {"import"}
    assert list(Mark.objects.values_list("source", "saw_grade")) == [("import", False)]
    assert exam.course.students.get(number="X9").user is None
    assert with_scores(submitted_answers(text="固定植株")).get().score > 0
    assert not UploadData.objects.exclude(role="outcome").exists()


def test_closed_answers_take_the_sites_form_or_stay_as_written(desk, exam):
    rows = [["00123", "海豚", "c┋a", "×", "种皮；胚"], ["00124", "不知道", "蜜蜂", "对", "果皮、种皮、胚"]]
    desk.upload("responses", exam, [["学号", "第2题", "第3题", "第4题", "第5题"], *rows])
    assert "1 answer is not one of the choices" in desk.text
    desk.confirm()
    assert [row[2] for row in stored(exam)] == ["B", "AC", "false", "种皮\n胚", "不知道", "A", "true", "果皮、种皮、胚"]


def test_a_column_can_be_given_to_another_question_and_is_previewed_again(desk, exam):
    desk.upload("responses", exam, [["学号", "根的问题", "哪个是哺乳动物？"], ["00123", "吸收水分", "B"]])
    assert "“根的问题” matches no question" in desk.text

    desk.confirm({"column-0": "1", "column-1": ""})
    assert "吸收水分" in desk.text and not stored(exam)
    desk.confirm()

    assert stored(exam) == [("00123", 1, "吸收水分", None)]


def test_a_file_whose_columns_all_match_nothing_can_still_be_matched_by_hand(desk, exam):
    desk.upload("responses", exam, [["学号", "根的问题"], ["00123", "吸收水分"]]).confirm()
    assert "nothing to import" in desk.text
    desk.confirm({"column-0": "1"}).confirm()
    assert len(stored(exam)) == 1


@pytest.mark.parametrize(("choice", "left"), [({"strangers": "leave_out"}, []), ({"student-0": "leave_out"}, ["X2"])])
def test_students_not_on_the_roster_can_be_left_out(desk, exam, choice, left):
    desk.upload("responses", exam, [HEADER, ["X1", 1, "吸水", ""], ["X2", 1, "固定", ""]]).confirm(choice)
    assert [row[0] for row in stored(exam)] == left
    assert exam.course.students.count() == 2 + len(left)


@pytest.mark.parametrize(
    ("header", "student"), [(["学号"], ["123"]), (["姓名"], ["学生甲"]), (["学号", "姓名"], ["00123", "学生丙"])]
)
def test_a_student_written_differently_is_shown_and_matched(desk, exam, header, student):
    desk.upload("responses", exam, [[*header, "第1题"], [*student, "吸水"]])
    assert "Is 00123 学生甲 on the roster" in desk.text
    desk.confirm()
    assert stored(exam) == [("00123", 1, "吸水", None)]
    assert list(exam.course.students.values_list("name", flat=True)) == ["学生甲", "学生乙"]


def test_a_namesake_is_matched_only_on_request_and_after_a_new_preview(desk, exam):
    hand_in(exam, "00123", "自己写的")
    desk.upload("responses", exam, [["学号", "姓名", "第1题"], ["00999", "学生甲", "吸水"]])
    assert desk.fields()["student-0"] == ["add"]
    assert "students typed on this site" in desk.confirm({"student-0": "match"}).text


def test_answering_twice_is_reported(desk, exam):
    desk.upload("responses", exam, [HEADER, ["00123", 1, "先写的", ""], ["00123", 1, "后写的", ""]])
    assert "00123 answered more than once" in desk.text


@pytest.mark.parametrize(("choice", "attempts"), [({}, 1), ({"blank_papers_count": "on"}, 2)])
def test_a_row_of_blanks_is_an_absence_unless_the_teacher_says_otherwise(desk, exam, choice, attempts):
    desk.upload("responses", exam, [["学号", "第1题", "第2题"], ["00123", "", "B"], ["00124", "", "(空)"]])
    assert "only blanks, and counts as absent" in desk.text
    desk.confirm(choice)
    assert (exam.attempts.count(), len(stored(exam))) == (attempts, 2 * attempts)


def test_importing_again_touches_only_what_changed(desk, exam, work):
    rows = [["00123", 1, "吸水", 2], ["00124", 1, "固定", 2], ["00124", 2, "A", 0]]
    desk.upload("responses", exam, [HEADER, *rows]).confirm()
    work()
    rows[1][2], rows[2][3] = "固定植株", 1

    desk.upload("responses", exam, [HEADER, *rows])
    assert "replaced and graded again. 1" in desk.text and "Imported marks that will be replaced. 2" in desk.text
    desk.confirm()

    assert stored(exam) == [tuple(row) for row in rows]
    assert list(Answer.objects.order_by("pk").values_list("revision", "pending")) == [(1, False), (2, True), (1, False)]
    assert Mark.objects.count() == 5


@pytest.mark.parametrize(
    ("text", "choice", "result"),
    [
        ("文件里的", {}, ("自己写的", None)),
        ("文件里的", {"replace_typed": "on"}, ("文件里的", 4)),
        ("", {"replace_typed": "on"}, ("自己写的", 4)),
        ("", {"erase": "on"}, ("", 4)),
    ],
)
def test_what_a_student_typed_is_replaced_only_on_request_and_never_lost(desk, exam, text, choice, result):
    hand_in(exam, "00123", "自己写的")
    desk.upload("responses", exam, [HEADER, ["00123", 1, text, 4]])
    assert "自己写的" in desk.text
    desk.confirm(choice)
    assert stored(exam)[0][2:] == result
    assert "自己写的" in [result[0], *KeptText.objects.values_list("text", flat=True)]


@pytest.mark.parametrize(("choice", "points"), [({}, 5), ({"replace_marks": "on"}, 1)])
def test_a_mark_given_on_the_site_is_replaced_only_on_request(desk, exam, choice, points):
    hand_in(exam, "00123", "吸水")
    mark_on_site(exam, 5)
    assert "Marks given on this site" in desk.upload("responses", exam, [HEADER, ["00123", 1, "吸水", 1]]).text
    desk.confirm(choice)
    assert stored(exam)[0][3] == points


def test_a_mark_given_after_the_preview_is_kept_whatever_was_ticked(desk, exam):
    hand_in(exam, "00123", "吸水")
    desk.upload("responses", exam, [HEADER, ["00123", 1, "吸水", 1]])
    mark_on_site(exam, 5)
    assert "Kept as they were on the site: 1" in desk.confirm({"replace_marks": "on"}).text
    assert stored(exam)[0][3] == 5


@pytest.mark.parametrize("starts", ["before", "after"])
def test_a_student_who_is_writing_is_left_alone(desk, exam, starts):
    if starts == "after":
        desk.upload("responses", exam, [HEADER, ["00123", 1, "吸水", 1]])
    attempt = Attempt.objects.create(exam=exam, student=exam.course.students.first())
    if starts == "before":
        assert "still writing" in desk.upload("responses", exam, [HEADER, ["00123", 1, "吸水", 1]]).text
    desk.confirm()
    attempt.refresh_from_db()
    assert attempt.submitted_at is None and not Answer.objects.exists()


def test_a_late_paper_is_imported_after_release_and_waits_to_be_released(desk, cast, exam, work):
    hand_in(exam, "00124", "固定植株")
    work()
    release_scores(exam, teacher=cast.teacher, seen=readiness(exam).seen, accept_doubtful=True, close_exam=True)

    desk.upload("responses", exam, [HEADER, ["00123", 1, "吸水", 1]]).confirm()

    assert desk.url == reverse("release:release", args=[exam.pk])
    assert stored(exam)[0] == ("00123", 1, "吸水", 1)
    assert not ReleasedScore.objects.filter(answer__attempt__student__number="00123").exists()


def test_a_paper_that_changed_since_the_preview_needs_another(desk, exam):
    desk.upload("responses", exam, [["学号", "植物的根有哪些功能？", "蘑菇是植物。"], ["00123", "吸水", "错"]])
    remove_question(exam.paper()[0])
    assert "paper has changed" in desk.confirm().text
    desk.confirm({"again": ""}).confirm()
    assert stored(exam) == [("00123", 3, "false", None)]


def test_confirming_twice_imports_once(desk, exam):
    desk.upload("responses", exam, [HEADER, ["X1", 1, "吸水", 1]])
    url, fields = desk.url, desk.fields()
    for work in (False, True, True):
        desk.send(url, fields, work=work)
    assert (Answer.objects.count(), Mark.objects.count(), Job.objects.count()) == (1, 1, 2)


def test_exported_answers_and_marks_come_back_unchanged(desk, cast, exam):
    hand_in(exam, "00123", " =1+1\n第二行", "B", "AC", "false", "\n胚")
    mark_on_site(exam, "2.5")
    hand_in(exam, "202612345678901234", "007")
    exported, before = desk.download("export_responses", exam), stored(exam)

    assert "differs" not in desk.upload("responses", exam, *exported).text
    assert "answers: 0. Marks: 0." in desk.confirm().text
    other = make_exam(cast)
    desk.upload("responses", other, *exported).confirm()

    assert stored(exam) == stored(other) == before


class Killed(BaseException):
    """Nothing catches it, as nothing catches the end of a process."""


def fail_on_write(monkeypatch, number, error):
    write, calls = storing.Writer.write, iter(range(1, 1000))

    def failing(*arguments):
        write(*arguments)
        if next(calls) == number:
            raise error

    monkeypatch.setattr(storing.Writer, "write", failing)


CLASS = [[f"X{student}", question, "A", 1] for student in range(5) for question in (1, 2)]


@pytest.fixture
def large(monkeypatch):
    """Ten answers count as a large file, stored in six batches and as many steps."""
    monkeypatch.setattr(reading, "BATCH_ANSWERS", 2)
    monkeypatch.setattr("grading_site.jobs.steps.STEP_SECONDS", 0)
    for name, value in {"SMALL_FILE_ANSWERS": 2, "STUDENTS_A_WRITE": 3}.items():
        monkeypatch.setattr(storing, name, value)


def test_a_small_file_that_fails_leaves_nothing(desk, exam, monkeypatch):
    fail_on_write(monkeypatch, 2, OSError("disk full"))
    assert "Nothing from it was stored" in desk.upload("responses", exam, [HEADER, *CLASS]).confirm().text
    assert not Attempt.objects.exists() and exam.course.students.count() == 2


def test_a_large_file_shows_progress_and_is_finished_after_its_worker_dies(desk, exam, large, monkeypatch, jobs):
    fail_on_write(monkeypatch, 3, Killed())
    desk.upload("responses", exam, [HEADER, *CLASS]).confirm(work=False)
    with pytest.raises(Killed):
        jobs()
    assert "4 / 10" in desk.look().text
    assert desk.client.post(f"{desk.url}discard/").status_code == 409

    # Every step is delivered again, the finished ones too.
    Job.objects.update(claimed_by=None, state=Job.State.PENDING)
    for job in Job.objects.all():
        run_job(str(job.pk), job.step)
    jobs()

    assert stored(exam) == [tuple(row) for row in CLASS]
    assert Mark.objects.count() == 10 and Upload.objects.get().state == "done"
    assert "answers: 10. Marks: 10." in desk.look().text


def test_a_large_file_that_fails_says_how_far_it_came_and_can_be_finished(desk, exam, large, monkeypatch):
    fail_on_write(monkeypatch, 3, OSError("disk full"))
    assert "answers stored: 4" in desk.upload("responses", exam, [HEADER, *CLASS]).confirm().text
    desk.send(f"{desk.url}again/", {}).confirm()
    assert stored(exam) == [tuple(row) for row in CLASS] and Mark.objects.count() == 10
