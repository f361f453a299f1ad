import io
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image

from grading_site.files.documents import document_lines
from grading_site.files.lines import plain
from grading_site.files.rosters import read_roster
from grading_site.files.values import BadFile
from tests.files.making import paper_of, png
from tests.files.summaries import summary

# LibreOffice printed it on A3, with a header, page numbers and a seal line.
TWO_COLUMNS = (Path(__file__).with_name("saved") / "two-columns.pdf").read_bytes()
FONT = (
    "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
    "/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
)


def pdf(*texts, turn="1 0 0 1 0 0"):
    """One square page. Each text is its place, from the top left, and its words, at 10 points."""
    drawn = "".join(
        f"BT /F 10 Tf {x} {600 - y} Td <{words.encode('utf-16-be').hex()}> Tj ET\n" for x, y, words in texts
    )
    stream = f"{turn} cm\n{drawn}"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 600]/Contents 4 0 R/Resources<</Font<</F {FONT}>>>>>>",
        f"<</Length {len(stream)}>>stream\n{stream}endstream",
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def scan():
    Image.new("L", (100, 140), "grey").save(data := io.BytesIO(), "PDF")
    return data.getvalue()


def texts(data):
    return [" ".join(plain(line.text).split()) for line in document_lines(data) if line.text]


def test_a_paper_in_two_columns_reads_as_it_was_written():
    lines = [line for line in document_lines(TWO_COLUMNS) if not line.is_empty]
    read = [" ".join(plain(line.text).split()) for line in lines]

    assert read[:3] == ["八年级物理期末试卷", "一、选择题（每题2分）", "1．10²个H₂O分子有多少个氧原子（ ）"]
    assert read[8:13] == [
        "3．比1/3大的数是（ ）",
        "",
        "A．(a+b)/2 B．6√2",
        "二、填空题（每空1分）",
        "4．水由______和______元素组成。",
    ]
    # Each long question and each answer is one line, across columns and pages.
    assert [text.partition("某")[0] for text in read[15:47:2]] == [f"{number}．" for number in range(6, 22)]
    assert read[47:] == ["参考答案", "题号 1 2 3", "答案 B A B", "4．氢；氧"]
    assert lines[-2].cell_texts == ["答案", "B", "A", "B"]
    assert [at for at, line in enumerate(lines) if line.pictures] == [5, 9]
    assert Image.open(io.BytesIO(lines[5].pictures[0].data)).convert("RGB").getpixel((30, 30)) == (255, 0, 0)
    assert (lines[0].centred, lines[13].coloured, len(lines[12].doubts)) == (True, "重点红字", 1)


@pytest.mark.parametrize("turn", ["1 0 0 1 0 0", "0 1 -1 0 600 0", "0 -1 1 0 0 600"])
def test_options_side_by_side_are_not_columns_however_the_page_is_turned(turn):
    rows = [
        (80, 100, "1．哪个是哺乳动物？"),
        (80, 115, "A．鲸"),
        (300, 115, "B．鲨"),
        (80, 130, "C．鲤"),
        (300, 130, "D．鲈"),
    ]

    read = summary(paper_of(pdf((80, 145, "答案：A"), *reversed(rows), turn=turn)))

    assert read[0] == "single - | 哪个是哺乳动物？ | 鲸 / 鲨 / 鲤 / 鲈 => A"


def test_a_title_across_two_columns_comes_before_both():
    left, right = (
        [(x, 100 + 15 * row, f"{first + row}．{'字' * 18}") for row in range(6)] for x, first in ((60, 1), (320, 7))
    )

    read = texts(pdf((250, 80, "期末试卷横跨两栏的标题"), *right, *left))

    assert [text.partition("．")[0] for text in read] == ["期末试卷横跨两栏的标题", *map(str, range(1, 13))]


def test_a_list_that_is_wrapped_at_a_number_stays_one_line():
    first, second = f"答案：（1）{'甲' * 34}；", f"（2）{'乙' * 37}；"

    assert texts(pdf((80, 100, first), (80, 115, second), (80, 130, "2．丙"))) == [first + second, "2．丙"]


def test_a_roster_may_be_a_pdf():
    rows = [
        (x, 100 + 15 * row, cell)
        for row, line in enumerate(["学号 姓名", "001 张三"])
        for x, cell in zip((80, 200), line.split(), strict=True)
    ]

    assert [(one.number, one.name) for one in read_roster(pdf(*rows), "roster").students] == [("001", "张三")]


@pytest.mark.parametrize("data", [scan(), png()], ids=["pdf", "picture"])
def test_a_scan_is_named_as_a_scan(data):
    with pytest.raises(BadFile, match="is a scan"):
        paper_of(data)


def test_a_scanned_page_among_others_is_reported():
    document = pypdfium2.PdfDocument(pdf((80, 100, "1．什么是蒸发？")))
    document.import_pages(pypdfium2.PdfDocument(scan()))
    document.save(data := io.BytesIO())

    assert "Page 2 of the PDF is a scan, and was left out." in [
        each.message for each in paper_of(data.getvalue()).warnings
    ]


def test_a_damaged_pdf_is_refused():
    with pytest.raises(BadFile, match="damaged"):
        paper_of(b"%PDF-1.4 and no more")
