"""A paper written as a document: headings, numbered questions, and answers wherever they stand.

Lines are cut into pieces (`cutting`), and each piece gets cues to its possible roles (`cues`). A reading takes a move
at each piece and is scored for how well the whole fits together (`moves`). The best one is found (`search`), and its
pieces are put together as questions (`assembly`).
"""

from collections.abc import Sequence
from dataclasses import replace

from grading_site.files.lines import Line
from grading_site.files.papers.corrections import rules_of
from grading_site.files.papers.drafts import DraftPaper
from grading_site.files.papers.prose.assembly import assemble
from grading_site.files.papers.prose.cues import spans_of
from grading_site.files.papers.prose.original import read_lines
from grading_site.files.papers.prose.search import best_reading
from grading_site.files.papers.prose.tidying import tidy_lines
from grading_site.files.values import Correction


def read(lines: Sequence[Line], answers: Sequence[Line] = (), corrections: Sequence[Correction] = ()) -> DraftPaper:
    own = tidy_lines(lines)
    numbered = [replace(line, place=place) for place, line in enumerate([*own, *tidy_lines(answers)])]
    spans = spans_of(numbered)
    by_piece = rules_of(corrections, [span.start for span in spans])
    rules = {span: by_piece[span.start] for span in spans if span.start in by_piece}
    steps = best_reading(spans, rules, answers_start=len(own))
    paper, positions = assemble(steps, rules)
    paper.lines = read_lines(steps, positions, {draft.start for draft in paper.questions}, answers_start=len(own))
    return paper
