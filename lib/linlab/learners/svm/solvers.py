"""Two solvers for the support vector machine's quadratic programme.

`solve_dual` takes any kernel, and solves the dual programme one working set at a time.

`solve_linear` is for the linear machine on many more rows than columns, and uses Mehrotra's
interior-point method. The kernel matrix then has a low rank, so pairwise steps are very slow, while
Newton's equations for all the multipliers at once reduce to d + 1 unknowns (Ferris and Munson,
2002).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linlab.learners.linalg import Gram, Product, factorise, gram_product
from linlab.store.record import Array

WORKING_SET = 128  # the most rows that one iteration optimises
CACHE_BYTES = 400_000_000

INSIDE = 0.99  # the share of the way to a bound that a step may go
ROUNDING = 1e-15  # once the products are this share of the objective, no step can gain anything
CLOSE = 1e-6  # a duality gap of this share of the objective then counts as converged

Kernel = Callable[[Array], Array]  # row numbers ↦ those rows of the n × n kernel matrix


# --------------------------------------------------------------------------------------------------
# The dual programme, by working sets
# --------------------------------------------------------------------------------------------------


class Dual(NamedTuple):
    """The result of `solve_dual`. `beta` holds each row's multiplier times its label, ±1."""

    beta: Array
    bias: float
    objective: float
    iterations: int
    converged: bool


def solve_dual(kernel: Kernel, y: Array, C: float, tolerance: float, max_iterations: int) -> Dual:
    """Maximise yᵀβ − ½βᵀKβ with Σβₙ = 0 and 0 ≤ yₙβₙ ≤ C: (7.32) to (7.34), for βₙ = aₙyₙ.

    The gradient is the residual r = y − Kβ. At the optimum, no row whose β may rise has a larger
    residual than one whose β may fall, and the bias lies between the two groups. Each iteration
    optimises the rows that violate this most, and those that last moved and are not at a bound.
    """
    from linlab.learners.loops import optimise_rows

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


class Cache:
    """Rows of the kernel matrix, computed on first use. The least recently used are dropped."""

    def __init__(self, kernel: Kernel, n: int) -> None:
        none = kernel(np.arange(0))  # no rows, but of the kernel's precision
        size = min(n, max(CACHE_BYTES // (none.itemsize * n), WORKING_SET))
        self.kernel, self.K = kernel, np.empty((size, n), none.dtype)
        self.slot = np.full(n, -1)  # where each row was last put
        self.holder, self.used = np.full(size, -1), np.zeros(size, dtype=int)

    def slots(self, rows: Array) -> Array:
        """Return the positions of these rows in `K`, after computing any that are missing."""
        present, time = self.holder[self.slot[rows]] == rows, self.used.max() + 1
        self.used[self.slot[rows[present]]] = time
        if len(missing := rows[~present]):
            free = np.argsort(self.used, kind="stable")[: len(missing)]
            self.K[free], self.holder[free], self.used[free] = self.kernel(missing), missing, time
            self.slot[missing] = free
        return self.slot[rows]


# --------------------------------------------------------------------------------------------------
# The linear machine, by an interior-point method
# --------------------------------------------------------------------------------------------------


class LinearSolution(NamedTuple):
    """The result of `solve_linear`: the separating hyperplane, and how the fit ended."""

    weights: Array  # the bias first
    objective: float  # the value of the dual
    iterations: int
    converged: bool


def solve_linear(Z: Array, y: Array, C: float, gap: float, max_iterations: int) -> LinearSolution:
    """Minimise ½‖w‖² + CΣξₙ (7.21) until the relative duality gap is at most `gap`.

    The slack in (7.20) is sₙ = yₙ(wᵀzₙ + b) − 1 + ξₙ. Every iterate keeps s, ξ and their
    multipliers a and μ = C − a positive, and the products aₙsₙ and μₙξₙ fall towards 0 together.
    """
    A = np.column_stack([y, Z * y[:, None]])
    weights, penalised = np.zeros(A.shape[1]), np.append(0.0, np.ones(Z.shape[1]))
    state = np.outer([C / 2, C / 2, 1, 2], np.ones(len(y)))
    a, mu, s, xi = state
    for iteration in range(max_iterations + 1):
        w, dual_weights = penalised * weights, a.dot(A)
        primal, dual = (
            w.dot(w) / 2 + C * xi.sum(),
            a.sum() - dual_weights[1:].dot(dual_weights[1:]) / 2,
        )
        unbalanced = abs(dual_weights[0]) * (1 + abs(weights[0]))  # Σaₙyₙ is 0 only in the end
        stalled = (products := state[:2] * state[2:]).sum() < ROUNDING * primal
        converged = primal - dual + unbalanced <= max(gap, CLOSE if stalled else 0) * primal
        if converged or stalled or iteration == max_iterations:
            break
        D = 1 / (s / a + xi / mu)
        system = factorise(Product(gram_product(A, np.sqrt(D)).square + np.diag(penalised)), 0)
        _, predictor = _newton_step(A, D, system, state, dual_weights - w, -products)
        ahead = state + _longest_step(state, predictor) * predictor
        target = products.mean() * (np.vdot(ahead[:2], ahead[2:]) / products.sum()) ** 3
        wanted = target - products - predictor[:2] * predictor[2:]
        step, change = _newton_step(A, D, system, state, dual_weights - w, wanted)
        length = INSIDE * _longest_step(state, change)
        weights += length * step
        state += length * change
    return LinearSolution(weights, float(dual), iteration, bool(converged))


def _newton_step(
    A: Array, D: Array, system: Gram, state: Array, imbalance: Array, wanted: Array
) -> tuple[Array, Array]:
    """Return Newton's changes in the weights and in the state (a, μ, s, ξ).

    To first order, they satisfy (7.29) and (7.30) and change the products aₙsₙ and μₙξₙ by
    `wanted`.
    """
    alone = wanted / state[:2]
    push = D * (alone[0] - alone[1])
    step = system.solve(imbalance + push.dot(A))
    a = push - D * A.dot(step)
    multipliers = np.array([a, -a])
    return step, np.concatenate([multipliers, alone - multipliers * state[2:] / state[:2]])


def _longest_step(state: Array, change: Array) -> float:
    """Return the longest step along `change`, up to 1, that leaves nothing in `state` negative."""
    return 1 / max(-(change / state).min(), 1)
