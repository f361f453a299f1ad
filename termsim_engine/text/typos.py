"""Same-sound typos, as a pinyin keyboard makes them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from pypinyin import Style, pinyin

from termsim_engine.text.reading import HAN

_PAIR = re.compile(f"(?=([{HAN}]{{2}}))")
_CONTEXT = 3


class Respeller:
    """Restores the spelling of `expected` words where a text has their sound and enough of their characters."""

    def __init__(self, words: Iterable[str], expected: str, opposed: Callable[[str, str], bool]) -> None:
        self._expected = expected
        self._opposed = opposed
        self._words = frozenset(words)
        self._inside_words = frozenset(_PAIR.findall(" ".join(self._words)))
        self._pairs = frozenset(_PAIR.findall(expected))
        self._by_sound: dict[tuple[str, str], list[int]] = defaultdict(list)
        for pair in _PAIR.finditer(expected):
            for sound in _pair_sounds(pair[1]):
                self._by_sound[sound].append(pair.start())

    def respell(self, text: str) -> str:
        """Of the same length as `text`, so that offsets hold."""
        mended = list(text)
        for pair in _PAIR.finditer(text):
            if pair[1] in self._pairs:
                continue
            places = sorted({place for sound in _pair_sounds(pair[1]) for place in self._by_sound.get(sound, ())[:8]})
            for place in places:
                if self._is_typo(text, pair.start(), place):
                    mended[pair.start() : pair.start() + 2] = self._expected[place : place + 2]
                    break
        return "".join(mended)

    def _is_typo(self, text: str, at: int, place: int) -> bool:
        meant = self._expected[place : place + 2]
        wrong = [offset for offset in (0, 1) if text[at + offset] != meant[offset]]
        if any(self._opposed(text[at + offset], meant[offset]) for offset in wrong):
            return False
        # A character that spells an expected word with its other neighbour is no slip.
        if any(text[start : start + 2] in self._words for start in (at + 2 * offset - 1 for offset in wrong)):
            return False
        support = self._agreement(text, at - 1, place - 1, -1) + self._agreement(text, at + 2, place + 2, 1)
        return support + (2 if meant in self._words else meant in self._inside_words) >= 2 * len(wrong)

    def _agreement(self, text: str, at: int, place: int, step: int) -> int:
        """How many characters running on from here are the expected ones."""
        for count in range(_CONTEXT):
            here, there = at + count * step, place + count * step
            inside = 0 <= here < len(text) and 0 <= there < len(self._expected)
            if not inside or text[here] != self._expected[there] or not text[here].isalnum():
                return count
        return _CONTEXT


def _pair_sounds(pair: str) -> list[tuple[str, str]]:
    return [(first, second) for first in _sounds(pair[0]) for second in _sounds(pair[1])]


@cache
def _sounds(character: str) -> tuple[str, ...]:
    """The two commonest readings, without tones: a keyboard knows none."""
    return tuple(pinyin(character, style=Style.NORMAL, heteronym=True)[0][:2])
