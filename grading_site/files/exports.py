"""Papers, rosters and responses as workbooks that read back unchanged, and templates to fill in."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from string import ascii_uppercase as LETTERS
from typing import Literal

from grading_site.files.cell_text import cell_text
from grading_site.files.papers.exported import (
    INSTRUCTIONS_PREFIX,
    NO_QUESTIONS,
    PAPER_SHEET,
    SHORT_DIGEST,
    Cells,
    Exported,
)
from grading_site.files.specs import to_spec
from grading_site.files.tags import SEPARATOR
from grading_site.files.values import Paper, PaperQuestion, Response, Responses, Roster, RosterEntry, Section
from grading_site.files.writing import Cell, Sheet, write_xlsx
from grading_site.richtext import from_text
from termsim_engine.scoring.rubric import QuestionType

TYPE_NAMES = dict(zip(QuestionType, ("单选题", "多选题", "判断题", "填空题", "简答题"), strict=True))

_CLOSED = Section(heading="一、基础题")
_OPTIONAL = Section(heading="二、选做题", instruction="下面两题任选一题作答。", choose=1)
_CASE = from_text("一块铁的质量是79克，体积是10立方厘米。密度的公式是 $\\rho=\\frac{m}{V}$。", math=True)
_EXAMPLES = (
    ("1", "single", "离太阳最近的行星是（　）", ("金星", "水星", "火星", "木星"), "B", 2),
    ("2", "multiple", "下列属于金属的有（　）", ("铜", "硫", "铝", "碳"), "AC", 3),
    ("3", "true_false", "声音在水中比在空气中传播得快。", (), "true", 1),
    ("4", "blank", "水由____元素和____元素组成。", (), "氢|H\n氧|O", 2),
    (
        "5",
        "open",
        "怎样加快液体的蒸发？",
        (),
        "（1）提高温度（2分）；（2）增大表面积（2分）；（3）加快空气流动（2分）。",
        6,
    ),
    ("6（1）", "blank", "这块铁的密度是____克每立方厘米。", (), "7.9", 2),
    ("6（2）", "open", "把它切去一半，密度怎样变化？为什么？", (), "①密度不变；②密度是物质的性质，与体积无关。", 4),
)
_EXAMPLE_STUDENTS = (RosterEntry(number="0001", name="学生甲"), RosterEntry(number="0002", name="学生乙"))
_EXAMPLE_ANSWERS = (
    ("B", "AC", "对", "氢；氧", "升高温度，增大表面积，加快空气流动", "", ""),
    ("A", "A", "错", "氢；碳", "", "7.9", "密度不变"),
)
_EXAMPLE_MARKS = {"密度不变": Decimal(2)}


def write_paper(paper: Paper) -> bytes:
    """Shared cells are repeated in each row, and the hidden ones stand among the others, so rows can be sorted."""
    digests = tuple(sorted({each.digest[:SHORT_DIGEST] for question in paper.questions for each in question.pictures}))
    texts = [Cells.of(question) for question in paper.questions]
    hidden = [_hidden(question, position, digests) for position, question in enumerate(paper.questions, 1)]
    options = max([4, *(len(cells.options) for cells in texts)])
    blanks, parts = max((len(cells.blanks) for cells in texts), default=0), max(map(len, hidden), default=0)
    header = ["大题", "题号", "题型", "材料", "题干", "参考答案", "分值"]
    header += [f"选项{letter}" for letter in LETTERS[:options]]
    header += [*(f"空{number}" for number in range(1, blanks + 1)), "解析"]
    rows: list[list[Cell]] = [
        [*header, *["采分数据（请勿修改）"] * parts, "大题说明", "任选题数", "课程目标", "知识点"]
    ]
    pictures = []

    def add_empty_sections(questions_before: int) -> None:
        for empty in (section for before, section in paper.empty_sections if before == questions_before):
            start = _padded([empty.heading, "", "", "", NO_QUESTIONS], len(header) + parts)
            rows.append([*start, empty.instruction, empty.choose])

    for number, (question, cells, data) in enumerate(zip(paper.questions, texts, hidden, strict=True), 1):
        add_empty_sections(number - 1)
        pictures += [(len(rows), picture) for picture in question.pictures]
        section = question.section or Section(heading="")
        rows.append(
            [
                *(section.heading, question.label or number, TYPE_NAMES[question.type], cell_text(question.material)),
                *(cells.prompt, cells.answer, question.max_score),
                *(*_padded(cells.options, options), *_padded(cells.blanks, blanks), question.explanation),
                *(*_padded(data, parts), section.instruction, section.choose),
                *(SEPARATOR.join(question.objectives), SEPARATOR.join(question.topics)),
            ]
        )
    add_empty_sections(len(paper.questions))
    note = paper.instructions and INSTRUCTIONS_PREFIX + paper.instructions
    return write_xlsx([Sheet(PAPER_SHEET, rows, pictures, paper.title, range(len(header), len(header) + parts), note)])


def _hidden(question: PaperQuestion, position: int, digests: tuple[str, ...]) -> list[str]:
    if question.exact is None:
        return []
    spec = replace(to_spec(question), material="")
    place = position, question.label, question.material, question.section
    return Exported(spec, *place, question.explanation, digests).encode()


def write_roster(roster: Roster) -> bytes:
    """A dash is no class, since an empty cell may be read as part of a merged one."""
    width = 3 if any(student.class_name for student in roster.students) else 2
    rows = [("学号", "姓名", "班级"), *((one.number, one.name, one.class_name or "-") for one in roster.students)]
    return write_xlsx([Sheet("名单", [row[:width] for row in rows])])


def write_responses(responses: Responses, labels: Sequence[str] = (), codes: Sequence[str] = ()) -> bytes:
    """`labels` and `codes` are the questions', in order. Codes still find them after they have been moved."""
    rows: list[list[Cell]] = [["学号", "姓名", "题号", "答案", "教师评分", *(["题目代码"] if codes else [])]]
    numbers = question_cells(labels)
    for answer in responses.answers:
        number, code = numbers.get(answer.question, answer.question), codes[answer.question - 1 : answer.question]
        rows.append([answer.student, answer.name, number, answer.text, answer.mark, *code])
    if any(answer.class_name for answer in responses.answers):
        for row, class_name in zip(rows, ["班级", *(answer.class_name for answer in responses.answers)], strict=True):
            row.append(class_name)
    return write_xlsx([Sheet("答卷", rows)])


def question_cells(labels: Sequence[str]) -> dict[int, str | int]:
    """By position, what names each question in a file of answers: its label, or its position if labels repeat."""
    is_unique = len(set(labels)) == len(labels)
    return {
        position: label if is_unique and label != str(position) else position
        for position, label in enumerate(labels, 1)
    }


def template(kind: Literal["paper", "roster", "answers"]) -> bytes:
    """The three fit together, so they can be tried as they are."""
    if kind == "roster":
        return write_roster(Roster(students=tuple(replace(one, class_name="1班") for one in _EXAMPLE_STUDENTS)))
    if kind == "answers":
        answers = (
            Response(student=one.number, name=one.name, question=position, text=text, mark=_EXAMPLE_MARKS.get(text))
            for one, texts in zip(_EXAMPLE_STUDENTS, _EXAMPLE_ANSWERS, strict=True)
            for position, text in enumerate(texts, 1)
        )
        return write_responses(Responses(answers=tuple(answers)), [example[0] for example in _EXAMPLES])
    questions = (
        PaperQuestion(
            label=label,
            type=QuestionType(type_),
            prompt=prompt,
            options=options,
            reference=reference,
            max_score=Decimal(points),
            section=_CLOSED if label < "5" else _OPTIONAL,
            material=_CASE if label.startswith("6") else "",
        )
        for label, type_, prompt, options, reference, points in _EXAMPLES
    )
    return write_paper(Paper(questions=tuple(questions)))


def _padded(texts: Sequence[str], length: int) -> list[str]:
    return [*texts, *[""] * (length - len(texts))]
