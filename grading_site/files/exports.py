"""Papers, rosters and responses as workbooks that read back unchanged, and templates to fill in."""

from decimal import Decimal
from string import ascii_uppercase as LETTERS
from typing import Literal

from grading_site.files.values import Paper, PaperQuestion, Response, Responses, Roster, RosterEntry
from grading_site.files.writing import Cell, Sheet, write_xlsx
from termsim_engine.scoring.rubric import QuestionType

TYPE_NAMES = dict(zip(QuestionType, ("单选题", "多选题", "判断题", "填空题", "简答题"), strict=True))


def write_paper(paper: Paper) -> bytes:
    questions = paper.questions
    options = max([4, *(len(question.options) for question in questions)])
    keys = [q.reference.split("\n") if q.type is QuestionType.BLANK and q.reference else [] for q in questions]
    blanks = max(map(len, keys), default=0)
    header = ["题号", "题型", "题干", "参考答案", "分值", *(f"选项{letter}" for letter in LETTERS[:options])]
    rows: list[list[Cell]] = [[*header, *(f"空{number}" for number in range(1, blanks + 1)), "解析"]]
    for number, (question, key) in enumerate(zip(questions, keys, strict=True), 1):
        reference = "" if key else question.reference
        if question.type is QuestionType.TRUE_FALSE:
            reference = {"true": "对", "false": "错"}.get(reference, "")
        row: list[Cell] = [
            question.label or number,
            TYPE_NAMES[question.type],
            question.prompt,
            reference,
            question.max_score,
        ]
        row += [*question.options, *[""] * (options - len(question.options)), *key, *[""] * (blanks - len(key))]
        rows.append([*row, question.explanation])
    pictures = [(row, picture) for row, question in enumerate(questions, 1) for picture in question.pictures]
    return write_xlsx([Sheet("试卷", rows, pictures)])


def write_roster(roster: Roster) -> bytes:
    return write_xlsx(
        [Sheet("名单", [("学号", "姓名"), *((student.number, student.name) for student in roster.students)])]
    )


def write_responses(responses: Responses) -> bytes:
    rows = [(answer.student, answer.name, answer.question, answer.text, answer.mark) for answer in responses.answers]
    return write_xlsx([Sheet("答卷", [("学号", "姓名", "题号", "答案", "教师评分"), *rows])])


def template(kind: Literal["paper", "roster", "answers"]) -> bytes:
    """The three fit together, so they can be tried as they are."""
    if kind == "roster":
        return write_roster(
            Roster(students=(RosterEntry(number="0001", name="学生甲"), RosterEntry(number="0002", name="学生乙")))
        )
    if kind == "answers":
        given = {
            "0001": ("B", "AC", "对", "氢；氧", "升高温度，增大表面积，加快空气流动"),
            "0002": ("A", "A", "错", "氢；碳", "放到太阳下晒"),
        }
        answers = (
            Response(
                student=student,
                question=number,
                text=text,
                mark=Decimal(2) if (student, number) == ("0002", 5) else None,
            )
            for student, texts in given.items()
            for number, text in enumerate(texts, 1)
        )
        return write_responses(Responses(answers=tuple(answers)))
    examples = [
        ("离太阳最近的行星是（　）", ("金星", "水星", "火星", "木星"), "B", 2),
        ("下列属于金属的有（　）", ("铜", "硫", "铝", "碳"), "AC", 3),
        ("声音在水中比在空气中传播得快。", (), "true", 1),
        ("水由____元素和____元素组成。", (), "氢|H\n氧|O", 2),
        (
            "怎样加快液体的蒸发？",
            (),
            "（1）提高液体的温度（2分）；（2）增大液体的表面积（2分）；（3）加快液面上方的空气流动（2分）。",
            6,
        ),
    ]
    questions = (
        PaperQuestion(type=kind, prompt=prompt, options=options, reference=reference, max_score=Decimal(points))
        for kind, (prompt, options, reference, points) in zip(QuestionType, examples, strict=True)
    )
    return write_paper(Paper(questions=tuple(questions)))
