"""A row for each student, as surveys and Moodle export."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from django.utils.translation import gettext as _

from grading_site.files.amounts import read_amount
from grading_site.files.notices import excerpt
from grading_site.files.responses.choices import Decoder, decoder_for
from grading_site.files.responses.finder import Match
from grading_site.files.responses.labels import folded, label_in, leading_number
from grading_site.files.responses.sheets import ResponseSheet
from grading_site.files.rows import Row
from grading_site.files.values import Response
from termsim_engine.scoring.rubric import QuestionType

MOSTLY = 0.8

_TOTAL = re.compile(r"(?:卷面)?(?:总得?分|总?成绩|合计|总计)|total")
_MOODLE_RESPONSE = re.compile(r"(?:response|作答|回答|解答) ?\d{1,4}")
_MOODLE_QUESTION = re.compile(r"(?:question|试题|题目) ?\d{1,4}")
_MARK = re.compile(
    r"""[\s_:-]{0,3} [(\[【]? (?:教师|老师|人工)? (?:得分|评分|分数|打分|mark|score|grade|points) [)\]】]? $
      | \s?/\s?\d{1,4}\.\d\d $  # Moodle's Q. 1 /2.00""",
    re.VERBOSE,
)
_MARK_FIRST = re.compile(r"(?:教师|老师|人工)?(?:得分|评分|mark|score) ?(\d[-\d().]{0,8})")
_ANSWER_SUFFIX = re.compile(r" (?:答案|作答|回答)$")
_BOOKKEEPING = re.compile(
    r"""(?:\d{1,3}[.、])? (?:[您你]的)?
    (?: 序号 | 编号 | .{0,6}(?:时间|时长|日期|班级|邮箱|邮件.*|手机号?码?|状态) | 用时
      | 来源.* | 来自ip | ip.* | (?:卷面)?(?:总得?分|总?成绩) | [合总]计 | 排名 | (?:评分|成绩)/.*
      | 性别 | 学校 | 院系 | 学院 | 专业 | 年级 | 地理位置.* | 用户.* | 昵称 | 自定义字段
      | .{0,8}(?:正确|标准|参考)答案.{0,4}
      | ua | referrer | email.* | state | status | started.* | completed | time.* | duration | grade.* | total.* | class
      | institution | department | username | right[ ]answer.* ) \W{0,3}""",
    re.VERBOSE,
)


class Columns:
    """What each column holds. `corrections` are the teacher's: a heading's question, or None to leave it out."""

    def __init__(self, sheet: ResponseSheet, corrections: Mapping[str, int | None]) -> None:
        self.sheet, self.corrections = sheet, corrections
        self.headings = [cell.strip() for cell in sheet.header.cells]
        self.folded = [folded(heading[:1000]) for heading in self.headings]
        self.taken_for: dict[str, int | None] = {}
        self.answers: dict[int, list[int]] = {}
        self.marks: dict[int, int] = {}
        self._by_stem = lru_cache(maxsize=4096)(sheet.finder.by_stem)
        self._match_all()
        if self._add_up_to_total():
            self.marks, self.answers = {position: columns[0] for position, columns in self.answers.items()}, {}
            sheet.notices.add(_("The numbers in each row add up to its total, so they were taken as marks."))

    def read(self) -> Iterator[tuple[Row, Response]]:
        decoders = {position: self._decoder(position, columns) for position, columns in self.answers.items()}
        only_marked = [position for position in self.marks if position not in self.answers]
        for row, student in self.sheet.students() if self.answers or self.marks else ():
            for position in only_marked:
                yield row, self.sheet.response(row, student, position, None, row[self.marks[position]])
            for position, columns in self.answers.items():
                text = decoders[position]([self._cell(row, column) for column in columns])
                asked = self._asked_in(row, columns[0]) or position
                yield row, self.sheet.response(row, student, asked, text, row[self.marks.get(position)])

    def _cell(self, row: Row, column: int) -> str:
        # Only Moodle writes a dash for no answer; elsewhere it may be a minus sign.
        return "" if row[column].strip() == "-" and _MOODLE_RESPONSE.fullmatch(self.folded[column]) else row[column]

    def _decoder(self, position: int, columns: list[int]) -> Decoder:
        values = {row[column].strip() for row in self.sheet.grid.below(self.sheet.header) for column in columns}
        headings = [self.headings[column] for column in columns]
        decoder, doubt = decoder_for(question := self.sheet.finder.questions[position - 1], headings, values)
        numbers = [read_amount(value) for value in values if value] if question.type is QuestionType.OPEN else []
        if numbers and all(number is not None and number <= (question.max_score or 0) for number in numbers):
            doubt = _("Its answers are all numbers. If they are marks, end their column's heading with 得分.")
        if doubt:
            self.sheet.notices.add(doubt, position)
        return decoder

    def _has_stems_before(self, column: int) -> bool:
        """Moodle can put each question's text before the response, which matters when it shuffles the questions."""
        before, own = self.folded[column - 1], "".join(self.folded[column : column + 1])
        return column > 0 and bool(_MOODLE_QUESTION.fullmatch(before) and _MOODLE_RESPONSE.fullmatch(own))

    def _asked_in(self, row: Row, column: int) -> int | None:
        if self.headings[column] in self.corrections or not self._has_stems_before(column):
            return None
        return match.position if (match := self._by_stem(row[column - 1])) else None

    def _match_all(self) -> None:
        self.sheet.settle_numbering([heading for heading in self.headings if label_in(heading)])
        of_students = set(vars(self.sheet.who).values())
        columns = [
            column
            for column, heading in enumerate(self.headings)
            if heading and column not in of_students and not self._has_stems_before(column + 1)
        ]
        matches = {column: self._match(column) for column in columns}
        exact = {match.position for match in matches.values() if match and not match.is_loose}
        previous: int | None = None
        for column, match in matches.items():
            if marked := self._marked_question(column, match, previous):
                self.marks[marked], previous = column, None
            elif self._is_bookkeeping(column, match):
                previous = previous if "答案" in self.folded[column] else None
            else:
                is_outdone = match and match.is_loose and match.position in exact
                own = None if is_outdone else match
                is_part = own and own.position in self.sheet.finder.whole_of
                previous = self._take(column, own if is_part else self._continued(column, previous) or own)
        self._take_marks_alone(
            {match.position for at, match in matches.items() if match and self.headings[at] in self.taken_for}
        )

    def _take_marks_alone(self, named: set[int]) -> None:
        """Marks go with the answers to their question, or to its parts. Any others are listed, to be corrected."""
        whole_of = self.sheet.finder.whole_of
        answered, named = ({whole_of.get(at, at) for at in positions} for positions in (self.answers, named))
        alone = {at: self.marks.pop(at) for at in list(self.marks) if whole_of.get(at, at) not in answered}
        for position, column in alone.items():
            # The teacher has left out or moved the answers that these marks are for.
            if whole_of.get(position, position) not in named and (taken := self._corrected(column, position)):
                self.marks[taken] = column

    def _add_up_to_total(self) -> bool:
        """A sheet of marks may head its columns with bare numbers, as a sheet of answers does."""
        totals = [column for column, heading in enumerate(self.folded) if _TOTAL.fullmatch(heading)]
        columns = [column for column, heading in enumerate(self.headings) if heading in self.taken_for]
        if self.marks or len(columns) < 2 or not (self.answers and totals):
            return False
        rows = [row for row in self.sheet.grid.below(self.sheet.header) if read_amount(row[totals[0]])]
        agreeing = sum(
            sum(read_amount(row[column]) or 0 for column in columns) == read_amount(row[totals[0]]) for row in rows
        )
        return agreeing > MOSTLY * len(rows)

    def _match(self, column: int) -> Match | None:
        if not _MOODLE_RESPONSE.fullmatch(self.folded[column]):
            return self.sheet.finder.by_heading(_ANSWER_SUFFIX.sub("", self.headings[column]))
        first = next(self.sheet.grid.below(self.sheet.header), None)
        by_stem = self._by_stem(first[column - 1]) if first and self._has_stems_before(column) else None
        return by_stem or self.sheet.finder.by_place(self.folded[column])

    def _marked_question(self, column: int, match: Match | None, previous: int | None) -> int | None:
        """For a heading such as 第3题得分, its question. 得分 alone goes with the column before it."""
        heading = self.folded[column]
        if numbered := _MARK_FIRST.fullmatch(heading):
            match = self.sheet.finder.by_number(numbered[1])
        elif not (mark := _MARK.search(heading)) or (match and self._stem_ends_like_mark(match)):
            return None
        elif not mark.start():
            return previous if self._marks_alternate() else None
        else:
            match = self.sheet.finder.by_heading(heading[: mark.start()])
        return match.position if match else None

    def _stem_ends_like_mark(self, match: Match) -> bool:
        return _MARK.search(folded(self.sheet.finder.questions[match.position - 1].prompt[-20:])) is not None

    def _marks_alternate(self) -> bool:
        """One 得分 after several questions is their total."""
        return len(self.sheet.finder.mains) == 1 or sum(bool(_MARK.fullmatch(text)) for text in self.folded) > 1

    def _is_bookkeeping(self, column: int, match: Match | None) -> bool:
        is_known = _BOOKKEEPING.fullmatch(self.folded[column]) is not None
        return is_known and match is None and self.headings[column] not in self.corrections

    def _continued(self, column: int, previous: int | None) -> Match | None:
        """A survey gives each blank or option a column, under the one number."""
        number = leading_number(self.headings[column])
        return Match(previous) if previous and number and number == leading_number(self.headings[column - 1]) else None

    def _corrected(self, column: int, position: int | None) -> int | None:
        position = self.corrections.get(self.headings[column], position)
        position = position if position and 0 < position <= len(self.sheet.finder.questions) else None
        self.taken_for[self.headings[column]] = position
        return position

    def _take(self, column: int, match: Match | None) -> int | None:
        heading = self.headings[column]
        position = self._corrected(column, match.position if match else None)
        if position and not match and (mark := _MARK.search(self.folded[column])) and label_in(heading[: mark.start()]):
            self.marks[position] = column
        elif position:
            self.answers.setdefault(position, []).append(column)
        if heading not in self.corrections and match:
            self.sheet.doubt_if_loose(match, heading)
        elif heading not in self.corrections:
            message = _("The column “%(heading)s” matches no question, and was left out.")
            self.sheet.notices.add(message % {"heading": excerpt(heading)})
        return position
