"""Dividing rows at random, for a study's splits and for a learner's own validation rows alike.

The classes stay in proportion. `groups`, where given, has a number for each row, and the rows that
share a number stay together.
"""

import math

import numpy as np

from linlab.scoring import class_count
from linlab.store.record import Array

RARE = 0.2  # a class with less than this share of the rows is rare


def shuffled(n: int, groups: Array | None, rng: np.random.Generator) -> Array:
    """Return the indices of n rows in random order, those of a group next to each other."""
    if groups is None:
        return rng.permutation(n)
    return np.argsort(rng.permutation(groups.max() + 1)[groups], kind="stable")


def hold_out(
    t: Array, share: float, rng: np.random.Generator, groups: Array | None = None
) -> tuple[Array, Array]:
    """Return training rows in random order, and a random `share` of the rows for validation.

    Every class keeps a training row. If no row can be spared, the training rows also validate.
    """
    order = rng.permutation(len(t))
    if groups is not None:
        held = held_groups(t, groups := _renumbered(groups), share, rng)
        for k in np.setdiff1d(t, t[~held[groups]]):
            held[groups[np.argmax(t == k)]] = False
        out = held[groups[order]]
        return (order[~out], order[out]) if out.any() else (order, order)
    spare = np.argsort(t[order], kind="stable")[1:-1]
    if t.max() > 1:  # the classes between the first and the last keep a row too
        spare = np.delete(spare, np.unique(t[order[spare]], return_index=True)[1])
    count = min(round(share * len(t)), len(spare))
    if count == 0:
        return order, order
    held = spare[(2 * np.arange(count) + 1) * len(spare) // (2 * count)]
    return np.delete(order, held), order[held]


def at_most(cap: int, t: Array, rng: np.random.Generator) -> Array:
    """Return the indices of all the rows or, if there are more than `cap`, of that many at random.

    The rare one of two classes keeps all its rows, up to half of the cap. `prior_shift` corrects
    for that.
    """
    if len(t) <= cap:
        return np.arange(len(t))
    if not has_rare_class(t):
        return hold_out(t, 1 - cap / len(t), rng)[0]
    rare, common = sorted((rng.permutation(np.flatnonzero(t == k)) for k in (0, 1)), key=len)
    rare = rare[: max(cap // 2, 1)]
    return rng.permutation(np.append(rare, common[: max(cap - len(rare), 1)]))


def has_rare_class(t: Array) -> bool:
    """Say whether there are two classes, and one has less than the share `RARE` of the rows."""
    counts = np.bincount(t, minlength=2)
    return bool(len(counts) == 2 and counts.min() < RARE * len(t))


def prior_shift(whole: Array, sample: Array) -> float:
    """Return the offset that makes log odds learnt on a sample by `at_most` hold for all the rows.

    `whole` and `sample` are the classes of all the rows and of the sample.
    """
    if len(sample) == len(whole) or not has_rare_class(whole) or not np.ptp(sample):
        return 0.0
    kept = np.bincount(sample) / np.bincount(whole)
    return math.log(kept[0] / kept[1])


def held_groups(t: Array, groups: Array, share: float, rng: np.random.Generator) -> Array:
    """Return, for each group from 0 up, whether it is held out. Neither side is left empty."""
    sizes, strata = _sizes_and_strata(groups, t)
    place = np.empty(len(sizes))  # of each group's middle, among the rows of its stratum
    for stratum in np.unique(strata):
        queue = rng.permutation(np.flatnonzero(strata == stratum))
        place[queue] = (np.cumsum(sizes[queue]) - sizes[queue] / 2) / sizes[queue].sum()
    held = place > 1 - share
    by_place = np.argsort(place)
    held[by_place[0]], held[by_place[-1]] = False, True
    return held


def most_folds(t: Array, groups: Array | None) -> int:
    """Return how many folds can each hold every class: the rarest class's rows, or its groups."""
    units = np.arange(len(t)) if groups is None else groups
    return min(len(np.unique(units[t == k])) for k in range(class_count(t)))


def stratified_folds(t: Array, groups: Array | None, order: Array, folds: int) -> Array:
    """Return a fold for each of the rows in `order`, with each class spread evenly.

    Groups go, the largest first, to the fold that has the fewest rows of their stratum. A group's
    stratum is the class of which it holds the largest share.
    """
    if groups is None:
        fold = np.empty(len(order), int)
        fold[np.argsort(t[order], kind="stable")] = np.arange(len(order)) % folds
        return fold
    sizes, strata = _sizes_and_strata(groups := _renumbered(groups), t)
    arrival = np.unique(groups[order], return_index=True)[1]
    fold, totals = np.empty(len(sizes), int), [0] * folds
    for stratum in np.unique(strata):
        queue, loads = np.flatnonzero(strata == stratum), [0] * folds
        for group in queue[np.lexsort((arrival[queue], -sizes[queue]))].tolist():
            *_, lightest = min(zip(loads, totals, range(folds), strict=True))
            fold[group], size = lightest, int(sizes[group])
            loads[lightest] += size
            totals[lightest] += size
    return fold[groups[order]]


def inner_folds(
    t: Array, groups: Array | None, folds: int, rng: np.random.Generator
) -> list[tuple[Array, Array]]:
    """Return the training and the validation rows of each of at most `folds` folds.

    If the rarest class cannot be divided, there is one fold, whose training rows also validate.
    """
    rows = np.arange(len(t))
    if (count := min(folds, most_folds(t, groups))) > 1:
        order = shuffled(len(t), groups, rng)
        fold = stratified_folds(t, groups, order, count)[np.argsort(order)]
        pairs = [(rows[fold != k], rows[fold == k]) for k in range(count)]
        if usable := [
            pair for pair in pairs if all(len(set(t[part])) == class_count(t) for part in pair)
        ]:
            return usable
    return [(rows, rows)]


def subset(groups: Array | None, rows: Array | slice) -> Array | None:
    """Return the groups of some of the rows, if there are groups."""
    return None if groups is None else groups[rows]


def _renumbered(groups: Array) -> Array:
    return np.unique(groups, return_inverse=True)[1]


def _sizes_and_strata(groups: Array, t: Array) -> tuple[Array, Array]:
    """Return each group's size, and its stratum: the class that it holds most of."""
    counts = class_counts(groups, t)
    return counts.sum(axis=1), (counts / counts.sum(axis=0).clip(1)).argmax(axis=1)


def class_counts(units: Array, t: Array) -> Array:
    """Return how many rows of each class (across) each of the units, from 0 up, holds (down)."""
    classes = class_count(t)
    return np.bincount(units * classes + t, minlength=(units.max() + 1) * classes).reshape(
        -1, classes
    )
