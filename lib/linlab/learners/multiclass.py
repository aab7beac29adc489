"""More than two classes, for a learner that takes two, and for training rows that lack a class."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from linlab.learners.base import Learner, Model, Status, Step, Transformed, checked_steps, last
from linlab.learners.traits import with_groups
from linlab.scoring import against_rest, by_class, log_softmax
from linlab.store.record import Array

FEW_ROWS = 2000  # beyond which one fold is enough to calibrate a learner's scores


@dataclass(frozen=True, eq=False)
class Members(Model):
    """The log odds of each of the `members`, side by side."""

    members: tuple[Model, ...]

    def decision_function(self, X: Array) -> Array:
        return by_class([member.log_odds(X) for member in self.members])


@dataclass(frozen=True, eq=False)
class OneAgainstRest(Transformed):
    """Probabilities from `model`, which gives the log odds of each class against the rest.

    The classes' probabilities are divided by their sum (Zadrozny and Elkan, 2002).
    """

    def transform(self, X: Array) -> Array:
        return X

    @property
    def probabilistic(self) -> bool:
        return True

    def decision_function(self, X: Array) -> Array:
        return log_softmax(-np.logaddexp(0, -self.model.decision_function(X)))

    def log_odds(self, X: Array) -> Array:
        return self.decision_function(X)


def normalised(model: Model, t: Array) -> Model:
    """Return the model of the classes t, given one with scores for the problems `against_rest`."""
    return model if t.max() < 2 else OneAgainstRest(model)


def worst_status(statuses: list[Any]) -> Any:
    """Return the first of several fits' statuses that is not normal, or else the first."""
    normal = (Status.CONVERGED, Status.STOPPED_EARLY)
    return next((status for status in statuses if status not in normal), statuses[0])


def one_against_rest(
    X: Array, t: Array, rng: np.random.Generator, groups: Array | None, base: Learner
) -> Iterator[Step]:
    """Fit `base` to each class against the rest, and yield one step with their joint model.

    Scores that are not log odds are calibrated first, on rows that their fit left out.
    """
    from linlab.learners.calibration import FOLDS, calibrated_model  # which imports this module

    steps: list[Step] = []
    members = []
    for target in against_rest(t):
        if not steps or steps[0].model.probabilistic:
            steps.append(last(checked_steps(with_groups(base, groups)(X, target, rng))))
        if steps[0].model.probabilistic:
            members.append(steps[-1].model)
        else:
            fits = FOLDS if len(t) <= FEW_ROWS else 1
            members.append(calibrated_model(X, target, rng, groups, base, fits))
    notes = {key: s.notes[key] for s in steps for key in ("capped", "inputs") if key in s.notes}
    notes["status"] = worst_status([step.status for step in steps])
    model = OneAgainstRest(Members(tuple(members)))
    yield Step(max(step.iteration for step in steps), model, notes)


@dataclass(frozen=True, eq=False)
class AllClasses(Transformed):
    """`model`, which was trained on the classes that are `present`, with a score for every class.

    An absent class has the log probability `absent`, by Laplace's rule of succession.
    """

    present: Array
    classes: int
    absent: float

    def transform(self, X: Array) -> Array:
        return X

    def decision_function(self, X: Array) -> Array:
        return self._widened(self.model.decision_function(X))

    def log_odds(self, X: Array) -> Array:
        return self._widened(self.model.log_odds(X))

    @property
    def moderated(self) -> bool:
        return False

    def _widened(self, a: Array) -> Array:
        a = a if a.ndim > 1 else np.column_stack([0 * a, a])[:, : len(self.present)]
        scores = np.full((len(a), self.classes), self.absent)
        scores[:, self.present] = log_softmax(a)
        return scores
