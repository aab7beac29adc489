"""The support vector machine's dual quadratic programme, solved a working set at a time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linlab.store.record import Array

WORKING_SET = 128  # rows
CACHE_BYTES = 400_000_000

Kernel = Callable[[Array], Array]  # row numbers ↦ those rows of the n × n kernel matrix


class Dual(NamedTuple):
    beta: Array
    bias: float
    objective: float
    iterations: int
    converged: bool


class Cache:
    """Rows of the kernel matrix, computed on first use. The longest unused make way for them."""

    def __init__(self, kernel: Kernel, n: int) -> None:
        none = kernel(np.arange(0))  # no rows, but of the kernel's precision
        size = min(n, max(CACHE_BYTES // (none.itemsize * n), WORKING_SET))
        self.kernel, self.K = kernel, np.empty((size, n), none.dtype)
        self.slot = np.full(n, -1)  # where each row was last put
        self.holder, self.used = np.full(size, -1), np.zeros(size, dtype=int)

    def slots(self, rows: Array) -> Array:
        """Where in `K` these rows now are."""
        present, time = self.holder[self.slot[rows]] == rows, self.used.max() + 1
        self.used[self.slot[rows[present]]] = time
        if len(missing := rows[~present]):
            free = np.argsort(self.used, kind="stable")[: len(missing)]
            self.K[free], self.holder[free], self.used[free] = self.kernel(missing), missing, time
            self.slot[missing] = free
        return self.slot[rows]


def solve_dual(kernel: Kernel, y: Array, C: float, tolerance: float, max_iterations: int) -> Dual:
    """Maximise yᵀβ − ½βᵀKβ with Σβₙ = 0 and 0 ≤ yₙβₙ ≤ C: (7.32) to (7.34), for βₙ = aₙyₙ.

    The gradient is the residual r = y − Kβ. At the optimum, no row whose β may rise has a larger
    residual than one whose β may fall, and the bias lies between the two groups. Each iteration
    optimises the worst offenders, with the rows that last moved and are not at a bound.
    """
    from linlab.learners.svm.loop import optimise_rows

    low, high = np.minimum(C * y, 0), np.maximum(C * y, 0)
    beta, r, cache = np.zeros(len(y)), y.copy(), Cache(kernel, len(y))
    free = np.empty(0, dtype=np.intp)
    for iteration in range(max_iterations + 1):
        rising, falling = np.where(beta < high, r, -np.inf), np.where(beta > low, r, np.inf)
        top, bottom = rising.max(), falling.min()
        if top - bottom < tolerance or iteration == max_iterations:
            break
        each = min((WORKING_SET - len(free)) // 2, len(y) - 1)
        worst = [np.argpartition(side, each)[:each] for side in (-rising, falling)]
        rows = np.unique(np.concatenate([free, *worst]))
        before, enough = beta[rows], max((top - bottom) / 3, tolerance / 2)
        optimise_rows(cache.K, cache.slots(rows), rows, beta, r, low, high, enough)
        moved = rows[beta[rows] != before]
        free = moved[(low[moved] < beta[moved]) & (beta[moved] < high[moved])][: WORKING_SET // 2]
    return Dual(beta, (top + bottom) / 2, beta @ (y + r) / 2, iteration, top - bottom < tolerance)
