"""A sparse Gaussian process."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linlab.learners.auto.ranks import Ranks, ranks
from linlab.learners.caps import at_most, noting_cap
from linlab.learners.logistic.evidence import by_evidence
from linlab.learners.models import Model
from linlab.learners.numerics.gaussian_kernel import distances_to
from linlab.learners.scaling import rescale, standard
from linlab.learners.steps import Step
from linlab.learners.traits import declares
from linlab.options import Count
from linlab.store.record import Array


@dataclass(frozen=True, eq=False)
class Process(Model):
    centre: Array
    scale: Array
    ranks: Ranks
    exemplars: Array
    gammas: Array
    beta: Array
    bias: float

    def decision_function(self, X: Array) -> Array:
        both = _distances(X, self.exemplars, self.centre, self.scale, self.ranks)
        parts = zip(self.gammas, both, self.beta, strict=True)
        return np.sum([np.exp(-g * D) @ b for g, D, b in parts], axis=0) + self.bias

    @property
    def probabilistic(self) -> bool:
        return True


def _distances(X: Array, E: Array, centre: Array, scale: Array, ranked: Ranks) -> list[Array]:
    square = distances_to(rescale(E, centre, scale))(rescale(X, centre, scale))
    blocks = np.zeros_like(square)
    for x, e in zip(ranked.of(X).T, ranked.of(E).T, strict=True):
        blocks += np.abs(x[:, None] - e)
    return [square / X.shape[1], blocks / X.shape[1]]


@declares("gp", gloss="a Gaussian process")
def gp(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    *,
    max_exemplars: Count = 250,
    max_rows: Count = 20_000,
) -> Iterator[Step]:
    """The mean log odds of two kernels' fits."""
    used = at_most(max_rows, t, rng)
    notes = noting_cap({}, len(used), len(t), "rows")
    X, t = X[used], t[used]
    rows, units, ranked = at_most(max_exemplars, t, rng), standard(X), ranks(X)
    gammas, beta, bias = [], [], 0.0
    for D, choices in zip(
        _distances(X, X[rows], *units, ranked), ((0.1, 0.5), (2, 6)), strict=True
    ):
        fits = []
        for gamma in choices:
            K = np.exp(-gamma * D)
            W = np.linalg.inv(np.linalg.cholesky(K[rows] + 1e-6 * np.eye(len(rows)))).T
            fits.append((by_evidence(K @ W, t), gamma, W))
        fit, gamma, W = max(fits, key=lambda it: it[0].log_evidence)
        gammas.append(gamma)
        beta.append(W @ fit.model.weights[1:] / 2)
        bias += fit.model.weights[0] / 2
    yield Step(
        fit.updates,
        Process(*units, ranked, X[rows], np.array(gammas), np.array(beta), float(bias)),
        notes,
    )
