"""Simulated data whose truth is known, and learners cheap enough to train a million times."""

from typing import NamedTuple

import numpy as np

from linlab.scoring import constant_score
from linlab.store.record import Array

COLUMNS = 8
LEARNERS = ("left", "right", "lda", "neighbour", "baseline")


class World(NamedTuple):
    """Two Gaussian classes, whose means differ by `shift` in every column."""

    shift: float
    share: float  # of positives

    def draw(self, rng: np.random.Generator, n: int, per_group: int) -> tuple[Array, Array, Array]:
        """X, t and groups. A group's rows are adjacent, of one class, and correlated at ½."""
        groups = np.cumsum(np.append(0, rng.random(n - 1) < 1 / per_group))
        t = (rng.random(n) < self.share).astype(int)[groups]
        own, common = rng.standard_normal((2, n, COLUMNS))
        return (own + common[groups]) / np.sqrt(2) + self.shift * t[:, None], t, groups


def scores(X: Array, t: Array, X_test: Array) -> Array:
    """A row of scores for each of LEARNERS.

    `left` and `right` take the nearer class mean, each in its half of the columns, so they are
    equally good. `neighbour` takes the nearest row along one direction, and is unstable.
    """
    prior = np.full(len(X_test), constant_score(t))
    if t.min() == t.max():
        return np.tile(prior, (len(LEARNERS), 1))
    classes = X[t == 0], X[t == 1]
    means = np.array([rows.mean(axis=0) for rows in classes])
    gap, centred, within = means[1] - means[0], X_test - means.mean(axis=0), X - means[t]
    left, right = (centred * gap).reshape(len(X_test), 2, -1).sum(axis=2).T
    covariance = (within.T @ within + 0.1 * np.eye(COLUMNS)) / len(t)
    lda = centred @ np.linalg.solve(covariance, gap)
    far, near = (_distance(X_test.sum(axis=1), rows.sum(axis=1)) for rows in classes)
    return np.array([left + prior, right + prior, lda + prior, far - near, prior])


def _distance(points: Array, others: Array) -> Array:
    fence = np.concatenate([[-np.inf], np.sort(others), [np.inf]])
    place = np.searchsorted(fence, points)
    return np.minimum(fence[place] - points, points - fence[place - 1])
