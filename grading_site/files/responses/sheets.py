"""What both layouts of a sheet of responses have: students in rows."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from grading_site.files.class_names import MAX_CLASS_CHARS, clean_class
from grading_site.files.headings import Header
from grading_site.files.notices import Notices, excerpt
from grading_site.files.responses.cells import answer_in, is_blank, mark_in
from grading_site.files.responses.finder import Match, QuestionFinder
from grading_site.files.rows import Grid, Row
from grading_site.files.students import StudentColumns, is_footer, note_left_out
from grading_site.files.values import Response, RosterEntry


@dataclass(frozen=True)
class ResponseSheet:
    grid: Grid
    header: Header
    who: StudentColumns
    finder: QuestionFinder
    notices: Notices

    def students(self) -> Iterator[tuple[Row, RosterEntry]]:
        for row in self.grid.below(self.header):
            number = self.who.number_in(row)
            if is_footer(row, number) and (number or not self.who.name_in(row)):
                note_left_out(row, " ".join(row.cells), self.notices)
                continue
            name = "" if is_blank(name := self.who.name_in(row)) else name
            if self.who.number is None and is_footer(row, name):
                note_left_out(row, " ".join(row.cells), self.notices)
                continue
            class_name = clean_class(row[self.who.class_name][:MAX_CLASS_CHARS])
            yield row, RosterEntry(number=self._known_by(row, number, name), name=name, class_name=class_name)

    def response(self, row: Row, student: RosterEntry, position: int, text: str | None, mark: str) -> Response:
        """`text` is None if the sheet has no column for it."""
        return Response(
            student=student.number,
            name=student.name,
            class_name=student.class_name,
            question=position,
            text=answer_in(row, text or ""),
            mark=mark_in(row, mark, self.finder.labels[position - 1], self.finder.questions[position - 1].max_score),
            is_mark_alone=text is None,
        )

    def settle_numbering(self, texts: list[str]) -> None:
        if doubt := self.finder.settle_numbering(texts):
            self.notices.add(doubt)

    def doubt_if_loose(self, match: Match, text: str) -> None:
        if match.is_loose:
            message = _("“%(text)s” was taken for this question, though it is not worded the same.")
            self.notices.add(message % {"text": excerpt(text)}, match.position)

    def _known_by(self, row: Row, number: str, name: str) -> str:
        """Empty if the row's number is missing, for the file's other rows may give it."""
        if not is_blank(number) and number.strip("-—/"):
            return number
        if not name:
            raise row.refuse(_("The student number is missing."))
        return name if self.who.number is None else ""
