"""A sum of decision trees as plain arrays, which need no other library to open or to score.

Rows are scored by the method of Lucchese and others (QuickScorer, 2015), which suits numpy. A
tree's leaves are the bits of one integer, from left to right. Each split at which a row would go
right rules out the leaves on its left, and the row ends in the first leaf that remains.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linlab.arrays import row_blocks
from linlab.errors import LinlabError
from linlab.learners.base import Model
from linlab.store.record import Array

MOST_LEAVES = 64
TREES_AT_ONCE, ROWS_AT_ONCE = 128, 256  # whose bits stay in the processor's cache
ALL_LEAVES = np.uint64(2**64 - 1)


class ColumnSplits(NamedTuple):
    """The splits of several trees on one column, as a table of the leaves that a value allows.

    `allowed` has a column for each tree. Its row i is for a value above exactly i of the sorted
    `thresholds`, and its last row for an unknown value.
    """

    column: int
    thresholds: Array
    allowed: Array


@dataclass(frozen=True, eq=False)
class Ensemble(Model):
    """a = Σₖ fₖ(x), where fₖ is a decision tree. Each array has a row for each tree.

    A split sends a row left if its value in `columns` is at most `thresholds`, or is unknown and
    `unknown_left` is set. The leaves on its left are those from `first` up to but not including
    `middle`. A tree with fewer splits than others is padded with the column −1.
    """

    columns: Array
    thresholds: Array
    unknown_left: Array
    first: Array
    middle: Array
    leaves: Array  # their values, from left to right
    scores: int = 1  # for each row; with more than two classes, the trees take turns at them

    def __post_init__(self) -> None:
        shape = (len(self.leaves), self.leaves.shape[-1] - 1)
        splits = (self.columns, self.thresholds, self.unknown_left, self.first, self.middle)
        if not (
            all(array.shape == shape for array in splits)
            and self.leaves.shape[-1] <= MOST_LEAVES
            and all(array.dtype.kind == "i" for array in (self.columns, self.first, self.middle))
            and ((self.first >= 0) & (self.first <= self.middle) & (self.middle <= shape[1])).all()
            and self.scores >= 1
            and len(self.leaves) % self.scores == 0
            and np.isfinite(self.leaves).all()
            and not np.isnan(self.thresholds).any()
        ):
            raise LinlabError("the model's trees are damaged; save it again")

    @property
    def probabilistic(self) -> bool:
        return True

    def decision_function(self, X: Array) -> Array:
        if self.columns.max(initial=-1) >= X.shape[1]:
            raise LinlabError("the model's trees are damaged; save it again")
        total, by_column = np.zeros((len(X), self.scores)), X.T.copy()
        for leaves, tables in self._tables:
            places = [
                np.where(np.isnan(x := by_column[column]), -1, thresholds.searchsorted(x))
                for column, thresholds, _ in tables
            ]
            offsets = np.arange(len(leaves)) * leaves.shape[1] - 1
            for rows in row_blocks(len(X), size=ROWS_AT_ONCE):
                bits = np.full((len(total[rows]), len(leaves)), ALL_LEAVES)
                for table, place in zip(tables, places, strict=True):
                    bits &= table.allowed.take(place[rows], axis=0)
                lowest = np.bitwise_count(bits ^ (bits - 1))  # the first leaf, counted from 1
                values = leaves.take(lowest + offsets).reshape(len(bits), -1, self.scores)
                total[rows] += np.einsum("ijk->ik", values)
        return total if self.scores > 1 else total[:, 0]

    @cached_property
    def _tables(self) -> list[tuple[Array, list[ColumnSplits]]]:
        """For each block of trees, the values of its leaves and its splits on each column."""
        return [
            (
                self.leaves[block],
                [self._splits_on(j, block) for j in np.unique(self.columns[block]) if j >= 0],
            )
            for block in row_blocks(
                len(self.leaves), size=TREES_AT_ONCE // self.scores * self.scores
            )
        ]

    def _splits_on(self, column: int, block: slice) -> ColumnSplits:
        own = self.columns[block] == column
        tree = np.nonzero(own)[0]
        first, middle = (ends[block][own].astype(np.uint64) for ends in (self.first, self.middle))
        keeps = ~((1 << middle) - (1 << first))
        thresholds, place = np.unique(self.thresholds[block][own], return_inverse=True)
        allowed = np.full((len(thresholds) + 2, len(own)), ALL_LEAVES)
        np.bitwise_and.at(allowed, (place + 1, tree), keeps)
        np.bitwise_and.accumulate(allowed[:-1], out=allowed[:-1])
        right = ~self.unknown_left[block][own].astype(bool)
        np.bitwise_and.at(allowed[-1], tree[right], keeps[right])
        return ColumnSplits(column, thresholds, allowed)
