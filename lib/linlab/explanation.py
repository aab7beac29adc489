"""Each feature's contribution to a row's log odds: Shapley values from sampled orders.

A walk starts at the typical row, and gives it the explained row's values one feature at a time. A
feature's contribution is the change in the log odds at its step, averaged over several orders of
the features. The changes along any one walk add up to the whole difference, so their means do too.
Each order is also walked in reverse, which makes the result exact unless three or more features
interact. The orders depend only on the number of features, so no row affects another.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from linlab.arrays import row_blocks, spans_of
from linlab.data.dataset import Encoding, FeatureTable
from linlab.data.documents import documents_of
from linlab.errors import LinlabError
from linlab.learners.auto.additive import Curves, interpolate
from linlab.learners.base import Linear, Model, Transformed
from linlab.learners.blend import Blend, blended
from linlab.learners.calibration import Averaged
from linlab.learners.coders import Coded, DateParts, LevelEffects
from linlab.learners.gaussian import Discriminants
from linlab.learners.logistic.objective import Laplace
from linlab.learners.multiclass import AllClasses, Members, OneAgainstRest
from linlab.learners.wrappers import Imputed, Scaled, Screened, Shifted
from linlab.parallel import all_cores, results
from linlab.seeds import stream
from linlab.store.record import Array, now

STEPS = 300  # for each row, over all its walks, unless the fewest orders need more
FEWEST_ORDERS, MOST_ORDERS = 2, 32
CELLS = 1_000_000  # numbers in one working array
TASK_ROWS = 250


class Explanation(NamedTuple):
    """For each row, `base` plus its `contributions` is the log odds of the class `explained`.

    That class is an index into the model's classes: 1 of two, and else the predicted one.
    """

    contributions: Array  # rows × features
    base: Array  # the typical row's log odds
    explained: Array


def explain(
    model: Model, encoding: Encoding, X: Any, typical: Array, orders: int | None = None
) -> Explanation:
    """Explain the rows of X, which is a matrix or a `FeatureTable`, as `model` takes it."""
    d, classes = len(encoding.features), len(encoding.classes)
    predicted = model.predict(X)  # which also refuses rows that do not fit the model
    explained = predicted if classes > 2 else np.ones(len(X), np.int64)
    if not len(X):
        return Explanation(np.zeros((0, d)), np.zeros(0), explained)
    places = sampled_orders(d, orders)
    if isinstance(X, FeatureTable):
        X, owners = _with_typical_row(X, typical), np.arange(d)
    else:
        X = np.vstack([FeatureTable(encoding, typical[None]).matrix(), X])
        owners = _owners([feature.width for feature in encoding.features])

    def block(rows: Array) -> tuple[Array, Array]:
        a = _walked(model, X[np.append(0, rows + 1)], owners, places)
        if not np.isfinite(a).all():
            raise LinlabError("the model's scores are not all finite, so they cannot be explained")
        a = _against_rest(a, explained[rows]) if classes > 2 else a
        return np.take_along_axis(np.diff(a), places[:, None], axis=2).mean(axis=0), a[0, :, 0]

    size = min(TASK_ROWS, 1 + CELLS // (places.size * classes))
    tasks = [
        partial(block, np.arange(len(explained))[r]) for r in row_blocks(len(X) - 1, size=size)
    ]
    with all_cores():
        contributions, base = map(np.concatenate, zip(*results(tasks, "Explaining"), strict=True))
    return Explanation(contributions, base, explained)


def sampled_orders(features: int, count: int | None = None) -> Array:
    """Return a row for each order, with each feature's place in it.

    `count` is rounded up to an even number. If it allows, every order is returned once.

    >>> sampled_orders(4, 2).sum(axis=0)
    array([3, 3, 3, 3])
    """
    count = count or min(max(STEPS // features, FEWEST_ORDERS), MOST_ORDERS)
    if math.factorial(min(features, 20)) <= count:
        return np.array(list(permutations(range(features))))
    rng = stream("explain")
    forward = np.array([rng.permutation(features) for _ in range((count + 1) // 2)])
    return np.vstack([forward, features - 1 - forward])


def _against_rest(a: Array, explained: Array) -> Array:
    """Return ln [pₖ / (1 − pₖ)] for each row's explained class k, given every class's score."""
    own = (np.arange(a.shape[-1]) == explained[:, None])[:, None]
    return a.sum(axis=-1, where=own) - np.logaddexp.reduce(np.where(own, -np.inf, a), axis=-1)


# --------------------------------------------------------------------------------------------------
# The typical row
# --------------------------------------------------------------------------------------------------


def _with_typical_row(table: FeatureTable, typical: Array) -> FeatureTable:
    """Return the table with the typical row before its own. That row's texts have no words."""
    values, documents = np.vstack([typical, table.values]), dict(table.documents)
    for j, feature in enumerate(table.encoding.features):
        if feature.kind == "text":
            own = documents.get(feature.name) or documents_of([])
            documents[feature.name] = replace(own, starts=np.append(0, own.starts))
            values[1:, j] += 1
    return FeatureTable(table.encoding, values, documents)


def filled_in_row(model: Model, encoding: Encoding) -> Array:
    """Return a typical row for a model that has none, from its fill-in values.

    A number or a date is the training mean, and a category is the commonest level or, if it is
    target encoded, the level whose effect is nearest to the mean.
    """
    row = np.array([0 if feature.kind == "text" else np.nan for feature in encoding.features])
    for coders, fills in _fill_in_values(model, (None,) * len(row), encoding.spans):
        for j in np.flatnonzero(np.isnan(row)):
            coder, fill, levels = coders[j], fills[j], len(encoding.features[j].levels)
            if np.isnan(fill).any() or (
                isinstance(coder, DateParts) and "trend" not in coder.parts
            ):
                continue
            if isinstance(coder, LevelEffects):
                row[j] = np.abs(coder.effects[:-1] - fill).sum(axis=1).argmin()
            else:
                row[j] = round(fill[0]) if levels == 2 else fill.argmax() if levels else fill[0]
    return row


def _fill_in_values(model: Any, coders: Any, spans: list[slice]) -> Iterator[tuple[Any, Any]]:
    """Yield the features' coders and fill-in values, from each part of a model that has them."""
    if isinstance(model, Imputed):
        yield coders, [model.fill[span] for span in spans]
    elif isinstance(model, Coded):
        yield from _fill_in_values(model.model, model.coders, spans_of(model.widths))
    elif isinstance(model, Averaged):
        for member in model.members:
            yield from _fill_in_values(member, coders, spans)
    elif isinstance(model, Transformed):
        yield from _fill_in_values(getattr(model, "scorer", model.model), coders, spans)


# --------------------------------------------------------------------------------------------------
# The log odds along the walks
# --------------------------------------------------------------------------------------------------


def _walked(model: Any, X: Any, owners: Array, places: Array) -> Array:
    """Return the log odds along each walk from X[0] to a later row: orders × rows × (d + 1).

    `owners` holds the feature that each column of X belongs to. More than two classes add an axis.

    `_scored` gives this for any model, at a cost in d² for each walk. The other cases give the same
    numbers sooner. A wrapper that treats each feature separately is applied once, and not at every
    step, and a sum of terms is kept as a running total. Types must match exactly, since a user's
    subclass may score otherwise.
    """
    kind = type(model)
    if isinstance(X, FeatureTable) and not model.takes_table:
        X, owners = X.matrix(), _owners(X.widths({}))
    if kind is Coded:
        return _walked(model.model, model.transform(X), _owners(model.widths), places)
    if kind in (Imputed, Scaled, Screened):
        if kind is Screened:
            owners = owners[model.kept]
        elif kind is Imputed and model.flagged is not None:
            owners = np.append(owners, owners[model.flagged])
        return _walked(model.model, model.transform(X), owners, places)

    if kind in (Blend, Averaged, Members):
        parts = np.stack([_walked(member, X, owners, places) for member in model.members])
        if kind is Blend:
            odds = parts.reshape(len(parts), -1, *parts.shape[4:])
            return blended(odds, model.shares, model.base).reshape(parts.shape[1:])
        return parts.mean(axis=0) if kind is Averaged else np.moveaxis(parts, 0, -1)
    if kind in (Shifted, AllClasses, OneAgainstRest):
        a = _walked(model.model, X, owners, places)
        odds = replace(model, model=_Given()).log_odds(a.reshape(-1, *a.shape[3:]))
        return odds.reshape(*a.shape[:3], *odds.shape[1:])

    totals = partial(_running_totals, owners=owners, places=places)
    if kind in (Linear, Laplace):
        a = totals(X * model.weights[1:]) + model.weights[0]
        return a if kind is Linear else a / np.sqrt(1 + np.pi * _variances(model, X, totals) / 8)
    if kind is Discriminants:
        return np.stack([totals(X * w[1:]) + w[0] for w in model.rows], axis=-1)
    if kind is Curves:
        each = np.moveaxis(np.atleast_3d(model.heights), -1, 0)
        a = np.stack([totals(interpolate(X, model.knots, own).T) for own in each], axis=-1)
        return (a if model.heights.ndim > 2 else a[..., 0]) + model.bias
    return _scored(model, X, owners, places)


@dataclass(frozen=True)
class _Given(Model):
    """A model whose scores are its inputs, so that a wrapper can be applied to known scores."""

    def decision_function(self, X: Array) -> Array:
        return X


def _owners(widths: Any) -> Array:
    return np.repeat(np.arange(len(widths)), widths)


def _scored(model: Model, X: Any, owners: Array, places: Array) -> Array:
    """Return `_walked` by scoring the row at each step that changes it."""
    values = X.values if isinstance(X, FeatureTable) else X
    start, rows = values[0], values[1:]
    differs = np.zeros((len(rows), places.shape[1]), bool)
    i, column = np.nonzero((rows != start) & ~(np.isnan(rows) & np.isnan(start)))
    differs[i, owners[column]] = True

    ends, walks = model.log_odds(X).astype(float), []
    for place in places:
        changes = differs[:, place.argsort()]
        made = np.pad(changes.cumsum(axis=1), ((0, 0), (1, 0)))  # before each step, and at the end
        row, step = np.nonzero(changes & (made[:, 1:] < made[:, -1:]))
        # Each row's log odds after so many changes. The first and the last are known already.
        a = np.zeros((*made.shape, *ends.shape[1:]))
        a[np.arange(len(rows)), made[:, -1]], a[:, 0] = ends[1:], ends[0]
        for part in row_blocks(len(row), size=1 + CELLS // len(start)):
            mixed = np.where(place[owners] <= step[part, None], rows[row[part]], start)
            scores = model.log_odds(mixed if values is X else replace(X, values=mixed))
            a[row[part], made[row[part], step[part] + 1]] = scores
        walks.append(a[np.arange(len(rows))[:, None], made])
    return np.stack(walks)


def _running_totals(terms: Array, owners: Array, places: Array) -> Array:
    """Return the sum of the columns' terms along the walks. Any further axis of `terms` is kept."""
    changes, walks = terms[1:] - terms[0], []
    totals = np.zeros((len(changes), len(owners) + 1, *terms.shape[2:]))
    for place in places:
        columns = place[owners].argsort(kind="stable")
        np.cumsum(changes[:, columns], axis=1, out=totals[:, 1:])
        walks.append(totals[:, place[owners[columns]].searchsorted(np.arange(len(place) + 1))])
    return np.stack(walks) + terms[0].sum(axis=0)


def _variances(model: Laplace, X: Array, totals: Any) -> Array:
    """Return σₐ² = φᵀSφ (4.150) along the walks, from the running totals of a linear map of φ."""
    precision, found = now(model.precision), []
    V = precision.whitening() if precision.rows is None else precision.whitening() @ precision.rows
    for rows in row_blocks(len(X) - 1, V.size):
        mapped = totals(np.vstack([X[:1], X[1:][rows]])[..., None] * V.T[1:]) + V.T[0]
        found.append(np.einsum("...k,...k->...", mapped, mapped))
    squares = np.concatenate(found, axis=1)
    if precision.rows is None:
        return squares
    return np.maximum(1 + totals(X * X) - squares, 0) / precision.ridge  # by Woodbury's identity
