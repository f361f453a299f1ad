import re

import pytest
from django import forms
from django.template import Context, Template
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from grading_site.refusals import Refusal
from grading_site.richtext import clean, from_omml, from_text, is_plain, picture_digests, picture_tag, to_text
from grading_site.richtext.forms import RichTextField
from grading_site.richtext.tree import parse

DIGEST = "ab" * 32
seeded = settings(max_examples=300)
TAGS = "p div b u sub code pre ul ol li table tr td caption math mi mfrac mtext semantics annotation svg script a"
PIECES = [f"<{slash}{tag}>" for tag in TAGS.split() for slash in ("", "/")]
PIECES += ["$", "$x$", "$$", "\\", "A", "1", "根", " ", "\n", "\r", "&", "<", "<br>", "<!--", picture_tag(DIGEST)]
PIECES += ['<img src="x" onerror="a">', '<u class="rt-wavy btn" id="main" hx-get="/" style="color:red">']


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_cleaning_is_idempotent_and_leaves_nothing_active(html):
    cleaned = clean(html)
    assert clean(cleaned) == cleaned
    assert "<math" not in to_text(cleaned)
    for element in parse(cleaned).iterfind(".//*"):
        assert element.tag not in ("script", "svg", "a", "div")
        assert not {"id", "onerror", "hx-get", "style"} & element.attrib.keys()
        assert element.get("class") in (None, "rt-wavy")
        assert element.get("src") in (None, f"/pictures/{DIGEST}/")


@seeded
@given(st.text(st.sampled_from("$$x\\ \t\n<&\u3000\xa0") | st.characters(codec="utf-8", exclude_characters="\0\r")))
def test_plain_text_survives_unchanged(text):
    html = from_text(text := text.strip())
    assert clean(html) == html
    assert to_text(html) == text
    assert is_plain(html)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("H<sub>2</sub>O，10<sup>-3</sup>，a<sup>n+m</sup>", "H₂O，10⁻³，a^(n+m)"),
        (r"$\frac{a+b}{2}$", "(a+b)/2"),
        (r"$2\frac13$", "(2+1/3)"),
        (r"$\frac12x+1÷\frac{3}{4a}$", "(1/2)x+1÷(3/(4a))"),
        (r"$\sqrt2+\sqrt{2}x+\sqrt{2x}+2\sqrt[3]{5}$", "√2+(√2)x+√(2x)+2(³√5)"),
        (r"${\frac ab}^2-x^ab$", "(a/b)²-x^a b"),
        (r"$∠A=30^\circ, p=50%$", "∠A=30°,p=50%"),
        (r"$$\begin{cases}x&x>0\\0&x\le0\end{cases}$$", "{x, x>0; 0, x≤0"),
        (r"$\vec a+\overline{AB}$，$A\xrightarrow{点燃}B$", "a\u20d7+(AB)\u0305，A →^(点燃) B"),
        ("<math><mn>2</mn><mfenced><mi>x</mi></mfenced></math>", "2(x)"),
        ('<ol type="I" start="4"><li>根<li>茎</ol>', "IV. 根\nV. 茎"),
        ("<table><tr><td rowspan=2>甲<td colspan=2>乙<tr><td>丙<td>丁</table>", "甲\t乙\t\n\t丙\t丁"),
        ("<pre>if a:\n    b</pre>\n<p>看\n图" + picture_tag(DIGEST), "if a:\n    b\n看 图"),
    ],
)
def test_plain_text_keeps_the_value(html, text):
    assert to_text(clean(html)) == text


@pytest.mark.parametrize(
    "html", ["$5 and $10", "=$A$1:$B$2+$C1*$D1", "<code>$x$</code>", "<pre>$x$</pre>", r"$\frac{1}$", r"$\def\a{b}\a$"]
)
def test_what_is_no_formula_stays_as_typed(html):
    assert to_text(clean(html)) == re.sub("<.*?>", "", html)


def test_a_formula_is_drawn_from_its_source_alone():
    html = from_text("$x<2$", math=True)
    assert parse(html).findtext(".//annotation") == "x<2"
    assert clean(html.replace("<mi>", '<mi style="position:fixed">9')) == html


@pytest.mark.parametrize("bracket", ["(", "[", r"\{", r"\langle "])
def test_many_unclosed_brackets_do_not_hang_the_converter(bracket):
    assert to_text(clean(f"${bracket * 60}x$")).endswith("x")


@pytest.mark.parametrize("html", ["根" * 500_001, "<div>" * 50_000, "<ul><li>" * 60, "$x$ " * 2001], ids=range(4))
def test_too_much_is_refused(html):
    with pytest.raises(Refusal):
        clean(html)
    with pytest.raises(forms.ValidationError):
        RichTextField().clean(html)


def test_a_picture_is_content_and_blank_paragraphs_are_not():
    html = RichTextField().clean(picture_tag(DIGEST) * 2)
    assert picture_digests(html) == [DIGEST]
    assert not is_plain(html)
    with pytest.raises(forms.ValidationError, match="required"):
        RichTextField().clean("<p></p><p> <br></p><p>\u3000</p>")


def test_the_filter_cleans_what_it_shows():
    shown = Template("{{ html|rich }}").render(Context({"html": "<p onclick=a>根<script>a</script></p>"}))
    assert shown == '<span class="rich">根</span>'


def run(text):
    return f"<r><t>{text}</t></r>"


@pytest.mark.parametrize(
    ("omml", "text"),
    [
        (f"<f><num>{run('a+b')}</num><den>{run(2)}</den></f>", "(a+b)/2"),
        (f'<f><fPr><type val="noBar"/></fPr><num>{run("n")}</num><den>{run("k")}</den></f>', "n¦k"),
        (f"<rad><deg/><e>{run(2)}</e></rad><rad><deg>{run(3)}</deg><e>{run('x')}</e></rad>", "(√2)(³√x)"),
        (f"<sSup><e><d><e>{run('x-1')}</e></d></e><sup>{run(2)}</sup></sSup>", "(x-1)²"),
        (f"<sSup><e>{run(10)}</e><sup>{run(2)}</sup></sSup>", "10²"),
        (f'<nary><naryPr><chr val="∑"/></naryPr><sub>{run("i=1")}</sub><sup/><e>{run("i")}</e></nary>', "∑_(i=1)i"),
        (f"<func><fName>{run('sin')}</fName><e>{run('α')}</e></func>", "sin α"),
        (f"<sPre><sub>{run(6)}</sub><sup>{run(14)}</sup><e>{run('C')}</e></sPre>", "₆¹⁴C"),
        (f'<acc><accPr><chr val="\u20d7"/></accPr><e>{run("a")}</e></acc>', "a\u20d7"),
        (
            f'<d><dPr><begChr val="{{"/><endChr val=""/></dPr><e><eqArr><e>{run("x=1")}</e><e>{run("y=2")}</e></eqArr>'
            "</e></d>",
            "{x=1; y=2",
        ),
        (run("△ABC∽△DEF，{5%}") + f"<del>{run(9)}</del>", "△ABC∽△DEF，{5%}"),
    ],
)
def test_a_word_equation_becomes_an_editable_formula(omml, text):
    html = clean(from_omml(etree.fromstring(f'<oMath xmlns="urn:math">{omml}</oMath>')))
    assert parse(html).findtext(".//annotation")
    assert to_text(html) == text
