"""How many rows a fit by Newton's method can afford."""

import math

import numpy as np

from linlab.resampling import at_most
from linlab.store.record import Array

WORK = 4e9  # multiplications in one Hessian: a tenth of a second or so


def affordable_rows(features: int, cap: int, work: float = WORK) -> int:
    """Return the most rows that a fit may use: `cap`, or fewer if there are very many features.

    The Hessian of n rows and m features costs nm · min(n, m). More `work` is allowed only for
    n ≥ m, where a fit computes it just a few times.
    """
    most = work / features**2
    if most < features:
        most = math.sqrt(WORK / features)
    return max(min(cap, int(most)), 2)


def affordable(
    X: Array, t: Array, features: int, cap: int, rng: np.random.Generator, work: float = WORK
) -> tuple[Array, Array]:
    """Return X and t, or a sample of them with as many rows as `affordable_rows` allows."""
    if len(t) <= (count := affordable_rows(features, cap, work)):
        return X, t
    rows = at_most(count, t, rng)
    return X[rows], t[rows]
