import io
from decimal import Decimal

import pytest
from python_calamine import CalamineWorkbook

from grading_site.grading.marking import NewMark, Replaces, record_marks
from grading_site.grading.models import Mark


@pytest.fixture
def mark(cast):
    """`mark(attempt, points)` marks the first answer of the attempt; None withdraws the mark."""

    def give(attempt, points, source=Mark.Source.SINGLE, *, position=1, teacher=None, **more):
        answer = attempt.answers.get(question__position=position)
        points = None if points is None else Decimal(str(points))
        new = NewMark(answer_id=answer.pk, points=points, replaces=Replaces.ANY, **more)
        saw_grade = source not in (Mark.Source.CHECK, Mark.Source.IMPORT)
        record_marks(answer.question, [new], teacher=teacher or cast.teacher, source=source, saw_grade=saw_grade)
        return answer

    return give


@pytest.fixture
def sheets_of():
    """A downloaded workbook's rows, by sheet name."""

    def read(response):
        book = CalamineWorkbook.from_filelike(io.BytesIO(response.getvalue()))
        return {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}

    return read
