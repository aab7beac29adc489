"""The contract between linlab and a learner: the models that it makes, and the steps it yields.

A learner is a function `learner(X, t, rng, **options)` that yields steps. Each step holds a model,
and the last step's model is the result of the fit.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from linlab.errors import LinlabError
from linlab.scoring import class_probabilities, decided
from linlab.store.record import Array, Record

# --------------------------------------------------------------------------------------------------
# Models
# --------------------------------------------------------------------------------------------------


class Model(Record):
    """A fitted classifier: a frozen dataclass of arrays, or of other models.

    A subclass need only define `decision_function`. Linear models also have `weights`, with w₀
    first and in the units of X.

    >>> @dataclass(frozen=True)
    ... class Stump(Model):
    ...     threshold: float
    ...
    ...     def decision_function(self, X):
    ...         return X[:, 0] - self.threshold
    >>> Stump(threshold=2.0).predict(np.array([[1.0], [3.0]]))
    array([0, 1])
    """

    def decision_function(self, X: Array) -> Array:
        """Return one score for each row of X. A score of 0 or more predicts the positive class.

        With more than two classes, a row has a score for each, and the highest wins.
        """
        raise LinlabError(f"{type(self).__name__} needs a method decision_function(X)")

    @property
    def probabilistic(self) -> bool:
        """Whether `log_odds` and `predict_proba` mean anything."""
        return False

    @property
    def moderated(self) -> bool:
        """Whether `log_odds` allows for uncertain parameters, and `decision_function` does not."""
        return type(self).log_odds is not Model.log_odds

    @property
    def takes_table(self) -> bool:
        """Whether it needs the features as they are, in a `FeatureTable`, and not as a matrix."""
        return False

    def log_odds(self, X: Array) -> Array:
        """Return ln [p(t = 1 | x) / p(t = 0 | x)] for each row x.

        With more than two classes, they are each class's log probability, up to a constant.
        """
        return self.decision_function(X)

    def predict(self, X: Array) -> Array:
        """Return the predicted class of each row, counted from 0."""
        return decided(self.decision_function(X))

    def predict_proba(self, X: Array) -> Array:
        """Return the probabilities, with a row for each row of X and a column for each class."""
        if not self.probabilistic:
            raise LinlabError("this model gives no probabilities; use decision_function")
        return class_probabilities(self.log_odds(X))


@dataclass(frozen=True, eq=False)
class Linear(Model):
    """The linear model a = w₀ + wᵀx. If it is `logistic`, p(t = 1 | x) = σ(a) (4.65, 4.87).

    `weights` holds w₀ and then a weight for each column.

    >>> model = Linear(np.array([-1.0, 2.0]), logistic=True)
    >>> model.decision_function(np.array([[0.0], [2.0]]))
    array([-1.,  3.])
    >>> model.predict_proba(np.array([[0.5]]))
    array([[0.5, 0.5]])
    """

    weights: Array
    logistic: bool = False

    def decision_function(self, X: Array) -> Array:
        if np.shape(self.weights) != (X.shape[1] + 1,):
            raise LinlabError("Linear takes a vector of w₀ and then a weight for each column")
        return X @ self.weights[1:] + self.weights[0]

    @property
    def probabilistic(self) -> bool:
        return self.logistic


@dataclass(frozen=True, eq=False)
class Transformed(Model):
    """`model` applied to `transform(X)`: the base of every wrapper's model."""

    model: Model

    def transform(self, X: Array) -> Array:
        """Return the rows of X as the inner model sees them: by default, unchanged."""
        return X

    def decision_function(self, X: Array) -> Array:
        return self.model.decision_function(self.transform(X))

    @property
    def probabilistic(self) -> bool:
        return self.model.probabilistic

    @property
    def moderated(self) -> bool:
        return self.model.moderated

    @property
    def takes_table(self) -> bool:
        return self.model.takes_table

    def log_odds(self, X: Array) -> Array:
        return self.model.log_odds(self.transform(X))


def layers(model: Model) -> Iterator[Model]:
    """Yield a model, and then each model that it wraps, the innermost last."""
    yield model
    if isinstance(model, Transformed):
        yield from layers(model.model)


# --------------------------------------------------------------------------------------------------
# Learners and their steps
# --------------------------------------------------------------------------------------------------


class Status(StrEnum):
    """How a fit ended, as the last step's note "status". A closed-form fit may leave it out."""

    CONVERGED = "converged"
    STOPPED_EARLY = "stopped early"
    CAP = "hit the cap"
    DIVERGED = "diverged"
    ONE_CLASS = "one class only"


class Inputs(StrEnum):
    """The units in which a logistic learner saw the columns: its note "inputs"."""

    AS_GIVEN = "as given"
    STANDARDISED = "standardised"


class Step(NamedTuple):
    """The state of a fit after some iterations. A learner's last step is its result.

    Each of the `notes` is a number, a string or a one-dimensional array. One that is costly to
    compute can be `Deferred`. It is then computed only if needed, and outside the timed fit.

    >>> step = Step(100, Linear(np.zeros(3)), {"status": "hit the cap"})
    >>> step.iteration, step.status
    (100, 'hit the cap')
    """

    iteration: int
    model: Model
    notes: Mapping[str, Any] = MappingProxyType({})

    @property
    def status(self) -> str:
        return str(self.notes.get("status", Status.CONVERGED))


CONTRACT = "a learner must `yield Step(iteration, model)`, with a linlab.Linear or linlab.Model"

# X is n × d, float64, finite and not to be changed; t is n integers, both 0 and 1 among them.
# A learner that declares `classes` may be given more, each of which occurs.
Learner = Callable[..., Iterator[Step]]


def checked_steps(steps: Any) -> Iterator[Step]:
    """Yield what a learner returned, and refuse it unless it is one or more steps with models."""
    step = None
    for step in steps if isinstance(steps, Iterable) else ():
        if not (isinstance(step, Step) and isinstance(step.model, Model)):
            raise LinlabError(CONTRACT)
        yield step
    if step is None:
        raise LinlabError(CONTRACT)


def last(steps: Iterable[Step]) -> Step:
    """Run a learner to its end, and return its last step."""
    return deque(steps, maxlen=1)[0]
