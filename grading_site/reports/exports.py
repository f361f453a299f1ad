"""The reports as workbooks. A figure that is missing is a word, never 0."""

from collections.abc import Iterable, Iterator, Sequence

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from grading_site.accounts.models import User
from grading_site.exams.models import Exam, Question
from grading_site.exams.readable import readable_key_text
from grading_site.files.writing import Cell, Sheet, write_xlsx
from grading_site.filters import points
from grading_site.reports import wording
from grading_site.reports.agreement import AgreementReport, Part
from grading_site.reports.analysis import PaperAnalysis
from grading_site.reports.grade_sheet import Entry, Standing, StudentRow, record_rows_seen, student_rows
from grading_site.rounding import round_half_up
from termsim_engine.learning.agreement import Agreement

Rows = Iterator[Sequence[Cell]]


def grade_workbook(exam: Exam, *, teacher: User) -> bytes:
    """The first sheet is for the registrar, so it has the roster and nothing else."""
    questions = list(exam.paper())
    rows = student_rows(exam, questions)
    record_rows_seen(teacher, rows)
    student, numbers = [_("Student number"), _("Name")], [_number(question.position) for question in questions]
    maxima = [f"{number} ({points(each.max_score)})" for number, each in zip(numbers, questions, strict=True)]
    sides = [f"{number} {side}" for number in numbers for side in (_("Machine"), _("Teacher"))]
    note = [pgettext("registrar", "Note")] if any(row.incomplete for row in rows) else []
    caveat = _("Some questions have no answer on record")
    results = ([row.number, row.name, _total(row), *[caveat] * row.incomplete] for row in rows if row.on_roster)
    scores = ([row.number, row.name, _total(row), *_scores(row)] for row in rows)
    both = ([row.number, row.name, *(cell for entry in row.entries for cell in _sides(entry))] for row in rows)
    return write_xlsx(
        [
            Sheet(_("Grade sheet"), [[*student, pgettext("registrar", "Final score"), *note], *results]),
            Sheet(_("By question"), [[*student, _("Total"), *maxima], *scores]),
            Sheet(_("Machine and teacher"), [[*student, *sides], *both]),
        ]
    )


def _number(position: int) -> str:
    return _("Q%(number)d") % {"number": position}


def _total(row: StudentRow) -> Cell:
    return row.total if row.standing is Standing.SCORED else str(row.standing.label)


def _scores(row: StudentRow) -> list[Cell]:
    word = str(row.standing.label)
    return [None if entry is None else word if entry.score is None else entry.score for entry in row.entries]


def _sides(entry: Entry | None) -> tuple[Cell, Cell]:
    return (entry.machine, entry.teacher) if entry else (None, None)


def _figures(*values: float | None) -> list[Cell]:
    return [str(wording.UNDEFINED) if value is None else round_half_up(value, 4) for value in values]


def analysis_workbook(analysis: PaperAnalysis) -> bytes:
    bands = analysis.totals.bands if analysis.totals else ()
    distribution: list[list[Cell]] = [[band.low, band.high, band.count, *_figures(band.share)] for band in bands]
    return write_xlsx(
        [
            Sheet(_("Summary"), _summary(analysis)),
            Sheet(_("Distribution"), [[_("At least"), _("Up to"), _("Number of students"), _("Share")], *distribution]),
            Sheet(_("By question"), _questions(analysis)),
            Sheet(_("Options chosen"), _options(analysis)),
            Sheet(_("Most missed points"), _missed_points(analysis)),
            Sheet(_("Common wrong ideas"), _wrong_ideas(analysis)),
        ]
    )


def _summary(analysis: PaperAnalysis) -> Rows:
    yield _("Figure"), _("Value")
    yield _("Maximum"), analysis.max_score
    yield _("Handed in"), analysis.submitted
    yield _("Absent"), analysis.absent
    if analysis.not_started:
        yield _("Not started"), analysis.not_started
    yield _("Ungraded"), analysis.ungraded
    if totals := analysis.totals:
        figures = {
            _("Mean"): totals.mean,
            _("Median"): totals.median,
            _("Standard deviation"): totals.deviation,
            _("Highest"): totals.highest,
            _("Lowest"): totals.lowest,
            _("Pass rate"): totals.pass_rate,
            _("Excellent rate"): totals.excellent_rate,
            _("Difficulty"): totals.difficulty,
            _("Discrimination"): totals.discrimination,
            _("Reliability"): totals.reliability,
        }
        yield from zip(figures, _figures(*figures.values()), strict=True)


def _questions(analysis: PaperAnalysis) -> Rows:
    yield _("Question"), _("Type"), _("Prompt"), _("Maximum"), "n", _("Mean"), _("Difficulty"), _("Discrimination")
    for each in analysis.questions:
        figures = _figures(each.mean, each.difficulty, each.discrimination)
        yield each.position, str(Question.Type(each.type).label), each.prompt, each.max_score, each.n, *figures


def _options(analysis: PaperAnalysis) -> Rows:
    yield _("Question"), _("Option"), _("Text"), _("Right answer"), _("Number of students"), _("Share")
    for question in analysis.questions:
        for each in question.options:
            label = str(wording.OPTIONS.get(each.label, each.label))
            yield question.position, label, each.text, "✓" * each.right, each.count, *_figures(each.share)


def _missed_points(analysis: PaperAnalysis) -> Rows:
    yield _("Question"), _("Scoring point"), _("Answers examined"), _("Share lost")
    for question in analysis.questions:
        for each in question.missed_points:
            yield question.position, readable_key_text(question.type, each.text), each.n, *_figures(each.share)


def _wrong_ideas(analysis: PaperAnalysis) -> Rows:
    yield _("Question"), _("Typical answer"), _("Number of students"), _("Mean")
    for question in analysis.questions:
        for each in question.wrong_ideas:
            yield question.position, each.example, each.size, *_figures(each.mean)


def agreement_workbook(report: AgreementReport) -> bytes:
    kinds = [([str(wording.KINDS[kind])], found) for kind, found in report.kinds.items()]
    kinds.append(([f"{wording.KINDS[report.kind]}: {_('Rubric only')}"], report.rubric_only))
    exams = {question.exam_id: question.exam for question in report.questions.values()}
    place = [_("Course"), _("Exam"), _("Question")]

    def named(parts: list[Part]) -> list[tuple[list[str], Agreement]]:
        return [([part.name], part.agreement) for part in parts]

    by_exam = [([exams[part.id].course.name, part.name], part.agreement) for part in report.by_exam]
    by_question = [(_place(report.questions[part.id]), part.agreement) for part in report.by_question]
    return write_xlsx(
        [
            Sheet(_("Summary"), _agreements([_("Kind of mark")], kinds)),
            Sheet(_("By course"), _agreements(place[:1], named(report.by_course))),
            Sheet(_("By exam"), _agreements(place[:2], by_exam)),
            Sheet(_("By question"), _agreements(place, by_question)),
            Sheet(_("By teacher"), _agreements([_("Teacher")], named(report.by_teacher))),
            Sheet(str(wording.KINDS[report.kind]), _comparisons(report, place)),
        ]
    )


def _place(question: Question) -> list[str]:
    return [question.exam.course.name, question.exam.title, str(question)]


def _agreements(heading: list[str], rows: Iterable[tuple[list[str], Agreement]]) -> Rows:
    yield *heading, "n", "QWK", "r", _("Mean error"), _("Bias"), "SMD", _("Flags")
    for names, found in rows:
        flags = "; ".join(wording.WEAKNESSES[weakness] for weakness in found.weaknesses)
        figures = _figures(found.qwk, found.r, found.mae, found.bias, found.smd)
        yield *names, found.n, *figures, flags if found.can_be_judged else _("Too few to judge")


def _comparisons(report: AgreementReport, place: list[str]) -> Rows:
    teachers = {part.id: part.name for part in report.by_teacher}
    figures = _("Maximum"), _("Teacher"), _("Machine"), _("Error"), _("Rubric only")
    yield *place, _("Student number"), _("Marked by"), *figures
    for each in report.comparisons():
        who = *_place(report.questions[each.question_id]), each.student_number, teachers.get(each.teacher_id)
        yield *who, each.max_score, each.teacher, each.machine, each.error, each.rubric_only
