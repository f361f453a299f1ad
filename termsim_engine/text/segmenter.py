"""Text to words, by jieba."""

import logging
import marshal
import uuid
import warnings
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from termsim_engine.text.sentences import is_word

# jieba's source has escapes that newer Pythons warn of, and it imports the deprecated pkg_resources.
with warnings.catch_warnings(action="ignore"):
    import jieba

_CACHE = "jieba.cache"
# jieba's guess at unknown words takes time that grows with the square of a run's length.
_LONGEST_RUN = 500


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    start: int
    end: int


class Segmenter:
    """It has its own dictionary, so words that another part of the process adds to jieba change nothing here."""

    def __init__(self, cache_folder: Path) -> None:
        jieba.setLogLevel(logging.CRITICAL)
        self._tokenizer = tokenizer = jieba.Tokenizer()
        try:
            # jieba reads its cache a few bytes at a time, which takes three times as long.
            tokenizer.FREQ, tokenizer.total = marshal.loads((cache_folder / _CACHE).read_bytes())
        except (OSError, EOFError, ValueError):
            tokenizer.FREQ, tokenizer.total = words = tokenizer.gen_pfdict(tokenizer.get_dict_file())
            # jieba would write it through `tempfile`, which on Windows tries billions of names in a read-only folder.
            with suppress(OSError):
                (draft := cache_folder / f".{uuid.uuid4().hex}").write_bytes(marshal.dumps(words))
                draft.replace(cache_folder / _CACHE)
        tokenizer.initialized = True

    def cut(self, text: str) -> list[str]:
        """Pieces that join up to `text`, spaces and punctuation included."""
        runs = (text[start : start + _LONGEST_RUN] for start in range(0, len(text), _LONGEST_RUN))
        return [piece for run in runs for piece in self._tokenizer.cut(run)]

    def tokens(self, text: str) -> list[Token]:
        """Words and punctuation, without spaces."""
        found, start = [], 0
        for piece in self.cut(text):
            if not piece.isspace():
                found.append(Token(piece, start, start + len(piece)))
            start += len(piece)
        return found

    def words(self, text: str) -> list[str]:
        return list(filter(is_word, self.cut(text)))

    def frequency(self, word: str) -> float:
        """The word's share of running text, by jieba's dictionary; 0 if it is not there."""
        return self._tokenizer.FREQ.get(word, 0) / self._tokenizer.total
