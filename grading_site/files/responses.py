"""Answers collected elsewhere: a row for each answer, or a row for each student."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache

from django.utils.translation import gettext as _

from grading_site.files.amounts import read_amount
from grading_site.files.columns import QuestionFinder, marked_part
from grading_site.files.grids import Grid, Row, read_grids
from grading_site.files.headings import Header, find_header, half_width
from grading_site.files.limits import MAX_ANSWER_CHARS, MAX_ROWS
from grading_site.files.notices import Notices
from grading_site.files.students import StudentColumns, is_footer
from grading_site.files.values import BadFile, PaperQuestion, Response, Responses
from termsim_engine.scoring.rubric import QuestionType

_SURVEY_BLANKS = {"(空)", "(跳过)", "(未作答)", "(未填写)"}
_NO_MARK = {
    "",
    "-",
    "--",
    "—",
    "–",
    "/",
    "未评",
    "未评分",
    "未批",
    "未批改",
    "待批阅",
    "待评分",
    "缺考",
    "n/a",
    "na",
    "#n/a",
    "null",
}
_NO_MARK |= {"none", "nan", "not yet graded", "requires grading", "尚未评分", "需要评分"}
_BOOKKEEPING = re.compile(
    r"^(?:序号|编号|.*时间|用时|.*时长|来源.*|来自ip|ip.*|总分|成绩|评分/.*|状态|性别|.*班级|院系|学院|专业|.*邮.*|.*手机.*|ua|referrer|地理位置.*"
    r"|email.*|state|status|started.*|completed|time.*|duration|grade.*|institution|department|username|total)\W*$"
)


def read_responses(
    data: bytes,
    name: str,
    questions: Sequence[PaperQuestion],
    *,
    columns: Mapping[str, int | None] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Responses:
    """`columns` holds the teacher's corrections: a heading's question, or None to leave it out."""
    reader = _Reader(questions, columns or {})
    grids = read_grids(data)
    done, total = 0, sum(len(grid.rows) for grid in grids)
    for grid in grids:
        for row, response in reader.read(grid):
            reader.keep(row, response)
            if progress and row.number % 5000 == 0:
                progress(done + row.number, total)
        done += len(grid.rows)
    if not reader.answers and not reader.columns:
        message = _("%(file)s has no answers. It needs columns headed 学号, 题号 and 答案, or 学号 and each question.")
        raise BadFile(message % {"file": name})
    if not reader.answers and columns is None:
        message = _("No column of %(file)s matches a question of the paper. Its columns are: %(columns)s")
        raise BadFile(
            message % {"file": name, "columns": ", ".join(heading[:20] for heading in list(reader.columns)[:10])}
        )
    answered = {question for _student, question in reader.answers}
    for position in sorted(set(range(1, len(questions) + 1)) - answered):
        reader.notices.add(_("The file has no answers to this question."), position)
    answers = tuple(reader.answers.values())
    return Responses(answers=answers, columns=tuple(reader.columns.items()), warnings=reader.notices.all())


class _Reader:
    def __init__(self, questions: Sequence[PaperQuestion], corrections: Mapping[str, int | None]) -> None:
        self.questions, self.corrections = questions, corrections
        self.finder = QuestionFinder(questions)
        self.notices = Notices()
        self.answers: dict[tuple[str, int], Response] = {}
        self.columns: dict[str, int | None] = {}
        self.names: dict[str, str] = {}

    def read(self, grid: Grid) -> Iterator[tuple[Row, Response]]:
        header = find_header(grid.rows, "number") or find_header(grid.rows, "name", "family_name")
        if header is None:
            self.notices.skipped_sheet(grid.name)
            return
        who = StudentColumns.of(header)
        if who.number is None:
            self.notices.add(_("There is no 学号 column, so students are told apart by name."))
        if header.columns("label") or (header.columns("answer") and header.columns("prompt")):
            yield from self._row_per_answer(grid, header, who)
        else:
            yield from self._row_per_student(grid, header, who)

    def keep(self, row: Row, response: Response) -> None:
        if response.name and self.names.setdefault(response.student, response.name) != response.name:
            message = _("The number %(number)s belongs to both %(first)s and %(second)s.")
            raise row.refuse(
                message % {"number": response.student, "first": self.names[response.student], "second": response.name}
            )
        key = (response.student, response.question)
        if earlier := self.answers.get(key):
            message = _("%(student)s answered more than once. The last answer that is not blank is used.")
            self.notices.add(message % {"student": response.student})
            if not response.text.strip() and earlier.text.strip():
                return
            if response.text == earlier.text and response.mark is None:
                response = replace(response, mark=earlier.mark)
        self.answers[key] = response
        if len(self.answers) > MAX_ROWS:
            raise BadFile(_("A file can have at most %(limit)d answers.") % {"limit": MAX_ROWS})

    def _students(self, grid: Grid, header: Header, who: StudentColumns) -> Iterator[tuple[Row, str, str]]:
        for row in grid.below(header):
            number = who.number_in(row)
            if is_footer(row, number) and (who.number is not None or not who.name_in(row)):
                self.notices.add(
                    row.about(_("“%(text)s” has no student number, and was left out.") % {"text": row.preview})
                )
                continue
            name = who.name_in(row)
            if who.number is None:
                number = name
            if not number or number in _SURVEY_BLANKS:
                raise row.refuse(_("The student number is missing."))
            yield row, number, name

    def _row_per_answer(self, grid: Grid, header: Header, who: StudentColumns) -> Iterator[tuple[Row, Response]]:
        label, prompt, answer, mark = map(header.column, ("label", "prompt", "answer", "mark"))
        if answer is None:
            raise Row([], header.index + 1, "").refuse(_("No column is headed 答案."))

        @cache
        def find(number: str, stem: str) -> int | None:
            return (self.finder.by_heading(stem) if stem else None) or self.finder.by_number(number)

        for row, student, name in self._students(grid, header, who):
            if (position := find(row[label], row[prompt])) is None:
                raise row.refuse(
                    _("The paper has no question “%(question)s”.") % {"question": (row[label] or row[prompt])[:40]}
                )
            text, points = self._text(row, row[answer]), self._mark(row, mark, position)
            yield row, Response(student=student, name=name, question=position, text=text, mark=points)

    def _row_per_student(self, grid: Grid, header: Header, who: StudentColumns) -> Iterator[tuple[Row, Response]]:
        answer_columns, mark_columns = self._match_columns(grid, header, who)
        # Only Moodle writes a dash for no answer; elsewhere it may be a minus sign.
        dashes = {
            x
            for x, cell in enumerate(header.cells)
            if re.fullmatch(r"(?i)(response|作答|回答|解答) ?\d+", cell.strip())
        }
        for row, student, name in self._students(grid, header, who) if answer_columns else ():
            for position, columns in answer_columns.items():
                parts = ["" if x in dashes and row[x].strip() == "-" else self._text(row, row[x]) for x in columns]
                text = self._text(row, "\n".join(parts)) if any(parts) else ""
                mark = self._mark(row, mark_columns.get(position), position)
                yield row, Response(student=student, name=name, question=position, text=text, mark=mark)

    def _match_columns(
        self, grid: Grid, header: Header, who: StudentColumns
    ) -> tuple[dict[int, list[int]], dict[int, int]]:
        answers: dict[int, list[int]] = defaultdict(list)
        marks: dict[int, int] = {}
        stems = self._stems_in_cells(grid, header)
        previous = None
        for column, cell in enumerate(header.cells):
            heading = cell.strip()
            if (
                not heading
                or column in vars(who).values()
                or column in stems
                or heading.lower().startswith("right answer")
            ):
                continue
            position = stems.get(column - 1) or self.finder.by_heading(heading)
            part = marked_part(heading)
            if part is not None and (position is None or marked_part(self.questions[position - 1].prompt) is None):
                if marked := (self.finder.by_heading(part) if part else previous):
                    marks[marked], previous = column, None
                    continue
            if (
                position is None
                and heading not in self.corrections
                and _BOOKKEEPING.match(re.sub(r"^\d+[.、]", "", half_width(heading).lower()))
            ):
                previous = None
                continue
            position = self.corrections.get(heading, position)
            self.columns[heading] = previous = position
            if position is not None and 0 < position <= len(self.questions):
                answers[position].append(column)
            elif heading not in self.corrections:
                self.notices.add(
                    _("The column “%(heading)s” matches no question, and was left out.") % {"heading": heading[:60]}
                )
        for position, columns in answers.items():
            if len(columns) > 1 and self.questions[position - 1].type is not QuestionType.BLANK:
                self.notices.add(_("Several columns answer this question. They were joined."), position)
        return answers, marks

    def _stems_in_cells(self, grid: Grid, header: Header) -> dict[int, int | None]:
        """Moodle can put each question's text in a column before the response."""
        headings = [cell.strip().lower() for cell in header.cells]
        first = next(grid.below(header), None)
        return {
            column: self.finder.by_stem(first[column]) if first else None
            for column, heading in enumerate(headings[:-1])
            if re.fullmatch(r"(question|试题|题目) ?\d+", heading)
            and re.match("response|作答|回答|解答", headings[column + 1])
        }

    def _text(self, row: Row, cell: str) -> str:
        if len(cell) > MAX_ANSWER_CHARS:
            raise row.refuse(_("An answer can have at most %(limit)d characters.") % {"limit": MAX_ANSWER_CHARS})
        if not cell.strip() or (len(cell) < 10 and half_width(cell) in _SURVEY_BLANKS):
            return ""
        return cell.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")

    def _mark(self, row: Row, column: int | None, position: int) -> Decimal | None:
        written, maximum = row[column].strip(), self.questions[position - 1].max_score
        if half_width(written).lower() in _NO_MARK:
            return None
        given, _slash, out_of = half_width(written).partition("/")
        mark = read_amount(given)
        if mark is None or (out_of and read_amount(out_of) != maximum):
            raise row.refuse(_("The mark “%(mark)s” is not a number of points.") % {"mark": written[:20]})
        if maximum is not None and mark > maximum:
            message = _("The mark %(mark)s is above question %(number)d's maximum of %(maximum)s.")
            raise row.refuse(message % {"mark": mark, "number": position, "maximum": maximum})
        return mark
