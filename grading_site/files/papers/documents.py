"""A paper that came as a document, which may be prose or hold a table of questions."""

from collections.abc import Sequence

from grading_site.files.limits import MAX_ANSWER_CHARS, MAX_PAPER_CHARS, MAX_PAPER_LINES, paper_too_long
from grading_site.files.lines import Line
from grading_site.files.papers import prose, table
from grading_site.files.papers.drafts import DraftPaper
from grading_site.files.papers.prose.numbers import sure_number_of
from grading_site.files.rows import Grid
from grading_site.files.values import Correction


def read(lines: list[Line], answers: Sequence[Line] = (), corrections: Sequence[Correction] = ()) -> DraftPaper:
    lines, answers = ([line for line in document if not line.is_empty] for document in (lines, answers))
    _check_size([*lines, *answers])
    rows = [line.cell_texts or [line.text] for line in lines]
    numbered = sum(1 for line in lines if not line.cells and sure_number_of(line.text))
    if answers or not table.header_of(rows) or numbered >= sum(1 for line in lines if line.cells):
        return prose.read(lines, answers, corrections)
    paper = table.read([Grid(rows)], DraftPaper(), {("", number): line for number, line in enumerate(lines, 1)})
    by_cell = {text: line for line in reversed(lines) for text in line.cell_texts}
    for draft in paper.questions:
        if draft.prompt and (row := by_cell.pop(draft.prompt, None)):
            draft.source.add(row)
    return paper


def _check_size(lines: list[Line]) -> None:
    lengths = [len(line.text) for line in lines]
    longest = max((len(text) for line in lines for text in line.cell_texts or [line.text]), default=0)
    if len(lines) > MAX_PAPER_LINES or sum(lengths) > MAX_PAPER_CHARS or longest > MAX_ANSWER_CHARS:
        raise paper_too_long()
