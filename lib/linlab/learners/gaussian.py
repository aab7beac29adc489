"""Generative models (Bishop 4.2): each class is a Gaussian, fitted by maximum likelihood.

`lda` gives all the classes one covariance matrix, and `qda` gives each class its own. Both start
from each class's mean (4.75, 4.76) and from Z, the class's rows less that mean. The covariance
matrices are regularised so that they can always be inverted, whatever the columns' units.

Where it matters, `centre` and `scatter` first measure from values that occur in the data. That is
exact for a constant column, and accurate under a large offset.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linlab.arrays import row_blocks, spans_of
from linlab.learners.base import Linear, Model, Step
from linlab.learners.linalg import BLOCK_ROWS, Gram, Product, factorise, gram_product, try_factorise
from linlab.learners.traits import declares
from linlab.learners.wrappers import rescale
from linlab.scoring import constant_score
from linlab.store.record import Array

GLANCE = 256  # rows from which the mean and the spread are first estimated
NEAR = 10  # standard deviations; with every mean this near 0, measuring from 0 costs two digits

RIDGE = 1e-9  # added to the diagonal of a singular covariance matrix
LEAST_PIVOT = 1e-11  # a covariance matrix with a smaller relative pivot counts as singular

MANY = 8000  # rows, beyond which a copy of them all is slow


# --------------------------------------------------------------------------------------------------
# The two learners
# --------------------------------------------------------------------------------------------------


@declares(
    "lda",
    gloss="the generative model with one covariance for all classes",
    classes=True,
    linear=True,
    covariances=1,
)
def lda(X: Array, t: Array, rng: np.random.Generator, *, shrink: bool = False) -> Iterator[Step]:
    """Fit linear discriminant analysis: one covariance Σ for all the classes (4.78–4.80).

    One step is yielded, whose linear model has the weights

        w = Σ⁻¹(μ₁ − μ₀)  and  w₀ = −wᵀ(μ₁ + μ₀)/2 + ln π/(1 − π)    (4.66, 4.67).

    More than two classes each have their own, wₖ = Σ⁻¹μₖ and wₖ₀ = −wₖᵀμₖ/2 + ln πₖ (4.69, 4.70).
    With `shrink`, Σ is shrunk towards a diagonal matrix by Ledoit and Wolf's rule. The notes give
    the shrinkage, and say whether Σ was singular.
    """
    columns, prior, (mu0, *others), _, whole, scale = class_statistics(X, t, keep_rows=shrink)
    notes: dict[str, float] = {}
    weights = np.zeros((len(others) + 1, X.shape[1] + 1))  # of each class against class 0
    weights[-np.size(prior) :, 0] = prior
    if len(columns):
        Sigma, notes = covariance(whole, columns, scale, means=len(weights), shrink=shrink)
        for own, mu in zip(weights[1:], others, strict=True):
            own[1:][columns] = w = Sigma.solve((mu - mu0) / scale) / scale
            own[0] -= w.dot(mu0 + mu) / 2
    model = Linear(weights[1], logistic=True) if len(others) == 1 else Discriminants(weights)
    yield Step(1, model, notes)


@dataclass(frozen=True, eq=False)
class Discriminants(Model):
    """aₖ = wₖ₀ + wₖᵀx for each class k (4.68). `rows` has a row of wₖ₀ and then wₖ for each."""

    rows: Array

    def decision_function(self, X: Array) -> Array:
        return X @ self.rows[:, 1:].T + self.rows[:, 0]

    @property
    def probabilistic(self) -> bool:
        return True


@declares(
    "qda",
    gloss="the generative model with a covariance for each class",
    covariances=2,
    classes=True,
)
def qda(X: Array, t: Array, rng: np.random.Generator, *, shrink: bool = False) -> Iterator[Step]:
    """Fit quadratic discriminant analysis: a covariance for each class (4.79, 4.80).

    One step is yielded, whose model has a quadratic boundary. `shrink` and the notes are as in
    `lda`, and each note is the largest of the classes' values.
    """
    columns, prior, means, each, _, scale = class_statistics(X, t, keep_rows=shrink)
    if not len(columns):
        yield from lda(X, t, rng)
        return
    fits = [covariance(one, columns, scale, means=1, shrink=shrink) for one in each]
    notes = {name: max(own[name] for _, own in fits) for name in fits[0][1]}
    yield Step(1, Quadratic(columns, scale, means, tuple(S for S, _ in fits), prior), notes)


@dataclass(frozen=True, eq=False)
class Quadratic(Model):
    """a = ln N(x | μ₁, Σ₁) − ln N(x | μ₀, Σ₀) + ln π/(1 − π) (4.58). Σₖ is in units of `scale`.

    More than two classes each have the score aₖ = ln N(x | μₖ, Σₖ) + ln πₖ (4.63).
    """

    columns: Array
    scale: Array
    means: Array
    covariances: tuple[Gram, ...]
    prior_log_odds: float | Array

    def decision_function(self, X: Array) -> Array:
        X = take_columns(X, self.columns)
        costs = [
            Sigma.quadratic(rescale(X, mean, self.scale)) + Sigma.log_determinant()
            for mean, Sigma in zip(self.means, self.covariances, strict=True)
        ]
        twice = costs[0] - costs[1] if len(costs) == 2 else -np.column_stack(costs)
        return twice / 2 + self.prior_log_odds

    @property
    def probabilistic(self) -> bool:
        return True


# --------------------------------------------------------------------------------------------------
# Class means and deviations
# --------------------------------------------------------------------------------------------------


class Scatter(NamedTuple):
    """The scatter matrix ZᵀZ, in place of a Z that has too many rows to be worth keeping."""

    rows: int
    square: Array


class ClassStatistics(NamedTuple):
    """The statistics that both models need. Constant columns say nothing and are left out."""

    columns: Array
    prior_log_odds: Array  # ln π/(1 − π) (4.73), or each ln πₖ
    means: Array  # a row for each class
    each: Sequence[Array | Scatter]  # the deviations of each class, in all of X's columns
    whole: Array | Scatter  # the deviations of all the classes together
    scale: Array  # each column's spread within the classes or, if it has none, between them


def class_statistics(X: Array, t: Array, keep_rows: bool) -> ClassStatistics:
    """Return the statistics of the classes.

    Of many rows only the scatter matrices are kept, unless `keep_rows` asks for Z itself.
    """
    (n, d), counts = X.shape, np.bincount(t).tolist()
    whole: Array | Scatter
    if keep_rows or n < MANY or min(counts) < d:
        whole = X.take(t.astype(np.uint8).argsort(kind="stable"), axis=0)
        parts = spans_of(counts)
        each: Sequence[Array | Scatter] = [whole[part] for part in parts]
        means = np.array([centre(whole[part]) for part in parts])
        squares = np.einsum("ij,ij->j", whole, whole)
    else:
        centres, each = zip(
            *(scatter(X, np.flatnonzero(t == k)) for k in range(len(counts))), strict=True
        )
        means, whole = np.array(centres), Scatter(n, np.sum([S.square for S in each], axis=0))
        squares = whole.square.diagonal()
    within, between = np.sqrt(squares / n), means.max(axis=0) - means.min(axis=0)
    scale = np.where(within > 1e-9 * between, within, between)
    columns = scale.nonzero()[0]
    if len(columns) < d:
        means, scale = means[:, columns], scale[columns]
    return ClassStatistics(columns, constant_score(t), means, each, whole, scale)


def centre(Z: Array) -> Array:
    """Subtract the rows' mean from them, in place, and return it."""
    first = Z[0].copy()
    Z -= first
    rest = Z.mean(axis=0)
    Z -= rest
    return first + rest


def scatter(X: Array, rows: Array) -> tuple[Array, Scatter]:
    """Return the mean and scatter of these `rows` of X, in one pass, a block at a time."""
    (n, d), first = (len(rows), X.shape[1]), X[rows[:GLANCE]]
    origin, total, square = centre(first), np.zeros(d), np.zeros((d, d))
    if not (is_far := (np.abs(origin) > NEAR * first.std(axis=0)).any()):
        origin[:] = 0
    for block in row_blocks(n, size=BLOCK_ROWS):
        Z = X.take(rows[block], axis=0)
        if is_far:
            Z -= origin
        total += np.ones(len(Z)) @ Z
        square += Z.T.dot(Z)
    return origin + total / n, Scatter(n, square - np.outer(total, total) / n)


# --------------------------------------------------------------------------------------------------
# Covariance matrices
# --------------------------------------------------------------------------------------------------


def covariance(
    Z: Array | Scatter, columns: Array, scale: Array, *, means: int, shrink: bool
) -> tuple[Gram, dict[str, float]]:
    """Return S = ZᵀZ/n, factorised, for these `columns` and in units of `scale`; and notes on it.

    `means` is the number of means that were subtracted to make Z. A singular S gets 1e-9·I added.
    With `shrink`, S becomes (1 − ρ)S + ρμI, where μ is its mean variance and ρ is `ledoit_wolf`'s.
    """
    n, d = Z.rows if isinstance(Z, Scatter) else len(Z), len(columns)
    unit = 1 / (scale * math.sqrt(n))
    if isinstance(Z, Scatter) or n >= Z.shape[1]:
        square = Z.square if isinstance(Z, Scatter) else Z.T.dot(Z)
        S = Product(
            take_columns(take_columns(square, columns).T, columns).T * (unit[:, None] * unit)
        )
    else:
        S = gram_product(take_columns(Z, columns) * unit)
    ridge, notes = 0.0, {}
    if shrink:
        assert not isinstance(Z, Scatter)
        weights = np.bincount(columns, scale**-2.0, Z.shape[1])  # 0 for the columns left out
        lengths = np.einsum("ij,ij,j->i", Z, Z, weights)
        rho = notes["shrinkage"] = ledoit_wolf(S.square, lengths, d)
        ridge = rho * S.square.trace() / d
        S = Product(S.square * (1 - rho), None if S.rows is None else S.rows * np.sqrt(1 - rho))
    invertible = (ridge > RIDGE or n - means >= d) and try_factorise(S, ridge, LEAST_PIVOT)
    return invertible or factorise(S, ridge + RIDGE), notes | {"singular": int(not invertible)}


def ledoit_wolf(S: Array, lengths: Array, d: int) -> float:
    """Return the shrinkage intensity ρ of Ledoit and Wolf (2004) for the d × d covariance S.

    ρ is S's sampling error over its squared distance from μI, and at most 1. `lengths` are the
    rows' squared norms. ZZᵀ/n serves as S too, since it has the same trace and norm.
    """
    norm = float(np.vdot(S, S))
    distance = norm - S.trace() ** 2 / d
    error = (np.mean(lengths**2) - norm) / len(lengths)
    return float(np.clip(error / distance, 0, 1)) if distance > 0 else 0.0


def take_columns(X: Array, columns: Array) -> Array:
    """Return these `columns` of X, without a copy if they are all of its columns."""
    return X if len(columns) == X.shape[1] else X.take(columns, axis=1)
