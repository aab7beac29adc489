"""The soft-margin support vector machine (Bishop 7.1.1), by its dual quadratic programme."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from linlab.learners.gaussian_kernel import similarities, squared_distances
from linlab.learners.models import Linear, Model
from linlab.learners.scaling import Scaled, rescale, standard
from linlab.learners.steps import Status, Step
from linlab.learners.stopping import hold_out
from linlab.options import Count, Positive
from linlab.record import Array

BLOCK = 256  # rows in a working set, and on each side of a piece of the kernel matrix


@dataclass(frozen=True, eq=False)
class Expansion(Model):
    """a = b + Σₙ βₙ exp(−‖x − xₙ‖²/σ²), over the support `vectors` xₙ (7.13)."""

    vectors: Array
    beta: Array
    bias: float
    sigma: float

    def decision_function(self, X: Array) -> Array:
        a = np.full(len(X), self.bias)
        for i in range(0, len(X), BLOCK):
            D = squared_distances(X[i : i + BLOCK], self.vectors)
            a[i : i + BLOCK] += similarities(D, self.sigma) @ self.beta
        return a


def svm(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    *,
    kernel: Literal["gaussian", "linear"] = "gaussian",
    C: Positive = 1.0,
    sigma: Positive | None = None,
    tolerance: Positive = 1e-3,
    max_iterations: Count = 5000,
    max_rows: Count = 10_000,
) -> Iterator[Step]:
    """On standardised inputs. By default σ² is the number of columns that vary."""
    notes = {}
    centre, scale = standard(X)
    if len(t) > max_rows:
        rows, _ = hold_out(t, 1 - max_rows / len(t), rng)
        notes["capped"] = f"{len(rows):,} rows, not {len(t):,}"
        X, t = X[rows], t[rows]
    Z = rescale(X, centre, scale)
    width = sigma or max(np.count_nonzero(Z.any(axis=0)), 1) ** 0.5

    def gram(A: Array) -> Array:
        return A @ A.T if kernel == "linear" else similarities(squared_distances(A, A), width)

    def machine(vectors: Array, beta: Array, bias: float) -> Model:
        if kernel == "linear":
            return Linear(np.append(bias, beta @ vectors))
        return Expansion(vectors, beta, bias, width)

    step = solve_dual(Z, 2.0 * t - 1, gram, machine, C, tolerance, max_iterations)
    yield Step(step.iteration, Scaled(step.model, centre, scale), {**step.notes, **notes})


def solve_dual(
    X: Array,
    y: Array,
    gram: Callable[[Array], Array],
    machine: Callable[[Array, Array, float], Model],
    C: float,
    tolerance: float,
    max_iterations: int,
) -> Step:
    """Maximise yᵀβ − ½βᵀKβ with Σβₙ = 0 and 0 ≤ yₙβₙ ≤ C: (7.32) to (7.34), for βₙ = aₙyₙ.

    The gradient is the residual r = y − Kβ. At the optimum, no row whose β may rise has a larger
    residual than one whose β may fall. Each iteration optimises a working set of the worst
    offenders, so K is never held whole.
    """
    from linlab.learners.svm_loop import optimise_pairs

    low, high = np.minimum(C * y, 0), np.maximum(C * y, 0)
    beta, r = np.zeros(len(y)), y.copy()
    moved = np.empty(0, dtype=np.intp)
    for iteration in range(max_iterations + 1):
        rising, falling = np.where(beta < high, r, -np.inf), np.where(beta > low, r, np.inf)
        gap = rising.max() - falling.min()
        if gap < tolerance or iteration == max_iterations:
            break
        free = moved[(low[moved] < beta[moved]) & (beta[moved] < high[moved])][: BLOCK // 2]
        each = min((BLOCK - len(free)) // 2, len(y) - 1)
        worst = [np.argpartition(side, each)[:each] for side in (-rising, falling)]
        rows = np.unique(np.concatenate([free, *worst]))
        new, enough = beta[rows], max(gap / 10, tolerance / 2)
        optimise_pairs(gram(X[rows]), new, r[rows], low[rows], high[rows], enough, 100 * BLOCK)
        change = new - beta[rows]
        beta[rows], moved = new, rows[change != 0]
        r -= machine(X[moved], change[change != 0], 0.0).decision_function(X)
    bias = float(rising.max() + falling.min()) / 2
    notes = {
        "status": Status.CONVERGED if gap < tolerance else Status.CAP,
        "dual_objective": float(beta @ (y + r)) / 2,
        "support_vectors": np.count_nonzero(beta),
    }
    return Step(iteration, machine(X[beta != 0], beta[beta != 0], bias), notes)
