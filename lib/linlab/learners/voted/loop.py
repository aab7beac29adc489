"""The voted perceptron's compiled loops. Importing this module imports numba."""

from linlab.learners.numerics.compiled import compiled
from linlab.store.record import Array


@compiled(fastmath={"reassoc", "contract"})
def visit(X: Array, y: Array, rows: Array, w: Array, wrong: Array) -> None:
    """Visit `rows` in turn. Wherever y w·x ≤ 0, mark the visit `wrong` and add yx to w."""
    for k, i in enumerate(rows):
        a = w[0]
        for j in range(X.shape[1]):
            a += w[j + 1] * X[i, j]
        wrong[k] = y[i] * a <= 0
        if wrong[k]:
            _learn(X[i], y[i], w)


@compiled()
def replay(X: Array, y: Array, mistakes: Array, kept: Array, vectors: Array) -> None:
    """Leave in `vectors[k]`, at first 0, the sum of yx over `mistakes` up to number `kept[k]`."""
    start = 0
    for k, last in enumerate(kept):
        w = vectors[k]
        if k:
            for j in range(len(w)):
                w[j] = vectors[k - 1, j]
        for i in mistakes[start : last + 1]:
            _learn(X[i], y[i], w)
        start = last + 1


@compiled(inline="always")
def _learn(x: Array, y: float, w: Array) -> None:
    w[0] += y
    for j in range(len(x)):
        w[j + 1] += y * x[j]
