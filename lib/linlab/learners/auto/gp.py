"""A sparse Gaussian process (Bishop 6.4.5): logistic regression on similarities to exemplars."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linlab.learners.auto.additive import fit_basis, ramp_basis
from linlab.learners.auto.budget import affordable
from linlab.learners.auto.linear import comparable
from linlab.learners.auto.ranks import Ranks, along, ranks
from linlab.learners.caps import noting_cap
from linlab.learners.logistic.evidence import by_evidence
from linlab.learners.models import Model
from linlab.learners.numerics.gaussian_kernel import NEGLIGIBLE, distances_to, similarities
from linlab.learners.numerics.gram import Product, gram
from linlab.learners.scaling import rescale
from linlab.learners.steps import Status, Step
from linlab.learners.traits import declares
from linlab.options import Count, Positive
from linlab.store.record import Array, Record

JITTER = 1e-5
UNIT = 2**20  # city-block distances are summed as whole numbers of 1/UNIT, quickly and exactly
CELLS = 100_000  # of a block that stays in the processor's cache


@dataclass(frozen=True, eq=False)
class Smooth(Record):
    """k(x, e) = exp(−‖z − e‖²), where z = (x − centre)/scale, as the `exemplars` already are."""

    centre: Array
    scale: Array
    exemplars: Array

    def similarities(self, X: Array) -> Array:
        return similarities(distances_to(self.exemplars)(rescale(X, self.centre, self.scale)), 1)


@dataclass(frozen=True, eq=False)
class Rough(Record):
    """k(x, e) = exp(−Σⱼ |rⱼ − eⱼ|/UNIT), where rⱼ is xⱼ along (`knots`[j], `levels`[j]).

    It is the chance that random cuts across the columns leave x and e together, as a forest's do.
    """

    knots: Array
    levels: Array
    exemplars: Array  # d × m

    def similarities(self, X: Array) -> Array:
        R, E = along(X, self.knots, self.levels).astype(np.int32), self.exemplars
        shared = np.zeros((E.shape[1], len(X)), np.int32)
        step = 1 + CELLS // (shared.size + 1)
        for j in range(0, len(R), step):
            least = np.minimum(R[j : j + step, None], E[j : j + step, :, None])
            shared += least.sum(axis=0, dtype=np.int32) if step > 1 else least[0]
        D = R.sum(axis=0) + E.sum(axis=0)[:, None] - 2 * shared  # |r − e| = r + e − 2 min(r, e)
        return np.exp(np.maximum(D / -UNIT, NEGLIGIBLE)).T


@dataclass(frozen=True, eq=False)
class Process(Model):
    """a = `bias` + Σ βᵢ k(x, eᵢ), over the exemplars of each of the `kernels`."""

    kernels: tuple[Smooth | Rough, ...]
    betas: Array
    bias: float

    def decision_function(self, X: Array) -> Array:
        parts = zip(self.kernels, self.betas, strict=True)
        return np.sum([k.similarities(X) @ beta for k, beta in parts], axis=0) + self.bias

    @property
    def probabilistic(self) -> bool:
        return True


@declares("gp", gloss="a Gaussian process")
def gp(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    *,
    smooth: Positive = 0.4,
    rough: Positive = 5.0,
    exemplars: Count | None = None,
    tolerance: Positive = 0.03,
    max_rows: Count = 20_000,
) -> Iterator[Step]:
    """The mean log odds of two fits, with a smooth kernel on values and a rough one on ranks."""
    wanted = len(t)
    X, t = affordable(X, t, X.shape[1], max_rows, rng)
    ranked = ranks(X)
    spread = _relevance(X, t, ranked, tolerance, rng)
    count = exemplars or int(np.clip(2.5 * len(t) ** 0.5, 100, 400))
    rows = _exemplars(t, count, rng)
    kernels = _smooth(X, rows, spread**3, smooth), _rough(X, rows, ranked, spread**2, rough)
    betas, statuses, bias, updates = [], [], 0.0, 0
    for kernel in kernels:
        K = kernel.similarities(X)
        W = gram(Product(K[rows]), JITTER).whitening()
        fit = by_evidence(K @ W.T, t, tolerance)
        w = fit.weights / len(kernels)
        betas.append(w[1:] @ W)
        bias, updates = bias + float(w[0]), updates + fit.updates
        statuses.append(fit.status)
    status = next((one for one in statuses if one != Status.CONVERGED), Status.CONVERGED)
    notes = noting_cap({"status": status, "exemplars": len(rows)}, len(t), wanted, "rows")
    yield Step(updates, Process(kernels, np.array(betas), bias), notes)


def _relevance(
    X: Array, t: Array, ranked: Ranks, tolerance: float, rng: np.random.Generator
) -> Array:
    basis = ramp_basis(X, ranked, 2)
    fit = fit_basis(*affordable(X, t, len(basis.columns), 10_000, rng), ranked, basis, tolerance)
    spread = fit.alphas[basis.columns.searchsorted(np.arange(X.shape[1]))] ** -0.5
    return spread / spread.max()


def _exemplars(t: Array, count: int, rng: np.random.Generator) -> Array:
    """Rows at random, each class having a share in proportion to the square root of its size."""
    return np.argsort(rng.exponential(size=len(t)) * np.sqrt(np.bincount(t))[t])[:count]


def _smooth(X: Array, rows: Array, weights: Array, gamma: float) -> Smooth:
    centre, scale = comparable(X)
    total = weights @ rescale(X, centre, scale).var(axis=0) or 1.0
    scale = scale * np.sqrt(total / (gamma * weights))
    return Smooth(centre, scale, rescale(X[rows], centre, scale))


def _rough(X: Array, rows: Array, ranked: Ranks, weights: Array, gamma: float) -> Rough:
    R = along(X[rows], ranked.knots, ranked.levels)
    m = len(rows)
    apart = weights @ (np.sort(R) @ (2 * np.arange(m) - m + 1)) * 2 / m**2
    factor = min(gamma / max(3 * apart, 1e-9), 1000 / weights.sum())
    levels = ranked.levels * (UNIT * factor * weights[:, None])
    return Rough(ranked.knots, levels, along(X[rows], ranked.knots, levels).astype(np.int32))
