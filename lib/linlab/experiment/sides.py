"""Dividing rows: groups stay whole, classes in proportion, and the past before the future."""

import math

import numpy as np

from linlab.experiment.roles import Roles
from linlab.store.record import Array

Sides = tuple[Array, Array]  # the training rows, in the order in which they are used; the test rows


def training_rows(n: int, test: float) -> int:
    """⌊n(1 − test)⌋, which is ⌊2n/3⌋ by default, and leaves neither side empty."""
    return min(max(math.floor(n * (1 - test) + 1e-6), 1), n - 1)


def shuffled(roles: Roles, rng: np.random.Generator) -> Array:
    """All the rows in random order, those of a group next to each other."""
    if roles.groups is None:
        return rng.permutation(len(roles.t))
    return np.argsort(rng.permutation(roles.groups.max() + 1)[roles.groups], kind="stable")


def at_random(roles: Roles, test: float, rng: np.random.Generator) -> Sides:
    """A random share of the rows is held out or, with groups, that share of each class."""
    order = shuffled(roles, rng)
    if roles.groups is None:
        cut = training_rows(len(order), test)
        return order[:cut], order[cut:]
    sizes, kinds = _census(roles.groups, roles.t)
    place = np.empty(len(sizes))  # of each group's middle, among the rows of its kind
    for kind in np.unique(kinds):
        queue = rng.permutation(np.flatnonzero(kinds == kind))
        place[queue] = (np.cumsum(sizes[queue]) - sizes[queue] / 2) / sizes[queue].sum()
    held = place > 1 - test
    by_place = np.argsort(place)
    held[by_place[0]], held[by_place[-1]] = False, True  # neither side is empty
    return order[~held[roles.groups[order]]], order[held[roles.groups[order]]]


def dealt(roles: Roles, order: Array, folds: int) -> Array:
    """A fold for each of the rows in `order`, with each class spread evenly.

    Groups go, the largest first, to the fold that has fewest rows of their kind.
    """
    if roles.groups is None:
        fold = np.empty(len(order), int)
        fold[np.argsort(roles.t[order], kind="stable")] = np.arange(len(order)) % folds
        return fold
    sizes, kinds = _census(roles.groups, roles.t)
    arrival = np.unique(roles.groups[order], return_index=True)[1]
    fold, totals = np.empty(len(sizes), int), [0] * folds
    for kind in np.unique(kinds):
        queue, loads = np.flatnonzero(kinds == kind), [0] * folds
        for group in queue[np.lexsort((arrival[queue], -sizes[queue]))].tolist():
            *_, lightest = min(zip(loads, totals, range(folds), strict=True))
            fold[group], size = lightest, int(sizes[group])
            loads[lightest] += size
            totals[lightest] += size
    return fold[roles.groups[order]]


def _census(groups: Array, t: Array) -> tuple[Array, Array]:
    """Each group's size, and whether it has more than its share of positives."""
    sizes = np.bincount(groups)
    return sizes, np.bincount(groups, t) > sizes * t.mean()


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
