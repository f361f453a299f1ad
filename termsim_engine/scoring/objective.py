"""Grading closed questions against their key. Importing this loads no language resource."""

import re
from dataclasses import replace
from decimal import ROUND_DOWN, Decimal
from itertools import pairwise

from termsim_engine.scoring.blanks import Filling, fill
from termsim_engine.scoring.choices import read_choice, read_verdict
from termsim_engine.scoring.evidence import Assessment, Doubt, Match, MatchKind, Outcome, PointEvidence
from termsim_engine.scoring.keys import GAP, key_blanks
from termsim_engine.scoring.rubric import Key, PartialCredit, Question, QuestionType
from termsim_engine.text.normalize import fold
from termsim_engine.text.spelling import spelling

_NOTHING = Decimal(0)
_LISTED_BLANKS = re.compile(r"_\s*(?:[、和与及或]|以及|and|or)\s*_")


def assess_closed(question: Question, text: str) -> Assessment:
    """An answer that cannot be read, or is only near the key, earns nothing and is doubted."""
    if not (key := _usable_key(question)):
        return Assessment(points=None, doubts=(Doubt.NO_STANDARD,)) if _is_given(text) else Assessment(points=_NOTHING)
    if question.type is QuestionType.BLANK:
        evidence = _blanks_evidence(question, key, text)
    else:
        evidence = (_choice_evidence(question, key, text),)
    doubts = tuple({point.doubt for point in evidence if point.doubt})
    return Assessment(points=sum((point.earned for point in evidence), _NOTHING), evidence=evidence, doubts=doubts)


def canonical_answer(question: Question, text: str) -> str:
    """Equal for answers that mean the same: `AC`, `true`, or a blank a line with the right ones in the key's words."""
    if question.type is not QuestionType.BLANK:
        chosen = _chosen(question, text)
        # The mark keeps an unreadable answer apart from a choice that is spelt like it.
        return "".join(sorted(chosen)) if chosen else "?" * _is_given(text) + spelling(fold(text, exact=True))
    if not (key := _usable_key(question)):
        return "\n".join(map(spelling, fold(text, exact=True).splitlines())).rstrip()
    filling = fill(key, text, question.prompt)
    blanks = key_blanks(key)
    lines = [spelling(entry.wording) for entry in filling.entries]
    for blank, entry in filling.right.items():
        lines[entry] = f"={blanks[blank]}"
    return "\n".join(sorted(filter(None, lines)) if key.any_order else lines)


def even_shares(total: Decimal, count: int) -> list[Decimal]:
    """`count` shares, in hundredths, that add up to exactly `total`."""
    running = [*(_hundredths(total * taken / count) for taken in range(count)), total]
    return [after - before for before, after in pairwise(running)]


def _usable_key(question: Question) -> Key | None:
    if not question.key or not _is_given(question.key.text):
        return None
    return question.key if question.type is QuestionType.BLANK or _chosen(question, question.key.text) else None


def _is_given(text: str) -> bool:
    return bool(fold(text).strip())


def _chosen(question: Question, text: str) -> frozenset[str] | None:
    if question.type is not QuestionType.TRUE_FALSE:
        return read_choice(text, question.options, several=question.type is QuestionType.MULTIPLE)
    verdict = read_verdict(text, question.options)
    return None if verdict is None else frozenset([str(verdict).lower()])


def _choice_evidence(question: Question, key: Key, text: str) -> PointEvidence:
    wanted, chosen = _chosen(question, key.text) or frozenset(), _chosen(question, text)
    earned = _NOTHING
    if chosen == wanted:
        earned = question.max_score
    elif chosen and chosen < wanted and question.type is QuestionType.MULTIPLE:
        earned = {
            PartialCredit.NONE: _NOTHING,
            PartialCredit.HALF: _hundredths(question.max_score / 2),
            PartialCredit.PROPORTIONAL: _hundredths(question.max_score * len(chosen) / len(wanted)),
        }[key.partial_credit]
    outcome = Outcome.MET if chosen == wanted else Outcome.PARTLY if earned else Outcome.MISSED
    return PointEvidence(
        text=key.text,
        weight=question.max_score,
        earned=earned,
        outcome=outcome,
        matches=() if outcome is Outcome.MISSED else (_match(0, len(text), key.text),),
        doubt=Doubt.UNREADABLE if chosen is None and _is_given(text) else None,
    )


def _blanks_evidence(question: Question, key: Key, text: str) -> tuple[PointEvidence, ...]:
    blanks, filling = key_blanks(key), fill(key, text, question.prompt)
    reordered = _is_reordered(question, key, text, filling)
    evidence = []
    for at, (wanted, weight) in enumerate(zip(blanks, even_shares(question.max_score, len(blanks)), strict=True)):
        entry = filling.entries[filling.right[at]] if at in filling.right else None
        missed = Doubt.NEAR_KEY if at in filling.near else Doubt.OTHER_ORDER if reordered and not entry else None
        evidence.append(
            PointEvidence(
                text=wanted,
                weight=weight,
                earned=weight if entry else _NOTHING,
                outcome=Outcome.MET if entry else Outcome.MISSED,
                matches=(_match(entry.start, entry.end, wanted),) if entry else (),
                doubt=Doubt.UNREADABLE if filling.surplus else missed,
            )
        )
    return tuple(evidence)


def _is_reordered(question: Question, key: Key, text: str, filling: Filling) -> bool:
    """Whether another order fills more blanks, where the stem lists them as equals: ____和____."""
    if key.any_order or len(filling.right) == len(filling.entries):
        return False
    is_listed = _LISTED_BLANKS.search(GAP.sub("_", question.prompt))
    return bool(is_listed) and len(fill(replace(key, any_order=True), text, question.prompt).right) > len(filling.right)


def _match(start: int, end: int, wanted: str) -> Match:
    return Match(start=start, end=end, kind=MatchKind.SAME, wanted=wanted)


def _hundredths(points: Decimal) -> Decimal:
    return points.quantize(Decimal("0.01"), ROUND_DOWN)
