"""Cutting a long list into pieces, so that each query or transaction stays small."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
# Below the number of parameters that any SQLite allows in a query.
CHUNK_SIZE = 900


def chunks(values: Iterable[T], size: int = CHUNK_SIZE) -> Iterator[list[T]]:
    """`values` is read in full first, so the caller may change the rows that it came from."""
    listed = list(values)
    return (listed[start : start + size] for start in range(0, len(listed), size))
