"""A first draft of the analysis's text. It only restates figures: causes and remedies are for the teacher to write."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from django.utils.translation import gettext as _

from grading_site.files.notices import excerpt
from grading_site.filters import points
from grading_site.reports.analysis import PASS_PERCENT, PaperAnalysis, QuestionAnalysis, Totals
from grading_site.reports.analysis_form import GradeBand, SectionTotals
from grading_site.reports.attainment import Attainment, TagAttainment
from grading_site.reports.wording import UNDEFINED
from grading_site.rounding import round_half_up

POOR_DISCRIMINATION = 0.2
MOST_LISTED, MOST_EXPLAINED = 10, 3


def decimal(value: float | Decimal | None, places: int = 2) -> str:
    return str(UNDEFINED) if value is None else f"{round_half_up(value, places):.{places}f}"


def percent(share: float | Decimal | None) -> str:
    return str(UNDEFINED) if share is None else f"{round_half_up(share, 3):.1%}"


def draft(
    analysis: PaperAnalysis, bands: Sequence[GradeBand], sections: Sequence[SectionTotals], attainment: Attainment
) -> list[str]:
    """Paragraphs."""
    assert analysis.totals
    paragraphs = (
        _scores(analysis.totals, analysis.max_score, bands),
        _paper(analysis.totals, analysis.questions, sections),
        _weak_questions(analysis.questions),
        _attainment(attainment),
    )
    texts = (" ".join(sentences).replace("。 ", "。") for sentences in paragraphs)
    return list(filter(None, texts))


def _scores(totals: Totals, maximum: Decimal, bands: Sequence[GradeBand]) -> Iterator[str]:
    yield _(
        "Fully graded papers: %(n)d. Out of %(maximum)s, the mean is %(mean)s, the highest total %(highest)s "
        "and the lowest %(lowest)s, and the pass rate is %(rate)s."
    ) % {
        "n": totals.n,
        "maximum": points(maximum),
        "mean": decimal(totals.mean),
        "highest": points(totals.highest),
        "lowest": points(totals.lowest),
        "rate": percent(totals.pass_rate),
    }
    most = max(band.count for band in bands)
    largest = _listed(_noted(band.name, percent(most / totals.n)) for band in bands if band.count == most)
    yield _("The band with the most students: %(list)s.") % {"list": largest}


def _paper(totals: Totals, questions: Sequence[QuestionAnalysis], sections: Sequence[SectionTotals]) -> Iterator[str]:
    figures = {_("Difficulty"): totals.difficulty, _("Discrimination"): totals.discrimination}
    figures[_("Reliability")] = totals.reliability
    known = _listed(f"{name} {decimal(value)}" for name, value in figures.items() if value is not None)
    yield _("The whole paper: %(list)s.") % {"list": known}
    rates = {section.rate for section in sections}
    if len(rates) > 1:
        best, worst = (
            _listed(_noted(f"“{each.label}”", percent(rate)) for each in sections if each.rate == rate)
            for rate in (max(rates), min(rates))
        )
        yield _("The share of points earned is highest in %(best)s and lowest in %(worst)s.") % {
            "best": best,
            "worst": worst,
        }
    poor = [each for each in questions if each.discrimination is not None and each.discrimination < POOR_DISCRIMINATION]
    if poor:
        listed = _listed(_question(each) for each in poor)
        yield _("Discrimination is under %(edge)s on %(list)s.") % {"edge": POOR_DISCRIMINATION, "list": listed}


def _weak_questions(questions: Sequence[QuestionAnalysis]) -> Iterator[str]:
    edge = PASS_PERCENT / 100
    weak = [each for each in questions if each.difficulty is not None and round(each.difficulty, 9) < edge]
    if not weak:
        return
    weak.sort(key=lambda each: each.difficulty or 0)
    listed = _listed(_noted(_question(each), percent(each.difficulty)) for each in weak)
    yield _("Under %(edge)s of the points were earned on %(list)s.") % {"edge": f"{edge:.0%}", "list": listed}
    for question in weak[:MOST_EXPLAINED]:
        wrong = [option for option in question.options if option.text and option.count and not option.right]
        if option := max(wrong, key=lambda option: option.count, default=None):
            said = {"question": _question(question), "share": percent(option.share), "option": option.label}
            yield _("On %(question)s, %(share)s of students chose the wrong option %(option)s.") % said
        elif question.type == "open" and question.missed_points and not question.missed_points[0].sampled:
            point = question.missed_points[0]
            said = {"question": _question(question), "share": percent(point.share), "point": excerpt(point.text)}
            yield _("On %(question)s, %(share)s of the points for “%(point)s” were lost.") % said


def _attainment(attainment: Attainment) -> Iterator[str]:
    def those(tags: Sequence[TagAttainment], met: bool) -> str:
        return _listed(_noted(tag.label, decimal(tag.overall.attainment, 3)) for tag in tags if tag.overall.met is met)

    for sentence, listed in (
        (_("Objectives that reach the expected %(expected)s: %(list)s."), those(attainment.objectives, True)),
        (_("Objectives below the expected %(expected)s: %(list)s."), those(attainment.objectives, False)),
        (_("Knowledge points below the expected %(expected)s: %(list)s."), those(attainment.topics, False)),
    ):
        if listed:
            yield sentence % {"expected": decimal(attainment.expected), "list": listed}


def _question(question: QuestionAnalysis) -> str:
    return _("Q%(number)s") % {"number": question.label}


def _noted(name: str, figure: str) -> str:
    return _("%(name)s (%(figure)s)") % {"name": name, "figure": figure}


def _listed(names: Iterable[str]) -> str:
    every = list(names)
    shown = _(", ").join(every[:MOST_LISTED])
    return (
        shown
        if len(every) <= MOST_LISTED
        else _("%(list)s and others, %(count)d in all") % {"list": shown, "count": len(every)}
    )
