"""Newton's direction −H⁻¹∇E (Bishop 4.92): by the book, or by cheaper routes on larger data."""

import itertools
import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linlab.learners.linalg import Gram, gram, product, try_gram
from linlab.learners.logistic.objective import (
    Direction,
    Iterate,
    Objective,
    Update,
    halving,
    minimise,
)
from linlab.store.record import Array

# --------------------------------------------------------------------------------------------------
# Newton's direction −H⁻¹∇E (4.92): by the book, or by a cheaper route to the same optimum.
# --------------------------------------------------------------------------------------------------

CALL = 1.5e5  # what numpy's own overhead adds to a step, in multiplications (measured)
LEAST_PIVOT = 1e-5  # a float32 Hessian that is closer to singular is not trusted
EASY = 18  # a fit that needs more updates is ill-conditioned, and rough directions only delay it


def hessian(point: Iterate) -> Gram:
    """H = ΦᵀRΦ + αI (4.143), in float64."""
    return gram(product(point.objective.Phi, point.root_curvature()), point.objective.alpha)


def exact(point: Iterate) -> Array:
    return -hessian(point).solve(point.gradient())


def descend(start: Iterate, tolerance: float, cap: int) -> Update:
    """The last update on the quick route to the mode."""
    *_, end = minimise(start, quick(start.objective, tolerance), halving, tolerance, cap, FINE)
    return end


def quick(objective: Objective, tolerance: float) -> Direction:
    """Newton's direction from a float32 Hessian, by factorising it or by conjugate gradients.

    The gradient stays float64, so the optimum is the same. Conjugate gradients run while they
    are cheaper than a factorisation, which then becomes their preconditioner.
    """
    n, d = objective.Phi.shape
    m = min(n, d)
    if n * d * m < CALL:
        return exact
    Phi = objective.Phi.astype(np.float32)
    budget = int((n * d * m + m**3 / 2) / (9 * n * d + CALL))  # steps to one factorisation
    conjugate, expected, updates = Conjugate(Phi, tolerance), 6, itertools.count(1)

    def direction(point: Iterate) -> Array:
        nonlocal expected
        root = np.add(point.root_curvature(), 1e-9, dtype=np.float32)  # no slow subnormals
        margin = 3 if conjugate.earlier else 2  # the count grows, fastest as a factorisation ages
        if next(updates) <= EASY and margin * expected <= budget:
            with np.errstate(all="ignore"):  # what overflows fails, and is factorised instead
                step, expected = conjugate.solve(point, root * root, budget)
            if step is not None:
                return step
        # The n × n form subtracts nearly equal numbers, which float32 cannot afford.
        single = n >= d and try_gram(product(Phi, root), objective.alpha, LEAST_PIVOT)
        conjugate.earlier, expected = Earlier(single or hessian(point), root * root), 1
        return -conjugate.earlier.hessian.solve(point.gradient())

    return direction


# --------------------------------------------------------------------------------------------------
# Newton's equations H·step = −∇E, solved only as closely as matters by conjugate gradients.
# --------------------------------------------------------------------------------------------------

FAR = 0.03  # a step of this share of ‖w‖ will be followed by several more
ROUGH = 0.1  # a step that cannot be the last need only cut the residual to this share
ROUGHER = 0.4  # or to this, if it is far and outliers make the quadratic model poor anyway
FINE = 0.03  # the last step's error, as a share of the stopping limit
UNEVEN = 10  # a column's sum of squares stands out at this many times the median


class Earlier(NamedTuple):
    """The Hessian last factorised, and the rows' curvatures R = y(1 − y) at that time."""

    hessian: Gram
    R: Array


class Conjugate:
    """The solver for one design Φ, in float32."""

    def __init__(self, Phi: Array, tolerance: float) -> None:
        self.Phi, self.tolerance = Phi, tolerance
        self.earlier: Earlier | None = None

    @cached_property
    def squares(self) -> Array | None:
        """Φ's entries squared, if some column stands out, as under heavy tails."""
        sums = np.einsum("ij,ij->j", self.Phi, self.Phi)
        return np.square(self.Phi) if sums.max() > UNEVEN * _middle(sums) else None

    def preconditioner(self, R: Array, alpha: float) -> Callable[[Array], Array]:
        """A cheap likeness of H⁻¹, from the earlier Hessian or H's larger diagonal entries."""
        if earlier := self.earlier:
            return lambda v: earlier.hessian.solve(v).astype(np.float32, copy=False)
        if self.squares is None:
            return np.ndarray.copy
        diagonal = R.dot(self.squares) + alpha
        np.maximum(diagonal, _middle(diagonal), out=diagonal)
        return lambda v: v / diagonal

    def solve(self, point: Iterate, R: Array, budget: int) -> tuple[Array | None, int]:
        """The step, if found in `budget` iterations, and their number."""
        Phi, alpha, radius = self.Phi, point.objective.alpha, math.sqrt(point.w.dot(point.w))
        precondition, limit = self.preconditioner(R, alpha), self.tolerance * radius
        residual = np.negative(point.gradient(), dtype=np.float32)
        step, search = np.zeros(len(residual), np.float32), precondition(residual)
        size = first = residual.dot(search)
        for count in range(1, budget + 1):
            bent = (Phi.dot(search) * R).dot(Phi) + alpha * search
            length = size / search.dot(bent)
            if not 0 < length < np.inf:
                break
            step += length * search
            residual -= length * bent
            rest = precondition(residual)
            size, before = residual.dot(rest), size
            if (distance := math.sqrt(step.dot(step))) > limit:
                wild = distance > FAR * radius and not self.earlier and self.squares is not None
                good = size < (ROUGHER if wild else ROUGH) ** 2 * first
            else:
                good = self.error(residual, rest, R, alpha) <= FINE * limit
            if good:
                return step.astype(np.float64), count
            search = rest + size / before * search
        return None, budget

    def error(self, residual: Array, rest: Array, R: Array, alpha: float) -> float:
        """How far off a step can be: one small enough to end the fit must be provably close.

        That is at most ‖residual‖/α; and if no row's curvature has fallen below a share c of the
        earlier one, H is at least c times the earlier Hessian, which turns `residual` into `rest`.
        """
        bound = math.sqrt(residual.dot(residual)) / alpha
        if self.earlier:
            return min(bound, math.sqrt(rest.dot(rest)) * max(1, (self.earlier.R / R).max()))
        return bound


def _middle(values: Array) -> float:
    return np.sort(values)[len(values) // 2]
