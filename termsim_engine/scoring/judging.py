"""Judge each clause that words leave open as stated, contradicted or absent, from the inference model's reading."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from termsim_engine import tuning
from termsim_engine.scoring import head
from termsim_engine.scoring.awarding import part_shares
from termsim_engine.scoring.contradictions import Contradiction
from termsim_engine.scoring.evidence import Doubt
from termsim_engine.scoring.examining import Examination
from termsim_engine.scoring.inferences import Readings, TextPair
from termsim_engine.scoring.pairing import Query, length_of
from termsim_engine.scoring.wording import RubricClause

Credits = dict[RubricClause, float]


class Judgement(NamedTuple):
    """An answer against one standard answer. `indecision` is 0 if every clause was plainly said or plainly not."""

    examination: Examination
    credits: Credits
    indecision: float = 0


def judge(by_words: Judgement, queries: Sequence[Query], readings: Mapping[TextPair, Readings]) -> Judgement:
    if not queries:
        return by_words
    examination = by_words.examination
    findings, credits, words = dict(examination.findings), dict(by_words.credits), examination.answer.words
    indecision = dict.fromkeys(credits, 0.0)
    rows = head_inputs(by_words, queries, readings)
    chances = head.chances(rows, head.fitted())
    earned = head.credits(rows, chances[:, 0], length_of(examination.answer.text)).tolist()
    for (part, _, span), (stated, contradicted), credit in zip(queries, chances.tolist(), earned, strict=True):
        credits[part], indecision[part] = credit, head.spread(stated)
        if contradicted >= tuning.CONTRADICTED and stated <= tuning.ABSENT:
            credits[part] = 0
            found = Contradiction(Doubt.CONTRADICTS, words[span[0]].start, words[span[1] - 1].end)
            findings[part] = replace(findings[part], contradiction=found, changed=None)
        elif not any(findings[part].span):
            findings[part] = replace(findings[part], span=span)
    return Judgement(replace(examination, findings=findings), credits, overall(examination, indecision))


def head_inputs(by_words: Judgement, queries: Sequence[Query], readings: Mapping[TextPair, Readings]) -> head.Array:
    """A row for each query."""
    examination, credits, _ = by_words
    findings = examination.findings
    entailed = credits | {query.part: float(softmax(readings[query.pair][:3])[0]) for query in queries}
    points_entailed, points_by_words = _by_point(examination, entailed), _by_point(examination, credits)
    of_answer = {
        "answer_by_words": overall(examination, credits),
        "answer_contradicted": fmean(bool(each.contradiction) for each in findings.values()),
    }
    wanted = Counter(each.span for each in findings.values())
    wanted_by_point = Counter((part.point, each.span) for part, each in findings.items())
    rows, usual = [], np.mean([readings[query.pair][3:] for query in queries], axis=0)
    for part, pair, _ in queries:
        finding, (entailment, neutral, contradiction) = findings[part], readings[pair][:3]
        measures, found = finding.measures, {each.term for each in finding.alignment.pairs}
        signals = head.Signals(
            **{name: value for name, value in measures._asdict().items() if name in head.Signals._fields},
            by_words=credits[part],
            fit=finding.alignment.fit,
            changed=bool(finding.changed),
            lacks_value=any(term.strict and term not in found for term in part.terms),
            given=fmean(term.given for term in part.terms),
            size=math.log(len(part.words)),
            rivals=math.log1p(wanted[finding.span] - wanted_by_point[part.point, finding.span]),
            entailment_logit=entailment - neutral,
            contradiction_logit=contradiction - neutral,
            entailed=entailed[part],
            name_entailed=entailed[part] * measures.is_name,
            point_entailed=points_entailed[part.point],
            point_by_words=points_by_words[part.point],
            **of_answer,
        )
        english = (pair.premise + pair.hypothesis).isascii()
        rows.append(head.inputs(signals, readings[pair][3:], usual, english=english))
    return np.array(rows)


def _by_point(examination: Examination, values: Credits) -> dict[int, float]:
    """The mean of a value over each point's clauses, in the wording where it is highest."""
    means: dict[int, float] = {}
    for wording in examination.standard.wordings:
        if wording.parts and not wording.forfeits:
            shares = zip(wording.parts, part_shares(wording, examination), strict=True)
            mean = sum(values[part] * share for part, share in shares)
            means[wording.point] = max(mean, means.get(wording.point, 0))
    return means


def overall(examination: Examination, values: Credits) -> float:
    """The weighted mean of a value over the points, or over the highest N where only N count."""
    source, means = examination.standard.source, _by_point(examination, values)
    counted = sorted(means, key=lambda point: -means[point])[: source.best_n]
    weights = {point: float(source.points[point].weight) for point in counted}
    return sum(means[point] * weight for point, weight in weights.items()) / (sum(weights.values()) or 1)
