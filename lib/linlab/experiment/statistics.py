"""The textbook tests and intervals."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import scipy  # whose subpackages are imported on first use

LEVEL = 0.05
NORMAL_QUANTILE = NormalDist().inv_cdf(1 - LEVEL / 2)


class Estimate(NamedTuple):
    """A mean, its 95% interval, and the two-sided p-value for its being zero."""

    mean: float
    low: float
    high: float
    p: float


def t_quantile(freedom: int) -> float:
    """Return the 97.5% quantile of Student's t with so many degrees of freedom."""
    return float(scipy.special.stdtrit(freedom, 1 - LEVEL / 2))


def t_test(values: Sequence[float]) -> Estimate:
    """Student's test, which takes the values to be independent."""
    n = len(values)
    return student(float(np.mean(values)), float(np.var(values, ddof=1)) / n, n - 1)


def student(mean: float, variance: float, freedom: int) -> Estimate:
    """For a mean whose own variance is estimated with these degrees of freedom."""
    error = math.sqrt(variance)
    reach = t_quantile(freedom) * error
    p = 2 * float(scipy.special.stdtr(freedom, -abs(mean / error))) if error else float(mean == 0)
    return Estimate(mean, mean - reach, mean + reach, p)


def mcnemar(first_only: int, second_only: int, n: int) -> Estimate:
    """The exact test on one split of n rows, from the rows that only one learner got wrong.

    The interval is Clopper and Pearson's for the first's share of those, so it agrees with p.
    """
    b, c = first_only, second_only
    if not b + c:
        return Estimate(0.0, 0.0, 0.0, 1.0)
    low = float(scipy.special.betaincinv(b, c + 1, LEVEL / 2)) if b else 0.0
    high = float(scipy.special.betaincinv(b + 1, c, 1 - LEVEL / 2)) if c else 1.0
    p = min(1.0, 2 * float(scipy.special.betainc(max(b, c), min(b, c) + 1, 0.5)))
    return Estimate((b - c) / n, (2 * low - 1) * (b + c) / n, (2 * high - 1) * (b + c) / n, p)


def holm(ps: Sequence[float]) -> list[float]:
    """Adjusted p-values: all together have at most the nominal chance of any false positive."""
    adjusted, largest = [1.0] * len(ps), 0.0
    for rank, i in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        adjusted[i] = largest = min(1.0, max(largest, (len(ps) - rank) * ps[i]))
    return adjusted


def wilson(rate: float, n: float, z: float = NORMAL_QUANTILE) -> tuple[float, float]:
    """The 95% score interval for a rate seen in n independent trials."""
    z2 = z * z
    reach = math.sqrt(z2 * (rate * (1 - rate) + z2 / (4 * n)) / n)
    low, high = ((rate + z2 / (2 * n) + side * reach) / (1 + z2 / n) for side in (-1, 1))
    return max(0.0, min(low, rate)), min(1.0, max(high, rate))
