"""The extended Tongyici Cilin (同义词词林): words filed under five-level codes such as `Aa01A01=`."""

from pathlib import Path

LEVEL_ENDS = (1, 2, 4, 5, 7)


class Cilin:
    """A code ends in `=` for synonyms, `#` for siblings (柴油, 汽油) and `@` for a word that stands alone."""

    def __init__(self, path: Path) -> None:
        self.words_by_code: dict[str, tuple[str, ...]] = {}
        self.codes_by_word: dict[str, tuple[str, ...]] = {}
        for code, *words in filter(None, map(str.split, path.read_text("utf-8-sig").splitlines())):
            self.words_by_code[code] = tuple(dict.fromkeys([*self.words_by_code.get(code, ()), *words]))
        for code, filed in self.words_by_code.items():
            only = (code,)
            for word in filed:
                self.codes_by_word[word] = self.codes_by_word.get(word, ()) + only
        self.longest = max(map(len, self.codes_by_word))

    def __contains__(self, word: str) -> bool:
        return word in self.codes_by_word

    def codes(self, word: str) -> tuple[str, ...]:
        return self.codes_by_word.get(word, ())

    def synonyms(self, word: str) -> frozenset[str]:
        """The other words that mean the same, in any of the word's senses."""
        return self._line_mates(word, "=")

    def siblings(self, word: str) -> frozenset[str]:
        """Words of the same kind that mean something else: in an exam, often the wrong answer."""
        return self._line_mates(word, "#") - self.synonyms(word)

    def _line_mates(self, word: str, mark: str) -> frozenset[str]:
        lines = (self.words_by_code[code] for code in self.codes(word) if code.endswith(mark))
        return frozenset[str]().union(*lines) - {word}


def shared_levels(first: str, second: str) -> int:
    """How many of two codes' five levels agree."""
    for level, end in enumerate(LEVEL_ENDS):
        if first[:end] != second[:end]:
            return level
    return len(LEVEL_ENDS)
