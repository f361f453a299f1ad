"""The workbooks that a release exported still import, with every text as it was."""

from pathlib import Path

from grading_site import richtext
from grading_site.files.papers import read_paper
from grading_site.files.responses import read_responses
from grading_site.files.rosters import read_roster
from grading_site.files.specs import reference_of, to_spec
from tests.upgrade.record import ANSWERS, QUESTIONS

RELEASE = Path(__file__).parent / "release-1"


def test_the_first_releases_workbooks_import_unchanged():
    paper = read_paper((RELEASE / "paper.xlsx").read_bytes(), "paper")
    responses = read_responses((RELEASE / "responses.xlsx").read_bytes(), "responses", paper.questions)
    roster = read_roster((RELEASE / "roster.xlsx").read_bytes(), "roster")

    specs = list(map(to_spec, paper.questions))
    assert [(one.type, one.prompt, list(one.options), reference_of(one), one.max_score) for one in specs] == [
        (one.get("type", "open"), one["prompt"], one.get("options", []), one["reference"], one["max_score"])
        for one in QUESTIONS
    ]
    assert "<math" not in specs[1].html.joined
    assert (paper.title, len(richtext.picture_digests(specs[1].html.prompt))) == ("期中测验", 2)
    assert [(one.student, one.text) for one in responses.answers] == [
        (number, text) for number, texts in ANSWERS.items() for text in texts
    ]
    assert [student.number for student in roster.students] == [*ANSWERS, "004"]
    assert not (paper.warnings or responses.warnings or roster.warnings)
