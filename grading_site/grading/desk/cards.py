"""One answer, with all that a teacher needs in order to mark it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from django.db.models import F, Max, Min
from django.urls import reverse

from grading_site.exams.models import Question
from grading_site.grading.desk.wordings import suggest_wordings, takes_wordings
from grading_site.grading.evidence import Evidence, ShownPoint, apportion_stored, show_evidence
from grading_site.grading.marking import NewMark
from grading_site.grading.models import Mark, QuestionState
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.grading.ticks import ticks_under
from grading_site.grading.wording import DOUBTS
from grading_site.jobs.claims import MAX_TRIES
from termsim_engine.scoring.capping import all_count, ceiling_of, standard_at
from termsim_engine.scoring.evidence import Assessment, Doubt
from termsim_engine.scoring.rubric import StandardAnswer

COMMENT_KEYS = 9
LATEST_COMMENTS = 9
MOST_BUTTONS = 13


@dataclass(frozen=True, kw_only=True)
class Tick:
    """A scoring point for the teacher to tick. `found` is what the machine made of it, if that may be shown."""

    text: str
    weight: Decimal
    ticked: bool
    found: ShownPoint | None = None
    suggestion: str = ""
    takes_wordings: bool = False


@dataclass(frozen=True, kw_only=True)
class Card:
    """An answer as the mark form shows it.

    A `blind` card holds nothing that the machine said. While `waiting`, the grade is missing or out of date.
    `unsaved` is the mark that the teacher has just tried to give. `met` is what a teacher ticked, if one did.
    `sum_url` adds up the ticks, where the rubric makes that more than a sum.
    """

    answer: Any
    evidence: Evidence
    ticks: list[Tick]
    standard: StandardAnswer
    sum_url: str
    blind: bool = False
    waiting: bool = False
    grade: Decimal | None = None
    doubts: list[str] = field(default_factory=list)
    moved_by: list[Any] = field(default_factory=list)
    mark: Mark | None = None
    unsaved: NewMark | None = None
    met: Sequence[str] | None = None

    @property
    def changed_since_marked(self) -> bool:
        return self.mark is not None and not self.mark.is_current(self.answer)

    @property
    def current_mark(self) -> Mark | None:
        return None if self.changed_since_marked else self.mark

    @property
    def proposal(self) -> Decimal | None:
        """The mark that the form starts with."""
        if self.unsaved:
            return self.unsaved.points
        return self.answer.teacher_points if self.current_mark else self.grade

    @property
    def comment(self) -> str:
        mark = self.unsaved or self.current_mark
        return mark.comment if mark else ""


def card_for(question: Question, answer_id: int, *, blind: bool = False, unsaved: NewMark | None = None) -> Card:
    answers = with_scores(submitted_answers(question=question))
    related = ("assessment__rubric", "grade__group", "standing__mark__teacher", "attempt__student")
    answer = answers.select_related(*related).defer("assessment__features").get(pk=answer_id)
    mark = answer.standing.mark if answer.teacher_points is not None else None
    unsaved = unsaved if unsaved and unsaved.points is not None else None
    ticked_by = unsaved or (mark if mark and mark.is_current(answer) else None)
    met = ticks_under(question.rubric, ticked_by.points_met if ticked_by else None)
    if blind:
        evidence = show_evidence(answer.text, None)
        return Card(
            answer=answer, evidence=evidence, blind=True, unsaved=unsaved, met=met, **_rubric_ticks(question, met)
        )
    stored, grade = getattr(answer, "assessment", None), getattr(answer, "grade", None)
    # While a new rubric is being applied, what the old one made of this same text still helps.
    if stored is None or (answer.pending and stored.created_at < answer.saved_at):
        stored = grade = None
    assessment = stored.value if stored else None
    evidence = show_evidence(
        answer.text, apportion_stored(stored, grade) if stored else None, question_type=question.type
    )
    return Card(
        answer=answer,
        evidence=evidence,
        waiting=_is_waiting(question, answer),
        grade=None if grade is None or grade.points is None else min(grade.points, question.max_score),
        doubts=[str(DOUBTS[Doubt(doubt)]) for doubt in grade.doubts] if grade else [],
        moved_by=marked_answers(question, grade.moved_by) if grade else [],
        mark=mark,
        unsaved=unsaved,
        met=met,
        **_found_ticks(question, answer.text, assessment, evidence, met),
    )


def marked_answers(question: Question, ids: Sequence[int]) -> list[Any]:
    """The answers with these ids, in that order, less any whose mark has been taken back."""
    found = with_scores(submitted_answers(question=question)).filter(teacher_points__isnull=False).in_bulk(ids)
    for answer in found.values():
        answer.readable = question.kind.readable_answer(answer.text)
    return [found[pk] for pk in ids if pk in found]


def saved_comments(question: Question) -> list[tuple[int | None, str]]:
    """The comments in use on this question, with their keys: the first few ever written, then the latest without one.

    Keys go by first use, and marks are never deleted, so a key never comes to mean another comment.
    """
    marks = Mark.objects.filter(answer__question=question, comment__gt="").exclude(source=Mark.Source.APPEAL)
    written = marks.values("comment").annotate(first=Min("pk")).order_by("first").values_list("comment", flat=True)
    standing = marks.filter(answer__standing__mark=F("pk")).values("comment").annotate(last=Max("pk"))
    in_use = dict.fromkeys(standing.order_by("-last").values_list("comment", flat=True))
    keys = {text: key for key, text in enumerate(written[:COMMENT_KEYS], 1)}
    latest = [(None, text) for text in in_use if text not in keys][:LATEST_COMMENTS]
    return [*((key, text) for text, key in keys.items() if text in in_use), *latest]


def quick_marks(question: Question) -> list[Decimal]:
    """The marks that get a button: every step if they are few, or else every whole point."""
    for step in (question.rubric.spec.step, Decimal(1)):
        if (count := int(question.max_score / step) + 1) <= MOST_BUTTONS:
            return sorted({*(step * index for index in range(count)), question.max_score})
    return [Decimal(0), question.max_score]


def _is_waiting(question: Question, answer: Any) -> bool:
    state = QuestionState.objects.filter(pk=question.pk).first()
    if answer.pending or state is None or state.rubric_id != question.current_rubric_id:
        return True
    return not hasattr(answer, "grade") and not answer.assessment.failed and state.tries < MAX_TRIES


def _rubric_ticks(question: Question, met: Sequence[str] | None) -> dict[str, Any]:
    standards = question.rubric.spec.rubric.standard_answers
    wordings = takes_wordings(question)
    points = standards[0].points if standards else ()
    ticks = [
        Tick(
            text=point.text,
            weight=point.weight,
            ticked=point.text in (met or ()),
            takes_wordings=wordings and not point.person_only,
        )
        for point in points
    ]
    return _with_rules(question, 0, ticks)


def _found_ticks(
    question: Question, text: str, assessment: Assessment | None, evidence: Evidence, met: Sequence[str] | None
) -> dict[str, Any]:
    if assessment is None or not assessment.evidence:
        return _rubric_ticks(question, met)
    # During a regrade the evidence still has the old rubric's words.
    texts = [point.text for point in assessment.evidence]
    if takes_wordings(question):
        texts = ticks_under(question.rubric, texts) or texts
    ticks = [
        Tick(
            text=point_text,
            weight=point.weight,
            ticked=point_text in met if met is not None else point.outcome == "met" or 2 * point.earned > point.weight,
            found=point,
            suggestion=suggestion,
            takes_wordings=takes_wordings(question) and not point.person_only,
        )
        for point_text, point, suggestion in zip(
            texts, evidence.points, suggest_wordings(text, assessment), strict=True
        )
    ]
    return _with_rules(question, assessment.standard_answer, ticks)


def _with_rules(question: Question, index: int, ticks: list[Tick]) -> dict[str, Any]:
    spec, weights = question.rubric.spec, [tick.weight for tick in ticks]
    standard, sum_url = standard_at(spec, index), ""
    if not all_count(weights, standard, ceiling_of(spec)):
        shown = [f"{weight:f}" for weight in weights]
        sum_url = reverse("grading:tick_sum", args=[question.pk], query={"standard": index, "weight": shown})
    return {"ticks": ticks, "standard": standard, "sum_url": sum_url}
