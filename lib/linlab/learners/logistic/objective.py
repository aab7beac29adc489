"""The negative log posterior of logistic regression, the loop that minimises it, and its result.

`Objective` and `Iterate` define the function E(w), apart from any way of minimising it. Every
optimiser shares one loop and one stopping test, `minimise`: an optimiser is just a `Direction` and
a `Move`, the rule for the step's length. `Laplace` is the model that Bayesian logistic regression
returns.

The prior N(0, I/α) suits columns of unit size, so `in_units` standardises them by default.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from linlab.arrays import row_blocks
from linlab.learners.base import Inputs, Linear, Status, Step
from linlab.learners.linalg import Gram
from linlab.learners.wrappers import Scaled, rescale, standard_scaler
from linlab.store.record import Array, Deferred, now

# These two are arrays, so that numpy need not convert them at every call.
LARGEST_EXPONENT = np.array(700.0)  # e⁷⁰⁰ is finite, and σ(700) is 1 to the last bit
ONE = np.array(1.0)

HALVINGS = 100  # the most times that one step is halved
NOTHING = 1e-24  # a slope below this at w = 0 is rounding: the start is already the optimum


# --------------------------------------------------------------------------------------------------
# The objective
# --------------------------------------------------------------------------------------------------


def design(X: Array, t: Array, units: tuple[Array, Array] | None = None) -> Array:
    """Return the signed design matrix Φ, which is [1, X] with the positive examples' rows negated.

    Φw is then each row's log odds on the wrong class. With `units`, a centre and a scale, X is
    rescaled on the way, so that Φ is the only copy.
    """
    Phi = np.empty((len(X), X.shape[1] + 1))
    Phi[:, 0] = sign = np.where(t, -1.0, 1.0)
    for rows in row_blocks(*X.shape):
        Z = rescale(X[rows], *units) if units else X[rows]
        np.multiply(Z, sign[rows, None], out=Phi[rows, 1:])
    return Phi


class TrainingRows(NamedTuple):
    """The arguments of `design`: the rows, their classes, and optionally a centre and a scale."""

    X: Array
    t: Array
    units: tuple[Array, Array] | None = None


class Objective:
    """E(w) = Σₙ ln(1 + exp(zₙ)) + α‖w‖²/2 (4.142), where z = Φw for the signed design Φ."""

    def __init__(self, Phi: Array, alpha: float) -> None:
        self.Phi, self.alpha = Phi, alpha

    def origin(self) -> "Iterate":
        """Return the iterate at w = 0."""
        n, d = self.Phi.shape
        return Iterate(self, np.zeros(d), np.zeros(n))

    def at(self, w: Array) -> "Iterate":
        """Return the iterate at w."""
        return Iterate(self, w)


class Iterate:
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
        """Return E(w)."""
        loss = np.maximum(np.log1p(self.odds), self.z).sum()
        return float(loss + self.objective.alpha * self.w.dot(self.w) / 2)

    def gradient(self) -> Array:
        """Return ∇E, which in the signs of (4.91) is Φᵀ(y − t) + αw."""
        if self._gradient is None:
            wrong = self.odds / self.total
            self._gradient = wrong.dot(self.objective.Phi) + self.objective.alpha * self.w
        return self._gradient

    def root_curvature(self) -> Array:
        """Return √(y(1 − y)) for each row.

        If B is Φ with each row multiplied by this, the Hessian is BᵀB + αI (4.143).
        """
        return np.sqrt(self.odds) / self.total


# --------------------------------------------------------------------------------------------------
# Minimising it
# --------------------------------------------------------------------------------------------------


Direction = Callable[[Iterate], Array]
# A move takes a point and a direction, and returns the new point and the full step's length.
Move = Callable[[Iterate, Array], tuple[Iterate, float]]
Update = tuple[int, Iterate, Status | None]  # its number, where it led, and how the fit ended


def minimise(
    start: Iterate, direction: Direction, move: Move, tolerance: float, cap: int, fine: float = 0
) -> Iterator[Update]:
    """Yield each update from `start`, until ‖Δw‖ < tolerance · ‖w‖ or there have been `cap`.

    Only the last update has a status. Δw is the full step, since a step that had to be cut short is
    no sign of convergence. With `fine`, the remaining distance to the optimum, as estimated from
    the remaining slope, must also be within that share of the limit.
    """
    point = start
    for update in range(1, cap + 1):
        heading = direction(point)
        new, length = move(point, heading)
        distance = length * math.sqrt(heading.dot(heading))
        if not distance < 1e100:
            yield update - 1, point, Status.DIVERGED
            return
        limit = tolerance * math.sqrt(point.w.dot(point.w))
        converged = distance < limit if limit else -point.gradient().dot(heading) < NOTHING
        if converged and fine and limit:
            before, after = (abs(at.gradient().dot(heading)) for at in (point, new))
            converged = distance * after <= fine * limit * before
        if converged:
            yield update, new, Status.CONVERGED
            return
        if update < cap:
            yield update, new, None
        point = new
    yield cap, point, Status.DIVERGED if point.value() > start.value() else Status.CAP


def downhill(point: Iterate) -> Array:
    """Return −∇E, the direction of gradient ascent on the log posterior."""
    return -point.gradient()


def fixed(eta: float) -> Move:
    """Return the move that always steps by η times the direction."""
    return lambda point, direction: (point.objective.at(point.w + eta * direction), eta)


def halving(point: Iterate, direction: Array) -> tuple[Iterate, float]:
    """Take the full step if it lowers the objective; otherwise half of it, and so on.

    Return the new point and the full step's length, which is always 1.
    """
    for _ in range(HALVINGS):
        new = point.objective.at(point.w + direction)
        # E is convex, so it has fallen if it still slopes down, and the gradient is needed next.
        if new.gradient().dot(direction) <= 0 or new.value() < point.value():
            return new, 1.0
        direction = direction / 2
    return point, 1.0


def armijo(sufficient: float) -> Move:
    """Return the move of a backtracking line search by Armijo's rule.

    It halves the step until E falls by `sufficient` times what its slope predicts. Each search
    starts from the inverse of the curvature met along the last step (Barzilai and Borwein), so the
    step can grow again. The longest step so far counts as the full step.
    """
    length, longest = 1.0, 0.0

    def move(point: Iterate, direction: Array) -> tuple[Iterate, float]:
        nonlocal length, longest
        along = point.objective.Phi.dot(direction)  # so that each trial costs O(n)
        value, slope = point.value(), point.gradient().dot(direction)
        for _ in range(HALVINGS):
            new = Iterate(point.objective, point.w + length * direction, point.z + length * along)
            if new.value() <= value + sufficient * length * slope:
                longest = max(longest, length)
                flattening = new.gradient().dot(direction) - slope
                length *= -slope / flattening if flattening > 0 else 2
                return new, longest
            length /= 2
        return point, longest

    return move


# --------------------------------------------------------------------------------------------------
# The Laplace approximation
# --------------------------------------------------------------------------------------------------


@dataclass(frozen=True, eq=False)
class Laplace(Linear):
    """The posterior N(w | weights, S) with S⁻¹ = `precision` (4.144).

    Decisions do not need S, so it is computed when the first probability is asked for.
    """

    precision: Gram | Deferred[Gram] = field(kw_only=True)

    def variance(self, X: Array) -> Array:
        """Return the variance of each row's activation, σₐ² = φᵀSφ (4.150)."""
        return now(self.precision).quadratic(np.column_stack([np.ones(len(X)), X]))

    def log_odds(self, X: Array) -> Array:
        """Return κ(σₐ²)μₐ for each row, where κ(σ²) = (1 + πσ²/8)^(−1/2) (4.154, 4.155)."""
        return self.decision_function(X) / np.sqrt(1 + np.pi * self.variance(X) / 8)

    @property
    def weights_std(self) -> Array:
        """Each weight's posterior standard deviation, √Sᵢᵢ."""
        return np.sqrt(now(self.precision).inverse_diagonal())


# --------------------------------------------------------------------------------------------------
# The units of the columns
# --------------------------------------------------------------------------------------------------


Scale = Literal["auto", "standard", "none"]  # auto is standard, unless the configuration says none


def in_units(
    scale: Scale, learn: Callable[[TrainingRows, str], Iterator[Step]], X: Array, t: Array
) -> Iterator[Step]:
    """Run `learn` on the rows of X, standardised or as given, and yield its steps.

    `learn` is told which of the two it got. The yielded models take X in its original units.
    """
    if scale == "none":
        yield from learn(TrainingRows(X, t), Inputs.AS_GIVEN)
        return
    units = standard_scaler(X)
    for iteration, model, notes in learn(TrainingRows(X, t, units), Inputs.STANDARDISED):
        yield Step(iteration, Scaled(model, *units), notes)
