"""The posterior's mode on very many rows, found without copying X.

On such data, reading X takes longer than the arithmetic, and copying it takes longer still. A
sample of the rows gives a starting point and an approximate Hessian. Each step then reads X once, a
block at a time.
"""

import numpy as np

from linlab.arrays import row_blocks
from linlab.learners.linalg import BLOCK_ROWS, Gram, Product, factorise
from linlab.learners.logistic.newton import FINE, descend, hessian
from linlab.learners.logistic.objective import (
    LARGEST_EXPONENT,
    Iterate,
    Objective,
    TrainingRows,
    Update,
    design,
    halving,
    minimise,
)
from linlab.store.record import Array

SAMPLE = 17  # one row in this many; a prime, to be out of step with any pattern in the rows
NEAR = 1e-6  # a finer tolerance is left to Φ itself, whose gradient has less rounding
FAR = 1e6  # standard deviations from 0; such a column must be centred before it is multiplied


class Streamed(Objective):
    """The objective without a stored Φ: signs and units are applied to vectors, not to X."""

    def __init__(self, rows: TrainingRows, alpha: float) -> None:
        self.X, self.sign, self.alpha = rows.X, np.where(rows.t, -1.0, 1.0), alpha
        n, d = rows.X.shape
        units: tuple[Array, Array] = rows.units or (np.zeros(d), np.ones(d))
        self.centre, self.scale = units
        self.blocks = list(row_blocks(n, size=BLOCK_ROWS * max(1, 100 // d)))

    def at(self, w: Array) -> Iterate:
        """Return the iterate at w, with its gradient, from one pass over X."""
        slopes = w[1:] / self.scale
        z, total, sums = np.full(len(self.X), w[0] - slopes.dot(self.centre)), 0.0, 0 * slopes
        for rows in self.blocks:
            z[rows] = self.sign[rows] * (z[rows] + self.X[rows].dot(slopes))
            odds = np.exp(np.minimum(z[rows], LARGEST_EXPONENT))
            residuals = self.sign[rows] * odds / (1 + odds)
            total, sums = total + residuals.sum(), sums + residuals.dot(self.X[rows])
        gradient = np.append(total, (sums - total * self.centre) / self.scale)
        return Iterate(self, w, z, gradient + self.alpha * w)

    def hessian(self, point: Iterate) -> Gram:
        """Return the exact Hessian at `point`, factorised, from one pass over X."""
        root, H = point.root_curvature(), np.zeros((len(point.w), len(point.w)))
        for rows in self.blocks:
            X = self.X[rows] - self.centre if self.centre.any() else self.X[rows]
            B = np.einsum("ij,i->ij", X, root[rows])
            H[0, 1:] += root[rows].dot(B)
            H[1:, 1:] += B.T.dot(B)
        H[0, 0], H[1:, 0], unit = root.dot(root), H[0, 1:], np.append(1, 1 / self.scale)
        return factorise(Product(H * unit * unit[:, None]), self.alpha)

    def finish(self, start: Iterate, tolerance: float, cap: int) -> tuple[Update, Gram]:
        """Take exact Newton steps, as a rule just one, and return the last update and its Hessian.

        The Hessian cannot be deferred until it is needed, as the caller may have changed X by then.
        """
        latest: Gram

        def direction(point: Iterate) -> Array:
            nonlocal latest
            latest = self.hessian(point)
            return -latest.solve(point.gradient())

        *_, end = minimise(start, direction, halving, tolerance, cap, FINE)
        return end, latest


def is_tall(n: int, d: int) -> bool:
    """Say whether the sample of n rows is large enough to give a good start for d weights."""
    return n >= SAMPLE * max(50 * d, 2000)


def warm_start(
    rows: TrainingRows, alpha: float, tolerance: float, cap: int
) -> tuple[Iterate | None, bool]:
    """Return a starting point for Newton's method, and whether it is already near the mode.

    From the mode and the Hessian of a sample, BFGS steps are taken on all the rows while each is
    less than half as long as the last. The point is None if the rows are too few, if a column lies
    too far from 0, or if the steps end no better than w = 0.
    """
    (n, d), (X, t, units) = rows.X.shape, rows
    if not is_tall(n, d + 1) or (units and (abs(units[0]) > FAR * units[1]).any()):
        return None, False
    sample = Objective(design(X[::SAMPLE], t[::SAMPLE], units), alpha / SAMPLE)
    _, mode, _ = descend(sample.origin(), 0.1, cap)
    point, before = Streamed(rows, alpha).at(mode.w), np.linalg.norm(mode.w)
    V = hessian(mode).whitening()
    inverse = V.T.dot(V) / SAMPLE
    while (size := np.linalg.norm(s := -inverse.dot(point.gradient()))) < before / 2:
        if size < max(tolerance, NEAR) * np.linalg.norm(point.w) / 2:
            return point, tolerance >= NEAR
        new = point.objective.at(point.w + s)
        y = new.gradient() - point.gradient()
        Hy, rho = inverse.dot(y), 1 / s.dot(y)
        change = rho * np.outer(s, (1 + rho * y.dot(Hy)) * s / 2 - Hy)
        point, before, inverse = new, size, inverse + change + change.T
    return point if point.value() < n * np.log(2) else None, False  # that is E at w = 0
