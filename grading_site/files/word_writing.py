"""Word documents to edit further: A4, with Chinese fonts, real headings and tables, and charts that Word can edit."""

import io
import re
from collections.abc import Sequence
from zipfile import ZipFile

import docx
import xlsxwriter
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import Part
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from grading_site.files.writing import Cell

MARGIN, WIDTH, CHART_HEIGHT = 25, 160, 62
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
        table.autofit = False
        for column, share in zip(table.columns, shares, strict=True):
            column.width = Mm(WIDTH * share / sum(shares))
        for at, values in enumerate(rows):
            row, is_header = table.add_row(), header and not at
            row._tr.get_or_add_trPr().extend(map(OxmlElement, ["w:cantSplit", "w:tblHeader"][: 1 + is_header]))
            for cell, value in zip(row.cells, values, strict=True):
                cell.vertical_alignment, paragraph = WD_CELL_VERTICAL_ALIGNMENT.CENTER, _centred(cell.paragraphs[0])
                paragraph.add_run(_text(value)).bold = is_header or None
                paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(2)
                paragraph.paragraph_format.keep_with_next = is_header or None
        self._document.add_paragraph().paragraph_format.space_after = 0

    def chart(self, title: str, columns: Sequence[tuple[str, float]], *, number_format: str, top: float | None) -> None:
        """A column chart, with its figures in a workbook behind it. Word reads the chart that XlsxWriter makes."""
        workbook = _charted(title, columns, number_format, top)
        package = self._document.part.package
        data = Part(package.next_partname("/word/embeddings/chart%d.xlsx"), CONTENT_TYPE.SML_SHEET, workbook, package)
        chart = Part(package.next_partname("/word/charts/chart%d.xml"), CONTENT_TYPE.DML_CHART, b"", package)
        link = f'<c:externalData r:id="{chart.relate_to(data, RELATIONSHIP_TYPE.PACKAGE)}"/>'
        xml = ZipFile(io.BytesIO(workbook)).read("xl/charts/chart1.xml")
        chart._blob = re.sub(b"<c:printSettings>.*</c:printSettings>", link.encode(), xml)
        number, relation = self._document.part.next_id, self._document.part.relate_to(chart, RELATIONSHIP_TYPE.CHART)
        drawing = f"""<w:drawing {nsdecls("w", "wp", "a", "c", "r")}><wp:inline>
            <wp:extent cx="{Mm(WIDTH)}" cy="{Mm(CHART_HEIGHT)}"/><wp:docPr id="{number}" name="Chart {number}"/>
            <a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart">
            <c:chart r:id="{relation}"/></a:graphicData></a:graphic></wp:inline></w:drawing>"""
        self._document.add_paragraph().add_run()._r.append(parse_xml(drawing))

    def to_bytes(self) -> bytes:
        self._document.save(output := io.BytesIO())
        return output.getvalue()


def _charted(title: str, columns: Sequence[tuple[str, float]], number_format: str, top: float | None) -> bytes:
    with xlsxwriter.Workbook(output := io.BytesIO(), {"in_memory": True}) as book:
        sheet, chart, font = book.add_worksheet(), book.add_chart({"type": "column"}), {"name": "宋体", "size": 9}
        for y, (label, value) in enumerate(columns):
            # XlsxWriter copies a string that looks like its own rich text into the file unescaped.
            sheet.write_string(y, 0, _text(label).replace("<r>", "＜r>"))
            sheet.write_number(y, 1, value)
        labels, values = ([sheet.name, 0, x, len(columns) - 1, x] for x in (0, 1))
        figures = {"value": len(columns) <= 20, "num_format": number_format, "font": font}
        chart.add_series(
            {"categories": labels, "values": values, "data_labels": figures, "fill": {"color": "#4f7f9f"}, "gap": 70}
        )
        chart.set_title({"name": title, "name_font": font | {"size": 10.5, "bold": False}})
        chart.set_legend({"none": True})
        chart.set_x_axis({"num_font": font})
        grid = {"visible": top is not None, "line": {"color": "#d9d9d9"}}
        axis = {"min": 0, "max": top, "visible": top is not None, "major_gridlines": grid}
        chart.set_y_axis(axis | {"num_font": font, "num_format": number_format})
        sheet.insert_chart(0, 3, chart)
    return output.getvalue()


def _centred(paragraph: Paragraph) -> Paragraph:
    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    return paragraph


def _text(value: Cell) -> str:
    return _NOT_IN_XML.sub("", "" if value is None else str(value))
