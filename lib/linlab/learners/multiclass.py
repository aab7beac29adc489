"""More than two classes, for a learner that takes two, and for training rows that lack a class."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from linlab.learners.base import Learner, Model, Status, Step, Transformed, checked_steps, last
from linlab.learners.traits import with_groups
from linlab.resampling import inner_folds, subset
from linlab.scoring import against_rest, by_class, log_softmax
from linlab.store.record import Array

FEW_ROWS = 2000  # beyond which one fold is enough to calibrate a learner's scores
LOG_POWERS = np.linspace(-1, 1.5, 51)  # of the powers among which one calibrates the probabilities
POWER_PRECISION = 8  # of the Gaussian prior on that logarithm


@dataclass(frozen=True, eq=False)
class Members(Model):
    """The log odds of each of the `members`, side by side."""

    members: tuple[Model, ...]

    def decision_function(self, X: Array) -> Array:
        return by_class([member.log_odds(X) for member in self.members])


@dataclass(frozen=True, eq=False)
class OneAgainstRest(Transformed):
    """Probabilities from `model`, which gives the log odds of each class against the rest.

    The classes' probabilities are raised to a `power` and divided by their sum (Zadrozny and Elkan,
    2002).
    """

    power: float = 1.0

    @property
    def probabilistic(self) -> bool:
        return True

    def decision_function(self, X: Array) -> Array:
        return log_softmax(-self.power * np.logaddexp(0, -self.model.decision_function(X)))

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

    Scores that are not log odds are calibrated first, on rows that their fit left out. Such rows
    also calibrate the joint probabilities, which are otherwise too unsure.
    """
    from linlab.learners.calibration import FOLDS, calibrated_model  # which imports this module

    def fitted(target: Array, rows: Array | slice = slice(None)) -> Step:
        learner = with_groups(base, subset(groups, rows))
        return last(checked_steps(learner(X[rows], target[rows], rng)))

    first, *others = targets = against_rest(t)
    steps, pairs = [fitted(first)], inner_folds(t, groups, FOLDS, rng)
    if steps[0].model.probabilistic:
        steps += map(fitted, others)
        members, pairs = [step.model for step in steps], pairs[:1]
        by_fold = [tuple(fitted(target, pairs[0][0]).model for target in targets)]
    else:
        pairs = pairs if len(t) <= FEW_ROWS else pairs[:1]
        averages = [calibrated_model(X, target, rng, groups, base, pairs) for target in targets]
        members, by_fold = [*averages], list(zip(*(a.members for a in averages), strict=True))
    power = 1.0
    if len(pairs[0][1]) < len(t):  # or else a class was too small to hold any rows out
        tests = zip(by_fold, pairs, strict=True)
        logs = [OneAgainstRest(Members(own)).log_odds(X[held]) for own, (_, held) in tests]
        power = _best_power(np.vstack(logs), np.concatenate([t[held] for _, held in pairs]))
    notes = {key: s.notes[key] for s in steps for key in ("capped", "inputs") if key in s.notes}
    notes["status"] = worst_status([step.status for step in steps])
    model = OneAgainstRest(Members(tuple(members)), power)
    yield Step(max(step.iteration for step in steps), model, notes)


def _best_power(logs: Array, t: Array) -> float:
    """Return the power of the probabilities exp(`logs`) that best predicts t, drawn towards 1.

    This is temperature scaling (Guo et al., 2017). It changes no decision.
    """
    powers = np.exp(LOG_POWERS)
    losses = [-log_softmax(power * logs)[np.arange(len(t)), t].sum() for power in powers]
    return float(powers[np.argmin(losses + POWER_PRECISION * LOG_POWERS**2 / 2)])


@dataclass(frozen=True, eq=False)
class AllClasses(Transformed):
    """`model`, which was trained on the classes that are `present`, with a score for every class.

    An absent class has the log probability `absent`, by Laplace's rule of succession.
    """

    present: Array
    classes: int
    absent: float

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
