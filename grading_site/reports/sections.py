"""A paper's sections (大题), as the registrar's forms add them up."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from grading_site.exams.models import Question
from grading_site.grading.subtotals import CompoundQuestion
from grading_site.outline import total_points
from grading_site.reports.grade_sheet import StudentRow


def sections_of(questions: Sequence[Question]) -> list[CompoundQuestion]:
    """Each under its heading, less any note in brackets. Questions outside every section go together by type."""
    groups = defaultdict(list)
    for question in questions:
        groups[question.section or question.get_type_display()].append(question)
    return [
        CompoundQuestion(
            re.sub(r"(?<=..)[(（].*", "", str(name)).strip(), total_points(own), tuple(each.pk for each in own)
        )
        for name, own in groups.items()
    ]


def counted_scores(questions: Sequence[Question], row: StudentRow) -> dict[int, Decimal | None]:
    """A student's answers that count, by question."""
    entries = zip(questions, row.entries, strict=True)
    return {question.pk: entry.score for question, entry in entries if entry and not entry.uncounted}
