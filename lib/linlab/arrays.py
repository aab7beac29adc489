"""Small helpers for arrays of rows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from linlab.store.record import Array

CACHED_NUMBERS = 50_000  # this many numbers fit in the processor's cache


def row_blocks(rows: int, columns: int = 1, *, size: int = 0) -> Iterator[slice]:
    """Yield slices that cut `rows` rows into consecutive blocks.

    A block has `size` rows or, by default, as many rows of `columns` numbers as stay in the cache.
    """
    size = size or 1 + CACHED_NUMBERS // columns
    return (slice(start, start + size) for start in range(0, rows, size))


def spans_of(widths: Iterable[int]) -> list[slice]:
    """Return consecutive slices of these widths."""
    return [slice(*pair) for pair in pairwise(accumulate(widths, initial=0))]


def padded(rows: Sequence[Any], gap: Any) -> Array:
    """Return rows of unequal length as one table, filled out with `gap` and of its type."""
    table = np.full((len(rows), max(map(len, rows))), gap)
    for line, row in zip(table, rows, strict=True):
        line[: len(row)] = row
    return table
