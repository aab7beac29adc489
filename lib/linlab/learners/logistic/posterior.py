"""The model that Bayesian logistic regression returns."""

from dataclasses import dataclass, field

import numpy as np

from linlab.learners.models import Linear
from linlab.learners.numerics.gram import Gram
from linlab.store.record import Array, Deferred, now


@dataclass(frozen=True, eq=False)
class Laplace(Linear):
    """The posterior N(w | weights, S) with S⁻¹ = `precision` (4.144).

    Decisions do not need S, so it is computed when the first probability is asked for.
    """

    precision: Gram | Deferred[Gram] = field(kw_only=True)

    def variance(self, X: Array) -> Array:
        """σₐ² = φᵀSφ (4.150)."""
        return now(self.precision).quadratic(np.column_stack([np.ones(len(X)), X]))

    def log_odds(self, X: Array) -> Array:
        """κ(σₐ²)μₐ, where κ(σ²) = (1 + πσ²/8)^(−1/2) (4.154, 4.155)."""
        return self.decision_function(X) / np.sqrt(1 + np.pi * self.variance(X) / 8)

    @property
    def weights_std(self) -> Array:
        """Each weight's posterior standard deviation, √Sᵢᵢ."""
        return np.sqrt(now(self.precision).inverse_diagonal())
