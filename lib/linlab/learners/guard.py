"""The wrapper around every learner: it fills in unknown values and answers for a single class."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from linlab.arrays import row_blocks
from linlab.errors import LinlabError
from linlab.learners.models import Linear, Model, Transformed
from linlab.learners.steps import Learner, Status, Step
from linlab.learners.traits import with_groups
from linlab.store.record import Array

SCORED_ROWS = 4096  # at one time
CONTRACT = "a learner must `yield Step(iteration, model)`, with a linlab.Linear or linlab.Model"


@dataclass(frozen=True, eq=False)
class Imputed(Transformed):
    """Unknown values (NaN) become the training means, `fill`.

    Rows are scored a block at a time, so no model inside needs memory in proportion to n.
    """

    fill: Array
    status: str  # how the fit ended

    def transform(self, X: Array) -> Array:
        return _filled(X, self.fill)

    def decision_function(self, X: Array) -> Array:
        return self._in_blocks(super().decision_function, X)

    def log_odds(self, X: Array) -> Array:
        return self._in_blocks(super().log_odds, X)

    def _in_blocks(self, score: Callable[[Array], Array], X: Array) -> Array:
        X = matrix(X)
        if X.shape[1] != len(self.fill):
            raise LinlabError(f"X has {X.shape[1]} columns; the model takes {len(self.fill)}")
        blocks = row_blocks(len(X) or 1, size=SCORED_ROWS)
        scores = np.concatenate([score(X[rows]) for rows in blocks])
        if scores.shape != (len(X),) or scores.dtype.kind not in "fi" or np.isnan(scores).any():
            raise LinlabError("a model must give each row one number: not true or false, nor NaN")
        return scores

    @property
    def weights(self) -> Array:
        return self.model.weights  # type: ignore[attr-defined]

    @property
    def weights_std(self) -> Array:
        return self.model.weights_std  # type: ignore[attr-defined]


def _filled(X: Array, fill: Array) -> Array:
    finite = np.isfinite(X)
    if finite.all():
        return X
    if np.isinf(X).any():
        raise LinlabError("X holds an infinite value; write NaN for an unknown one")
    return np.where(finite, X, fill)


def known_means(X: Array) -> Array:
    """Return the mean of each column's known values, or 0 if it has none."""
    known = np.isfinite(X)
    means = X.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
    # Rounding in the mean must not make a constant column vary.
    return np.nan_to_num(np.clip(means, np.fmin.reduce(X), np.fmax.reduce(X)))


def matrix(X: Any) -> Array:
    """X as rows of float64."""
    try:
        X = np.asarray(X, dtype=np.float64, order="C")
    except (ValueError, TypeError):
        raise LinlabError("X must hold numbers; linlab.load encodes text columns") from None
    if X.ndim != 2:
        raise LinlabError(f"X must have one row per example, n × d; its shape is {X.shape}")
    return X


def guarded(learner: Learner) -> Learner:
    """`learner`, for any training rows: with unknown values, or of one class only."""

    def learn(
        X: Array, t: Array, rng: np.random.Generator, groups: Array | None = None
    ) -> Iterator[Step]:
        n = len(X)
        with np.errstate(invalid="ignore", over="ignore"):  # the next line sees to those
            fill = np.ones(n) @ X / n
        if not np.isfinite(fill).all():
            X = _filled(X, fill := known_means(X))
        X, t = X.view(), t.view()
        X.flags.writeable = t.flags.writeable = False  # they are the caller's
        own = with_groups(learner, groups)
        steps = own(X, t, rng) if 0 < np.count_nonzero(t) < n else _one_class(X, t)
        for step in checked_steps(steps):
            yield Step(step.iteration, Imputed(step.model, fill, step.status), step.notes)

    return learn


def checked_steps(steps: Any) -> Iterator[Step]:
    """Yield what a learner returned, and refuse it unless it is one or more steps with models."""
    step = None
    for step in steps if isinstance(steps, Iterable) else ():
        if not (isinstance(step, Step) and isinstance(step.model, Model)):
            raise LinlabError(CONTRACT)
        yield step
    if step is None:
        raise LinlabError(CONTRACT)


def _one_class(X: Array, t: Array) -> Iterator[Step]:
    """By Laplace's rule of succession, the odds on the only class seen are n + 1 to 1."""
    weights = np.zeros(X.shape[1] + 1)
    weights[0] = np.log(len(t) + 1) * (1 if t[0] else -1)
    yield Step(0, Linear(weights, logistic=True), {"status": Status.ONE_CLASS})
