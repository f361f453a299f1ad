"""Which question each answer in a file is to.

A file may number the questions as the paper did before some were left out, moved or removed. So where the numbering
that the exam remembers differs from today's, the file is read both ways.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from grading_site.exams.models import Exam, Question
from grading_site.files.responses.finder import number_in
from grading_site.files.values import BadFile, PaperQuestion, Responses
from grading_site.imports.responses.memory import Memory
from grading_site.imports.responses.values import Choices, Numbering, Slot


@dataclass(frozen=True)
class Reading:
    """`slots` is `numbering` with the questions as they now are. `columns` holds the matches that were given, by id."""

    numbering: Sequence[Slot]
    slots: list[Slot]
    columns: dict[str, int | None]
    responses: Responses

    def answers(self) -> set[tuple[str, int, str]]:
        ids = [slot.question_id for slot in self.slots]
        return {(one.student, pk, one.text) for one in self.responses.answers if (pk := ids[one.question - 1])}

    def misfits(self) -> int:
        unanswered = len(self.slots) - len({one.question for one in self.responses.answers})
        return unanswered + sum(position is None for _heading, position in self.responses.columns)

    def columns_to_remember(self) -> dict[str, int | None]:
        """Columns matched by their stem too, since the stem may be reworded."""
        return {
            heading: self.numbering[position - 1].question_id
            for heading, position in self.responses.columns
            if position and not number_in(heading)
        } | self.columns


def live_questions(exam: Exam) -> dict[int, Question]:
    return {question.pk: question for question in exam.paper().select_related("current_rubric")}


def as_read(question: Question, label: str = "") -> PaperQuestion:
    """All that reading answers to it depends on."""
    spec = question.rubric.spec
    return PaperQuestion(
        type=spec.type, prompt=spec.prompt, options=spec.options, max_score=spec.max_score, label=label
    )


def question_code(exam: Exam, question_id: int) -> str:
    """Names a question in an export. A bare id could be another question's on another site."""
    return "Q" + sha256(f"{exam.created_at.timestamp()} {question_id}".encode()).hexdigest()[:10]


def read_file(
    read: Callable[..., Responses],
    exam: Exam,
    questions: Mapping[int, Question],
    memory: Memory,
    choices: Choices,
    *,
    with_paper: bool,
) -> tuple[Reading, Numbering | None]:
    """`read` is `read_responses` on the file, and `with_paper` says that it was uploaded with the paper's own.

    Also returns the numbering taken, if there is a choice that matters.
    """
    numberings = {Numbering.EARLIER: _with_new_questions(memory.numbering, questions)}
    if [slot.question_id for slot in numberings[Numbering.EARLIER]] != list(questions):
        numberings[Numbering.CURRENT] = _with_new_questions((), questions)
    wanted = choices.numbering if choices.numbering in numberings else Numbering.EARLIER
    ids = {position: slot.question_id for position, slot in enumerate(numberings[wanted], 1)}
    columns = memory.columns | {heading: ids.get(position or 0) for heading, position in choices.columns.items()}
    codes = {question_code(exam, pk): pk for pk in exam.questions.values_list("pk", flat=True)}

    readings, faults = {}, {}
    for name, numbering in numberings.items():
        slots = [_brought_up_to_date(slot, questions) for slot in numbering]
        positions = {slot.question_id: position for position, slot in enumerate(slots, 1) if slot.question_id}
        try:
            # With `columns` given, a file whose headings match nothing is read all the same, for matching by hand.
            responses = read(
                [slot.question for slot in slots],
                columns={heading: positions.get(pk or 0) for heading, pk in columns.items()},
                codes={code: positions.get(pk) for code, pk in codes.items()},
            )
        except BadFile as fault:
            faults[name] = fault
        else:
            readings[name] = Reading(numbering, slots, columns, responses)
    if wanted in faults and (choices.numbering or not readings):
        raise faults[wanted]
    if wanted in faults or not (choices.numbering or memory.digest or with_paper):
        # No file of responses has shown yet which numbering this exam's files have.
        wanted = min(readings, key=lambda name: readings[name].misfits())
    taken = readings.pop(wanted)
    matters = wanted is Numbering.CURRENT or any(other.answers() != taken.answers() for other in readings.values())
    return taken, wanted if matters else None


def _with_new_questions(numbering: Sequence[Slot], questions: Mapping[int, Question]) -> list[Slot]:
    """Questions that were added since go on from the last number."""
    known = {slot.question_id for slot in numbering}
    last = max((int(number_in(slot.question.label) or 0) for slot in numbering), default=0)
    added = enumerate((question for pk, question in questions.items() if pk not in known), last + 1)
    return [*numbering, *(Slot(question_id=one.pk, question=as_read(one, str(number))) for number, one in added)]


def _brought_up_to_date(slot: Slot, questions: Mapping[int, Question]) -> Slot:
    if slot.question_id and slot.question_id in questions:
        return replace(slot, question=as_read(questions[slot.question_id], slot.question.label))
    return Slot(question_id=None, question=replace(slot.question, max_score=None))
