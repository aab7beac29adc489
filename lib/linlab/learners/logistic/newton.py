"""Newton's direction −H⁻¹∇E (4.92): by the book, or by a cheaper route to the same optimum."""

import itertools

import numpy as np

from linlab.learners.logistic.conjugate import FINE, Conjugate, Earlier
from linlab.learners.logistic.objective import Objective, Point
from linlab.learners.logistic.optimise import Direction, Update, halving, minimise
from linlab.learners.numerics.gram import Gram, gram, product, try_gram
from linlab.store.record import Array

CALL = 1.5e5  # what numpy's own overhead adds to a step, in multiplications (measured)
LEAST_PIVOT = 1e-5  # a float32 Hessian that is closer to singular is not trusted
EASY = 18  # a fit that needs more updates is ill-conditioned, and rough directions only delay it


def hessian(point: Point) -> Gram:
    """H = ΦᵀRΦ + αI (4.143), in float64."""
    return gram(product(point.objective.Phi, point.root_curvature()), point.objective.alpha)


def exact(point: Point) -> Array:
    return -hessian(point).solve(point.gradient())


def descend(start: Point, tolerance: float, cap: int) -> Update:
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

    def direction(point: Point) -> Array:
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
