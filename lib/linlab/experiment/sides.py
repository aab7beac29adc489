"""Dividing rows: groups stay whole, classes in proportion, and the past before the future."""

import math

import numpy as np

from linlab.experiment.roles import Roles
from linlab.resampling import held_groups, shuffled
from linlab.store.record import Array

Sides = tuple[Array, Array]  # the training rows, in the order in which they are used; the test rows


def training_rows(n: int, test: float) -> int:
    """⌊n(1 − test)⌋, which is ⌊2n/3⌋ by default, and leaves neither side empty."""
    return min(max(math.floor(n * (1 - test) + 1e-6), 1), n - 1)


def at_random(roles: Roles, test: float, rng: np.random.Generator) -> Sides:
    """A random share of the rows is held out or, with groups, that share of each class."""
    order = shuffled(len(roles.t), roles.groups, rng)
    if roles.groups is None:
        cut = training_rows(len(order), test)
        return order[:cut], order[cut:]
    held = held_groups(roles.t, roles.groups, test, rng)[roles.groups[order]]
    return order[~held], order[held]


def in_order(roles: Roles, start: int, end: int, rng: np.random.Generator) -> Sides:
    """Test on places `start` to `end` in time, or in the file, and train on the rows before them.

    Rows of one time are not parted. A group with rows on both sides keeps those on one of them,
    by a draw that favours the side where it has more.
    """
    times = np.arange(len(roles.t)) if roles.times is None else roles.times
    order = np.argsort(times, kind="stable")
    edges = np.append(np.flatnonzero(np.diff(times[order])) + 1, len(order))
    start = edges[min(int(np.searchsorted(edges, start)), len(edges) - 2)]
    train, test = order[:start], order[start : edges[np.searchsorted(edges, end)]]
    if (groups := roles.groups) is None:
        return train, test
    before, after = (np.bincount(groups[rows], minlength=len(groups)) for rows in (train, test))
    torn = rng.permutation(np.flatnonzero(before * after))
    claims = np.cumsum(np.append(0.5, after[torn] / (before + after)[torn]))
    tested = after > 0
    tested[torn] = np.diff(np.floor(claims)) > 0
    return train[~tested[groups[train]]], test[tested[groups[test]]]


def is_sorted_by_class(t: Array) -> bool:
    """Whether the classes come in a few long blocks, but for a stray row or two.

    A file whose share of positives only drifts is not: there the order is part of the problem.
    """
    n, positives = len(t), int(t.sum())
    rarer, changes = min(positives, n - positives), np.count_nonzero(np.diff(t))
    strays = np.cumsum(2 * t - 1) + (n - positives)  # if the negatives were to end at each row
    two_blocks = min(strays.min(), n - strays.max()) <= rarer / 20
    return bool(two_blocks or changes <= min(5, rarer / 10))
