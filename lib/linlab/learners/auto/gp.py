"""A sparse Gaussian process (Bishop 6.4.5): logistic regression on similarities to exemplars.

`gp` fits two kernels and averages their log odds. `Smooth` is a Gaussian kernel on the values, and
`Rough` is a Laplacian kernel on the ranks. Each takes a weight for every column, and a parameter γ:
the larger γ is, the narrower the kernel.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from linlab.learners.auto.additive import Ranks, fit_basis, interpolate, ramp_basis, ranks
from linlab.learners.auto.linear import indicator_aware_scaler
from linlab.learners.base import Model, Step
from linlab.learners.linalg import NEGLIGIBLE, Product, distances_to, factorise, similarities
from linlab.learners.logistic.evidence import Fitted, by_evidence
from linlab.learners.multiclass import normalised, worst_status
from linlab.learners.traits import declares
from linlab.learners.wrappers import capped_sample, noting_cap, rescale
from linlab.options import Count, Positive
from linlab.resampling import prior_shift
from linlab.scoring import against_rest, sigmoid
from linlab.store.record import Array, Record, now

UNIT = 2**20  # city-block distances are summed as whole numbers of 1/UNIT, quickly and exactly
FURTHEST = 1000  # the largest distance, so that twice a distance fits in 32 bits
CELLS = 100_000  # the number of entries in a block that stays in the processor's cache

JITTER = 1e-5  # on the diagonal of the exemplars' own kernel, since some may be equal
LEAST_EXEMPLARS = 100
EQUAL = 0.5  # of the mean weight, added to each: a column may matter only together with another
RELEVANCE_ROWS = 800  # with more than two classes, each of which needs a fit
PROBED = 3  # classes, by which the smooth kernel's width is chosen
NARROWINGS = 3  # the most times that the smooth kernel is narrowed
MISFIT = 1.0  # a model that has missed no local structure has a `_misfit` below this


# --------------------------------------------------------------------------------------------------
# The two kernels
# --------------------------------------------------------------------------------------------------


@dataclass(frozen=True, eq=False)
class Smooth(Record):
    """k(x, e) = exp(−‖z − e‖²), where z = (x − centre)/scale. The `exemplars` are scaled alike."""

    centre: Array
    scale: Array
    exemplars: Array

    def similarities(self, X: Array) -> Array:
        """Return k(x, e) for each row x of X (down) and each exemplar e (across)."""
        return similarities(distances_to(self.exemplars)(rescale(X, self.centre, self.scale)), 1)


@dataclass(frozen=True, eq=False)
class Rough(Record):
    """k(x, e) = exp(−Σⱼ |rⱼ − eⱼ|/UNIT), where rⱼ interpolates xⱼ in (`knots`[j], `levels`[j]).

    It is the chance that random cuts across the columns, like a forest's, leave x and e together.
    """

    knots: Array
    levels: Array
    exemplars: Array  # d × m

    def similarities(self, X: Array) -> Array:
        """Return k(x, e) for each row x of X (down) and each exemplar e (across)."""
        R, E = interpolate(X, self.knots, self.levels).astype(np.int32), self.exemplars
        shared = np.zeros((E.shape[1], len(X)), np.int32)
        step = 1 + CELLS // (shared.size + 1)
        for j in range(0, len(R), step):
            least = np.minimum(R[j : j + step, None], E[j : j + step, :, None])
            shared += least.sum(axis=0, dtype=np.int32) if step > 1 else least[0]
        D = R.sum(axis=0) + E.sum(axis=0)[:, None] - 2 * shared  # |r − e| = r + e − 2 min(r, e)
        return np.exp(np.maximum(D / -UNIT, NEGLIGIBLE)).T


def smooth_kernel(X: Array, rows: Array, weights: Array, gamma: float) -> Smooth:
    """Return the smooth kernel whose exemplars are these `rows` of X.

    The columns are scaled so that their weighted variances sum to γ.
    """
    centre, scale = indicator_aware_scaler(X)
    total = weights @ rescale(X, centre, scale).var(axis=0) or 1.0
    scale = scale * np.sqrt(total / (gamma * weights))
    return Smooth(centre, scale, rescale(X[rows], centre, scale))


def rough_kernel(E: Array, ranked: Ranks, weights: Array, gamma: float) -> Rough:
    """Return the rough kernel whose exemplars are the rows of E.

    The weighted ranks are scaled so that the exemplars lie γ/3 apart on average, as do uniform
    numbers from 0 to γ.
    """
    R, m = interpolate(E, ranked.knots, ranked.levels), len(E)
    apart = weights @ np.sort(R) @ (2 * np.arange(m) - m + 1) * 2 / m**2
    factor = min(gamma / max(3 * apart, 1e-9), FURTHEST / weights.sum())
    levels = ranked.levels * (UNIT * factor * weights[:, None])
    return Rough(ranked.knots, levels, interpolate(E, ranked.knots, levels).astype(np.int32))


# --------------------------------------------------------------------------------------------------
# The learner and its model
# --------------------------------------------------------------------------------------------------


@declares("gp", gloss="a Gaussian process", prepared=True, classes=True)
def gp(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    *,
    smooth: Positive = 0.3,
    rough: Positive = 6.0,
    tolerance: Positive = 0.03,
    max_exemplars: Count = 400,
    max_rows: Count = 5000,
) -> Iterator[Step]:
    """Fit a sparse Gaussian process classifier with a smooth kernel and with a rough one.

    The smooth kernel is on the values and the rough one on the ranks. `smooth` and `rough` are
    their γ, and the evidence may raise the first. Columns count for more in the distances if an
    additive model finds them relevant. n rows have 2.5√n exemplars, but at least 100 if there are
    that many rows, and at most `max_exemplars`. `tolerance` and `max_rows` are as in `blr_auto`.

    One step is yielded, whose model is a weighted mean of the two fits' log odds. Its notes give
    the smooth kernel's final γ and its weight in that mean. More than two classes are each fitted
    against the rest, with the same kernels.
    """
    whole, n = t, len(t)
    X, t = capped_sample(X, t, X.shape[1], max_rows, rng)
    ranked = ranks(X)
    relevance = _relevance(X, t, ranked, tolerance, rng)
    wanted = min(max(round(2.5 * len(t) ** 0.5), LEAST_EXEMPLARS), len(t))
    rows = _exemplars(t, min(wanted, max_exemplars), rng)

    def fitted(kernel: Smooth | Rough, targets: list[Array]) -> KernelFit:
        """Fit logistic regression to the similarities under one kernel.

        They are whitened by the exemplars' own kernel matrix, which makes the prior N(0, I/α) on
        the weights the Gaussian process's prior.
        """
        K = kernel.similarities(X)
        W = factorise(Product(K[rows]), JITTER).whitening()
        F = K @ W.T
        fits = [by_evidence(F, target, tolerance) for target in targets]
        weights = np.array([fit.weights for fit in fits])
        return KernelFit(kernel, K, (weights[:, 1:] @ W).T, weights[:, 0], fits)

    targets = against_rest(t)
    kernel = partial(smooth_kernel, X, rows, relevance**3 + EQUAL * np.mean(relevance**3))
    probed = sorted(targets, key=np.sum)[-PROBED:] if len(targets) > PROBED + 1 else targets
    gamma, first = _narrowed(lambda gamma: fitted(kernel(gamma), probed), smooth, probed)
    first = first if probed is targets else fitted(first.kernel, targets)
    second = fitted(rough_kernel(X[rows], ranked, relevance**2, rough), targets)
    pairs = zip(first.fits, second.fits, strict=True)
    share = np.array([_mixing_weight(now(a.left_out), now(b.left_out)) for a, b in pairs])
    betas = np.array([share * first.beta, (1 - share) * second.beta])
    bias = share * first.bias + (1 - share) * second.bias + prior_shift(whole, t)
    fits, own = [*first.fits, *second.fits], 0 if len(targets) == 1 else slice(None)
    model = normalised(Process((first.kernel, second.kernel), betas[..., own], bias[own]), t)
    status = worst_status([fit.status for fit in fits])
    found = {"status": status, "gamma": gamma, "smooth_share": float(share.mean())}
    notes = noting_cap(noting_cap(found, len(rows), wanted, "exemplars"), len(t), n, "rows")
    yield Step(sum(fit.updates for fit in fits) // len(targets), model, notes)


@dataclass(frozen=True, eq=False)
class Process(Model):
    """a = `bias` + Σ βᵢ k(x, eᵢ), over the exemplars of each of the `kernels`."""

    kernels: tuple[Smooth | Rough, ...]
    betas: Array
    bias: float | Array

    def decision_function(self, X: Array) -> Array:
        parts = zip(self.kernels, self.betas, strict=True)
        return np.sum([k.similarities(X) @ beta for k, beta in parts], axis=0) + self.bias

    @property
    def probabilistic(self) -> bool:
        return True


class KernelFit(NamedTuple):
    """The fits with one kernel: a column of `beta` and a `bias` for each two-class problem."""

    kernel: Smooth | Rough
    K: Array  # the training rows' similarities
    beta: Array
    bias: Array
    fits: list[Fitted]

    def log_evidence(self) -> float:
        return sum(fit.log_evidence() for fit in self.fits)


def _relevance(
    X: Array, t: Array, ranked: Ranks, tolerance: float, rng: np.random.Generator
) -> Array:
    """Return each column's relevance, as a share of the greatest.

    That is the prior standard deviation of its weights in an additive model with two ramps.
    """
    basis = ramp_basis(X, ranked, 2)
    X, t = capped_sample(X, t, len(basis.columns), len(t) if t.max() < 2 else RELEVANCE_ROWS, rng)
    fits = fit_basis(X, t, ranked, basis, tolerance)
    spread = np.mean([fit.alphas[basis.firsts] ** -0.5 for fit in fits], axis=0)
    return spread / spread.max()


def _exemplars(t: Array, count: int, rng: np.random.Generator) -> Array:
    """Return `count` random rows, with each class's share in proportion to the root of its size."""
    return np.argsort(rng.exponential(size=len(t)) * np.sqrt(np.bincount(t))[t])[:count]


def _mixing_weight(first: Array, second: Array) -> float:
    """Return the first fit's weight in the mean, from the two fits' leave-one-out log odds.

    It is the mean of 0, 0.1, … 1, each weighted by the square root of the leave-one-out likelihood
    that it gives. The root keeps the result nearer to ½.
    """
    shares = np.linspace(0, 1, 11)
    losses = np.logaddexp(0, second + np.outer(shares, first - second)).sum(axis=1)
    return float(np.average(shares, weights=np.exp((losses.min() - losses) / 2)))


def _narrowed(
    fitted: Callable[[float], KernelFit], gamma: float, targets: list[Array]
) -> tuple[float, KernelFit]:
    """Return the final γ and its fit.

    γ is multiplied by 4 for as long as the residuals show a misfit and the evidence rises, at most
    `NARROWINGS` times.
    """
    best = fitted(gamma)
    for _ in range(NARROWINGS):
        if _misfit(best, np.transpose(targets)) < MISFIT:
            break
        narrower = fitted(4 * gamma)
        if narrower.log_evidence() <= best.log_evidence():
            break
        gamma, best = 4 * gamma, narrower
    return gamma, best


def _misfit(part: KernelFit, targets: Array) -> float:
    """Return how much local structure the residuals have, relative to what chance would give.

    The residuals are summed close around each exemplar. The result is the sum of the squares of
    those sums, over its expected value if the model were right.
    """
    y, close = sigmoid(part.K @ part.beta + part.bias), part.K.astype(np.float32)
    for _ in range(3):  # the kernel with 8γ; the floor keeps off slow subnormal numbers
        np.square(np.maximum(close, 1e-9, out=close), out=close)
    sums = (targets - y).T.astype(np.float32) @ close
    chance = (y * (1 - y)).T.astype(np.float32) @ np.square(close + np.float32(1e-9))
    return float(np.vdot(sums, sums) / (chance.sum() + 1e-9))
