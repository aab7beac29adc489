"""The inner loops that visit one example at a time, compiled by numba.

Importing this module imports numba, so a learner imports it only when it is fitted.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba import float32, njit

from linlab.store.record import Array

MAX_STEPS = 10_000  # of sequential minimal optimisation, on one working set

F = TypeVar("F", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[F], F]:
    """Return `numba.njit`, with the machine code cached on disk if there is anywhere to write it.

    A digest of the loop's own file decides whether the cached code is still valid, so the loop's
    options belong in that file.
    """

    def decorate(loop: F) -> F:
        try:
            return njit(cache=True, **options)(loop)
        except RuntimeError:  # no cache can be written beside the source or in the user's home
            return njit(**options)(loop)

    return decorate


# --------------------------------------------------------------------------------------------------
# The perceptron
# --------------------------------------------------------------------------------------------------


@compiled(fastmath={"reassoc", "contract"})
def run_epochs(
    X: Array, t: Array, w: Array, eta: float, ceiling: float, decay: float, W: Array, etas: Array
) -> int:
    """Run one perceptron epoch for each row of W, updating w in place.

    After each epoch, w is stored in that row of W, and η in `etas`. Return the number of epochs
    that had a mistake: after an epoch without one, nothing changes again.
    """
    n, d = X.shape
    for epoch in range(len(W)):
        erred = False
        for i in range(n):
            a = w[0]
            for j in range(d):
                a += w[j + 1] * X[i, j]
            if (a >= 0) == (t[i] == 1):
                continue
            erred = True
            target = 2.0 * t[i] - 1.0
            step, keep = float32(2 * eta * target), float32(1 - eta * decay)  # t − o = 2t
            after = w[0] = keep * w[0] + step
            for j in range(d):
                w[j + 1] = keep * w[j + 1] + step * X[i, j]
                after += w[j + 1] * X[i, j]
            eta = min(eta * (0.99 if abs(target - after) > abs(target - a) else 1.01), ceiling)
        for j in range(d + 1):
            W[epoch, j] = w[j]
        etas[epoch] = eta
        if not erred:
            return epoch
    return len(W)


# --------------------------------------------------------------------------------------------------
# The voted perceptron
# --------------------------------------------------------------------------------------------------


@compiled(fastmath={"reassoc", "contract"})
def visit(X: Array, y: Array, rows: Array, w: Array, wrong: Array) -> None:
    """Visit `rows` in turn. Wherever y w·x ≤ 0, mark the visit `wrong` and add yx to w."""
    for k, i in enumerate(rows):
        a = w[0]
        for j in range(X.shape[1]):
            a += w[j + 1] * X[i, j]
        wrong[k] = y[i] * a <= 0
        if wrong[k]:
            _add_example(X[i], y[i], w)


@compiled()
def replay(X: Array, y: Array, mistakes: Array, kept: Array, vectors: Array) -> None:
    """Rebuild the weight vectors of the voters that are `kept`, from the rows that were `mistakes`.

    `vectors` must start as zeros. Row k becomes the sum of yx over the mistakes up to number
    `kept[k]`.
    """
    start = 0
    for k, last in enumerate(kept):
        w = vectors[k]
        if k:
            for j in range(len(w)):
                w[j] = vectors[k - 1, j]
        for i in mistakes[start : last + 1]:
            _add_example(X[i], y[i], w)
        start = last + 1


@compiled(inline="always")
def _add_example(x: Array, y: float, w: Array) -> None:
    w[0] += y
    for j in range(len(x)):
        w[j + 1] += y * x[j]


# --------------------------------------------------------------------------------------------------
# The support vector machine
# --------------------------------------------------------------------------------------------------


@compiled(error_model="numpy")
def optimise_rows(
    cache: Array,
    slots: Array,
    rows: Array,
    beta: Array,
    r: Array,
    low: Array,
    high: Array,
    tolerance: float,
) -> None:
    """Improve β at `rows` by sequential minimal optimisation, updating β and r in place.

    The kernel's rows for this working set are `cache[slots]`, and β stays between `low` and `high`.
    A step raises the βᵢ with the largest residual r and lowers by as much the βⱼ that then gains
    most, (rᵢ − rⱼ)² / (Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ): the rule of Fan, Chen and Lin (2005).
    """
    q = len(rows)
    K, diagonal, gain = np.empty((q, q)), np.empty(q), np.empty(q)
    b, s, lo, hi = np.empty(q), np.empty(q), np.empty(q), np.empty(q)  # β, r and bounds at `rows`
    for i, row in enumerate(rows):
        for k in range(q):
            K[i, k] = cache[slots[i], rows[k]]
        diagonal[i], b[i], s[i], lo[i], hi[i] = K[i, i], beta[row], r[row], low[row], high[row]

    for _ in range(MAX_STEPS):
        i, top = 0, -np.inf
        for k in range(q):
            candidate = s[k] if b[k] < hi[k] else -np.inf
            if candidate > top:
                i, top = k, candidate
        violators = 0
        for k in range(q):
            slope = max(top - s[k], 0.0) * (b[k] > lo[k])
            violators += slope >= tolerance
            gain[k] = slope * slope / max(diagonal[i] + diagonal[k] - 2 * K[i, k], 1e-12)
        if violators == 0:
            break
        j, most = 0, 0.0
        for k in range(q):
            if gain[k] > most:
                j, most = k, gain[k]
        above, below = hi[i] - b[i], b[j] - lo[j]
        move = min(most / (top - s[j]), above, below)
        b[i] = hi[i] if move == above else b[i] + move
        b[j] = lo[j] if move == below else b[j] - move
        for k in range(q):
            s[k] -= move * (K[i, k] - K[j, k])

    for i, row in enumerate(rows):
        change, beta[row], kernel_row = b[i] - beta[row], b[i], cache[slots[i]]
        if change != 0:
            for k in range(len(r)):
                r[k] -= change * kernel_row[k]
