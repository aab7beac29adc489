"""A class's mean (4.75, 4.76), and its rows less that mean, Z.

Where it matters, both routes first measure from values that occur, which is exact for a constant
column and accurate under a large offset.
"""

from typing import NamedTuple

import numpy as np

from linlab.arrays import row_blocks
from linlab.learners.numerics.gram import BLOCK_ROWS
from linlab.store.record import Array

GLANCE = 256  # rows, for a first idea of the mean and the spread
NEAR = 10  # standard deviations; with every mean this near 0, measuring from 0 costs two digits


class Scatter(NamedTuple):
    """ZᵀZ, in place of a Z that has too many rows to be worth keeping."""

    rows: int
    square: Array


def centre(Z: Array) -> Array:
    """Take the rows' mean from them, in place, and return it."""
    first = Z[0].copy()
    Z -= first
    rest = Z.mean(axis=0)
    Z -= rest
    return first + rest


def scatter(X: Array, rows: Array) -> tuple[Array, Scatter]:
    """The mean and scatter of these `rows` of X, in one pass that copies a block at a time."""
    (n, d), first = (len(rows), X.shape[1]), X[rows[:GLANCE]]
    origin, total, square = centre(first), np.zeros(d), np.zeros((d, d))
    if not (is_far := (np.abs(origin) > NEAR * first.std(axis=0)).any()):
        origin[:] = 0
    for block in row_blocks(n, size=BLOCK_ROWS):
        Z = X.take(rows[block], axis=0)
        if is_far:
            Z -= origin
        total += np.ones(len(Z)) @ Z
        square += Z.T.dot(Z)
    return origin + total / n, Scatter(n, square - np.outer(total, total) / n)
