"""Three optimisers for the mode of the logistic posterior, each yielding its float64 iterates.

They minimise the same objective E as `blr`, so that their speeds can be compared. They share these
options:

- `alpha` is the precision of the prior on the weights.
- `tolerance` ends the fit when an update changes w by less than that share of ‖w‖.
- `updates` is the most updates that are made.
- `every` is the number of updates between the steps that are yielded. The last is always yielded.
- `scale` says whether the columns are standardised first.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from linlab.learners.base import Linear, Step
from linlab.learners.logistic.newton import hessian, newton_direction
from linlab.learners.logistic.objective import (
    Direction,
    Iterate,
    Move,
    Objective,
    Scale,
    TrainingRows,
    armijo,
    design,
    downhill,
    fixed,
    halving,
    in_units,
    minimise,
)
from linlab.learners.traits import declares
from linlab.options import Count, Positive, Share
from linlab.store.record import Array, Deferred, now


@declares("newton", linear=True, prior=True, step="newton")
def newton(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    *,
    alpha: Positive = 0.1,
    tolerance: Positive = 1e-3,
    updates: Count = 100,
    every: Count = 1,
    scale: Scale = "auto",
) -> Iterator[Step]:
    """Fit logistic regression by Newton's method, w ← w − H⁻¹∇E (4.92).

    A step is halved until it lowers the objective. The module's docstring explains the options and
    which iterates are yielded.
    """
    learn = partial(_iterates, newton_direction, halving, alpha, tolerance, updates, every)
    return in_units(scale, learn, X, t)


@declares("gradient", linear=True, prior=True, step="fixed")
def gradient(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    *,
    eta: Positive = 1e-3,
    alpha: Positive = 0.1,
    tolerance: Positive = 1e-3,
    updates: Count = 6000,
    every: Count = 10,
    scale: Scale = "auto",
) -> Iterator[Step]:
    """Fit logistic regression by gradient descent, w ← w − η∇E, with the fixed step η = `eta`.

    The module's docstring explains the other options and which iterates are yielded.
    """
    learn = partial(_iterates, downhill, fixed(eta), alpha, tolerance, updates, every, eta=eta)
    return in_units(scale, learn, X, t)


@declares("linesearch", linear=True, prior=True, step="searched")
def linesearch(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    *,
    sufficient: Share = 1e-4,
    alpha: Positive = 0.1,
    tolerance: Positive = 1e-3,
    updates: Count = 6000,
    every: Count = 10,
    scale: Scale = "auto",
) -> Iterator[Step]:
    """Fit logistic regression by gradient descent, w ← w − η∇E, with a backtracking line search.

    Armijo's rule finds η anew at each update: E must fall by `sufficient` times what its slope
    predicts. The module's docstring explains the other options and which iterates are yielded.
    """
    learn = partial(_iterates, downhill, armijo(sufficient), alpha, tolerance, updates, every)
    return in_units(scale, learn, X, t)


def _iterates(
    direction: Direction,
    move: Move,
    alpha: float,
    tolerance: float,
    updates: int,
    every: int,
    rows: TrainingRows,
    inputs: str,
    **settings: object,
) -> Iterator[Step]:
    """Yield a step after `every` updates and after the last. Its costly notes are deferred."""
    objective = Objective(design(*rows), alpha)
    optimum = Deferred(_optimum, objective)
    start = before = objective.origin()
    for update, point, status in minimise(start, direction, move, tolerance, updates):
        if status or update % every == 0:
            notes = {
                "objective": Deferred(point.value),
                "optimum": Deferred(lambda: now(optimum).value()),
                **settings,
                "inputs": inputs,
            }
            if status:
                notes["status"] = status
                notes["turn"] = Deferred(_cosine, before.gradient(), point)
                notes["stable_eta"] = Deferred(lambda: _stable_eta(now(optimum)))
            yield Step(update, Linear(point.w, logistic=True), notes)
        before = point


def _optimum(objective: Objective) -> Iterate:
    *_, (_, optimum, _) = minimise(objective.origin(), newton_direction, halving, 1e-7, 200)
    return optimum


def _cosine(earlier: Array, point: Iterate) -> float:
    """Return the cosine between the last two gradients, which is −1 when w oscillates."""
    lengths = np.linalg.norm(earlier) * np.linalg.norm(point.gradient())
    return float(earlier @ point.gradient() / lengths) if lengths else 1.0


def _stable_eta(optimum: Iterate) -> float:
    """Return 2/λ for the Hessian's largest eigenvalue λ. No larger fixed step converges there."""
    return 2 / float(np.linalg.norm(np.tril(hessian(optimum).lower), 2)) ** 2
