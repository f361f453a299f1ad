"""The job that stores confirmed responses.

A small file is stored in one transaction. A large one goes a batch at a time, each in one short transaction with the
record of how far it has come, so that a worker which takes over after a crash neither repeats nor skips anything.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.accounts.names import names_agree
from grading_site.accounts.rosters import apply_roster, renumber_student
from grading_site.attempts.models import Attempt
from grading_site.attempts.tries import hold_drafts
from grading_site.exams.models import Exam, Question
from grading_site.exams.numbering import lock_exam
from grading_site.files.values import RosterEntry
from grading_site.grading.assessing import locked_state
from grading_site.grading.locks import lock_scores
from grading_site.grading.tasks import request_grading
from grading_site.imports import uploads
from grading_site.imports.models import Upload, UploadData
from grading_site.imports.responses.memory import KnownStudent, SavedMatches, recall, remember
from grading_site.imports.responses.questions import as_read, live_questions
from grading_site.imports.responses.reading import exam_of
from grading_site.imports.responses.students import roster_numbers
from grading_site.imports.responses.tries import begin_try
from grading_site.imports.responses.values import (
    Batch,
    Choices,
    ImportedAnswer,
    Move,
    Outcome,
    ResponsesPreview,
    StudentAction,
)
from grading_site.imports.responses.writing import Writer
from grading_site.imports.strays import has_only_this_paper, move_paper
from grading_site.jobs.models import Job
from grading_site.jobs.steps import StepTimer
from grading_site.refusals import Conflict

SMALL_FILE_ANSWERS = 1_000
STUDENTS_A_WRITE = 1_000


def store(job: Job) -> None:
    if (upload := uploads.upload_of(job, Upload.State.STORING)) is None:
        return
    storing = _Storing(upload)
    if storing.preview.answers <= SMALL_FILE_ANSWERS:
        with transaction.atomic():
            uploads.lock(upload, Upload.State.STORING)
            # Every question's state first, since the attempts stay locked from one question to the next.
            lock_scores(storing.exam)
            while storing.write_next():
                pass
        return
    timer = StepTimer()
    while outcome := storing.write_next():
        timer.rest()
        if timer.is_over():
            _go_on_later(upload, outcome.seen, storing.preview.answers)
            return


@transaction.atomic
def _go_on_later(upload: Upload, done: int, total: int) -> None:
    """A new job, because a job's later steps would wait behind the grading of the answers stored so far."""
    uploads.lock(upload, Upload.State.STORING)
    uploads.hand_to_worker(upload, Upload.State.STORING, store).report(done, total)


def checked_questions(exam: Exam, preview: ResponsesPreview) -> dict[int, Question]:
    """The exam's questions, provided that the answers and marks still mean what they did when they were read."""
    questions = live_questions(exam)
    for read in preview.questions:
        if read.question_id is None or not read.answers:
            continue
        was, now = read.question, as_read(questions[read.question_id]) if read.question_id in questions else None
        if now is None or (now.type, now.options, now.max_score) != (was.type, was.options, was.max_score):
            raise Conflict(_("The paper has changed since this preview. Preview the file again."))
    return questions


def roster_entries(preview: ResponsesPreview, choices: Choices, *actions: StudentAction) -> list[RosterEntry]:
    unmatched = (person for person in preview.strangers if person.action(choices) in actions)
    return [
        RosterEntry(number=one.number, name=one.name, class_name="" if one.renamed else one.class_name)
        for one in unmatched
    ]


class _Storing:
    def __init__(self, upload: Upload) -> None:
        self.upload, self.exam = upload, exam_of(upload)
        self.preview = uploads.get(upload, UploadData.Role.PREVIEW, ResponsesPreview)
        self.choices = uploads.get(upload, UploadData.Role.CHOICES, Choices)
        self.entries = roster_entries(self.preview, self.choices, StudentAction.ADD, StudentAction.RENAME)
        self.moves = self.preview.chosen_moves
        self.questions = checked_questions(self.exam, self.preview)

    @cached_property
    def numbers(self) -> dict[str, str | None]:
        """The students who do not go by their number in the file. None leaves one out."""
        absent = () if self.choices.blank_papers_count else self.preview.blank_papers
        left_out = dict.fromkeys(person.number for person in (*absent, *self.preview.writing))
        return roster_numbers(self.preview.strangers, self.choices) | left_out

    @transaction.atomic
    def write_next(self) -> Outcome | None:
        """None once everything is stored."""
        uploads.lock(self.upload, Upload.State.STORING)
        outcome = uploads.get(self.upload, UploadData.Role.OUTCOME, Outcome)
        if outcome.moved < len(self.moves):
            self._move(self.moves[outcome.moved])
            outcome.moved += 1
        elif entries := self.entries[outcome.enrolled : outcome.enrolled + STUDENTS_A_WRITE]:
            course, teacher = self.exam.course, self.upload.owner
            apply_roster(course, entries, teacher=teacher, create_accounts=False, reorder=False, previewed=True)
            outcome.enrolled += len(entries)
        elif outcome.tries < len(self.preview.new_tries):
            new = self.preview.new_tries[outcome.tries]
            if self.numbers.get(new.student, new.student):
                begin_try(self.exam, new)
            outcome.tries += 1
        elif outcome.batches < self.preview.batches:
            self._write(uploads.get(self.upload, UploadData.Role.BATCH, Batch, outcome.batches), outcome)
        else:
            self._remember()
            uploads.finish(self.upload)
            request_grading()
            return None
        uploads.put(self.upload, UploadData.Role.OUTCOME, outcome)
        return outcome

    def _move(self, move: Move) -> None:
        attempt = self.exam.attempts.filter(pk=move.paper.attempt_id, student__number=move.paper.number).first()
        if attempt is None:
            raise Conflict(_("A student's paper has been moved since this preview. Preview the file again."))
        if to := self.exam.course.students.filter(number=move.to.number).first():
            is_duplicate = has_only_this_paper(attempt) and names_agree(attempt.student.name, to.name)
            move_paper(attempt, to, remove_student=is_duplicate)
        else:
            renumber_student(attempt.student, move.to.number, teacher=self.upload.owner)

    def _remember(self) -> None:
        if (memory := uploads.find(self.upload, UploadData.Role.MEMORY, SavedMatches)) is None:
            return
        lock_exam(self.exam)
        earlier = recall(self.exam, memory.digest).students
        ids = dict(self.exam.course.students.values_list("number", "pk"))
        numbers = roster_numbers(self.preview.strangers, self.choices)
        students = {
            given: KnownStudent(one.name, ids.get(number))
            if (number := numbers.get(given, given))
            else earlier.get(given, one)
            for given, one in memory.students.items()
        }
        remember(self.exam, replace(memory, students=earlier | students))

    def _write(self, batch: Batch, outcome: Outcome) -> None:
        lock_exam(self.exam)
        locked_state(batch.question_id)
        writer = Writer(self.questions[batch.question_id], self.choices, self.upload.owner, self.preview.compared_at)
        writer.write(self._by_attempt(batch.answers, outcome), outcome)
        self.upload.parts.filter(role=UploadData.Role.BATCH, index=outcome.batches).delete()
        outcome.batches += 1
        outcome.seen += len(batch.answers)

    def _by_attempt(self, answers: Sequence[ImportedAnswer], outcome: Outcome) -> dict[int, ImportedAnswer]:
        """Students with no attempt get one. Those who are writing, or handed in after the preview, are left alone."""
        by_number = {number: given for given in answers if (number := self.numbers.get(given.student, given.student))}
        students = dict(self.exam.course.students.filter(number__in=by_number).values_list("pk", "number"))
        hold_drafts(self.exam, students)
        attempts = Attempt.objects.filter(exam=self.exam, student__in=students)
        sat, now = set(attempts.values_list("student", flat=True)), timezone.now()
        times = {"submitted_at": now, "first_in_at": now if self.choices.late else None}
        Attempt.objects.bulk_create(
            (
                Attempt(exam=self.exam, student_id=pk, ending=Attempt.Ending.IMPORT, **times)
                for pk in students
                if pk not in sat
            ),
            ignore_conflicts=True,
        )
        submitted = attempts.exclude(submitted_at=None).select_for_update(no_key=True).order_by("pk")
        previewed = Q(ending=Attempt.Ending.IMPORT) | Q(submitted_at__lte=self.preview.compared_at)
        by_student = dict(submitted.filter(previewed).values_list("student", "pk"))
        outcome.kept += len(students) - len(by_student)
        return {by_student[pk]: by_number[number] for pk, number in students.items() if pk in by_student}
