"""From roles to the matrix X."""

from collections.abc import Mapping

import numpy as np

from linlab.arrays import row_blocks
from linlab.data import limits
from linlab.data.dataset import Feature
from linlab.data.levels import UNKNOWN, level_codes
from linlab.data.table import Table
from linlab.store.record import Array


def encode(table: Table, features: Mapping[int, Feature]) -> Array:
    """X from the feature that each of some columns holds. This may overwrite the table."""
    n, columns = len(table), np.array(list(features))
    widths = np.array([len(f.indicated) if f.levels else 1 for f in features.values()])
    starts, d = np.cumsum(widths) - widths, int(widths.sum())
    limits.check_size(table.path, n, d)
    codes = {
        i: (f, level_codes(table.column(j), f.levels))
        for i, (j, f) in enumerate(features.items())
        if f.levels
    }
    finite = table.plain[columns].all()

    # If X is about the table's size, it moves up within the same memory.
    fits = not codes and d > len(table.names) / 2
    X = table.values.reshape(-1)[: n * d].reshape(n, d) if fits else np.zeros((n, d))
    numeric = np.delete(np.arange(len(columns)), list(codes))
    source, target = _as_slice(columns[numeric]), _as_slice(starts[numeric])
    for rows in row_blocks(n, len(table.names)):
        block = table.values[rows, source]
        X[rows, target] = block if finite else np.where(np.isinf(block), np.nan, block)

    for i, (feature, found) in codes.items():
        indicators, first = X[:, starts[i] : starts[i] + widths[i]], feature.indicated.start
        held = np.flatnonzero(found >= first)
        indicators[held, found[held] - first] = 1
        # With one indicator for two levels, 0 would claim that a new value is the first level.
        indicators[found < 0 if first else found == UNKNOWN] = np.nan
    return X


def binary_features(table: Table, features: Mapping[int, Feature]) -> tuple[str, ...]:
    """The numeric features that hold only 0 and 1 in some 200 rows, spread over the table."""
    rows = table.values[:: 1 + len(table) // 200]
    binary = ((rows == 0) | (rows == 1) | np.isnan(rows)).all(axis=0).tolist()
    return tuple(f.name for j, f in features.items() if binary[j] and not f.levels)


def _as_slice(indices: Array) -> Array | slice:
    """A slice if they run on without a gap, as it copies several times as fast."""
    if len(indices) and (np.diff(indices) == 1).all():
        return slice(indices[0], indices[-1] + 1)
    return indices
