"""Which assessments wait for the careful pass. The database says so, so release waits even while no worker runs."""

from django.db import transaction
from django.db.models import F, Q, QuerySet

from grading_site.attempts.models import Answer
from grading_site.chunking import chunks
from grading_site.grading.models import Assessment, Consulting, Judging, Precedent, QuestionState
from grading_site.grading.scores import RELEASED_AS_WRITTEN, graded_answers
from grading_site.jobs.worker import shared_careful_version

# A released score stands until its text or rubric changes, so judging its answer would be work for nothing.
NOT_RELEASED = Q(standing__released=None) | ~(
    Q(standing__released__rubric=F("question__current_rubric")) & RELEASED_AS_WRITTEN
)


def queue_for_judging(assessments: QuerySet[Assessment]) -> None:
    """Queue those that their question's model has not judged, if it has one."""
    version = "answer__question__state__careful_version"
    due = assessments.exclude(judging=Judging.NOT_NEEDED).exclude(**{version: ""}).exclude(careful_version=F(version))
    unreleased = graded_answers().filter(NOT_RELEASED, assessment__in=due)
    Assessment.objects.filter(answer__in=unreleased).update(**_fresh(Judging.WAITING))


def queue_for_llm(assessments: QuerySet[Assessment]) -> None:
    """Queue those that the language model has not been asked about, if their exam uses it."""
    due = assessments.filter(consulting=Consulting.NOT_ASKED, answer__question__exam__llm__isnull=False)
    unreleased = Answer.objects.filter(NOT_RELEASED, assessment__in=due.exclude(judging=Judging.NOT_NEEDED))
    Assessment.objects.filter(answer__in=unreleased).update(consulting=Consulting.WAITING)


def leave_to_words(question_ids: list[int]) -> None:
    """Stop waiting for the model. The caller holds these questions' locks."""
    waiting = Assessment.objects.filter(answer__question__in=question_ids, judging__in=Judging.unfinished())
    request_relearning(QuestionState.objects.filter(pk__in=waiting.values("answer__question")), regroup=True)
    waiting.update(**_fresh(Judging.BY_WORDS))
    Precedent.objects.filter(question__in=question_ids, waiting=True).update(waiting=False, claimed_by=None)


def request_relearning(states: QuerySet[QuestionState], *, regroup: bool) -> None:
    states.update(changes=F("changes") + 1, tries=0, regroup=regroup or F("regroup"))


def follow_model(states: QuerySet[QuestionState], fingerprint: str) -> None:
    """Catch up with a model that has arrived, changed or gone."""
    version = shared_careful_version(fingerprint)
    for ids in chunks(states.exclude(careful_version=version).order_by("pk").values_list("pk", flat=True), 50):
        with transaction.atomic():
            QuestionState.objects.filter(pk__in=ids).update(careful_version=version)
            leave_to_words(ids)
            queue_for_judging(Assessment.objects.filter(answer__question__in=ids))


def _fresh(judging: Judging) -> dict[str, object]:
    return {"judging": judging, "staged": None, "tries": 0, "claimed_by": None}
