"""Recording marks: the one door for the desk, groups, imports, appeals and the API."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.accounts.models import User
from grading_site.accounts.texts import checked_text
from grading_site.attempts.counting import recount_answers
from grading_site.exams.models import Question
from grading_site.filters import points as show_points
from grading_site.grading.models import AnswerStanding, Mark
from grading_site.grading.scores import answers_on_record, with_scores
from grading_site.grading.tasks import request_learning
from grading_site.refusals import Conflict, Refusal

MAX_COMMENT_CHARS = 2_000


class Replaces(Enum):
    ANY = "any"


@dataclass(frozen=True, kw_only=True)
class NewMark:
    """`replaces` is the id of the latest mark that the teacher knew of, or None if they knew of none.

    `revision` is that of the text which they read, if they say.
    """

    answer_id: int
    points: Decimal | None
    replaces: int | Replaces | None = None
    revision: int | None = None
    comment: str = ""
    points_met: tuple[str, ...] | None = None


@transaction.atomic
def record_marks(
    question: Question,
    new_marks: Sequence[NewMark],
    *,
    teacher: User,
    source: Mark.Source,
    saw_grade: bool,
    restored_by: User | None = None,
) -> list[Mark]:
    """Each mark replaces the machine's grade as the score, and teaches the grader. All are recorded or none.

    A released score stays as it is until the teacher releases the change.
    """
    for new in new_marks:
        check_mark(new.points, question.max_score)
    # Taken first: it locks the question's state, so two teachers' marks are recorded one after the other.
    request_learning(question)
    ids = [new.answer_id for new in new_marks]
    rows = with_scores(answers_on_record(question=question, pk__in=ids))
    fields = ("pk", "attempt", "text", "revision", "machine_points", "standing__mark")
    known = {row["pk"]: row for row in rows.values(*fields)}
    if len(known) != len(ids):
        raise Refusal(_("Only a submitted answer to this question can be marked, and only once at a time."))
    marks = []
    for new in new_marks:
        answer = known[new.answer_id]
        if new.replaces not in (Replaces.ANY, answer["standing__mark"]):
            raise Conflict(_("Someone else has just marked this answer. Their mark was kept."))
        if new.revision not in (None, answer["revision"]):
            raise Conflict(_("The answer changed while you were reading it, so your mark was not saved."))
        marks.append(
            Mark(
                answer_id=new.answer_id,
                answer_revision=answer["revision"],
                teacher=teacher,
                points=new.points,
                comment=checked_text(new.comment, _("Comment"), longest=MAX_COMMENT_CHARS, required=False),
                points_met=new.points_met,
                source=source,
                machine_points=None if answer["standing__mark"] else answer["machine_points"],
                saw_grade=saw_grade,
                restored_by=restored_by,
            )
        )
    Mark.objects.bulk_create(marks)
    AnswerStanding.objects.bulk_create(
        [AnswerStanding(answer_id=mark.answer_id, mark=mark) for mark in marks],
        update_conflicts=True,
        unique_fields=["answer"],
        update_fields=["mark"],
    )
    # Points for a blank answer show that its question was chosen.
    blank = [row["attempt"] for row in known.values() if not row["text"].strip()]
    if blank and question.section and question.section.choose:
        recount_answers(question.exam_id, blank)
    return marks


def check_mark(points: Decimal | None, maximum: Decimal) -> None:
    if points is not None and not (points.is_finite() and 0 <= points <= maximum and points == round(points, 2)):
        message = _("A mark must be between 0 and %(maximum)s, with at most two decimal places.")
        raise Refusal(message % {"maximum": show_points(maximum)})
