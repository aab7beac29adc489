"""How much a mean over runs would change with a fresh data set. docs/statistics.md explains it.

A unit is what counts as independent: a row, a group or a stretch of time. A cell is one unit in one
run's test set. Its pull is how far its terms move the mean.
"""

from typing import NamedTuple

import numpy as np

from linlab.experiment.splits import Splits
from linlab.store.record import Array

FEW_RETESTS = 0.1  # with fewer further tests of a unit, its steadiness cannot be seen


class Spread(NamedTuple):
    mean: float
    variance: float  # of the mean
    freedom: float  # degrees, of the variance


class Layout:
    """How the runs of `splits` at `fractions[at]` share the n rows."""

    def __init__(self, splits: Splits, at: int, n: int) -> None:
        tests = [rows[rows >= 0] for rows in splits.test]
        self.lengths = np.array([len(rows) for rows in tests])
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.cells: Array | None = None  # of each term, unless each is a cell of its own
        self.units = np.concatenate(tests, dtype=np.intp)  # of each cell
        if splits.units is not None:
            self.cells, self.units = _cells(splits.units, tests)
        by_cell, by_unit = self._gather(np.repeat(1 / self.lengths, self.lengths))
        self.count = int(np.count_nonzero(by_unit))
        self.retests = float(by_unit @ by_unit / (by_cell @ by_cell)) - 1  # of a typical cell

        uses, sizes = np.zeros(n), splits.sizes[:, at]
        for rows, size in zip(splits.train, sizes, strict=True):
            uses[rows[:size]] += 1
        self.size = float(sizes.mean())
        # The share of one run's training rows that another has too.
        self.overlap = float(uses @ (uses - 1) / (max(len(sizes) - 1, 1) * sizes.sum()))

    def spread(self, terms: Array, paired: bool, as_trained: bool = False) -> Spread:
        """From all the runs' terms, end to end: V + w·max(T, u·σ²/m).

        V comes from the test units. T is the variance between training sets that the runs show,
        and u·σ²/m allows for what they hide by sharing their rows. Unless the terms are `paired`
        differences the two are added, as a row that is hard to classify also harms training.

        Models `as_trained` on these very rows have V alone.
        """
        values = np.add.reduceat(terms, self.starts) / self.lengths
        values = values[~np.isnan(values)]
        runs, mean = len(values), float(values.mean())
        pulls = (terms - mean) / np.repeat(runs * self.lengths, self.lengths)
        pulls[np.isnan(pulls)] = 0
        by_cell, by_unit = self._gather(pulls)
        bessel = self.count / max(self.count - 1, 1)
        squares, alone = bessel * by_unit**2, bessel * float(by_cell @ by_cell)
        testing, freedom = float(squares.sum()), self._freedom(squares)
        if runs == 1 or as_trained or not alone:
            return Spread(mean, testing, freedom)

        noise = runs * alone  # the variance of one run's value, from its test units
        common = (testing - alone) * runs / (runs - 1)  # how much of it two runs have in common
        between = max(float(values.var(ddof=1)) - (noise - common), 0)
        hidden = self._unsteady(testing / alone) * noise * float(self.lengths.mean()) / self.size
        weight = self.overlap + (1 - self.overlap) / runs
        variance = testing + weight * (max(between, hidden) if paired else between + hidden)
        share = weight * between / variance if variance else 0.0  # known only from the runs
        return Spread(mean, variance, 1 / ((1 - share) ** 2 / freedom + share**2 / (runs - 1)))

    def _gather(self, pulls: Array) -> tuple[Array, Array]:
        by_cell = pulls if self.cells is None else np.bincount(self.cells, pulls)
        return by_cell, np.bincount(self.units, by_cell)

    def _freedom(self, squares: Array) -> float:
        """Satterthwaite's degrees for a sum of squares: few, if a few units make up most of it."""
        total, most = float(squares.sum()), max(self.count - 1, 1)
        scatter = float(squares @ squares) - total**2 / self.count
        return 2 * total**2 / scatter if most * scatter > 2 * total**2 else most

    def _unsteady(self, gain: float) -> float:
        """The share of a term's variance that would change with wholly new training rows.

        `gain` is how much larger the units' squared pulls are than their cells'. Where the runs
        cannot tell, as with folds, which test each unit once, the share is taken to be all.
        """
        if self.retests < FEW_RETESTS:
            return 1.0
        correlation = min((gain - 1) / self.retests, 1.0)  # of one unit's terms in two runs
        return (1 - correlation) / (1 - self.overlap) if correlation > self.overlap else 1.0


def _cells(units: Array, tests: list[Array]) -> tuple[Array, Array]:
    """The cell of each term, and the unit of each cell."""
    cells, owners, count = [], [], 0
    for rows in tests:
        present, cell = np.unique(units[rows], return_inverse=True)
        cells.append(count + cell)
        owners.append(present)
        count += len(present)
    return np.concatenate(cells), np.concatenate(owners)
