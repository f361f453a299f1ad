"""How a released score came about, in parts that add up to it."""

from dataclasses import dataclass, replace

from grading_site.exams.types import kind_of
from grading_site.exams.types.base import Choice
from grading_site.grading.evidence import Evidence, show_evidence
from grading_site.grading.models import Mark, ReleasedScore
from grading_site.grading.ticks import ticks_under
from termsim_engine.learning.apportioning import Apportionment, apportion
from termsim_engine.scoring.capping import ceiling_of, counted_ticks, standard_at
from termsim_engine.scoring.evidence import Assessment, Outcome, PointEvidence
from termsim_engine.scoring.rubric import Question


@dataclass(frozen=True, kw_only=True)
class Breakdown:
    """What the evidence's points earned, plus its adjustment, is the score.

    `ticked` says that the points are as the teacher ticked them, rather than as the machine read them.
    """

    evidence: Evidence
    points: tuple[PointEvidence, ...]
    """The evidence's points as they are stored, rather than worded for a page."""
    ticked: bool
    mark_alone: bool
    choices: list[Choice]
    key: str

    @property
    def chose(self) -> bool:
        return any(choice.chosen for choice in self.choices)


def breakdown_of(score: ReleasedScore) -> Breakdown:
    spec, assessment = score.rubric.spec, score.assessed or Assessment(points=None)
    ticks = ticks_under(score.rubric, score.mark.points_met) if score.mark else None
    # Ticks that were made under another rubric name points that are not here.
    ticked = ticks is not None and set(ticks) <= {point.text for point in assessment.evidence}
    is_imported = score.mark is not None and score.mark.source == Mark.Source.IMPORT
    mark_alone = (is_imported or score.points > 0) and not score.text.strip()
    if mark_alone and not ticked:
        # A mark that was imported without the answer's text says nothing about which points were missed.
        assessment = replace(assessment, evidence=())
    if ticked:
        points = _as_ticked(spec, assessment, set(ticks or ()))
        shared = Apportionment(points, score.points - sum(point.earned for point in points))
    else:
        shared = apportion(spec, assessment, score.points, score.taught)
    return Breakdown(
        evidence=show_evidence(score.text, shared, question_type=spec.type),
        points=shared.evidence,
        ticked=ticked,
        mark_alone=mark_alone,
        choices=kind_of(spec.type).choices(spec, score.text),
        key=kind_of(spec.type).readable_key(spec),
    )


def _as_ticked(spec: Question, assessment: Assessment, ticks: set[str]) -> tuple[PointEvidence, ...]:
    """Ticks past the cap or the best N earn nothing more."""
    points, standard = assessment.evidence, standard_at(spec, assessment.standard_answer)
    ticked = {index for index, point in enumerate(points) if point.text in ticks}
    amounts = counted_ticks([point.weight for point in points], ticked, standard, ceiling_of(spec))
    return tuple(
        replace(point, outcome=Outcome.MET, earned=earned, doubt=None)
        if point.text in ticks
        else replace(point, outcome=Outcome.MISSED, earned=earned, matches=(), doubt=None)
        for point, earned in zip(points, amounts, strict=True)
    )
