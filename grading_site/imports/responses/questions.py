"""Which question each answer in a file is to.

A file may number the questions as the paper did before some were left out, moved or removed. So where the numbering
that the exam remembers differs from today's, the file is read both ways.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from grading_site.exams.models import Exam, Question
from grading_site.exams.transfer import section_values
from grading_site.files.responses.compounds import Compound, compounds_of
from grading_site.files.responses.labels import label_in
from grading_site.files.specs import reference_of
from grading_site.files.values import BadFile, PaperQuestion, Responses
from grading_site.imports.responses.memory import SavedMatches
from grading_site.imports.responses.values import Choices, NumberedQuestion, Numbering
from grading_site.outline import main_questions, split_label
from grading_site.richtext import from_text


@dataclass(frozen=True)
class Reading:
    """`numbered` is `numbering` with the questions as they now are. `columns` holds the given matches, by id."""

    numbering: Sequence[NumberedQuestion]
    numbered: list[NumberedQuestion]
    columns: dict[str, int | None]
    responses: Responses

    @property
    def compounds(self) -> list[Compound]:
        return compounds_of([entry.question for entry in self.numbered])

    def answers(self) -> set[tuple[str, int, str]]:
        ids = [entry.question_id for entry in self.numbered]
        return {(one.student, pk, one.text) for one in self.responses.answers if (pk := ids[one.question - 1])}

    def misfits(self) -> int:
        unanswered = len(self.numbered) - len({one.question for one in self.responses.answers})
        return unanswered + sum(position is None for _heading, position in self.responses.columns)

    def columns_to_remember(self) -> dict[str, int | None]:
        """Columns matched by their stem too, since the stem may be reworded."""
        ids = _column_ids(self.numbered, self.numbering)
        matched = self.responses.columns
        return {heading: ids[at] for heading, at in matched if at and not label_in(heading)} | self.columns


def live_questions(exam: Exam) -> dict[int, Question]:
    return {question.pk: question for question in exam.paper().select_related("current_rubric", "section")}


def as_read(question: Question, label: str = "") -> PaperQuestion:
    """All that reading answers to it depends on."""
    spec = question.rubric.spec
    return PaperQuestion(
        type=spec.type,
        prompt=spec.prompt,
        reference=reference_of(spec),
        options=spec.options,
        max_score=spec.max_score,
        label=label,
        section=section_values(question.section),
        material=from_text(spec.material),
    )


def question_code(exam: Exam, question_id: int) -> str:
    """Names a question in an export. A bare id could be another question's on another site."""
    return "Q" + sha256(f"{exam.created_at.timestamp()} {question_id}".encode()).hexdigest()[:10]


def read_file(
    read: Callable[..., Responses],
    exam: Exam,
    questions: Mapping[int, Question],
    memory: SavedMatches,
    choices: Choices,
    *,
    with_paper: bool,
) -> tuple[Reading, Numbering | None]:
    """`read` is `read_responses` on the file, and `with_paper` says that it was uploaded with the paper's own.

    Also returns the numbering taken, if there is a choice that matters.
    """
    earlier, current = _with_new_questions(memory.numbering, questions), _with_new_questions((), questions)
    numberings = {Numbering.EARLIER: earlier}
    if _numbers(earlier) != _numbers(current):
        numberings[Numbering.CURRENT] = current
    wanted = choices.numbering if choices.numbering in numberings else Numbering.EARLIER
    ids = _column_ids([_brought_up_to_date(entry, questions) for entry in numberings[wanted]], numberings[wanted])
    columns = memory.columns | {heading: ids.get(position or 0) for heading, position in choices.columns.items()}
    codes = {question_code(exam, pk): pk for pk in exam.questions.values_list("pk", flat=True)}

    readings, faults = {}, {}
    for name, numbering in numberings.items():
        numbered = [_brought_up_to_date(entry, questions) for entry in numbering]
        positions = {pk: position for position, pk in _column_ids(numbered, numbered).items() if pk}
        try:
            # With `columns` given, a file whose headings match nothing is read all the same, for matching by hand.
            responses = read(
                [entry.question for entry in numbered],
                columns={heading: positions.get(pk or 0) for heading, pk in columns.items()},
                codes={code: positions.get(pk) for code, pk in codes.items()},
            )
        except BadFile as fault:
            faults[name] = fault
        else:
            readings[name] = Reading(numbering, numbered, columns, responses)
    if wanted in faults and (choices.numbering or not readings):
        raise faults[wanted]
    if wanted in faults or not (choices.numbering or memory.digest or with_paper):
        # No file of responses has shown yet which numbering this exam's files have.
        wanted = min(readings, key=lambda name: readings[name].misfits())
    taken = readings.pop(wanted)
    matters = wanted is Numbering.CURRENT or any(other.answers() != taken.answers() for other in readings.values())
    return taken, wanted if matters else None


def _column_ids(numbered: Sequence[NumberedQuestion], numbering: Sequence[NumberedQuestion]) -> dict[int, int | None]:
    """By position, what `SavedMatches.columns` calls each question and each whole compound question."""
    ids = {position: entry.question_id for position, entry in enumerate(numbering, 1)}
    for compound in compounds_of([entry.question for entry in numbered]):
        ids[compound.position] = next((-pk for part in compound.questions if (pk := ids[part])), None)
    return ids


def _numbers(numbering: Sequence[NumberedQuestion]) -> list[tuple[int | None, str]]:
    return [(entry.question_id, entry.question.label or str(place)) for place, entry in enumerate(numbering, 1)]


def _with_new_questions(
    numbering: Sequence[NumberedQuestion], questions: Mapping[int, Question]
) -> list[NumberedQuestion]:
    """Questions that were added since go on from the last number. New parts join their question under its number."""
    if not numbering:
        return [NumberedQuestion(question_id=pk, question=as_read(one, one.label)) for pk, one in questions.items()]
    numbered, labels = list(numbering), dict(_numbers(numbering))
    numbers = (label_in(split_label(label)[0]) or "" for label in labels.values())
    last = max((int(number) for number in numbers if number.isdecimal()), default=0)
    for main in main_questions(questions.values()):
        ids = {one.pk for one in main.questions}
        if ids <= labels.keys():
            continue
        place = next((place for place, entry in enumerate(numbered) if entry.question_id in ids), None)
        number = str(last := last + 1) if place is None else split_label(labels[numbered[place].question_id])[0]
        parts = [
            NumberedQuestion(question_id=one.pk, question=as_read(one, number + split_label(one.label)[1]))
            for one in main.questions
        ]
        before = numbered[:place]
        numbered = [*before, *parts, *(entry for entry in numbered[len(before) :] if entry.question_id not in ids)]
    return numbered


def _brought_up_to_date(entry: NumberedQuestion, questions: Mapping[int, Question]) -> NumberedQuestion:
    if entry.question_id and entry.question_id in questions:
        return replace(entry, question=as_read(questions[entry.question_id], entry.question.label))
    return NumberedQuestion(question_id=None, question=replace(entry.question, max_score=None))
