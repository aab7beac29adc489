"""Bayesian logistic regression (Bishop 4.5): the prior N(0, I/α) on every weight, w₀ included.

The textbook route finds the posterior's mode by Newton's method with the exact Hessian (4.92), and
then takes the Laplace approximation there (4.144). `blr` follows it on small data. With n rows and
d weights, three cheaper routes reach the same mode on larger data:

- A float32 Hessian with conjugate gradients (`newton.approximate_direction`) is for data on which
  one Hessian takes nd · min(n, d) ≥ 150,000 multiplications, such as 1,500 rows and 10 weights.
- The row space (`_row_space`) is for wide data, with d > 1.2n and n < 2,000. It leaves n unknowns
  in place of d.
- Streaming (`tall`) is for tall data, with at least 34,000 rows and 850 rows for each weight. It
  reads X a block at a time, and never copies the whole of it.

`objective` holds the function that every route minimises, and `evidence` chooses α from the data.
"""

from collections.abc import Iterator

import numpy as np

from linlab.learners.base import Step
from linlab.learners.linalg import Gram, Product, gram_product, try_factorise
from linlab.learners.logistic import tall
from linlab.learners.logistic.newton import FINE, descend, hessian, is_small, newton_direction
from linlab.learners.logistic.objective import (
    Iterate,
    Laplace,
    Objective,
    Scale,
    TrainingRows,
    Update,
    design,
    halving,
    in_units,
    minimise,
)
from linlab.learners.traits import declares
from linlab.options import Count, Positive
from linlab.store.record import Array, Deferred

Posterior = tuple[Update, Gram | Deferred[Gram]]  # the update that reached the mode; the precision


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
    """Fit Bayesian logistic regression by Newton's method and the Laplace approximation.

    Newton's method, w ← w − H⁻¹∇E (4.92), finds the posterior's mode. The posterior is then
    approximated by the Gaussian at that mode whose precision is the Hessian H (4.143, 4.144). One
    step is yielded, with that `Laplace` model.

    `alpha` is the prior's precision α. The fit ends when an update changes w by less than the share
    `tolerance` of ‖w‖, or after `updates` updates. The columns are standardised first, unless
    `scale` is "none".
    """

    def learn(rows: TrainingRows, inputs: str) -> Iterator[Step]:
        route = _textbook_route if _suits_textbook(rows) else _cheaper_route
        (update, mode, status), precision = route(rows, alpha, tolerance, updates)
        model = Laplace(mode.w, logistic=True, precision=precision)
        yield Step(update, model, {"status": status, "inputs": inputs})

    return in_units(scale, learn, X, t)


def _textbook_route(rows: TrainingRows, alpha: float, tolerance: float, cap: int) -> Posterior:
    """Find the mode by Newton's method from w = 0, and return it with the Hessian there."""
    objective = Objective(design(*rows), alpha)
    *_, (update, mode, status) = minimise(
        objective.origin(), newton_direction, halving, tolerance, cap, FINE
    )
    return (update, mode, status), Deferred(hessian, mode)


def _suits_textbook(rows: TrainingRows) -> bool:
    """Say whether the data are so small that no cheaper route applies."""
    n, d = len(rows.X), rows.X.shape[1] + 1
    return is_small(n, d) and not _is_wide(n, d) and not tall.is_tall(n, d)


def _cheaper_route(rows: TrainingRows, alpha: float, tolerance: float, cap: int) -> Posterior:
    """Find the same mode by the route that suits the data, and return it with the Hessian."""
    start, is_near = tall.warm_start(rows, alpha, tolerance, cap)
    if start and is_near:
        return tall.Streamed(rows, alpha).finish(start, tolerance, cap)
    objective = Objective(design(*rows), alpha)
    if span := _row_space(objective.Phi):
        smaller = Objective(np.tril(span.lower), alpha)
        update, mode, status = descend(smaller.origin(), tolerance, cap)
        mode = Iterate(objective, span.solve(mode.z).dot(objective.Phi), mode.z)
    else:
        start = Iterate(objective, start.w, start.z) if start else objective.origin()
        update, mode, status = descend(start, tolerance, cap)
    return (update, mode, status), Deferred(hessian, mode)


def _is_wide(n: int, d: int) -> bool:
    """Say whether an n × d design is wide enough for a fit in its row space to save time."""
    return 1.2 * n < d and n < 2000


def _row_space(Phi: Array) -> Gram | None:
    """Return the factorisation ΦΦᵀ = LLᵀ if Φ is wide and its rows are independent, or else None.

    w never leaves the span of Φ's rows, and in an orthonormal basis of that span Φ is L, which is
    n × n. The prior is the same in any such basis, so every iterate is too.
    """
    return (
        try_factorise(Product(gram_product(Phi).square), 0, 1e-6) if _is_wide(*Phi.shape) else None
    )
