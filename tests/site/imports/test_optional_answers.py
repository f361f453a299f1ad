"""Importing answers to a section that says "answer any k". The answers are model-written."""

from grading_site.grading.release.actions import release_scores
from grading_site.grading.release.readiness import readiness
from grading_site.imports.models import Upload
from tests.importing import stored
from tests.structured import make_structured_exam

HEADING = ["学号", "题号", "作答", "教师评分"]


def test_the_choice_follows_an_import_until_the_scores_are_released(cast, desk, work):
    exam = make_structured_exam(cast)
    rows = [["00123", "6", "", "0"], ["00123", "8", "", "3"], ["00124", "6", "运输无机盐", "3"]]
    desk.upload("responses", exam, [HEADING, *rows, ["00124", "8", "适宜的温度", "2"]]).confirm()
    counting = [("00123", 8, "", 3), ("00124", 6, "运输无机盐", 3)]
    assert stored(exam) == counting
    work()
    release_scores(exam, teacher=cast.teacher, seen=readiness(exam).seen, accept_doubtful=True)
    desk.upload("responses", exam, [HEADING, ["00123", "6", "参与光合作用", ""]])
    assert "This would change which answers of 00123" in desk.text
    assert "This would change which answers of 00123" in desk.confirm().text
    assert Upload.objects.latest("created_at").state == Upload.State.READY
    assert stored(exam) == counting
