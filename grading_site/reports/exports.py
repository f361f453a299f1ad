"""The reports as workbooks. A figure that is missing is a word, never 0."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from grading_site.accounts.classes import NO_CLASS, class_label, in_order
from grading_site.accounts.models import User
from grading_site.attempts.attendance import listed_students
from grading_site.exams.models import Exam, Question
from grading_site.exams.types import kind_of
from grading_site.files.writing import Cell, Sheet, write_xlsx
from grading_site.filters import points
from grading_site.reports import wording
from grading_site.reports.agreement import AgreementReport, Subgroup
from grading_site.reports.analysis import PaperAnalysis, QuestionAnalysis, Summary
from grading_site.reports.grade_sheet import Entry, StudentRow, cells_of, columns_of, record_rows_seen, student_rows
from grading_site.reports.totals import Status
from grading_site.rounding import round_half_up
from termsim_engine.learning.agreement import Agreement

Rows = Iterator[Sequence[Cell]]
# Each sheet is an open file while the workbook is written.
MAX_CLASS_SHEETS = 200


def grade_workbook(exam: Exam, *, teacher: User, class_name: str = "") -> bytes:
    """The first sheet is for the registrar, so it has the roster and nothing else. Each class has such a sheet too."""
    questions = list(exam.paper())
    rows = student_rows(exam, questions, listed_students(exam, class_name) if class_name else None)
    record_rows_seen(teacher, rows)
    width = 3 if any(row.class_name for row in rows) else 2
    student, columns = [_("Student number"), _("Name"), _("Class")][:width], columns_of(questions)
    maxima = [f"{_heading(each.label, subtotal=not each.question)} ({points(each.max_score)})" for each in columns]
    sides = [f"{_heading(each.full_label)} {side}" for each in questions for side in (_("Machine"), _("Teacher"))]

    def who(row: StudentRow) -> list[str]:
        return [row.number, row.name, row.class_name][:width]

    def results(name: str, listed: list[StudentRow]) -> Sheet:
        note = [pgettext("registrar", "Note")] if any(map(_note, listed)) else []
        header = [*student, pgettext("registrar", "Final score"), *note]
        return Sheet(name, [header, *([*who(row), _total(row), *_note(row)] for row in listed)])

    enrolled, by_class = [row for row in rows if row.on_roster], defaultdict(list)
    for row in enrolled:
        by_class[row.class_name or NO_CLASS].append(row)
    scores = ([*who(row), _total(row), *(_score(row, cell.entry) for cell in cells_of(row, columns))] for row in rows)
    both = ([*who(row), *(cell for entry in row.entries for cell in _sides(entry))] for row in rows)
    return write_xlsx(
        [
            results(_("Grade sheet"), enrolled),
            Sheet(_("By question"), [[*student, _("Total"), *maxima], *scores]),
            Sheet(_("Machine and teacher"), [[*student, *sides], *both]),
            *(
                results(class_label(name), by_class[name])
                for name in in_order(by_class)
                if 1 < len(by_class) <= MAX_CLASS_SHEETS
            ),
        ]
    )


def _heading(label: str, *, subtotal: bool = False) -> str:
    return (_("Q%(number)s subtotal") if subtotal else _("Q%(number)s")) % {"number": label}


def _note(row: StudentRow) -> list[str]:
    notes = [_("Late")] * row.late + [_("Some questions have no answer on record")] * row.incomplete
    return ["; ".join(notes)] if notes else []


def _total(row: StudentRow) -> Cell:
    return row.total if row.standing is Status.SCORED else str(row.standing.label)


def _score(row: StudentRow, entry: Entry | None) -> Cell:
    if entry is None:
        return None
    return entry.uncounted_label or str(row.standing.label) if entry.score is None else entry.score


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
            *([Sheet(_("By class"), _classes(analysis))] if analysis.classes else []),
        ]
    )


def _summary(analysis: PaperAnalysis) -> Rows:
    yield _("Figure"), _("Value")
    yield _("Maximum"), analysis.max_score
    yield _("Handed in"), analysis.submitted
    yield _("Absent"), analysis.absent
    if analysis.excused:
        yield _("Deferred or excused"), analysis.excused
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


def _classes(analysis: PaperAnalysis) -> Rows:
    counts = _("Handed in"), _("Absent"), _("Deferred or excused"), _("Not started"), _("Ungraded"), "n"
    figures = _("Mean"), _("Standard deviation"), _("Highest"), _("Lowest"), _("Pass rate"), _("Excellent rate")
    yield _("Class"), *counts, *figures, *(f"{_heading(each.label)} {_('Scoring rate')}" for each in analysis.questions)

    def row(name: str, of: Summary, rates: Iterable[float | None]) -> list[Cell]:
        fields = "mean", "deviation", "highest", "lowest", "pass_rate", "excellent_rate"
        counted = of.submitted, of.absent, of.excused, of.not_started, of.ungraded, of.totals.n if of.totals else 0
        return [name, *counted, *_figures(*(getattr(of.totals, field, None) for field in fields), *rates)]

    yield from (row(class_label(each.name), each, each.rates) for each in analysis.classes)
    yield row(_("All classes"), analysis, (each.difficulty for each in analysis.questions))


def _questions(analysis: PaperAnalysis) -> Rows:
    yield _("Question"), _("Type"), _("Prompt"), _("Maximum"), "n", _("Mean"), _("Difficulty"), _("Discrimination")
    for each in analysis.rows:
        about: list[Cell] = [_("Subtotal"), None]
        if isinstance(each, QuestionAnalysis):
            about = [str(Question.Type(each.type).label), each.prompt]
        yield each.label, *about, each.max_score, each.n, *_figures(each.mean, each.difficulty, each.discrimination)


def _options(analysis: PaperAnalysis) -> Rows:
    yield _("Question"), _("Option"), _("Text"), _("Right answer"), _("Number of students"), _("Share")
    for question in analysis.questions:
        for each in question.options:
            label = str(wording.OPTIONS.get(each.label, each.label))
            yield question.label, label, each.text, "✓" * each.right, each.count, *_figures(each.share)


def _missed_points(analysis: PaperAnalysis) -> Rows:
    yield _("Question"), _("Scoring point"), _("Answers examined"), _("Share lost")
    for question in analysis.questions:
        for each in question.missed_points:
            yield question.label, kind_of(question.type).readable_key_text(each.text), each.n, *_figures(each.share)


def _wrong_ideas(analysis: PaperAnalysis) -> Rows:
    yield _("Question"), _("Typical answer"), _("Number of students"), _("Mean")
    for question in analysis.questions:
        for each in question.wrong_ideas:
            yield question.label, each.example, each.size, *_figures(each.mean)


def agreement_workbook(report: AgreementReport) -> bytes:
    kinds = [([str(wording.KINDS[kind])], found) for kind, found in report.kinds.items()]
    kinds.append(([f"{wording.KINDS[report.kind]}: {_('Rubric only')}"], report.rubric_only))
    exams = {question.exam_id: question.exam for question in report.questions.values()}
    location = [_("Course"), _("Exam"), _("Question")]

    def named(subgroups: list[Subgroup]) -> list[tuple[list[str], Agreement]]:
        return [([subgroup.name], subgroup.agreement) for subgroup in subgroups]

    by_exam = [([exams[subgroup.id].course.name, subgroup.name], subgroup.agreement) for subgroup in report.by_exam]
    by_question = [(_location(report.questions[subgroup.id]), subgroup.agreement) for subgroup in report.by_question]
    return write_xlsx(
        [
            Sheet(_("Summary"), _agreements([_("Kind of mark")], kinds)),
            Sheet(_("By course"), _agreements(location[:1], named(report.by_course))),
            Sheet(_("By exam"), _agreements(location[:2], by_exam)),
            Sheet(_("By question"), _agreements(location, by_question)),
            Sheet(_("By teacher"), _agreements([_("Teacher")], named(report.by_teacher))),
            Sheet(str(wording.KINDS[report.kind]), _comparisons(report, location)),
        ]
    )


def _location(question: Question) -> list[str]:
    return [question.exam.course.name, question.exam.title, str(question)]


def _agreements(heading: list[str], rows: Iterable[tuple[list[str], Agreement]]) -> Rows:
    yield *heading, "n", "QWK", "r", _("Mean error"), _("Bias"), "SMD", _("Flags")
    for names, found in rows:
        flags = "; ".join(wording.WEAKNESSES[weakness] for weakness in found.weaknesses)
        figures = _figures(found.qwk, found.r, found.mae, found.bias, found.smd)
        yield *names, found.n, *figures, flags if found.can_be_judged else _("Too few to judge")


def _comparisons(report: AgreementReport, location: list[str]) -> Rows:
    teachers = {subgroup.id: subgroup.name for subgroup in report.by_teacher}
    figures = _("Maximum"), _("Teacher"), _("Machine"), _("Error"), _("Rubric only")
    yield *location, _("Student number"), _("Marked by"), *figures
    for each in report.comparisons():
        who = *_location(report.questions[each.question_id]), each.student_number, teachers.get(each.teacher_id)
        yield *who, each.max_score, each.teacher, each.machine, each.error, each.rubric_only
