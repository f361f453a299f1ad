"""Papers in every layout. Each layout's reader makes drafts, and `finishing` turns drafts into questions."""

from django.utils.translation import gettext as _

from grading_site.files.grids import first_rows, read_grids, text_grids
from grading_site.files.kinds import Kind, kind_of
from grading_site.files.markup import html_text, is_markup, parse_html, parse_xml
from grading_site.files.papers import gift, moodle, prose, table
from grading_site.files.papers.drafts import DraftPaper, Line
from grading_site.files.papers.finishing import finish
from grading_site.files.text import decode
from grading_site.files.values import BadFile, Paper


def read_paper(data: bytes, name: str) -> Paper:
    match kind_of(data):
        case Kind.WORKBOOK:
            draft = table.read(read_grids(data), data)
        case Kind.TEXT:
            draft = _read_text(decode(data))
        case kind:
            from grading_site.files.word.document import word_lines

            draft = prose.read(word_lines(data, kind))
            if kind is Kind.DOC:
                draft.notices.add(
                    _("Pictures and formulas are not read from a .doc file. To keep any, save it as .docx.")
                )
    if not draft.questions:
        message = _(
            "No questions were found in %(file)s. Number them, or use a table with the columns 题干, 参考答案 and 分值."
        )
        raise BadFile(message % {"file": name})
    return finish(draft)


def _read_text(text: str) -> DraftPaper:
    if is_markup(text, r"<quiz\b"):
        return moodle.read(parse_xml(text))
    if is_markup(text, r"<(table|(\w+:)?Worksheet)\b") or table.header_of(first_rows(text)[1]):
        grids = text_grids(text)
        if any(table.header_of(grid.rows) for grid in grids):
            return table.read(grids)
    if gift.is_gift(text):
        return gift.read(text)
    if is_markup(text, r"<(html|body|p|div)\b"):
        text = html_text(parse_html(text))
    return prose.read([Line(line) for line in text.splitlines()])
