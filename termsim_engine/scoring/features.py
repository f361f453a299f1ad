"""An answer's stored features, with which learning and grouping need no language resource."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import msgspec
import numpy as np
from numpy.typing import NDArray

from termsim_engine.text.reading import Role, Word

Vectors = NDArray[np.float32]

_MOST_CLAIMS = 120


class Features(msgspec.Struct, array_like=True, frozen=True):
    """`credits` is a byte for each part of the rubric. `claims` pairs what is spoken of with what is said of it.

    `estimated` is the share of the rubric where the answer's own words had to be weighed, no rule deciding.
    `by_words` and `by_entailment` are the shares of the maximum that those sources gave, where a later one followed.
    `indecision` runs from 0, where each clause was plainly stated or plainly not, to 1.
    """

    vector: bytes = b""
    credits: bytes = b""
    claims: bytes = b""
    estimated: float = 0
    by_words: float | None = None
    by_entailment: float | None = None
    indecision: float = 0


_DECODER = msgspec.msgpack.Decoder(Features)


def pack(
    vector: Vectors,
    credits: Sequence[float],
    words: Sequence[Word],
    estimated: float,
    by_words: float | None = None,
    indecision: float = 0,
) -> bytes:
    scaled = np.rint(vector * (127 / (np.abs(vector).max(initial=0) or 1))).astype(np.int8)
    earned = bytes(round(255 * credit) for credit in credits)
    claims = _claims(words).tobytes()
    features = Features(
        scaled.tobytes(), earned, claims, round(estimated, 2), by_words, indecision=round(indecision, 2)
    )
    return msgspec.msgpack.encode(features)


def unpack(features: bytes) -> Features:
    return _DECODER.decode(features) if features else Features()


def stack(rows: Sequence[bytes], dtype: type[np.integer]) -> Vectors:
    """A matrix of the rows, the short ones filled with zeros."""
    width = max(map(len, rows), default=0)
    joined = b"".join(row.ljust(width, b"\0") for row in rows)
    return np.frombuffer(joined, dtype).reshape(len(rows), width).astype(np.float32)


def unit(vectors: Vectors) -> Vectors:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-6))


def claims_of(features: Features) -> list[list[int]]:
    return np.frombuffer(features.claims, "<u4").reshape(-1, 2).tolist()


def _claims(words: Sequence[Word]) -> NDArray[np.uint32]:
    """Hashes of each subject with its negations and numbers, to find answers that disagree about one subject.

    A subject is a clause without its negators and numbers, or the whole answer without them.
    """
    said: dict[str, list[str]] = defaultdict(list)
    clauses = [list(clause) for _, clause in groupby(words, key=lambda word: word.clause)]
    said["all " + _subject(words)].append(_stance(words))
    quantities = sorted({word.key for word in words if word.quantity})
    if quantities and len(words) <= 6:
        said["a bare value"] = quantities
    for clause in clauses:
        if subject := _subject(clause):
            said[subject].append(_stance(clause))
    hashed = [(_hash(subject), _hash(" ".join(sorted(set(stances))))) for subject, stances in said.items()]
    return np.array(hashed[:_MOST_CLAIMS], "<u4")


def _subject(words: Sequence[Word]) -> str:
    return "".join(word.key for word in words if word.role is Role.CONTENT)


def _stance(words: Sequence[Word]) -> str:
    return "".join(word.key if word.quantity else "!" for word in words if word.role in (Role.QUANTITY, Role.NEGATOR))


def _hash(text: str) -> int:
    return zlib.crc32(text.encode())
