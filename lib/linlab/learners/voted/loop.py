"""The voted perceptron's compiled loop. Importing this module imports numba."""

from numba import njit

from linlab.store.record import Array


@njit(cache=True, fastmath={"reassoc", "contract"})  # type: ignore[untyped-decorator]
def visit(X: Array, y: Array, rows: Array, w: Array, wrong: Array) -> None:
    """Visit `rows` in turn. Wherever y w·x ≤ 0, mark the visit `wrong` and add yx to w."""
    for k, i in enumerate(rows):
        a = w[0]
        for j in range(X.shape[1]):
            a += w[j + 1] * X[i, j]
        wrong[k] = y[i] * a <= 0
        if wrong[k]:
            w[0] += y[i]
            for j in range(X.shape[1]):
                w[j + 1] += y[i] * X[i, j]
