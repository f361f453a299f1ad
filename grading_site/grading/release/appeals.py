"""A student asks for a second look at one score, and a teacher answers."""

from collections.abc import Sequence
from dataclasses import replace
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
from grading_site.grading.marking import NewMark, Replaces, check_mark, record_marks
from grading_site.grading.models import AnswerStanding, Appeal, Mark, ReleasedScore
from grading_site.grading.release.freezing import copy_scores, due_answers, point_to
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.refusals import Conflict, Refusal

MAX_APPEAL_CHARS = 1_000


def appeals_of(exam: Exam) -> QuerySet[Appeal]:
    """Oldest first. Those about an answer that no longer counts do not matter."""
    return Appeal.objects.filter(answer__in=submitted_answers(question__exam=exam))


def may_appeal(score: ReleasedScore, earlier: Sequence[Appeal]) -> bool:
    """Once for each answer, and again only if its score, key or rubric has changed since the teacher replied."""
    if not earlier:
        return True
    decided = earlier[-1].outcome
    return decided is not None and (decided.points != score.points or decided.rubric.content != score.rubric.content)


def change_is_waiting(answer: Answer) -> bool:
    return due_answers(answer.question).filter(pk=answer.pk).exists()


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
    """Change the score to `points` or, with none, keep it. The student sees the decision at once.

    `seen` is the id of the released score that the teacher was looking at. Without it, the score must still be the
    one that was appealed.
    """
    reply = checked_text(reply, _("Reply to the student"), longest=MAX_APPEAL_CHARS, required=False)
    answer, score = appeal.answer, _locked_score(appeal.answer)
    if not Appeal.objects.filter(pk=appeal.pk, outcome=None).exists():
        raise Conflict(_("Someone else has just answered this appeal."))
    unchanged = score.points == appeal.against.points if seen is None else seen == score.pk
    if not unchanged:
        raise Conflict(_("This score has changed since you looked. Check it again."))
    # A mark given now would overwrite a waiting one, or shut this student out of a corrected key.
    if change_is_waiting(answer):
        raise Refusal(_("A change to this score is waiting to be released. Release it first, then reply."))
    points = score.points if points is None else points
    check_mark(points, answer.question.max_score)
    # Upholding a key is no judgement of the answer, which must follow the key if that is corrected.
    if points != score.points or (score.mark is None and answer.question.kind.is_open):
        score = _release_mark(answer, points, replacing=score.mark, teacher=teacher)
    appeal.outcome, appeal.reply, appeal.decided_by, appeal.decided_at = score, reply, teacher, timezone.now()
    appeal.reply_unread = True
    appeal.save()
    return appeal


def _release_mark(answer: Answer, points: Decimal, *, replacing: Mark | None, teacher: User) -> ReleasedScore:
    """Only the points change: the earlier mark's comment and ticks stay."""
    mark = NewMark(answer_id=answer.pk, points=points, replaces=Replaces.ANY)
    if replacing:
        mark = replace(mark, comment=replacing.comment, points_met=replacing.points_met)
    record_marks(answer.question, [mark], teacher=teacher, source=Mark.Source.APPEAL, saw_grade=True)
    copy_scores(with_scores(submitted_answers(pk=answer.pk)), by=teacher)
    point_to(ReleasedScore.objects.filter(answer=answer))
    return _locked_score(answer)


def _locked_score(answer: Answer) -> ReleasedScore:
    locked_state(answer.question_id)
    standing = AnswerStanding.objects.filter(answer=answer).select_related("released").first()
    if standing is None or standing.released is None:
        raise Refusal(_("These scores are not released."))
    return standing.released
