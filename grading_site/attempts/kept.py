"""Text that did not become an answer, kept for the student or the teacher to decide on."""

from django.db.models import F, QuerySet
from django.utils import timezone

from grading_site.accounts.models import User
from grading_site.attempts.models import Answer, KeptText

MAX_KEPT = 50
"""For one answer and reason. Far more than a student can cause by hand; it bounds what a script can store."""
MAX_COMPARED = 5


def keep_text(answer: Answer, text: str, *, reason: KeptText.Reason, stamp: int, writer: str) -> None:
    """Keep it unless a later text contains it, in place of earlier ones that it contains. Hold the attempt's lock."""
    # Clearing an answer is a change like any other, but only a late one is worth a decision.
    if not text.strip() and reason != KeptText.Reason.LATE:
        return
    kept = answer.kept_texts.filter(reason=reason).order_by("-stamp")
    recent = list(kept[:MAX_COMPARED])
    if any(other.stamp >= stamp and text in other.text for other in recent):
        return
    # Text with no place left needs no decision.
    decided_at = timezone.now() if reason == KeptText.Reason.REMOVED else None
    answer.kept_texts.create(text=text, reason=reason, stamp=stamp, writer=writer, decided_at=decided_at)
    unwanted = [other.pk for other in recent if not other.decided_by_id and other.stamp < stamp and other.text in text]
    if len(recent) == MAX_COMPARED:
        unwanted += kept.filter(decided_by=None).exclude(pk__in=unwanted).values_list("pk", flat=True)[MAX_KEPT:]
    if unwanted:
        KeptText.objects.filter(pk__in=unwanted).delete()


def undecided_texts() -> QuerySet[KeptText]:
    """Those that would change an answer that counts."""
    return _undecided().filter(answer__attempt__set_aside=False)


def _undecided() -> QuerySet[KeptText]:
    return KeptText.objects.filter(decided_at=None, answer__question__removed_at=None).exclude(text=F("answer__text"))


def late_texts() -> QuerySet[KeptText]:
    """Late texts that are newer than their answers, oldest first."""
    return undecided_texts().filter(reason=KeptText.Reason.LATE, stamp__gt=F("answer__stamp")).order_by("stamp")


def displaced_texts(attempt_id: int) -> QuerySet[KeptText]:
    """What lost to another tab or device, newest first. The student can take it back while the paper is open."""
    return _undecided().filter(answer__attempt=attempt_id, reason=KeptText.Reason.OTHER_PAGE).order_by("-stamp")


def set_aside(kept: KeptText, *, by: User) -> None:
    KeptText.objects.filter(pk=kept.pk, decided_at=None).update(decided_at=timezone.now(), decided_by=by)


def adopt_text(kept: KeptText, *, by: User, submitted: bool) -> None:
    """Make it the answer, and keep the answer that it replaces. The caller holds the attempt's lock."""
    answer = Answer.objects.get(pk=kept.answer_id)
    decision = {"decided_at": timezone.now(), "decided_by": by}
    KeptText.objects.filter(pk=kept.pk).update(accepted=True, **decision)
    if answer.text == kept.text:
        return
    if not answer.kept_texts.filter(text=answer.text).exclude(reason=KeptText.Reason.REMOVED).exists():
        reason = KeptText.Reason.REPLACED
        KeptText.objects.create(answer=answer, text=answer.text, reason=reason, stamp=answer.stamp, **decision)
    answer.kept_texts.filter(accepted=True).exclude(pk=kept.pk).update(accepted=False)
    Answer.objects.filter(pk=answer.pk).update(
        text=kept.text,
        stamp=max(kept.stamp, answer.stamp + 1),
        writer="",
        saved_at=timezone.now(),
        revision=F("revision") + 1,
        pending=submitted,
        tries=0,
    )
