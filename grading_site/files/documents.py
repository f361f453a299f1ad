"""Any kind of document as lines."""

from grading_site.files.kinds import Kind, kind_of
from grading_site.files.lines import Line
from grading_site.files.markup import root_name
from grading_site.files.pdf import pdf_lines
from grading_site.files.pictures import Album
from grading_site.files.webpages import page_lines, page_text
from grading_site.files.word.binary import doc_lines
from grading_site.files.word.document import docx_lines, word_xml_lines


def document_lines(data: bytes) -> list[Line]:
    """For any file but a workbook."""
    match kind_of(data):
        case Kind.DOCX:
            return docx_lines(data)
        case Kind.DOC:
            return doc_lines(data)
        case Kind.PDF:
            return pdf_lines(data)
    if root_name(text := page_text(data)) in ("wordDocument", "package", "document"):
        return word_xml_lines(text)
    return page_lines(data, Album())
