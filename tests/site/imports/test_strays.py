"""A mistyped student number is put right, and no text or mark is lost."""

from decimal import Decimal

import pytest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags

from grading_site.accounts.rosters import set_enrolled
from grading_site.attempts.attendance import listed_students
from grading_site.attempts.models import Answer, Attempt
from grading_site.exams.actions import create_exam
from grading_site.exams.models import Exam
from grading_site.grading.desk.serving import Queue, serve
from grading_site.grading.marking import NewMark, record_marks
from grading_site.grading.models import Mark, ReleasedScore
from grading_site.grading.progress import progress_by_question
from grading_site.grading.release.actions import release_scores
from grading_site.grading.release.readiness import readiness
from grading_site.imports.strays import move_paper
from tests.cast import hand_in
from tests.importing import stored

HEADER = ["学号", "姓名", "题号", "答案"]


def mark(number, points, position=1):
    answer = Answer.objects.get(attempt__student__number=number, question__position=position)
    teacher = answer.question.exam.course.teachers.get()
    new = NewMark(answer_id=answer.pk, points=Decimal(points))
    record_marks(answer.question, [new], teacher=teacher, source=Mark.Source.SINGLE, saw_grade=True)


def enrolled(exam):
    return sorted(exam.course.students.filter(active=True).values_list("number", flat=True))


def open_paper(desk, number, to=""):
    desk.url = reverse("imports:stray", args=[Attempt.with_set_aside.get(student__number=number).pk])
    desk.response = desk.client.get(desk.url, {"to": to})
    return desk


@pytest.mark.parametrize(("right", "name"), [("00123", "学生甲"), ("00125", "张伟"), ("00125", "")])
def test_a_corrected_file_moves_the_paper_with_its_marks(desk, exam, right, name):
    wrong = [HEADER, ["00l2x", name, 1, "吸水"], ["00124", "学生乙", 1, "固定"]]
    desk.upload("responses", exam, wrong).confirm()
    mark("00l2x", 3)

    assert "Corrected numbers 00l2x" in desk.upload("responses", exam, [HEADER, [right, *wrong[1][1:]], wrong[2]]).text
    desk.confirm()
    desk.upload("responses", exam, wrong).confirm()

    assert set(stored(exam)) == {(right, 1, "吸水", 3), ("00124", 1, "固定", None)}
    assert enrolled(exam) == sorted({"00123", "00124", right})


def test_a_namesake_with_the_same_answers_can_be_kept_apart(desk, exam):
    desk.upload("responses", exam, [HEADER, ["X1", "张伟", 2, "B"]]).confirm()
    desk.upload("responses", exam, [HEADER, ["X2", "张伟", 2, "B"]]).confirm({"move-0": "apart"}).confirm()
    assert [row[0] for row in stored(exam)] == ["X1", "X2"]


def test_a_namesake_in_another_class_is_not_taken_for_a_correction(desk, exam):
    desk.upload("responses", exam, [HEADER, ["X1", "张伟", 2, "B"]]).confirm()
    others = [["Y1", "张伟", 2, "B"], ["Y2", "李娜", 2, "A"], ["Y3", "王芳", 2, "B"]]
    desk.upload("responses", exam, [HEADER, *others]).confirm()
    assert len(stored(exam)) == 4


def test_a_slip_in_the_later_file_takes_no_paper_from_an_account(desk, exam):
    for number in ("00123", "00l23"):
        desk.upload("responses", exam, [HEADER, [number, "学生甲", 1, "吸水"]]).confirm()
    assert stored(exam) == [("00123", 1, "吸水", None)]


def test_the_preview_shows_corrected_names_and_rows_that_are_gone(desk, exam):
    rows = [["X1", "王小名", 1, "吸水"], ["X3", "刘洋", 2, "A"], ["X1", "王小名", 2, "B"], ["X2", "李娜", 1, "固定"]]
    desk.upload("responses", exam, [HEADER, *rows]).confirm()

    desk.upload("responses", exam, [HEADER, ["X1", "王小明", 1, "吸水"], rows[1]])

    for said in ("X1 王小明 Was 王小名", "no longer in the file. They are kept. 1", "move or delete it. X2 李娜"):
        assert said in desk.text
    desk.confirm()
    assert exam.course.students.get(number="X1").name == "王小明" and len(stored(exam)) == 4


def test_a_merge_shows_both_papers_and_keeps_what_it_does_not_take(desk, exam, work):
    rows = [["00l23", "学生甲", *answer] for answer in [(1, "吸水"), (2, "A"), (3, "AC"), (4, "对")]]
    desk.upload("responses", exam, [HEADER, *rows]).confirm()
    hand_in(exam, "00123", "吸水", "B", "", "false")
    mark("00l23", 3)
    work()
    everything = set(Answer.objects.values_list("pk", "text"))

    assert "Your mark: 3" in open_paper(desk, "00l23", to="00123").text
    desk.confirm({f"take-{exam.paper()[3].pk}": "stray"})
    work()

    assert [row[2:] for row in stored(exam)] == [("吸水", 3), ("B", None), ("AC", None), ("true", None), ("", None)]
    assert set(Answer.objects.values_list("pk", "text")) == everything
    assert enrolled(exam) == ["00123", "00124"]
    merged = stored(exam)
    desk.upload("responses", exam, [HEADER, *rows]).confirm()
    assert enrolled(exam) == ["00123", "00124"] and stored(exam) == merged


def test_a_deleted_paper_stays_deleted_and_can_be_moved_back(desk, exam):
    rows = [HEADER, ["00123", "", 1, "吸水"]]
    desk.upload("responses", exam, rows).confirm()
    mark("00123", 3)

    open_paper(desk, "00123").confirm({"delete": ""})
    desk.upload("responses", exam, rows).confirm()
    assert not stored(exam) and enrolled(exam) == ["00123", "00124"]
    assert [student.number for student in listed_students(exam)] == enrolled(exam)

    open_paper(desk, Attempt.with_set_aside.get().student.number, to="学生乙").confirm()
    assert stored(exam) == [("00124", 1, "吸水", 3)] and exam.course.students.count() == 2


def test_a_deleted_paper_is_neither_graded_nor_released(desk, cast, exam, work):
    hand_in(exam, "00123", "吸收水分", "B")
    hand_in(exam, "X1", "固定植株", "A")
    assert "Deleted" in open_paper(desk, "X1").confirm({"delete": "", "remove_student": "on"}).text
    work()

    release_scores(exam, teacher=cast.teacher, seen=readiness(exam).seen, accept_doubtful=True, close_exam=True)

    assert set(ReleasedScore.objects.values_list("answer__attempt__student__number", flat=True)) == {"00123"}
    shown = strip_tags(desk.client.get(reverse("reports:grades", args=[exam.pk])).text)
    assert "00123" in shown and "X1" not in shown


def test_a_paper_is_not_moved_to_nobody_over_a_sitting_or_after_release(desk, exam):
    hand_in(exam, "X1", "吸水")
    Attempt.objects.create(exam=exam, student=exam.course.students.first())
    assert "Nobody else on the roster" in open_paper(desk, "X1", to="X1").text
    assert "00123 学生甲 is still writing" in open_paper(desk, "X1", to="00123").confirm().text
    Exam.objects.update(released_at=timezone.now())
    assert "Withdraw them first" in open_paper(desk, "X1", to="00124").confirm().text
    assert {row[0] for row in stored(exam)} == {"X1"}


@pytest.mark.parametrize(
    ("typed", "number", "username", "said"),
    [
        ("００１２９", "00129", "00129", "signs in as 00129"),
        ("teacher", "teacher", "00123", "signs in as 00123"),
        ("00124", "00123", "00123", "belongs to 00124 学生乙"),
    ],
)
def test_a_number_is_corrected_with_its_account_if_it_is_free(desk, cast, typed, number, username, said):
    student = cast.student.roster_rows.get()
    assert said in desk.send(reverse("imports:renumber", args=[student.pk]), {"number": typed}).text
    student.refresh_from_db()
    assert (student.number, student.user.username) == (number, username)


def test_a_removed_students_paper_is_not_marked_or_released_until_they_are_back(cast, exam, work):
    stray = hand_in(exam, "X1", "大概是那个会游泳的", "A")
    kept = hand_in(exam, "00123", "吸收水分", "B")
    Attempt.objects.create(exam=exam, student=exam.course.students.create(number="X2", position=9, active=False))
    work()
    question, seen = exam.paper()[0], readiness(exam).seen
    set_enrolled(stray.student, False)

    assert readiness(exam).seen != seen
    assert progress_by_question(exam)[question.pk].total == 1
    mark("00123", 2)
    work()
    assert {serve(question, queue, teacher=cast.teacher).answer_id for queue in Queue} == {None}
    release_scores(exam, teacher=cast.teacher, seen=readiness(exam).seen, accept_doubtful=True, close_exam=True)
    assert set(ReleasedScore.objects.values_list("answer__attempt", flat=True)) == {kept.pk}
    assert readiness(exam).answers == 0

    set_enrolled(stray.student, True)
    assert readiness(exam).answers == stray.answers.count()


@pytest.mark.parametrize(("name", "scores", "excuses"), [("学生甲", {"90", "70"}, 1), ("张伟", {"70"}, 0)])
def test_a_removed_duplicate_row_hands_over_its_typed_scores_and_excuses(desk, exam, name, scores, excuses):
    desk.upload("responses", exam, [HEADER, ["X1", name, 1, "吸水"]]).confirm()
    stray, right = (exam.course.students.get(number=number) for number in ("X1", "00123"))
    first, second = (exam.course.columns.create(title=title) for title in ("实验", "考勤"))
    for student, column, text in ((stray, first, "90"), (stray, second, "80"), (right, second, "70")):
        student.typed_scores.create(column=column, text=text)
    stray.excuses.create(exam=create_exam(exam.course, title="期中"), kind="excused")

    move_paper(stray.attempts.get(), right, remove_student=True)

    assert {each.text for each in right.typed_scores.all()} == scores and right.excuses.count() == excuses
