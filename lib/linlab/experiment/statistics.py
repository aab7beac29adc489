"""Intervals and tests that allow for the overlap between resampled splits."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

LEVEL = 0.05


class Estimate(NamedTuple):
    """A mean, its 95% interval, and the two-sided p-value for its being zero."""

    mean: float
    low: float
    high: float
    p: float


def t_test(values: Sequence[float], overlap: float = 0.0) -> Estimate:
    """Student's test over J runs, the mean's variance taken as (1/J + overlap)·s².

    Nadeau and Bengio (2003) set `overlap` to test rows / other rows; 0 gives the plain test.
    """
    runs, mean = len(values), float(np.mean(values))
    error = math.sqrt((1 / runs + overlap) * np.var(values, ddof=1))
    reach = float(special.stdtrit(runs - 1, 1 - LEVEL / 2)) * error
    p = 2 * special.stdtr(runs - 1, -abs(mean) / error) if error else mean == 0
    return Estimate(mean, mean - reach, mean + reach, float(p))


def mcnemar(first_only: int, second_only: int, n: int) -> Estimate:
    """The exact test on one split of n rows, from the rows that only one learner got wrong.

    The interval is Clopper and Pearson's for the first's share of those, so it agrees with p.
    """
    b, c = first_only, second_only
    if not b + c:
        return Estimate(0.0, 0.0, 0.0, 1.0)
    low = special.betaincinv(b, c + 1, LEVEL / 2) if b else 0.0
    high = special.betaincinv(b + 1, c, 1 - LEVEL / 2) if c else 1.0
    p = min(1.0, 2 * float(special.bdtr(min(b, c), b + c, 0.5)))
    return Estimate((b - c) / n, (2 * low - 1) * (b + c) / n, (2 * high - 1) * (b + c) / n, p)


def holm(ps: Sequence[float]) -> list[float]:
    """Adjusted p-values: all together have at most the nominal chance of any false positive."""
    adjusted, largest = [1.0] * len(ps), 0.0
    for rank, i in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        adjusted[i] = largest = min(1.0, max(largest, (len(ps) - rank) * ps[i]))
    return adjusted


def wilson(rate: float, n: int) -> tuple[float, float]:
    """The 95% score interval for a rate seen in n independent trials."""
    z2 = float(special.ndtri(1 - LEVEL / 2)) ** 2
    reach = math.sqrt(z2 * (rate * (1 - rate) + z2 / (4 * n)) / n)
    low, high = ((rate + z2 / (2 * n) + side * reach) / (1 + z2 / n) for side in (-1, 1))
    return max(0.0, min(low, rate)), min(1.0, max(high, rate))


def error_interval(errors: Sequence[float], n_test: int, n_pool: int) -> tuple[float, float]:
    """For a mean error: the corrected t interval, but never narrower than Wilson's on all rows.

    Runs that happen to agree, as when none makes a mistake, would otherwise claim certainty.
    """
    if len(errors) == 1:
        return wilson(errors[0], n_test)
    mean, low, high, _ = t_test(errors, n_test / n_pool)
    least_low, least_high = wilson(mean, n_test + n_pool)
    return max(0.0, min(low, least_low)), min(1.0, max(high, least_high))
