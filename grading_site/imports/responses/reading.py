"""The job that reads a file of responses and works out its preview."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from django.db import transaction
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from grading_site.accounts.rosters import MAX_STUDENTS
from grading_site.exams.models import Exam, Question
from grading_site.files.responses import read_responses
from grading_site.files.values import BadFile, PaperQuestion, Response, Responses
from grading_site.filters import points
from grading_site.imports import uploads
from grading_site.imports.models import Part, Upload
from grading_site.imports.responses.comparing import answer_effect, mark_effect, site_form, stored_answers
from grading_site.imports.responses.students import find_strangers, roster_numbers
from grading_site.imports.responses.values import (
    Batch,
    Choices,
    Effect,
    Example,
    Given,
    Person,
    QuestionPreview,
    ResponsesPreview,
    Slot,
    Tally,
)
from grading_site.jobs.models import Job
from grading_site.refusals import Refusal

BATCH_ANSWERS = 250
BATCHES_A_WRITE = 20
EXAMPLES = 20
EXAMPLE_CHARS = 80
_QUIET = {Effect.NEW_ANSWER, Effect.SAME_ANSWER, Effect.NEW_MARK, Effect.SAME_MARK}


def check_unreleased(exam: Exam) -> None:
    if exam.released_at:
        raise Refusal(_("The scores are released, so nothing can be imported. Withdraw them on the Release tab first."))


def exam_of(upload: Upload) -> Exam:
    assert upload.exam is not None
    return upload.exam


def live_questions(exam: Exam) -> dict[int, Question]:
    return {question.pk: question for question in exam.paper().select_related("current_rubric")}


def as_read(question: Question, label: str = "") -> PaperQuestion:
    """All that reading answers to it depends on."""
    spec = question.rubric.spec
    return PaperQuestion(
        type=spec.type, prompt=spec.prompt, options=spec.options, max_score=spec.max_score, label=label
    )


def read(job: Job) -> None:
    if (upload := uploads.upload_of(job, Upload.State.READING)) is None:
        return
    exam, compared_at = exam_of(upload), timezone.now()
    check_unreleased(exam)
    questions = live_questions(exam)
    slots = _slots(upload, questions)
    choices = uploads.find(upload, Part.Role.CHOICES, Choices) or Choices()
    responses = _read_file(upload, slots, choices, job)

    in_file = _students(responses)
    roster = dict(exam.course.students.filter(active=True).values_list("number", "name"))
    strangers = find_strangers(in_file, roster)
    numbers = {number: number for number in in_file} | roster_numbers(strangers, choices)
    attempts = {
        number: (pk, at) for number, pk, at in exam.attempts.values_list("student__number", "pk", "submitted_at")
    }
    submitted = {
        given: attempts[number][0] for given, number in numbers.items() if number in attempts and attempts[number][1]
    }
    writing = {given for given, number in numbers.items() if number in attempts and given not in submitted}
    answering = (
        {one.student for one in responses.answers if one.text or one.mark is not None} | submitted.keys() | writing
    )
    present = {*numbers.values(), *attempts}

    previews, batches = _by_question(responses, slots, questions)
    effects = _compare([_without(batch, writing) for batch in batches], questions, submitted, job)
    _keep(upload, batches)
    preview = ResponsesPreview(
        compared_at=compared_at,
        choices=choices,
        students=len(in_file),
        questions=tuple(previews),
        columns=responses.columns,
        doubts=tuple(notice.message for notice in responses.warnings if notice.question is None),
        strangers=tuple(strangers),
        absent=tuple(Person(number=number, name=name) for number, name in roster.items() if number not in present),
        blank_papers=tuple(
            Person(number=number, name=name) for number, name in in_file.items() if number not in answering
        ),
        writing=tuple(Person(number=number, name=name) for number, name in in_file.items() if number in writing),
        effects=effects,
        batches=len(batches),
    )
    uploads.open_preview(upload, preview, keep_file=True)


def _slots(upload: Upload, questions: dict[int, Question]) -> list[Slot]:
    """Responses that came with a paper follow that file's numbering, even if questions were left out of it."""
    numbering = uploads.find(upload, Part.Role.NUMBERING, list[Slot])
    if numbering is None:
        return [Slot(question_id=pk, question=as_read(question)) for pk, question in questions.items()]
    return [
        replace(slot, question=as_read(questions[slot.question_id], slot.question.label))
        if slot.question_id in questions
        else Slot(question_id=None, question=replace(slot.question, max_score=None))
        for slot in numbering
    ]


def _read_file(upload: Upload, slots: Sequence[Slot], choices: Choices, job: Job) -> Responses:
    data, questions = uploads.get(upload, Part.Role.FILE, bytes), [slot.question for slot in slots]
    try:
        # With `columns` given, a file whose headings match nothing is read all the same, for the teacher to match.
        return read_responses(data, upload.name, questions, columns=choices.columns, progress=job.report)
    except BadFile:
        if not choices.columns:
            uploads.forget(upload, Part.Role.FILE)
        raise


def _students(responses: Responses) -> dict[str, str]:
    names: dict[str, str] = {}
    for response in responses.answers:
        names[response.student] = response.name or names.get(response.student, "")
    if len(names) > MAX_STUDENTS:
        raise Refusal(_("A course can have at most %(limit)d students.") % {"limit": MAX_STUDENTS})
    return names


def _by_question(
    responses: Responses, slots: Sequence[Slot], questions: dict[int, Question]
) -> tuple[list[QuestionPreview], list[Batch]]:
    by_position: dict[int, list[Response]] = defaultdict(list)
    for response in responses.answers:
        by_position[response.question].append(response)
    previews, batches = [], []
    for position, slot in enumerate(slots, 1):
        written, unreadable = by_position[position], 0
        if slot.question_id is not None:
            given, unreadable = _in_site_form(questions[slot.question_id], written)
            batches += [
                Batch(slot.question_id, given[at : at + BATCH_ANSWERS]) for at in range(0, len(given), BATCH_ANSWERS)
            ]
        previews.append(
            QuestionPreview(
                position=position,
                question_id=slot.question_id,
                question=slot.question,
                answers=len(written),
                blank=sum(not response.text for response in written),
                marks=sum(response.mark is not None for response in written),
                unreadable=unreadable,
                example=_cut(next((response.text for response in written if response.text), "")),
                doubts=tuple(notice.message for notice in responses.warnings if notice.question == position),
            )
        )
    return previews, batches


def _in_site_form(question: Question, written: Sequence[Response]) -> tuple[list[Given], int]:
    """Also counts the answers that could not be read, and so stay as written."""
    form_of = cache(lambda text: site_form(question.rubric.spec, text))
    given = [Given(one.student, form_of(one.text) or one.text, one.mark) for one in written]
    return given, sum(form_of(one.text) is None for one in written)


def _without(batch: Batch, students: set[str]) -> Batch:
    return Batch(batch.question_id, [given for given in batch.answers if given.student not in students])


def _compare(
    batches: Sequence[Batch], questions: dict[int, Question], attempts: dict[str, int], job: Job
) -> dict[Effect, Tally]:
    tallies = {effect: Tally() for effect in Effect}
    done, total = 0, sum(len(batch.answers) for batch in batches)
    for number, batch in enumerate(batches, 1):
        for effect, example in _effects(batch, questions[batch.question_id], attempts):
            tallies[effect].count += 1
            if example and len(tallies[effect].examples) < EXAMPLES:
                tallies[effect].examples.append(replace(example, old=_cut(example.old), new=_cut(example.new)))
        done += len(batch.answers)
        if attempts and number % BATCHES_A_WRITE == 0:
            job.report(done, total)
    return tallies


def _effects(batch: Batch, question: Question, attempts: dict[str, int]) -> Iterator[tuple[Effect, Example | None]]:
    on_site = stored_answers(question.pk, [attempts[one.student] for one in batch.answers if one.student in attempts])
    for given in batch.answers:
        stored = on_site.get(attempts.get(given.student, 0))
        on_answer = answer_effect(question.rubric.spec, given, stored)
        on_mark = mark_effect(given, stored, rewritten=on_answer is Effect.CHANGED_ANSWER)
        for effect in filter(None, (on_answer, on_mark)):
            if stored is None or effect in _QUIET:
                yield effect, None
                continue
            old, new = (stored.text, given.text) if effect is on_answer else (points(stored.mark), points(given.mark))
            yield effect, Example(student=given.student, question=question.position, old=old, new=new)


def _keep(upload: Upload, batches: Sequence[Batch]) -> None:
    for start in range(0, len(batches), BATCHES_A_WRITE):
        with transaction.atomic():
            uploads.lock(upload, Upload.State.READING)
            uploads.put(upload, Part.Role.BATCH, *batches[start : start + BATCHES_A_WRITE], start=start)


def _cut(text: str) -> str:
    return Truncator(text).chars(EXAMPLE_CHARS)
