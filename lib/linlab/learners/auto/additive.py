"""The additive model: log odds that are a sum of one curve for each column."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linlab.errors import LinlabError
from linlab.learners.base import Model, Step, layers
from linlab.learners.logistic.evidence import Fitted, by_evidence
from linlab.learners.logistic.objective import Laplace
from linlab.learners.traits import declares
from linlab.learners.wrappers import affordable, noting_cap, rescale, standard
from linlab.options import Count, Positive
from linlab.resampling import prior_shift
from linlab.store.record import Array, Deferred, now

# --------------------------------------------------------------------------------------------------
# Each value's place among its column's training values, as a line through a few knots.
# --------------------------------------------------------------------------------------------------

KNOTS = 48


class Ranks(NamedTuple):
    """A row for each column of X: some of its values in order, and their ranks from 0 to 1."""

    knots: Array
    levels: Array
    distinct: Array  # how many values each column has


def ranks(X: Array) -> Ranks:
    """The mean of a value's rank among the rows and its rank among the distinct values.

    By rows alone, a column that is mostly 0 would have all its other values crowded at one end.
    The knots lie closer together in the tails, where the values lie further apart.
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


def along(X: Array, knots: Array, heights: Array) -> Array:
    """d × n: each column on its own line through (knots, heights), level beyond the ends."""
    return np.array([np.interp(*line) for line in zip(X.T, knots, heights, strict=True)])


# --------------------------------------------------------------------------------------------------
# Log odds that are a sum of one curve for each column.
# --------------------------------------------------------------------------------------------------

SLOPE = 0.25  # the size of a column's straight term, beside that of all its ramps together
OUTLYING = 4.0  # standard deviations, beyond which the straight term is level
RAMPS = 400  # in all, unless there are more columns than that


@dataclass(frozen=True, eq=False)
class Curves(Model):
    """a = `bias` + Σⱼ fⱼ(xⱼ), where fⱼ joins the points (`knots`[j], `heights`[j]).

    Each fⱼ averages 0 over the training rows. `variances`[j] are the posterior's, of its heights.
    """

    knots: Array
    heights: Array
    bias: float
    variances: Array | Deferred[Array]

    def decision_function(self, X: Array) -> Array:
        return along(X, self.knots, self.heights).sum(axis=0) + self.bias

    @property
    def probabilistic(self) -> bool:
        return True


class Basis(NamedTuple):
    """The features, each a line through the knots of one column."""

    columns: Array  # each feature's
    firsts: Array  # each column's first feature
    heights: Array  # a row for each feature


@declares("additive", gloss="a curve for each feature", complexity=1)
def additive(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    *,
    ramps: Count | None = None,
    tolerance: Positive = 0.03,
    max_rows: Count = 50_000,
) -> Iterator[Step]:
    """`blr-auto` on ramps of each column's ranks, with an α for each column.

    A column has `ramps` of them: by default the cube root of half the rows, if there is room.
    """
    whole, d = t, X.shape[1]
    X, t = affordable(X, t, d, max_rows, rng)
    ranked = ranks(X)
    room = max(RAMPS // max(int(np.count_nonzero(ranked.distinct > 2)), 1), 1)
    basis = ramp_basis(X, ranked, ramps or min(round((len(t) / 2) ** (1 / 3)), room))
    X, t = affordable(X, t, len(basis.columns), max_rows, rng)
    fit = fit_basis(X, t, ranked, basis, tolerance)
    centred = (basis.heights - fit.centre[:, None]) / fit.scale[:, None]
    w, firsts = fit.posterior.weights, basis.firsts
    heights = np.add.reduceat(centred * w[1:, None], firsts)
    variances = Deferred(_variances, fit.posterior, centred, firsts)
    model = Curves(ranked.knots, heights, float(w[0]) + prior_shift(whole, t), variances)
    yield Step(fit.updates, model, noting_cap({"status": fit.status}, len(t), len(whole), "rows"))


def ramp_basis(X: Array, ranked: Ranks, ramps: int) -> Basis:
    """Ramp i of k rises from 0 to 1/√k as the rank goes from i/k to (i + 1)/k.

    Under a Gaussian prior their sum is a random walk along the ranks. A column has fewer ramps
    than values and, if it has more than two values, a straight term as well.
    """
    counts = np.clip(ranked.distinct - 1, 1, ramps)
    sizes = counts + (ranked.distinct > 2)
    columns, firsts = np.repeat(np.arange(len(sizes)), sizes), sizes.cumsum() - sizes
    i, k = np.arange(len(columns)) - firsts[columns], counts[columns]
    heights = (k[:, None] * ranked.levels[columns] - i[:, None]).clip(0, 1) / np.sqrt(k)[:, None]
    Z = rescale(ranked.knots.T, *standard(X)).T
    heights[i == k] = SLOPE * Z[ranked.distinct > 2].clip(-OUTLYING, OUTLYING)
    return Basis(columns, firsts, heights)


def fit_basis(X: Array, t: Array, ranked: Ranks, basis: Basis, tolerance: float) -> Fitted:
    """The posterior on the basis, with an α for each column's features."""
    count = ranked.knots.shape[1]
    place = along(X, ranked.knots, np.broadcast_to(np.arange(float(count)), ranked.knots.shape))
    knot = place.astype(np.intp)
    at = knot[basis.columns] + count * np.arange(len(basis.columns))[:, None]
    rises = np.diff(basis.heights, append=0)
    F = basis.heights.take(at) + rises.take(at) * (place - knot)[basis.columns]
    return by_evidence(F.T, t, tolerance, basis.columns)


def _variances(posterior: Laplace, centred: Array, firsts: Array) -> Array:
    """φᵀSφ at each knot, for each column's own features φ and its block S of the covariance."""
    precision, edges = now(posterior.precision), [*firsts, len(centred)]
    blocks = precision.inverse_blocks(np.add(edges, 1))
    parts = zip(np.split(centred, firsts[1:]), blocks, strict=True)
    return np.array([np.einsum("ik,ik->k", S @ own, own) for own, S in parts]).clip(0)


def shapes(model: Model, column: int, values: Array) -> tuple[Array, Array]:
    """What `column` adds to the log odds at `values`, less its training mean, and its s.d."""
    *_, model = layers(model)
    if not isinstance(model, Curves):
        raise LinlabError("only a model of `additive`, trained on both classes, has shapes")
    knots, deviations = model.knots[column], np.sqrt(now(model.variances)[column])
    return np.interp(values, knots, model.heights[column]), np.interp(values, knots, deviations)
