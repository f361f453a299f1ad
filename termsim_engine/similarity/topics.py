"""What texts are about, as the weighted sum of their words' vectors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from termsim_engine.lexicons.vectors import WordVectors
from termsim_engine.text.segmenter import Segmenter

# Smooth inverse frequency: a word this common in running text counts half.
_COMMON = 1e-4


def topic_vectors(texts: Sequence[str], vectors: WordVectors, segmenter: Segmenter) -> NDArray[np.float32]:
    """A row of length 1 for each text, or of zeros if none of its words is known."""
    rows = np.zeros((len(texts), vectors.dimensions), np.float32)
    for row, text in zip(rows, texts, strict=True):
        for word in [text] if vectors.get(text) is not None else segmenter.words(text):
            if (vector := vectors.get(word)) is not None:
                row += vector * _COMMON / (_COMMON + segmenter.frequency(word))
    return unit_rows(rows)


def unit_rows(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
