"""Newton's direction −H⁻¹∇E (Bishop 4.92): by the book, or by a cheaper route on larger data.

The textbook route is `newton_direction`, which computes the `hessian` H and solves H·step = −∇E. At
the mode, the same H is the precision of the Laplace approximation (4.144).

The cheaper route is `approximate_direction`. It works with H in float32, and uses conjugate
gradients to solve the equations only as closely as matters. Both routes lead to the same optimum.
"""

import itertools
import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linlab.learners.linalg import Gram, factorise, gram_product, try_factorise
from linlab.learners.logistic.objective import (
    Direction,
    Iterate,
    Objective,
    Update,
    halving,
    minimise,
)
from linlab.store.record import Array

CALL = 1.5e5  # what numpy's own overhead adds to a step, in multiplications (measured)
LEAST_PIVOT = 1e-5  # a float32 Hessian that is closer to singular is not trusted
EASY = 18  # a fit that needs more updates is ill-conditioned, and rough directions only delay it

FAR = 0.03  # a step of this share of ‖w‖ will be followed by several more
ROUGH = 0.1  # a step that cannot be the last need only cut the residual to this share
ROUGHER = 0.4  # or to this share, if it is long and outliers make the quadratic model poor anyway
FINE = 0.03  # the last step's error, as a share of the stopping limit
UNEVEN = 10  # a column's sum of squares stands out at this many times the median


# --------------------------------------------------------------------------------------------------
# The textbook route
# --------------------------------------------------------------------------------------------------


def hessian(point: Iterate) -> Gram:
    """Return the Hessian H = ΦᵀRΦ + αI (4.143) at `point`, factorised, in float64."""
    return factorise(
        gram_product(point.objective.Phi, point.root_curvature()), point.objective.alpha
    )


def newton_direction(point: Iterate) -> Array:
    """Return Newton's direction −H⁻¹∇E (4.92) at `point`, from the exact Hessian."""
    return -hessian(point).solve(point.gradient())


# --------------------------------------------------------------------------------------------------
# The cheaper route: a float32 Hessian
# --------------------------------------------------------------------------------------------------


def descend(start: Iterate, tolerance: float, cap: int) -> Update:
    """Run Newton's method from `start` with approximate directions, and return the last update."""
    *_, end = minimise(
        start, approximate_direction(start.objective, tolerance), halving, tolerance, cap, FINE
    )
    return end


def is_small(n: int, d: int) -> bool:
    """Say whether the exact Hessian of an n × d design costs less than numpy's own overhead."""
    return n * d * min(n, d) < CALL


def approximate_direction(objective: Objective, tolerance: float) -> Direction:
    """Return a function that gives Newton's direction: on all but small data, from float32.

    The function either factorises the Hessian or runs conjugate gradients. Conjugate gradients run
    while they are cheaper than a factorisation, which then becomes their preconditioner. The
    gradient stays float64, so the optimum is the same.
    """
    n, d = objective.Phi.shape
    m = min(n, d)
    if is_small(n, d):
        return newton_direction
    Phi = objective.Phi.astype(np.float32)
    budget = int((n * d * m + m**3 / 2) / (9 * n * d + CALL))  # iterations per factorisation
    conjugate, expected, updates = ConjugateGradients(Phi, tolerance), 6, itertools.count(1)

    def direction(point: Iterate) -> Array:
        nonlocal expected
        root = np.add(point.root_curvature(), 1e-9, dtype=np.float32)  # avoids slow subnormals
        growth = 3 if conjugate.earlier else 2  # the count grows, fastest as a factorisation ages
        if next(updates) <= EASY and growth * expected <= budget:
            with np.errstate(all="ignore"):  # after an overflow, H is factorised instead
                step, expected = conjugate.solve(point, root * root, budget)
            if step is not None:
                return step
        # The n × n form subtracts nearly equal numbers, which float32 cannot afford.
        single = n >= d and try_factorise(gram_product(Phi, root), objective.alpha, LEAST_PIVOT)
        conjugate.earlier, expected = Earlier(single or hessian(point), root * root), 1
        return -conjugate.earlier.hessian.solve(point.gradient())

    return direction


# --------------------------------------------------------------------------------------------------
# Conjugate gradients
# --------------------------------------------------------------------------------------------------


class Earlier(NamedTuple):
    """The Hessian last factorised, and the rows' curvatures R = y(1 − y) at that time."""

    hessian: Gram
    R: Array


class ConjugateGradients:
    """A preconditioned conjugate-gradient solver of H·step = −∇E for one design Φ, in float32."""

    def __init__(self, Phi: Array, tolerance: float) -> None:
        self.Phi, self.tolerance = Phi, tolerance
        self.earlier: Earlier | None = None

    @cached_property
    def squares(self) -> Array | None:
        """Φ's entries squared if some column stands out, as under heavy tails; otherwise None."""
        sums = np.einsum("ij,ij->j", self.Phi, self.Phi)
        return np.square(self.Phi) if sums.max() > UNEVEN * _median(sums) else None

    def preconditioner(self, R: Array, alpha: float) -> Callable[[Array], Array]:
        """Return a function that cheaply approximates v ↦ H⁻¹v.

        It uses the earlier Hessian if there is one, or else H's larger diagonal entries if some
        column stands out. Otherwise it is the identity.
        """
        if earlier := self.earlier:
            return lambda v: earlier.hessian.solve(v).astype(np.float32, copy=False)
        if self.squares is None:
            return np.ndarray.copy
        diagonal = R.dot(self.squares) + alpha
        np.maximum(diagonal, _median(diagonal), out=diagonal)
        return lambda v: v / diagonal

    def solve(self, point: Iterate, R: Array, budget: int) -> tuple[Array | None, int]:
        """Return Newton's step, or None if `budget` iterations do not find it, and their number."""
        Phi, alpha, radius = self.Phi, point.objective.alpha, math.sqrt(point.w.dot(point.w))
        precondition, limit = self.preconditioner(R, alpha), self.tolerance * radius
        residual = np.negative(point.gradient(), dtype=np.float32)
        step, search = np.zeros(len(residual), np.float32), precondition(residual)
        size = first = residual.dot(search)
        for count in range(1, budget + 1):
            H_search = (Phi.dot(search) * R).dot(Phi) + alpha * search
            length = size / search.dot(H_search)
            if not 0 < length < np.inf:
                break
            step += length * search
            residual -= length * H_search
            preconditioned = precondition(residual)
            size, before = residual.dot(preconditioned), size
            if (distance := math.sqrt(step.dot(step))) > limit:
                is_rough = distance > FAR * radius and not self.earlier and self.squares is not None
                good = size < (ROUGHER if is_rough else ROUGH) ** 2 * first
            else:
                good = self.error(residual, preconditioned, R, alpha) <= FINE * limit
            if good:
                return step.astype(np.float64), count
            search = preconditioned + size / before * search
        return None, budget

    def error(self, residual: Array, preconditioned: Array, R: Array, alpha: float) -> float:
        """Return a bound on a step's error: a step small enough to end the fit must be accurate.

        The error is at most ‖residual‖/α. Also, if no row's curvature has fallen below a share c of
        the earlier one, H is at least c times the earlier Hessian, whose inverse turns `residual`
        into `preconditioned`. The error is then taken to be at most ‖preconditioned‖/c.
        """
        bound = math.sqrt(residual.dot(residual)) / alpha
        if self.earlier:
            return min(
                bound,
                math.sqrt(preconditioned.dot(preconditioned)) * max(1, (self.earlier.R / R).max()),
            )
        return bound


def _median(values: Array) -> float:
    """Return the median, or the upper of the two middle values."""
    return np.sort(values)[len(values) // 2]
