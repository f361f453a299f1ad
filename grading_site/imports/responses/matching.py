"""A file's students against the exam's papers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grading_site.attempts.models import Attempt
from grading_site.exams.models import Exam
from grading_site.imports.responses.corrections import find_moves
from grading_site.imports.responses.memory import KnownStudent
from grading_site.imports.responses.students import find_unmatched, roster_numbers
from grading_site.imports.responses.values import (
    Batch,
    Choices,
    ImportedPaper,
    Move,
    Person,
    StudentAction,
    UnmatchedStudent,
)
from grading_site.imports.strays import has_only_this_paper


@dataclass(frozen=True, kw_only=True)
class StudentMatches:
    """Students are by their number in the file. `submitted` gives their attempts."""

    submitted: dict[str, int]
    writing: set[str]
    strangers: tuple[UnmatchedStudent, ...]
    absent: tuple[Person, ...]
    unexpected: int
    """How many are in classes that the exam is not set for."""
    missing: tuple[ImportedPaper, ...]
    moves: tuple[Move, ...]


def match_students(
    exam: Exam,
    in_file: Mapping[str, str],
    batches: Sequence[Batch],
    known: Mapping[str, KnownStudent],
    choices: Choices,
    *,
    same_file: bool,
) -> StudentMatches:
    roster = {row.number: row for row in exam.course.students.all()}
    attempts = {attempt.student.number: attempt for attempt in exam.attempts.select_related("student")}
    strangers = {one.number: one for one in find_unmatched(in_file, roster, known, same_file=same_file)}
    numbers = {number: number for number in in_file} | roster_numbers(strangers.values(), choices)
    claimed = set(numbers.values())
    missing = [
        ImportedPaper(number=number, name=attempt.student.name, attempt_id=attempt.pk)
        for number, attempt in attempts.items()
        if number not in claimed and attempt.student.active and attempt.ending == Attempt.Ending.IMPORT
    ]
    new = {number: name for number, name in in_file.items() if numbers[number] == number and number not in attempts}

    moves, papers = [], {}
    for move in find_moves(missing, new, batches, students=len(in_file)):
        number, attempt = move.to.number, attempts[move.paper.number]
        if number in roster or has_only_this_paper(attempt):
            moves.append(move)
            if number in choices.keep_apart:
                continue
            strangers.pop(number, None)
        else:
            # An account or another exam vouches for the earlier number, so the slip is in this file.
            strangers[number] = UnmatchedStudent(
                **vars(move.to), match=Person.of(attempt.student), sure=True, usual=StudentAction.MATCH
            )
            if (chosen := strangers[number].roster_number(choices)) == number:
                continue
            numbers[number] = chosen
        papers[number] = attempt
    papers |= {given: attempts[number] for given, number in numbers.items() if number in attempts}
    found = {attempt.pk for attempt in papers.values()}
    present = {*numbers.values(), *attempts}
    expected = set(exam.roster().values_list("pk", flat=True))
    return StudentMatches(
        submitted={given: attempt.pk for given, attempt in papers.items() if attempt.submitted_at},
        writing={given for given, attempt in papers.items() if not attempt.submitted_at},
        strangers=tuple(strangers.values()),
        absent=tuple(Person.of(row) for number, row in roster.items() if row.pk in expected and number not in present),
        unexpected=sum(row.active and row.pk not in expected for number, row in roster.items() if number in present),
        missing=tuple(paper for paper in missing if paper.attempt_id not in found),
        moves=tuple(moves),
    )
