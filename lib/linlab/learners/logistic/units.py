"""The prior N(0, I/α) suits columns of unit size, so that is what the logistic learners see."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from linlab.learners.scaling import scaled
from linlab.learners.steps import Learner, Step
from linlab.store.record import Array

Scale = Literal["auto", "standard", "none"]  # auto is standard, unless the configuration says none


def in_units(
    scale: Scale, learner: Learner, X: Array, t: Array, rng: np.random.Generator
) -> Iterator[Step]:
    """Run `learner` on X standardised or as given, and tell it which."""
    if scale == "none":
        return learner(X, t, rng, inputs="as given")
    return scaled(learner)(X, t, rng, inputs="standardised")
