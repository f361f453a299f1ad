"""Importing a zip of students' Word files. The answers are model-written."""

from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from grading_site.attempts.tries import late_students
from grading_site.scans.models import Clip
from tests.cast import add_picture, make_exam
from tests.files.making import DRAWING, docx, paragraph, png, zipped
from tests.importing import stored
from tests.releasing import answer_to, mark, release

CLOSED = ("2.B 3.AC 4.×", "5. 种皮；胚")


def field(desk, prefix):
    return next(name for name in desk.fields() if name.startswith(prefix))


def test_an_uploaded_paper_can_be_homework(desk, cast):
    desk.upload("paper", cast.course, "1. 植物的根有哪些功能？（6分）\n答案：吸收水分", "作业.txt").confirm(
        {"homework": "on"}
    )
    assert cast.course.exams.get().homework


def test_what_is_not_sure_waits_for_the_teacher_and_is_remembered(desk, cast):
    homework = make_exam(cast, homework=True, due_at=timezone.now() - timedelta(days=1))
    files = {"作业/00123-学生甲.docx": docx("1. 吸收水分", *CLOSED), "作业/新建文档.docx": docx("固定植株", "B")}
    desk.upload("responses", homework, archive := zipped(files, "gbk"), "作业.zip")
    assert "作业/新建文档.docx" in desk.text
    assert "Say first whose" in desk.confirm().text

    desk.confirm({field(desk, "owner-").replace("owner", "number"): "００１２４"})
    assert "not divided" in desk.confirm().text
    desk.confirm({field(desk, "divide-"): ["固定植株", "B", "", "", ""]})
    desk.confirm({"late": "on"})
    assert [row[2] for row in stored(homework)] == [
        "吸收水分",
        "B",
        "AC",
        "false",
        "种皮\n胚",
        "固定植株",
        "B",
        "",
        "",
        "",
    ]
    assert len(late_students(homework)) == 2

    desk.upload("responses", homework, archive, "作业.zip").confirm()
    assert "New or changed answers: 0" in desk.text


def test_a_picture_is_shown_to_the_teacher_and_never_scored_by_the_machine(desk, exam, work):
    add_picture(exam.paper()[0], png("blue"))

    def hand_in(first, picture):
        files = {
            "学生甲.docx": docx(paragraph("1. ", first, DRAWING), *CLOSED, image=picture),
            "学生乙.docx": docx(paragraph("1. 植物的根有哪些功能？", DRAWING), "固定植株", *CLOSED, image=png("blue")),
        }
        desk.upload("responses", exam, zipped(files), "作业.zip").confirm()
        work()

    hand_in("", png("red"))
    drawn, typed = (answer_to(attempt, 1) for attempt in exam.attempts.order_by("student__number"))
    assert (drawn.score, typed.text, typed.score > 0) == (None, "固定植株", True)
    assert (
        reverse("scans:clip", args=[Clip.objects.get().pk])
        in desk.client.get(reverse("grading:answer", args=[drawn.pk])).text
    )
    assert release(desk.client, exam).status_code == 400

    hand_in("吸收水分", png("blue"))
    assert answer_to(exam.attempts.get(student__number="00123"), 1).score > 0
    assert not Clip.objects.exists()


def test_a_changed_document_is_a_new_try_at_homework(desk, cast, work):
    homework = make_exam(cast, homework=True)

    def hand_in(*lines):
        desk.upload("responses", homework, zipped({"学生甲.docx": docx(paragraph("1. ", DRAWING), *lines)})).confirm()
        work()
        return homework.attempts.get()

    first = hand_in("2.A 3.AC 4.×", CLOSED[1])
    for position in (1, 2):
        mark(answer_to(first, position), 1, cast.teacher)
    second = hand_in(*CLOSED)
    assert [answer_to(second, position).teacher_points for position in (1, 2)] == [1, None]
    assert (answer_to(second, 2).score, first.answers.get(question__position=2).text) == (2, "A")
    assert hand_in(*CLOSED) == second != first


def test_a_file_that_cannot_be_read_is_left_for_the_teacher_to_mark(desk, exam, work):
    desk.upload("responses", exam, zipped({"学生甲.rar": b"Rar!", "杂项.txt": b"?"}), "作业.zip")
    desk.confirm({field(desk, "owner-"): "00123"}).confirm({"skip_files": "on"})
    work()
    assert [answer_to(exam.attempts.get(), position).score for position in range(1, 6)] == [None] * 5
