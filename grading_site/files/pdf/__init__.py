"""A PDF's text layer as lines. A PDF holds only letters and strokes at positions, so the rest is worked out.

The package's other modules run in a process of their own, with no language set, so every message is worded here.
"""

from dataclasses import replace

import msgspec
from django.utils.translation import gettext as _

from grading_site.files.isolation import read_apart
from grading_site.files.limits import MAX_PDF_PAGES
from grading_site.files.lines import FILE_NOTE, Line
from grading_site.files.notices import left_out_doubt, redrawn_doubt
from grading_site.files.pdf.values import PdfText
from grading_site.files.pictures import Album
from grading_site.files.symbols import UNREAD, unread_doubt
from grading_site.files.values import BadFile


def pdf_lines(data: bytes) -> list[Line]:
    text = msgspec.convert(read_apart(data, "pdf"), PdfText)
    if text.pages > MAX_PDF_PAGES:
        raise BadFile(_("A PDF can have at most %(limit)d pages.") % {"limit": MAX_PDF_PAGES})
    words = "".join(each.line.text for each in text.paragraphs)
    if 2 * words.count(UNREAD) >= len(words) or len(text.scanned) == text.pages:
        message = _("This PDF is a scan, or holds no text that can be copied. Use the Word file, or paste the text.")
        raise BadFile(message)
    doubts = [_("Page %(page)d of the PDF is a scan, and was left out.") % {"page": page} for page in text.scanned]
    if text.is_recognised:
        doubts.append(_("This PDF is a scan whose text another program has guessed. Check it word by word."))
    lines, album = [Line("", doubts=[doubt], style=FILE_NOTE) for doubt in doubts], Album()
    for each in text.paragraphs:
        for picture in each.line.pictures:
            album.add(picture.data)
        found = {
            left_out_doubt(each.struck_out): each.struck_out,
            redrawn_doubt(): each.has_drawn_formula,
            unread_doubt(): UNREAD in each.line.text,
        }
        lines.append(replace(each.line, doubts=[doubt for doubt, applies in found.items() if applies]))
    return lines
