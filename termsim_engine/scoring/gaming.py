"""Detect answers that hold the right words but say nothing: word salad, and lists of keywords."""

from collections.abc import Sequence
from itertools import groupby, pairwise, permutations
from statistics import fmean

from termsim_engine import tuning
from termsim_engine.scoring.alignment import Answer
from termsim_engine.scoring.evidence import Doubt
from termsim_engine.scoring.measuring import name_list_weight
from termsim_engine.scoring.wording import Standard
from termsim_engine.text.reading import Role, Word

_FEWEST_WORDS = 6
_SAMPLE = 30


class _Order:
    """Which words follow closely on which, in the teacher's own text."""

    def __init__(self, texts: Sequence[Sequence[Word]], reach: int) -> None:
        self._pairs = {
            (one.key, other.key)
            for words in texts
            for place, one in enumerate(words, 1)
            for other in words[place : place + reach]
        }
        phrases = [list(phrase) for words in texts for _, phrase in groupby(words, key=lambda word: word.phrase)]
        self._keys = {word.key for words in texts for word in words}
        self._openers = {phrase[0].key for phrase in phrases}
        self._closers = {phrase[-1].key for phrase in phrases}

    def is_lost_in(self, words: Sequence[Word]) -> bool:
        """Whole phrases may come in any order."""
        pairs = [(one, other) for one, other in pairwise(words) if one.phrase == other.phrase]
        pairs = [(one, other) for one, other in pairs if {one.key, other.key} <= self._keys]
        if len(pairs) < _FEWEST_WORDS - 1:
            return False
        sample = [one for one, _ in pairs[:_SAMPLE]]
        chance = fmean(self._follows(one, other) for one, other in permutations(sample, 2))
        return fmean(self._follows(*pair) for pair in pairs) < chance + tuning.SHUFFLED_ORDER * (1 - chance)

    def _follows(self, one: Word, other: Word) -> bool:
        return (one.key, other.key) in self._pairs or (one.key in self._closers and other.key in self._openers)


class GamingDetector:
    def __init__(self, standard: Standard) -> None:
        texts = [standard.words, *(each.words for each in standard.wordings)]
        self._order = _Order(texts, reach=2)
        self._content_order = _Order(
            [[word for word in words if word.role is Role.CONTENT] for words in texts], reach=3
        )
        self._text = " ".join(
            ("" if words and not words[0].text.isascii() else " ").join(w.text for w in words) for words in texts
        )
        self._asks_for_names = name_list_weight(standard) > 0.5

    def find(self, answer: Answer, matched: set[int]) -> Doubt | None:
        """`matched` indexes the answer's words that stand for something in the rubric."""
        if len(answer.words) < _FEWEST_WORDS:
            return None
        if self._is_shuffled(answer.words):
            return Doubt.SHUFFLED
        return Doubt.KEYWORD_LIST if self._is_keyword_list(answer, matched) else None

    def _is_shuffled(self, words: Sequence[Word]) -> bool:
        """The rubric's own words and no others, in an order that is not the rubric's even if grammar is ignored."""
        if sum(word.text in self._text for word in words) < tuning.SHUFFLED_WORDS * len(words):
            return False
        content_words = [word for word in words if word.role is Role.CONTENT]
        return self._order.is_lost_in(words) and self._content_order.is_lost_in(content_words)

    def _is_keyword_list(self, answer: Answer, matched: set[int]) -> bool:
        """Bare terms in a row, where the rubric asks for statements or many of the terms are beside the point."""
        words = answer.words
        grammar = fmean(word.role is not Role.CONTENT for word in words)
        items = [list(item) for _, item in groupby(range(len(words)), key=lambda index: words[index].phrase)]
        if len(items) == 1:
            strays = fmean(index not in matched for index in items[0])
            return (
                len(words) >= 2 * _FEWEST_WORDS
                and not grammar
                and tuning.STRAY_KEYWORDS <= strays < tuning.LISTED_KEYWORDS
            )
        strays = fmean(matched.isdisjoint(item) for item in items)
        if (
            len(items) < _FEWEST_WORDS
            or grammar > 0.2
            or fmean(len(item) <= 2 for item in items) < tuning.LISTED_KEYWORDS
            or strays == 1
        ):
            return False
        return strays >= tuning.STRAY_KEYWORDS or (
            not self._asks_for_names and fmean(len(item) == 1 for item in items) >= 0.7
        )
