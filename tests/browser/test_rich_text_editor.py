import base64
import io
from hashlib import sha256
from urllib.parse import urlencode

import pytest
from PIL import Image
from playwright.sync_api import expect

from grading_site.richtext import clean, from_text, picture_digests, to_text

pytestmark = pytest.mark.urls("tests.richtext.pages")

WORD = """<html xmlns:m="http://schemas.microsoft.com/office/2004/12/omml"><head><style>p.MsoNormal{margin:0}</style>
</head><body lang=ZH-CN><!--StartFragment-->
<p class=MsoListParagraph style='mso-list:l0 level1 lfo1'><![if !supportLists]><span lang=EN-US><span
style='mso-list:Ignore'>（1）<span style='font:7.0pt "Times New Roman"'>&nbsp;&nbsp; </span></span></span><![endif]><u
><span style='font-family:宋体'>学而时习之</span></u>，<span style='font-emphasize:dot'>说</span><u
style='text-underline:wave'>乎</u><span
lang=EN-US>H<sub>2</sub>O<span style='display:none'>答案</span><o:p></o:p></span></p>

<p class=MsoNormal><!--[if gte msEquation 12]><m:oMath><m:f><m:fPr><span style='font-family:"Cambria Math"'><m:ctrlPr>
</m:ctrlPr></span></m:fPr><m:num><i style='mso-bidi-font-style:normal'><span
lang=EN-US><m:r>a</m:r><m:r>+</m:r><m:r>b</m:r>
</span></i></m:num><m:den><i><span><m:r>2</m:r></span></i></m:den></m:f></m:oMath><![endif]--><![if !msEquation]><span
lang=EN-US><!--[if gte vml 1]><v:shape><v:imagedata
src="file:///C:/clip_image001.png"/></v:shape><![endif]--><![if !vml]><img
width=20 src="file:///C:/clip_image001.png"><![endif]></span><![endif]>如图<![if !vml]><img width=60
src="file:///C:/clip_image002.png"><![endif]></p>
<table class=MsoTableGrid border=1>
 <tr><td colspan=2 width=284><p class=MsoNormal>产量</p></td></tr>
 <tr><td><p class=MsoNormal>甲</p></td><td><p class=MsoNormal>乙</p></td></tr>
</table><!--EndFragment--></body></html>"""
WPS = """<html><body><!--StartFragment--><p class=MsoNormal><span style="mso-spacerun:'yes';font-family:宋体;
font-emphasize:dot;"><font face="宋体">之</font></span><u><span style="text-decoration:underline;text-underline:wave;"
>乎</span></u><span>10</span><span style="vertical-align:super;">2</span><img src="DATA"><img
src="file:///C:/Temp/ksohtml/wps1.png"></p><!--EndFragment--></body></html>"""


def png(colour):
    Image.new("RGB", (60, 40), colour).save(output := io.BytesIO(), "PNG")
    return output.getvalue()


@pytest.fixture
def editing(cast, page_of):
    def open_page(stem="", **options):
        page = page_of(cast.teacher, **options)
        page.goto("/edit/?" + urlencode({"stem": stem}))
        page.get_by_role("textbox", name="Stem").focus()
        return page

    return open_page


def stored(page, name="stem"):
    return clean(page.input_value(f"[name={name}]"))


def paste(page, **flavours):
    page.evaluate(
        """flavours => {
          const clipboardData = new DataTransfer();
          for (const [type, data] of Object.entries(flavours)) clipboardData.setData(`text/${type}`, data);
          document.activeElement.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
        }""",
        flavours,
    )
    expect(page.locator("[aria-busy]")).to_have_count(0)


@pytest.mark.parametrize(
    "html",
    [
        from_text("echo $x$  和 $5\n\n\tif a<b:\n    **c** \n\u3000\u3000完"),
        clean(
            r'<p><u class="rt-wavy">波</u><span class="rt-dots">点</span><u>$\frac12$</u></p><pre> a' + "\n  b</pre>"
            '<ol type="A" start="2"><li>根</ol><table><tr><th colspan=2>甲<tr><td>乙<td></table><p>完</p>'
        ),
    ],
    ids=["plain", "formatted"],
)
def test_editing_changes_nothing_else(editing, html):
    page = editing(html)
    page.get_by_role("textbox").get_by_text("完").click()
    page.keyboard.press("End")
    page.keyboard.type("。")
    assert stored(page) == html.replace("完", "完。")


def test_formatting_by_keyboard_and_pinyin(editing):
    page = editing()
    page.keyboard.press("Tab")
    page.keyboard.press("Shift+Tab")
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    session = page.context.new_cdp_session(page)
    for text in ("g", "gen"):
        session.send("Input.imeSetComposition", {"text": text, "selectionStart": len(text), "selectionEnd": len(text)})
    session.send("Input.insertText", {"text": "根"})
    expect(page.locator("[name=option]")).to_have_value('<p><span class="rt-dots">根</span></p>')


def test_formulas_are_typed_drawn_and_edited(editing):
    page = editing()
    page.keyboard.type("$A$1 和 $x^2$ 的值")
    page.locator(".rich-editor math").click()
    source = page.get_by_label("Formula, in LaTeX")
    expect(source).to_have_value("x^2")
    source.fill(r"\frac{")
    expect(page.locator("output")).to_contain_text("unfinished")
    source.fill("")
    page.get_by_role("button", name="Square root").click()
    page.keyboard.type("2")
    page.keyboard.press("Enter")
    expect(page.locator(".rich-editor msqrt")).to_be_visible()
    assert to_text(stored(page)) == "$A$1 和 √2 的值"
    page.click("#save")
    expect(page.locator("#shown msqrt")).to_be_visible()


def test_a_paste_from_word(editing):
    def picture(colour):
        return r"{\*\shppict{\pict{\*\picprop{\sp{\sn a}}}\picw60\pngblip{\*\blipuid 0f}" + png(colour).hex() + "}}"

    rtf = r"{\rtf1{\mmath{\mmathPict" + picture("red") + "}}" + picture("teal") + r"{\nonshppict{\pict\wmetafile8 01}}}"
    page = editing()
    paste(page, html=WORD, rtf=rtf)
    html = stored(page)
    assert to_text(html) == "（1） 学而时习之，说乎H₂O\n(a+b)/2如图\n产量\t\n甲\t乙"
    assert '<u>学而时习之</u>，<span class="rt-dots">说</span><u class="rt-wavy">乎</u>' in html
    assert picture_digests(html) == [sha256(png("teal")).hexdigest()]


def test_a_paste_from_wps_says_which_picture_is_missing(editing):
    page = editing()
    paste(page, html=WPS.replace("DATA", "data:image/png;base64," + base64.b64encode(png("teal")).decode()))
    html = stored(page)
    assert '<span class="rt-dots">之</span><u class="rt-wavy">乎</u>10<sup>2</sup><img' in html
    assert to_text(html).endswith("[missing picture]")
    expect(page.get_by_text("Pictures that could not be pasted: 1.")).to_be_visible()


def test_pasted_plain_text_keeps_its_layout(editing):
    page = editing()
    paste(page, plain="if a:\r\n\r\n    b  <c>")
    assert to_text(stored(page)) == "if a:\n\n    b  <c>"
    page.keyboard.press("Control+a")
    page.get_by_role("button", name="Block of code").click()
    assert stored(page) == "<pre><code>if a:\n\n    b  &lt;c&gt;</code></pre>"


def test_choosing_a_picture_and_setting_its_width(editing):
    page = editing()
    for data in (b"text", png("teal")):
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Insert a picture").click()
        chooser.value.set_files({"name": "图.png", "mimeType": "image/png", "buffer": data})
        expect(page.get_by_text("That is not a picture.")).to_have_count(int(data == b"text"))
    page.locator(".rich-editor img[src]").dblclick()
    page.get_by_label("Width in pixels").fill("30")
    page.keyboard.press("Enter")
    assert stored(page) == f'<p><img src="/pictures/{sha256(data).hexdigest()}/" width="30"></p>'


def test_a_table_is_built_with_the_tools(editing):
    page = editing()
    for name in ("Insert a table", "Delete the row", "Delete the column"):
        page.get_by_role("button", name=name).click()
    page.locator("td").first.click()
    for text in "甲乙丙丁":
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    assert to_text(stored(page)) == "甲\t乙\n丙\t丁"
    expect(page.get_by_role("textbox", name="Option")).to_be_focused()


def test_an_added_textarea_is_enhanced_and_follows_scripts(editing):
    page = editing()
    page.evaluate("""save.insertAdjacentHTML("afterend", '<textarea data-rich id=c aria-label=Added></textarea>')""")
    page.get_by_role("toolbar").nth(1).wait_for()
    page.evaluate("""c.value = "<p>根</p>"; c.dispatchEvent(new Event("input"))""")
    expect(page.get_by_role("textbox", name="Added")).to_have_text("根")
    page.evaluate("""c.addEventListener("input", () => (window.heard = c.value)); c.focus()""")
    page.keyboard.type("主")
    assert page.evaluate("heard") == "<p>根主</p>"


def test_a_picture_is_dropped_after_htmx_swaps_the_form(editing):
    page = editing()
    page.evaluate("""htmx.ajax("GET", "/edit/?stem=new", {target: "main", select: "main", swap: "outerHTML"})""")
    stem = page.get_by_role("textbox", name="Stem")
    expect(stem).to_have_text("new")
    files = page.evaluate_handle(
        """bytes => {
          const data = new DataTransfer();
          data.items.add(new File([new Uint8Array(bytes)], "图.png", {type: "image/png"}));
          return data;
        }""",
        list(png("teal")),
    )
    stem.evaluate(
        """(stem, dataTransfer) => {
          const {x, y} = stem.getBoundingClientRect();
          stem.dispatchEvent(new DragEvent("drop", {dataTransfer, clientX: x + 200, clientY: y + 15}));
        }""",
        files,
    )
    expect(stem.locator("img[src]")).to_be_visible()
    assert stored(page).startswith("<p>new<img")
