"""Newton's method with α re-estimated between its steps, to maximise the evidence (Bishop 3.5.2).

The one loop knows one α. Each weight gets its own by a change of units: under the precision FREE,
a feature that is multiplied by √(FREE/α) has in effect the precision α. w₀ keeps FREE.
"""

import math
from typing import NamedTuple

import numpy as np

from linlab.learners.base import Status
from linlab.learners.linalg import Gram, Product, product, try_gram
from linlab.learners.logistic.newton import LEAST_PIVOT, hessian
from linlab.learners.logistic.objective import (
    Iterate,
    Laplace,
    Objective,
    design,
    halving,
    minimise,
)
from linlab.learners.wrappers import Scaled
from linlab.store.record import Array, Deferred, now

FREE = 0.01  # a standard deviation of 10 in the log odds
EXPECTED = 8.0  # the variance of the log odds over the rows, before any label is seen
POOLING = 30  # the most by which the other groups outweigh the data on a typical one
UPDATES = 100
STALE = 0.1  # ΦᵀRΦ is computed again when R has changed by this share


class Fitted(NamedTuple):
    posterior: Laplace  # on the features less `centre`, divided by `scale`
    centre: Array
    scale: Array
    energy: float  # the objective at the mode
    left_out: Deferred[Array]  # each row's log odds on the wrong class, were it left out
    updates: int
    status: Status | None

    @property
    def alphas(self) -> Array:
        return FREE * self.scale**2

    @property
    def weights(self) -> Array:
        """w₀ first, in the units of the features."""
        return Scaled(self.posterior, self.centre, self.scale).weights

    def log_evidence(self) -> float:
        """ln p(t | α), by Laplace's approximation (4.137)."""
        prior = len(self.posterior.weights) * math.log(FREE)
        return (prior - now(self.posterior.precision).log_determinant()) / 2 - self.energy


def by_evidence(F: Array, t: Array, tolerance: float, groups: Array | None = None) -> Fitted:
    """The posterior for the features F, with one α or, given their numbers, one for each group."""
    centre, positives = F.mean(axis=0), np.count_nonzero(t)
    signed = design(F, t, (centre, np.ones(len(centre))))
    power = float(np.einsum("ij,ij->", signed[:, 1:], signed[:, 1:])) / len(F)
    expected = EXPECTED / max(power, 1e-9)  # as the square of a weight
    Phi, factor = np.empty_like(signed), np.ones(signed.shape[1])
    curvature = _Curvature(signed, factor)
    latest: Gram

    def under(alphas: Array | float, w: Array, z: Array | None = None) -> Iterate:
        factor[1:] = np.sqrt(FREE / alphas)
        return Iterate(Objective(np.multiply(signed, factor, out=Phi), FREE), w / factor, z)

    def direction(point: Iterate) -> Array:
        nonlocal latest
        latest = curvature.at(point)
        return -latest.solve(point.gradient())

    def move(point: Iterate, heading: Array) -> tuple[Iterate, float]:
        new, length = halving(point, heading)
        w, determined = new.w * factor, np.maximum(1 - FREE * latest.inverse_diagonal(), 0)
        return under(_alphas(w[1:], determined[1:], expected, groups), w, new.z), length

    w = np.zeros(len(factor))
    w[0] = math.log(positives / (len(t) - positives))
    start = under(2 / expected, w)
    *_, (updates, mode, status) = minimise(start, direction, move, tolerance, UPDATES)
    posterior = Laplace(mode.w, logistic=True, precision=Deferred(hessian, mode))
    left_out = Deferred(lambda: _left_out(mode, curvature.at(mode)))
    return Fitted(posterior, centre, 1 / factor[1:], mode.value(), left_out, updates, status)


class _Curvature:
    """The Hessian, closely enough to steer by. Its costly part, ΦᵀRΦ, does not depend on α."""

    def __init__(self, signed: Array, factor: Array) -> None:
        self.signed, self.factor = signed.astype(np.float32), factor
        self.R, self.square = np.zeros(len(signed)), np.empty(0)

    def at(self, point: Iterate) -> Gram:
        if len(self.signed) < len(self.factor):
            return hessian(point)
        root = point.root_curvature() + 1e-9  # no slow subnormals
        R = root * root
        if np.abs(R - self.R).sum() > STALE * R.sum():
            self.R, self.square = R, product(self.signed, root.astype(np.float32)).square
        scaled = self.square * self.factor * self.factor[:, None]
        return try_gram(Product(scaled), FREE, LEAST_PIVOT) or hessian(point)


def _left_out(mode: Iterate, precision: Gram) -> Array:
    """By one Newton step from the mode, on the objective without that row."""
    variance = precision.quadratic(mode.objective.Phi)
    leverage = np.minimum(variance * mode.root_curvature() ** 2, 0.99)
    return mode.z + variance * mode.odds / mode.total / (1 - leverage)


def _alphas(w: Array, determined: Array, expected: float, groups: Array | None) -> Array | float:
    """α = γ/‖w‖² (3.92), where γ sums how well the data determine each weight (3.91).

    One more weight, of the expected size, is counted in, so that α stays finite on noise. A group
    likewise counts one weight of the size that is usual over all the groups, or part of one
    if the groups far outnumber the rows: else no column could stand out from thousands.
    """
    common = (determined.sum() + 1) / (w.dot(w) + expected)
    if groups is None:
        return common
    gammas, squares = np.bincount(groups, determined), np.bincount(groups, w * w)
    count = min(POOLING * gammas.mean() + 1e-9, 1)
    return ((gammas + count) / (squares + count / common))[groups]
