"""Attainment as tables, for the workbook and the Word document."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from grading_site.accounts.classes import class_label
from grading_site.accounts.models import User
from grading_site.files.writing import Cell, Sheet, write_xlsx
from grading_site.reports import wording
from grading_site.reports.attainment import Attainment, AttainmentReport, TagAttainment
from grading_site.reports.totals import Status
from grading_site.rounding import round_half_up


def formula() -> str:
    return _(
        "Attainment = mean score ÷ points, over the questions with that tag. A question with several objectives, or "
        "several knowledge points, is shared equally among them. Only answers that count are used, of students whose "
        "papers are fully graded: absent and excused students are left out."
    )


def tag_table(heading: str, tags: Sequence[TagAttainment]) -> list[list[Cell]]:
    figures = _("Points"), _("Mean"), _("Attainment"), _("Students who reach it"), _("Expectation")
    rows: list[list[Cell]] = [[heading, _("Questions asked"), *figures]]
    for tag, group in ((each, each.overall) for each in tags):
        means = _figure(group.possible, 2), _figure(group.earned, 2), _figure(group.attainment)
        verdict = {True: _("Attained"), False: _("Not attained"), None: None}[group.met]
        rows.append([tag.label, _(", ").join(tag.questions), *means, f"{group.reached}/{group.n}", verdict])
    return rows


def class_table(summary: Attainment, tags: Sequence[TagAttainment]) -> list[list[Cell]]:
    rows: list[list[Cell]] = [[_("Class"), *(tag.label for tag in tags)]]
    for at, name in enumerate(summary.classes):
        rows.append([class_label(name), *(_figure(tag.by_class[at].attainment) for tag in tags)])
    return rows


def attainment_workbook(report: AttainmentReport, *, teacher: User) -> bytes:
    summary = report.summary()
    report.record_seen(teacher, report.students)
    tags = summary.objectives + summary.topics
    expected = _("The expected attainment is %(expected)s.") % {"expected": f"{summary.expected:.2f}"}
    note = f"{expected} {formula()}"
    if summary.ungraded:
        left_out = _("Papers left out, as they are not fully graded: %(count)s.") % {"count": summary.ungraded}
        note = f"{left_out} {note}"
    students: list[list[Cell]] = [[_("Student number"), _("Name"), _("Class"), *(tag.label for tag in tags)]]
    for each in report.students:
        missing = None if each.standing is Status.SCORED else str(each.standing.label)
        students.append([each.number, each.name, each.class_name, *(missing or _figure(one) for one in each.values)])
    kinds = {_("Course objectives"): summary.objectives, _("Knowledge points"): summary.topics}
    sheets = [Sheet(name, tag_table(name, own), note=note) for name, own in kinds.items() if own]
    sheets += [Sheet(_("By class"), class_table(summary, tags))] if summary.classes else []
    return write_xlsx([*sheets, Sheet(_("By student"), students)])


def _figure(value: float | None, places: int = 3) -> Cell:
    """The second rounding only pads it with zeros."""
    return str(wording.UNDEFINED) if value is None else round(round_half_up(value, places), places)
