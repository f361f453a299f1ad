"""One answer, with all that a teacher needs in order to mark it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from django.db.models import Count, Max

from grading_site.exams.models import Question
from grading_site.exams.readable import readable_answer
from grading_site.grading.assessing import MAX_TRIES
from grading_site.grading.desk.wordings import suggest_wordings, takes_wordings
from grading_site.grading.evidence import Evidence, ShownPoint, show_evidence
from grading_site.grading.models import Mark, QuestionState
from grading_site.grading.scores import submitted_answers, with_scores
from grading_site.grading.wording import DOUBTS
from termsim_engine.scoring.evidence import Assessment, Doubt

SAVED_COMMENTS = 9
MOST_BUTTONS = 13


@dataclass(frozen=True, kw_only=True)
class Tick:
    """A scoring point for the teacher to tick. `found` is what the machine made of it, if that may be shown."""

    text: str
    weight: Decimal
    ticked: bool
    found: ShownPoint | None = None
    suggestion: str = ""


@dataclass(frozen=True, kw_only=True)
class Card:
    """A blind card holds nothing that the machine said. While `waiting`, the grade is missing or out of date."""

    answer: Any
    evidence: Evidence
    ticks: list[Tick]
    best_n: int | None
    blind: bool = False
    waiting: bool = False
    grade: Decimal | None = None
    doubts: list[str] = field(default_factory=list)
    movers: list[Any] = field(default_factory=list)
    mark: Mark | None = None
    takes_wordings: bool = False

    @property
    def changed_since_marked(self) -> bool:
        return self.mark is not None and self.mark.answer_revision != self.answer.revision

    @property
    def standing_mark(self) -> Mark | None:
        return None if self.changed_since_marked else self.mark

    @property
    def proposal(self) -> Decimal | None:
        """What Enter gives."""
        return self.answer.teacher_points if self.standing_mark else self.grade


def card_for(question: Question, answer_id: int, *, blind: bool = False) -> Card:
    answers = with_scores(submitted_answers(question=question))
    related = ("assessment", "grade__group", "standing__mark__teacher", "attempt__student")
    answer = answers.select_related(*related).defer("assessment__features").get(pk=answer_id)
    text = readable_answer(question.type, answer.text)
    if blind:
        return Card(answer=answer, evidence=show_evidence(text, None), blind=True, **_rubric_ticks(question))
    stored, grade = getattr(answer, "assessment", None), getattr(answer, "grade", None)
    # While a new rubric is being applied, what the old one made of this same text still helps.
    if stored is None or (answer.pending and stored.created_at < answer.saved_at):
        stored = grade = None
    assessment = stored.value if stored else None
    mark = answer.standing.mark if answer.teacher_points is not None else None
    evidence = show_evidence(text, assessment, grade.adjustment if grade else None)
    met = mark.points_met if mark and mark.answer_revision == answer.revision else None
    return Card(
        answer=answer,
        evidence=evidence,
        waiting=_is_waiting(question, answer),
        grade=None if grade is None or grade.points is None else min(grade.points, question.max_score),
        doubts=[str(DOUBTS[Doubt(doubt)]) for doubt in grade.doubts] if grade else [],
        movers=marked_answers(question, grade.moved_by) if grade else [],
        mark=mark,
        takes_wordings=takes_wordings(question),
        **_found_ticks(question, text, assessment, evidence, met),
    )


def marked_answers(question: Question, ids: Sequence[int]) -> list[Any]:
    """In the order given, leaving out any whose mark has been taken back."""
    found = with_scores(submitted_answers(question=question)).filter(teacher_points__isnull=False).in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


def saved_comments(question: Question) -> list[str]:
    """The comments that stand on this question's answers, the most used first."""
    comments = submitted_answers(question=question, standing__mark__comment__gt="")
    used = comments.exclude(standing__mark__source=Mark.Source.APPEAL).values("standing__mark__comment")
    ranked = used.annotate(uses=Count("pk"), latest=Max("standing__mark")).order_by("-uses", "-latest")
    return [row["standing__mark__comment"] for row in ranked[:SAVED_COMMENTS]]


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


def _rubric_ticks(question: Question, met: Sequence[str] | None = None) -> dict[str, Any]:
    standards = question.rubric.spec.rubric.standard_answers
    points = standards[0].points if standards else ()
    ticks = [Tick(text=point.text, weight=point.weight, ticked=point.text in (met or ())) for point in points]
    return {"ticks": ticks, "best_n": standards[0].best_n if standards else None}


def _found_ticks(
    question: Question, text: str, assessment: Assessment | None, evidence: Evidence, met: Sequence[str] | None
) -> dict[str, Any]:
    if assessment is None or not assessment.evidence:
        return _rubric_ticks(question, met)
    ticks = [
        Tick(
            text=point.text,
            weight=point.weight,
            ticked=point.text in met if met is not None else point.outcome == "met" or 2 * point.earned > point.weight,
            found=point,
            suggestion=suggestion,
        )
        for point, suggestion in zip(evidence.points, suggest_wordings(text, assessment), strict=True)
    ]
    standards = question.rubric.spec.rubric.standard_answers[assessment.standard_answer :]
    return {"ticks": ticks, "best_n": standards[0].best_n if standards else None}
