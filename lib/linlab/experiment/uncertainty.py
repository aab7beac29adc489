"""How sure a held-out score is, and a difference between two, from each test row's term.

What is estimated is the score on fresh rows, averaged over fresh training sets of the same size.
A single split has one training set, so there it is the score of the model that was trained.
"""

import math
from collections.abc import Sequence

import numpy as np

from linlab.experiment.measures import Measure, error
from linlab.experiment.splits import Splits
from linlab.experiment.statistics import Estimate, mcnemar, student, t_quantile, wilson
from linlab.experiment.variance import Layout
from linlab.store.record import Array

FEW = 15  # units
Terms = Sequence[Array]  # for each run, `measure.terms` on its test rows


class Judge:
    """Intervals and tests for one measure, on the runs of `splits` at `fractions[at]`.

    Runs whose rows leave the measure undefined are passed over; at least one must remain.
    """

    def __init__(self, splits: Splits, at: int, t: Array, measure: Measure) -> None:
        self.measure, self.layout = measure, Layout(splits, at, len(t))
        self.exact = measure.terms is error and len(splits.test) == 1 and splits.units is None
        by_terms = "per-row t" if splits.units is None else "clustered t"
        self.name = "exact McNemar" if self.exact else by_terms
        self.rows, self.units = _evidence(splits, t, measure.classes)
        self.few_cases = (
            splits.units is not None and self.units < FEW and _are_of_one_class(splits.units, t)
        )

    def interval(self, terms: Terms, as_trained: bool = False) -> tuple[float, float]:
        """The 95% interval of one learner's mean over the runs.

        It is Wilson's, for as many trials as would give the same variance, and so leans away from
        the ends of the measure's range. `as_trained` asks instead about models trained on these
        very rows, so that other training sets have no part in it. A few groups of one class each
        then count as one trial apiece, since their spread cannot be estimated from so few.
        """
        mean, variance, freedom = self._spread(np.concatenate(terms), False, as_trained)
        if self.exact:
            return wilson(mean, self.rows)
        least, most = self.measure.range
        if as_trained and self.few_cases and (least, most) == (0, 1):
            return wilson(mean, self.units)
        if math.isinf(span := most - least):
            _, low, high, _ = student(mean, variance, freedom)
            return max(low, least), min(high, most)
        rate = min(max((mean - least) / span, 0.0), 1.0)
        trials = (rate * (1 - rate) * span**2 + span / self.rows) / variance
        low, high = wilson(rate, trials, t_quantile(freedom))
        return least + span * low, least + span * high

    def difference(
        self, first: Terms, second: Terms, as_trained: bool = False, inflation: float = 1
    ) -> Estimate:
        """The first learner's mean less the second's.

        With several runs, the variance is multiplied by `inflation`.
        """
        gaps = np.concatenate(first) - np.concatenate(second)
        mean, variance, freedom = self._spread(
            gaps, True, as_trained, inflation if len(first) > 1 else 1
        )
        _, low, high, p = student(mean, variance, freedom)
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
        """The mean, its variance and their degrees of freedom, which the scarcer class limits.

        The variance allows for one more row that goes the other way: agreement is not certainty.
        """
        mean, variance, freedom = self.layout.spread(terms, paired, as_trained)
        doubt = 1 / (self.rows * self.units) if self.units > 1 else 1.0
        return mean, inflation * variance + doubt, max(round(min(freedom, self.units - 1)), 1)


def _are_of_one_class(units: Array, t: Array) -> bool:
    """Whether knowing a row's unit saves nine in ten of the errors in guessing its class."""
    positives, sizes = np.bincount(units, t), np.bincount(units)
    return bool(np.minimum(positives, sizes - positives).sum() <= 0.1 * np.bincount(t).min())


def _evidence(splits: Splits, t: Array, classes: tuple[int, ...]) -> tuple[int, int]:
    """How many tested rows, and units, a measure rests on: those of the scarcest of its classes."""
    tested = np.zeros(len(t), bool)
    for padded in splits.test:
        rows = padded[padded >= 0]
        if all(k in t[rows] for k in classes):
            tested[rows] = True
    units = np.arange(len(t)) if splits.units is None else splits.units
    counts = [np.bincount(units[tested & (t == k)]) for k in classes] or [
        np.bincount(units[tested])
    ]
    return min(int(c.sum()) for c in counts), min(int(np.count_nonzero(c)) for c in counts)
