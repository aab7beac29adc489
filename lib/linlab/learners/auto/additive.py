"""Log odds that are a sum of one curve for each column."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linlab.errors import LinlabError
from linlab.learners.auto.budget import affordable
from linlab.learners.auto.ranks import Ranks, along, ranks
from linlab.learners.caps import noting_cap
from linlab.learners.logistic.evidence import Fitted, by_evidence
from linlab.learners.logistic.posterior import Laplace
from linlab.learners.models import Model, layers
from linlab.learners.scaling import rescale, standard
from linlab.learners.steps import Step
from linlab.learners.traits import declares
from linlab.options import Count, Positive
from linlab.resampling import prior_shift
from linlab.store.record import Array, Deferred, now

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
