"""Papers, rosters and responses as workbooks that read back unchanged, and templates to fill in."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from string import ascii_uppercase as LETTERS
from typing import Literal

from grading_site.files.values import Paper, PaperQuestion, Response, Responses, Roster, RosterEntry
from grading_site.files.writing import Cell, Sheet, write_xlsx
from termsim_engine.scoring.rubric import QuestionType

TYPE_NAMES = dict(zip(QuestionType, ("单选题", "多选题", "判断题", "填空题", "简答题"), strict=True))
VERDICT_NAMES = {"true": "对", "false": "错"}

_EXAMPLES = (
    ("离太阳最近的行星是（　）", ("金星", "水星", "火星", "木星"), "B", 2),
    ("下列属于金属的有（　）", ("铜", "硫", "铝", "碳"), "AC", 3),
    ("声音在水中比在空气中传播得快。", (), "true", 1),
    ("水由____元素和____元素组成。", (), "氢|H\n氧|O", 2),
    ("怎样加快液体的蒸发？", (), "（1）提高温度（2分）；（2）增大表面积（2分）；（3）加快空气流动（2分）。", 6),
)
_EXAMPLE_STUDENTS = (RosterEntry(number="0001", name="学生甲"), RosterEntry(number="0002", name="学生乙"))
_EXAMPLE_ANSWERS = (
    (("B", None), ("AC", None), ("对", None), ("氢；氧", None), ("升高温度，增大表面积，加快空气流动", None)),
    (("A", None), ("A", None), ("错", None), ("氢；碳", None), ("放到太阳下晒", Decimal(2))),
)


def write_paper(paper: Paper) -> bytes:
    options = max([4, *(len(question.options) for question in paper.questions)])
    blanks = max((len(_blanks(question)) for question in paper.questions), default=0)
    header = ["题号", "题型", "题干", "参考答案", "分值", *(f"选项{letter}" for letter in LETTERS[:options])]
    rows: list[list[Cell]] = [[*header, *(f"空{number}" for number in range(1, blanks + 1)), "解析"]]
    for number, question in enumerate(paper.questions, 1):
        asked: list[Cell] = [question.label or number, TYPE_NAMES[question.type], question.prompt]
        listed = _padded(question.options, options) + _padded(_blanks(question), blanks)
        rows.append([*asked, _reference(question), question.max_score, *listed, question.explanation])
    pictures = [(row, picture) for row, question in enumerate(paper.questions, 1) for picture in question.pictures]
    return write_xlsx([Sheet("试卷", rows, pictures, paper.title)])


def write_roster(roster: Roster) -> bytes:
    rows = [(student.number, student.name) for student in roster.students]
    return write_xlsx([Sheet("名单", [("学号", "姓名"), *rows])])


def write_responses(responses: Responses, codes: Mapping[int, str] | None = None) -> bytes:
    """With `codes` for the questions' positions, the file still reads back after the questions have been moved."""
    rows: list[list[Cell]] = [["学号", "姓名", "题号", "答案", "教师评分", *(["题目代码"] if codes else [])]]
    for answer in responses.answers:
        code = [codes[answer.question]] if codes else []
        rows.append([answer.student, answer.name, answer.question, answer.text, answer.mark, *code])
    return write_xlsx([Sheet("答卷", rows)])


def template(kind: Literal["paper", "roster", "answers"]) -> bytes:
    """The three fit together, so they can be tried as they are."""
    if kind == "roster":
        return write_roster(Roster(students=_EXAMPLE_STUDENTS))
    if kind == "answers":
        answers = (
            Response(student=student.number, name=student.name, question=number, text=text, mark=mark)
            for student, given in zip(_EXAMPLE_STUDENTS, _EXAMPLE_ANSWERS, strict=True)
            for number, (text, mark) in enumerate(given, 1)
        )
        return write_responses(Responses(answers=tuple(answers)))
    questions = (
        PaperQuestion(type=type_, prompt=prompt, options=options, reference=reference, max_score=Decimal(points))
        for type_, (prompt, options, reference, points) in zip(QuestionType, _EXAMPLES, strict=True)
    )
    return write_paper(Paper(questions=tuple(questions)))


def _blanks(question: PaperQuestion) -> list[str]:
    """Each blank's key has a column, so that no separator has to be guessed."""
    return question.reference.split("\n") if question.type is QuestionType.BLANK and question.reference else []


def _reference(question: PaperQuestion) -> str:
    if question.type is QuestionType.TRUE_FALSE:
        return VERDICT_NAMES.get(question.reference, "")
    return "" if question.type is QuestionType.BLANK else question.reference


def _padded(texts: Sequence[str], length: int) -> list[str]:
    return [*texts, *[""] * (length - len(texts))]
