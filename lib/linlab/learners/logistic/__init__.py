"""Bayesian logistic regression (Bishop 4.5): the prior N(0, I/α) on every weight, w₀ included."""

from collections.abc import Iterator

import numpy as np

from linlab.learners.base import Step
from linlab.learners.linalg import Gram, Product, product, try_gram
from linlab.learners.logistic import tall
from linlab.learners.logistic.newton import descend, hessian
from linlab.learners.logistic.objective import (
    Iterate,
    Laplace,
    Objective,
    Scale,
    TrainingRows,
    Update,
    design,
    in_units,
)
from linlab.learners.traits import declares
from linlab.options import Count, Positive
from linlab.store.record import Array, Deferred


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

    def learn(rows: TrainingRows, inputs: str) -> Iterator[Step]:
        precision: Gram | Deferred[Gram]
        start, arrived = tall.approach(rows, alpha, tolerance, updates)
        if start and arrived:
            streamed = tall.Streamed(rows, alpha)
            (update, mode, status), precision = streamed.finish(start, tolerance, updates)
        else:
            update, mode, status = _mode(Objective(design(*rows), alpha), start, tolerance, updates)
            precision = Deferred(hessian, mode)
        model = Laplace(mode.w, logistic=True, precision=precision)
        yield Step(update, model, {"status": status, "inputs": inputs})

    return in_units(scale, learn, X, t)


def _mode(objective: Objective, start: Iterate | None, tolerance: float, cap: int) -> Update:
    if span := _row_space(objective.Phi):
        smaller = Objective(np.tril(span.lower), objective.alpha)
        update, mode, status = descend(smaller.origin(), tolerance, cap)
        return update, Iterate(objective, span.solve(mode.z).dot(objective.Phi), mode.z), status
    start = Iterate(objective, start.w, start.z) if start else objective.origin()
    return descend(start, tolerance, cap)


def _row_space(Phi: Array) -> Gram | None:
    """ΦΦᵀ = LLᵀ, if Φ is wide enough for that to pay and its rows are independent.

    w never leaves the span of Φ's rows, and in an orthonormal basis of that span Φ is L, which is
    n × n. The prior is the same in any such basis, so every iterate is too.
    """
    n, d = Phi.shape
    return try_gram(Product(product(Phi).square), 0, 1e-6) if 1.2 * n < d and n < 2000 else None
