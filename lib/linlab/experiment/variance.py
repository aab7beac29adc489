"""How much a mean over runs would change with a fresh data set. docs/statistics.md derives it.

A unit is what counts as independent: a row, a group or a stretch of time. A cell is one unit in one
run's test set, and its pull is how far its terms move the mean.
"""

from typing import NamedTuple

import numpy as np

from linlab.experiment.splits import Splits
from linlab.store.record import Array


class Spread(NamedTuple):
    mean: float
    variance: float  # of the mean
    freedom: int


class Layout:
    """How the runs of `splits` at `fractions[at]` share their rows."""

    def __init__(self, splits: Splits, at: int, n: int) -> None:
        tests = [row[row >= 0] for row in splits.test]
        self.lengths = np.array([len(rows) for rows in tests])
        self.starts = np.cumsum(self.lengths) - self.lengths
        weights = np.repeat(1 / self.lengths, self.lengths)
        self.cells: Array | None = None  # of each term, unless each is a cell of its own
        self.units = np.concatenate(tests, dtype=np.intp)  # of each cell
        tested = np.bincount(self.units, weights, n)
        self.tested = np.flatnonzero(tested)
        if splits.units is not None:
            self.cells, self.units = _cells(splits.units, tests)
            weights = np.bincount(self.cells, weights)
        totals = np.bincount(self.units, weights)
        self.count = int(np.count_nonzero(totals))
        self.retests = float(totals @ totals / (weights @ weights)) - 1

        trained = np.zeros(n)
        for rows, size in zip(splits.train, splits.sizes[:, at], strict=True):
            trained[rows[:size]] += 1
        pairs = max(len(tests) * (len(tests) - 1), 1)
        self.size = float(splits.sizes[:, at].mean())
        self.shared = float(trained @ (trained - 1)) / (pairs * self.size)
        self.swapped = float(trained @ tested) / pairs

    def parts(self, terms: Array) -> tuple[float, int, float, float, float, float]:
        values = np.add.reduceat(terms, self.starts) / self.lengths
        defined = ~np.isnan(values)
        runs, mean = int(defined.sum()), float(values[defined].mean())
        pulls = (terms - mean) * np.repeat(1 / (runs * self.lengths), self.lengths)
        if runs < len(values):
            pulls = np.nan_to_num(pulls)
        if self.cells is not None:
            pulls = np.bincount(self.cells, pulls)
        squares = np.bincount(self.units, pulls) ** 2
        between = float(values[defined].var(ddof=1)) if runs > 1 else 0.0
        return (
            mean,
            runs,
            float(squares.sum()),
            float(squares @ squares),
            float(pulls @ pulls),
            between,
        )

    def spread(self, terms: Array) -> Spread:
        mean, runs, V, Q, W, between = self.parts(terms)
        G = max(self.count, 2)
        freedom = min(G - 1, 2 * V * V / max(Q - V * V / G, 1e-300)) if V else G - 1
        V, W = V * G / (G - 1), W * G / (G - 1)
        if runs == 1 or not W:
            return Spread(mean, V, max(int(freedom), 1))
        row = W * runs * self.lengths.mean()
        steady = np.clip((V / W - 1) / self.retests, 0, 1) if self.retests > 0.1 else 0
        apart = max(1 - self.shared, 1e-9)
        swap = min(1, (1 - steady) / apart) * row * self.swapped**2 / self.size * (1 - 1 / runs)
        T = max(between - runs * W + (V - W) * runs / (runs - 1), 0)
        train = self.shared * min(T / apart, row / self.size)
        total = V + swap + train + T / runs
        freedom = total**2 / ((V + swap + train) ** 2 / freedom + (T / runs) ** 2 / (runs - 1))
        return Spread(mean, float(total), max(int(min(freedom, G - 1)), 1))


def _cells(units: Array, tests: list[Array]) -> tuple[Array, Array]:
    """The cell of each term, and the unit of each cell."""
    cells, owners, count = [], [], 0
    for rows in tests:
        present, cell = np.unique(units[rows], return_inverse=True)
        cells.append(count + cell)
        owners.append(present)
        count += len(present)
    return np.concatenate(cells), np.concatenate(owners)
