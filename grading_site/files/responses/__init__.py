"""Answers collected elsewhere: a row for each answer, a row for each student, or a zip of students' documents."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from django.utils.translation import gettext as _

from grading_site.files.grids import read_grids
from grading_site.files.headings import find_header
from grading_site.files.limits import MAX_ANSWER_CHARS, MAX_ROWS
from grading_site.files.notices import Notices, excerpt
from grading_site.files.responses import by_answer, by_student
from grading_site.files.responses.compounds import compounds_of, divide, divide_answers
from grading_site.files.responses.documents import Matching, read_documents
from grading_site.files.responses.documents.unpacking import is_zip_of_files, read_document, unpack
from grading_site.files.responses.finder import QuestionFinder
from grading_site.files.responses.option_numbers import read_option_numbers
from grading_site.files.responses.sheets import ResponseSheet
from grading_site.files.rows import Grid, Row
from grading_site.files.students import NUMBER_ROLES, StudentColumns, shared_number
from grading_site.files.values import BadFile, Notice, PaperQuestion, Response, Responses

PROGRESS_ROWS = 2_000


def read_responses(
    data: bytes,
    name: str,
    questions: Sequence[PaperQuestion],
    *,
    columns: Mapping[str, int | None] | None = None,
    codes: Mapping[str, int | None] | None = None,
    option_numbers: bool | None = None,
    divisions: Mapping[str, Sequence[str]] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Responses:
    """`columns` holds the teacher's corrections: a heading's question, or None to leave it out.

    `compounds_of` gives the positions that stand for whole compound questions there.
    `divisions` holds a text for each part of an undivided answer, by its key.
    `codes` gives the question for each 题目代码 of the site's exports, or None for one that was removed.
    `option_numbers` says whether choices are written as the options' numbers; by default the file tells.
    `progress` is told the rows done and the rows in all.
    """
    if is_zip_of_files(data):
        return _read_zip(data, questions, divisions or {}, progress)
    reader = _Reader(questions, columns or {}, codes or {})
    grids = read_grids(data, reader.notices)
    done, reported, total = 0, 0, sum(len(grid.rows) for grid in grids)
    for grid in grids:
        for row, response in reader.read(grid):
            reader.keep(row, response)
            if progress and done + row.number >= reported + PROGRESS_ROWS:
                progress(reported := done + row.number, total)
        done += len(grid.rows)
    reader.find_missing_numbers()
    if not reader.answers and (columns is None or not reader.columns):
        raise _no_answers(name, reader.columns)
    undivided = divide_answers(reader.answers, questions, divisions or {}, reader.notices)
    answered = {question for _student, question in reader.answers}
    for position, question in enumerate(questions, 1):
        if position not in answered and not (question.section and question.section.choose):
            reader.notices.add(_("The file has no answers to this question."), position)
    chosen, ambiguous = read_option_numbers(reader.answers.values(), questions, option_numbers)
    for position in sorted({position for position, _text in chosen}):
        reader.notices.add(_("Its answers 1, 2, 3… were read as the first, second, third… option."), position)
    answers = tuple(
        replace(one, text=chosen[one.question, one.text]) if (one.question, one.text) in chosen else one
        for one in reader.answers.values()
    )
    # A notice about a whole compound question stands at its first part.
    first = {compound.position: compound.questions[0] for compound in compounds_of(questions)}
    warnings = (replace(one, question=first.get(one.question or 0, one.question)) for one in reader.notices.all())
    return Responses(
        answers=answers,
        columns=tuple(reader.columns.items()),
        ambiguous=tuple(ambiguous),
        undivided=tuple(undivided),
        warnings=tuple(warnings),
    )


def _read_zip(
    data: bytes,
    questions: Sequence[PaperQuestion],
    divisions: Mapping[str, Sequence[str]],
    progress: Callable[[int, int], None] | None,
) -> Responses:
    """With no roster and nobody to ask, so files whose student is not sure are left out, each with a warning."""
    files, documents = unpack(data), []
    for path, content in files:
        documents.append(read_document(path, content))
        if progress:
            progress(len(documents), len(files))
    responses = read_documents(documents, questions, Matching(), divisions)
    left_out = (_("%(path)s was left out: %(reason)s") % vars(file) for file in responses.unmatched)
    unclear = (_("The document of %(student)s could not be surely divided.") % vars(one) for one in responses.undivided)
    return replace(responses, warnings=(*(Notice(message=each) for each in (*left_out, *unclear)), *responses.warnings))


def _no_answers(name: str, columns: dict[str, int | None]) -> BadFile:
    if columns and not any(columns.values()):
        message = _("No column of %(file)s matches a question of the paper. Its columns are: %(columns)s")
        return BadFile(message % {"file": name, "columns": ", ".join(map(excerpt, list(columns)[:10]))})
    message = _("%(file)s has no answers. It needs columns headed 学号, 题号 and 答案, or 学号 and each question.")
    return BadFile(message % {"file": name})


class _Reader:
    def __init__(
        self, questions: Sequence[PaperQuestion], corrections: Mapping[str, int | None], codes: Mapping[str, int | None]
    ) -> None:
        self.corrections, self.codes = corrections, codes
        self.finder = QuestionFinder(questions)
        self.notices = Notices()
        self.answers: dict[tuple[str, int], Response] = {}
        self.columns: dict[str, int | None] = {}
        self._names: dict[str, str] = {}
        self._repeaters: set[str] = set()
        self._unnumbered: list[tuple[Row, Response]] = []
        self._count = 0

    def read(self, grid: Grid) -> Iterator[tuple[Row, Response]]:
        header = find_header(grid.rows, *NUMBER_ROLES, "name", "family_name") or find_header(grid.rows, "serial")
        if header is None:
            self.notices.skipped_sheet(grid.name)
            return
        who = StudentColumns.of(header, self.notices)
        if who.number is None and who.has_name:
            self.notices.add(_("There is no 学号 column, so students are told apart by name."))
        elif who.number is None and not header.columns("label"):
            who = StudentColumns(header.column("serial"), None)
            self.notices.add(_("There is no 学号 or 姓名 column, so students are told apart by their row's number."))
        sheet = ResponseSheet(grid, header, who, self.finder, self.notices)
        if by_answer.fits(sheet):
            yield from by_answer.read(sheet, self.codes)
        else:
            columns = by_student.Columns(sheet, self.corrections)
            self.columns |= columns.taken_for
            yield from columns.read()

    def keep(self, row: Row, response: Response) -> None:
        if response.is_mark_alone and response.mark is None:
            return
        self._count += 1
        if self._count > MAX_ROWS:
            raise BadFile(_("A file can have at most %(limit)d answers.") % {"limit": MAX_ROWS})
        if response.student:
            self._add(row, response)
        else:
            self._unnumbered.append((row, response))

    def find_missing_numbers(self) -> None:
        """A row with no number is the student's who has that name on other rows, if only one has."""
        numbers = defaultdict(list)
        for number, name in self._names.items():
            numbers[name].append(number)
        for row, response in self._unnumbered:
            if len(numbers[response.name]) == 1:
                number = numbers[response.name][0]
                message = _("%(name)s has rows with no student number. They were taken for %(number)s.")
            else:
                number, message = response.name, _("%(name)s gave no student number, and is listed by name.")
            self.notices.add(message % {"name": response.name, "number": number})
            self._add(row, replace(response, student=number))

    def _add(self, row: Row, response: Response) -> None:
        if response.name and (known := self._names.setdefault(response.student, response.name)) != response.name:
            raise shared_number(row, response.student, known, response.name)
        key = (response.student, response.question)
        self.answers[key] = self._later(self.answers[key], response) if key in self.answers else response

    def _later(self, earlier: Response, later: Response) -> Response:
        if earlier.is_mark_alone != later.is_mark_alone:
            # A workbook may have the answers on one sheet and the marks on another.
            marked, written = (earlier, later) if earlier.is_mark_alone else (later, earlier)
            return replace(written, mark=marked.mark)
        if self._goes_on(earlier, later):
            mark = earlier.mark if later.mark is None else later.mark
            return replace(later, text=f"{earlier.text}\n{later.text}", mark=mark)
        if later.student not in self._repeaters:
            self._repeaters.add(later.student)
            message = _("%(student)s answered more than once. The last answer that is not blank is used.")
            self.notices.add(message % {"student": later.student})
        if earlier.text and not later.text:
            return earlier
        return replace(later, mark=earlier.mark) if later.text == earlier.text and later.mark is None else later

    def _goes_on(self, earlier: Response, later: Response) -> bool:
        """Each part of a compound question may have a row of its own, under the whole question's number."""
        parts = [self.finder.questions[at - 1] for at, whole in self.finder.whole_of.items() if whole == later.question]
        is_new = later.text not in ("", earlier.text) and 0 < len(earlier.text) < MAX_ANSWER_CHARS - len(later.text)
        return bool(parts) and is_new and not all(divide(later.text, parts) or [""])
