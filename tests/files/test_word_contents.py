"""What a Word document shows is what its lines hold: formulas of every kind, symbols, numbers and pictures."""

import io
import random
import struct
from email.mime.image import MIMEImage
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from pathlib import Path

import pytest
from PIL import Image

from grading_site import richtext
from grading_site.files.documents import document_lines
from grading_site.files.lines import plain
from tests.files.making import DRAWING, docx, paper_of, paragraph, png, run

RAISED = '<w:vertAlign w:val="superscript"/>'
OBJECT = '<w:r><w:object><a:shape style="width:36pt;height:18pt"><a:imagedata r:id="image"/></a:shape></w:object></w:r>'


def lines(data):
    return [line for line in document_lines(data) if not line.is_empty]


def texts(*blocks, **parts):
    return [plain(line.text) for line in lines(docx(*blocks, **parts))]


def field(*codes, result=""):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    code = "".join((each if each.startswith("<") else run(each)).replace("w:t>", "w:instrText>") for each in codes)
    return begin + code + (separate + run(result) if result else "") + end


def metafile(*records):
    body = b"".join(struct.pack("<IH", 3 + len(data) // 2, kind) + data for kind, data in (*records, (0, b"")))
    return struct.pack("<HHHIHIH", 1, 9, 0x300, 9 + len(body) // 2, 0, len(body) // 2, 0) + body


def mathtype(*items):
    """An equation in MTEF 5, after the fonts and preferences that MathType puts first."""
    preferences = b"\x12\0\x02\x21\x2f\x45\x8f\x01\x41\x50\xf0\x02\x01\x02\0"
    return b"\x05\x01\0\x06\x09DSMT6\0\0\x13Win\0\x11\x05Times\0" + preferences + b"\x0a" + slot(*items) + b"\0"


def slot(*items):
    def characters(text):
        return b"".join(b"\x02\0\x83" + char.encode("utf-16-le") for char in text)

    content = b"".join(characters(item) if isinstance(item, str) else item for item in items)
    return b"\x01\0" + content + b"\0" if items else b"\x01\x01"


def template(selector, *slots, variation=0):
    return bytes([3, 0, selector, variation, 0]) + b"".join(slots) + b"\0"


SQUARED = template(28, slot(), slot("2"))
QUADRATIC = mathtype("x=", template(11, slot("-b±", template(10, slot("b", SQUARED, "-4ac"), slot())), slot("2a")))


@pytest.mark.parametrize(
    ("pieces", "shown"),
    [
        (["6", field(r"eq \r(2)")], "6√2"),
        ([field(r"EQ \f(x", run("2", RAISED), r",\r(3,y))")], "(x²)/(³√y)"),
        (["SO", field(r"eq \o\al(2－,4)")], "SO₄²⁻"),
        ([field(r"eq \b\lc\{(\a\vs4\al\co1(x＋y＝3,x＝1))")], "{x+y=3; x=1"),
        ([field(r"eq \o(=====,\s\up7(点燃))")], "=^(点燃)"),
        ([field(r"eq \f(1,", field(r"eq \r(2)"), ")")], "1/(√2)"),
        ([field(r'EQ \* jc2 \* "Font:宋体" \* hps10 \o\ad(\s\up 9(qiè),锲)'), "而不舍"], "锲(qiè)而不舍"),
        ([f"<w:r><w:ruby><w:rt>{run('qiè')}</w:rt><w:rubyBase>{run('锲')}</w:rubyBase></w:ruby></w:r>"], "锲(qiè)"),
        ([field(r"eq \o\ac(○,2)"), field(r"= 3 \* GB3", result="③"), field(r'SYMBOL 112 \f "Symbol"')], "②③π"),
        ([field('HYPERLINK "page.htm"', result="光合作用")], "光合作用"),
        (
            ["2", run("p", '<w:rFonts w:ascii="Symbol"/>'), "r", '<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>'],
            "2πr≥",
        ),
        (["2", field(r"eq \f(1,3)")], "2又1/3"),
        ([field(r"eq \f(1,2)"), "mv"], "(1/2)mv"),
    ],
)
def test_fields_and_symbols_keep_their_value(pieces, shown):
    assert texts(paragraph(*pieces)) == [shown]


@pytest.mark.parametrize("kind", ["bar", "lin", "skw"])
def test_a_mixed_number_keeps_its_value_inside_an_equation_and_beside_one(kind):
    one, two, three = (f"<m:r><m:t>{digit}</m:t></m:r>" for digit in "123")
    third = f'<m:f><m:fPr><m:type m:val="{kind}"/></m:fPr><m:num>{one}</m:num><m:den>{three}</m:den></m:f>'
    paper = paper_of(
        docx(paragraph("1.比较", f"<m:oMath>{two}{third}</m:oMath>", "和2", f"<m:oMath>{third}</m:oMath>"))
    )

    assert paper.questions[0].prompt == "比较(2+1/3)和2又1/3"


def test_what_cannot_be_read_is_shown_and_reported():
    unread = lines(docx(paragraph(field(r"eq \f(1")), paragraph('<w:r><w:sym w:font="Webdings" w:char="F021"/></w:r>')))

    assert [(line.text, len(line.doubts)) for line in unread] == [("□", 1), ("□", 1)]


def test_a_mathtype_object_is_a_formula_or_else_its_picture():
    comment = b"AppsMFCC" + bytes(10) + b"Design Science, Inc.\0" + QUADRATIC
    square = (0x020C, struct.pack("<2h", 100, 200)), (0x041B, struct.pack("<4h", 90, 190, 10, 10))
    [formula] = lines(docx(paragraph(OBJECT), image=metafile((0x0626, comment + b"\0" * (len(comment) % 2)))))
    [drawn] = lines(docx(paragraph(OBJECT), image=metafile(*square)))

    assert (formula.text, formula.doubts) == ("x=(-b±√(b²-4ac))/(2a)", [])
    assert Image.open(io.BytesIO(drawn.pictures[0].data), formats=["PNG"]).size == (60, 30)
    assert "redrawn" in drawn.doubts[0]


def test_a_damaged_equation_or_field_never_crashes():
    chance = random.Random(1)
    code = r"\b\lc\{(\a\co2(\f(1,\r(2)),\o\al(1,2),\i\su(i,n,x),\x\to(y)))"
    for _try in range(300):
        at = chance.randrange(len(QUADRATIC))
        damaged = richtext.from_mtef(QUADRATIC[:at] + chance.randbytes(1) + QUADRATIC[at + chance.randrange(3) :])
        at = chance.randrange(len(code))
        cut = richtext.from_eq_field(code[:at] + chance.choice("\\(),a1") + code[at + chance.randrange(3) :])

        assert all(each is None or each.startswith("<math") for each in (damaged, cut))


def test_only_an_accent_is_set_on_an_equations_character():
    """Lines of `%s%s` in its place must not each double the character."""
    start, accented = b"\5\1\0\6\0\0\0", b"\2\1\x83x\0"
    line = b"\1\0" + b"\2\0\x83%\0\2\0\x83s\0" * 2 + b"\0"

    assert "<mover" in richtext.from_mtef(start + accented + b"\6\0\x09\0")
    assert richtext.from_mtef(start + accented + line * 40 + b"\0") is None


def test_hidden_and_struck_out_text_is_left_out_and_reported():
    blank = run("北京", '<w:vanish/><w:u w:val="single"/>')
    kept = run("。", '<w:strike w:val="0"/>')
    [line] = lines(docx(paragraph(run("旧都", "<w:dstrike/>"), "首都是", blank, kept)))
    [web] = lines('<p><s>旧都</s>首都是<span style="display:none">北京</span></p>'.encode())

    assert (line.text, line.doubts) == ("首都是______。", ["Its hidden or struck-out text “旧都北京” was left out."])
    assert (web.text, len(web.doubts)) == ("首都是", 2)


def test_lists_may_count_in_stems_and_branches():
    lists = [[("ideographTraditional", "%1、")], [("ideographZodiac", "（%1）")], [("chineseLegalSimplified", "%1、")]]
    items = [paragraph("项", listed=(number, 0)) for number in (1, 1, 2, 3)]

    assert texts(*items, lists=lists) == ["甲、 项", "乙、 项", "（子） 项", "壹、 项"]


def test_a_group_keeps_its_pictures_beside_its_text_box():
    box = f"<w:txbxContent>{paragraph('图甲')}</w:txbxContent>"
    group = DRAWING.replace("</w:drawing>", f"{box}</w:drawing>")

    assert [(line.text, len(line.pictures)) for line in lines(docx(paragraph(group)))] == [("", 1), ("图甲", 0)]


@pytest.mark.parametrize(
    "crop", ['<a:blip r:embed="image"/><a:srcRect b="75000"/>', '<a:imagedata r:id="image" cropbottom="49152f"/>']
)
def test_what_was_cropped_from_a_picture_is_gone(crop):
    [line] = lines(docx(paragraph(f"<w:r><w:drawing>{crop}</w:drawing></w:r>")))

    assert Image.open(io.BytesIO(line.pictures[0].data)).size == (8, 2)


def test_the_copy_for_older_programs_is_read_if_the_newer_cannot_be():
    both = f"<mc:Choice><w:drawing/></mc:Choice><mc:Fallback>{DRAWING}</mc:Fallback>"
    [line] = lines(docx(paragraph(f"<mc:AlternateContent>{both}</mc:AlternateContent>")))

    assert ([picture.data for picture in line.pictures], line.doubts) == ([png()], [])


def test_an_embedded_web_page_is_read_in_its_place_with_its_pictures():
    page, picture = MIMEMultipart("related"), MIMEImage(png())
    picture["Content-Location"] = "file:///C:/paper.files/a.png"
    html = '<h2 align=center>二</h2><p>选<font color="red">B</font><img src="paper.files/a.png"></p>'
    for part in (MIMEText(html, "html", "utf-8"), picture):
        page.attach(part)
    _first, heading, keyed, _last = lines(docx("一", '<w:altChunk r:id="image"/>', "三", image=page.as_bytes()))

    assert (heading.text, heading.style, heading.centred) == ("二", "h2", True)
    assert (keyed.text, keyed.coloured, keyed.pictures[0].data) == ("选B", "B", png())


def test_a_page_that_word_saved_is_not_taken_for_its_xml():
    page = "<html><!--[if gte mso 9]><xml><w:WordDocument></w:WordDocument></xml><![endif]--><p>1、甲<o:p></o:p></p>"

    assert [line.text for line in lines(page.encode("utf-16"))] == ["1、甲"]


def test_a_binary_doc_holds_as_much_as_a_docx():
    """LibreOffice saved the file, with an Equation Editor object, and with an empty text box beside the full one.

    It writes no EQ field, so two characters were then changed to the marks that begin and end one.
    """
    read = lines((Path(__file__).with_name("saved") / "contents.doc").read_bytes())

    assert [line.text for line in read if line.text] == [
        *("甲、 公式(x²)/(√3)", "乙、 域6√(x²+1)", "保留红色πα", "框外"),
        *("题号\t1", "答案\tB", "文本框里的字", "完"),
    ]
    assert [line.coloured for line in read if line.coloured] == ["红色"]


def test_a_doc_file_keeps_its_grouped_pictures_and_nothing_that_was_cropped():
    """LibreOffice saved it. The lower half of each cropped picture is red."""
    read = lines((Path(__file__).with_name("saved") / "pictures.doc").read_bytes())

    def colours(picture):
        return {
            bytes(colour).hex() for _count, colour in Image.open(io.BytesIO(picture.data)).convert("RGB").getcolors()
        }

    assert {line.text: list(map(colours, line.pictures)) for line in read if line.text} == {
        "嵌入": [{"0000ff"}],
        "浮动": [{"00ff00"}],
        "组合": [{"ffff00"}, {"00ffff"}],
        "嵌入的组合": [{"000000"}, {"ffffff"}],
    }
