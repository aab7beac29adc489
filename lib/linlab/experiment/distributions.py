"""Student's and the beta distribution. Importing scipy's would take longer than a job's tests."""

import math
from functools import cache
from itertools import count


def beta_below(x: float, a: float, b: float) -> float:
    """The chance that a Beta(a, b) variable is below x, by Lentz's continued fraction."""
    if not 0 < x < 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2):  # the fraction converges quickly on the other side
        return 1 - beta_below(1 - x, b, a)
    c, d, fraction = 1.0, 0.0, 1.0
    for step in count(1):
        k = step // 2
        top = -(a + k) * (a + b + k) if step % 2 else k * (b - k)
        term = top * x / ((a + step - 1) * (a + step))
        c, d = 1 + term / c, 1 / (1 + term * d)
        fraction *= c * d
        if abs(c * d - 1) < 1e-14:
            break
    return math.exp(a * math.log(x) + b * math.log1p(-x) - _log_beta(a, b)) / (a * fraction)


def beta_quantile(chance: float, a: float, b: float) -> float:
    low, high = 0.0, 1.0
    while high - low > 1e-12:
        middle = (low + high) / 2
        low, high = (middle, high) if beta_below(middle, a, b) < chance else (low, middle)
    return low


def student_tails(t: float, freedom: float) -> float:
    """The chance of a value further from 0 than t."""
    return beta_below(freedom / (freedom + t * t), freedom / 2, 0.5)


@cache
def student_reach(tails: float, freedom: int) -> float:
    """The inverse of `student_tails`. That is convex, so Newton's steps never overshoot."""
    t, step = 0.0, 1.0
    peak = math.exp(-_log_beta(freedom / 2, 0.5)) / math.sqrt(freedom)
    while step > 1e-7:
        density = peak * (1 + t * t / freedom) ** (-(freedom + 1) / 2)
        step = (student_tails(t, freedom) - tails) / (2 * density)
        t += step
    return t


def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
