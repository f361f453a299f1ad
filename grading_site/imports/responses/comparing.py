"""A file's answers against the site's. The preview and the storing both ask here, so they cannot disagree."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from grading_site.attempts.models import Answer
from grading_site.exams.types import kind_of
from grading_site.files.responses.documents.unpacking import is_partly_unread
from grading_site.grading.models import Mark
from grading_site.grading.scores import with_scores
from grading_site.imports.responses.values import Effect, ImportedAnswer
from termsim_engine.scoring.rubric import Question

WRITER = "import"
"""Stands in `Answer.writer` until anyone types over the answer."""


@dataclass(frozen=True)
class StoredAnswer:
    id: int
    attempt_id: int
    text: str
    writer: str
    revision: int
    stamp: int
    saved_at: datetime
    mark_id: int | None
    mark: Decimal | None
    mark_source: str | None
    marked_at: datetime | None


def stored_answers(question_id: int, attempt_ids: Collection[int]) -> dict[int, StoredAnswer]:
    """By attempt."""
    rows = with_scores(Answer.objects.filter(question=question_id, attempt__in=attempt_ids)).values_list(
        *("pk", "attempt", "text", "writer", "revision", "stamp", "saved_at"),
        *("standing__mark", "teacher_points", "standing__mark__source", "standing__mark__created_at"),
        "handwriting__text",
    )
    return {
        # A teacher may have transcribed a document's pictures, which does not make it another text.
        attempt: StoredAnswer(
            pk, attempt, text.removesuffix(f"\n{transcript}") if is_partly_unread(text) else text, *rest
        )
        for pk, attempt, text, *rest, transcript in rows
    }


def answer_effect(question: Question, given: ImportedAnswer, stored: StoredAnswer | None) -> Effect:
    if stored is None:
        return Effect.NEW_ANSWER
    text = given.text.strip()
    if (
        given.is_mark_alone
        or text == stored.text.strip()
        or (text and given.text == kind_of(question.type).stored_answer(question, stored.text))
    ):
        return Effect.SAME_ANSWER
    if stored.text.strip() and stored.writer != WRITER and text:
        return Effect.TYPED_ANSWER
    return Effect.CHANGED_ANSWER if text else Effect.ERASED_ANSWER


def mark_effect(given: ImportedAnswer, stored: StoredAnswer | None, *, rewritten: bool) -> Effect | None:
    """`rewritten` says that the answer's text changes too."""
    if stored is None or stored.mark_id is None:
        return None if given.mark is None else Effect.NEW_MARK
    if given.mark is None:
        return Effect.OUTDATED_MARK if rewritten and stored.mark is not None else None
    if stored.mark_source != Mark.Source.IMPORT:
        return Effect.SAME_MARK if given.mark == stored.mark else Effect.SITE_MARK
    # The same points are recorded again for a new text, or the grader would not learn from them.
    return Effect.SAME_MARK if given.mark == stored.mark and not rewritten else Effect.CHANGED_MARK
