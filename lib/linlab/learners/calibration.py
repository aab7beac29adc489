"""Probabilities for a learner that gives only scores, by Platt's method (1999)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linlab.learners.base import Learner, Model, Step, Transformed, checked_steps, last
from linlab.learners.traits import Traits, declares, with_groups
from linlab.learners.wrappers import guarded
from linlab.resampling import inner_folds, subset
from linlab.store.record import Array

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Calibrated(Transformed):
    """A calibrated model, in which `model` turns the scores of `scorer` into log odds."""

    scorer: Model

    def transform(self, X: Array) -> Array:
        scores = self.scorer.decision_function(X)
        return scores if scores.ndim > 1 else scores[:, None]

    @property
    def status(self) -> str:
        return self.scorer.status  # type: ignore[attr-defined]


@dataclass(frozen=True, eq=False)
class Averaged(Model):
    """The mean of the log odds of the `members`."""

    members: tuple[Model, ...]

    def decision_function(self, X: Array) -> Array:
        return np.mean([member.log_odds(X) for member in self.members], axis=0)

    @property
    def probabilistic(self) -> bool:
        return True

    @property
    def takes_table(self) -> bool:
        return any(member.takes_table for member in self.members)


@declares("", groups=True)
def calibrated(
    X: Array, t: Array, rng: np.random.Generator, groups: Array | None = None, *, base: Learner
) -> Iterator[Step]:
    """Fit `base`, and calibrate its scores if it gives no probabilities.

    If `base` gives probabilities, its steps are yielded unchanged. Otherwise one step is yielded,
    whose model is the mean of five calibrated fits and whose notes are those of a fit on all the
    rows.

    The scale of the scores differs from fit to fit, so no calibration carries over to another. Each
    fit therefore leaves out one fold, on which a logistic regression calibrates its scores.
    """
    for step in checked_steps(with_groups(base, groups)(X, t, rng)):
        if step.model.probabilistic:
            yield step
    if step.model.probabilistic:
        return

    model = calibrated_model(X, t, rng, groups, base, inner_folds(t, groups, FOLDS, rng))
    yield Step(step.iteration, model, {**step.notes, "calibration": "Platt"})


def calibrated_model(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    groups: Array | None,
    base: Learner,
    pairs: list[tuple[Array, Array]],
) -> Averaged:
    """Return the mean of a fit of `base` for each pair of training and calibration rows."""
    from linlab.learners.auto.linear import blr_auto  # late: other results do not depend on it

    members = []
    for train, held in pairs:
        scorer = last(guarded(base)(X[train], t[train], rng, subset(groups, train))).model
        scores = scorer.decision_function(X[held]).reshape(len(held), -1)
        platt = guarded(blr_auto, Traits()) if t.max() > 1 else blr_auto
        members.append(Calibrated(last(platt(scores, t[held], rng)).model, scorer))
    return Averaged(tuple(members))
