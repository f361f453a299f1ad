"""Word vectors, which know what a word is about: names and trade words that the lexicons and the encoder miss."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_LONGEST_WORD = 6


class WordVectors:
    """Sorted arrays mapped from disk, so that half a million words take no time to load."""

    def __init__(self, folder: Path) -> None:
        self._words, self._rows, self._table = (
            np.load(folder / f"{name}.npy", mmap_mode="r") for name in ("words", "rows", "table")
        )
        self.dimensions: int = self._table.shape[1]

    def get(self, word: str) -> NDArray[np.float32] | None:
        """Of length 1."""
        at = min(int(self._words.searchsorted(word[:_LONGEST_WORD])), len(self._words) - 1)
        return np.array(self._table[self._rows[at]], np.float32) if self._words[at] == word else None


def convert_vectors(vocabulary: Path, target: Path) -> None:
    """From the `vocab` folder of a spaCy model."""
    from spacy.strings import StringStore
    from spacy.vectors import Vectors

    vectors = Vectors().from_disk(vocabulary)
    strings = json.loads((vocabulary / "strings.json").read_bytes())
    keys = StringStore()
    words = sorted(word for word in strings if 0 < len(word) <= _LONGEST_WORD and keys[word] in vectors.key2row)
    table = vectors.data / np.maximum(np.linalg.norm(vectors.data, axis=1, keepdims=True), 1e-9)
    target.mkdir()
    np.save(target / "words.npy", np.array(words))
    np.save(target / "rows.npy", np.array([vectors.key2row[keys[word]] for word in words], np.int32))
    np.save(target / "table.npy", table.astype(np.float16))
