"""Newton's method with α re-estimated between its steps, so as to maximise the evidence."""

import math
from typing import Any, NamedTuple

import numpy as np

from linlab.learners.logistic.newton import hessian
from linlab.learners.logistic.objective import Objective, Point, design
from linlab.learners.logistic.optimise import halving, minimise
from linlab.learners.logistic.posterior import Laplace
from linlab.learners.scaling import Scaled
from linlab.learners.steps import Status
from linlab.store.record import Array

FREE = 0.01  # the precision of w₀: a standard deviation of 10 in the log odds
LEAST = 0.25
TOLERANCE = 0.01
UPDATES = 40


class Tuned(NamedTuple):
    model: Scaled
    alpha: float
    log_evidence: float
    updates: int
    status: Status | None


def by_evidence(F: Array, t: Array) -> Tuned:
    """The posterior for the features F, with α = γ/‖w‖² (3.92)."""
    centre = F.mean(axis=0)
    Phi = design(F, t, (centre, np.ones(F.shape[1])))
    sign = Phi[:, 0].copy()
    power = max(np.einsum("ij,ij->", Phi[:, 1:], Phi[:, 1:]) / len(t), 1e-9)
    H: Any = None

    def at(w: Array, bias: float, alpha: float) -> Point:
        size = math.sqrt(alpha / FREE)
        Phi[:, 0], w[0] = sign * size, bias / size
        return Point(Objective(Phi, alpha), w)

    def direction(point: Point) -> Array:
        nonlocal H
        H = hessian(point)
        return -H.solve(point.gradient())

    def move(point: Point, heading: Array) -> tuple[Point, float]:
        new, length = halving(point, heading)
        alpha, w = point.objective.alpha, new.w
        gamma = max(len(H.lower) - 1 - alpha * H._lengths(np.eye(len(H.lower))).sum(), 0)
        again = (gamma + 1) / (w[1:].dot(w[1:]) + LEAST / power)
        return at(w, w[0] * abs(Phi[0, 0]), again), length

    start = at(np.zeros(Phi.shape[1]), math.log(t.sum() / (len(t) - t.sum())), power / 4)
    *_, (update, mode, status) = minimise(start, direction, move, TOLERANCE, UPDATES)
    alpha = mode.objective.alpha
    log_evidence = (len(mode.w) * math.log(alpha) - H.log_determinant()) / 2 - mode.value()
    size = math.sqrt(alpha / FREE)
    Phi /= size
    mode = Point(Objective(Phi, FREE), mode.w * size)
    model = Laplace(mode.w, logistic=True, precision=hessian(mode))
    return Tuned(
        Scaled(model, centre, np.full(len(centre), size)), alpha, log_evidence, update, status
    )
