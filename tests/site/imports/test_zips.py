"""Importing a zip of students' Word files. The answers are model-written."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from grading_site.attempts.actions import Edit, save_answers, start_attempt
from grading_site.attempts.models import Answer
from grading_site.attempts.monitoring import seats
from grading_site.attempts.returning import return_work
from grading_site.attempts.tries import late_students
from grading_site.grading.tries import Rule, choose_tries
from grading_site.imports.responses.writing import pictures_imported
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
    assert "not divided" in desk.confirm({field(desk, "divide-"): [""] * 5}).text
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


def start_writing(homework, cast, text):
    attempt = start_attempt(homework, student=cast.course.students.get(user=cast.student))
    save_answers(attempt, [Edit(question_id=homework.paper()[0].pk, text=text)])
    return attempt


def test_work_from_a_file_is_not_called_returned_for_a_draft_beside_it_and_can_be_returned(desk, cast):
    homework = make_exam(cast, homework=True)
    draft = start_writing(homework, cast, "写了一半")
    desk.upload("responses", homework, zipped({"学生甲.docx": docx("1. 吸收水分", *CLOSED)})).confirm()
    assert seats(homework)[0].presence == "done"
    assert return_work(homework, [draft.student_id]) == 1
    assert seats(homework)[0].presence == "returned"
    texts = Answer.objects.filter(question__position=1).order_by("attempt").values_list("text", flat=True)
    assert list(texts) == ["写了一半", "吸收水分", "吸收水分"]


def test_work_handed_in_after_the_preview_gets_nothing_from_the_file(desk, cast):
    homework = make_exam(cast, homework=True)
    desk.upload("responses", homework, zipped({"学生甲.docx": docx("1. 吸收水分", *CLOSED)}))
    save_answers(start_writing(homework, cast, "固定植株"), [], submit=True)
    assert "Kept as they were on the site: 5" in desk.confirm().text
    assert [row[2] for row in stored(homework)] == ["固定植株", "", "", "", ""]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("returned", [False, True])
def test_a_student_who_hands_in_while_a_zip_is_stored_makes_the_next_try(desk, cast, returned):
    def upload(first):
        return desk.upload("responses", homework, zipped({"学生甲.docx": docx(first, *CLOSED)}))

    def hand_in():
        with closing(connection):
            save_answers(draft, [], submit=True)

    def meanwhile(**_signal):
        if not handing_in:
            handing_in.append(thread.submit(hand_in))
        # SQLite lets no second writer begin.
        while connection.vendor == "postgresql" and not handing_in[0].done():
            with connection.cursor() as cursor:
                cursor.execute("SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))")
                if cursor.fetchone():
                    break

    homework, handing_in = make_exam(cast, homework=True, due_at=timezone.now() - timedelta(days=1)), []
    if returned:
        upload("1. 储存养料").confirm()
        return_work(homework, [homework.attempts.get().student_id])
    draft = start_writing(homework, cast, "固定植株")
    upload("1. 吸收水分")
    with ThreadPoolExecutor(1) as thread:
        pictures_imported.connect(meanwhile)
        desk.confirm()
        pictures_imported.disconnect(meanwhile)
    handing_in[0].result()
    choose_tries(homework, Rule.LATEST)
    assert (homework.attempts.get(), late_students(homework)) == (draft, set())
    assert Answer.objects.filter(text="吸收水分", attempt__set_aside=True).exists()
