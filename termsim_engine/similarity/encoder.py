"""Texts to vectors of their meaning, by a BERT-type model in 8 bits."""

import json
import math
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, islice
from pathlib import Path

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Vectors = NDArray[np.float32]

_TOKENS_A_BATCH = 512
_MOST_THREADS = 4


class Encoder:
    def __init__(self, folder: Path) -> None:
        pooling = json.loads((folder / "pooling.json").read_bytes())
        self.dimensions: int = pooling["dimensions"]
        self._first_token: bool = pooling["first_token"]
        self._room: int = pooling["window"] - 2
        self._tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
        self._opening, self._closing = self._tokenizer.encode("").ids
        # Batches side by side use the cores better than threads inside one small batch, and never spin when idle.
        self._model = ctranslate2.Encoder(str(folder), inter_threads=_threads(), intra_threads=1)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A row of length 1 for each text. One too long for the model is read in even windows, and averaged."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        windows = [(row, window) for text, row in rows.items() for window in self._windows(text)]
        sums = np.zeros((len(rows), self.dimensions), np.float32)
        batches = list(_batches(windows))
        with ThreadPoolExecutor(self._model.num_encoders) as pool:
            for batch, pooled in zip(batches, pool.map(self._pool, batches), strict=True):
                np.add.at(sums, [row for row, _ in batch], pooled)
        return (sums / np.linalg.norm(sums, axis=1, keepdims=True))[[rows[text] for text in texts]]

    def _windows(self, text: str) -> Iterator[list[int]]:
        # The tokenizer refuses a lone surrogate, which a cut-off emoji leaves.
        ids = self._tokenizer.encode(text.encode(errors="ignore").decode(), add_special_tokens=False).ids
        count = math.ceil(len(ids) / self._room) or 1
        for part in range(count):
            yield [self._opening, *ids[part * len(ids) // count : (part + 1) * len(ids) // count], self._closing]

    def _pool(self, batch: list[tuple[int, list[int]]]) -> Vectors:
        states = np.asarray(self._model.forward_batch([window for _, window in batch]).last_hidden_state)
        return states[:, 0].copy() if self._first_token else states.mean(axis=1)


def _batches(windows: list[tuple[int, list[int]]]) -> Iterator[list[tuple[int, list[int]]]]:
    """Windows of one length go together. With no padding, a text's vector does not depend on its batch-mates."""
    for length, alike in groupby(sorted(windows, key=lambda window: -len(window[1])), lambda window: len(window[1])):
        while batch := list(islice(alike, max(1, _TOKENS_A_BATCH // length))):
            yield batch


def _threads() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return int(asked) if asked.isdecimal() and int(asked) else min(os.cpu_count() or 1, _MOST_THREADS)
