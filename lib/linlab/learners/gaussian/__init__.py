"""Generative models (Bishop 4.2): each class is a Gaussian, fitted by maximum likelihood."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linlab.learners.gaussian.covariance import covariance
from linlab.learners.models import Linear, Model
from linlab.learners.numerics.gram import Gram
from linlab.learners.steps import Step
from linlab.learners.traits import declares
from linlab.store.record import Array


class Classes(NamedTuple):
    """What both models need to know. Constant columns say nothing and are left out."""

    columns: Array
    negatives: int
    prior_log_odds: float  # ln π/(1 − π) (4.73)
    means: Array  # 2 × d (4.75, 4.76)
    deviations: Array  # each row less its class mean, negatives first
    scale: Array  # each column's spread within the classes or, if it has none, between them


def classes(X: Array, t: Array) -> Classes:
    n, negatives = len(t), len(t) - int(np.count_nonzero(t))
    Z = X.take(t.astype(bool).argsort(kind="stable"), axis=0)
    means = Z[[0, negatives]]
    for mean, rows in zip(means, (Z[:negatives], Z[negatives:]), strict=True):
        rows -= mean  # first by one example: exact for constants, accurate under a large offset
        rest = np.einsum("ij->j", rows) / len(rows)
        rows -= rest
        mean += rest
    within, between = np.sqrt(np.einsum("ij,ij->j", Z, Z) / n), np.abs(means[1] - means[0])
    scale = np.where(within > 1e-9 * between, within, between)
    columns = scale.nonzero()[0]
    if len(columns) < len(scale):
        means, Z, scale = means[:, columns], Z.take(columns, axis=1), scale[columns]
    return Classes(columns, negatives, np.log(n - negatives) - np.log(negatives), means, Z, scale)


@declares(
    "lda",
    gloss="the generative model with one covariance for both classes",
    linear=True,
    covariances=1,
)
def lda(X: Array, t: Array, rng: np.random.Generator, *, shrink: bool = False) -> Iterator[Step]:
    """One covariance Σ for both classes (4.78–4.80).

    w = Σ⁻¹(μ₁ − μ₀) and w₀ = −wᵀ(μ₁ + μ₀)/2 + ln π/(1 − π) (4.66, 4.67).
    """
    columns, _, prior, (mu0, mu1), deviations, scale = classes(X, t)
    notes: dict[str, float] = {}
    weights = np.zeros(X.shape[1] + 1)
    weights[0] = prior
    if len(columns):
        Sigma, notes = covariance(deviations, scale, means=2, shrink=shrink)
        w = Sigma.solve((mu1 - mu0) / scale) / scale
        weights[0] -= w.dot(mu0 + mu1) / 2
        weights[1:][columns] = w
    yield Step(1, Linear(weights, logistic=True), notes)


@dataclass(frozen=True, eq=False)
class Quadratic(Model):
    """a = ln N(x | μ₁, Σ₁) − ln N(x | μ₀, Σ₀) + ln π/(1 − π) (4.58). Σₖ is in units of `scale`."""

    columns: Array
    scale: Array
    means: Array
    covariances: tuple[Gram, ...]
    prior_log_odds: float

    def decision_function(self, X: Array) -> Array:
        X = X.take(self.columns, axis=1)
        negative, positive = (
            Sigma.quadratic((X - mean) / self.scale) + Sigma.log_determinant()
            for mean, Sigma in zip(self.means, self.covariances, strict=True)
        )
        return (negative - positive) / 2 + self.prior_log_odds

    @property
    def probabilistic(self) -> bool:
        return True


@declares("qda", gloss="the generative model with a covariance for each class", covariances=2)
def qda(X: Array, t: Array, rng: np.random.Generator, *, shrink: bool = False) -> Iterator[Step]:
    """A covariance for each class (4.79, 4.80), which makes the boundary quadratic."""
    columns, negatives, prior, means, deviations, scale = classes(X, t)
    if not len(columns):
        yield from lda(X, t, rng)
        return
    (Sigma0, notes0), (Sigma1, notes1) = (
        covariance(rows, scale, means=1, shrink=shrink)
        for rows in (deviations[:negatives], deviations[negatives:])
    )
    notes = {name: max(notes0[name], notes1[name]) for name in notes0}
    yield Step(1, Quadratic(columns, scale, means, (Sigma0, Sigma1), prior), notes)
