"""Similarity is not correctness: the ways in which a span that looks like a part says something else."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from termsim_engine.scoring.alignment import Alignment, Answer, Pair
from termsim_engine.scoring.evidence import Doubt
from termsim_engine.scoring.wording import Term
from termsim_engine.text.reading import Role, Word
from termsim_engine.text.wordlists import word_set

_SAME_SUBJECT = 0.6
_SAME_SUBJECT_BUT_FOR_A_NUMBER = 0.3
_COMPARES = frozenset(("比", "than", "高于", "低于", "大于", "小于"))


@dataclass(frozen=True)
class Contradiction:
    """`start` and `end` hold the words that are wrong."""

    doubt: Doubt
    start: int
    end: int


@dataclass(frozen=True)
class Setting:
    """`keys` are the words of the rubric and `known` adds the question's. `swaps` tells if two terms changed roles."""

    keys: frozenset[str]
    known: frozenset[str]
    swaps: Callable[[Alignment, Answer], bool]


def find_contradiction(alignment: Alignment, answer: Answer, setting: Setting) -> Contradiction | None:
    if not alignment.near:
        return None
    if wrong := _wrong_quantity(alignment, answer, setting):
        return wrong
    span = alignment.near[0].hit.start, alignment.near[-1].hit.end
    if _is_displaced(alignment, answer, setting):
        return Contradiction(Doubt.SWAPPED, *span)
    if _closeness(alignment) < _SAME_SUBJECT:
        return None
    opposed = any(pair.hit.opposite for pair in alignment.near)
    if alignment.is_off_topic:
        # "B is thin" does not deny "A is thick".
        return None if opposed else Contradiction(Doubt.SWAPPED, *span)
    denial = _denial(alignment, answer)
    swapped = setting.swaps(alignment, answer)
    # Two reversals agree: 不大 with 小, and B比A大 with A比B小.
    if opposed and (denial or (swapped and any(word.text in _COMPARES for word in alignment.part.words))):
        return None
    if denial:
        return Contradiction(Doubt.NEGATED, min(denial[0], span[0]), max(denial[1], span[1]))
    if opposed or swapped:
        return Contradiction(Doubt.SWAPPED if swapped else Doubt.ANTONYM, *span)
    return None


def stand_ins(alignment: Alignment, answer: Answer) -> list[tuple[Term, Word]]:
    """Terms whose place, between the same neighbours, the answer fills with a word that is no match for them."""
    terms = alignment.part.terms
    found = {pair.term.word.key: pair for pair in alignment.near if pair.hit.strength >= 0.75}
    matched = {index for pair in found.values() for index in range(pair.hit.first, pair.hit.last + 1)}
    replaced = []
    for place, term in enumerate(terms):
        if term.word.key in found or term.given:
            continue
        before = next(
            (found[t.word.key] for t in reversed(terms[max(place - 2, 0) : place]) if t.word.key in found), None
        )
        after = next((found[t.word.key] for t in terms[place + 1 : place + 3] if t.word.key in found), None)
        fillers = [_neighbour(answer, before, 1) if before else None, _neighbour(answer, after, -1) if after else None]
        between = not (before and after) or all(index is not None and index not in matched for index in fillers)
        filler = next((index for index in fillers if index is not None and index not in matched), None)
        if filler is not None and between:
            replaced.append((term, answer.words[filler]))
    return replaced


def _neighbour(answer: Answer, pair: Pair, step: int) -> int | None:
    """The next telling word on one side of a hit, within its phrase."""
    edge = pair.hit.last if step > 0 else pair.hit.first
    for index in range(edge + step, edge + 3 * step, step):
        if not 0 <= index < len(answer.words) or answer.words[index].phrase != answer.words[edge].phrase:
            return None
        if answer.words[index].tells:
            return index
    return None


def _closeness(alignment: Alignment) -> float:
    return sum(pair.term.importance * pair.hit.strength for pair in alignment.near) / alignment.part.importance


def _is_displaced(alignment: Alignment, answer: Answer, setting: Setting) -> bool:
    """Whether a term and another word of the rubric stand in each other's places, in different clauses."""
    elsewhere = {pair.term.word.key for pair in alignment.pairs if not pair.near and pair.hit.exact}
    own = {word.key for word in alignment.part.words}
    if len(alignment.part.terms) > 4 or not all(pair.hit.exact for pair in alignment.pairs):
        return False
    return len(alignment.pairs) == len(alignment.part.terms) and any(
        term.word.key in elsewhere and word.key in setting.known - own for term, word in stand_ins(alignment, answer)
    )


def _denial(alignment: Alignment, answer: Answer) -> tuple[int, int] | None:
    """The span of the disagreement, if one side denies what the other asserts."""
    first, last = alignment.near[0].hit, alignment.near[-1].hit
    start = first.first
    while start > max(first.first - 4, 0) and answer.words[start - 1].phrase == answer.words[first.first].phrase:
        if answer.words[start - 1].tells and start < first.first:
            break
        start -= 1
    said = answer.words[start : last.last + 1]
    matched = {answer.words[index].start for pair in alignment.near for index in (pair.hit.first, pair.hit.last)}
    wanted = {pair.term.word.start for pair in alignment.near}
    in_answer, in_part = _negators(said), _negators(alignment.part.words)
    if len(in_answer) % 2 == len(in_part) % 2:
        return None
    if len(in_answer) > len(in_part):
        denies = sum(_governs(said, index, matched) for index in in_answer) > len(in_part)
        hedged = _hedges(alignment.part.words)
    else:
        denies = sum(_governs(alignment.part.words, index, wanted) for index in in_part) > len(in_answer)
        clause = [w for w in answer.words[max(start - 12, 0) : last.last + 6] if w.clause == said[-1].clause]
        hedged = _hedges(clause, unless=alignment.part.words) or (not in_answer and bool(_negators(clause)))
    return (said[0].start, last.end) if denies and not hedged else None


def _negators(words: Sequence[Word]) -> list[int]:
    return [index for index, word in enumerate(words) if word.role is Role.NEGATOR]


def _governs(words: Sequence[Word], negator: int, matched: set[int]) -> bool:
    """Whether the first thing that a negator bears on is one of the matched words."""
    return next((word.start in matched for word in words[negator + 1 :] if word.tells), False)


def _hedges(words: Sequence[Word], unless: Sequence[Word] = ()) -> bool:
    return bool(({word.text for word in words} - {word.text for word in unless}) & word_set("hedges"))


def _wrong_quantity(alignment: Alignment, answer: Answer, setting: Setting) -> Contradiction | None:
    strict = [term for term in alignment.part.terms if term.strict]
    if not strict:
        return None
    found = {pair.term.word.key: pair.hit for pair in alignment.pairs}
    if hit := found.get(strict[-1].word.key):
        # The right working can still end on a wrong result.
        after = answer.words[hit.last + 1 : hit.last + 2]
        ends_wrong = after and answer.text[hit.end : after[0].start].strip() == "=" and after[0].quantity
        if ends_wrong and after[0].key not in setting.known and not after[0].quantity.is_formula:  # type: ignore[union-attr]
            return Contradiction(Doubt.WRONG_NUMBER, hit.start, after[0].end)
    missing = [term for term in strict if term.word.key not in found]
    others = 1 - sum(term.importance for term in missing) / alignment.part.importance
    if not missing or _closeness(alignment) < max(_SAME_SUBJECT * others, _SAME_SUBJECT_BUT_FOR_A_NUMBER / 3):
        return None
    first, last = alignment.near[0].hit, alignment.near[-1].hit
    for word in answer.words[max(first.first - 3, 0) : last.last + 5]:
        if word.quantity and word.clause == answer.words[first.first].clause:
            misplaced = word.key in setting.keys and word.key not in {own.key for own in alignment.part.words}
            if word.key not in setting.known or (misplaced and others > 0):
                return Contradiction(wrong_kind(missing[-1]), word.start, word.end)
    return None


def wrong_kind(term: Term) -> Doubt:
    return Doubt.WRONG_FORMULA if term.word.quantity and term.word.quantity.is_formula else Doubt.WRONG_NUMBER
