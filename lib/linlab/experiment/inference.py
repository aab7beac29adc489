"""Confidence intervals and hypothesis tests. docs/statistics.md explains the methods.

`Inference` says how uncertain a held-out score is, or a difference between two, from each test
row's term of the measure. What is estimated is the score on fresh rows, averaged over fresh
training sets of the same size. A single split has one training set, so there it is the score of the
model that was trained.

The runs of a study share their rows, so they are not independent. `Overlap` allows for that in
estimating how much a mean over runs would change with a fresh data set. It uses three terms:

- A unit is what counts as independent: a row, a group or a stretch of time.
- A cell is one unit in one run's test set.
- The influence of a cell or a unit is how far its terms move the mean.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import scipy  # whose subpackages are imported on first use

from linlab.experiment.measures import Measure, error
from linlab.experiment.splitting import Splits
from linlab.resampling import class_counts
from linlab.store.record import Array

LEVEL = 0.05
NORMAL_QUANTILE = NormalDist().inv_cdf(1 - LEVEL / 2)

FEW_RETESTS = 0.1  # with fewer retests of a unit, its correlation between runs cannot be estimated

FEW = 15  # the spread between fewer units than this cannot be estimated
Terms = Sequence[Array]  # for each run, `measure.terms` on its test rows


# --------------------------------------------------------------------------------------------------
# Textbook tests and intervals
# --------------------------------------------------------------------------------------------------


class Estimate(NamedTuple):
    """A mean, its 95% interval, and the two-sided p-value for its being zero."""

    mean: float
    low: float
    high: float
    p: float


def t_quantile(dof: int) -> float:
    """Return the 97.5% quantile of Student's t with `dof` degrees of freedom."""
    return float(scipy.special.stdtrit(dof, 1 - LEVEL / 2))


def t_test(values: Sequence[float]) -> Estimate:
    """Return Student's t-test of the values' mean, which takes them to be independent."""
    n = len(values)
    return t_estimate(float(np.mean(values)), float(np.var(values, ddof=1)) / n, n - 1)


def t_estimate(mean: float, variance: float, dof: int) -> Estimate:
    """Return the t interval and p-value of a mean whose `variance` has `dof` degrees of freedom."""
    standard_error = math.sqrt(variance)
    margin = t_quantile(dof) * standard_error
    p = (
        2 * float(scipy.special.stdtr(dof, -abs(mean / standard_error)))
        if standard_error
        else float(mean == 0)
    )
    return Estimate(mean, mean - margin, mean + margin, p)


def mcnemar(first_only: int, second_only: int, n: int) -> Estimate:
    """Return McNemar's exact test of the difference between two error rates on the same n rows.

    `first_only` and `second_only` count the rows that only that learner got wrong. The interval is
    Clopper and Pearson's for the first learner's share of those rows, so it agrees with p.
    """
    b, c = first_only, second_only
    if not b + c:
        return Estimate(0.0, 0.0, 0.0, 1.0)
    low = float(scipy.special.betaincinv(b, c + 1, LEVEL / 2)) if b else 0.0
    high = float(scipy.special.betaincinv(b + 1, c, 1 - LEVEL / 2)) if c else 1.0
    p = min(1.0, 2 * float(scipy.special.betainc(max(b, c), min(b, c) + 1, 0.5)))
    return Estimate((b - c) / n, (2 * low - 1) * (b + c) / n, (2 * high - 1) * (b + c) / n, p)


def holm(ps: Sequence[float]) -> list[float]:
    """Return the p-values adjusted by Holm's method.

    All together, they then have at most the nominal chance of any false positive.
    """
    adjusted, largest = [1.0] * len(ps), 0.0
    for rank, i in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        adjusted[i] = largest = min(1.0, max(largest, (len(ps) - rank) * ps[i]))
    return adjusted


def wilson(rate: float, n: float, z: float = NORMAL_QUANTILE) -> tuple[float, float]:
    """Return Wilson's score interval, by default at 95%, for a rate in n independent trials."""
    z2 = z * z
    margin = math.sqrt(z2 * (rate * (1 - rate) + z2 / (4 * n)) / n)
    low, high = ((rate + z2 / (2 * n) + side * margin) / (1 + z2 / n) for side in (-1, 1))
    return max(0.0, min(low, rate)), min(1.0, max(high, rate))


# --------------------------------------------------------------------------------------------------
# Intervals and tests for held-out scores
# --------------------------------------------------------------------------------------------------


class Inference:
    """Intervals and tests for one measure, on the runs of `splits` at `fractions[at]`.

    Runs whose rows leave the measure undefined are passed over; at least one must remain.
    """

    def __init__(self, splits: Splits, at: int, t: Array, measure: Measure) -> None:
        self.measure, self.overlap = measure, Overlap(splits, at, len(t))
        self.exact = measure.terms is error and len(splits.test) == 1 and splits.units is None
        by_terms = "per-row t" if splits.units is None else "clustered t"
        self.name = "exact McNemar" if self.exact else by_terms
        self.rows, self.units = _sample_sizes(splits, t, measure.classes)
        self.few_cases = (
            splits.units is not None and self.units < FEW and _are_of_one_class(splits.units, t)
        )

    def interval(self, terms: Terms, as_trained: bool = False) -> tuple[float, float]:
        """Return the 95% confidence interval of one learner's mean over the runs.

        It is Wilson's, for as many trials as would give the same variance, and so leans away from
        the ends of the measure's range. `as_trained` asks instead about models trained on these
        very rows, so that other training sets have no part in it. A few groups of one class each
        then count as one trial apiece, since their spread cannot be estimated from so few.
        """
        mean, variance, dof = self._spread(np.concatenate(terms), False, as_trained)
        if self.exact:
            return wilson(mean, self.rows)
        least, most = self.measure.range
        if as_trained and self.few_cases and (least, most) == (0, 1):
            return wilson(mean, self.units)
        if math.isinf(span := most - least):
            _, low, high, _ = t_estimate(mean, variance, dof)
            return max(low, least), min(high, most)
        rate = min(max((mean - least) / span, 0.0), 1.0)
        trials = (rate * (1 - rate) * span**2 + span / self.rows) / variance
        low, high = wilson(rate, trials, t_quantile(dof))
        return least + span * low, least + span * high

    def difference(
        self, first: Terms, second: Terms, as_trained: bool = False, inflation: float = 1
    ) -> Estimate:
        """Return the first learner's mean less the second's, with its interval and p-value.

        `as_trained` is as in `interval`. With several runs, the variance is multiplied by
        `inflation`.
        """
        gaps = np.concatenate(first) - np.concatenate(second)
        mean, variance, dof = self._spread(
            gaps, True, as_trained, inflation if len(first) > 1 else 1
        )
        _, low, high, p = t_estimate(mean, variance, dof)
        if self.exact:
            # McNemar's interval takes the number of disagreements as given. Its end nearer to 0
            # agrees with p; the other must allow for more of them.
            _, lower, upper, p = mcnemar(int(np.sum(gaps > 0)), int(np.sum(gaps < 0)), len(gaps))
            low = lower if mean > 0 else min(low, lower)
            high = upper if mean < 0 else max(high, upper)
        span = self.measure.range[1] - self.measure.range[0]
        return Estimate(mean, max(low, -span), min(high, span), p)

    def _spread(
        self, terms: Array, paired: bool, as_trained: bool, inflation: float = 1
    ) -> tuple[float, float, int]:
        """Return the mean, its variance and the degrees of freedom, which the rarer class limits.

        The variance allows for one more row that goes the other way, so that it is not zero even
        when all the terms agree.
        """
        mean, variance, dof = self.overlap.spread(terms, paired, as_trained)
        extra_variance = 1 / (self.rows * self.units) if self.units > 1 else 1.0
        return mean, inflation * variance + extra_variance, max(round(min(dof, self.units - 1)), 1)


def _are_of_one_class(units: Array, t: Array) -> bool:
    """Say whether knowing a row's unit saves nine in ten of the errors in guessing its class."""
    errors = len(t) - class_counts(units, t).max(axis=1).sum()
    return bool(errors <= 0.1 * (len(t) - np.bincount(t).max()))


def _sample_sizes(splits: Splits, t: Array, classes: tuple[int, ...]) -> tuple[int, int]:
    """Return how many tested rows, and how many units, a measure rests on.

    If it averages some `classes` separately, these are the counts of the rarest of them.
    """
    tested = np.zeros(len(t), bool)
    for padded in splits.test:
        rows = padded[padded >= 0]
        if len(classes) > 2 or all(k in t[rows] for k in classes):
            tested[rows] = True
    units = np.arange(len(t)) if splits.units is None else splits.units
    counts = [np.bincount(units[tested & (t == k)]) for k in classes] or [
        np.bincount(units[tested])
    ]
    counts = [c for c in counts if len(c)] or counts
    return min(int(c.sum()) for c in counts), min(int(np.count_nonzero(c)) for c in counts)


# --------------------------------------------------------------------------------------------------
# The variance of a mean over overlapping runs
# --------------------------------------------------------------------------------------------------


class MeanVariance(NamedTuple):
    """A mean over runs, with its estimated sampling variance."""

    mean: float
    variance: float  # of the mean
    dof: float  # the variance's degrees of freedom


class Overlap:
    """How the runs of `splits` at `fractions[at]` share the n rows."""

    def __init__(self, splits: Splits, at: int, n: int) -> None:
        tests = [rows[rows >= 0] for rows in splits.test]
        self.lengths = np.array([len(rows) for rows in tests])
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.cells: Array | None = None  # of each term, unless each is a cell of its own
        self.units = np.concatenate(tests, dtype=np.intp)  # of each cell
        if splits.units is not None:
            self.cells, self.units = _cells(splits.units, tests)
        by_cell, by_unit = self._sum_by_cell_and_unit(np.repeat(1 / self.lengths, self.lengths))
        self.count = int(np.count_nonzero(by_unit))
        self.retests = float(by_unit @ by_unit / (by_cell @ by_cell)) - 1  # of a typical cell

        uses, sizes = np.zeros(n), splits.sizes[:, at]
        for rows, size in zip(splits.train, sizes, strict=True):
            uses[rows[:size]] += 1
        self.size = float(sizes.mean())
        # The share of one run's training rows that another has too.
        self.overlap = float(uses @ (uses - 1) / (max(len(sizes) - 1, 1) * sizes.sum()))

    def spread(self, terms: Array, paired: bool, as_trained: bool = False) -> MeanVariance:
        """Return the mean over the runs and its variance, from all the runs' terms end to end.

        The variance is V + w·max(T, u·σ²/m). V comes from the test units. T is the variance between
        training sets that the runs show, and u·σ²/m allows for what they hide by sharing their
        rows. Here σ² is the variance of one term, u is `_unstable_share`, m is the training size,
        and the weight w rises from 1/runs to 1 with the training sets' overlap.

        Unless the terms are `paired` differences, T and u·σ²/m are added, as a row that is hard to
        classify also harms training. Models `as_trained` on these very rows have V alone.
        """
        values = np.add.reduceat(terms, self.starts) / self.lengths
        values = values[~np.isnan(values)]
        runs, mean = len(values), float(values.mean())
        influences = (terms - mean) / np.repeat(runs * self.lengths, self.lengths)
        influences[np.isnan(influences)] = 0
        by_cell, by_unit = self._sum_by_cell_and_unit(influences)
        bessel = self.count / max(self.count - 1, 1)
        squares, cell_variance = bessel * by_unit**2, bessel * float(by_cell @ by_cell)
        test_variance, dof = float(squares.sum()), self._satterthwaite_dof(squares)
        if runs == 1 or as_trained or not cell_variance:
            return MeanVariance(mean, test_variance, dof)

        run_variance = runs * cell_variance  # of one run's value, from its test units
        covariance = (test_variance - cell_variance) * runs / (runs - 1)  # of two runs' values
        between = max(float(values.var(ddof=1)) - (run_variance - covariance), 0)
        unstable = self._unstable_share(test_variance / cell_variance)
        hidden = unstable * run_variance * float(self.lengths.mean()) / self.size
        weight = self.overlap + (1 - self.overlap) / runs
        variance = test_variance + weight * (max(between, hidden) if paired else between + hidden)
        share = weight * between / variance if variance else 0.0  # known only from the runs
        return MeanVariance(mean, variance, 1 / ((1 - share) ** 2 / dof + share**2 / (runs - 1)))

    def _sum_by_cell_and_unit(self, influences: Array) -> tuple[Array, Array]:
        by_cell = influences if self.cells is None else np.bincount(self.cells, influences)
        return by_cell, np.bincount(self.units, by_cell)

    def _satterthwaite_dof(self, squares: Array) -> float:
        """Return Satterthwaite's degrees of freedom for a sum of squares.

        They are few if a few units make up most of the sum.
        """
        total, most = float(squares.sum()), max(self.count - 1, 1)
        scatter = float(squares @ squares) - total**2 / self.count
        return 2 * total**2 / scatter if most * scatter > 2 * total**2 else most

    def _unstable_share(self, gain: float) -> float:
        """Return the share of a term's variance that would change with wholly new training rows.

        `gain` is the ratio of the units' squared influences to their cells'. Where the runs
        cannot tell, as with folds, which test each unit once, the share is taken to be all.
        """
        if self.retests < FEW_RETESTS:
            return 1.0
        correlation = min((gain - 1) / self.retests, 1.0)  # of one unit's terms in two runs
        return (1 - correlation) / (1 - self.overlap) if correlation > self.overlap else 1.0


def _cells(units: Array, tests: list[Array]) -> tuple[Array, Array]:
    """Return the cell of each term, and the unit of each cell."""
    cells, owners, count = [], [], 0
    for rows in tests:
        present, cell = np.unique(units[rows], return_inverse=True)
        cells.append(count + cell)
        owners.append(present)
        count += len(present)
    return np.concatenate(cells), np.concatenate(owners)
