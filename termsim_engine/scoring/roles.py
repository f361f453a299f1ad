"""Swapped roles: the same words, with who does what to whom reversed."""

from collections.abc import Sequence
from itertools import pairwise

from termsim_engine import tuning
from termsim_engine.scoring.alignment import Alignment, Answer, Pair
from termsim_engine.scoring.wording import RubricClause, Term
from termsim_engine.similarity.language import Language
from termsim_engine.text.reading import Word
from termsim_engine.text.wordlists import word_set

_PASSIVE = frozenset(("被", "由", "by"))
_COMPARES = frozenset(("比", "高于", "低于", "大于", "小于", "than"))


class RoleSwapDetector:
    def __init__(self, language: Language) -> None:
        self._language = language

    def are_swapped(self, alignment: Alignment, answer: Answer) -> bool:
        """Word order finds the suspects, so that the parser is seldom needed; their dependency tuples can acquit."""
        pairs = [pair for pair in alignment.near if pair.hit.sure and not pair.hit.opposite]
        if all(one.term.word.start < other.term.word.start for one, other in pairwise(pairs)):
            return False
        wanted = alignment.part.words
        clause = answer.words[pairs[0].hit.first].clause
        nearby = answer.words[max(pairs[0].hit.first - 8, 0) : pairs[-1].hit.last + 8]
        said = [word for word in nearby if word.clause == clause]
        if _PASSIVE & ({word.text for word in wanted} ^ {word.text for word in said}):
            return False
        return any(
            _cross(one, other, wanted, said) and self._change_roles(one, other, wanted, said)
            for place, other in enumerate(pairs)
            for one in pairs[place + 1 :]
            if one.term.word.start < other.term.word.start
        )

    def _change_roles(self, one: Pair, other: Pair, wanted: Sequence[Word], said: Sequence[Word]) -> bool:
        # The parser knows only Chinese.
        if (one.term.word.text + other.term.word.text).isascii() or not (parser := self._language.parser):
            return True
        before, after = parser.parse_words([[word.text for word in words] for words in (wanted, said)])
        was = [before.nodes[wanted.index(pair.term.word)] for pair in (one, other)]
        now = [after.nodes[_index_at(said, pair.hit.start)] for pair in (one, other)]
        return [node.relation for node in was] != [node.relation for node in now] or was[0].relation == was[1].relation


def is_turned_round(alignment: Alignment, answer: Answer) -> bool:
    """Whether a comparison is made from the other side: what followed 比 or "than" now comes before the quality."""
    marker = next((word for word in alignment.part.words if word.text in _COMPARES), None)
    standard = next((term for term in alignment.part.terms if marker and term.word.start > marker.start), None)
    pair = next((pair for pair in alignment.near if pair.term is standard and pair.hit.exact), None)
    if not pair or pair is not alignment.near[0] or len(alignment.near) < 2:
        return False
    return not any(word.text in _COMPARES for word in answer.words[max(pair.hit.first - 3, 0) : pair.hit.first])


def displaced_terms(alignments: Sequence[Alignment], answer: Answer) -> dict[RubricClause, tuple[int, int]]:
    """Parts where a term has gone to another clause, and a word of another broken part stands in its place."""
    strayed = {
        alignment.part: {pair.term.word.key for pair in alignment.pairs if pair.hit.exact and not pair.near}
        for alignment in alignments
        if len(alignment.pairs) == len(alignment.part.terms)
        and all(pair.hit.exact for pair in alignment.pairs)
        and alignment.fit >= tuning.GOOD_HIT
    }
    broken = {term.word.key for part, keys in strayed.items() if keys for term in part.terms}
    return {
        alignment.part: (min(word.start, alignment.near[0].hit.start), max(word.end, alignment.near[-1].hit.end))
        for alignment in alignments
        if strayed.get(alignment.part)
        for term, word in substitutions(alignment, answer)
        if term.word.key in strayed[alignment.part] and word.key in broken - {own.key for own in alignment.part.words}
    }


def changed_term(alignment: Alignment, answer: Answer) -> tuple[Term, Word] | None:
    """The part's own sentence but for one thing, which is not another name for it: often a look-alike wrong answer."""
    sure = [pair for pair in alignment.near if pair.hit.sure]
    if not sure or not all(pair.hit.exact for pair in sure) or len(sure) < len(alignment.part.terms) / 2:
        return None
    phrase = answer.words[sure[0].hit.first].phrase
    nearby = answer.words[max(sure[0].hit.first - 4, 0) : sure[-1].hit.last + 5]
    if sum(word.is_content and word.phrase == phrase for word in nearby) > len(alignment.part.terms) + 1:
        return None
    likely = {
        pair.term
        for pair in alignment.pairs
        if pair.hit.strength >= tuning.GOOD_HIT and pair.near and not pair.hit.literal
    }
    changes = ((term, word) for term, word in substitutions(alignment, answer) if not term.given and term not in likely)
    return next(((term, word) for term, word in changes if min(len(term.word.text), len(word.text)) > 1), None)


def substitutions(alignment: Alignment, answer: Answer) -> list[tuple[Term, Word]]:
    """Terms whose place, beside the same neighbours, the answer fills with a word that is no match for them."""
    found = {pair.term.word.key: pair for pair in alignment.near if pair.hit.sure}
    matched = {index for pair in found.values() for index in range(pair.hit.first, pair.hit.last + 1)}
    places = [found.get(term.word.key) for term in alignment.part.terms]
    replaced = []
    for place, term in enumerate(alignment.part.terms if found else ()):
        before = next(filter(None, reversed(places[max(place - 2, 0) : place])), None)
        after = next(filter(None, places[place + 1 : place + 3]), None)
        fillers = [_neighbour(answer, pair, step) for pair, step in ((before, 1), (after, -1)) if pair]
        if not places[place] and fillers and all(index >= 0 and index not in matched for index in fillers):
            replaced.append((term, answer.words[fillers[0]]))
    return replaced


def _neighbour(answer: Answer, pair: Pair, step: int) -> int:
    """The next content word on one side of a hit and within its phrase, or -1."""
    edge = pair.hit.last if step > 0 else pair.hit.first
    for index in range(edge + step, edge + 3 * step, step):
        if not 0 <= index < len(answer.words) or answer.words[index].phrase != answer.words[edge].phrase:
            break
        if answer.words[index].is_content:
            return index
    return -1


def _cross(one: Pair, other: Pair, wanted: Sequence[Word], said: Sequence[Word]) -> bool:
    """Whether the two have changed places round words that stay between them, as in A比B and B比A."""
    between = [word for word in wanted if one.term.word.end <= word.start < other.term.word.start]
    now_between = [word for word in said if other.hit.end <= word.start < one.hit.start]
    same_phrase = one.term.word.phrase == other.term.word.phrase
    if (
        not (same_phrase and between and now_between)
        or said[_index_at(said, one.hit.start)].phrase != now_between[0].phrase
    ):
        return False
    pivots = ({word.key for word in between} & {word.key for word in now_between}) - word_set("symmetric")
    beside = between[0].key == now_between[0].key or between[-1].key == now_between[-1].key
    return bool(pivots) and beside and not {"是", "和", "与", "and"} & {between[0].text, between[-1].text}


def _index_at(words: Sequence[Word], place: int) -> int:
    return next((index for index, word in enumerate(words) if word.end > place), len(words) - 1)
