"""Gradient-boosted trees (Friedman, 2001), grown by LightGBM and kept as our own arrays.

`growing` holds all that touches LightGBM, and `ensemble` the model, which does not need it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from linlab.learners.base import Step, Transformed
from linlab.learners.traits import declares
from linlab.learners.trees.ensemble import MOST_LEAVES
from linlab.learners.trees.growing import grow
from linlab.learners.wrappers import rescale, standard_scaler
from linlab.options import Count, Positive, Rule, Share
from linlab.resampling import hold_out
from linlab.scoring import class_count
from linlab.store.record import Array

Leaves = Annotated[
    int, Rule(f"a whole number from 2 to {MOST_LEAVES}", lambda x: 2 <= x <= MOST_LEAVES)
]

SMALL, LARGE = 2500, 20_000  # rows
MOST_HELD = 20_000  # rows, which are enough to tell when to stop
CONTINUOUS = 20  # a column with more values than this, among the first rows, may be rotated
CORRELATED = 0.6
COMPONENTS = 12
SAMPLED_ROWS = 5000


@declares(
    "trees",
    gloss="gradient-boosted trees",
    groups=True,
    prepared=True,
    unknowns=True,
    classes=True,
    averaged=True,
)
def trees(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    groups: Array | None = None,
    *,
    rate: Positive | None = None,
    leaves: Leaves | None = None,
    rounds: Count = 1000,
    patience: Count | None = None,
    tune: Share = 0.1,
) -> Iterator[Step]:
    """Fit gradient-boosted trees to the log-loss, with early stopping.

    The learning `rate` and the number of `leaves` suit the number of rows unless they are given.
    The share `tune` of the rows, but at most 20,000, is held out for validation. Boosting ends
    after `rounds` rounds, or after `patience` rounds (20, or 10 with more than two classes) without
    a new low in the validation loss.

    One step is yielded, whose iteration is the number of rounds that are kept. With more than two
    classes the loss is that of the softmax, and each round grows a tree for each class.
    """
    train, held = hold_out(t, min(tune, MOST_HELD / len(t)), rng, groups)
    widening = _widening(X)
    settings = _settings(len(t), class_count(t)) | {"seed": int(rng.integers(2**31))}
    settings |= {key: v for key, v in (("learning_rate", rate), ("num_leaves", leaves)) if v}
    parts = ((_widened(X[rows], *widening), t[rows]) for rows in (train, held))
    ensemble, status = grow(settings, parts, rounds, patience or (20 if t.max() < 2 else 10))
    yield Step(
        len(ensemble.leaves) // ensemble.scores, Widened(ensemble, *widening), {"status": status}
    )


def _settings(n: int, classes: int) -> dict[str, Any]:
    """Return LightGBM's settings for n rows. On few rows, thresholds are drawn at random."""
    own: dict[str, Any]
    if n < SMALL:
        own = {"learning_rate": 0.07, "num_leaves": 16, "extra_trees": True, "lambda_l2": 1}
        own["min_data_in_leaf"] = 3 if n >= 20 else 1
    else:
        rate = 0.08 * min(max(n / LARGE, 1) ** 0.4, 4)
        own = {"learning_rate": rate, "num_leaves": 40, "path_smooth": 5, "min_data_in_leaf": 10}
    if classes > 2:  # A round costs a tree for each class, so there must be fewer.
        own["learning_rate"] = min(2 * own["learning_rate"], 0.35)
        own |= {"objective": "multiclass", "num_class": classes}
    return own | {"feature_fraction_bynode": 0.6, "max_bin": 127}


@dataclass(frozen=True, eq=False)
class Widened(Transformed):
    """`model`, applied to the columns and to principal components of those that are `rotated`.

    A tree splits on one column at a time. The components let it see how correlated measurements,
    such as a length and a width, differ from each other.
    """

    origin: Array  # LightGBM bins 0 apart, so each column is measured from its least value
    rotated: Array
    axes: Array

    def transform(self, X: Array) -> Array:
        return _widened(X, self.origin, self.rotated, self.axes)


def _widened(X: Array, origin: Array, rotated: Array, axes: Array) -> Array:
    Z = X - origin
    # einsum gives a row the same sum in any batch, where the BLAS may differ in the last place.
    return np.hstack([Z, np.einsum("ij,jk->ik", Z[:, rotated], axes)]) if len(rotated) else Z


def _widening(X: Array) -> tuple[Array, Array, Array]:
    """Return the fields of `Widened`, keeping the largest and smallest of many components."""
    origin, head = np.nan_to_num(np.fmin.reduce(X)), np.sort(X[:300], axis=0)
    varied = (head[1:] > head[:-1]).sum(axis=0) >= CONTINUOUS
    if len(columns := np.flatnonzero(varied & ~np.isnan(X).any(axis=0))) < 2:
        return origin, columns[:0], np.empty((0, 0))
    centre, scale = standard_scaler(Z := X[:: 1 + len(X) // SAMPLED_ROWS, columns])
    Z = rescale(Z, centre, scale)
    correlations = Z.T @ Z / len(Z)
    paired = (np.abs(correlations) > CORRELATED).sum(axis=0) > 1
    axes = np.linalg.eigh(correlations[np.ix_(paired, paired)]).eigenvectors
    if len(axes) > COMPONENTS:
        axes = axes[:, np.r_[: COMPONENTS // 2, -COMPONENTS // 2 : 0]]
    return origin, columns[paired], axes / scale[paired, None]
