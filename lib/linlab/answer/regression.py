"""The logistic regression behind the odds ratios, made for honest intervals and not to predict."""

import math
from typing import NamedTuple

import numpy as np

from linlab.experiment.statistics import t_quantile
from linlab.learners.auto.linear import comparable
from linlab.learners.base import sigmoid
from linlab.learners.linalg import Gram, Product, gram, product
from linlab.learners.wrappers import affordable_rows, known_means, rescale
from linlab.resampling import at_most
from linlab.seeds import stream
from linlab.store.record import Array

PRIOR = 0.01  # a precision: a standard deviation of 10 in the log odds, for each scaled column
MOST_ROWS, WORK = 100_000, 1.5e10  # multiplications in one Hessian, or in the whole jackknife
FEWEST_BLOCKS, MOST_BLOCKS = 10, 200
MOST_UPDATES, LONGEST_STEP = 50, 5.0  # the latter in any row's log odds


class Contrast(NamedTuple):
    log_odds: float
    margin: float  # half the width of the 95% interval
    widening: float  # of that interval, because the rows are not independent


class Regression:
    """Firth's (1993) bias-reduced logistic regression, on the `columns` of X, with a weak prior.

    Rows that share one of the `units` are not independent. Intervals are then at least as wide as
    those of a jackknife that leaves out one unit at a time, with Student's t.
    """

    def __init__(self, X: Array, t: Array, columns: Array, units: Array | None) -> None:
        rng = stream("odds ratios")
        rows = at_most(affordable_rows(len(columns), MOST_ROWS, WORK), t, rng)
        X, t = X[np.ix_(rows, columns)], t[rows]
        X = np.where(np.isnan(X), known_means(X), X)
        centre, self.scale = comparable(X)
        self.columns, Phi = (
            columns,
            np.column_stack([np.ones(len(t)), rescale(X, centre, self.scale)]),
        )
        self.weights = _firth(Phi, t)
        p = sigmoid(Phi @ self.weights)
        root = np.sqrt(p * (1 - p))
        self.information = gram(whole := product(Phi, root), PRIOR)
        self.quantile = t_quantile(max(len(t) - len(self.weights), 1))
        self.changes = None  # to the weights, as each block of units is left out
        if units is not None:
            blocks = _blocks(units[rows], Phi.shape[1], rng)
            self.changes = np.array(
                [_without(whole, Phi[b], root[b]).solve((t - p)[b] @ Phi[b]) for b in blocks]
            )

    def contrast(self, change: Array) -> Contrast:
        """Return what the log odds gain when `change` is added to a row of X."""
        c = np.append(0, change[self.columns] / self.scale)
        plain = margin = self.quantile * math.sqrt(max(c @ self.information.solve(c), 0))
        if self.changes is not None and (count := len(self.changes)) > 1:
            variance = np.sum((self.changes @ c) ** 2) * (count - 1) / count
            margin = max(plain, t_quantile(count - 1) * math.sqrt(variance))
        return Contrast(float(c @ self.weights), margin, margin / plain if plain else 1.0)


def is_determined(rows: int, columns: int) -> bool:
    """Whether the rows could fix one column's weight with all the others held fixed."""
    return min(rows, affordable_rows(columns, MOST_ROWS, WORK)) > columns + 1


def _firth(Phi: Array, t: Array) -> Array:
    """Newton's method, in which a row of leverage h gains h/2 of a row of each class."""
    w, leverage = np.zeros(Phi.shape[1]), np.zeros(len(t))
    w[0] = math.log(t.mean() / (1 - t.mean()))
    for _ in range(MOST_UPDATES):
        p = sigmoid(Phi @ w)
        curvature = p * (1 - p) * (1 + leverage)
        hessian = gram(product(Phi, np.sqrt(curvature)), PRIOR)
        leverage = curvature * hessian.quadratic(Phi)
        step = hessian.solve(gradient := (t - p + leverage * (0.5 - p)) @ Phi - PRIOR * w)
        w += step / max(np.abs(Phi @ step).max() / LONGEST_STEP, 1)
        if step @ gradient < 1e-4 * len(w):  # each weight moved by about a hundredth of its error
            break
    return w


def _blocks(units: Array, columns: int, rng: np.random.Generator) -> list[Array]:
    """The rows of each unit. Too many units are dealt into blocks, which are independent too."""
    codes = np.unique(units, return_inverse=True)[1]
    count = min(int(np.clip(WORK / columns**3, FEWEST_BLOCKS, MOST_BLOCKS)), codes.max() + 1)
    block = rng.permutation(codes.max() + 1)[codes] % count
    return [np.flatnonzero(block == k) for k in range(count)]


def _without(whole: Product, Phi: Array, root: Array) -> Gram:
    """The information matrix without the rows Φ."""
    weighted = Phi * root[:, None]
    return gram(Product(whole.square - weighted.T @ weighted), PRIOR)
