"""The support vector machine's compiled loop. Importing this module imports numba."""

from numba import njit

from linlab.record import Array


@njit(cache=True, error_model="numpy")  # type: ignore[untyped-decorator]
def optimise_pairs(
    K: Array, beta: Array, r: Array, low: Array, high: Array, tolerance: float, steps: int
) -> None:
    """Sequential minimal optimisation of β, keeping its residuals r up to date.

    A step raises the βᵢ with the largest residual and lowers by as much the βⱼ that then gains
    most, (rᵢ − rⱼ)² / (Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ): the rule of Fan, Chen and Lin (2005).
    """
    n = len(beta)
    for _ in range(steps):
        i, top = 0, -1e300
        for k in range(n):
            if r[k] > top and beta[k] < high[k]:
                i, top = k, r[k]
        j, gain, gap, move = 0, 0.0, 0.0, 0.0
        for k in range(n):
            slope = top - r[k]
            if slope > 0 and beta[k] > low[k]:
                gap = max(gap, slope)
                curvature = max(K[i, i] + K[k, k] - 2 * K[i, k], 1e-12)
                if slope * slope > gain * curvature:
                    j, gain, move = k, slope * slope / curvature, slope / curvature
        if gap < tolerance:
            return
        above, below = high[i] - beta[i], beta[j] - low[j]
        move = min(move, above, below)
        beta[i] = high[i] if move == above else beta[i] + move
        beta[j] = low[j] if move == below else beta[j] - move
        for k in range(n):
            r[k] -= move * (K[i, k] - K[j, k])
