"""What must not slip out between the paper, the marks and the release."""

import io

from django.urls import reverse
from python_calamine import load_workbook

from grading_site.exams.questions import remove_question, restore_question
from tests.cast import hand_in
from tests.releasing import RIGHT, WEAK, answer_to, change_rubric, mark, release, result_page


def test_a_total_that_leaves_out_a_question_says_so_at_release_and_to_the_registrar(cast, exam, client_of, work):
    teacher, last = client_of(cast.teacher), exam.paper().last()
    hand_in(exam, "00123", *RIGHT)
    remove_question(last)
    hand_in(exam, "00124", *RIGHT)
    restore_question(last)
    work()
    assert "1 student has no answer on record" in teacher.get(reverse("release:release", args=[exam.pk])).text
    assert teacher.get(reverse("reports:grades", args=[exam.pk])).text.count("Incomplete") == 1
    workbook = teacher.get(reverse("reports:grades_export", args=[exam.pk])).getvalue()
    rows = load_workbook(io.BytesIO(workbook)).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[2:] for row in rows[1:]] == [[13, ""], [11, "Some questions have no answer on record"]]
    release(teacher, exam)
    result = result_page(client_of(cast.other_student), exam).context["result"]
    analysis = teacher.get(reverse("reports:analysis", args=[exam.pk])).context["analysis"]
    assert (result.total, result.max_score) == (analysis.totals.lowest, analysis.max_score) == (11, 13)


def test_a_mark_does_not_show_a_student_a_rubric_that_is_not_released(cast, exam, client_of, work):
    teacher, attempt = client_of(cast.teacher), hand_in(exam, "00123", *WEAK)
    work()
    release(teacher, exam)
    change_rubric(teacher, exam.paper()[0], work, s0_p1_text="支撑植物体")
    mark(answer_to(attempt, 1), "3", cast.teacher)
    shown = result_page(client_of(cast.student), exam)
    assert shown.context["result"].questions[0].points == 2
    assert "支撑植物体" not in shown.text
