"""A paper that came as a document, which may be prose or hold a table of questions."""

import re
from collections.abc import Sequence

from django.utils.translation import gettext as _

from grading_site.files.limits import MAX_ANSWER_CHARS, MAX_PAPER_CHARS, MAX_PAPER_LINES, paper_too_long
from grading_site.files.lines import LOST_NUMBER, Line
from grading_site.files.papers import prose, table
from grading_site.files.papers.drafts import DraftPaper
from grading_site.files.papers.prose.lost_numbers import restore_numbers
from grading_site.files.papers.prose.numbers import sure_number_of
from grading_site.files.rows import Grid
from grading_site.files.values import Correction, Picture
from grading_site.files.word.binary import read_binary

_MENTIONS_PICTURE = re.compile(r"[如下右左上附读看据]图|图[中示\d甲乙]|(?i:figure|diagram|picture)")


def read(lines: list[Line], answers: Sequence[Line] = (), corrections: Sequence[Correction] = ()) -> DraftPaper:
    lines = _within_limits([*lines, *answers])
    rows = [line.cell_texts or [line.text] for line in lines]
    numbered = sum(1 for line in lines if not line.cells and sure_number_of(line.text))
    if not table.header_of(rows) or numbered >= sum(1 for line in lines if line.cells):
        return prose.read(lines)
    paper = table.read([Grid(rows)], DraftPaper(), {("", number): line for number, line in enumerate(lines, 1)})
    by_cell = {text: line for line in reversed(lines) for text in line.cell_texts}
    for draft in paper.questions:
        if draft.prompt and (row := by_cell.pop(draft.prompt, None)):
            draft.source.add(row)
    return paper


def read_doc(data: bytes) -> DraftPaper:
    document = read_binary(data)
    lines = _within_limits(document.lines)
    has_lost_numbers = any(line.listing == LOST_NUMBER for line in lines)
    paper = read(restore_numbers(lines) if has_lost_numbers else lines)
    if has_lost_numbers:
        paper.notices.add(
            _("This .doc file's automatic numbers were guessed. If its questions are cut wrongly, save it as .docx.")
        )
    if document.has_objects:
        paper.notices.add(
            _("The formulas and objects in a .doc file cannot be read. Check each question that has one.")
        )
    if document.pictures:
        _place_pictures(document.pictures, paper)
    return paper


def _within_limits(lines: list[Line]) -> list[Line]:
    lines = [line for line in lines if not line.is_empty]
    lengths = [len(line.text) for line in lines]
    longest = max((len(text) for line in lines for text in line.cell_texts or [line.text]), default=0)
    if len(lines) > MAX_PAPER_LINES or sum(lengths) > MAX_PAPER_CHARS or longest > MAX_ANSWER_CHARS:
        raise paper_too_long()
    return lines


def _place_pictures(pictures: list[Picture | None], paper: DraftPaper) -> None:
    """In order, if there are as many pictures as questions that speak of one."""
    materials = ["", *(draft.material for draft in paper.questions)]
    wanting = [
        draft
        for draft, before in zip(paper.questions, materials, strict=False)
        if _MENTIONS_PICTURE.search(draft.prompt + ("" if draft.material == before else draft.material))
    ]
    if len(wanting) == len(pictures) and all(pictures):
        for draft, picture in zip(wanting, filter(None, pictures), strict=True):
            draft.pictures.append(picture)
            draft.doubts.append(_("It has a picture. Check that it belongs here."))
        return
    paper.notices.add(_("A .doc file does not say where its pictures stand. To keep them, save it as .docx."))
    for draft in wanting:
        draft.doubts.append(_("It has a picture that could not be read."))
