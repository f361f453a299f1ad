"""The paper analysis as the registrar's form (试卷分析): a Word document for the teacher to finish and sign."""

from collections import Counter
from collections.abc import Sequence

from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.accounts.classes import class_label, in_order
from grading_site.accounts.models import User
from grading_site.exams.models import Exam, Question
from grading_site.files.word_writing import WordDocument
from grading_site.files.writing import Cell
from grading_site.filters import points
from grading_site.refusals import Refusal
from grading_site.reports.analysis import PaperAnalysis, QuestionAnalysis, Totals, analyse_paper
from grading_site.reports.analysis_draft import decimal, draft, percent
from grading_site.reports.analysis_form import GradeBand, SectionTotals, grade_bands, section_totals
from grading_site.reports.attainment import Attainment, AttainmentReport
from grading_site.reports.attainment_tables import class_table, formula, tag_table
from grading_site.reports.totals import Status

BLANK_LINES = 4
OBJECTIVES_A_TABLE = 6
TAG_COLUMNS = 1.7, 2.6, 1, 1, 1, 1.3


def analysis_document(exam: Exam, *, class_name: str = "", teacher: User) -> bytes:
    analysis = analyse_paper(exam, teacher=teacher, class_name=class_name)
    report = AttainmentReport(exam.course, [exam], class_name)
    scored = [row for row in report.rows[0] if row.total is not None]
    if not (analysis.totals and scored):
        raise Refusal(_("No paper is fully graded yet, so there is nothing to analyse."))
    bands = grade_bands([row.total for row in scored if row.total is not None], analysis.max_score)
    sections, attainment = section_totals(exam.listed_questions, scored), report.summary()

    document = WordDocument(_("%(course)s: paper analysis") % {"course": exam.course.name}, author=str(teacher))
    _facts(document, exam, analysis, report)
    _scores(document, analysis.totals, bands)
    _classes(document, analysis)
    _questions(document, analysis, sections)
    _attainment(document, attainment)
    document.heading(_("Findings"))
    for paragraph in draft(analysis, bands, sections, attainment):
        document.paragraph(paragraph)
    for heading in (_("Problems in teaching and learning, and their causes"), _("Improvements")):
        document.heading(heading, 2)
        for _line in range(BLANK_LINES):
            document.paragraph()
    signers = _("Teacher's signature"), _("Head of department's signature"), _("Dean's signature")
    document.table([signers, ["\n\n"] * 3, [_("Date:") + "\u3000" * 8] * 3])
    return document.to_bytes()


def _facts(document: WordDocument, exam: Exam, analysis: PaperAnalysis, report: AttainmentReport) -> None:
    """What the site does not know is left for the teacher to fill in."""
    standings = Counter(student.standing for student in report.students)
    classes = in_order(student.class_name for student in report.students if student.class_name)
    day = timezone.localdate(exam.opens_at).isoformat() if exam.opens_at else None
    facts: list[list[Cell]] = [
        [_("Course"), exam.course.name, _("Exam"), exam.title],
        [_("School or department"), None, _("Year and term"), None],
        [
            _("Class"),
            _(", ").join(classes),
            _("Taught by"),
            _(", ").join(map(str, exam.course.teachers.order_by("pk"))),
        ],
        [_("Date of the exam"), day, _("Minutes allowed"), exam.time_limit],
        [_("Maximum"), points(analysis.max_score), _("Students expected"), len(report.students)],
        [_("Students who sat"), analysis.submitted, _("Absent / excused"), f"{analysis.absent} / {analysis.excused}"],
    ]
    document.table(facts, (1, 1.8, 1, 1.8), header=False)
    for count, warning in (
        (analysis.ungraded, _("Grading is unfinished. Papers left out of the totals: %(count)d.")),
        (standings[Status.SITTING] + analysis.not_started, _("Students who may still hand in: %(count)d.")),
        (analysis.partial, _("Papers with no answer on record to some questions, which add nothing: %(count)d.")),
    ):
        if count:
            document.paragraph(warning % {"count": count}, bold=True)
    if not exam.released_at:
        document.paragraph(_("The scores are not released, so these figures may still change."), bold=True)


def _figures(totals: Totals) -> dict[str, Cell]:
    return {
        _("Number of students"): totals.n,
        _("Mean"): decimal(totals.mean),
        _("Median"): points(totals.median),
        _("Standard deviation"): decimal(totals.deviation),
        _("Highest"): points(totals.highest),
        _("Lowest"): points(totals.lowest),
        _("Pass rate"): percent(totals.pass_rate),
    }


def _scores(document: WordDocument, totals: Totals, bands: Sequence[GradeBand]) -> None:
    document.heading(_("Distribution"))
    document.table([list(_figures(totals)), list(_figures(totals).values())])
    rows: list[list[Cell]] = [
        [_("Band"), *(band.name for band in bands)],
        [f"{_('Total')} x", *(band.edges for band in bands)],
        [_("Number of students"), *(band.count for band in bands)],
        [_("Share"), *(percent(band.count / totals.n) for band in bands)],
    ]
    document.table(rows, (0.8, 1, 1.5, 1.5, 1.5))
    document.chart(_("Students by total"), [(band.name, band.count) for band in bands], "0", are_shares=False)


def _classes(document: WordDocument, analysis: PaperAnalysis) -> None:
    if classes := [(class_label(each.name), _figures(each.totals)) for each in analysis.classes if each.totals]:
        document.heading(_("By class"))
        document.table([[_("Class"), *classes[0][1]], *([name, *own.values()] for name, own in classes)], (1.8,))


def _questions(document: WordDocument, analysis: PaperAnalysis, sections: Sequence[SectionTotals]) -> None:
    document.heading(_("By section"))
    rows: list[list[Cell]] = [[_("Section"), _("Maximum"), _("Mean"), _("Highest"), _("Lowest"), _("Share earned")]]
    for each in sections:
        spread = decimal(each.mean), points(each.highest), points(each.lowest)
        rows.append([each.label, points(each.max_score), *spread, percent(each.rate)])
    document.table(rows, (2.5,))
    document.heading(_("By question"))
    figures = _("Maximum"), _("Number of students"), _("Mean"), _("Difficulty"), _("Discrimination")
    rows = [[_("Question"), _("Type"), *figures]]
    for one in analysis.rows:
        kind = str(Question.Type(one.type).label) if isinstance(one, QuestionAnalysis) else _("Subtotal")
        shares = map(decimal, (one.mean, one.difficulty, one.discrimination))
        rows.append([one.label, kind, points(one.max_score), one.n, *shares])
    document.table(rows)
    document.paragraph(
        _(
            "Difficulty = mean ÷ maximum, so higher is easier. Discrimination = (mean of the top 27 in every 100 "
            "students − mean of the bottom 27) ÷ maximum."
        )
    )
    rates = [(each.label, each.difficulty) for each in analysis.questions if each.difficulty is not None]
    document.chart(_("Share of points earned, by question"), rates, "0%", are_shares=True)


def _attainment(document: WordDocument, attainment: Attainment) -> None:
    if not attainment.objectives + attainment.topics:
        return
    document.heading(_("Attainment"))
    expected = _("The expected attainment is %(expected)s.") % {"expected": decimal(attainment.expected)}
    document.paragraph(f"{formula()} {expected}".replace("。 ", "。"), keep_with_next=True)
    if objectives := attainment.objectives:
        document.table(tag_table(_("Course objectives"), objectives), TAG_COLUMNS)
        if attainment.untagged:
            document.paragraph(
                _("Questions with no objective: %(list)s.") % {"list": _(", ").join(attainment.untagged)}
            )
        for start in range(0, len(objectives) if attainment.classes else 0, OBJECTIVES_A_TABLE):
            document.table(class_table(attainment, objectives[start : start + OBJECTIVES_A_TABLE]))
        if values := [(each.label, value) for each in objectives if (value := each.overall.attainment) is not None]:
            document.chart(_("Attainment of the course objectives"), values, "0.000", are_shares=True)
    if attainment.topics:
        document.table(tag_table(_("Knowledge points"), attainment.topics), TAG_COLUMNS)
