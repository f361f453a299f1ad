"""Points and evidence from an examination. What the points earn always adds up to the grade."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from statistics import fmean

from termsim_engine import tuning
from termsim_engine.scoring.amounts import tidy
from termsim_engine.scoring.capping import counted
from termsim_engine.scoring.evidence import Doubt, Match, MatchKind, Outcome, PointEvidence
from termsim_engine.scoring.examining import Examination, Finding
from termsim_engine.scoring.rubric import ScoringPoint
from termsim_engine.scoring.weaker import goes_beyond, weaker_span
from termsim_engine.scoring.wording import RubricClause, Wording
from termsim_engine.text.normalize import Normalized
from termsim_engine.text.verdict import Verdict

_MOST_MATCHES = 40


@dataclass(frozen=True)
class _Credit:
    share: float = 0
    matches: tuple[Match, ...] = ()
    doubt: Doubt | None = None


def award(
    examination: Examination, credits: Mapping[RubricClause, float], source: Normalized, ceiling: Decimal
) -> tuple[PointEvidence, ...]:
    """`source` is the answer before its spans were blanked or respelt."""
    standard = examination.standard
    points = standard.source.points
    earned = [_Credit(doubt=Doubt.PERSON_ONLY if point.person_only else None) for point in points]
    for wording in sorted(standard.wordings, key=lambda wording: wording.forfeits):
        if wording.parts and not points[wording.point].person_only:
            credit = _of_wording(wording, examination, credits, source)
            if not wording.forfeits:
                earned[wording.point] = max(
                    credit, earned[wording.point], key=lambda each: (each.share, bool(each.doubt))
                )
            elif all(_is_said(examination.findings[part]) for part in wording.parts):
                earned[wording.point] = _Credit(0, credit.matches, Doubt.FORFEITED)
    earned = [_weakened(credit, index, examination, source) for index, credit in enumerate(earned)]
    reasons = [credit.share for index, credit in enumerate(earned) if index not in standard.verdicts]
    for index, holds in standard.verdicts.items():
        if not points[index].person_only and not earned[index].share and not earned[index].doubt:
            earned[index] = _of_verdict(
                holds, points[index], examination.verdicts.get(index), source, fmean(reasons or [0])
            )
    kept = share_kept(examination)
    evidence = [
        _evidence(point, credit, kept, examination.gaming) for point, credit in zip(points, earned, strict=True)
    ]
    # A point that is past the best N or the cap stays met.
    wrong = {index for index, point in enumerate(evidence) if point.outcome is Outcome.CONTRADICTED}
    amounts = counted([point.earned for point in evidence], standard.source, ceiling, wrong)
    return tuple(replace(point, earned=amount) for point, amount in zip(evidence, amounts, strict=True))


def share_kept(examination: Examination) -> float:
    """The share of its credit that an answer keeps after a wrong conclusion, or for gaming."""
    standard, findings = examination.standard, examination.findings
    wrong_verdicts = sum(verdict.holds != standard.verdicts[point] for point, verdict in examination.verdicts.items())
    wrong_result = any(each.contradiction and standard.result in part.terms for part, each in findings.items())
    kept = tuning.AFTER_WRONG_CONCLUSION if wrong_result or wrong_verdicts == len(standard.verdicts) == 1 else 1
    return kept * tuning.AFTER_GAMING if examination.gaming else kept


def part_shares(wording: Wording, examination: Examination) -> list[float]:
    """How a wording's parts share its point. A result stands for the working that is written beside it."""
    result = examination.standard.result
    sizes = [float(result in part.terms) for part in wording.parts]
    sizes = sizes if any(sizes) else [part.importance for part in wording.parts]
    return [size / sum(sizes) for size in sizes]


def _is_said(finding: Finding) -> bool:
    return not finding.contradiction and (finding.settled == 1 or finding.alignment.fit >= tuning.FORFEITING_FIT)


def _of_wording(
    wording: Wording, examination: Examination, credits: Mapping[RubricClause, float], source: Normalized
) -> _Credit:
    shares = part_shares(wording, examination)
    share = sum(share * credits[part] for share, part in zip(shares, wording.parts, strict=True))
    findings = [examination.findings[part] for part in wording.parts]
    doubt = next((finding.contradiction.doubt for finding in findings if finding.contradiction), None)
    if not doubt and share >= tuning.MISSED and any(finding.changed for finding in findings):
        doubt = Doubt.UNCERTAIN
    matches = {
        match for each in findings for match in _matches(each, credits[each.alignment.part], examination, source)
    }
    return _Credit(share, tuple(sorted(matches, key=lambda match: (match.start, match.end, match.wanted))), doubt)


def _weakened(credit: _Credit, index: int, examination: Examination, source: Normalized) -> _Credit:
    """A weaker wording earns what the teacher set, unless the answer goes beyond it and earns more."""
    point = examination.standard.source.points[index]
    if point.person_only or not point.weight or credit.doubt not in (None, Doubt.UNCERTAIN):
        return credit
    for weaker in sorted(point.weaker, key=lambda each: -each.earns):
        words, share = examination.standard.weaker[weaker.text], min(float(weaker.earns / point.weight), 1)
        if span := weaker_span(words, examination.answer):
            is_better = credit.share > share and goes_beyond(words, index, examination)
            return credit if is_better else _Credit(share, (_match(source, *span, MatchKind.SAME, weaker.text),))
    return credit


def _matches(finding: Finding, credit: float, examination: Examination, source: Normalized) -> Iterator[Match]:
    part, answer = finding.alignment.part, examination.answer
    if wrong := finding.contradiction:
        kind = MatchKind.DEPENDENCY if wrong.doubt is Doubt.SWAPPED else MatchKind.SAME
        yield _match(source, wrong.start, wrong.end, kind, part.text)
        return
    if not credit:
        return
    shown = [pair for pair in finding.alignment.pairs if pair.credit >= tuning.SHOWN_HIT]
    for pair in shown:
        word = answer.words[pair.hit.first]
        start, end = (pair.hit.start, pair.hit.end) if pair.hit.exact else (word.start, word.end)
        kind = MatchKind.SOUND if source.text[start:end] != answer.text[start:end] else pair.hit.kind
        yield _match(source, start, end, kind, pair.term.word.text)
    if finding.changed:
        term, word = finding.changed
        yield _match(source, word.start, word.end, MatchKind.MEANING, term.word.text)
    first, after = finding.span
    if after and (not shown or credit > finding.alignment.fit + 0.25):
        yield _match(source, answer.words[first].start, answer.words[after - 1].end, MatchKind.MEANING, part.text)


def _of_verdict(
    holds: bool, point: ScoringPoint, verdict: Verdict | None, source: Normalized, reasons: float
) -> _Credit:
    """A verdict left unsaid is partly implied by good reasons."""
    if not verdict:
        return _Credit(tuning.UNSPOKEN_VERDICT * reasons if reasons >= tuning.GOOD_REASONS else 0)
    match = _match(source, verdict.start, verdict.end, MatchKind.SAME, point.text)
    return _Credit(1, (match,)) if verdict.holds == holds else _Credit(0, (match,), Doubt.WRONG_VERDICT)


def _evidence(point: ScoringPoint, credit: _Credit, kept: float, gaming: Doubt | None) -> PointEvidence:
    share = credit.share * kept
    if share >= tuning.MET and not credit.doubt:
        outcome, share = Outcome.MET, 1
    elif credit.doubt not in (None, Doubt.PERSON_ONLY, Doubt.UNCERTAIN) and share < 0.5:
        outcome, share = Outcome.CONTRADICTED, 0
    elif share < tuning.MISSED:
        outcome, share = Outcome.MISSED, 0
    else:
        outcome = Outcome.PARTLY
    matches = credit.matches[:_MOST_MATCHES] if outcome is not Outcome.MISSED else ()
    return PointEvidence(
        text=point.text,
        weight=point.weight,
        earned=point.weight if share == 1 else tidy(float(point.weight) * share),
        outcome=outcome,
        matches=matches,
        doubt=credit.doubt or (gaming if matches else None),
    )


def _match(source: Normalized, start: int, end: int, kind: MatchKind, wanted: str) -> Match:
    first, last = source.raw_span(start, end)
    return Match(start=first, end=last, kind=kind, wanted=wanted)
