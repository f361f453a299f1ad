"""Text that did not become an answer, kept for the teacher to decide on."""

from django.db.models import F, QuerySet
from django.utils import timezone

from grading_site.accounts.models import User
from grading_site.attempts.models import Answer, KeptText

MAX_KEPT = 5
"""Undecided texts for one answer and reason. The newest stay."""


def keep_text(answer: Answer, text: str, *, reason: KeptText.Reason, stamp: int, writer: str) -> None:
    """A page's later text takes the place of its earlier one. The caller holds the attempt's lock."""
    kept = answer.kept_texts.filter(reason=reason)
    if not text.strip() or kept.filter(writer=writer, stamp__gte=stamp).exists():
        return
    waiting = kept.filter(decided_at=None)
    waiting.filter(writer=writer).delete()
    KeptText.objects.create(answer=answer, text=text, reason=reason, stamp=stamp, writer=writer)
    KeptText.objects.filter(pk__in=list(waiting.order_by("-stamp").values_list("pk", flat=True)[MAX_KEPT:])).delete()


def undecided_texts() -> QuerySet[KeptText]:
    """Those that would change an answer that counts."""
    return KeptText.objects.filter(decided_at=None, answer__question__removed_at=None).exclude(text=F("answer__text"))


def late_texts() -> QuerySet[KeptText]:
    """Late texts that are newer than their answers, oldest first."""
    return undecided_texts().filter(reason=KeptText.Reason.LATE, stamp__gt=F("answer__stamp")).order_by("stamp")


def adopt_text(kept: KeptText, *, teacher: User, submitted: bool) -> None:
    """Make it the answer, and keep the answer that it replaces. The caller holds the attempt's lock."""
    answer = Answer.objects.get(pk=kept.answer_id)
    decision = {"decided_at": timezone.now(), "decided_by": teacher}
    KeptText.objects.filter(pk=kept.pk).update(accepted=True, **decision)
    if answer.text == kept.text:
        return
    if not answer.kept_texts.filter(text=answer.text).exists():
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
