"""How an exam's earlier files were matched, so that the next one is matched in the same way."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import msgspec

from grading_site.accounts.models import Student
from grading_site.exams.models import Exam
from grading_site.imports.models import FileMatch
from grading_site.imports.responses.values import NumberedQuestion


@dataclass(frozen=True)
class KnownStudent:
    """A student as a file named them, and the roster row that has their paper. With none, they were left out."""

    name: str
    student_id: int | None


@dataclass(frozen=True, kw_only=True)
class SavedMatches:
    """`digest` is that of the file of responses, and is empty for the paper's own file.

    `columns` gives a heading's question by id, or a whole compound question by minus its first part's.
    `students` are by their number in the file, with its `prefix`.
    """

    digest: str = ""
    numbering: Sequence[NumberedQuestion] = ()
    columns: dict[str, int | None] = field(default_factory=dict)
    students: dict[str, KnownStudent] = field(default_factory=dict)
    prefix: str | None = None
    option_numbers: bool | None = None
    divisions: dict[str, tuple[str, ...]] = field(default_factory=dict)
    owners: dict[str, str] = field(default_factory=dict)


def recall(exam: Exam, digest: str) -> SavedMatches:
    """What is remembered of this very file, or else what the latest one shows of the exam's files in general."""
    matches = FileMatch.objects.filter(exam=exam)
    if same := matches.filter(digest=digest).first():
        return msgspec.convert(same.content, SavedMatches)
    latest = matches.order_by("pk").last()
    return (
        replace(msgspec.convert(latest.content, SavedMatches), prefix=None, option_numbers=None)
        if latest
        else SavedMatches()
    )


def remember(exam: Exam, memory: SavedMatches) -> None:
    """The caller holds the exam's lock."""
    FileMatch.objects.filter(exam=exam, digest=memory.digest).delete()
    FileMatch.objects.create(exam=exam, digest=memory.digest, content=msgspec.to_builtins(memory))


def follow_paper(exam: Exam, old: Student, new: Student) -> None:
    """The files' rows for a paper go to the roster row that it has moved to."""
    for match in FileMatch.objects.filter(exam=exam):
        memory = msgspec.convert(match.content, SavedMatches)
        moved = {
            number: KnownStudent(one.name, new.pk)
            for number, one in memory.students.items()
            if one.student_id == old.pk
        }
        if moved:
            match.content = msgspec.to_builtins(replace(memory, students=memory.students | moved))
            match.save(update_fields=["content"])
