"""Newton's direction −H⁻¹∇E (4.92): by the book, or by a cheaper route to the same optimum."""

import numpy as np

from linlab.learners.gram import Gram, gram, product, try_gram
from linlab.learners.objective import Objective, Point
from linlab.learners.optimise import Direction
from linlab.record import Array

CALL = 6e5  # numpy's own overhead in one conjugate-gradient step, in multiplications
LEAST_PIVOT = 1e-5  # a float32 Hessian that is closer to singular is not trusted
ROUGH = 0.1  # far from the optimum, a direction need only cut the residual to this share
FINE = 0.01  # the last direction's error, as a share of the stopping tolerance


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
    if n * d * m < CALL / 4:
        return exact
    Phi = objective.Phi.astype(np.float32)
    budget = int((n * d * m + m**3 / 2) / (9 * n * d + CALL))  # steps to one factorisation
    factorised: Gram | None = None
    expected = 6

    def direction(point: Point) -> Array:
        nonlocal factorised, expected
        root = np.add(point.root_curvature(), 1e-9, dtype=np.float32)  # no slow subnormals
        if 2 * expected <= budget:
            step, expected = _conjugate(point, Phi, root * root, factorised, budget, tolerance)
            if step is not None:
                return step
        # The n × n form subtracts nearly equal numbers, which float32 cannot afford.
        single = n >= d and try_gram(product(Phi, root), objective.alpha, LEAST_PIVOT)
        factorised, expected = single or hessian(point), 2
        return -factorised.solve(point.gradient())

    return direction


def _conjugate(
    point: Point, Phi: Array, R: Array, near: Gram | None, budget: int, tolerance: float
) -> tuple[Array | None, int]:
    """Solve H·step = −∇E by conjugate gradients: the step, if found in `budget`, and the count.

    `near` is an earlier Hessian, or else αI stands in. Applied to the residual, its inverse
    estimates the step's error.
    """
    alpha = point.objective.alpha
    solve = near.solve if near else lambda v: v / alpha
    residual = np.negative(point.gradient(), dtype=np.float32)
    step = np.zeros(len(residual), np.float32)
    search = solve(residual).astype(np.float32)
    size = first = residual.dot(search)
    stopping = tolerance**2 * point.w.dot(point.w)
    for count in range(1, budget + 1):
        bent = (Phi.dot(search) * R).dot(Phi) + alpha * search
        curvature = search.dot(bent)
        if not curvature > 0:
            break
        step += size / curvature * search
        residual -= size / curvature * bent
        error = solve(residual).astype(np.float32, copy=False)
        size, before = residual.dot(error), size
        on_the_way = size < ROUGH**2 * first and step.dot(step) > stopping
        if on_the_way or error.dot(error) <= FINE**2 * stopping:
            return step.astype(np.float64), count
        search = error + size / before * search
    return None, budget
