"""Which stored answers count, where a section says "answer any k". `outline.counted_questions` is the rule."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from django.db import transaction
from django.db.models import Case, Q, QuerySet, When
from django.utils.translation import gettext as _

from grading_site.attempts.models import UNSURE_TRANSCRIPT, Answer, Attempt, on_current_text
from grading_site.chunking import chunks
from grading_site.exams.models import Question
from grading_site.outline import counted_questions, main_questions
from grading_site.refusals import Refusal

# Where marks were imported without the text, only the points show which question the student chose.
# Once they are released, lowering them to 0 does not undo the choice.
_EARNED_POINTS = (on_current_text("standing__mark") & Q(standing__mark__points__gt=0)) | Q(
    standing__released__isnull=False, released_scores__points__gt=0
)
# Handwriting that is unread or in doubt is taken for an answer, until a teacher has marked it.
_MAYBE_WRITTEN = Case(
    When(_EARNED_POINTS, then=True),
    When(on_current_text("standing__mark") & Q(standing__mark__points=0), then=False),
    When(UNSURE_TRANSCRIPT, then=True),
    default=False,
)


@transaction.atomic(savepoint=False)
def recount_answers(exam_id: int, attempt_ids: Collection[int] | None = None) -> None:
    """Bring `Answer.uncounted` up to date for these attempts, or else for all of the exam's.

    Call it in the transaction that changes submitted answers or the paper. It refuses to drop a released score.
    """
    attempts = Attempt.with_set_aside.filter(exam=exam_id)
    if attempt_ids is not None:
        attempts = attempts.filter(pk__in=attempt_ids)
    # Every submit holds its attempt's lock, so it either comes before this or sees the paper as it is now.
    list(attempts.select_for_update(no_key=True).order_by("pk").values_list("pk"))
    for reason, changed in _changes(exam_id, attempts, {}).items():
        for ids in chunks(changed):
            Answer.objects.filter(pk__in=ids).update(uncounted=reason, pending=True, tries=0)


def check_recount(exam_id: int, new_answers: Mapping[int, Collection[int]]) -> None:
    """Refuse now what `recount_answers` would refuse once each attempt has also answered these questions."""
    for ids in chunks(new_answers):
        _changes(exam_id, Attempt.objects.filter(pk__in=ids), {pk: new_answers[pk] for pk in ids})


def _changes(
    exam_id: int, attempts: QuerySet[Attempt], new_answers: Mapping[int, Collection[int]]
) -> dict[str, list[int]]:
    """The ids of the answers whose `uncounted` must change, by its new value."""
    questions = Question.objects.filter(exam=exam_id, removed_at=None, section__choose__isnull=False)
    optional = list(questions.select_related("section"))
    answers = Answer.objects.filter(
        Q(question__in=optional) | ~Q(uncounted=""), attempt__in=attempts.exclude(submitted_at=None)
    )
    rows = answers.annotate(written=_MAYBE_WRITTEN).values_list(
        "pk", "attempt", "question", "text", "written", "uncounted", "standing__released", named=True
    )
    answered = defaultdict(set, {pk: set(ids) for pk, ids in new_answers.items()})
    for row in rows:
        if row.text.strip() or row.written:
            answered[row.attempt].add(row.question)
    reasons = {choice: _uncounted(optional, choice) for choice in {frozenset(), *map(frozenset, answered.values())}}
    changes = defaultdict(list)
    for row in rows:
        reason = reasons[frozenset(answered[row.attempt])].get(row.question, "")
        if reason and row.standing__released:
            message = _("This would change which answers of %(student)s count. Withdraw the scores first.")
            raise Refusal(message % {"student": attempts.get(pk=row.attempt).student})
        if reason != row.uncounted:
            changes[reason].append(row.pk)
    return changes


def questions_to_answer(paper: Sequence[Question], counting: Collection[int]) -> list[Question]:
    """The questions that count for a student, given the ids of those to which they have an answer that counts.

    Any further ones have no answer on record, as when an imported file had none.
    """
    return counted_questions(paper, lambda question: question.pk in counting)


def _uncounted(optional: Sequence[Question], answered: Collection[int]) -> dict[int, str]:
    """Why each question that does not count for a student does not, by id."""
    counted = counted_questions(optional, lambda question: question.pk in answered)
    reasons: dict[int, str] = {}
    for main in main_questions(optional):
        if main.questions[0] not in counted:
            ids = [question.pk for question in main.questions]
            is_extra = any(pk in answered for pk in ids)
            reasons |= dict.fromkeys(ids, Answer.Uncounted.EXTRA if is_extra else Answer.Uncounted.NOT_CHOSEN)
    return reasons
