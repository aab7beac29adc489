"""The soft-margin support vector machine (Bishop 7.1.1), by its dual quadratic programme."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from linlab.arrays import row_blocks
from linlab.learners.base import Linear, Model, Status, Step
from linlab.learners.linalg import distances_to, similarities
from linlab.learners.svm.solvers import Dual, Kernel, LinearSolution, solve_dual, solve_linear
from linlab.learners.traits import declares
from linlab.learners.wrappers import Scaled, noting_cap, prior_corrected, rescale, standard_scaler
from linlab.options import Count, Positive
from linlab.resampling import at_most, prior_shift
from linlab.store.record import Array

BLOCK = 64  # rows scored at one time
TALL = 5  # rows to a column, from which the interior-point method is the faster (measured)


@dataclass(frozen=True, eq=False)
class Expansion(Model):
    """a = b + Σₙ βₙ exp(−‖x − xₙ‖²/σ²), over the support `vectors` xₙ (7.13)."""

    vectors: Array
    beta: Array
    bias: float
    sigma: float

    def decision_function(self, X: Array) -> Array:
        a, distances = np.full(len(X), self.bias), distances_to(self.vectors)
        for rows in row_blocks(len(X), size=BLOCK):
            a[rows] += similarities(distances(X[rows]), self.sigma) @ self.beta
        return a


@declares("svm")
def svm(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    *,
    kernel: Literal["gaussian", "linear"] = "gaussian",
    C: Positive = 1.0,
    sigma: Positive | None = None,
    tolerance: Positive = 1e-3,
    max_iterations: Count = 20_000,
    max_rows: Count = 10_000,
) -> Iterator[Step]:
    """Fit a soft-margin support vector machine to the standardised columns.

    `kernel` is linear, or the Gaussian exp(−‖x − x′‖²/σ²) with σ = `sigma`. By default σ² is the
    number of columns that vary. `C` is the penalty on the slack variables (7.21). The solver stops
    when the optimality conditions hold to within `tolerance`, or after `max_iterations`. At most
    `max_rows` rows are used.

    One step is yielded, whose model gives scores but no probabilities. The dual objective is a
    note.
    """
    rows = at_most(max_rows, t, rng)
    centre, scale = standard_scaler(X)
    Z, y = rescale(X[rows] if len(rows) < len(X) else X, centre, scale), 2.0 * t[rows] - 1
    model: Model
    dual: Dual | LinearSolution
    if kernel == "linear" and len(Z) >= TALL * Z.shape[1]:
        dual = solve_linear(Z, y, C, tolerance / 1000, max_iterations)
        model = Linear(dual.weights)
    elif kernel == "linear":
        dual = solve_dual(linear_rows(Z), y, C, tolerance, max_iterations)
        model = Linear(np.append(dual.bias, dual.beta @ Z))
    else:
        width = sigma or float(np.sqrt(np.isfinite(scale).sum() or 1))
        dual = solve_dual(gaussian_rows(Z, width, tolerance / C), y, C, tolerance, max_iterations)
        model = Expansion(Z[dual.beta != 0], dual.beta[dual.beta != 0], dual.bias, width)
    model = prior_corrected(model, prior_shift(t, t[rows]), Z, t[rows])
    status = Status.CONVERGED if dual.converged else Status.CAP
    notes = noting_cap({"status": status, "dual_objective": dual.objective}, len(y), len(t), "rows")
    yield Step(dual.iterations, Scaled(model, centre, scale), notes)


def linear_rows(Z: Array) -> Kernel:
    """Return a function that gives rows of the linear kernel matrix ZZᵀ.

    With fewer rows than columns most are support vectors, and it is cheaper to compute all of ZZᵀ.
    """
    if len(Z) < Z.shape[1]:
        return (Z @ Z.T).__getitem__
    return lambda rows: Z[rows] @ Z.T


def gaussian_rows(Z: Array, sigma: float, allowance: float) -> Kernel:
    """Return a function that gives rows of the Gaussian kernel matrix of Z.

    They are in single precision if its rounding error is well within `allowance`.
    """
    norms = np.einsum("ij,ij->i", Z, Z)
    if np.finfo(np.float32).eps * (1 + norms.max() / sigma**2) < allowance / 10:
        Z = Z.astype(np.float32)
    if len(Z) < Z.shape[1]:  # as in `linear_rows`; Z is centred, so the terms do not cancel
        norms = (products := Z @ Z.T).diagonal()
        return similarities(norms + norms[:, None] - 2 * products, sigma).__getitem__
    distances = distances_to(Z)
    return lambda rows: similarities(distances(Z[rows]), sigma)
