"""Gaussian similarities to a few exemplars, as the features of any learner."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np

from linlab.arrays import row_blocks
from linlab.learners.base import Learner, Model, Step, Transformed
from linlab.learners.linalg import distances_to, similarities
from linlab.learners.perceptron import perceptron
from linlab.learners.selection import Trial, accuracy, choose
from linlab.learners.traits import declares, traits_of, with_groups
from linlab.learners.wrappers import noting_cap, prior_corrected, scaled, unit_range
from linlab.options import NOT_EMPTY, Count, Positive, Share
from linlab.resampling import at_most, hold_out, prior_shift, subset
from linlab.store.record import Array

Sigmas = Annotated[Sequence[Positive], NOT_EMPTY]
SIGMAS = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
BLOCK = 4096  # rows copied at one time


@dataclass(frozen=True, eq=False)
class Similarities(Transformed):
    """`model`, applied to exp(−‖x − e‖²/σ²) for each of the `exemplars` e.

    `rows` holds the exemplars' indices among the training rows.
    """

    exemplars: Array
    rows: Array
    sigma: float

    def transform(self, X: Array) -> Array:
        return similarities(distances_to(self.exemplars)(X), self.sigma)


@declares("kernel", groups=True)
def kernel(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    groups: Array | None = None,
    *,
    base: Learner = perceptron,
    sigmas: Sigmas = SIGMAS,
    exemplars: Share = 0.1,
    tune: Share = 0.1,
    max_exemplars: Count = 300,
    max_rows: Count = 50_000,
) -> Iterator[Step]:
    """Fit `base` to the rows' Gaussian similarities to exemplars, on columns scaled to [0, 1].

    The share `exemplars` of the rows serve as exemplars, up to `max_exemplars`. The kernel's width
    σ is the one of `sigmas` that is most accurate on a held-out share `tune` of the rows. At most
    `max_rows` rows are used. One step is yielded, with notes on the chosen σ and on each σ's
    accuracy. `sweep` gives the details.
    """
    learner = sweep(base, sigmas, exemplars, tune, max_exemplars, max_rows)
    return scaled(learner, unit_range)(X, t, rng, groups=groups)


def sweep(
    base: Learner, sigmas: Sigmas, exemplars: float, tune: float, max_exemplars: int, max_rows: int
) -> Learner:
    """Return a learner that fits `base` to kernel features, and chooses σ on validation rows.

    It holds out the share `tune` for validation (kernelTune), and draws the share `exemplars` from
    the other rows. `base` learns those other rows once for each σ, and the most accurate on
    kernelTune wins. A tie goes to the most accurate on its training rows, and then to the largest
    σ, the smoothest. The similarities are standardised, since at a large σ they all lie just below
    1.
    """
    widths = np.unique(np.array(sigmas, dtype=float))

    def learn(X: Array, t: Array, rng: np.random.Generator, groups: Array | None) -> Iterator[Step]:
        used = at_most(max_rows, t, rng)
        train, held = (used[part] for part in hold_out(t[used], tune, rng, subset(groups, used)))
        own = with_groups(base, subset(groups, train))
        standardising = partial(own, scale="standard") if traits_of(base).prior else scaled(own)
        wanted = min(max(round(exemplars * len(t)), 1), len(train))
        rows = np.sort(train[: min(wanted, max_exemplars)])
        distances = distances_to(X[rows])
        D_train, D_held = (
            np.concatenate([distances(X[part[rows]]) for rows in row_blocks(len(part), size=BLOCK)])
            for part in (train, held)
        )

        def trials(sigma: float) -> list[Trial]:
            K_train, K_held = similarities(D_train, sigma), similarities(D_held, sigma)
            return [Trial(standardising, (K_train, t[train]), (K_held, t[held]))]

        winner, best, accuracies = choose(map(trials, widths.tolist()), accuracy, rng)
        chosen = float(widths[winner])
        notes = noting_cap(best.notes, len(rows), wanted, "exemplars")
        notes = noting_cap(notes, len(used), len(t), "rows")
        notes.update(sigma=chosen, sigmas=widths, sigma_accuracy=accuracies)
        notes.update(exemplars=len(rows))
        notes.pop("inputs", None)  # that note describes the similarities, not X
        model: Model = best.model
        if shift := prior_shift(t, t[used]):
            model = prior_corrected(model, shift, similarities(D_train, chosen), t[train])
        yield Step(best.iteration, Similarities(model, X[rows], rows, chosen), notes)

    return learn
