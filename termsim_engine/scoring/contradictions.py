"""Find negations, antonyms and swaps in a span that otherwise matches a rubric clause."""

from collections.abc import Sequence
from dataclasses import dataclass

from termsim_engine import tuning
from termsim_engine.scoring.alignment import Alignment, Answer
from termsim_engine.scoring.evidence import Doubt
from termsim_engine.scoring.roles import RoleSwapDetector, is_turned_round
from termsim_engine.text.reading import Role, Word
from termsim_engine.text.wordlists import word_set

_LOOK_BACK = 4
_LONGEST_PHRASE = 12


@dataclass(frozen=True)
class Contradiction:
    """`start` and `end` hold the words that are wrong."""

    doubt: Doubt
    start: int
    end: int


def find_contradiction(
    alignment: Alignment, answer: Answer, roles: RoleSwapDetector, asked: frozenset[str]
) -> Contradiction | None:
    if not _is_the_same_statement(alignment, answer):
        return _bare_denial(alignment, answer, asked)
    start, end = alignment.near[0].hit.start, alignment.near[-1].hit.end
    opposed = any(pair.hit.opposite for pair in alignment.near)
    denial = _denial(alignment, answer)
    if alignment.is_off_topic:
        # "B is thin" does not deny "A is thick", but "B is thick" takes its place.
        return None if opposed or denial is not None else Contradiction(Doubt.SWAPPED, start, end)
    turned = is_turned_round(alignment, answer)
    # Two reversals agree: 不大 with 小, and B比A大 with A比B小.
    if opposed + (denial is not None) + turned == 2:
        return None
    if denial is not None:
        return Contradiction(Doubt.NEGATED, denial, end)
    if opposed:
        is_symbol = any(pair.hit.opposite and any(map(str.isdigit, pair.term.word.text)) for pair in alignment.near)
        return Contradiction(Doubt.WRONG_FORMULA if is_symbol else Doubt.ANTONYM, start, end)
    return Contradiction(Doubt.SWAPPED, start, end) if turned or roles.are_swapped(alignment, answer) else None


def _bare_denial(alignment: Alignment, answer: Answer, asked: frozenset[str]) -> Contradiction | None:
    """A phrase that holds only some of the part's words, and nothing else but their denial: 水不会沸腾, 不需要氧气.

    `asked` holds the question's words, which add nothing of their own.
    """
    sure = [pair for pair in alignment.near if pair.hit.sure]
    if (
        not sure
        or alignment.is_off_topic
        or _negators(alignment.part.words)
        or any(p.hit.opposite for p in alignment.near)
    ):
        return None
    phrases = {answer.words[pair.hit.first].phrase for pair in sure}
    said = [
        word
        for word in answer.words[max(sure[0].hit.first - _LONGEST_PHRASE, 0) : sure[-1].hit.last + _LONGEST_PHRASE]
        if word.phrase in phrases
    ]
    if len(phrases) > 1 or len(negators := _negators(said)) != 1 or _hedges(said, unless=()):
        return None
    matched = {word.start for pair in sure for word in answer.words[pair.hit.first : pair.hit.last + 1]}
    says_more = any(word.is_content and word.start not in matched and word.key not in asked for word in said)
    denied = any(pair.hit.start > said[negators[0]].start and not pair.term.given for pair in sure)
    return Contradiction(Doubt.NEGATED, said[0].start, sure[-1].hit.end) if denied and not says_more else None


def _is_the_same_statement(alignment: Alignment, answer: Answer) -> bool:
    """Nearly all of the part's words with few others among them, as a contradiction must have to be believed."""
    sure, terms = [pair for pair in alignment.near if pair.hit.sure], alignment.part.terms
    if sum(pair.term.importance for pair in sure) < tuning.SAME_STATEMENT * alignment.part.importance:
        return False
    between = sum(word.is_content for word in answer.words[sure[0].hit.first : sure[-1].hit.last + 1])
    agreeing = sum(not pair.hit.opposite for pair in sure)
    return len(sure) >= 0.6 * len(terms) and between <= 1.3 * len(terms) + 1 and (agreeing > 0 or len(terms) == 1)


def _denial(alignment: Alignment, answer: Answer) -> int | None:
    """Where the span starts, if one side denies what the other asserts."""
    wanted, sure = alignment.part.words, [pair for pair in alignment.near if pair.hit.sure]
    start, last = _reach_back(answer.words, alignment.near[0].hit.first), alignment.near[-1].hit.last
    said = answer.words[start : last + 1]
    in_answer, in_part = _negators(said), _negators(wanted)
    if len(in_answer) % 2 == len(in_part) % 2:
        return None
    if len(in_answer) > len(in_part):
        matched = {answer.words[index].start for pair in sure for index in (pair.hit.first, pair.hit.last)}
        denies = sum(_governs(said, index, matched) for index in in_answer) > len(in_part)
        hedged = _hedges(wanted, unless=said)
    else:
        matched = {pair.term.word.start for pair in sure}
        denies = sum(_governs(wanted, index, matched) for index in in_part) > len(in_answer)
        clause = [word for word in answer.words[max(start - 12, 0) : last + 6] if word.clause == said[-1].clause]
        hedged = _hedges(clause, unless=wanted) or (not in_answer and bool(_negators(clause)))
    return said[0].start if denies and not hedged else None


def _reach_back(words: Sequence[Word], first: int) -> int:
    """Take in the negators and grammar that lead up to a span."""
    start = first
    while start > max(first - _LOOK_BACK, 0) and words[start - 1].phrase == words[first].phrase:
        if words[start - 1].is_content:
            break
        start -= 1
    return start


def _negators(words: Sequence[Word]) -> list[int]:
    """Not the 非 of 金属和非金属, which names a second thing and denies nothing."""
    return [
        index
        for index, word in enumerate(words)
        if word.role is Role.NEGATOR and not (word.text == "非" and index and words[index - 1].text in "和与及或跟")
    ]


def _governs(words: Sequence[Word], negator: int, matched: set[int]) -> bool:
    """Whether the first thing that a negator bears on is one of the matched words."""
    return next((word.start in matched for word in words[negator + 1 :] if word.is_content), False)


def _hedges(words: Sequence[Word], unless: Sequence[Word]) -> bool:
    return bool(({word.text for word in words} - {word.text for word in unless}) & word_set("hedges"))
