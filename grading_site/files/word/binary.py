"""A binary .doc document, which is converted to .docx and then read like any other."""

from collections import defaultdict

from django.utils.translation import gettext as _

from grading_site.files.isolation import read_apart
from grading_site.files.lines import FILE_NOTE, TEXT_BOX, Line
from grading_site.files.word.document import docx_lines

_ENDING_CHARS = 8


def doc_lines(data: bytes) -> list[Line]:
    full, rough = (docx_lines(docx) if docx else [] for docx in read_apart(data, "doc"))
    lines = _with_text_boxes(full, rough) if full else rough
    if rough:
        doubt = _("This .doc file could be read only in part. Check its numbers and formulas, or save it as .docx.")
        return [Line("", doubts=[doubt], style=FILE_NOTE), *lines]
    return lines


def _with_text_boxes(full: list[Line], rough: list[Line]) -> list[Line]:
    """The text boxes that only the rough reading has, each after the line that it follows there."""
    known = {line.text for line in full}
    boxes: dict[str, list[Line]] = defaultdict(list)
    ending = ""
    for line in (line for line in rough if line.text.strip()):
        if line.style != TEXT_BOX:
            ending = _ending(line)
        elif line.text not in known:
            boxes[ending].append(line)
    placed = boxes.pop("", []) + [each for line in full for each in (line, *boxes.pop(_ending(line), []))]
    return placed + [line for unplaced in boxes.values() for line in unplaced]


def _ending(line: Line) -> str:
    """The two readings may number a line differently."""
    return line.text.strip().rpartition(" ")[2][-_ENDING_CHARS:]
