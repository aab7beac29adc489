"""Each value's place among its column's training values, as a line through a few knots."""

from typing import NamedTuple

import numpy as np

from linlab.store.record import Array

KNOTS = 48


class Ranks(NamedTuple):
    """A row for each column of X: some of its values in order, and their ranks from 0 to 1."""

    knots: Array
    levels: Array
    distinct: Array  # how many values each column has


def ranks(X: Array) -> Ranks:
    """The mean of a value's rank among the rows and its rank among the distinct values.

    By rows alone, a column that is mostly 0 would have all its other values crowded at one end.
    The knots lie closer together in the tails, where the values lie further apart.
    """
    ordered, (n, d) = np.sort(np.ascontiguousarray(X.T)), X.shape
    dense = np.zeros((d, n), np.int64)
    np.cumsum(ordered[:, 1:] > ordered[:, :-1], axis=1, out=dense[:, 1:])
    top, column = np.maximum(dense[:, -1:], 1), np.arange(d)[:, None]
    # Each column is offset beyond the last, so that one search serves them all.
    place = (np.arange(n) / (n - 1) + dense / top) / 2 + 2 * column
    even = np.linspace(0, 1, min(KNOTS, 2 * n))
    wanted = (even + np.sin(even * np.pi / 2) ** 2) / 2 + 2 * column
    at = np.minimum(place.ravel().searchsorted(wanted), n * column + n - 1)
    own, runs = dense.ravel()[at], (dense + n * column).ravel()
    middle = runs.searchsorted(runs[at]) + runs.searchsorted(runs[at], "right")
    middle -= middle[:, :1]
    levels = (middle / np.maximum(middle[:, -1:], 1) + own / top) / 2
    return Ranks(ordered.ravel()[at], levels, dense[:, -1] + 1)


def along(X: Array, knots: Array, heights: Array) -> Array:
    """d × n: each column on its own line through (knots, heights), level beyond the ends."""
    return np.array([np.interp(*line) for line in zip(X.T, knots, heights, strict=True)])
