"""Repairing how a paper was read, on the page and through the API. The papers are model-written."""

import lxml.html
import pytest
from django.urls import reverse

from grading_site.exams.models import Exam
from grading_site.imports.models import Upload, UploadData
from grading_site.imports.paper_edits import paper_preview
from tests.api_client import Api
from tests.chat_server import chat_server
from tests.files.making import DRAWING, docx, paragraph, png
from tests.site.imports.test_papers import edit, paste
from tests.workers import work

# The lines are numbered from 0.
PAPER = """地理小测
一、单选题（每题2分）
1. 我国最长的河流是（ ）
A. 黄河 B. 长江 C. 珠江
2. 我国最大的岛屿是（ ）
A. 台湾岛 B. 海南岛 C. 崇明岛
二、简答题（每题6分）
3. 修建梯田有什么好处？
〔改编自期中试卷〕
4. 季风对农业有什么影响？
〔改编自期末试卷〕
"""
KEYS = """参考答案
1. B
2. A
3. 保持水土，增加耕地。
4. 雨热同期，利于作物生长。
"""
FAULTY = """<quiz>
<question type="multichoice"><questiontext><text>（ ）</text></questiontext>
<answer fraction="0"><text>黄河</text></answer><answer fraction="100"><text>长江</text></answer></question>
<question type="multichoice"><questiontext><text>最大的岛屿是（ ）</text></questiontext>
<answer fraction="100"><text>台湾岛</text></answer></question>
<question type="essay"><questiontext><text>梯田有什么好处？答案：保持水土</text></questiontext></question>
</quiz>"""


def command(desk, text, status=200, **typed):
    """As the page's script sends it. The page is then loaded afresh."""
    fields = desk.fields() | typed | {"command": text}
    response = desk.client.post(desk.url, fields, headers={"HX-Request": "true"})
    if response.status_code == 202:
        work()
        response = desk.client.get(desk.url, headers={"HX-Request": "true"})
    assert response.status_code == status, response.text
    desk.look()
    return response


def read():
    return [entry.question for entry in paper_preview(Upload.objects.get()).questions]


def stems():
    return [question.prompt for question in read()]


def test_lines_are_shown_beside_their_questions_and_each_question_says_how_sure_it_is(desk, cast):
    page = lxml.html.fromstring(paste(desk, cast.course, PAPER + KEYS).response.text)
    lines = [(line.findtext("small"), line.get("data-questions")) for line in page.xpath("//*[@data-line]")]
    assert [lines[at] for at in (2, 3, 13)] == [("1 Stem", "1"), ("Option", "1"), ("2 Answer", "2")]
    assert [card.get("data-start") for card in page.xpath("//article")] == ["2.0", "4.0", "7.0", "9.0"]
    assert desk.text.count("% sure") == 4


def test_a_repair_is_done_to_similar_lines_and_undone_one_step_at_a_time(desk, cast):
    paste(desk, cast.course, PAPER + KEYS)
    before = stems()
    assert "Do the same to 1 similar line" in command(desk, "stem 8").text
    assert ["改编" in stem for stem in stems()[2:]] == [True, False]
    command(desk, "repeat")
    assert ["改编" in stem for stem in stems()[2:]] == [True, True]

    command(desk, "undo")
    assert ["改编" in stem for stem in stems()[2:]] == [True, False]
    command(desk, "undo")
    assert stems() == before
    assert "nothing to undo" in command(desk, "undo", 400).text


def test_questions_are_split_and_joined_and_a_key_is_moved(desk, cast):
    paste(desk, cast.course, PAPER + KEYS)
    command(desk, "split 10")
    assert stems()[3:] == ["季风对农业有什么影响？", "〔改编自期末试卷〕"]
    command(desk, "join 10")
    assert len(stems()) == 4
    command(desk, "key 2.0 13")
    command(desk, "key 4.0 12")
    desk.confirm()
    assert [question.rubric.spec.key.text for question in Exam.objects.get().paper()[:2]] == ["A", "B"]
    assert not UploadData.objects.exists()


def test_other_lines_that_a_repair_changes_are_pointed_out(desk, cast):
    command(paste(desk, cast.course, PAPER + KEYS), "furniture 9")
    changed = lxml.html.fromstring(desk.response.text).find_class("is-changed")
    assert "15" in [line.get("data-line") for line in changed] and "other line" in desk.text


def test_edits_follow_their_question_through_later_readings(desk, cast):
    paste(desk, cast.course, PAPER + KEYS)
    edit(desk, "question-4", {"prompt": "季风有何影响？"})
    edit(desk, "section-3", {"heading": "二、问答题"})
    command(desk, "split 8", **{"points-4": "9", "leave-out-1": "on"})
    command(desk, "key 9.0 14")
    command(desk, "furniture 15")
    last = read()[4]
    assert (last.prompt, last.max_score, last.reference) == ("季风有何影响？", 9, "保持水土，增加耕地。")
    assert {question.section.heading for question in read()[2:]} == {"二、问答题"}
    assert "leave-out-1" in desk.fields()

    command(desk, "join 9")
    command(desk, "undo")
    assert read()[4] == last
    command(desk, "unedit 5")
    assert stems()[4].startswith("季风对农业")


def test_an_edit_wins_over_a_new_reading_of_the_same_text_and_says_so(desk, cast):
    edit(paste(desk, cast.course, PAPER + KEYS), "question-4", {"prompt": "季风有何影响？"})
    command(desk, "stem 10")
    assert stems()[3] == "季风有何影响？" and "Your edits were kept" in desk.text


def test_an_edited_section_or_material_outlasts_a_repair_of_its_text(desk, cast):
    paste(desk, cast.course, PAPER.replace("3. 修建", "山区坡陡。\n雨水集中。\n3. 修建") + KEYS)
    command(desk, "material 7 8")
    edit(desk, "material-3", {"html": "<p>山区坡度大。</p>"})
    edit(desk, "section-3", {"heading": "二、问答题"})
    command(desk, "instruction 7")
    assert (read()[2].section.heading, read()[2].material) == ("二、问答题", "<p>山区坡度大。</p>")
    assert "Your edits were kept" in desk.text

    command(desk, "furniture 6 7")
    assert {question.section.heading for question in read()} == {read()[0].section.heading} != {"二、问答题"}
    command(desk, "undo")
    command(desk, "unedit 3")
    assert "雨水集中" in read()[2].material and "Your edits were kept" not in desk.text


def test_a_repair_is_left_to_a_worker_and_nothing_is_imported_meanwhile(desk, cast):
    fields = paste(desk, cast.course, PAPER + KEYS).fields()
    desk.client.post(desk.url, fields | {"command": "split 8"}, headers={"HX-Request": "true"})
    desk.client.post(desk.url, fields)
    assert len(stems()) == 4 and not Exam.objects.exists()
    work()
    assert len(stems()) == 5


def test_a_page_from_before_a_repair_changes_and_imports_nothing(desk, cast):
    stale = paste(desk, cast.course, PAPER + KEYS).fields()
    command(desk, "split 8")
    assert "read again on another page" in desk.send(desk.url, stale | {"points-4": "9"}).text
    assert not Exam.objects.exists() and 9 not in [question.max_score for question in read()]


@pytest.mark.parametrize("text", ["stem", "stem 99", "stem 2.9", "key 3.0 12", "key 2 12", "repeat"])
def test_a_repair_that_names_nothing_is_refused(desk, cast, text):
    command(paste(desk, cast.course, PAPER + KEYS), text, 400)
    assert not paper_preview(Upload.objects.get()).repairs


def test_a_document_with_no_question_found_can_be_repaired(desk, cast):
    paste(desk, cast.course, "随堂小测\n地理")
    assert "No questions were found" in desk.text and "Keep at least one" in desk.confirm().text
    command(desk, "split 1")
    assert stems() == ["地理"]


def test_pictures_stay_in_their_questions_through_a_repair(desk, cast):
    lines = [paragraph("1.如图", DRAWING, "是什么？（2分）"), "答：方块", "2.什么是季风？（2分）", "答：风", "监考须知"]
    command(desk.upload("paper", cast.course, docx(*lines), "卷.docx"), "furniture 4")
    desk.confirm()
    [picture] = Exam.objects.get().pictures.all()
    assert bytes(picture.data) == png() and picture.digest in Exam.objects.get().paper()[0].prompt_html


def test_the_keys_come_in_a_second_file_with_the_paper_or_at_its_preview(desk, cast):
    files = {"file": desk.file(PAPER, "卷.txt"), "answers": desk.file(KEYS, "答案.txt")}
    desk.send(reverse("imports:paper", args=[cast.course.pk]), files)
    assert [question.reference for question in read()][:2] == ["B", "A"] and "卷.txt + 答案.txt" in desk.text
    command(desk, "furniture 8 12")

    desk.send(f"{desk.url}answers/", {"answers": desk.file(FAULTY, "题库.xml")})
    assert "only if both are documents" in desk.text and read()[1].reference == "A"
    desk.send(f"{desk.url}answers/", {"answers": desk.file(KEYS.replace("1. B", "1. C"), "新答案.txt")})
    assert (read()[0].reference, stems()[2]) == ("C", "修建梯田有什么好处？")


def test_no_missing_stem_or_options_and_no_shown_key_slips_through(desk, cast):
    desk.upload("paper", cast.course, FAULTY)
    assert "data-line" not in desk.response.text
    assert desk.confirm().response.status_code == 400
    assert all(said in desk.text for said in ("text was not found", "options were not found", "looks like a key"))

    edit(desk, "question-1", {"prompt": "最长的河流是（B）"})
    command(desk, "no_options 2")
    command(desk, "shown_key 3")
    assert desk.confirm().response.status_code == 400 and not Exam.objects.exists()
    edit(desk, "question-1", {"prompt": "最长的河流是（ ）"})
    edit(desk, "question-3", {"prompt": "梯田有什么好处？【答案】增加耕地"})
    assert desk.confirm().response.status_code == 400
    desk.confirm({"leave-out-3": "on"})
    assert Exam.objects.get().paper().count() == 2


def test_a_key_in_the_instructions_stops_the_import_too(desk, cast):
    paste(desk, cast.course, PAPER + KEYS).confirm({"instructions": "答案：1.B 2.A"})
    assert "looks like a key" in desk.text and not Exam.objects.exists()
    desk.confirm({"instructions": "闭卷。"})
    assert Exam.objects.get().instructions == "闭卷。"


def test_the_api_has_the_same_gate(cast, jobs):
    teacher = Api(cast.teacher)
    upload = teacher.upload(f"courses/{cast.course.pk}/files/paper/", "题库.xml", FAULTY.encode())
    jobs()
    path = f"uploads/{upload['id']}/"
    found = [[fault["kind"] for fault in each["faults"]] for each in teacher("get", path)["paper"]["questions"]]
    assert found == [["no_stem"], ["no_options"], ["shown_key"]]
    assert "no lines" in teacher("post", f"{path}undo/", status=400)["detail"]

    body = {"accept": [{"kind": "no_options"}, {"kind": "shown_key", "position": 3}]}
    assert "Question 1" in teacher("post", f"{path}confirm/", body, 400)["detail"]
    teacher("post", f"{path}confirm/", body | {"corrections": [{"position": 1, "prompt": "最长的是（B）"}]}, 400)
    teacher("post", f"{path}confirm/", body | {"corrections": [{"position": 1, "prompt": "最长的是（ ）"}]})


def test_the_api_makes_the_same_repairs(cast, jobs, desk):
    teacher = Api(cast.teacher)
    files = {"file": desk.file(PAPER), "answers": desk.file("1. A\n2. C")}
    path = "uploads/{id}/".format(**teacher.client.post(f"/api/courses/{cast.course.pk}/files/paper/", files).json())
    jobs()

    def questions(method, action="", body=None):
        teacher(method, path + action, body, 202 if action else 200)
        jobs()
        return [each["question"] for each in teacher("get", path)["paper"]["questions"]]

    assert questions("get")[1]["reference"] == "C"
    assert teacher.upload(f"{path}answers/", "答案.txt", KEYS.encode())["state"] == "reading"
    teacher("post", f"{path}confirm/", {}, 409)
    jobs()
    moved = {"corrections": [{"line": 13, "key_of": questions("get")[0]["start"]}, {"line": 12, "role": "furniture"}]}
    assert questions("post", "repair/", moved)[0]["reference"] == "A"
    assert questions("post", "undo/")[0]["reference"] == "B"
    assert len(questions("post", "repair/", {"corrections": [{"line": 8, "starts": True}]})) == 5
    assert len(questions("post", "repeat/")) == 6
    teacher("post", f"{path}ask-model/", status=400)


def test_the_language_model_assigns_roles_only_when_asked_and_the_teacher_outranks_it(desk, cast, settings):
    assert "language model" not in paste(desk, cast.course, PAPER + KEYS).text
    command(desk, "furniture 8")
    roles = ["instruction", "heading", *["stem", "option"] * 2, "heading", *["stem"] * 4, "heading"]
    ranges = [{"first": at, "last": at, "role": role} for at, role in enumerate(roles + ["answer"] * 4)]
    with chat_server(lambda data: {"ranges": ranges, "question_starts": [2, 4, 7, 9]}) as server:
        settings.LLM_ENDPOINT, told = server.endpoint, {"url": server.endpoint.url, "model": "small"}
        assert desk.client.post(f"{desk.url}model/", told | {"model": "an earlier one"}).status_code == 409
        assert "is sent to the model small at 127.0.0.1" in desk.look().text and not server.requests
        assert "is reading" in desk.send(f"{desk.url}model/", told, work=False).look().text
        work()
        assert ["改编" in stem for stem in stems()[2:]] == [False, True]
        assert "Undo the model's reading" in desk.look().text
        command(desk, "undo")
        before = read()

        server.reply = lambda data: {"ranges": ranges[:-1], "question_starts": []}
        desk.send(f"{desk.url}model/", told, work=False)
        work()
        assert "The preview is as it was" in desk.look().text and read() == before

        server.requests.clear()
        desk.send(f"{desk.url}model/", told, work=False).send(f"{desk.url}stop/", {}).confirm()
        work()
        assert Exam.objects.exists() and not server.requests
