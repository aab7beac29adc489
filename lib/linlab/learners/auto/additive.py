"""The additive model: log odds that are a sum of one curve for each column.

Each value is first mapped to its rank among its column's training values, by linear interpolation
between a few knots. A column's curve is a weighted sum of ramps along those ranks and of a straight
term. Bayesian logistic regression fits the weights, with an α for each column.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linlab.errors import LinlabError
from linlab.learners.base import Model, Step, layers
from linlab.learners.logistic.evidence import Fitted, by_evidence
from linlab.learners.logistic.objective import Laplace
from linlab.learners.multiclass import normalised, worst_status
from linlab.learners.traits import declares
from linlab.learners.wrappers import Screened, capped_sample, noting_cap, rescale, standard_scaler
from linlab.options import Count, Positive
from linlab.resampling import prior_shift
from linlab.scoring import against_rest, by_class, class_count
from linlab.store.record import Array, Deferred, now

KNOTS = 48  # the most for one column

SLOPE = 0.25  # the size of a column's straight term, beside that of all its ramps together
OUTLYING = 4.0  # standard deviations, beyond which the straight term is level
RAMPS = 400  # for two classes, over all the columns, unless there are more columns than that


# --------------------------------------------------------------------------------------------------
# The learner and its model
# --------------------------------------------------------------------------------------------------


@declares("additive", gloss="a curve for each feature", complexity=1, prepared=True, classes=True)
def additive(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    *,
    ramps: Count | None = None,
    tolerance: Positive = 0.03,
    max_rows: Count = 50_000,
) -> Iterator[Step]:
    """Fit an additive logistic model: `blr-auto` on ramps of the ranks, with an α for each column.

    A column has `ramps` ramps: by default the cube root of half the number of rows, as far as the
    total `RAMPS` allows. `tolerance` and `max_rows` are as in `blr_auto`. One step is yielded,
    whose model is the fitted `Curves`. More than two classes are each fitted against the rest, on
    the same ramps.
    """
    whole, d = t, X.shape[1]
    X, t = capped_sample(X, t, d, max_rows, rng)
    ranked = ranks(X)
    total = 2 * RAMPS // class_count(t)
    room = max(total // max(int(np.count_nonzero(ranked.distinct > 2)), 1), 1)
    basis = ramp_basis(X, ranked, ramps or min(round((len(t) / 2) ** (1 / 3)), room))
    X, t = capped_sample(X, t, len(basis.columns), max_rows, rng)
    fits = fit_basis(X, t, ranked, basis, tolerance)
    centred = [(basis.heights - fit.centre[:, None]) / fit.scale[:, None] for fit in fits]
    heights = [
        np.add.reduceat(own * fit.posterior.weights[1:, None], basis.firsts)
        for fit, own in zip(fits, centred, strict=True)
    ]
    bias = by_class([fit.posterior.weights[0] for fit in fits]) + prior_shift(whole, t)
    variances = Deferred(_variances, [fit.posterior for fit in fits], centred, basis.firsts)
    model = normalised(Curves(ranked.knots, by_class(heights), bias, variances), t)
    notes = {"status": worst_status([fit.status for fit in fits])}
    yield Step(
        max(fit.updates for fit in fits), model, noting_cap(notes, len(t), len(whole), "rows")
    )


@dataclass(frozen=True, eq=False)
class Curves(Model):
    """a = `bias` + Σⱼ fⱼ(xⱼ), where fⱼ joins the points (`knots`[j], `heights`[j]).

    Each fⱼ averages 0 over the training rows. `variances`[j] holds the posterior variances of its
    heights. With more than two classes, those and the bias have a last axis of classes.
    """

    knots: Array
    heights: Array
    bias: float | Array
    variances: Array | Deferred[Array]

    def decision_function(self, X: Array) -> Array:
        if self.heights.ndim == 2:
            return interpolate(X, self.knots, self.heights).sum(axis=0) + self.bias
        rises = np.diff(self.heights, axis=1, append=0)
        parts = zip(self.heights, rises, *_between_knots(X, self.knots), strict=True)
        return sum(
            (h[knot] + r[knot] * beyond[:, None] for h, r, knot, beyond in parts),
            self.bias + np.zeros((len(X), 1)),
        )

    @property
    def probabilistic(self) -> bool:
        return True


def shapes(model: Model, column: int, values: Array, k: int = 0) -> tuple[Array, Array]:
    """Return an additive model's curve for `column` at `values`, and its standard deviation there.

    The curve is what the column adds to the log odds, less its mean over the training rows. The
    standard deviation is the posterior's. With more than two classes, both are for class k against
    the rest. Here the positives lie in the middle of the column's
    range:

    >>> import linlab
    >>> X = np.linspace(-3, 3, 200)[:, None]
    >>> model = linlab.fit("additive", X, abs(X[:, 0]) < 1)
    >>> curve, deviation = shapes(model, 0, np.array([-2.0, 0.0, 2.0]))
    >>> np.sign(curve - curve.mean())
    array([-1.,  1., -1.])
    """
    *outer, model = layers(model)
    for kept in (layer.kept for layer in outer if isinstance(layer, Screened)):
        if column not in kept:
            return 0 * values, 0 * values
        column = int(kept.searchsorted(column))
    if not isinstance(model, Curves):
        raise LinlabError("only a model of `additive`, trained on both classes, has shapes")
    knots = model.knots[column]
    heights, variances = (
        a[column].reshape(len(knots), -1)[:, k] for a in (model.heights, now(model.variances))
    )
    return np.interp(values, knots, heights), np.interp(values, knots, np.sqrt(variances))


# --------------------------------------------------------------------------------------------------
# The rank transform
# --------------------------------------------------------------------------------------------------


class Ranks(NamedTuple):
    """The rank transform: for each column of X, sorted `knots` and their ranks, `levels`."""

    knots: Array
    levels: Array
    distinct: Array  # how many values each column has


def ranks(X: Array) -> Ranks:
    """Return each column's knots, and their ranks from 0 to 1.

    A value's rank is the mean of its rank among the rows and its rank among the distinct values. By
    rows alone, a column that is mostly 0 would have all its other values crowded at one end. The
    knots lie closer together in the tails, where the values lie further apart.
    """
    ordered, (n, d) = np.sort(np.ascontiguousarray(X.T)), X.shape
    dense = np.zeros((d, n), np.int64)
    np.cumsum(ordered[:, 1:] > ordered[:, :-1], axis=1, out=dense[:, 1:])
    top, column = np.maximum(dense[:, -1:], 1), np.arange(d)[:, None]
    # Each column is offset beyond the last, so that one search serves them all.
    place = (np.arange(n) / (n - 1) + dense / top) / 2 + 2 * column
    even = np.linspace(0, 1, min(KNOTS, 2 * n))
    wanted = (even + np.sin(even * np.pi / 2) ** 2) / 2 + 2 * column
    at = np.minimum(place.ravel().searchsorted(wanted), n * column + n - 1)
    own, runs = dense.ravel()[at], (dense + n * column).ravel()
    middle = runs.searchsorted(runs[at]) + runs.searchsorted(runs[at], "right")
    middle -= middle[:, :1]
    levels = (middle / np.maximum(middle[:, -1:], 1) + own / top) / 2
    return Ranks(ordered.ravel()[at], levels, dense[:, -1] + 1)


def interpolate(X: Array, knots: Array, heights: Array) -> Array:
    """Return a d × n array with each column of X interpolated through its own (knots, heights).

    The interpolation is linear between the knots, and constant beyond the ends.
    """
    return np.array([np.interp(*line) for line in zip(X.T, knots, heights, strict=True)])


# --------------------------------------------------------------------------------------------------
# The basis of ramps
# --------------------------------------------------------------------------------------------------


class Basis(NamedTuple):
    """The basis functions, or features. Each is piecewise linear over the knots of one column."""

    columns: Array  # each feature's column
    firsts: Array  # each column's first feature
    heights: Array  # a row for each feature, with its value at each knot


def ramp_basis(X: Array, ranked: Ranks, ramps: int) -> Basis:
    """Return a basis with up to `ramps` ramps for each column.

    Ramp i of k rises from 0 to 1/√k as the rank goes from i/k to (i + 1)/k. Under a Gaussian prior
    their sum is a random walk along the ranks. A column has fewer ramps than values and, if it has
    more than two values, a straight term as well.
    """
    counts = np.clip(ranked.distinct - 1, 1, ramps)
    sizes = counts + (ranked.distinct > 2)
    columns, firsts = np.repeat(np.arange(len(sizes)), sizes), sizes.cumsum() - sizes
    i, k = np.arange(len(columns)) - firsts[columns], counts[columns]
    heights = (k[:, None] * ranked.levels[columns] - i[:, None]).clip(0, 1) / np.sqrt(k)[:, None]
    Z = rescale(ranked.knots.T, *standard_scaler(X)).T
    heights[i == k] = SLOPE * Z[ranked.distinct > 2].clip(-OUTLYING, OUTLYING)
    return Basis(columns, firsts, heights)


def fit_basis(X: Array, t: Array, ranked: Ranks, basis: Basis, tolerance: float) -> list[Fitted]:
    """Return the posterior of the weights on the basis, with an α for each column's features.

    There is one for each of the problems `against_rest`.
    """
    knot, beyond = _between_knots(X, ranked.knots)
    at = knot[basis.columns] + ranked.knots.shape[1] * np.arange(len(basis.columns))[:, None]
    rises = np.diff(basis.heights, append=0)
    F = basis.heights.take(at) + rises.take(at) * beyond[basis.columns]
    return [by_evidence(F.T, target, tolerance, basis.columns) for target in against_rest(t)]


def _between_knots(X: Array, knots: Array) -> tuple[Array, Array]:
    """Return for each column and row the knot below its value, and how far it is to the next."""
    place = interpolate(X, knots, np.broadcast_to(np.arange(float(knots.shape[1])), knots.shape))
    return (knot := place.astype(np.intp)), place - knot


def _variances(posteriors: list[Laplace], centred: list[Array], firsts: Array) -> Array:
    """Return φᵀSφ at each knot, for each column's features φ and its block S of the covariance."""
    found = []
    for posterior, features in zip(posteriors, centred, strict=True):
        blocks = now(posterior.precision).inverse_blocks(np.add([*firsts, len(features)], 1))
        parts = zip(np.split(features, firsts[1:]), blocks, strict=True)
        found.append(np.array([np.einsum("ik,ik->k", S @ own, own) for own, S in parts]))
    return by_class(found).clip(0)
