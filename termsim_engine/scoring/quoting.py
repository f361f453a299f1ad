"""Telling an answer that quotes its material from one that copies it out in the hope of hitting the key."""

import re
from collections.abc import Iterable

from termsim_engine import tuning
from termsim_engine.text.normalize import fold

_RUN = 4
_TOKEN = re.compile(r"[a-z\d]+|[^\W_]")
# A sentence quoted round a short key is still a quotation.
_LONGEST_SENTENCE = 50
_TIMES_THE_KEY = 2


class Quotations:
    """Lengths are counted in Han characters and English words. The key shows how much quoting is wanted."""

    def __init__(self, material: str, key_texts: Iterable[str]) -> None:
        self._material = _tokens(material)
        self._in_material = set(_runs(self._material))
        keys = [_tokens(text) for text in key_texts]
        self._in_key = {run for tokens in keys for run in _runs(tokens)}
        self._key_length = max(map(len, keys), default=0)
        self._outside_key = len(self._material) - len(_covered(self._material, self._in_key))

    def is_copied_out(self, text: str) -> bool:
        """Whether the answer is mostly material that the key does not use: a long stretch, or nearly all there is."""
        if not self._in_material:
            return False
        tokens = _tokens(text)
        quoted = _covered(tokens, self._in_material)
        if len(quoted) < tuning.COPIED_MATERIAL * len(tokens):
            return False
        surplus = len(quoted - _covered(tokens, self._in_key))
        is_nearly_all = surplus >= tuning.COPIED_MATERIAL * self._outside_key and self._outside_key > (
            1 - tuning.COPIED_MATERIAL
        ) * len(self._material)
        return is_nearly_all or surplus > max(_LONGEST_SENTENCE, _TIMES_THE_KEY * self._key_length)


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(fold(text))


def _runs(tokens: list[str]) -> Iterable[tuple[str, ...]]:
    return zip(*(tokens[start:] for start in range(_RUN)), strict=False)


def _covered(tokens: list[str], runs: set[tuple[str, ...]]) -> set[int]:
    """The places of the tokens that stand in any of these runs."""
    return {start + at for start, run in enumerate(_runs(tokens)) if run in runs for at in range(_RUN)}
