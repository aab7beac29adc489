"""Kernel features whose distances weigh each column by its information gain."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from linlab.learners.base import Learner, Step
from linlab.learners.kernel import SIGMAS, Sigmas, sweep
from linlab.learners.perceptron import perceptron
from linlab.learners.traits import declares
from linlab.learners.wrappers import scaled, unit_range
from linlab.options import Count, Share
from linlab.store.record import Array


@declares("infogain", groups=True)
def infogain(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    groups: Array | None = None,
    *,
    base: Learner = perceptron,
    sigmas: Sigmas = SIGMAS,
    exemplars: Share = 0.1,
    tune: Share = 0.1,
    max_exemplars: Count = 300,
    max_rows: Count = 50_000,
) -> Iterator[Step]:
    """Fit `base` to Gaussian kernel features, with columns weighted by their information gain.

    This is `kernel`, with the same options and the same step, but ‖a − b‖² is replaced by Σⱼ
    gⱼ(aⱼ − bⱼ)², where the gains gⱼ are rescaled to average 1.
    """

    def scaler(X: Array) -> tuple[Array, Array]:
        low, span = unit_range(X)
        g = gains(X, t)
        with np.errstate(divide="ignore"):  # no gain, an infinite scale: the column becomes 0
            return low, span / np.sqrt(g / g.mean()) if g.any() else span

    learner = sweep(base, sigmas, exemplars, tune, max_exemplars, max_rows)
    return scaled(learner, scaler)(X, t, rng, groups=groups)


def gains(X: Array, t: Array) -> Array:
    """Return each column's information gain in bits, H(t) − H(t | x ≤ θ) at the best θ."""
    n, positives = len(t), int(t.sum())
    k = np.arange(n + 1)
    k_log_k: Array = k * np.log2(np.maximum(k, 1))

    def bits(size: Any, ones: Any) -> Array:
        """Return the entropy of `size` labels, of which `ones` are 1, times their number."""
        return k_log_k[size] - k_log_k[ones] - k_log_k[size - ones]

    def least_bits(x: Array) -> float:
        ordered = np.sort(x)
        below = np.flatnonzero(ordered[1:] > ordered[:-1]) + 1
        ones = np.searchsorted(np.sort(x[t == 1]), ordered[below])
        return (bits(below, ones) + bits(n - below, positives - ones)).min(initial=whole)

    whole = float(bits(n, positives))
    return (whole - np.array([least_bits(x) for x in X.T])) / n
