"""Bayesian logistic regression (Bishop 4.5): the prior N(0, I/α) on every weight, w₀ included."""

from collections.abc import Iterator

import numpy as np

from linlab.learners.newton import hessian, quick
from linlab.learners.objective import Objective
from linlab.learners.optimise import halving, minimise
from linlab.learners.posterior import Laplace
from linlab.learners.steps import Step
from linlab.learners.units import Scale, in_units
from linlab.options import Count, Positive
from linlab.record import Array, Deferred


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
    """Newton's method from w = 0 to the posterior's mode, and the Laplace approximation there."""

    def learn(X: Array, t: Array, rng: np.random.Generator, inputs: str) -> Iterator[Step]:
        objective = Objective(X, t, alpha)
        newton = quick(objective, tolerance)
        *_, (update, mode, status) = minimise(
            objective.origin(), newton, halving, tolerance, updates
        )
        model = Laplace(mode.w, logistic=True, precision=Deferred(hessian, mode))
        yield Step(update, model, {"status": status, "inputs": inputs})

    return in_units(scale, learn, X, t, rng)
