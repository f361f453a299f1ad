"""Setting a question again, and what it learns from last year's marks. The answers are model-written."""

from dataclasses import replace
from decimal import Decimal

import pytest
from django.urls import reverse

from grading_site.accounts.courses import create_course, remove_teacher, set_archived
from grading_site.accounts.rosters import set_enrolled
from grading_site.exams.actions import copy_exam, create_exam, delete_exam, restore_exam
from grading_site.exams.models import Question
from grading_site.exams.questions import add_question, revise_question
from grading_site.exams.reusing import reuse_questions
from grading_site.exams.transfer import append_questions, paper_values
from grading_site.files.specs import from_spec, to_spec
from grading_site.grading.marking import NewMark, record_marks
from grading_site.grading.models import Mark
from grading_site.grading.reuse import precedents
from grading_site.grading.rubrics.previews import preview_of, start_preview
from grading_site.grading.tasks import sweep
from grading_site.llm.models import Consent
from termsim_engine.scoring.rubric import Key, QuestionType, Rubric
from tests.api_client import Api
from tests.cast import PAPER, add_picture
from tests.files.making import paper_of
from tests.marking import Desk, add_colleague, scored, sit
from tests.releasing import mark, release
from tests.structured import make_structured_exam

# The teacher gives 3 of 6 for an idea that the rubric lacks.
LAST_YEAR = {
    "根能做成中药材": 3,
    "可以做成中药": 3,
    "山坡上的能做成中药材": 3,
    "开花结果": 0,
    "储存营养物质": 2,
    "": 0,
}
THIS_YEAR = ["根可以做成中药材", "能够储存营养物质"]


def new_exam(course, title="新试卷"):
    return create_exam(course, title=title)


def mark_all(exam, marks, teacher):
    answers = sit(exam, marks)
    given = [NewMark(answer_id=answer.pk, points=Decimal(marks[answer.text])) for answer in answers]
    record_marks(answers[0].question, given, teacher=teacher, source=Mark.Source.IMPORT, saw_grade=False)
    return answers


@pytest.fixture
def old(cast, work):
    """Last year's marked answers to the one question of an exam."""
    exam = new_exam(cast.course, "去年期末")
    add_question(exam, to_spec(PAPER[0][0], Decimal(6)), author=cast.teacher)
    answers = mark_all(exam, LAST_YEAR, cast.teacher)
    work()
    return answers


def again(exam, teacher):
    """The first question of a copy in a new course."""
    return copy_exam(exam, course=create_course("新学期", teacher=teacher), title="今年期末", author=teacher).paper()[0]


@pytest.fixture
def question(cast, old):
    return again(old[0].question.exam, cast.teacher)


def edit(question, **changes):
    question.refresh_from_db()
    rubric = question.rubric
    revise_question(question, replace(rubric.spec, **changes), author=rubric.author, based_on=rubric.number)


def weighted(question, *weights):
    (standard,) = question.rubric.spec.rubric.standard_answers
    points = tuple(replace(each, weight=Decimal(new)) for each, new in zip(standard.points, weights, strict=True))
    return Rubric(standard_answers=(replace(standard, points=points),))


def earlier(question, teacher, **used):
    reply = Api(teacher)("put" if used else "get", f"questions/{question.pk}/earlier-marks/", used or None)
    return reply["count"], reply["use"]


def is_taught(answer, work):
    work()
    return scored(answer).score >= answer.question.max_score / 3


def test_a_copy_starts_with_last_years_marks_and_shows_nothing_of_their_students(cast, old, question, client_of, work):
    colleague = cast.other_teacher
    question.exam.course.teachers.add(colleague)
    answer, _ = sit(question.exam, THIS_YEAR, start=101)
    assert is_taught(answer, work)
    client, api = client_of(colleague), Api(colleague)
    paper, status = client.get(reverse("exams:exam", args=[question.exam_id])), Desk(client, question).status()
    assert "Learns from 5 earlier marked answers" in paper.text
    assert "Earlier marked answers (5)" in status.text and "0 of 2 marked" in status.text
    pages = [paper, status, client.get(reverse("grading:answer", args=[answer.pk]))]
    assert not any(word in page.text for page in pages for word in ("山坡", "去年期末", cast.course.name))
    assert scored(answer).grade.moved_by == []
    assert api("get", f"exams/{question.exam_id}/earlier-questions/")["results"] == []
    api("post", f"exams/{question.exam_id}/earlier-questions/", {"question_ids": [old[0].question_id]}, status=400)


def test_precedents_follow_the_old_exam_its_marks_and_who_teaches_it(cast, old, question, work):
    answer, _ = sit(question.exam, THIS_YEAR)
    delete_exam(exam := old[0].question.exam)
    assert not is_taught(answer, work)
    restore_exam(exam)
    assert is_taught(answer, work)
    for enrolled, count in ((False, 4), (True, 5)):
        set_enrolled(old[0].attempt.student, enrolled)
        work()
        assert question.precedents.count() == count
    for each, points in zip(old, (None, 0, 0), strict=False):
        mark(each, points, cast.teacher)
    assert not is_taught(answer, work)
    assert question.precedents.count() == 4
    question.exam.course.teachers.add(colleague := add_colleague(cast))
    remove_teacher(question.exam.course, cast.teacher)
    work()
    assert not question.precedents.exists()
    assert earlier(question, colleague) == (4, "off")
    assert earlier(question, colleague, used=True) == (4, "on")
    remove_teacher(cast.course, colleague)
    work()
    assert not question.precedents.exists()


def test_a_released_exam_keeps_its_grades_whatever_happens_to_the_old_one(cast, old, question, client_of, work):
    answer, other = sit(question.exam, THIS_YEAR)
    work()
    release(client_of(cast.teacher), question.exam)
    delete_exam(old[0].question.exam)
    mark(other, 2, cast.teacher)
    work()
    assert scored(answer).machine_points >= 2
    Api(cast.teacher)("put", f"questions/{question.pk}/earlier-marks/", {"used": False}, status=400)


def test_marks_come_down_the_years_until_they_are_declined(cast, question, client_of, work, monkeypatch):
    monkeypatch.setattr(precedents, "MOST_PRECEDENTS", 3)
    marked = mark_all(question.exam, {"固定植株": 2}, cast.teacher)
    third = again(question.exam, cast.teacher)
    answer, _ = sit(third.exam, THIS_YEAR)
    assert is_taught(answer, work)
    assert earlier(third, cast.teacher) == (6, "on")
    assert third.precedents.count() == 3 and third.precedents.filter(mark__answer=marked[0]).exists()
    client_of(cast.teacher).post(reverse("grading:earlier_marks", args=[question.pk]))
    assert not is_taught(answer, work)
    assert [earlier(each, cast.teacher) for each in (question, third)] == [(5, "off"), (1, "on")]
    client_of(cast.teacher).post(reverse("grading:earlier_marks", args=[question.pk]), {"use": ""})
    assert is_taught(answer, work)


def test_a_question_typed_again_is_recognised_only_if_it_is_the_same_and_ones_own(cast, old, work):
    def typed(teacher=cast.teacher, points=6, **changes):
        exam = new_exam(teacher.courses.get())
        return add_question(exam, to_spec(replace(PAPER[0][0], **changes), Decimal(points)), author=teacher)

    same = typed(prompt=" 植物的根 有哪些功能?", points=12)
    answer, _ = sit(same.exam, THIS_YEAR)
    assert is_taught(answer, work)
    assert abs(scored(answer).score - 6) <= 1
    assert earlier(typed(cast.other_teacher), cast.other_teacher)[0] == 0
    add_picture(pictured := typed())
    for different in (typed(prompt="植物的茎有哪些功能？"), typed(reference="吸收水分"), pictured):
        assert earlier(different, cast.teacher)[1] != "on"


def test_questions_that_share_only_a_number_for_a_stem_keep_their_marks_apart(cast):
    def numbered(marks):
        spec = to_spec(replace(PAPER[0][0], prompt="第1题", reference=""))
        question = add_question(new_exam(cast.course), spec, author=cast.teacher)
        mark_all(question.exam, marks, cast.teacher)
        return question

    roots, poem = numbered({"吸水": 2}), numbered({"思乡": 2, "怀人": 1})
    assert [earlier(again(each.exam, cast.teacher), cast.teacher) for each in (roots, poem)] == [(1, "on"), (2, "on")]
    assert earlier(poem, cast.teacher) == (1, "unsure")
    edit(poem, rubric=to_spec(replace(PAPER[0][0], reference="思念故乡")).rubric)
    assert earlier(add_question(new_exam(cast.course), poem.rubric.spec, author=cast.teacher), cast.teacher) == (
        2,
        "on",
    )
    assert earlier(poem, cast.teacher, used=True) == (1, "on")


def test_a_file_uploaded_again_gets_back_its_teachers_edited_scoring_points_in_proportion(cast, old):
    def uploaded(teacher=cast.teacher, **changes):
        written = replace(PAPER[0][0], max_score=Decimal(12), **changes)
        return append_questions(new_exam(teacher.courses.get()), [written], author=teacher)[0]

    def weights(question):
        return [point.weight for point in question.rubric.spec.rubric.standard_answers[0].points]

    edit(original := old[0].question, rubric=weighted(original, 1, 1, 4))
    assert weights(uploaded(cast.other_teacher)) == weights(uploaded(prompt="根有什么用？")) == [4, 4, 4]
    spaced = uploaded(reference=(text := PAPER[0][0].reference.replace("；", "; ")))
    assert (weights(spaced), spaced.rubric.spec.rubric.standard_answers[0].text) == ([2, 2, 8], text)
    assert earlier(spaced, cast.teacher) == (5, "on")
    # An exported workbook has scoring points of its own.
    assert weights(uploaded(exact=replace(original.rubric.spec, rubric=weighted(original, 3, 2, 1)))) == [6, 4, 2]


def test_an_edit_before_the_exam_needs_the_teachers_word_and_one_after_it_is_a_correction(cast, question, work):
    edit(question, prompt="根有什么用？")
    answer, _ = sit(question.exam, THIS_YEAR)
    assert not is_taught(answer, work)
    assert earlier(question, cast.teacher) == (5, "unsure")
    assert earlier(question, cast.teacher, used=True) == (5, "on")
    edit(question, prompt="根有什么作用？")
    assert is_taught(answer, work)
    assert earlier(again(question.exam, cast.teacher), cast.teacher) == (5, "on")
    Consent.objects.create(exam=question.exam, url="http://localhost/v1", model="test", given_by=cast.teacher)
    assert not is_taught(answer, work)
    assert earlier(question, cast.teacher) == (5, "llm")


def test_an_edited_rubric_overrules_the_marks_that_it_departs_from_as_its_preview_says(cast, question, work):
    taught, stored = sit(question.exam, THIS_YEAR)
    work()
    rubric = weighted(question, 1, 1, 4)
    job = start_preview(question, replace(question.rubric.spec, rubric=rubric), teacher=cast.teacher, based_on=1)
    work()
    job.refresh_from_db()
    previewed = {each.pk: scored(each).score for each in (taught, stored)}
    previewed |= {move.answer_id: move.after for move in preview_of(job).moves}
    edit(question, rubric=rubric)
    assert is_taught(taught, work)
    assert scored(stored).score >= 4
    assert previewed == {each.pk: scored(each).score for each in (taught, stored)}


def test_earlier_questions_are_found_once_and_added_whole(cast, old, question, client_of):
    source, exam, client = make_structured_exam(cast), new_exam(question.exam.course), client_of(cast.teacher)
    part = source.paper().get(label="3（2）")
    picture = add_picture(part)
    Question.objects.filter(pk=part.pk).update(topics=["需求弹性"])
    set_archived(cast.course, True)
    url = reverse("grading:earlier_questions", args=[exam.pk])
    assert url in client.get(reverse("exams:exam", args=[exam.pk])).text

    def found(**query):
        return client.get(url, query).context["lines"]

    (root,) = found(q="功能 植物")
    assert (root.question, root.exams, root.marks) == (question, 2, 5)
    assert [line.question for line in found(q="功能", course_id=cast.course.pk)] == [old[0].question]
    for query, parts in (({"q": "笔记本"}, [3]), ({"q": "需求弹性"}, [3]), ({"type": "blank"}, [3, 2])):
        assert [len(line.parts) for line in found(**query)] == parts, query
    assert len(found(type="no such", course_id="x", page="y")) == 6
    picked = [part.pk, *(line.question.pk for line in found(q="鹳雀楼")), question.pk]
    for said in ("Added 4 questions", "Added 0 questions"):
        assert said in client.post(url, {"question": picked}, follow=True).text
    assert [each.label for each in exam.paper()] == ["1（1）", "1（2）", "1（3）", "2", "3", "4"]
    assert exam.materials.count() == 2 and exam.pictures.get().digest == picture.digest
    was, now = paper_values(source).questions, paper_values(exam).questions
    assert [replace(each, label="", section=None) for each in (*was[2:5], *was[:2])] == [
        replace(each, label="") for each in now[:5]
    ]
    assert earlier(exam.paper().last(), cast.teacher) == (5, "on")
    delete_exam(source)
    (line,) = Api(cast.teacher)("get", f"exams/{exam.pk}/earlier-questions/")["results"]
    assert (line["id"], line["marks"], line["in_paper"]) == (question.pk, 5, True)
    assert "no longer in your other exams" in client.post(url, {"question": [part.pk]}, follow=True).text


def test_an_earlier_question_goes_to_the_section_of_its_type(cast, exam):
    final = new_exam(cast.course)
    text = "一、单选题\n1. 水的沸点是（ ）\nA. 50度 B. 100度\n答案：B\n二、简答题\n2. 什么是蒸发？\n答案：液体变成气体"
    append_questions(final, paper_of(text).questions, author=cast.teacher)
    reuse_questions(final, [question.pk for question in exam.paper()[:2]], author=cast.teacher)
    placed = [(question.type, question.section.position) for question in final.paper()]
    assert placed == [("single", 1), ("single", 1), ("open", 2), ("open", 2)]


def test_a_blank_uploaded_again_gets_back_its_accepted_wordings_unless_its_key_was_rewritten(cast):
    def upload(key):
        blank = replace(to_spec(PAPER[0][0], Decimal(2)), type=QuestionType.BLANK, rubric=Rubric(), key=Key(text=key))
        return append_questions(new_exam(cast.course), [from_spec(blank)], author=cast.teacher)[0]

    edit(upload("叶绿体"), key=Key(text="叶绿体|叶绿粒"))
    assert [upload("叶绿体").rubric.spec.key.text for _ in range(2)] == ["叶绿体|叶绿粒"] * 2
    for rewritten in ("叶绿体|质体", "线粒体"):
        assert upload(rewritten).rubric.spec.key.text == rewritten


def test_precedents_wait_for_the_end_of_a_rush(old, question, work, monkeypatch):
    sit(question.exam, THIS_YEAR)
    work()
    delete_exam(old[0].question.exam)
    for enough_for_a_rush, kept in ((0, True), (1000, False)):
        monkeypatch.setattr("grading_site.attempts.rush.RUSH_ATTEMPTS", enough_for_a_rush)
        sweep()
        assert question.precedents.exists() == kept
