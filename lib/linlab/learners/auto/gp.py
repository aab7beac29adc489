"""A sparse Gaussian process (Bishop 6.4.5): logistic regression on similarities to exemplars."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from linlab.learners.auto.additive import fit_basis, ramp_basis
from linlab.learners.auto.budget import affordable
from linlab.learners.auto.kernels import Rough, Smooth, rough_kernel, smooth_kernel
from linlab.learners.auto.ranks import Ranks, ranks
from linlab.learners.caps import noting_cap
from linlab.learners.logistic.evidence import Fitted, by_evidence
from linlab.learners.models import Model, sigmoid
from linlab.learners.numerics.gram import Product, gram
from linlab.learners.steps import Status, Step
from linlab.learners.traits import declares
from linlab.options import Count, Positive
from linlab.resampling import prior_shift
from linlab.store.record import Array, now

JITTER = 1e-5  # on the diagonal of the exemplars' own kernel, since some may be equal
LEAST_EXEMPLARS = 100
EQUAL = 0.5  # of the mean weight, added to each: a column may matter only together with another
NARROWINGS = 3
MISFIT = 1.0  # a model that has missed nothing scores below this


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


class Part(NamedTuple):
    """The fit with one kernel."""

    kernel: Smooth | Rough
    K: Array  # the training rows' similarities
    beta: Array
    bias: float
    fit: Fitted


@declares("gp", gloss="a Gaussian process")
def gp(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    *,
    smooth: Positive = 0.3,
    rough: Positive = 6.0,
    tolerance: Positive = 0.03,
    max_exemplars: Count = 400,
    max_rows: Count = 20_000,
) -> Iterator[Step]:
    """A weighted mean of two fits' log odds: a smooth kernel on values, a rough one on ranks.

    `smooth` and `rough` are their γ; the evidence may raise the first. Columns count for more in
    the distances if an additive model finds them relevant. n rows have 2.5√n exemplars.
    """
    whole, n = t, len(t)
    X, t = affordable(X, t, X.shape[1], max_rows, rng)
    ranked = ranks(X)
    spread = _relevance(X, t, ranked, tolerance, rng)
    wanted = min(max(round(2.5 * len(t) ** 0.5), LEAST_EXEMPLARS), len(t))
    rows = _exemplars(t, min(wanted, max_exemplars), rng)

    def fitted(kernel: Smooth | Rough) -> Part:
        """Whitened by the exemplars' own kernel, the prior N(0, I/α) is the process's."""
        K = kernel.similarities(X)
        W = gram(Product(K[rows]), JITTER).whitening()
        fit = by_evidence(K @ W.T, t, tolerance)
        return Part(kernel, K, fit.weights[1:] @ W, float(fit.weights[0]), fit)

    kernel = partial(smooth_kernel, X, rows, spread**3 + EQUAL * np.mean(spread**3))
    gamma, first = _narrowed(lambda gamma: fitted(kernel(gamma)), smooth, t)
    second = fitted(rough_kernel(X[rows], ranked, spread**2, rough))
    share = _share(now(first.fit.left_out), now(second.fit.left_out))
    betas = np.array([share * first.beta, (1 - share) * second.beta])
    bias = share * first.bias + (1 - share) * second.bias + prior_shift(whole, t)
    status = second.fit.status if first.fit.status == Status.CONVERGED else first.fit.status
    found = {"status": status, "gamma": gamma, "smooth_share": share}
    notes = noting_cap(found, len(rows), wanted, "exemplars")
    model = Process((first.kernel, second.kernel), betas, bias)
    yield Step(first.fit.updates + second.fit.updates, model, noting_cap(notes, len(t), n, "rows"))


def _relevance(
    X: Array, t: Array, ranked: Ranks, tolerance: float, rng: np.random.Generator
) -> Array:
    """Each column's prior s.d. in an additive model of two ramps, as a share of the greatest."""
    basis = ramp_basis(X, ranked, 2)
    fit = fit_basis(*affordable(X, t, len(basis.columns), len(t), rng), ranked, basis, tolerance)
    spread = fit.alphas[basis.firsts] ** -0.5
    return spread / spread.max()


def _exemplars(t: Array, count: int, rng: np.random.Generator) -> Array:
    """Rows at random, each class having a share in proportion to the square root of its size."""
    return np.argsort(rng.exponential(size=len(t)) * np.sqrt(np.bincount(t))[t])[:count]


def _share(first: Array, second: Array) -> float:
    """The first fit's weight: the mean of 0, 0.1, … 1, by the root of each one's likelihood.

    That is the likelihood of the rows as left out. The root keeps the weight nearer to ½.
    """
    shares = np.linspace(0, 1, 11)
    losses = np.logaddexp(0, second + np.outer(shares, first - second)).sum(axis=1)
    return float(np.average(shares, weights=np.exp((losses.min() - losses) / 2)))


def _narrowed(fitted: Callable[[float], Part], gamma: float, t: Array) -> tuple[float, Part]:
    """γ is multiplied by 4 for as long as the residuals ask for it and the evidence agrees."""
    best = fitted(gamma)
    for _ in range(NARROWINGS):
        if _misfit(best, t) < MISFIT:
            break
        narrower = fitted(4 * gamma)
        if narrower.fit.log_evidence() <= best.fit.log_evidence():
            break
        gamma, best = 4 * gamma, narrower
    return gamma, best


def _misfit(part: Part, t: Array) -> float:
    """The residuals' sums close around each exemplar, squared, beside what chance would give."""
    y, close = sigmoid(part.K @ part.beta + part.bias), part.K.astype(np.float32)
    for _ in range(3):  # the kernel with 8γ; the floor keeps off slow subnormal numbers
        np.square(np.maximum(close, 1e-9, out=close), out=close)
    sums = (t - y).astype(np.float32) @ close
    chance = (y * (1 - y)).astype(np.float32) @ np.square(close + np.float32(1e-9))
    return float(sums @ sums / (chance.sum() + 1e-9))
