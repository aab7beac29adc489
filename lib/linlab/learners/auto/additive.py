"""Log odds that are a sum of one curve for each column."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from linlab.learners.auto.ranks import Ranks, ranks
from linlab.learners.caps import at_most, noting_cap
from linlab.learners.logistic.evidence import by_evidence
from linlab.learners.models import Model, Transformed
from linlab.learners.steps import Step
from linlab.learners.traits import declares
from linlab.options import Count
from linlab.store.record import Array, now


@dataclass(frozen=True, eq=False)
class Ramps(Transformed):
    ranks: Ranks
    count: int

    def transform(self, X: Array) -> Array:
        return _ramps(self.ranks.of(X), self.count)


def _ramps(R: Array, count: int) -> Array:
    return (count * R[:, :, None] - np.arange(count)).clip(0, 1).reshape(len(R), R.shape[1] * count)


@declares("additive", gloss="a curve for each feature", bayesian=True, complexity=1)
def additive(
    X: Array, t: Array, rng: np.random.Generator, *, ramps: Count = 6, max_rows: Count = 20_000
) -> Iterator[Step]:
    """`blr-auto` on ramps of each column's ranks."""
    used = at_most(max_rows, t, rng)
    ranked = ranks(X[used])
    fit = by_evidence(_ramps(ranked.of(X[used]), ramps), t[used])
    notes = noting_cap({"status": fit.status, "alpha": fit.alpha}, len(used), len(t), "rows")
    yield Step(fit.updates, Ramps(fit.model, ranked, ramps), notes)


def shapes(model: Model, column: int, values: Array) -> tuple[Array, Array]:
    """What `column` adds to the log odds at `values`, beside its training mean, and the s.d."""
    inner: Any = model
    while not isinstance(inner, Ramps):
        inner = inner.model
    X = np.zeros((len(values), len(inner.ranks.values)))
    X[:, column] = values
    scaled: Any = inner.model
    Z = scaled.transform(inner.transform(X))
    Z[:, np.arange(Z.shape[1]) // inner.count != column] = 0
    Z = np.column_stack([np.zeros(len(Z)), Z])
    return Z @ scaled.model.weights, np.sqrt(now(scaled.model.precision).quadratic(Z))
