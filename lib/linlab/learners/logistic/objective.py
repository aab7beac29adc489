"""The negative log posterior of logistic regression, apart from any way of minimising it."""

from typing import NamedTuple

import numpy as np

from linlab.arrays import row_blocks
from linlab.learners.scaling import rescale
from linlab.store.record import Array

# As arrays, which numpy need not convert at every call.
LARGEST_EXPONENT = np.array(700.0)  # e⁷⁰⁰ is finite, and σ(700) is 1 to the last bit
ONE = np.array(1.0)


def design(X: Array, t: Array, units: tuple[Array, Array] | None = None) -> Array:
    """[1, X] with the positive examples' rows negated: Φw is the log odds on the wrong class.

    With `units`, a centre and a scale, X is rescaled on the way, so that Φ is the only copy.
    """
    Phi = np.empty((len(X), X.shape[1] + 1))
    Phi[:, 0] = sign = np.where(t, -1.0, 1.0)
    for rows in row_blocks(*X.shape):
        Z = rescale(X[rows], *units) if units else X[rows]
        np.multiply(Z, sign[rows, None], out=Phi[rows, 1:])
    return Phi


class Rows(NamedTuple):
    """What a design is made from."""

    X: Array
    t: Array
    units: tuple[Array, Array] | None = None


class Objective:
    """E(w) = Σₙ ln(1 + exp(zₙ)) + α‖w‖²/2 (4.142), where z = Φw for the signed design Φ."""

    def __init__(self, Phi: Array, alpha: float) -> None:
        self.Phi, self.alpha = Phi, alpha

    def origin(self) -> "Point":
        n, d = self.Phi.shape
        return Point(self, np.zeros(d), np.zeros(n))

    def at(self, w: Array) -> "Point":
        return Point(self, w)


class Point:
    """The objective at w. Given z = Φw, everything but the gradient costs O(n).

    Products are written `a.dot(b)`: on small data the call costs more than the arithmetic, and
    `a @ b` takes twice as long to make it.
    """

    __slots__ = ("_gradient", "objective", "odds", "total", "w", "z")

    def __init__(
        self, objective: Objective, w: Array, z: Array | None = None, gradient: Array | None = None
    ) -> None:
        self.objective, self.w = objective, w
        self.z = objective.Phi.dot(w) if z is None else z
        self.odds = np.exp(np.minimum(self.z, LARGEST_EXPONENT))  # on the wrong class
        self.total = self.odds + ONE
        self._gradient = gradient

    def value(self) -> float:
        loss = np.maximum(np.log1p(self.odds), self.z).sum()
        return float(loss + self.objective.alpha * self.w.dot(self.w) / 2)

    def gradient(self) -> Array:
        """Φᵀ(y − t) + αw in the signs of 4.91."""
        if self._gradient is None:
            wrong = self.odds / self.total
            self._gradient = wrong.dot(self.objective.Phi) + self.objective.alpha * self.w
        return self._gradient

    def root_curvature(self) -> Array:
        """√(y(1 − y)). With each row of Φ times this as B, the Hessian is BᵀB + αI (4.143)."""
        return np.sqrt(self.odds) / self.total
