"""The prior N(0, I/α) suits columns of about unit size. Decide whether these are."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from linlab.learners.scaling import Scaler, scaled, standard
from linlab.learners.steps import Learner, Step
from linlab.store.record import Array

Scale = Literal["auto", "standard", "none"]
SMALLEST, LARGEST = 0.1, 100.0


def in_units(
    scale: Scale, learner: Learner, X: Array, t: Array, rng: np.random.Generator
) -> Iterator[Step]:
    """Run `learner` on X as given or standardised, and tell it which."""
    scaler = _automatic(X) if scale == "auto" else standard if scale == "standard" else None
    inputs = "standardised" if scaler is standard else "as given"
    return (scaled(learner, scaler) if scaler else learner)(X, t, rng, inputs=inputs)


def _automatic(X: Array) -> Scaler | None:
    """As given if every varying column's largest magnitude is in range; a few rows often tell."""
    if np.abs(X[:32]).max(axis=0).min() >= SMALLEST and max(X.max(), -X.min()) <= LARGEST:
        return None
    low, high = X.min(axis=0), X.max(axis=0)
    magnitude = np.maximum(high, -low)
    if np.any((low < high) & ((magnitude < SMALLEST) | (magnitude > LARGEST))):
        return standard
    huge = magnitude > LARGEST  # constant, so it says nothing, but it would swamp w₀ in rounding
    return (lambda _: (low * huge, np.where(huge, np.inf, 1.0))) if huge.any() else None
