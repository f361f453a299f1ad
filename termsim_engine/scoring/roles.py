"""Swapped roles: the same words, with who does what to whom reversed."""

from collections.abc import Sequence

from termsim_engine.scoring.alignment import Alignment, Answer, Pair
from termsim_engine.similarity.language import Language
from termsim_engine.text.reading import Word

# Things on the two sides of these can change places and mean the same.
_SYMMETRIC = frozenset("和 与 及 以及 或 或者 并 且 跟 同 是 为 即 就是 的 等于 and or is are of the a".split())
_PASSIVE = frozenset(("被", "由", "by"))
_SURE = 0.75


class Roles:
    def __init__(self, language: Language) -> None:
        self._language = language

    def are_swapped(self, alignment: Alignment, answer: Answer) -> bool:
        """Word order finds the suspects, so that the parser is seldom needed; their dependency tuples decide."""
        pairs = [pair for pair in alignment.near if pair.hit.strength >= _SURE and not pair.hit.opposite]
        if all(one.term.word.start < other.term.word.start for one, other in zip(pairs, pairs[1:], strict=False)):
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
        if one.term.word.text.isascii() and other.term.word.text.isascii():
            return True
        if not (parser := self._language.parser):
            return False
        before, after = parser.parse_words([[word.text for word in words] for words in (wanted, said)])
        was = [before.nodes[wanted.index(pair.term.word)] for pair in (one, other)]
        now = [after.nodes[_index_at(said, pair.hit.start)] for pair in (one, other)]
        return was[0].relation == now[1].relation or was[1].relation == now[0].relation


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
    pivots = ({word.key for word in between} & {word.key for word in now_between}) - _SYMMETRIC
    beside = between[0].key == now_between[0].key or between[-1].key == now_between[-1].key
    return bool(pivots) and beside and not {"是", "和", "与", "and"} & {between[0].text, between[-1].text}


def _index_at(words: Sequence[Word], place: int) -> int:
    return next((index for index, word in enumerate(words) if word.end > place), len(words) - 1)
