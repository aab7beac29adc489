"""Newton's direction −H⁻¹∇E (4.92): by the book, or by a cheaper route to the same optimum."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from linlab.learners.logistic.objective import Objective, Point
from linlab.learners.logistic.optimise import Direction
from linlab.learners.numerics.gram import Gram, gram, product, try_gram
from linlab.store.record import Array

CALL = 1.5e5  # what numpy's own overhead adds to a step, in multiplications (measured)
LEAST_PIVOT = 1e-5  # a float32 Hessian that is closer to singular is not trusted
ROUGH = 0.1  # far from the optimum, a direction need only cut the residual to this share
FINE = 0.03  # the last direction's error, as a share of the stopping tolerance
EASY = 12  # a fit that needs more updates is ill-conditioned, and rough directions only delay it


def hessian(point: Point) -> Gram:
    """H = ΦᵀRΦ + αI (4.143), in float64."""
    return gram(product(point.objective.Phi, point.root_curvature()), point.objective.alpha)


def exact(point: Point) -> Array:
    return -hessian(point).solve(point.gradient())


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
    earlier: Earlier | None = None
    expected, updates = 6, itertools.count(1)

    def direction(point: Point) -> Array:
        nonlocal earlier, expected
        root = np.add(point.root_curvature(), 1e-9, dtype=np.float32)  # no slow subnormals
        if next(updates) <= EASY and 2 * expected <= budget:
            with np.errstate(all="ignore"):  # what overflows fails, and is factorised instead
                step, expected = _conjugate(point, Phi, root * root, earlier, budget, tolerance)
            if step is not None:
                return step
        # The n × n form subtracts nearly equal numbers, which float32 cannot afford.
        single = n >= d and try_gram(product(Phi, root), objective.alpha, LEAST_PIVOT)
        earlier, expected = Earlier(single or hessian(point), root * root), 2
        return -earlier.hessian.solve(point.gradient())

    return direction


class Earlier(NamedTuple):
    hessian: Gram
    R: Array


def _conjugate(
    point: Point, Phi: Array, R: Array, earlier: Earlier | None, budget: int, tolerance: float
) -> tuple[Array | None, int]:
    """Solve H·step = −∇E by conjugate gradients: the step, if found in `budget`, and the count.

    A step small enough to end the fit must be provably close. Its error is at most ‖residual‖/α;
    and if no row's curvature has fallen below a share c of the earlier one, H is at least c times
    the earlier Hessian.
    """
    alpha = point.objective.alpha
    residual = np.negative(point.gradient(), dtype=np.float32)

    def precondition(v: Array) -> Array:
        return earlier.hessian.solve(v).astype(np.float32, copy=False) if earlier else v.copy()

    step, search = np.zeros(len(residual), np.float32), precondition(residual)
    size = first = residual.dot(search)
    stopping = tolerance * math.sqrt(point.w.dot(point.w))
    for count in range(1, budget + 1):
        bent = (Phi.dot(search) * R).dot(Phi) + alpha * search
        length = size / search.dot(bent)
        if not 0 < length < np.inf:
            break
        step += length * search
        residual -= length * bent
        rest = precondition(residual)
        size, before = residual.dot(rest), size
        if step.dot(step) > stopping**2:
            good = size < ROUGH**2 * first
        else:
            error = math.sqrt(residual.dot(residual)) / alpha
            if earlier:
                error = min(error, math.sqrt(rest.dot(rest)) * max(1, (earlier.R / R).max()))
            good = error <= FINE * stopping
        if good:
            return step.astype(np.float64), count
        search = rest + size / before * search
    return None, budget
