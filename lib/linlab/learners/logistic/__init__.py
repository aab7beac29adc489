"""Bayesian logistic regression (Bishop 4.5): the prior N(0, I/α) on every weight, w₀ included."""

from collections.abc import Iterator

import numpy as np

from linlab.learners.logistic.conjugate import FINE
from linlab.learners.logistic.newton import hessian, quick
from linlab.learners.logistic.objective import Objective, Point
from linlab.learners.logistic.optimise import halving, minimise
from linlab.learners.logistic.posterior import Laplace
from linlab.learners.logistic.units import Scale, in_units
from linlab.learners.numerics.gram import Gram, Product, product, try_gram
from linlab.learners.steps import Status, Step
from linlab.learners.traits import declares
from linlab.options import Count, Positive
from linlab.store.record import Array, Deferred

SAMPLE = 17  # one row in this many; a prime, to be out of step with any pattern in the rows


@declares("blr", gloss="Bayesian logistic regression", linear=True, prior=True, bayesian=True)
def blr(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    *,
    alpha: Positive = 0.1,
    tolerance: Positive = 1e-3,
    updates: Count = 100,
    scale: Scale = "auto",
) -> Iterator[Step]:
    """Newton's method to the posterior's mode, and the Laplace approximation there."""

    def learn(Phi: Array, inputs: str) -> Iterator[Step]:
        objective, span = Objective(Phi, alpha), _row_space(Phi)
        smaller = Objective(np.tril(span.lower), alpha) if span else objective
        update, mode, status = _mode(smaller, tolerance, updates)
        if span:
            mode = Point(objective, span.solve(mode.z).dot(Phi), mode.z)
        model = Laplace(mode.w, logistic=True, precision=Deferred(hessian, mode))
        yield Step(update, model, {"status": status, "inputs": inputs})

    return in_units(scale, learn, X, t)


def _mode(objective: Objective, tolerance: float, cap: int) -> tuple[int, Point, Status | None]:
    """The last update. On very many rows, a sample's mode saves the first few, if it is lower."""
    start, (n, d) = objective.origin(), objective.Phi.shape
    if n >= SAMPLE * max(50 * d, 2000):
        sample = Objective(objective.Phi[::SAMPLE].copy(), objective.alpha)
        start = min(start, Point(objective, _mode(sample, 0.1, cap)[1].w), key=Point.value)
    *_, end = minimise(start, quick(objective, tolerance), halving, tolerance, cap, FINE)
    return end


def _row_space(Phi: Array) -> Gram | None:
    """ΦΦᵀ = LLᵀ, if Φ is wide enough for that to pay and its rows are independent.

    w never leaves the span of Φ's rows, and in an orthonormal basis of that span Φ is L, which is
    n × n. The prior is the same in any such basis, so every iterate is too.
    """
    n, d = Phi.shape
    return try_gram(Product(product(Phi).square), 0, 1e-6) if 1.2 * n < d and n < 2000 else None
