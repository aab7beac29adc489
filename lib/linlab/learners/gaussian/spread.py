"""A class's mean (4.75, 4.76), and its rows less that mean, Z.

Both routes first measure from values that occur, which is exact for a constant column and
accurate under a large offset.
"""

from typing import NamedTuple

import numpy as np

from linlab.learners.numerics.lapack import routine
from linlab.learners.scaling import column_sums
from linlab.store.record import Array

BLOCK_ROWS = 1024


class Scatter(NamedTuple):
    """ZᵀZ, in place of a Z that has too many rows to be worth keeping."""

    rows: int
    square: Array


def centre(Z: Array) -> Array:
    """Take the rows' mean from them, in place, and return it."""
    first = Z[0].copy()
    Z -= first
    rest = column_sums(Z) / len(Z)
    Z -= rest
    return first + rest


def scatter(X: Array, rows: Array) -> tuple[Array, Scatter]:
    """The mean and scatter of these `rows` of X, in one pass that copies a block at a time."""
    n, d, syrk = len(rows), X.shape[1], routine("syrk", X, "blas")
    origin, total, upper = centre(X[rows[:BLOCK_ROWS]]), np.zeros(d), np.zeros((d, d), order="F")
    for i in range(0, n, BLOCK_ROWS):
        Z = X.take(rows[i : i + BLOCK_ROWS], axis=0)
        Z -= origin
        total += column_sums(Z)
        upper = syrk(1.0, Z.T, 1.0, upper, overwrite_c=True)  # adds ZᵀZ
    square = upper + np.triu(upper, 1).T - np.outer(total, total) / n
    return origin + total / n, Scatter(n, square)
