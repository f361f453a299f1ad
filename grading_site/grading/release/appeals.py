"""A student asks for a second look at one score, and a teacher answers."""

from collections.abc import Sequence
from decimal import Decimal

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.accounts.models import User
from grading_site.accounts.texts import checked_text
from grading_site.attempts.models import Answer
from grading_site.exams.models import Exam
from grading_site.grading.assessing import locked_state
from grading_site.grading.marking import NewMark, Replaces, record_marks
from grading_site.grading.models import Appeal, Mark, ReleasedScore, Score
from grading_site.grading.release.readiness import due_answers
from grading_site.refusals import Conflict, Refusal

MAX_APPEAL_CHARS = 1_000


def appeals_of(exam: Exam) -> QuerySet[Appeal]:
    """Oldest first. Those about a removed question no longer matter."""
    return Appeal.objects.filter(answer__question__exam=exam, answer__question__removed_at=None)


def may_appeal(score: ReleasedScore, earlier: Sequence[Appeal]) -> bool:
    """Once for each answer, and again only if its score has changed since the teacher replied."""
    return not earlier or (earlier[-1].outcome is not None and earlier[-1].outcome.points != score.points)


@transaction.atomic
def lodge_appeal(answer: Answer, *, reason: str) -> Appeal:
    reason = checked_text(reason, _("Reason for appeal"), longest=MAX_APPEAL_CHARS)
    score = _locked_score(answer)
    if not may_appeal(score, list(Appeal.objects.filter(answer=answer))):
        raise Conflict(_("You have already appealed this score."))
    return Appeal.objects.create(answer=answer, against=score, reason=reason)


@transaction.atomic
def decide_appeal(
    appeal: Appeal, *, teacher: User, points: Decimal | None = None, reply: str = "", seen: int | None = None
) -> Appeal:
    """Change the score to `points` or, with none, keep it. Either way it is now a person's.

    `seen` is the id of the released score that the teacher was looking at.
    """
    reply = checked_text(reply, _("Reply to the student"), longest=MAX_APPEAL_CHARS, required=False)
    score = _locked_score(appeal.answer)
    if not Appeal.objects.filter(pk=appeal.pk, outcome=None).exists():
        raise Conflict(_("Someone else has just answered this appeal."))
    if seen not in (None, score.pk):
        raise Conflict(_("This score has changed since you looked. Check it again."))
    # A mark given now would shut this student out of the change.
    if due_answers(appeal.answer.question).filter(pk=appeal.answer_id).exists():
        raise Refusal(_("A change to this score is waiting to be released. Release it first, then reply."))
    points = score.points if points is None else points
    if score.mark is None or not points.is_finite() or points != score.points:
        mark = NewMark(answer_id=appeal.answer_id, points=points, replaces=Replaces.ANY)
        record_marks(appeal.answer.question, [mark], teacher=teacher, source=Mark.Source.APPEAL, saw_grade=True)
        score = _locked_score(appeal.answer)
    appeal.outcome, appeal.reply, appeal.decided_by, appeal.decided_at = score, reply, teacher, timezone.now()
    appeal.save()
    return appeal


def _locked_score(answer: Answer) -> ReleasedScore:
    locked_state(answer.question_id)
    standing = Score.objects.filter(answer=answer).select_related("released").first()
    if standing is None or standing.released is None:
        raise Refusal(_("These scores are not released."))
    return standing.released
