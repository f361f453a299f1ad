"""Answers that hold the right words without saying anything: word salad, and every term of the chapter in a row."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise

from termsim_engine.scoring.alignment import Answer
from termsim_engine.scoring.evidence import Doubt
from termsim_engine.scoring.wording import Prompt, Standard
from termsim_engine.text.reading import Role, Word

_FEWEST_WORDS = 6
_MOSTLY = 0.8
_IN_ORDER = 0.45
_SKIP = 3
_STRAY_ITEMS = 0.4


class Gaming:
    def __init__(self, standard: Standard, prompt: Prompt) -> None:
        parts = standard.parts
        runs = [[word for part in wording.parts for word in part.words] for wording in standard.wordings]
        self._follows: dict[str, set[str]] = defaultdict(set)
        for run in [*runs, prompt.words]:
            for place, word in enumerate(run):
                self._follows[word.key].update(later.key for later in run[place + 1 : place + 1 + _SKIP])
        phrases = [list(phrase) for part in parts for _, phrase in groupby(part.words, key=lambda word: word.phrase)]
        self._openers = {phrase[0].key for phrase in phrases}
        self._closers = {phrase[-1].key for phrase in phrases}
        self._text = " ".join([prompt.text, *(wording.text for wording in standard.wordings)])
        self._asks_for_names = all(len(part.terms) <= 3 for part in parts)

    def find(self, answer: Answer, matched: set[int]) -> Doubt | None:
        """`matched` indexes the answer's words that stand for something in the rubric."""
        if len(answer.words) < _FEWEST_WORDS:
            return None
        if self._is_shuffled(answer.words):
            return Doubt.SHUFFLED
        return Doubt.KEYWORD_LIST if self._is_keyword_list(answer, matched) else None

    def _is_shuffled(self, words: Sequence[Word]) -> bool:
        """The rubric's own words, with hardly any two in the rubric's order."""
        if sum(word.key in self._follows or word.text in self._text for word in words) < _MOSTLY * len(words):
            return False
        pairs = [(one, other) for one, other in pairwise(words) if one.phrase == other.phrase]
        return len(pairs) >= _FEWEST_WORDS - 1 and sum(self._is_in_order(*pair) for pair in pairs) < _IN_ORDER * len(
            pairs
        )

    def _is_in_order(self, one: Word, other: Word) -> bool:
        joins_phrases = one.key in self._closers and other.key in self._openers
        return joins_phrases or other.key in self._follows.get(one.key, ()) or one.text + other.text in self._text

    def _is_keyword_list(self, answer: Answer, matched: set[int]) -> bool:
        """Bare terms in a row, where the rubric asks for statements or many of the terms are beside the point."""
        words = answer.words
        if sum(word.role is Role.GRAMMAR or word.role is Role.QUANTITY for word in words) > 0.12 * len(words):
            return False
        items = [list(item) for _, item in groupby(range(len(words)), key=lambda index: words[index].phrase)]
        if len(items) == 1:
            items = [[index] for index in range(len(words))] if len(words) >= 2 * _FEWEST_WORDS else []
        if len(items) < _FEWEST_WORDS or sum(len(item) <= 2 for item in items) < _MOSTLY * len(items):
            return False
        stray = sum(matched.isdisjoint(item) for item in items)
        if self._asks_for_names or sum(len(item) == 1 for item in items) < 0.7 * len(items):
            return stray >= _STRAY_ITEMS * len(items) and stray < len(items)
        return stray < len(items) and (len(items) < len(words) or words[0].phrase != words[-1].phrase or stray > 2)
