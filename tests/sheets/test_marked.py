import io
import random

import pypdfium2 as pdfium
from PIL import ExifTags, Image

from grading_site.files.pictures import read_picture
from grading_site.richtext import clean
from grading_site.richtext.printing import breakable, to_nodes
from grading_site.sheets.marked import MarkedAnswer, MarkedPaper, MarkedPapers, PrintedQuestion, marked_pdf, printable
from tests.cast import png

TAGS = (
    "p b i u s sub sup code pre ul ol li table tr td math mi mo mn mfrac msub mover mroot mtable mtr mtd mmultiscripts"
)
PIECES = [f"<{slash}{tag}>" for tag in TAGS.split() for slash in ("", "", "/")]
PIECES += ["根", "x", " ", "#[*", "\x01", "<br>", '<td colspan="9">', '<td rowspan="3">', '<mover accent="true">']
PIECES += ['<ol type="i" start="0">', "<table><tr><td>" * 3, "<ul><li>" * 6, f'<img src="/pictures/{"ab" * 32}/">']
PIECES += [r"$\sum_{i=1}^n \vec{a}$", r"$$\begin{cases}x\\y&z\end{cases}$$", r"$\sqrt[3]{\binom{n}{k}}$", r"$\not=$"]


def printed(prompts, answer="", picture=None):
    questions = [
        PrintedQuestion(heading="", instruction="", material=None, label="1", prompt=to_nodes(clean(html)), options=[])
        for html in prompts
    ]
    answers = [MarkedAnswer(breakable(answer), "3/5", "")] * len(questions)
    paper = MarkedPaper(student="甲", facts=["甲"], score_table=[("总分", "5", "3")], answers=answers, scans=[])
    papers = MarkedPapers(title="测验", headings=("", "", ""), questions=questions, papers=[paper])
    with pdfium.PdfDocument(marked_pdf(papers, {"ab" * 32: printable(picture)} if picture else {})) as document:
        return "".join("".join(page.get_textpage().get_text_bounded().split()) for page in document)


def test_any_rich_text_is_typeset():
    draw = random.Random(1)
    prompts = ["".join(draw.choices(PIECES, k=draw.randint(1, 16))) for _question in range(200)]
    assert printed(prompts).count("3/5") == len(prompts)


def test_nothing_runs_off_the_page():
    text = printed(
        ["<table><tr><td rowspan=2>甲</td><td>乙</td></tr><tr><td>丙</td></tr></table>"], "根" * 4000 + "k" * 500
    )
    assert (text.count("根"), text.count("k")) == (4000, 500)
    assert set("乙丙") <= set(text)
    signs = printed(["题"], "。" * 200 + "ж" * 200 + "…" * 200)
    assert [signs.count(sign) for sign in "。ж…"] == [200] * 3


def test_any_picture_that_can_be_uploaded_is_printed():
    for flawed in (png()[:-12], png()[:-16] + b"0000" + png()[-12:]):
        assert "3/5" in printed([f'<img src="/pictures/{"ab" * 32}/">'], picture=read_picture(flawed).data)


def test_a_photo_is_turned_before_it_is_fitted_to_the_page():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (1200, 200)).save(photo := io.BytesIO(), "JPEG", exif=exif)
    assert Image.open(io.BytesIO(printable(photo.getvalue()))).size == (200, 1200)
