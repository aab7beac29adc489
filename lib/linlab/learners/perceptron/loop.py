"""The perceptron's compiled loop. Importing this module imports numba."""

from numba import float32

from linlab.learners.numerics.compiled import compiled
from linlab.store.record import Array


@compiled(fastmath={"reassoc", "contract"})
def run_epochs(
    X: Array, t: Array, w: Array, eta: float, ceiling: float, decay: float, W: Array, etas: Array
) -> int:
    """Update w for an epoch per row of W, leaving w in that row and η in `etas`.

    Returns the number of epochs that had a mistake: after one without, nothing changes again.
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
