"""How many rows a fit by Newton's method can afford."""

import math

import numpy as np

from linlab.learners.caps import at_most
from linlab.store.record import Array

WORK = 4e9  # multiplications in one Hessian: a tenth of a second or so


def affordable(
    X: Array, t: Array, features: int, cap: int, rng: np.random.Generator, work: float = WORK
) -> tuple[Array, Array]:
    """X and t, or a sample of at most `cap` rows, and fewer if there are very many features.

    The Hessian of n rows and m features costs nm · min(n, m). More `work` is allowed only for
    n ≥ m, where a fit computes it just a few times.
    """
    most = work / features**2
    if most < features:
        most = math.sqrt(WORK / features)
    if len(t) <= (count := max(min(cap, int(most)), 2)):
        return X, t
    rows = at_most(count, t, rng)
    return X[rows], t[rows]
