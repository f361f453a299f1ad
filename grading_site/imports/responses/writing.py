"""Writing one question's answers and marks, as far as the teacher has allowed."""

from dataclasses import dataclass
from datetime import datetime

from django.dispatch import Signal
from django.utils import timezone

from grading_site.accounts.models import User
from grading_site.attempts.counting import recount_answers
from grading_site.attempts.models import Answer, KeptText
from grading_site.exams.models import Question
from grading_site.files.responses.documents.unpacking import is_partly_unread
from grading_site.grading.marking import NewMark, record_marks
from grading_site.grading.models import Mark
from grading_site.imports.responses.comparing import WRITER, StoredAnswer, answer_effect, mark_effect, stored_answers
from grading_site.imports.responses.values import Choices, Effect, ImportedAnswer, Outcome

pictures_imported = Signal()
"""Sent by a question with `pictures`, by the id of each rewritten answer that has or had more than text.

They are None for one that is now all text.
"""


@dataclass(frozen=True)
class Writer:
    """Leave to replace something covers only what the preview showed, and so nothing done after `compared_at`."""

    question: Question
    choices: Choices
    teacher: User
    compared_at: datetime

    def write(self, answers: dict[int, ImportedAnswer], outcome: Outcome) -> None:
        """`answers` are by attempt. The caller holds the locks."""
        on_site = stored_answers(self.question.pk, answers)
        rewritten: dict[int, Answer] = {}
        to_mark = []
        for attempt_id, given in answers.items():
            stored = on_site.get(attempt_id)
            effect = answer_effect(self.question.rubric.spec, given, stored)
            if self._may_write(effect, stored):
                rewritten[attempt_id] = self._answer(attempt_id, given, stored)
            elif effect is not Effect.SAME_ANSWER:
                outcome.kept += 1
                if given.text:
                    # The file's mark is for the file's text.
                    continue
            on_mark = mark_effect(given, stored, rewritten=attempt_id in rewritten)
            if self._may_write(on_mark, stored):
                to_mark.append(attempt_id)
            elif on_mark is Effect.SITE_MARK:
                outcome.kept += 1
        self._keep_replaced([on_site[attempt_id] for attempt_id in rewritten.keys() & on_site.keys()])
        # An upsert, because bulk_update is slow enough to hold others up.
        Answer.objects.bulk_create(
            rewritten.values(),
            update_conflicts=True,
            unique_fields=["attempt", "question"],
            update_fields=["text", "revision", "saved_at", "stamp", "writer", "pending", "tries"],
        )
        pictures = {
            answer.pk: answers[pk].pictures if is_partly_unread(answer.text) else None
            for pk, answer in rewritten.items()
            if is_partly_unread(answer.text) or (pk in on_site and is_partly_unread(on_site[pk].text))
        }
        pictures_imported.send(self.question, pictures=pictures)
        ids = {pk: stored.id for pk, stored in on_site.items()} | {pk: answer.pk for pk, answer in rewritten.items()}
        marks = [
            NewMark(answer_id=ids[pk], points=answers[pk].mark, replaces=on_site[pk].mark_id if pk in on_site else None)
            for pk in to_mark
        ]
        if marks:
            record_marks(self.question, marks, teacher=self.teacher, source=Mark.Source.IMPORT, saw_grade=False)
        recount_answers(self.question.exam_id, rewritten)
        outcome.answers += len(rewritten)
        outcome.marks += len(marks)

    def _may_write(self, effect: Effect | None, stored: StoredAnswer | None) -> bool:
        if stored and effect is Effect.TYPED_ANSWER:
            return self.choices.replace_typed and stored.saved_at < self.compared_at
        if stored and effect is Effect.ERASED_ANSWER:
            return self.choices.erase and stored.saved_at < self.compared_at
        if stored and stored.marked_at and effect is Effect.SITE_MARK:
            return self.choices.replace_marks and stored.marked_at < self.compared_at
        return effect in (Effect.NEW_ANSWER, Effect.CHANGED_ANSWER, Effect.NEW_MARK, Effect.CHANGED_MARK)

    def _answer(self, attempt_id: int, given: ImportedAnswer, stored: StoredAnswer | None) -> Answer:
        return Answer(
            attempt_id=attempt_id,
            question_id=self.question.pk,
            text=given.text,
            revision=stored.revision + 1 if stored else 1,
            stamp=stored.stamp + 1 if stored else 0,
            writer=WRITER,
            pending=True,
        )

    def _keep_replaced(self, replaced: list[StoredAnswer]) -> None:
        """The teacher can bring any of them back from the student's page on the Sitting tab."""
        decision = {"reason": KeptText.Reason.REPLACED, "decided_at": timezone.now(), "decided_by": self.teacher}
        KeptText.objects.filter(answer__in=[old.id for old in replaced], accepted=True).update(accepted=False)
        KeptText.objects.bulk_create(
            KeptText(answer_id=old.id, text=old.text, stamp=old.stamp, **decision) for old in replaced if old.text
        )
