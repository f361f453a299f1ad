"""Pages put together into papers."""

import base64
import zlib
from dataclasses import replace
from random import Random

import pytest

from grading_site.files.values import PaperQuestion
from grading_site.sheets.assembly import DoubtKind, Scan, answers_of, assemble
from grading_site.sheets.layout import plan_sheet
from grading_site.sheets.values import Choice, PageReading, Problem, Reason
from termsim_engine.scoring.rubric import QuestionType

QUESTIONS = [PaperQuestion(type=QuestionType.OPEN, prompt="")] * 2
ONE_SIDED, TWO_SIDED = (plan_sheet(QUESTIONS, digits=4, two_sided=two, lines={1: 20, 2: 20}) for two in (False, True))
ROSTER = [f"{number:04}" for number in range(1, 41)]


def page(writer, number, layout=ONE_SIDED, *, bubbled=None, answer="A"):
    """Each writer's ink lies in other places."""
    ink = base64.b64encode(zlib.compress(Random(f"{writer} {number}").randbytes(50))).decode()
    bubbled = (writer if bubbled is None else bubbled) if layout.pages[number - 1].digits else ""
    return PageReading(code=layout.code, page=number, number=bubbled, choices=(Choice(number, answer),), signature=ink)


def sort(readings, roster=ROSTER, decided=None, ignored=()):
    scans = [Scan(at, 0, each, (decided or {}).get(at), at in ignored) for at, each in enumerate(readings)]
    found = assemble(scans, [ONE_SIDED, TWO_SIDED], roster)
    return {paper.student: paper.pages for paper in found.papers}, [(d.kind, d.scans, d.student) for d in found.doubts]


def test_numbers_that_are_unknown_unreadable_or_doubled_are_asked_about():
    first_pages = [page("0001", 1), page("0002", 1, bubbled="0001"), page("0040", 1, bubbled="?040")]
    papers, doubts = sort([*first_pages, page("0005", 1, bubbled="7777"), page("0001", 2)])
    assert papers == {"0001": {2: 4}}
    assert doubts == [
        (DoubtKind.NO_NUMBER, (2,), "0040"),
        (DoubtKind.UNKNOWN_NUMBER, (3,), ""),
        (DoubtKind.DOUBLED_NUMBER, (0, 1), "0001"),
        (DoubtKind.MISSING_PAGE, (4,), "0001"),
    ]


def test_a_decided_page_stays_and_its_second_scan_follows_it():
    unread = page("0001", 1, bubbled="00?1")
    papers, doubts = sort(
        [unread, page("0001", 2), unread, page("0002", 2, bubbled="0001")], decided={0: "0001", 1: "0001"}
    )
    assert papers == {"0001": {1: 0, 2: 1}}
    assert doubts == [(DoubtKind.DOUBLED_NUMBER, (1, 3), "0001"), (DoubtKind.REPEATED, (2,), "0001")]


def test_a_roster_number_is_matched_by_its_digits_unless_two_share_them():
    roster = ["B2024-0017", "23", "A0005", "B0005"]
    papers, _ = sort([page(number, 1) for number in ("0017", "0023", "0005")], roster)
    assert set(papers) == {"B2024-0017", "23"}


def test_with_no_roster_a_number_that_is_short_of_a_digit_is_not_taken():
    assert set(sort([page(number, 1) for number in ("0017", "0023", "002")], None)[0]) == {"0017", "0023"}


def test_an_unanswered_paper_is_blank_and_a_missing_page_is_a_reason():
    scans = [Scan(number, 0, page("0001", number, answer="")) for number in (1, 2)]
    assert [paper.blank for paper in assemble(scans, [ONE_SIDED], ROSTER).papers] == [True]
    assert [paper.blank for paper in assemble(scans[:1], [ONE_SIDED], ROSTER).papers] == [False]
    assert answers_of(ONE_SIDED, {1: scans[0].reading}, {})[1].reasons == (Reason.MISSING_PAGE,)


def test_all_fronts_and_then_all_backs_are_not_paired():
    papers, doubts = sort([page(student, side, TWO_SIDED) for side in (1, 2) for student in ROSTER[:3]])
    assert all(list(pages) == [1] for pages in papers.values())
    assert [kind for kind, *_ in doubts].count(DoubtKind.UNCERTAIN_BACK) == 3


def test_the_back_of_an_ignored_or_unrecognised_front_joins_no_other_sheet():
    readings = [page(student, side, TWO_SIDED) for student in ROSTER[:3] for side in (1, 2)]
    readings[4] = PageReading(problem=Problem.UNRECOGNISED)
    papers, doubts = sort(readings, ignored={2})
    assert papers == {"0001": {1: 0, 2: 1}}
    assert [(kind, scans) for kind, scans, _ in doubts] == [("unrecognised", (4,)), ("uncertain_back", (5,))]
    assert sort(readings, decided={5: "0003"})[0]["0003"] == {2: 5}


@pytest.mark.parametrize("turned", [0, 0.03, 0.5])
def test_no_page_of_a_spoilt_pile_is_dropped_or_given_to_another_student(turned):
    for seed in range(150):
        random, pile = Random(seed), []
        for student in random.sample(ROSTER, random.choice([3, 30])):
            sides = [(student, page(student, side, TWO_SIDED)) for side in (1, 2)]
            pile += sides[:: -1 if random.random() < turned else 1] * random.choice([1] * 20 + [2])
        for at in random.sample(range(len(pile)), random.randint(0, 2)):
            pile[at] = pile[at][0], replace(pile[at][1], problem=Problem.UNRECOGNISED, code="", page=0, number="")
        if random.random() < 0.5:
            del pile[random.randrange(len(pile))]
        papers, doubts = sort([reading for _, reading in pile])
        placed = {at: student for student, pages in papers.items() for at in pages.values()}
        assert all(pile[at][0] == student for at, student in placed.items()), seed
        assert placed.keys() | {at for _, scans, _ in doubts for at in scans} == set(range(len(pile)))
