"""Tags, attainment, the Word form and the PDF of marked papers, on one small class that is worked by hand."""

import io
from decimal import Decimal
from zipfile import ZipFile

import docx
import pypdfium2 as pdfium
import pytest
from django.urls import reverse
from lxml import etree
from PIL import Image
from pypdf import PdfReader

from grading_site.attempts.excuses import set_excuse
from grading_site.exams.actions import copy_exam
from grading_site.exams.models import Exam, RubricVersion
from grading_site.exams.transfer import append_questions
from grading_site.files.values import PaperQuestion, Section
from grading_site.grading.models import SeenGrade
from grading_site.jobs.models import Job
from grading_site.jobs.tasks import run_job, take_step
from grading_site.scans import archive
from termsim_engine.scoring.rubric import QuestionType
from tests.api_client import Api
from tests.cast import add_picture, hand_in, make_exam
from tests.scanning import archive_of

REQUIRED, OPTIONAL = Section(heading="一、必做题（共10分）"), Section(heading="二、选做题", choose=1)
PAPER = [
    (REQUIRED, 4, "课程目标1", "栈"),
    (REQUIRED, 6, "1，目标2", "栈、队列"),
    (OPTIONAL, 10, "2", ""),
    (OPTIONAL, 10, "3", ""),
]
# Totals of 18 and 12 are exactly 90% and 60% of 20. 丁 has an answer with no score, and 戊 has left the course.
CLASS = {
    "丙": ("二班", [1, "0.5", 10, None]),
    "甲": ("一班", [4, 6, 8, None]),
    "乙": ("一班", [2, 3, None, 7]),
    "丁": ("二班", [4, "", 9, None]),
    "戊": ("一班", [0, 0, 0, None]),
}
MARKUP = '#read("data.json") <r>$x$</r> *甲*'
BLANK_LINES = "\n " * 100


@pytest.fixture
def teacher(cast, client_of):
    return client_of(cast.teacher)


@pytest.fixture
def exam(cast, teacher, mark):
    """Of the cast's two students, one is absent and one is excused."""
    exam = Exam.objects.create(course=cast.course, title="期末考试")
    questions = [
        PaperQuestion(type=QuestionType.OPEN, prompt=f"简述第{at}个概念。", max_score=Decimal(points), section=section)
        for at, (section, points, *_tags) in enumerate(PAPER, 1)
    ]
    added = zip(append_questions(exam, questions, author=cast.teacher), PAPER, strict=True)
    form = {f"{kind}-{one.pk}": tags[at] for one, tags in added for at, kind in ((2, "objectives"), (3, "topics"))}
    teacher.post(reverse("exams:tags", args=[exam.pk]), form)
    for name, (class_name, marks) in CLASS.items():
        attempt = hand_in(
            exam, name, *("" if points is None else f"{name}的回答{BLANK_LINES}{MARKUP}" for points in marks)
        )
        cast.course.students.filter(number=name).update(class_name=class_name, active=name != "戊")
        for position, points in enumerate(marks, 1):
            if points not in (None, ""):
                mark(attempt, points, position=position, comment=f"给{name}的评语")
    cast.course.students.filter(number__startswith="00").update(class_name="一班")
    set_excuse(exam, cast.course.students.get(number="00124"), kind="excused")
    return exam


def get(client, name, exam, **query):
    return client.get(reverse(name, args=[exam.pk]), query)


def tags_of(exam):
    return [(question.objectives, question.topics) for question in exam.paper()]


def test_tagging_changes_no_rubric_and_is_copied_and_suggested(cast, exam, teacher):
    assert tags_of(exam) == [(["1"], ["栈"]), (["1", "2"], ["栈", "队列"]), (["2"], []), (["3"], [])]
    assert RubricVersion.objects.filter(question__exam=exam).count() == len(PAPER)
    copy = copy_exam(exam, course=cast.course, title="补考", author=cast.teacher)
    assert tags_of(copy) == tags_of(exam)

    first, second, *_rest = copy.paper()
    url = reverse("exams:tags", args=[copy.pk])
    refused = teacher.post(url, {f"topics-{first.pk}": "排序（冒泡、选择）", f"topics-{second.pk}": "长" * 101})
    assert "Question 2 can have at most" in refused.text and "排序（冒泡、选择）" in refused.text
    assert tags_of(copy) == tags_of(exam)
    teacher.post(url, {f"topics-{first.pk}": "排序（冒泡、选择）", f"objectives-{first.pk}": "10 2"})
    assert tags_of(copy)[:2] == [(["10", "2"], ["排序（冒泡、选择）"]), tags_of(exam)[1]]
    assert get(teacher, "exams:tags", exam).context["suggestions"]["objectives"] == ["1", "2", "3", "10"]


def test_a_student_sees_no_tag(cast, exam, client_of):
    Exam.objects.update(published=True)
    attempt = Api(cast.student)("post", f"my/exams/{exam.pk}/start/")
    page = client_of(cast.student).get(reverse("attempts:sit", args=[exam.pk]))
    for shown in (str(attempt), page.text):
        assert "简述第2个概念" in shown and "队列" not in shown


def test_attainment_is_as_worked_by_hand(exam, teacher, sheets_of):
    page = get(teacher, "reports:attainment", exam)
    summary = page.context["summary"]
    # Question 2 gives half of its points to each tag. Objective 1 is out of 4 + 3, on which they have 7, 3.5 and 1.25.
    # Objective 2 is out of 13 for those who chose question 3, and out of 3 for 乙, who alone has objective 3.
    assert [
        (tag.overall.n, tag.overall.attainment, tag.overall.reached, tag.overall.met) for tag in summary.objectives
    ] == [
        (3, 11.75 / 21, 1, False),
        (3, (11 + 1.5 + 10.25) / 29, 2, True),
        (1, 0.7, 1, True),
    ]
    assert (summary.classes, summary.ungraded) == (("一班", "二班"), 1)
    by_class = [[group.attainment for group in tag.by_class] for tag in summary.objectives]
    assert by_class == [[10.5 / 14, 1.25 / 7], [12.5 / 16, 10.25 / 13], [0.7, None]]
    assert [(tag.label, tag.overall.attainment) for tag in summary.topics] == [("栈", 11.75 / 21), ("队列", 4.75 / 9)]

    students = {row[0]: row[3:] for row in sheets_of(get(teacher, "reports:attainment_export", exam))["By student"][1:]}
    assert students["甲"] == [1, 0.846, "undefined", 1, 1]
    assert [students[number][0] for number in ("00123", "00124", "丁")] == ["Absent", "Excused", "Ungraded"]
    assert "戊" not in students

    # 乙 has exactly half of objective 1, and the class exactly three quarters.
    for expected, reached, met in ((50, 2, True), (75, 1, True), (76, 1, False)):
        teacher.post(reverse("reports:attainment", args=[exam.pk]), {"expected": expected})
        own = get(teacher, "reports:attainment", exam, **{"class": "一班"}).context["summary"].objectives[0].overall
        assert (own.n, own.reached, own.met) == (2, reached, met)
    assert teacher.post(reverse("reports:attainment", args=[exam.pk]), {"expected": "0.6"}).status_code == 400


def test_the_api_tags_and_adds_up_a_whole_course(cast, exam, mark):
    api, quiz = Api(cast.teacher), Exam.objects.create(course=cast.course, title="测验")
    written = PaperQuestion(type=QuestionType.OPEN, prompt="什么是图？", max_score=Decimal(10))
    [question] = append_questions(quiz, [written], author=cast.teacher)
    body = {"questions": [{"question_id": question.pk, "objectives": ["目标3"]}]}
    api("patch", f"exams/{exam.pk}/tags/", body, status=404)
    api("patch", f"exams/{quiz.pk}/tags/", body, status=204)
    assert api("get", f"questions/{question.pk}/")["objectives"] == ["3"]
    mark(hand_in(quiz, "乙", "顶点"), 2)
    mark(hand_in(quiz, "00123", "顶点和边"), 9)
    api("patch", f"exams/{exam.pk}/attainment/", {"expected_percent": 65}, status=204)
    third = api("get", f"exams/{exam.pk}/attainment/?course=true")["objectives"][2]
    assert third["questions"] == ["期末考试 4", "测验 1"]
    assert (third["overall"]["attainment"], third["overall"]["met"]) == ((7 + 2 + 9) / 30, False)
    students = api("get", f"exams/{exam.pk}/attainment/students/?course=true")["results"]
    assert {each["number"]: each["values"][2] for each in students if each["values"][2]} == {"00123": 0.9, "乙": 0.45}


def test_grades_that_the_files_give_away_are_not_served_as_blind_checks(cast, teacher, work):
    exam = make_exam(cast)
    teacher.post(reverse("exams:tags", args=[exam.pk]), {f"objectives-{exam.paper()[0].pk}": "1"})
    answer = hand_in(exam, "00123", "吸收水分").answers.get(question__position=1)
    work()
    for fetch in (lambda: get(teacher, "reports:attainment_export", exam), lambda: archive_of(teacher, exam, work)):
        SeenGrade.objects.all().delete()
        fetch()
        assert list(SeenGrade.objects.values_list("teacher", "answer")) == [(cast.teacher.pk, answer.pk)]


def test_the_word_form_has_the_figures_and_says_that_grading_is_unfinished(cast, exam, teacher):
    Api(cast.teacher)(
        "patch",
        f"exams/{exam.pk}/tags/",
        {"questions": [{"question_id": exam.paper()[3].pk, "objectives": ["<r>&\x01</r>"]}]},
        204,
    )
    data = get(teacher, "reports:analysis_document", exam).getvalue()
    document = docx.Document(io.BytesIO(data))
    facts, _totals, bands, classes, sections, *_rest = (
        [[cell.text for cell in row.cells] for row in table.rows] for table in document.tables
    )
    assert (facts[4][3], facts[5][1], facts[5][3]) == ("6", "4", "1 / 1")
    assert bands[1][1:] == ["x≥18", "16≤x<18", "14≤x<16", "12≤x<14", "x<12"]
    assert bands[2][1:] == ["1", "0", "0", "1", "1"]
    assert [row[:3] for row in classes[1:]] == [["一班", "2", "15.00"], ["二班", "1", "11.50"]]
    assert sections[1:] == [
        ["一、必做题", "10", "5.50", "10", "1.5", "55.0%"],
        ["二、选做题", "10", "8.33", "10", "7", "83.3%"],
    ]
    text = "\n".join(paragraph.text for paragraph in document.paragraphs)
    assert "Grading is unfinished. Papers left out of the totals: 1." in text
    assert "the mean is 13.83, the highest total 18 and the lowest 11.5, and the pass rate is 66.7%" in text
    assert "Objectives below the expected 0.60: Objective 1 (0.560)." in text
    files = ZipFile(io.BytesIO(data))
    assert "word/stylesWithEffects.xml" not in files.namelist()
    assert (
        etree.fromstring(files.read("word/charts/chart1.xml")).xpath("//*[local-name()='v']/text()")[5:] == bands[2][1:]
    )
    assert "<r>&</r>" in etree.fromstring(files.read("word/charts/chart3.xml")).xpath("//text()")

    one_class = docx.Document(
        io.BytesIO(get(teacher, "reports:analysis_document", exam, **{"class": "一班"}).getvalue())
    )
    assert [cell.text for cell in one_class.tables[1].rows[1].cells][:2] == ["2", "15.00"]
    assert not any("unfinished" in paragraph.text for paragraph in one_class.paragraphs)


def test_the_excellent_rate_is_the_top_bands_share(exam, teacher, mark):
    mark(exam.attempts.get(student__number="甲"), "7.5", position=3)
    bands = docx.Document(io.BytesIO(get(teacher, "reports:analysis_document", exam).getvalue())).tables[2]
    assert [cell.text for cell in bands.rows[2].cells][1:3] == ["0", "1"]
    assert get(teacher, "reports:analysis", exam).context["analysis"].totals.excellent_rate == 0


def test_the_marked_papers_are_bound_by_class_in_steps_that_can_be_repeated(cast, exam, teacher, monkeypatch):
    monkeypatch.setattr(archive, "PAPERS_A_STEP", 3)
    Image.new("RGBA", (3200, 100)).save(wide := io.BytesIO(), "PNG")
    add_picture(exam.paper()[0], wide.getvalue())
    url = teacher.post(reverse("scans:start_archive", args=[exam.pk])).url
    job = Job.objects.get(function__endswith="bind_papers")
    assert teacher.get(f"{url}file/").status_code == 409
    for step, progress in enumerate(("3 / 4", "4 / 4", "Download the PDF")):
        take_step(Job.objects.get(pk=job.pk))
        run_job(str(job.pk), step)
        assert progress in teacher.get(url).text

    data = teacher.get(f"{url}file/").getvalue()
    assert [each.image.size for each in PdfReader(io.BytesIO(data), strict=True).pages[3].images] == [(1600, 50)]
    with pdfium.PdfDocument(data) as document:
        marks = [(each.level, each.get_title().strip(), each.get_dest().get_index()) for each in document.get_toc()]
        pages = ["".join(page.get_textpage().get_text_range().split()) for page in document]
    assert marks == [(0, "一班", 0), (1, "甲", 0), (1, "乙", 1), (0, "二班", 2), (1, "丙", 2), (1, "丁", 3)]
    assert len(pages) == 4
    for expected in (
        "Class:一班",
        "Score5712",
        "简述第4个概念",
        "乙的回答" + MARKUP.replace(" ", ""),
        "给乙的评语",
        "7/10",
    ):
        assert expected in pages[1]
    assert "Score–9Ungraded" in pages[3]

    api = Api(cast.teacher)
    started = api("post", f"exams/{exam.pk}/marked-papers/?class=二班", status=202)
    for step in range(2):
        run_job(started["id"], step)
    assert api("get", f"marked-papers/{started['id']}/")["result"] == 2
    assert len(PdfReader(io.BytesIO(api.client.get(f"/api/marked-papers/{started['id']}/file/").getvalue())).pages) == 2


def test_the_score_table_has_room_for_english_headings(cast, teacher, work):
    hand_in(exam := make_exam(cast), "00123")
    with pdfium.PdfDocument(archive_of(teacher, exam, work).getvalue()) as document:
        assert "Fill in the blanks" in " ".join(document[0].get_textpage().get_text_range().split())
