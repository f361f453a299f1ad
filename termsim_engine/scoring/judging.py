"""Whether an answer states each clause that words leave open, by the inference model's reading of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from scipy.special import softmax

from termsim_engine.scoring.examining import Examination
from termsim_engine.scoring.inferences import Readings, TextPair
from termsim_engine.scoring.pairing import Query
from termsim_engine.scoring.wording import RubricClause

Credits = dict[RubricClause, float]


def judge(
    examination: Examination, by_words: Credits, queries: Sequence[Query], readings: Mapping[TextPair, Readings]
) -> tuple[Examination, Credits]:
    findings, credits = dict(examination.findings), dict(by_words)
    for query in queries:
        credits[query.part] = (by_words[query.part] + float(softmax(readings[query.pair][:3])[0])) / 2
        if not any(findings[query.part].span):
            findings[query.part] = replace(findings[query.part], span=query.span)
    return replace(examination, findings=findings), credits
