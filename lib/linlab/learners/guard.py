"""The wrapper around every learner: it fills in unknown values and answers for a single class."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from linlab.errors import LinlabError
from linlab.learners.models import Linear, Transformed
from linlab.learners.steps import Learner, Status, Step
from linlab.record import Array

BLOCK_ROWS = 4096


@dataclass(frozen=True, eq=False)
class Imputed(Transformed):
    """Unknown values (NaN) become the training means, `fill`.

    Rows are scored a block at a time, so no model inside needs memory in proportion to n.
    """

    fill: Array

    def transform(self, X: Array) -> Array:
        finite = np.isfinite(X)
        if finite.all():
            return X
        if np.isinf(X).any():
            raise LinlabError("X holds an infinite value; write NaN for an unknown one")
        return np.where(finite, X, self.fill)

    def decision_function(self, X: Array) -> Array:
        return self._in_blocks(super().decision_function, X)

    def log_odds(self, X: Array) -> Array:
        return self._in_blocks(super().log_odds, X)

    def _in_blocks(self, score: Callable[[Array], Array], X: Array) -> Array:
        X = matrix(X)
        if X.shape[1] != len(self.fill):
            raise LinlabError(f"X has {X.shape[1]} columns; the model takes {len(self.fill)}")
        starts = range(0, len(X) or 1, BLOCK_ROWS)
        return np.concatenate([score(X[i : i + BLOCK_ROWS]) for i in starts])

    @property
    def weights(self) -> Array:
        return self.model.weights  # type: ignore[attr-defined]

    @property
    def weights_std(self) -> Array:
        return self.model.weights_std  # type: ignore[attr-defined]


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

    def learn(X: Array, t: Array, rng: np.random.Generator) -> Iterator[Step]:
        n, d = X.shape
        fill = np.einsum("ij->j", X) / n
        if not np.isfinite(fill).all():
            known = np.isfinite(X)
            fill = X.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
            # Rounding in the mean must not make a constant column vary.
            fill = np.nan_to_num(np.clip(fill, np.fmin.reduce(X), np.fmax.reduce(X)))
            X = Imputed(Linear(np.zeros(d + 1)), fill).transform(X)
        if 0 < np.count_nonzero(t) < n:
            for iteration, model, notes in learner(X, t, rng):
                yield Step(iteration, Imputed(model, fill), notes)
        else:  # by Laplace's rule of succession, the odds on the class seen are n + 1 to 1
            weights = np.zeros(d + 1)
            weights[0] = np.log(n + 1) * (1 if t[0] else -1)
            yield Step(0, Imputed(Linear(weights, True), fill), {"status": Status.ONE_CLASS})

    return learn
