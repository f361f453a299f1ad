"""A student's own order of the questions and options. It is only shown: all that is stored is in the paper's order.

Each question and option is placed by a hash of what it is, so the order survives a reload and the teacher's edits.
"""

import copy
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from string import ascii_uppercase

from grading_site.attempts import references
from grading_site.attempts.models import Attempt
from grading_site.attempts.paper import StudentPaper
from grading_site.exams.models import Exam, Question
from grading_site.exams.structure import SectionContents
from grading_site.outline import MainQuestion, full_labels, main_questions

ORDERS = 40
"""Students take turns among this many, down the roster, so that a large class's pages still come from the cache."""
MAX_SHUFFLED_OPTIONS = 9

Unit = list[MainQuestion[Question]]
"""What moves as one: a main question, or all those under one material."""


@dataclass
class ShuffledPaper(StudentPaper):
    """Its questions are copies, with this student's labels, positions and options. They must never be saved."""

    original: StudentPaper

    @cached_property
    def version(self) -> str:
        return self.original.version


def shuffling_of(exam: Exam) -> dict[str, bool]:
    """The settings of an attempt that starts now. Homework comes back with comments that name the paper's letters."""
    return {name: getattr(exam, name) and not exam.homework for name in ("shuffles_questions", "shuffles_options")}


def paper_for(attempt: Attempt, paper: StudentPaper) -> StudentPaper:
    if not (attempt.shuffles_questions or attempt.shuffles_options):
        return paper
    # A teacher's rehearsal has no student.
    seed = (attempt.student_id or 0) % ORDERS
    questions = list(_reordered(paper, seed) if attempt.shuffles_questions else map(copy.copy, paper.questions))
    discussed = set(_discussed(paper))
    for position, (question, label) in enumerate(zip(questions, full_labels(questions), strict=True), 1):
        question.position, question.full_label = position, label
        if attempt.shuffles_options and question.kind.has_options and question not in discussed:
            _shuffle_options(question, seed)
    order = f"{seed} {attempt.shuffles_questions} {attempt.shuffles_options}"
    return ShuffledPaper(paper.exam, questions, paper, order=order)


def shown_letters(question: Question) -> dict[str, str]:
    """Each option's letter on this student's paper, by its own. Empty if none has moved."""
    return dict(zip(question.option_order, ascii_uppercase, strict=False))


def _reordered(paper: StudentPaper, seed: int) -> Iterator[Question]:
    """Units change places within a run, and take the numbers of the places."""
    texts = [paper.exam.instructions]
    for question in paper.questions:
        texts += [question.prompt, *question.options, references.material_text(question)]
        texts += [question.section.heading, question.section.instruction] if question.section else []
    named = references.number_ranges(set(texts))
    for run in (run for contents in paper.structure for run in _runs(contents, named, paper.exam.instructions)):
        labels = [main.label for unit in run for main in unit]
        mains = [main for unit in sorted(run, key=lambda unit: _place(seed, _identity(unit))) for main in unit]
        for label, main in zip(labels, mains, strict=True):
            for question in map(copy.copy, main.questions):
                question.label = label + question.label.removeprefix(main.label)
                yield question


def _runs(contents: SectionContents, named: set[tuple[int, int]], instructions: str) -> list[list[Unit]]:
    """A section's units, cut wherever moving one across would make some text untrue."""
    section, units = contents.section, _units(contents.questions)
    is_cloze = section and references.has_gaps(section.instruction, [main.label for unit in units for main in unit])
    is_chained = any(references.names_neighbours(each.prompt) for each in contents.questions if not each.material_id)
    is_placed = references.names_by_place(f"{instructions}\n{section.instruction if section else ''}")
    # Under "answer any k" the first answers count, so they must be the first on everybody's paper.
    if contents.offers_choice or is_cloze or is_chained or is_placed:
        return [[unit] for unit in units]
    cuts, firsts, lasts = {0, len(units)}, {str(first) for first, _ in named}, {str(last) for _, last in named}
    for at, unit in enumerate(units):
        is_split = any(before.label in lasts or after.label in firsts for before, after in pairwise(unit))
        if references.names_neighbour(unit[0].questions[0]):
            cuts |= {max(at - 1, 0), at, at + 1, min(at + 2, len(units))}
        elif _depends_on_numbers(unit) or is_split:
            cuts |= {at, at + 1}
        # The questions within a named range may still change places.
        if unit[0].label in firsts:
            cuts.add(at)
        if unit[-1].label in lasts:
            cuts.add(at + 1)
    return [units[start:end] for start, end in pairwise(sorted(cuts))]


def _units(questions: Sequence[Question]) -> list[Unit]:
    units: list[Unit] = []
    for main in main_questions(questions):
        material = main.questions[0].material_id
        if material and units and units[-1][-1].questions[-1].material_id == material:
            units[-1].append(main)
        else:
            units.append([main])
    return units


def _depends_on_numbers(unit: Unit) -> bool:
    """It has a name for a number (附加题), is printed elsewhere and has no stem here, or quotes a number."""
    questions, labels = [question for main in unit for question in main.questions], [main.label for main in unit]
    material, stems = references.material_text(questions[0]), [question.prompt for question in questions]
    return (
        not all(label.isdecimal() for label in labels)
        or not (questions[0].material_id or questions[0].prompt_html)
        or bool(references.number_ranges([material, *stems]))
        or (not unit[0].is_compound and references.has_gaps(material, labels))
        or any(references.gap_numbers(stem).intersection(labels) for stem in stems)
    )


def _identity(unit: Unit) -> tuple[int | None, int | None]:
    first = unit[0].questions[0]
    return (first.material_id, None) if first.material_id else (None, first.pk)


def _discussed(paper: StudentPaper) -> Iterator[Question]:
    """The questions whose letters another one names, or asks the student to write about, as in 说明上题的理由."""
    for at, question in enumerate(paper.questions):
        if question.kind.is_open or references.names_option(question.prompt):
            yield from paper.main_question_of[question].questions
            if references.names_neighbour(question):
                yield from paper.questions[max(at - 1, 0) : at + 2]
            for first, last in references.number_ranges([question.prompt]):
                labels = set(map(str, range(first, last + 1)))
                yield from (other for other, main in paper.main_question_of.items() if main.label in labels)


def _shuffle_options(question: Question, seed: int) -> None:
    if (count := len(question.options)) > MAX_SHUFFLED_OPTIONS:
        return
    fixed, order = references.fixed_options(question), list[int]()
    # No option crosses a fixed one, so that 以上都对 speaks of the same ones.
    for _kind, run in groupby(range(count), lambda index: index if index in fixed else None):
        order += sorted(run, key=lambda index: _place(seed, question.pk, _origin(question, index)))
    if order != sorted(order):
        question.options = [question.options[index] for index in order]
        question.options_html = [question.options_html[index] for index in order]
        question.option_order = "".join(ascii_uppercase[index] for index in order)


def _origin(question: Question, index: int) -> tuple[int, int]:
    """The layout in which an option first appeared and its index there, which no later edit changes."""
    layout = question.layout
    while layout and index in question.slot_moves[layout - 1]:
        layout -= 1
        index = question.slot_moves[layout].index(index)
    return layout, index


def _place(*identity: object) -> bytes:
    return hashlib.blake2b(repr(identity).encode(), digest_size=8).digest()
