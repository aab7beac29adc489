"""The support vector machine's compiled loop. Importing this module imports numba."""

import numpy as np

from linlab.learners.numerics.compiled import compiled
from linlab.store.record import Array

MAX_STEPS = 10_000  # on one working set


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
    """Sequential minimal optimisation of β at `rows`, whose kernel rows are `cache[slots]`.

    A step raises the βᵢ with the largest residual and lowers by as much the βⱼ that then gains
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
        offenders = 0
        for k in range(q):
            slope = max(top - s[k], 0.0) * (b[k] > lo[k])
            offenders += slope >= tolerance
            gain[k] = slope * slope / max(diagonal[i] + diagonal[k] - 2 * K[i, k], 1e-12)
        if offenders == 0:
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
