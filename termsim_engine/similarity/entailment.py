"""Whether one text states another, contradicts it or does neither, by an inference model in 8 bits."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from termsim_engine.lexicons.resources import ENTAILMENT_EMBEDDINGS, ENTAILMENT_GRAPH

LABELS = ("entailment", "neutral", "contradiction")
TOKEN_LIMIT = 512
HYPOTHESIS_LIMIT = 128

_TOKENS_A_BATCH = 256


class Inferences(NamedTuple):
    """A row for each pair: its logits, in the order of LABELS, and its first token's last hidden state."""

    logits: NDArray[np.float32]
    states: NDArray[np.float32]


class Entailment:
    def __init__(self, folder: Path) -> None:
        self.version = folder.name
        self._embeddings = np.load(folder / ENTAILMENT_EMBEDDINGS, mmap_mode="r")
        self.dimensions: int = self._embeddings.shape[1]
        self._tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
        self._opening, self._closing = self._tokenizer.encode("").ids
        options = onnxruntime.SessionOptions()
        # Batches side by side use the cores better than threads inside one small batch, and never spin when idle.
        options.intra_op_num_threads = 1
        # A pattern would be kept for every shape of batch.
        options.enable_mem_pattern = False
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(folder / ENTAILMENT_GRAPH, options, ["CPUExecutionProvider"])

    def run(self, pairs: Sequence[tuple[str, str]], *, threads: int = 1) -> Inferences:
        """Read each (premise, hypothesis). A pair's result does not depend on the other pairs.

        A hypothesis is cut after HYPOTHESIS_LIMIT tokens, and a premise where the pair, with its three separators,
        would pass TOKEN_LIMIT. Use `count_tokens` to split a longer text first.
        """
        rows = {pair: row for row, pair in enumerate(dict.fromkeys(pairs))}
        ids = [self._pair_ids(*pair) for pair in rows]
        logits = np.empty((len(rows), len(LABELS)), np.float32)
        states = np.empty((len(rows), self.dimensions), np.float32)

        def infer(batch: list[int]) -> None:
            embeddings = np.asarray(self._embeddings[np.array([ids[row] for row in batch])], np.float32)
            logits[batch], states[batch] = self._session.run(["logits", "state"], {"embeddings": embeddings})

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(infer, _batches([len(each) for each in ids])))
        order = [rows[pair] for pair in pairs]
        return Inferences(logits[order], states[order])

    def count_tokens(self, text: str) -> int:
        return len(self._ids(text))

    def _pair_ids(self, premise: str, hypothesis: str) -> list[int]:
        ending = [self._closing, *self._ids(hypothesis)[:HYPOTHESIS_LIMIT], self._closing]
        return [self._opening, *self._ids(premise)][: TOKEN_LIMIT - len(ending)] + ending

    def _ids(self, text: str) -> list[int]:
        # The tokenizer refuses a lone surrogate, which a cut-off emoji leaves.
        ids = self._tokenizer.encode(text.encode(errors="ignore").decode(), add_special_tokens=False).ids
        # A typed "[SEP]" must not end the premise and start a hypothesis of the writer's own.
        return [token for token in ids if token not in (self._opening, self._closing)]


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """The rows of pairs of one length go together, so that nothing is padded."""
    for length, alike in groupby(sorted(range(len(lengths)), key=lambda row: -lengths[row]), lengths.__getitem__):
        while batch := list(islice(alike, max(1, _TOKENS_A_BATCH // length))):
            yield batch
