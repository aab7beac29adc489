"""Caps on the training rows: which rows a fit keeps, and how its model is corrected for that."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from linlab.learners.models import Model, Transformed
from linlab.store.record import Array


@dataclass(frozen=True, eq=False)
class Shifted(Transformed):
    """`model` with `offset` added to its log odds or, if it gives none, to its scores."""

    offset: float

    def transform(self, X: Array) -> Array:
        return X

    @property
    def moderated(self) -> bool:
        return False

    def decision_function(self, X: Array) -> Array:
        return self.log_odds(X)

    def log_odds(self, X: Array) -> Array:
        return self.model.log_odds(X) + self.offset

    @property
    def weights(self) -> Array:
        inner = self.model.weights  # type: ignore[attr-defined]
        return np.append(inner[0] + self.offset, inner[1:])

    @property
    def weights_std(self) -> Array:
        return self.model.weights_std  # type: ignore[attr-defined]


def corrected(model: Model, shift: float, X: Array, t: Array) -> Model:
    """Return the model for all the rows, given the one that was trained on the sample X and t.

    `shift` is the sample's `prior_shift`, which log odds simply gain (King and Zeng, 2001). Other
    scores are moved to where they make fewest errors, with each class weighted as in all the rows.
    """
    if not shift:
        return model
    if model.probabilistic:
        return Shifted(model, shift)
    scores, places = np.unique(model.decision_function(X), return_inverse=True)
    errors = np.cumsum(np.append(0, np.bincount(places, np.where(t, math.exp(shift), -1))))
    cuts = np.concatenate([scores[:1] - 1, (scores[1:] + scores[:-1]) / 2, scores[-1:] + 1])
    return Shifted(model, -float(cuts[errors.argmin()]))


def noting_cap(notes: Mapping[str, Any], used: int, wanted: int, things: str) -> dict[str, Any]:
    """`notes`, with a phrase such as "300 exemplars, not 2,930" added to "capped" if it is so."""
    if used >= wanted:
        return dict(notes)
    earlier = f"{notes['capped']}; " if "capped" in notes else ""
    return {**notes, "capped": f"{earlier}{used:,} {things}, not {wanted:,}"}
