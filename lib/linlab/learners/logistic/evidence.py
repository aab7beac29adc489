"""Newton's method with α re-estimated between its steps, to maximise the evidence (Bishop 3.5.2).

`minimise` knows only a single α, so each weight gets its own by a change of units: under the
precision FREE, a feature that is multiplied by √(FREE/α) has in effect the precision α. The bias w₀
keeps the precision FREE.
"""

import math
from typing import NamedTuple

import numpy as np

from linlab.learners.base import Status
from linlab.learners.linalg import Gram, Product, gram_product, try_factorise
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

FREE = 0.01  # the precision of a nearly flat prior: a standard deviation of 10 in the log odds
EXPECTED = 8.0  # the variance of the log odds over the rows, before any label is seen
POOLING = 30  # the most by which the other groups outweigh the data on a typical one
UPDATES = 100
STALE = 0.1  # ΦᵀRΦ is computed again when R has changed by this share


class Fitted(NamedTuple):
    """The result of `by_evidence`: the posterior under the chosen α, and how the fit went."""

    posterior: Laplace  # on the features less `centre`, divided by `scale`
    centre: Array
    scale: Array
    energy: float  # the objective at the mode
    left_out: Deferred[Array]  # each row's log odds on the wrong class, were it left out
    updates: int
    status: Status | None

    @property
    def alphas(self) -> Array:
        """The prior precision of each feature's weight."""
        return FREE * self.scale**2

    @property
    def weights(self) -> Array:
        """The weights at the mode, w₀ first, in the units of the features."""
        return Scaled(self.posterior, self.centre, self.scale).weights

    def log_evidence(self) -> float:
        """Return ln p(t | α), by Laplace's approximation (4.137)."""
        prior = len(self.posterior.weights) * math.log(FREE)
        return (prior - now(self.posterior.precision).log_determinant()) / 2 - self.energy


def by_evidence(F: Array, t: Array, tolerance: float, groups: Array | None = None) -> Fitted:
    """Fit logistic regression to the features F, with the α that maximises the evidence.

    All the features share one α unless `groups` gives each a group number, in which case each group
    has its own.
    """
    centre, positives = F.mean(axis=0), np.count_nonzero(t)
    signed = design(F, t, (centre, np.ones(len(centre))))
    power = float(np.einsum("ij,ij->", signed[:, 1:], signed[:, 1:])) / len(F)
    expected = EXPECTED / max(power, 1e-9)  # the expected square of a weight
    Phi, factor = np.empty_like(signed), np.ones(signed.shape[1])
    curvature = _Curvature(signed, factor)
    latest: Gram

    def with_alphas(alphas: Array | float, w: Array, z: Array | None = None) -> Iterate:
        factor[1:] = np.sqrt(FREE / alphas)
        return Iterate(Objective(np.multiply(signed, factor, out=Phi), FREE), w / factor, z)

    def direction(point: Iterate) -> Array:
        nonlocal latest
        latest = curvature.at(point)
        return -latest.solve(point.gradient())

    def move(point: Iterate, heading: Array) -> tuple[Iterate, float]:
        new, length = halving(point, heading)
        w, gammas = new.w * factor, np.maximum(1 - FREE * latest.inverse_diagonal(), 0)
        return with_alphas(_alphas(w[1:], gammas[1:], expected, groups), w, new.z), length

    w = np.zeros(len(factor))
    w[0] = math.log(positives / (len(t) - positives))
    start = with_alphas(2 / expected, w)
    *_, (updates, mode, status) = minimise(start, direction, move, tolerance, UPDATES)
    posterior = Laplace(mode.w, logistic=True, precision=Deferred(hessian, mode))
    left_out = Deferred(lambda: _left_out(mode, curvature.at(mode)))
    return Fitted(posterior, centre, 1 / factor[1:], mode.value(), left_out, updates, status)


class _Curvature:
    """An approximate Hessian, close enough for Newton's direction.

    Its costly part, ΦᵀRΦ, does not depend on α, and is reused until R has changed by `STALE`.
    """

    def __init__(self, signed: Array, factor: Array) -> None:
        self.signed, self.factor = signed.astype(np.float32), factor
        self.R, self.square = np.zeros(len(signed)), np.empty(0)

    def at(self, point: Iterate) -> Gram:
        if len(self.signed) < len(self.factor):
            return hessian(point)
        root = point.root_curvature() + 1e-9  # avoids slow subnormals
        R = root * root
        if np.abs(R - self.R).sum() > STALE * R.sum():
            self.R, self.square = R, gram_product(self.signed, root.astype(np.float32)).square
        scaled = self.square * self.factor * self.factor[:, None]
        return try_factorise(Product(scaled), FREE, LEAST_PIVOT) or hessian(point)


def _left_out(mode: Iterate, precision: Gram) -> Array:
    """Return each row's leave-one-out log odds on the wrong class.

    They are approximated by one Newton step from the mode, on the objective without that row.
    """
    variance = precision.quadratic(mode.objective.Phi)
    leverage = np.minimum(variance * mode.root_curvature() ** 2, 0.99)
    return mode.z + variance * mode.odds / mode.total / (1 - leverage)


def _alphas(w: Array, determined: Array, expected: float, groups: Array | None) -> Array | float:
    """Return α = γ/‖w‖² (3.92), for all the weights together or for each weight's group.

    γ sums how well the data have `determined` each weight (3.91). One more weight, whose square is
    `expected`, is counted in, so that α stays finite on noise. A group likewise counts one more
    weight, of the size that is usual over all the groups. If the groups far outnumber the rows it
    counts only part of one, or else no column could stand out from thousands.
    """
    common = (determined.sum() + 1) / (w.dot(w) + expected)
    if groups is None:
        return common
    gammas, squares = np.bincount(groups, determined), np.bincount(groups, w * w)
    count = min(POOLING * gammas.mean() + 1e-9, 1)
    return ((gammas + count) / (squares + count / common))[groups]
