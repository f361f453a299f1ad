"""Wrong numbers and formulas."""

from collections.abc import Set

from termsim_engine import tuning
from termsim_engine.scoring.alignment import Alignment, Answer, Hit
from termsim_engine.scoring.contradictions import Contradiction
from termsim_engine.scoring.evidence import Doubt
from termsim_engine.scoring.wording import Term

_REACH = 4


def wrong_quantity(alignment: Alignment, answer: Answer, rubric: Set[str], known: Set[str]) -> Contradiction | None:
    """Another value where the part has one. `rubric` holds the rubric's words, and `known` adds the question's."""
    part = alignment.part
    strict = [term for term in part.terms if term.strict]
    found = {pair.term.word.key: pair.hit for pair in alignment.pairs}
    if not (strict and alignment.near):
        return None
    if (hit := found.get(strict[-1].word.key)) and (slip := _ends_wrong(hit, answer, known)):
        return slip
    missing = [term for term in strict if term.word.key not in found]
    rest = part.importance - sum(term.importance for term in missing)
    if (
        not missing
        or sum(pair.term.importance for pair in alignment.near if pair.hit.sure) < tuning.SAME_SUBJECT * rest
    ):
        return None
    first, last = alignment.near[0].hit.first, alignment.near[-1].hit.last
    own = {word.key for word in part.words}
    for word in answer.words[max(first - _REACH, 0) : last + 1 + _REACH]:
        is_other = word.key not in own and (word.key in rubric or word.key not in known)
        in_another_unit = word.key == missing[-1].word.key
        if word.quantity and (is_other or in_another_unit) and word.clause == answer.words[first].clause:
            return Contradiction(_doubt(missing[-1]), word.start, word.end)
    return None


def wrong_result(result: Term, answer: Answer) -> Contradiction | None:
    """For an answer that lacks the value asked for: the last one that it gives instead."""
    values = [word for word in answer.words if word.quantity]
    return Contradiction(_doubt(result), values[-1].start, values[-1].end) if values else None


def _ends_wrong(hit: Hit, answer: Answer, known: Set[str]) -> Contradiction | None:
    """Working that comes to the right value can still be followed by a wrong one."""
    for word in answer.words[hit.last + 1 : hit.last + 2]:
        is_number = word.quantity and not word.quantity.is_formula
        if is_number and answer.text[hit.end : word.start].strip() == "=" and word.key not in known:
            return Contradiction(Doubt.WRONG_NUMBER, hit.start, word.end)
    return None


def _doubt(term: Term) -> Doubt:
    is_algebra = term.word.quantity and term.word.quantity.is_formula and any(map(str.islower, term.word.text))
    return Doubt.WRONG_FORMULA if is_algebra else Doubt.WRONG_NUMBER
