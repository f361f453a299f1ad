"""What a standard answer's own instructions make of an answer: a weaker wording, or one that it does not foresee."""

from collections import Counter
from collections.abc import Sequence

from termsim_engine import tuning
from termsim_engine.scoring.alignment import Answer
from termsim_engine.scoring.examining import Examination
from termsim_engine.text.reading import Role, Word

_NEGATOR_REACH = 3
_FEWEST_UNFORESEEN_WORDS = 3


def weaker_span(words: Sequence[Word], answer: Answer) -> tuple[int, int] | None:
    """Where the answer has all of a weaker wording's content words, and does not deny them."""
    wanted = [word.text for word in words if word.is_content] or [word.text for word in words]
    starts = [answer.text.find(text) for text in wanted]
    if not starts or min(starts) < 0:
        return None
    start, end = min(starts), max(at + len(text) for at, text in zip(starts, wanted, strict=True))
    denied = any(word.role is Role.NEGATOR and start - _NEGATOR_REACH <= word.start < end for word in answer.words)
    return (start, end) if denied == any(word.role is Role.NEGATOR for word in words) else None


def goes_beyond(words: Sequence[Word], point: int, examination: Examination) -> bool:
    """Whether the answer has a good share of what the point says and its weaker wording does not."""
    weaker, answer = "".join(word.text for word in words), examination.answer
    for wording in examination.standard.wordings:
        if wording.point != point or wording.forfeits:
            continue
        rest = {term for part in wording.parts for term in part.terms if term.word.text not in weaker}
        found = sum(
            pair.term.importance
            for part in wording.parts
            for pair in examination.findings[part].alignment.pairs
            if pair.term in rest
            and pair.credit >= tuning.BEYOND_WEAKER_HIT
            and answer.text[pair.hit.start : pair.hit.end] not in weaker
        )
        if found >= tuning.BEYOND_WEAKER_HIT * sum(term.importance for term in rest):
            return True
    return False


def says_something_else(examination: Examination) -> bool:
    """Whether some clause of the answer has substance and nothing of the standard answer's."""
    words, pairs = examination.answer.words, (each.alignment.pairs for each in examination.findings.values())
    used = {words[pair.hit.first].clause for each in pairs for pair in each if pair.hit.sure and not pair.term.given}
    unused = Counter(word.clause for word in words if word.is_content and word.clause not in used)
    return max(unused.values(), default=0) >= _FEWEST_UNFORESEEN_WORDS
