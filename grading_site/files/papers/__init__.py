"""Papers in every layout. Each layout's reader makes drafts, and `finishing` turns drafts into questions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.utils.translation import gettext as _

from grading_site.files.delimited import first_rows
from grading_site.files.documents import document_lines
from grading_site.files.grids import text_grids, workbook_grids
from grading_site.files.headings import count_known
from grading_site.files.kinds import Kind, kind_of
from grading_site.files.limits import check_paper_length
from grading_site.files.lines import FILE_NOTE, Line
from grading_site.files.markup import is_markup, parse_xml, root_name
from grading_site.files.papers import documents, gift, moodle, table
from grading_site.files.papers.drafts import DraftPaper
from grading_site.files.papers.finishing import finish
from grading_site.files.papers.sheet_pictures import sheet_pictures
from grading_site.files.values import BadFile, Correction, Paper
from grading_site.files.webpages import page_text
from grading_site.refusals import Refusal

# A document's lines, or the paper of a file whose format sets out its questions.
Document = list[Line] | Paper


def read_paper(
    data: bytes, name: str, *, answers: bytes | None = None, corrections: Sequence[Correction] = ()
) -> Paper:
    """The kind of file is told by its content. `name` is only for messages.

    A paper that is a document may have its `answers` in a second one, and `corrections` to how its lines are read.
    """
    paper = read_document(open_paper(data), None if answers is None else open_paper(answers), corrections)
    if not paper.questions:
        raise no_questions(name)
    return paper


def open_paper(data: bytes) -> Document:
    """The slow half of reading, which corrections do not change."""
    with _refusals_as_bad_files():
        content = _content(data)
        return content if isinstance(content, list) else finish(content)


def read_document(document: Document, answers: Document | None = None, corrections: Sequence[Correction] = ()) -> Paper:
    """It may find no question."""
    if isinstance(document, Paper) and answers is None:
        return document
    if isinstance(document, Paper) or isinstance(answers, Paper):
        raise BadFile(_("A paper and its answers can be two files only if both are documents, not tables."))
    with _refusals_as_bad_files():
        lines, key = ([line for line in each if line.style != FILE_NOTE] for each in (document, answers or []))
        draft = documents.read(lines, key, corrections)
        draft.notices.about_file(document + (answers or []))
        return finish(draft)


def no_questions(name: str) -> BadFile:
    message = _("No questions were found in %(file)s. Number them, or use the columns 题干, 参考答案 and 分值.")
    return BadFile(message % {"file": name})


@contextmanager
def _refusals_as_bad_files() -> Iterator[None]:
    """Rich text has limits of its own."""
    try:
        yield
    except Refusal as refusal:
        raise BadFile(str(refusal)) from refusal


def _content(data: bytes) -> list[Line] | DraftPaper:
    match kind_of(data):
        case Kind.WORKBOOK:
            draft = DraftPaper()
            return table.read(workbook_grids(data, draft.notices), draft, sheet_pictures(data, draft.notices))
        case Kind.TEXT if (questions := _set_out(page_text(data))) is not None:
            return questions
    return document_lines(data)


def _set_out(text: str) -> DraftPaper | None:
    """The questions of a text whose format sets them out, or None if it is a document."""
    if root_name(text) == "quiz":
        return moodle.read(parse_xml(text, long_texts=True))
    separator, rows = first_rows(text)
    if is_markup(text, "table|Worksheet") or table.header_of(rows):
        grids = text_grids(text)
        if any(table.header_of(grid.rows) for grid in grids):
            return table.read(grids, DraftPaper(), {})
    if root_name(text):
        return None
    if separator in ",;" and _is_other_table(rows):
        return DraftPaper()
    check_paper_length(text)
    return gift.read(text) if gift.is_gift(text) else None


def _is_other_table(rows: list[list[str]]) -> bool:
    """Such as a roster or the answers, whose rows would otherwise pass for numbered questions."""
    return len(rows) > 1 and any(count_known(row) > 1 for row in rows)
