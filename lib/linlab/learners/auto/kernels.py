"""The two kernels of `gp`. Each takes a weight for every column, and γ, which makes it narrower."""

from dataclasses import dataclass

import numpy as np

from linlab.learners.auto.linear import comparable
from linlab.learners.auto.ranks import Ranks, along
from linlab.learners.numerics.gaussian_kernel import NEGLIGIBLE, distances_to, similarities
from linlab.learners.scaling import rescale
from linlab.store.record import Array, Record

UNIT = 2**20  # city-block distances are summed as whole numbers of 1/UNIT, quickly and exactly
FURTHEST = 1000  # so that twice a distance fits in 32 bits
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


def smooth_kernel(X: Array, rows: Array, weights: Array, gamma: float) -> Smooth:
    """With the `rows` of X as exemplars. The weighted columns' variances sum to γ."""
    centre, scale = comparable(X)
    total = weights @ rescale(X, centre, scale).var(axis=0) or 1.0
    scale = scale * np.sqrt(total / (gamma * weights))
    return Smooth(centre, scale, rescale(X[rows], centre, scale))


def rough_kernel(E: Array, ranked: Ranks, weights: Array, gamma: float) -> Rough:
    """With the exemplars E. They lie γ/3 apart on average, as do uniform numbers from 0 to γ."""
    R, m = along(E, ranked.knots, ranked.levels), len(E)
    apart = weights @ np.sort(R) @ (2 * np.arange(m) - m + 1) * 2 / m**2
    factor = min(gamma / max(3 * apart, 1e-9), FURTHEST / weights.sum())
    levels = ranked.levels * (UNIT * factor * weights[:, None])
    return Rough(ranked.knots, levels, along(E, ranked.knots, levels).astype(np.int32))
