"""Files to read, made with other libraries than those that read them."""

import io
import zipfile
from xml.sax.saxutils import escape

import openpyxl
from PIL import Image

from grading_site.files.papers import read_paper

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    f'xmlns:r="{_OFFICE}/relationships" xmlns:m="{_OFFICE}/math" xmlns:a="urn:a" xmlns:mc="urn:mc"'
)
DRAWING = '<w:r><w:drawing><a:blip r:embed="image"/></w:drawing></w:r>'


def paper_of(source):
    return read_paper(source.encode() if isinstance(source, str) else source, "paper")


def png(colour="red", size=(8, 8)):
    Image.new("RGB", size, colour).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def table(text):
    """Rows on lines, cells between bars."""
    return [[cell or None for cell in line.strip().split("|")] for line in text.strip("\n").splitlines()]


def xlsx(sheets, *, merge=(), change=None):
    """`sheets` is rows, or rows by sheet name. `merge` and `change` apply to the first."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in (sheets if isinstance(sheets, dict) else {"Sheet1": sheets}).items():
        sheet = book.create_sheet(name)
        for row in table(rows) if isinstance(rows, str) else rows:
            sheet.append(row)
    for cells in merge:
        book.worksheets[0].merge_cells(cells)
    if change:
        change(book.worksheets[0])
    book.save(data := io.BytesIO())
    return data.getvalue()


def zipped(members, encoding=None):
    """With an `encoding`, the zip does not say how its names are written, as Windows and Macs do not."""

    class Unflagged(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(encoding), 0

    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr((Unflagged if encoding else zipfile.ZipInfo)(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def unzipped(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def run(text, formatting=""):
    return f"<w:r><w:rPr>{formatting}</w:rPr><w:t>{escape(text)}</w:t></w:r>"


def paragraph(*runs, listed=None):
    """`listed` is a list's id and level. Runs may be plain text."""
    numbering = '<w:numPr><w:ilvl w:val="{1}"/><w:numId w:val="{0}"/></w:numPr>'.format(*listed) if listed else ""
    content = "".join(each if each.startswith("<") else run(each) for each in runs)
    return f"<w:p><w:pPr>{numbering}</w:pPr>{content}</w:p>"


def word_table(*rows):
    cells = ("".join(f"<w:tc>{_blocks(cell.split('⏎'))}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def docx(*blocks, lists=(), image=None):
    """Blocks may be plain text. Each of `lists`, whose ids count from 1, is its levels' formats and patterns."""
    numbering = "".join(
        f'<w:abstractNum w:abstractNumId="{number}">{"".join(map(_level, range(9), levels))}</w:abstractNum>'
        f'<w:num w:numId="{number}"><w:abstractNumId w:val="{number}"/></w:num>'
        for number, levels in enumerate(lists, 1)
    )
    relations = "".join(
        f'<Relationship Id="{kind}" Type="{_OFFICE}/relationships/{kind}" Target="{target}"/>'
        for kind, target in (("numbering", "numbering.xml"), ("image", "media/image1.png"))
    )
    return zipped(
        {
            "word/document.xml": f"<w:document {_NAMESPACES}><w:body>{_blocks(blocks)}</w:body></w:document>",
            "word/numbering.xml": f"<w:numbering {_NAMESPACES}>{numbering}</w:numbering>",
            "word/_rels/document.xml.rels": f"<Relationships>{relations}</Relationships>",
            "word/media/image1.png": image or png(),
        }
    )


def _blocks(blocks):
    return "".join(block if block.startswith("<") else paragraph(block) for block in blocks)


def _level(depth, level):
    return f'<w:lvl w:ilvl="{depth}"><w:numFmt w:val="{level[0]}"/><w:lvlText w:val="{level[1]}"/></w:lvl>'
