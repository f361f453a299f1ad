"""The job that reads a file of responses and works out its preview."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from hashlib import sha256

from django.db import transaction
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from grading_site.accounts.names import class_prefix
from grading_site.accounts.rosters import MAX_STUDENTS, names_by_number
from grading_site.attempts.counting import check_recount
from grading_site.chunking import chunks
from grading_site.exams.models import Exam, Question
from grading_site.exams.types import kind_of
from grading_site.files.responses import read_responses
from grading_site.files.responses.documents import Matching, read_documents
from grading_site.files.responses.documents.unpacking import PICTURE, Document, is_partly_unread, is_zip_of_files
from grading_site.files.values import BadFile, PaperQuestion, Response, Responses
from grading_site.filters import points
from grading_site.homework_words import use_homework_words
from grading_site.imports import uploads
from grading_site.imports.models import Upload, UploadData
from grading_site.imports.responses.comparing import WRITER, answer_effect, mark_effect, stored_answers
from grading_site.imports.responses.documents import open_documents
from grading_site.imports.responses.matching import StudentMatches, match_students
from grading_site.imports.responses.memory import KnownStudent, SavedMatches, recall
from grading_site.imports.responses.questions import live_questions, read_file
from grading_site.imports.responses.tries import find_new_tries
from grading_site.imports.responses.values import (
    Batch,
    Choices,
    Effect,
    Example,
    ImportedAnswer,
    NumberedQuestion,
    Person,
    QuestionPreview,
    ResponsesPreview,
    Tally,
)
from grading_site.jobs.models import Job
from grading_site.jobs.steps import Unfinished
from grading_site.jobs.watchdog import watchdog
from grading_site.outline import split_label
from grading_site.refusals import Refusal

BATCH_ANSWERS = 250
BATCHES_A_WRITE = 20
EXAMPLES = 20
UNDIVIDED_LISTED = 50
EXAMPLE_CHARS = 80
_QUIET = {Effect.NEW_ANSWER, Effect.SAME_ANSWER, Effect.NEW_MARK, Effect.SAME_MARK}


def exam_of(upload: Upload) -> Exam:
    assert upload.exam is not None
    return upload.exam


def read(job: Job) -> Unfinished | None:
    if (upload := uploads.upload_of(job, Upload.State.READING)) is None:
        return None
    exam, compared_at = exam_of(upload), timezone.now()
    use_homework_words(exam.homework)
    questions, data = live_questions(exam), uploads.get(upload, UploadData.Role.FILE, bytes)
    choices = uploads.find(upload, UploadData.Role.CHOICES, Choices) or Choices()
    digest = sha256(data).hexdigest()
    memory = recall(exam, digest)
    if with_paper := uploads.find(upload, UploadData.Role.NUMBERING, list[NumberedQuestion]):
        memory = replace(memory, numbering=with_paper)
    option_numbers = memory.option_numbers if choices.option_numbers is None else choices.option_numbers
    divisions, owners = memory.divisions | choices.divisions, memory.owners | choices.owners
    choices = replace(choices, divisions=divisions, owners=owners)
    reader: Callable[..., Responses] = partial(
        read_responses, data, upload.name, option_numbers=option_numbers, divisions=divisions, progress=job.report
    )
    try:
        if isinstance(documents := open_documents(upload, data) if is_zip_of_files(data) else [], Unfinished):
            return documents
        if documents:
            reader = partial(_read_documents, job, documents, exam, choices)
        reading, numbering = read_file(reader, exam, questions, memory, choices, with_paper=bool(with_paper))
    except BadFile:
        if choices == Choices(divisions=memory.divisions, owners=memory.owners):
            uploads.forget(upload, UploadData.Role.FILE)
        raise

    responses, in_file = reading.responses, _students(reading.responses)
    prefix = memory.prefix if choices.prefix is None else choices.prefix
    if prefix is None:
        prefix = class_prefix(in_file, names_by_number(exam.course))
    if prefix:
        answers = tuple(replace(one, student=prefix + one.student) for one in responses.answers)
        in_file = _students(responses := replace(responses, answers=answers))
    pictures = {name: jpeg for document in documents for name, jpeg in document.pictures.items()}
    previews, batches = _by_question(responses, reading.numbered, questions, pictures)
    who = match_students(exam, in_file, batches, memory.students, choices, same_file=memory.digest == digest)
    answering = {one.student for one in responses.answers if one.text or one.mark is not None}
    answering |= who.submitted.keys() | who.writing

    effects = _compare([_without(batch, who.writing) for batch in batches], questions, who.submitted, job)
    effects[Effect.MISSING_ANSWER] = _missing_answers(batches, questions, who.submitted)
    if new_tries := find_new_tries(batches, questions, who.submitted) if documents and exam.homework else ():
        effects |= {Effect.NEW_TRY: effects[Effect.CHANGED_ANSWER], Effect.CHANGED_ANSWER: Tally()}
        effects[Effect.OUTDATED_MARK] = Tally()
    _keep(upload, batches)
    waiting = [one for one in responses.undivided if not divisions.get(one.key)]
    divided = [one for one in responses.undivided if divisions.get(one.key)]
    classes = {one.student: one.class_name for one in responses.answers if one.class_name}
    doubts = [notice.message for notice in responses.warnings if notice.question is None]
    if who.unexpected:
        message = _("Students in classes that this exam is not set for: %(count)d. Their papers will count too.")
        doubts.append(message % {"count": who.unexpected})
    preview = ResponsesPreview(
        compared_at=compared_at,
        choices=choices,
        students=len(in_file),
        questions=tuple(previews),
        columns=responses.columns,
        doubts=tuple(doubts),
        strangers=tuple(replace(one, class_name=classes.get(one.number, "")) for one in who.strangers),
        absent=who.absent,
        blank_papers=tuple(
            Person(number=number, name=name) for number, name in in_file.items() if number not in answering
        ),
        writing=tuple(Person(number=number, name=name) for number, name in in_file.items() if number in who.writing),
        effects=effects,
        batches=len(batches),
        missing=who.missing,
        moves=who.moves,
        prefix=prefix,
        numbering=numbering,
        ambiguous=responses.ambiguous,
        compounds=tuple(
            replace(one, label=split_label(previews[one.questions[0] - 1].label)[0]) for one in reading.compounds
        ),
        undivided=(*waiting[:UNDIVIDED_LISTED], *divided[-UNDIVIDED_LISTED:]),
        undivided_count=len(waiting),
        refusal=_refusal_after_release(exam, batches, who) if exam.released_at else "",
        files=responses.unmatched,
        new_tries=new_tries,
    )
    to_remember = SavedMatches(
        digest=digest,
        numbering=reading.numbering,
        columns=reading.columns_to_remember(),
        # Storing fills in the ids, which new students do not have yet.
        students={number: KnownStudent(name, None) for number, name in in_file.items()},
        prefix=prefix,
        option_numbers=option_numbers,
        divisions=divisions,
        owners=owners,
    )
    with transaction.atomic():
        uploads.open_preview(upload, preview, keep_file=True)
        uploads.put(upload, UploadData.Role.MEMORY, to_remember)
    return None


def _read_documents(
    job: Job,
    documents: Sequence[Document],
    exam: Exam,
    choices: Choices,
    questions: Sequence[PaperQuestion],
    **_columns: object,
) -> Responses:
    matching = Matching(
        roster=dict(exam.course.students.filter(active=True).values_list("number", "name")),
        owners=choices.owners,
        join=choices.join_files,
        paper_pictures=set(exam.pictures.values_list("digest", flat=True)),
    )
    with watchdog.long_task():
        return read_documents(documents, questions, matching, choices.divisions, job.report)


def _students(responses: Responses) -> dict[str, str]:
    names: dict[str, str] = {}
    for response in responses.answers:
        names[response.student] = response.name or names.get(response.student, "")
    if len(names) > MAX_STUDENTS:
        raise Refusal(_("A course can have at most %(limit)d students.") % {"limit": MAX_STUDENTS})
    return names


def _by_question(
    responses: Responses,
    numbered: Sequence[NumberedQuestion],
    questions: dict[int, Question],
    pictures: dict[str, bytes],
) -> tuple[list[QuestionPreview], list[Batch]]:
    by_position: dict[int, list[Response]] = defaultdict(list)
    for response in responses.answers:
        by_position[response.question].append(response)
    previews, batches = [], []
    for position, entry in enumerate(numbered, 1):
        written, unreadable = by_position[position], 0
        if entry.question_id is not None:
            given, unreadable = _in_site_form(questions[entry.question_id], written, pictures)
            batches += [Batch(entry.question_id, some) for some in chunks(given, BATCH_ANSWERS)]
        previews.append(
            QuestionPreview(
                position=position,
                label=questions[entry.question_id].full_label if entry.question_id else entry.question.label,
                question_id=entry.question_id,
                question=entry.question,
                answers=len(written),
                blank=sum(not (response.text or response.is_mark_alone) for response in written),
                marks=sum(response.mark is not None for response in written),
                unreadable=unreadable,
                example=_cut(
                    kind_of(entry.question.type).readable_answer(next((one.text for one in written if one.text), ""))
                ),
                doubts=tuple(notice.message for notice in responses.warnings if notice.question == position),
            )
        )
    return previews, batches


def _in_site_form(
    question: Question, written: Sequence[Response], pictures: dict[str, bytes]
) -> tuple[list[ImportedAnswer], int]:
    """Also counts the answers that could not be read, and so stay as written."""
    form_of = cache(lambda text: question.kind.stored_answer(question.rubric.spec, text))
    given = []
    for one in written:
        shown = tuple(pictures[name] for name in dict.fromkeys(PICTURE.findall(one.text)) if name in pictures)
        text = one.text if is_partly_unread(one.text) else form_of(one.text) or one.text
        given.append(ImportedAnswer(one.student, text, one.mark, one.is_mark_alone, shown))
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
            if effect is on_answer:
                old, new = (question.kind.readable_answer(text) for text in (stored.text, given.text))
            else:
                old, new = points(stored.mark), points(given.mark)
            yield (
                effect,
                Example(student=given.student, question=question.position, label=question.full_label, old=old, new=new),
            )


def _missing_answers(batches: Sequence[Batch], questions: dict[int, Question], attempts: dict[str, int]) -> Tally:
    students, tally = {pk: number for number, pk in attempts.items()}, Tally()
    in_file: dict[int, set[int]] = defaultdict(set)
    for batch in batches:
        in_file[batch.question_id].update(attempts[one.student] for one in batch.answers if one.student in attempts)
    for question_id, given in in_file.items():
        question = questions[question_id]
        for chunk in chunks(students.keys() - given):
            missing = [one for one in stored_answers(question_id, chunk).values() if one.text and one.writer == WRITER]
            tally.count += len(missing)
            for one in missing[: EXAMPLES - len(tally.examples)]:
                old = _cut(question.kind.readable_answer(one.text))
                tally.examples.append(
                    Example(
                        student=students[one.attempt_id],
                        question=question.position,
                        label=question.full_label,
                        old=old,
                        new="",
                    )
                )
    return tally


def _refusal_after_release(exam: Exam, batches: Sequence[Batch], who: StudentMatches) -> str:
    answered = defaultdict(set)
    for batch in batches:
        for given in batch.answers:
            if given.student in who.submitted and (given.text or given.mark):
                answered[who.submitted[given.student]].add(batch.question_id)
    try:
        check_recount(exam.pk, answered)
    except Refusal as refusal:
        return str(refusal)
    return ""


def _keep(upload: Upload, batches: Sequence[Batch]) -> None:
    for number, some in enumerate(chunks(batches, BATCHES_A_WRITE)):
        with transaction.atomic():
            uploads.lock(upload, Upload.State.READING)
            uploads.put(upload, UploadData.Role.BATCH, *some, start=number * BATCHES_A_WRITE)


def _cut(text: str) -> str:
    return Truncator(text).chars(EXAMPLE_CHARS)
