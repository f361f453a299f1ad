"""Normalised text as clauses of words, each known as content, a quantity, a negator or mere grammar."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import TYPE_CHECKING

import snowballstemmer

from termsim_engine.text.quantities import Quantity, find_quantities
from termsim_engine.text.wordlists import word_set

if TYPE_CHECKING:
    from termsim_engine.text.segmenter import Segmenter

Cut = Callable[[str], Iterable[str]]

HAN = "㐀-鿿\U00020000-\U0003ffff"
_LIST_MARKER = re.compile(
    r"(?<![a-z\d^*/])\((?:\d{1,2}|[一二三四五六七八九十])\)(?![-+*/^=])"
    r"|(?<![^\s,;。:])(?:\d{1,2}(?:[.、](?=\s*[^\d\s.。])(?!\s*n\b)|\))|[一二三四五六七八九十]、|第[一二三四五]点?[,:、])"
    rf"|(?<=[{HAN}])\d[.、](?=[{HAN}])"
)
_PIECE = re.compile(
    rf"(?P<han>[{HAN}]+)|(?P<word>[^\W_{HAN}]+(?:['’][a-z]+|\+\+|#)?)"
    rf"|(?P<stop>[。;!?\n]|\.(?![a-z\d]))|(?P<comma>[,:→]|——|(?<=[{HAN}])\s+(?=[{HAN}]))|(?P<pause>、)"
)
_COMMON_ENOUGH = 5e-7
_DENIAL_INSIDE = re.compile("^[没无非未](?=.)|不")


class Role(Enum):
    CONTENT = auto()
    QUANTITY = auto()
    NEGATOR = auto()
    GRAMMAR = auto()


@dataclass(frozen=True, slots=True)
class Word:
    """`key` is what equal words share: a stem, or a quantity's value. A phrase ends at 、 or with its clause."""

    text: str
    key: str
    start: int
    end: int
    role: Role
    sentence: int
    clause: int
    phrase: int
    quantity: Quantity | None = None

    @property
    def is_content(self) -> bool:
        return self.role is Role.CONTENT or self.role is Role.QUANTITY


def read(text: str, cut: Cut) -> list[Word]:
    """The words of `text`, given a way to cut a run of Han characters. List numbers count as punctuation."""
    text = _LIST_MARKER.sub(lambda marker: ";" * len(marker[0]), text)
    words: list[Word] = []
    sentence = clause = phrase = 0
    for start, piece in _pieces(text):
        if isinstance(piece, Quantity):
            place = (sentence, clause, phrase)
            words.append(
                Word(text[start : piece.end], "=" + piece.value, start, piece.end, Role.QUANTITY, *place, piece)
            )
        elif piece.lastgroup in ("han", "word"):
            for word in _cut_out_denials(cut, piece[0]) if piece["han"] else [piece[0]]:
                words.append(Word(word, stem(word), start, start + len(word), _role(word), sentence, clause, phrase))
                start += len(word)
        elif words:
            sentence = words[-1].sentence + 1 if piece["stop"] else sentence
            clause = clause if piece["pause"] else words[-1].clause + 1
            phrase = words[-1].phrase + 1
    return words


def fine_cut(segmenter: "Segmenter") -> Cut:
    """Cuts set phrases such as 经济增长 into their words, each of which can be reworded or reversed by itself."""

    @lru_cache(maxsize=1 << 16)
    def halves(word: str) -> tuple[str, ...]:
        # jieba glues a stray 比 or 大 to its neighbour when it guesses at an unknown word.
        if len(word) > 1 and word[0] in word_set("function") and not segmenter.frequency(word):
            return word[0], *halves(word[1:])
        if len(word) > 1 and word[-1] in word_set("opposites") and not segmenter.frequency(word):
            return *halves(word[:-1]), word[-1]
        splits = [(word[:at], word[at:]) for at in range(2, len(word) - 1)]
        best = max(splits, key=lambda split: min(map(segmenter.frequency, split)), default=None)
        is_sound = best and min(map(segmenter.frequency, best)) >= _COMMON_ENOUGH
        return (*halves(best[0]), *halves(best[1])) if best and is_sound else (word,)

    return lambda run: [half for word in segmenter.cut(run) for half in halves(word)]


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    return snowballstemmer.stemmer("english").stemWord(word) if word.isascii() else word


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _pieces(text: str) -> Iterator[tuple[int, Quantity | re.Match[str]]]:
    done = 0
    for quantity in find_quantities(text):
        if quantity.start >= done:
            yield from ((piece.start(), piece) for piece in _PIECE.finditer(text, done, quantity.start))
            yield quantity.start, quantity
            done = quantity.end
    yield from ((piece.start(), piece) for piece in _PIECE.finditer(text, done))


def _cut_out_denials(cut: Cut, run: str) -> Iterator[str]:
    """不稳定 and 无序 are a negator and a word, however the dictionary lists them."""
    for word in cut(run):
        denial = _DENIAL_INSIDE.search(word)
        if not denial or word in word_set("negators") or {word, word[:2]} & word_set("not_negated"):
            yield word
        else:
            yield from filter(None, (word[: denial.start()], denial[0], word[denial.end() :]))


def _role(word: str) -> Role:
    if word in word_set("negators") or word.endswith(("n't", "n’t")):
        return Role.NEGATOR
    return Role.GRAMMAR if word in word_set("function") else Role.CONTENT
