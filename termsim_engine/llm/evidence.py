"""A language model's ruling as an assessment, which learning weighs like any other source's."""

from dataclasses import replace
from decimal import Decimal

import msgspec

from termsim_engine.llm.judging import PointRuling, Ruling
from termsim_engine.scoring.capping import ceiling_of, counted
from termsim_engine.scoring.evidence import Assessment, Doubt, Match, MatchKind, Outcome, PointEvidence
from termsim_engine.scoring.features import unpack
from termsim_engine.scoring.rubric import Question, ScoringPoint

# The reasons for a person to look that do not rest on how well the answer's words were understood.
_LASTING = (Doubt.UNCHECKED_RUBRIC, Doubt.PERSON_ONLY)
_GAMING = (Doubt.COPIED_QUESTION, Doubt.COPIED_MATERIAL, Doubt.SHUFFLED, Doubt.KEYWORD_LIST)


def with_ruling(question: Question, local: Assessment, ruling: Ruling) -> Assessment:
    """The model's evidence in place of the `local` assessment's, whose grade is kept for marks to weigh it against."""
    if ruling.gives_orders:
        return replace(local, doubts=(Doubt.GIVES_ORDERS, *local.doubts))
    standard = question.rubric.standard_answers[ruling.standard_answer]
    evidence = [_evidence(point, ruling.points.get(index)) for index, point in enumerate(standard.points)]
    wrong = {index for index, point in enumerate(evidence) if point.outcome is Outcome.CONTRADICTED}
    amounts = counted([point.earned for point in evidence], standard, ceiling_of(question), wrong)
    total, features = sum(amounts, Decimal(0)), unpack(local.features)
    # A model that was fooled by an answer with nothing on the topic must not be the only one to have read it.
    if total and not local.points and not features.estimated:
        return replace(local, doubts=(Doubt.UNSUPPORTED, *local.doubts))
    doubts = [each for each in local.doubts if each in _LASTING or (each in _GAMING and total > (local.points or 0))]
    doubts += [Doubt.UNCERTAIN] * (2 * abs(total - (local.points or 0)) >= question.max_score)
    source = "by_words" if features.by_words is None else "by_entailment"
    share = round(float((local.points or 0) / question.max_score), 3)
    # The indecision was the local grader's, about a grade that this one replaces.
    return Assessment(
        points=total,
        evidence=tuple(replace(point, earned=amount) for point, amount in zip(evidence, amounts, strict=True)),
        standard_answer=ruling.standard_answer,
        doubts=tuple(dict.fromkeys([*doubts, *(point.doubt for point in evidence if point.doubt)])),
        features=msgspec.msgpack.encode(msgspec.structs.replace(features, indecision=0, **{source: share})),
    )


def _evidence(point: ScoringPoint, ruling: PointRuling | None) -> PointEvidence:
    missed = PointEvidence(text=point.text, weight=point.weight, earned=Decimal(0), outcome=Outcome.MISSED)
    if ruling is None:
        return replace(missed, doubt=Doubt.PERSON_ONLY)
    matches = tuple(
        Match(start=start, end=end, kind=MatchKind.QUOTED, wanted=point.text) for start, end in ruling.spans
    )
    if ruling.earned:
        outcome = Outcome.MET if ruling.earned == point.weight else Outcome.PARTLY
        return replace(missed, earned=ruling.earned, outcome=outcome, matches=matches)
    return replace(missed, outcome=Outcome.CONTRADICTED, matches=matches) if ruling.contradicted else missed
