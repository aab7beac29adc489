"""Wrappers that shift and scale the columns, as measured on the training rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from linlab.arrays import row_blocks
from linlab.learners.models import Transformed
from linlab.learners.steps import Learner, Step
from linlab.store.record import Array

Scaler = Callable[[Array], tuple[Array, Array]]  # X ↦ centre, scale


@dataclass(frozen=True, eq=False)
class Scaled(Transformed):
    """`model` sees z = (x − centre) / scale.

    A column that was constant in training has an infinite scale: whatever it holds later, z is 0.
    """

    centre: Array
    scale: Array

    def transform(self, X: Array) -> Array:
        return rescale(X, self.centre, self.scale)

    @property
    def weights(self) -> Array:
        """A linear model's weights, in the units of x."""
        inner = self.model.weights  # type: ignore[attr-defined]
        slopes = inner[1:] / self.scale
        return np.concatenate([[inner[0] - slopes @ self.centre], slopes])

    @property
    def weights_std(self) -> Array:
        """Their posterior standard deviations. w₀ is the activation at x = 0."""
        model: Any = self.model
        at_zero = model.variance(self.transform(np.zeros((1, len(self.scale)))))
        return np.concatenate([np.sqrt(at_zero), model.weights_std[1:] / self.scale])


def rescale(X: Array, centre: Array, scale: Array, out: Array | None = None) -> Array:
    Z = np.subtract(X, centre, out=out)
    Z /= scale
    return Z


def standard(X: Array) -> tuple[Array, Array]:
    """To mean 0 and variance 1."""
    mean, square = np.zeros((2, X.shape[1]))
    for rows in row_blocks(*X.shape):
        Z = X[rows] - X[0]  # exact for a constant column, and accurate under a large offset
        mean += np.ones(len(Z)) @ Z / len(X)
        square += np.einsum("ij,ij->j", Z, Z) / len(X)
    deviation = np.sqrt(np.maximum(square - mean**2, 0))
    return X[0] + mean, np.where(deviation > 0, deviation, np.inf)


def unit_range(X: Array) -> tuple[Array, Array]:
    """To [0, 1]."""
    low, high = X.min(axis=0), X.max(axis=0)
    return low, np.where(high > low, high - low, np.inf)


def scaled(learner: Learner, scaler: Scaler = standard) -> Learner:
    """`learner`, trained on scaled columns."""

    def learn(X: Array, t: Array, rng: np.random.Generator, **options: Any) -> Iterator[Step]:
        centre, scale = scaler(X)
        for iteration, model, notes in learner(rescale(X, centre, scale), t, rng, **options):
            yield Step(iteration, Scaled(model, centre, scale), notes)

    return learn
