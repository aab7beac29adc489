"""Gaussian similarities to a few exemplars, as the features of any learner."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from linlab.learners.gaussian_kernel import distances_to, similarities
from linlab.learners.holdout import hold_out
from linlab.learners.models import Transformed
from linlab.learners.perceptron import perceptron
from linlab.learners.scaling import scaled, unit_range
from linlab.learners.steps import Learner, Step, last
from linlab.options import NOT_EMPTY, Count, Positive, Share
from linlab.record import Array

Sigmas = Annotated[Sequence[Positive], NOT_EMPTY]
SIGMAS = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)


@dataclass(frozen=True, eq=False)
class Similarities(Transformed):
    """`model` sees exp(−‖x − e‖²/σ²) for each of the `exemplars` e, the training rows `rows`."""

    exemplars: Array
    rows: Array
    sigma: float

    def transform(self, X: Array) -> Array:
        return similarities(distances_to(self.exemplars)(X), self.sigma)


def kernel(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    *,
    base: Learner = perceptron,
    sigmas: Sigmas = SIGMAS,
    exemplars: Share = 0.1,
    tune: Share = 0.1,
    max_exemplars: Count = 300,
) -> Iterator[Step]:
    """`sweep`, on columns scaled to [0, 1]."""
    return scaled(sweep, unit_range)(
        X, t, rng, base=base, sigmas=sigmas, exemplars=exemplars, tune=tune, cap=max_exemplars
    )


def sweep(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    base: Learner,
    sigmas: Sequence[float],
    exemplars: float,
    tune: float,
    cap: int,
) -> Iterator[Step]:
    """Hold out the share `tune` (kernelTune) and draw the share `exemplars` from the other rows.

    `base` learns those other rows once for each σ. The most accurate on kernelTune wins, and of
    equals the largest σ, which is the smoothest.
    """
    train, held = hold_out(t, tune, rng)
    wanted = min(max(round(exemplars * len(t)), 1), len(train))
    rows = np.sort(train[: min(wanted, cap)])
    D_train, D_held = map(distances_to(X[rows]), (X[train], X[held]))
    accuracy: dict[float, float] = {}
    for sigma in sorted(set(map(float, sigmas))):
        step = last(base(similarities(D_train, sigma), t[train], rng))
        accuracy[sigma] = np.mean(step.model.predict(similarities(D_held, sigma)) == t[held])
        if accuracy[sigma] == max(accuracy.values()):
            best, chosen = step, sigma
    notes = {
        **best.notes,
        "sigma": chosen,
        "sigmas": np.array(list(accuracy)),
        "sigma_accuracy": np.array(list(accuracy.values())),
        "exemplars": len(rows),
    }
    if wanted > cap:
        notes["capped"] = f"{cap:,} exemplars, not {wanted:,}"
    yield Step(best.iteration, Similarities(best.model, X[rows], rows, chosen), notes)
