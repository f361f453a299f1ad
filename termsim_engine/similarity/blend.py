"""The default similarity of words, terms and sentences: a weighted mean of the signals that have something to say."""

import re
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from termsim_engine.lexicons.cilin import Cilin
from termsim_engine.similarity.encoder import Encoder
from termsim_engine.similarity.explanation import Ingredient, Signal
from termsim_engine.similarity.language import Language
from termsim_engine.similarity.topics import topic_vectors, unit_rows

# From benchmarks/fit_similarity.py.
WEIGHTS = {
    Signal.MEANING: 0.40,
    Signal.SYNONYMS: 0.19,
    Signal.CHARACTERS: 0.21,
    Signal.SEMEMES: 0.07,
    Signal.TOPIC: 0.12,
}
# The encoder learnt from sentences, and reads a term better inside one.
_FRAME = "这个词是“{}”。"
_LONGEST_TERM = 6
_SYNONYMOUS_CHARACTER = 0.8
_CHARACTER = re.compile(r"[a-z]+|\d+|[^\W_]")

Pairs = Sequence[tuple[str, str]]


def blend(signals: Mapping[Signal, float]) -> tuple[Ingredient, ...]:
    total = sum(WEIGHTS[signal] for signal in signals)
    return tuple(
        Ingredient(signal=signal, value=value, weight=WEIGHTS[signal] / total) for signal, value in signals.items()
    )


def measure_signals(pairs: Pairs, language: Language) -> list[dict[Signal, float]]:
    """Each from 0 to 1, for normalised texts. A lexicon has a say only where it knows both."""
    measured = [_from_lexicons(first, second, language) for first, second in pairs]
    if language.encoder:
        for signals, value in zip(measured, meanings(pairs, language.encoder), strict=True):
            signals[Signal.MEANING] = value
    if language.vectors:
        topics = topic_vectors([text for pair in pairs for text in pair], language.vectors, language.segmenter)
        for at, value in enumerate(_cosines(topics)):
            if topics[2 * at].any() and topics[2 * at + 1].any():
                measured[at][Signal.TOPIC] = value
    return measured


def meanings(pairs: Pairs, encoder: Encoder) -> list[float]:
    """The encoder's cosine. Two terms are each read in a frame, whose own direction is then taken away."""
    framed = np.repeat([max(len(_CHARACTER.findall(text)) for text in pair) <= _LONGEST_TERM for pair in pairs], 2)
    texts = (text for pair in pairs for text in pair)
    read = [_FRAME.format(text) if is_term else text for text, is_term in zip(texts, framed, strict=True)]
    vectors, (frame,) = encoder.encode(read), encoder.encode([_FRAME.format("")])
    return _cosines(unit_rows(vectors - np.outer(vectors @ frame * framed, frame)))


def _cosines(rows: NDArray[np.float32]) -> list[float]:
    """Of the first row with the second, the third with the fourth, and so on."""
    return (rows[::2] * rows[1::2]).sum(axis=1).clip(0, 1).tolist()


def _from_lexicons(first: str, second: str, language: Language) -> dict[Signal, float]:
    cilin, hownet = language.cilin, language.hownet
    ones, others = (_CHARACTER.findall(text) or [text] for text in (first, second))
    signals = {Signal.CHARACTERS: fmean([_share_found(ones, others, cilin), _share_found(others, ones, cilin)])}
    if cilin and first in cilin and second in cilin:
        signals[Signal.SYNONYMS] = float(first == second or second in cilin.synonyms(first))
    if hownet and first in hownet and second in hownet:
        one, other = hownet.sememes(first), hownet.sememes(second)
        signals[Signal.SEMEMES] = len(one & other) / (len(one) * len(other)) ** 0.5
    return signals


def _share_found(wanted: Sequence[str], among: Sequence[str], cilin: Cilin | None) -> float:
    """A character carries meaning of its own, so its synonym nearly does for it. A Latin word counts as one."""
    found = set(among)
    return fmean(
        1.0 if character in found else _SYNONYMOUS_CHARACTER * bool(cilin and cilin.synonyms(character) & found)
        for character in wanted
    )
