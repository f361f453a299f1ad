"""A paper's workbook: written from scratch, or exported and then edited as a teacher would."""

import base64
import io
import zlib
from dataclasses import replace
from decimal import Decimal

import msgspec
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grading_site import richtext
from grading_site.files.cell_text import cell_text, edited
from grading_site.files.exports import write_paper
from grading_site.files.formatting import in_step
from grading_site.files.specs import from_spec, to_spec
from grading_site.files.values import BadFile, Paper, Picture, Section
from termsim_engine.scoring import rubric as engine
from tests.files.making import paper_of, png, xlsx
from tests.structured import LABELS, QUESTIONS

RED, BLUE = (Picture(content_type="image/png", data=png(colour)) for colour in ("red", "blue"))
PIECES = [
    *(
        "水",
        "维生素（A）",
        "（5分）",
        "略",
        "同上",
        "=1+1",
        "007",
        "_x000D_",
        "　",
        "&nbsp;",
        "&lt;b&gt;",
        "<br>",
        "A.一 B.二",
    ),
    *("<u>画线</u>", "H<sub>2</sub>O", "$x^2$", '<span class="rt-dollar">$</span>', richtext.picture_tag(RED.digest)),
    *("<table><tr><td>甲</td><td>1</td></tr></table>", "<pre>if a:\n  b</pre>", "<ol><li>一</li></ol>"),
]
html = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map(lambda pieces: richtext.clean("".join(pieces)))
words = st.sampled_from(["吸热", "=A1", " 一\n二 ", "$a$"])
amounts = st.integers(1, 2000).map(lambda cents: Decimal(cents) / 100)
wordings = st.lists(words, max_size=2).map(tuple)
points = st.builds(
    engine.ScoringPoint, text=words, weight=amounts, accepted=wordings, forfeiting=wordings, person_only=st.booleans()
)
standards = st.builds(
    engine.StandardAnswer, text=words, points=st.lists(points, max_size=3).map(tuple), best_n=st.none() | st.just(2)
)
KEYS = {"single": ["B"], "multiple": ["A", "AB"], "true_false": ["true", "false"], "blank": ["氢|H\n氧", "3.14", ""]}


@st.composite
def specs(draw):
    kind = draw(st.sampled_from(engine.QuestionType))
    options = tuple(draw(st.lists(html, min_size=2, max_size=5))) if kind in ("single", "multiple") else ()
    answers = tuple(draw(st.lists(standards, max_size=2))) if kind == "open" else ()
    max_score = draw(amounts)
    keys = st.builds(
        engine.Key,
        text=st.sampled_from(KEYS.get(kind, [""])),
        partial_credit=st.sampled_from(engine.PartialCredit),
        partial_points=st.sampled_from([Decimal(0), max_score - Decimal("0.01")]),
        any_order=st.booleans(),
        tolerance=amounts,
        rejected=st.none() | st.just((engine.Rejection(wording="氦", instead_of="氢"),)),
    )
    spec = engine.Question(
        type=kind,
        prompt="",
        options=options,
        max_score=max_score,
        step=draw(amounts),
        method=draw(st.sampled_from(engine.Method)),
        key=None if kind == "open" else draw(st.none() | keys),
        rubric=engine.Rubric(standard_answers=answers, cap=draw(st.none() | amounts) if answers else None),
        html=engine.Html(prompt=draw(html), options=options, standard_answers=tuple(draw(html) for _ in answers)),
    )
    return in_step(spec)


@st.composite
def papers(draw):
    questions = []
    for heading in ("", "一、阅读（任选1题）", "二、每题3分"):
        section = Section(heading=heading, instruction=draw(words), choose=draw(st.none() | st.just(2)))
        for number in range(1, 4):
            material = draw(st.just("") | html)
            for label in draw(st.sampled_from([[""], ["（1）", "（2）"], ["①", "②"], ["(a)"]])):
                spec = replace(draw(specs()), material=richtext.to_text(material))
                place = {"label": f"{number}{label}", "section": section if heading else None, "material": material}
                pictures = (RED,) if RED.digest in material + spec.html.joined else ()
                questions.append(from_spec(spec, explanation=draw(words), pictures=pictures, **place))
    return Paper(title="一、导入须知", questions=tuple(questions))


def contents(questions):
    return [(to_spec(one), one.label, one.section, one.material, one.explanation, one.pictures) for one in questions]


@settings(max_examples=10)
@given(papers())
def test_any_paper_keeps_its_specs_structure_and_labels(paper):
    read = paper_of(write_paper(paper))

    assert (read.title, contents(read.questions)) == (paper.title, contents(paper.questions))
    assert [to_spec(question) for question in read.questions] == [question.exact for question in paper.questions]


def hand_edited():
    """The structured paper with settings that no cell shows, and a picture."""
    specs = [to_spec(question) for question in QUESTIONS]
    [standard] = specs[1].rubric.standard_answers
    first, second = standard.points
    standard = replace(standard, points=(replace(first, weight=3, accepted=("首句",)), replace(second, weight=1)))
    specs[1] = replace(specs[1], step=Decimal(1), rubric=engine.Rubric(standard_answers=(standard,)))
    specs[2] = replace(specs[2], key=engine.Key(text="320", tolerance=Decimal(5)))
    specs[5] = to_spec(replace(QUESTIONS[5], pictures=(RED,)))
    return [
        from_spec(
            spec,
            label=one.label,
            section=one.section,
            material=richtext.clean(one.material),
            pictures=(RED,) * (at == 5),
        )
        for at, (spec, one) in enumerate(zip(specs, QUESTIONS, strict=True))
    ]


PAPER = hand_edited()


def resaved(change, questions=PAPER):
    """`change` gets the sheet, and a function from a label and a heading to that cell."""
    book = openpyxl.load_workbook(io.BytesIO(write_paper(Paper(questions=tuple(questions)))))
    sheet, headings = book.active, [cell.value[:4] for cell in book.active[1]]
    change(sheet, lambda label, heading: sheet.cell(LABELS.index(label) + 2, headings.index(heading) + 1))
    book.save(data := io.BytesIO())
    return paper_of(data.getvalue())


@pytest.mark.parametrize("with_hidden", [True, False])
def test_sorting_rows_keeps_every_question_whole(with_hidden):
    def sort(sheet, _cell):
        columns = [cell.column for cell in sheet[1] if with_hidden or "数据" not in cell.value]
        rows = sorted(([sheet.cell(y, x).value for x in columns] for y in range(2, 10)), key=lambda row: row[2])
        for y, row in enumerate(rows, 2):
            for x, value in zip(columns, row, strict=True):
                sheet.cell(y, x).value = value

    read = resaved(sort).questions

    assert [one.label for one in read] == ["3（1）", "3（2）", "3（3）", "1", "2", "5（1）", "5（2）", "4"]
    assert contents(sorted(read, key=lambda one: one.label)) == contents(PAPER)


def test_deleting_rows_keeps_the_others_and_moves_no_picture_to_them():
    read = resaved(lambda sheet, _cell: [sheet.delete_rows(row) for row in (7, 2)], PAPER)

    assert contents(read.questions) == contents([*PAPER[1:5], *PAPER[6:]])


def test_an_edited_cell_wins_and_the_rest_is_kept():
    def edit(_sheet, cell):
        cell("1", "材料").value = cell("1", "材料").value.replace("千里", "万里")
        cell("1", "参考答案").value = "C"
        cell("2", "分值").value = 8
        cell("3（1）", "题干").value = cell("3（1）", "题干").value.replace("q$", "n$")
        cell("3（1）", "空1").value = "330"
        cell("4", "题干").value = "简述水（H₂O）对动物的作用。"
        cell("5（2）", "任选题数").value = 2

    read = resaved(edit)

    choice, poem, blank, _verdict, _reason, water, *_seeds = map(to_spec, read.questions)
    assert {one.material for one in read.questions[:2]} == {PAPER[0].material.replace("千里", "万里")}
    assert choice.key.text == "C"
    assert [(one.weight, one.accepted) for one in poem.rubric.standard_answers[0].points] == [(6, ("首句",)), (2, ())]
    assert blank.key == engine.Key(text="330", tolerance=Decimal(5))
    assert blank.html.prompt == richtext.clean("<p>总收入 $R=p\\times n$，第二周的总收入是____元。</p>")
    assert water.html.prompt == PAPER[5].html.prompt.replace("植物", "动物")
    assert {one.section.choose for one in read.questions[5:]} == {2}
    assert not read.warnings


def test_an_edited_standard_answer_keeps_the_wordings_of_its_unchanged_points():
    read = resaved(lambda _sheet, cell: setattr(cell("2", "参考答案"), "value", "①白日依山尽；②黄河东流。"))

    spec = to_spec(read.questions[1])
    assert [(one.text, one.accepted) for one in spec.rubric.standard_answers[0].points] == [
        ("白日依山尽", ("首句",)),
        ("黄河东流", ()),
    ]
    assert spec.step == 1
    assert "drafted again" in read.warnings[0].message


def test_a_row_that_is_overwritten_is_a_new_question():
    def overwrite(_sheet, cell):
        cell("3（1）", "题干").value, cell("3（1）", "空1").value = "一年有____个月。", "12"

    assert to_spec(resaved(overwrite).questions[2]).key == engine.Key(text="12")


@pytest.mark.parametrize(
    ("html", "text", "expected"),
    [
        ("<p>翻译<u>学而时习之</u>。</p>", "请翻译学而时习之一句。", "<p>请翻译<u>学而时习之</u>一句。</p>"),
        (
            "<p>甲<u>乙丙</u></p><p>丁</p><p>戊己</p>",
            "甲乙丙\n戊己\n<庚>",
            "<p>甲<u>乙丙</u></p><p>戊己<br>&lt;庚&gt;</p>",
        ),
        (
            "<table><tr><td>单价</td><td>10</td></tr></table>",
            "单价\t12",
            "<table><tr><td>单价</td><td>12</td></tr></table>",
        ),
        ("<p><u>甲</u>乙丙</p>", "全新的 $x$", "<p>全新的 $x$</p>"),
        (richtext.from_text("从 $a$ 涨到"), "从 $a$ 跌到", richtext.from_text("从 $a$ 跌到")),
    ],
)
def test_an_edit_keeps_the_formatting_around_it(html, text, expected):
    assert edited(richtext.clean(html), text)[0] == richtext.clean(expected)


def test_a_long_rubric_takes_several_cells():
    noise = base64.b64encode(b"".join(png(size=(side, 9)) + zlib.compress(b"%d" % side**99) for side in range(1, 400)))
    point = engine.ScoringPoint(text="吸热", weight=Decimal(4), accepted=(noise.decode(),))
    rubric = engine.Rubric(standard_answers=(replace(PAPER[1].exact.rubric.standard_answers[0], points=(point,)),))
    question = from_spec(replace(PAPER[1].exact, rubric=rubric, material=""), label="1")
    data = write_paper(Paper(questions=(question,)))

    assert sum("数据" in cell.value for cell in openpyxl.load_workbook(io.BytesIO(data)).active[1]) > 1
    assert contents(paper_of(data).questions) == contents([question])


def with_hidden(data):
    text = "C" + base64.b64encode(zlib.compress(data)).decode()
    return paper_of(f"题型,题干,参考答案,分值,采分数据\n简答题,简述熔化。,吸热,4,{text}")


@pytest.mark.parametrize(
    "fields", [{"max_score": "0"}, {"max_score": "NaN"}, {"step": "1e999999"}, {"type": "riddle"}, {"options": 3}]
)
def test_damaged_hidden_cells_are_reported_and_the_visible_ones_read(fields):
    read = with_hidden(
        msgspec.json.encode({"spec": {"type": "open", "prompt": "简述熔化。", "max_score": "4"} | fields})
    )

    assert [(one.reference, one.exact) for one in read.questions] == [("吸热", None)]
    assert "hidden cells are damaged" in read.warnings[0].message


def test_hidden_cells_bring_no_script_and_no_unseen_words_and_have_a_limit():
    spec = {
        "type": "open",
        "prompt": "别的",
        "max_score": "4",
        "html": {"prompt": '<u onclick="a">简述熔化。</u><script>'},
    }

    read = to_spec(with_hidden(msgspec.json.encode({"spec": spec})).questions[0])

    assert (read.prompt, read.html.prompt) == ("简述熔化。", "<p><u>简述熔化。</u></p>")
    with pytest.raises(BadFile, match="unpack to more than 20 MB"):
        with_hidden(b" " * 21 * 2**20)


WRITTEN = """大题|大题说明|任选|材料|题号|题干|参考答案|分值
一、阅读|读诗作答||{0}|1|体裁是什么？|绝句|2
|||{1}|2|写了什么？|景色|2
二、选做题||1|{2}|21(1)|求 $x^2$ 的值。|$4$|2
|||{3}|(2)|为什么？|平方|4
||||22|简述熔化。|吸热|6"""


@pytest.mark.parametrize(
    ("cells", "merge"),
    [(("诗", "", "案例", ""), ()), (("诗", "", "案例", ""), ("D2:D3", "D4:D5")), (("诗", "诗", "案例", "同上"), ())],
    ids=["once", "merged", "repeated"],
)
def test_a_workbook_written_from_scratch_has_sections_materials_parts_and_formulas(cells, merge):
    questions = paper_of(xlsx(WRITTEN.format(*cells), merge=merge)).questions

    reading, optional = Section(heading="一、阅读", instruction="读诗作答"), Section(heading="二、选做题", choose=1)
    assert [(one.label, one.section, cell_text(one.material)) for one in questions] == [
        ("1", reading, "诗"),
        ("2", reading, "诗"),
        ("21（1）", optional, "案例"),
        ("21（2）", optional, "案例"),
        ("22", optional, ""),
    ]
    spec = to_spec(questions[2])
    assert (spec.prompt, spec.rubric.standard_answers[0].text) == ("求 x² 的值。", "4")
    assert "<math" in spec.html.prompt and "<math" in spec.html.standard_answers[0]


def test_a_material_in_a_row_of_its_own_covers_the_questions_that_it_names():
    rows = "题号,材料,题干,答案,分值\n,读诗，完成1～2题。,,,\n1,,甲？,一,2\n2,,乙？,二,2\n3,,丙？,三,2"

    assert [bool(question.material) for question in paper_of(rows).questions] == [True, True, False]
