"""The inference model's reading of pairs of texts, kept in a store so that no pair is read twice."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from termsim_engine.similarity.language import Language, needed

Readings = NDArray[np.float32]

_STORED_AS = "<f2"


class TextPair(NamedTuple):
    premise: str
    hypothesis: str


class Store(Protocol):
    """Bytes by keys of 64 characters. It may forget any of them."""

    def get_many(self, keys: Iterable[str], /) -> Mapping[str, bytes]: ...

    def set_many(self, values: Mapping[str, bytes], /) -> object: ...


class MemoryStore(dict[str, bytes]):
    def get_many(self, keys: Iterable[str], /) -> Mapping[str, bytes]:
        return {key: self[key] for key in keys if key in self}

    def set_many(self, values: Mapping[str, bytes], /) -> None:
        self.update(values)


class PairReader:
    """The model is loaded only when a pair is not in the store. The store is given `save_every` pairs at a time."""

    def __init__(self, language: Language, store: Store, threads: int = 1, save_every: int | None = None) -> None:
        self._language, self._store, self._threads, self._save_every = language, store, threads, save_every
        self._version = language.entailment_version

    def __call__(self, pairs: Sequence[TextPair]) -> dict[TextPair, Readings]:
        """For each pair, its three logits and then its hidden state."""
        keys = {pair: hashlib.sha256(json.dumps([self._version, *pair]).encode()).hexdigest() for pair in pairs}
        stored = dict(self._store.get_many(list(keys.values()))) if keys else {}
        while new := [pair for pair, key in keys.items() if key not in stored][: self._save_every]:
            model = needed(self._language.entailment, "entailment")
            rows = np.hstack(model.run(new, threads=self._threads)).astype(_STORED_AS)
            read = {keys[pair]: row.tobytes() for pair, row in zip(new, rows, strict=True)}
            self._store.set_many(read)
            stored |= read
        return {pair: np.frombuffer(stored[key], _STORED_AS).astype(np.float32) for pair, key in keys.items()}
