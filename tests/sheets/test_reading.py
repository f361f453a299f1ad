"""Sheets that are planned, filled in, spoilt and read."""

import io
import subprocess
import sys
from decimal import Decimal
from itertools import combinations
from random import Random

import msgspec
import pytest
from PIL import Image, ImageChops, ImageDraw

from grading_site.files.values import BadFile, PaperQuestion, Section
from grading_site.sheets.assembly import Scan, assemble
from grading_site.sheets.drawing import as_jpeg, in_pixels
from grading_site.sheets.handwriting import read_photo, read_writing
from grading_site.sheets.layout import SIZES, Layout, corner_marks, plan_sheet
from grading_site.sheets.pictures import SCALE, clean_photo
from grading_site.sheets.reading import read_page
from grading_site.sheets.values import Problem, Reason
from termsim_engine.scoring.rubric import QuestionType
from tests.sheets.filling import fill, shade, stroke, write


def question(kind, **more):
    return PaperQuestion(**{"type": QuestionType(kind), "prompt": "", "options": tuple("甲乙丙丁"), **more})


QUESTIONS = [*map(question, ["single"] * 6 + ["multiple"] * 2 + ["true_false", "blank"] + ["open"] * 3)]
LAYOUT = plan_sheet(QUESTIONS, digits=6, lines={11: 4, 12: 4, 13: 4})
[PAGE] = LAYOUT.pages
BUBBLES = {(bubble.question, bubble.option): bubble.box for bubble in PAGE.bubbles}
ANSWER = "线粒体是有氧呼吸的主要场所"


def read(picture):
    return read_page(picture, [LAYOUT])[0]


def transcripts(picture):
    reading, page = read_page(picture, [LAYOUT])
    return {writing.question: (writing, read_writing(page, writing)) for writing in reading.writings}


@pytest.mark.parametrize("seed", range(8))
def test_any_paper_gets_a_place_for_every_answer_and_nothing_overlaps(seed):
    random = Random(seed)
    questions = [
        question(
            random.choice(list(QuestionType)),
            options=("甲",) * random.choice([2, 4, 7, 26]),
            reference="\n".join(["答" * random.choice([2, 20])] * random.randint(1, 4)),
            max_score=Decimal(random.choice([1, 5, 60])),
            label=random.choice(["", "21（2）", "很长很长很长的题号"]),
            section=Section(heading=f"第{at // 7}部分"),
        )
        for at in range(25)
    ]
    layout = plan_sheet(
        questions, digits=random.randint(1, 20), size=random.choice(list(SIZES)), two_sided=seed % 2 == 0
    )
    assert msgspec.json.decode(msgspec.json.encode(layout), type=Layout) == layout
    assert {position for page in layout.pages for position in page.questions} == set(range(1, 26))
    for page in layout.pages:
        assert bool(page.digits) == (not layout.two_sided or page.number % 2 == 1)
        boxes = [each.box for each in (*page.digits, *page.bubbles, *page.areas, *page.captions)]
        boxes = [in_pixels(box, 10) for box in [*boxes, *corner_marks(layout, page.number).values()]]
        assert all(80 <= box[0] < box[2] <= SIZES[layout.size][0] * 10 - 80 and box[3] <= 2890 for box in boxes)
        for a, b in combinations(boxes, 2):
            assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_a_stored_layouts_corner_marks_never_change():
    stored = Layout(code="0123456789ab", title="", size="A4", two_sided=False, digits=6, pages=())
    assert list(corner_marks(stored, 2)) == [214, 259, 675, 896]


def test_a_slanted_photo_upside_down_in_shadow_and_without_a_corner_is_read():
    [picture] = fill(LAYOUT, "001203", {1: "B", 7: "ACD", 9: "false"})
    picture.paste(255, (0, 0, 160, 160))
    picture = picture.transform(
        (1500, 2000), Image.Transform.PERSPECTIVE, (1.45, 0.17, -350, -0.06, 1.56, -40, 2e-5, 1e-4), 3, fillcolor=90
    )
    light = Image.linear_gradient("L").resize(picture.size).point(lambda level: 130 + level * 0.45)
    reading = read(ImageChops.multiply(picture, light).rotate(180))
    assert reading.number == "001203"
    assert [choice.text for choice in reading.choices] == ["B", "", "", "", "", "", "ACD", "", "false"]
    assert not any(choice.doubt for choice in reading.choices)
    assert not any(writing.inked or writing.outside or writing.hidden for writing in reading.writings)


def test_a_changed_bubble_is_read_as_the_new_one_or_asked_about():
    [picture] = fill(LAYOUT, "001203", {1: "B", 2: "B", 3: "AB", 5: "A", 7: "AB", 8: "AB"})
    for bubble, grey in {(1, "A"): 215, (2, "A"): 150, (4, "C"): 190, (7, "C"): 205}.items():
        shade(picture, BUBBLES[bubble], grey)
    shade(picture, PAGE.digits[5].box)
    x, y, width, height = BUBBLES[8, "A"]
    stroke(picture, (x, y - 2), (x + width, y + height + 2))
    stroke(picture, (x + width, y - 2), (x, y + height + 2))
    picture.paste(255, in_pixels(PAGE.box_of(6), SCALE))
    reading = read(picture)
    assert reading.number == "?01203"
    assert [choice.doubt for choice in reading.choices[:8]] == [
        *(None, Reason.RUBBED_OUT, Reason.DOUBLE, Reason.FAINT),
        *(None, Reason.HIDDEN, Reason.RUBBED_OUT, Reason.CROSSED_OUT),
    ]
    assert [reading.choices[at].text for at in (0, 1, 3, 7)] == ["B", "B", "C", "B"]


def test_a_slight_mark_or_the_remains_of_light_pencil_never_pass_for_no_answer():
    [picture] = fill(LAYOUT, "001203")
    pen = ImageDraw.Draw(picture)
    left, top, right, bottom = in_pixels(BUBBLES[1, "B"], SCALE)
    pen.line((left + 4, bottom, right - 4, top), 60)
    left, top, right, bottom = in_pixels(BUBBLES[2, "C"], SCALE)
    pen.ellipse((left - 2, top - 4, right + 2, bottom + 4), outline=60, width=2)
    left, top, *_ = in_pixels(PAGE.areas[0].box, SCALE)
    for x, y in ((40, 30), (52, 55), (66, 36), (75, 60)):
        pen.rectangle((left + x, top + y, left + x + 2, top + y + 2), 0)
    assert [(each.text, bool(each.doubt)) for each in read(picture).choices[:3]] == [("B", 1), ("C", 1), ("", 0)]
    assert transcripts(picture)[10][1].reasons == (Reason.UNREAD,)


def test_what_is_not_one_page_of_this_sheet_is_set_aside_with_the_reason():
    [own], [other] = fill(LAYOUT, "1"), fill(plan_sheet(QUESTIONS[:2]), "1")
    both = Image.new("L", (own.width * 2, own.height))
    both.paste(own)
    both.paste(own, (own.width, 0))
    pictures = [
        other,
        own.crop((0, 0, own.width, 1200)),
        both,
        Image.new("L", (800, 1100), 245),
        Image.new("L", (1, 900)),
    ]
    assert [read(picture).problem for picture in pictures] == [
        *(Problem.FOREIGN, Problem.UNRECOGNISED, Problem.UNRECOGNISED, Problem.BLANK, Problem.UNRECOGNISED)
    ]


def test_a_second_scan_is_told_from_another_student_with_the_same_number():
    [first], [other] = (
        fill(LAYOUT, "001203", {1: "A", 11: text}) for text in (ANSWER, "叶绿体进行光合作用，制造有机物")
    )
    again = first.rotate(2, Image.Resampling.BICUBIC, expand=True, fillcolor=255).reduce(2).resize((1300, 1800))
    first, again, other = map(read, (first, again, other))
    for second, kind in ((again, "repeated"), (other, "doubled_number")):
        assert [doubt.kind for doubt in assemble([Scan(1, 0, first), Scan(2, 1, second)], [LAYOUT]).doubts] == [kind]


def test_writing_is_transcribed_with_its_place_and_struck_words_are_left_out():
    [picture] = fill(LAYOUT, "1", {10: "7", 11: ANSWER * 3 + "\n第二点——能量", 12: ANSWER})
    x, y, *_ = PAGE.areas[2].box
    stroke(picture, (x + 25, y + 4.3), (x + 47, y + 4.8))
    found = transcripts(picture)
    assert [found[at][1].text for at in (10, 12, 13)] == ["7", "线粒体是的主要场所", ""]
    assert [found[at][1].reasons for at in (10, 11, 12, 13)] == [(), (), (Reason.STRUCK_OUT,), ()]
    writing, transcript = found[11]
    assert transcript.text.startswith(ANSWER * 3 + "\n第二点") and len(transcript.boxes) == len(transcript.text)
    [(left, _, width, _)] = transcript.marks(4, 8)
    assert writing.view[0] + left * writing.view[2] == pytest.approx(writing.box[0] + 3 + 4 * 5.5, abs=2)
    assert width * writing.view[2] == pytest.approx(4 * 5.5, abs=2)
    assert len(transcript.marks(28, 34)) == 2


def test_insertions_drawings_scrawls_and_writing_outside_the_box_are_reasons():
    [picture] = fill(LAYOUT, "1", {12: ANSWER, 13: ANSWER})
    blank, first, second, third = (area.box for area in PAGE.areas)
    shade(picture, (blank[0] + 5, blank[1] + 3, 9, 5))
    write(picture, ANSWER, first[0] + 3, first[1] + 12)
    write(picture, "细胞", first[0] + 24, first[1] + 6.5, size=4)
    stroke(picture, (30, second[1] + 12), (30, second[1] + 33), (80, second[1] + 33))
    write(picture, "还有细胞质", 60, third[1] + third[3] + 8)
    found = transcripts(picture)
    assert found[10][1].reasons and found[12][1].reasons == (Reason.DIAGRAM,)
    assert (found[11][1].text, found[11][1].reasons) == ("线粒体是细胞有氧呼吸的主要场所", (Reason.INSERTION,))
    writing, transcript = found[13]
    assert transcript.reasons == (Reason.OUTSIDE,) and writing.view[3] > third[3] + 13


def test_a_photo_is_turned_upright_loses_its_location_and_is_read():
    picture = Image.new("L", (1000, 400), 190)
    write(picture, ANSWER, 10, 15, size=7)
    for y in (60, 185, 310):
        ImageDraw.Draw(picture).line((0, y, 1000, y + 6), 110, 2)
    exif = Image.Exif()
    exif[0x0112], exif[0x8825] = 6, {1: "N", 2: (39.0, 54.0, 0.0)}
    picture.rotate(90, expand=True).save(data := io.BytesIO(), "JPEG", exif=exif, comment="北京")
    photo = clean_photo(data.getvalue())
    assert not {"exif", "comment"} & Image.open(io.BytesIO(photo)).info.keys()
    transcript = read_photo(photo)
    assert (transcript.text, transcript.reasons) == (ANSWER, ())
    assert read_photo(as_jpeg(Image.new("L", (300, 300), 200))).reasons == (Reason.UNREAD,)
    with pytest.raises(BadFile):
        clean_photo(data.getvalue()[:2000])


def test_the_modules_for_pages_load_neither_opencv_nor_the_ocr():
    modules = ", ".join(f"grading_site.sheets.{name}" for name in ("assembly", "marked", "printing", "sources"))
    check = f"import sys, {modules}; assert not {{'cv2', 'rapidocr'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
