"""Word documents to edit further: A4, with Chinese fonts, real headings and tables, and charts that Word can edit."""

import io
import re
from collections.abc import Sequence
from importlib.resources import files

import docx
from django.template import Context, Engine
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT, WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import Part
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from grading_site.files.writing import Cell, Sheet, write_xlsx

MARGIN, WIDTH, CHART_HEIGHT = 25, 160, 55
ROWS_KEPT_TOGETHER = 8
# Each style's Chinese font, size, and space before and after, in points.
_STYLES = {"Normal": ("宋体", 10.5, 0, 4), "Title": ("黑体", 18, 0, 12), "Heading 1": ("黑体", 12, 14, 6)}
_STYLES |= {"Heading 2": ("黑体", 10.5, 10, 4)}
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class WordDocument:
    def __init__(self, title: str, *, author: str) -> None:
        self._document = document = docx.Document()
        properties, section = document.core_properties, document.sections[0]
        properties.title, properties.author, properties.comments = _text(title)[:255], _text(author), ""
        section.page_width, section.page_height = Mm(210), Mm(297)
        section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(MARGIN)
        # The template keeps a second copy of its styles for Word 2010, which would no longer agree with these.
        [copy] = (key for key, link in document.part.rels.items() if link.reltype.endswith("/stylesWithEffects"))
        document.part.drop_rel(copy)
        for name, (font, size, before, after) in _STYLES.items():
            style = document.styles[name]
            # The template's theme fonts would override these, and it rules a line under the title.
            for unwanted in style.element.xpath(".//w:rFonts | .//w:pBdr"):
                unwanted.getparent().remove(unwanted)
            style.font.name, style.font.size, style.font.bold = "Times New Roman", Pt(size), False
            style.font.color.rgb = RGBColor(0, 0, 0)
            style.element.rPr.rFonts.set(qn("w:eastAsia"), font)
            style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(before), Pt(after)
        for language in document.styles.element.xpath(".//w:lang"):
            language.set(qn("w:eastAsia"), "zh-CN")
        number = f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
        _centred(section.footer.paragraphs[0])._p.append(parse_xml(number))
        _centred(document.add_heading(_text(title), 0))

    def heading(self, text: str, level: int = 1) -> None:
        self._document.add_heading(_text(text), level)

    def paragraph(self, text: str = "", *, bold: bool = False, keep_with_next: bool = False) -> None:
        paragraph = self._document.add_paragraph()
        paragraph.add_run(_text(text)).bold = bold or None
        paragraph.paragraph_format.keep_with_next = keep_with_next or None

    def table(self, rows: Sequence[Sequence[Cell]], shares: Sequence[float] = (), *, header: bool = True) -> None:
        """`shares` are the first columns' widths, where each of the others has 1. The header repeats on every page."""
        shares = [*shares, *[1] * (len(rows[0]) - len(shares))]
        table = self._document.add_table(0, len(shares), "Table Grid")
        table.autofit, table.alignment = False, WD_TABLE_ALIGNMENT.CENTER
        for column, share in zip(table.columns, shares, strict=True):
            column.width = Mm(WIDTH * share / sum(shares))
        for at, values in enumerate(rows):
            row, is_header = table.add_row(), header and not at
            row._tr.get_or_add_trPr().extend(map(OxmlElement, ["w:cantSplit", "w:tblHeader"][: 1 + is_header]))
            for cell, value in zip(row.cells, values, strict=True):
                cell.vertical_alignment, paragraph = WD_CELL_VERTICAL_ALIGNMENT.CENTER, _centred(cell.paragraphs[0])
                paragraph.add_run(_text(value)).bold = is_header or None
                paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(2)
                paragraph.paragraph_format.keep_with_next = is_header or at < len(rows) - 1 < ROWS_KEPT_TOGETHER
        self._document.add_paragraph().paragraph_format.space_after = 0

    def chart(self, title: str, columns: Sequence[tuple[str, float]], number_format: str, *, are_shares: bool) -> None:
        """A column chart, with its figures in a workbook behind it."""
        columns, package = [(_text(label), value) for label, value in columns], self._document.part.package
        workbook = write_xlsx([Sheet("Sheet1", [(None, title), *columns])])
        shown = {"title": title, "columns": columns, "number_format": number_format, "are_shares": are_shares}
        template = Engine().from_string(files(__package__).joinpath("word_chart.xml").read_text("utf-8"))
        xml = template.render(Context(shown, use_l10n=False)).encode()
        data = Part(package.next_partname("/word/embeddings/chart%d.xlsx"), CONTENT_TYPE.SML_SHEET, workbook, package)
        chart = Part(package.next_partname("/word/charts/chart%d.xml"), CONTENT_TYPE.DML_CHART, xml, package)
        chart.load_rel(RELATIONSHIP_TYPE.PACKAGE, data, "rId1")
        number, relation = self._document.part.next_id, self._document.part.relate_to(chart, RELATIONSHIP_TYPE.CHART)
        drawing = f"""<w:drawing {nsdecls("w", "wp", "a", "c", "r")}><wp:inline>
            <wp:extent cx="{Mm(WIDTH)}" cy="{Mm(CHART_HEIGHT)}"/><wp:docPr id="{number}" name="Chart {number}"/>
            <a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart">
            <c:chart r:id="{relation}"/></a:graphicData></a:graphic></wp:inline></w:drawing>"""
        self._document.add_paragraph().add_run()._r.append(parse_xml(drawing))

    def to_bytes(self) -> bytes:
        self._document.save(output := io.BytesIO())
        return output.getvalue()


def _centred(paragraph: Paragraph) -> Paragraph:
    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    return paragraph


def _text(value: Cell) -> str:
    return _NOT_IN_XML.sub("", "" if value is None else str(value))
