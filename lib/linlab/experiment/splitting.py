"""The split stage: which rows train and which test, in every run of a study."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise
from typing import Annotated, Any, NamedTuple

import numpy as np

from linlab.arrays import padded
from linlab.data.dataset import Dataset
from linlab.errors import LinlabError
from linlab.experiment.copies import copies
from linlab.options import Count, Rule, Share
from linlab.resampling import (
    at_most,
    held_groups,
    most_folds,
    prior_shift,
    shuffled,
    stratified_folds,
)
from linlab.seeds import stream
from linlab.store.record import Array, Record
from linlab.wording import counted

# --------------------------------------------------------------------------------------------------
# The runs of a study on one data set, as the later stages see them.
# --------------------------------------------------------------------------------------------------


class SplitKind(StrEnum):
    """What a built-in splitter did, as the `split` column of the tables says it."""

    RANDOM = "random"
    IN_ORDER = "in order"
    SHUFFLED = "shuffled"  # because the file is sorted by class
    FOLDS = "folds"
    FORWARD = "forward"


@dataclass(frozen=True, eq=False)
class Splits(Record):
    """`train` and `test` have a row of indices for each run, padded with −1.

    At `fractions[j]`, run i trains on the first `sizes[i, j]` of its training rows.
    """

    train: Array
    test: Array
    fractions: Array
    sizes: Array
    units: Array | None  # for each row, the unit that counts as independent, if not the row itself
    method: str
    noun: str  # what to call a run
    description: str
    together: str  # which rows stay on one side, if any do
    copies: int  # rows that stay with an earlier one, which they repeat
    sampled: int  # how many rows the runs use, if not all
    groups: Array | None  # for each row, the group that a learner's own splits are to keep whole
    prior_shift: float  # what log odds lack, if the training rows favour a rare class

    def run(self, i: int) -> tuple[Array, Array]:
        return self.train[i][self.train[i] >= 0], self.test[i][self.test[i] >= 0]


# --------------------------------------------------------------------------------------------------
# What a splitter may know of a data set: its classes, which rows belong together, their order.
# --------------------------------------------------------------------------------------------------


@dataclass(frozen=True, eq=False)
class Structure:
    t: Array
    groups: Array | None = None  # numbered from 0; a group stays on one side of every split
    times: Array | None = None  # no run trains on a row as late as one that it tests
    together: str = ""  # a clause on the groups
    clock: str = ""  # the column that gives the times
    copies: int = 0  # rows that repeat an earlier one

    def only(self, rows: Array) -> "Structure":
        groups = (
            None if self.groups is None else np.unique(self.groups[rows], return_inverse=True)[1]
        )
        times = None if self.times is None else self.times[rows]
        return replace(self, t=self.t[rows], groups=groups, times=times)


def structure_of(data: Dataset) -> Structure:
    groups, clauses, copied = data.groups, [], 0
    if groups is not None:
        count = counted(len(np.unique(groups)), "group")
        clauses.append(f"rows with the same {data.encoding.group} ({count})")
    if (twins := copies(data)) is not None:
        copied = len(twins) - len(np.unique(twins))
        repeated = len(twins) - len(np.unique(2 * twins + data.t))
        groups = twins if groups is None else _linked(groups, twins)
        exact = f"exact copies ({counted(repeated, 'repeated row')})"
        clauses.append(exact if repeated else "rows that differ only in their label")
    if groups is not None:
        groups = np.unique(groups, return_inverse=True)[1]
    together = f"{' and '.join(clauses)} stay on one side of every split" if clauses else ""
    return Structure(data.t, groups, data.times, together, data.encoding.time or "", copied)


def _linked(first: Array, second: Array) -> Array:
    """Groups that hold together whatever either numbering does."""
    from scipy.sparse import coo_array, csgraph

    size = first.max() + second.max() + 2
    links = coo_array((np.ones(len(first)), (first, first.max() + 1 + second)), shape=(size, size))
    return csgraph.connected_components(links, directed=False)[1][first]


# --------------------------------------------------------------------------------------------------
# Dividing rows: groups stay whole, classes in proportion, and the past before the future.
# --------------------------------------------------------------------------------------------------

Sides = tuple[Array, Array]  # the training rows, in the order in which they are used; the test rows


def training_rows(n: int, test: float) -> int:
    """⌊n(1 − test)⌋, which is ⌊2n/3⌋ by default, and leaves neither side empty."""
    return min(max(math.floor(n * (1 - test) + 1e-6), 1), n - 1)


def at_random(roles: Structure, test: float, rng: np.random.Generator) -> Sides:
    """A random share of the rows is held out or, with groups, that share of each class."""
    order = shuffled(len(roles.t), roles.groups, rng)
    if roles.groups is None:
        cut = training_rows(len(order), test)
        return order[:cut], order[cut:]
    held = held_groups(roles.t, roles.groups, test, rng)[roles.groups[order]]
    return order[~held], order[held]


def in_order(roles: Structure, start: int, end: int, rng: np.random.Generator) -> Sides:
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


# --------------------------------------------------------------------------------------------------
# The ways of splitting. Each is a function that gives its runs and says what it did.
# --------------------------------------------------------------------------------------------------

Streams = Callable[[int], np.random.Generator]  # a run's number ↦ its random stream
Several = Annotated[int, Rule("a whole number, 2 or more", lambda k: k >= 2)]


class Scheme(NamedTuple):
    runs: Sequence[Sides]
    label: str  # for the `split` column of the tables
    sentence: str  # for the report and the figures
    noun: str = "run"
    lost: int = 0  # rows that the sentence would have tested, had their groups not trained


def holdout(roles: Structure, rng: Streams, *, repeats: Count = 30, test: Share = 1 / 3) -> Scheme:
    """A fresh random share is held out in each run; with times, always the latest."""
    if roles.times is not None:
        once = leading(roles, rng, test=test)
        [(past, future)] = once.runs
        runs = [(_mixed(roles, past, rng(run)), future) for run in range(repeats)]
        again = f" Each of {repeats:,} runs takes them in a fresh random order."
        return Scheme(
            runs, once.label, once.sentence + (again if repeats > 1 else ""), lost=once.lost
        )
    runs = [at_random(roles, test, rng(run)) for run in range(repeats)]
    opening = f"In each of {repeats:,} runs, a" if repeats > 1 else "A"
    return Scheme(
        runs, SplitKind.RANDOM, f"{opening} random {_share(test)} of the rows is held out."
    )


def leading(roles: Structure, rng: Streams, *, test: Share = 1 / 3) -> Scheme:
    """The first rows train and the last test, unless the file is sorted by class."""
    n = len(roles.t)
    if roles.times is None and is_sorted_by_class(roles.t):
        sentence = f"The file is ordered by class, so a random {_share(test)} is held out."
        return Scheme([at_random(roles, test, rng(0))], SplitKind.SHUFFLED, sentence)
    run = in_order(roles, cut := training_rows(n, test), n, rng(0))
    sentence = f"The last {_share(test)} {_order(roles)} is held out, and the rows before it train."
    return Scheme([run], SplitKind.IN_ORDER, sentence, lost=_lost(roles, cut, [run]))


def folds(roles: Structure, rng: Streams, *, folds: Several = 10) -> Scheme:
    """Each class is dealt out evenly among the folds, and each fold is held out once."""
    if roles.times is not None:
        return forward(roles, rng, folds=folds)
    count = max(min(folds, most_folds(roles.t, roles.groups)), 2)
    order = shuffled(len(roles.t), roles.groups, rng(0))
    fold = stratified_folds(roles.t, roles.groups, order, count)
    # In one shared order, the folds' smaller training sets would be nearly the same rows.
    runs = [
        (_mixed(roles, order[fold != k], rng(k + 1)), np.sort(order[fold == k]))
        for k in range(count)
    ]
    units = "rows" if roles.groups is None else "groups"
    why = f" (too few {units} hold one of the classes for {folds:,})" if count < folds else ""
    sentence = (
        f"The rows are dealt into {count:,} folds{why} with the classes in proportion, and each "
        "fold is held out once."
    )
    return Scheme(runs, SplitKind.FOLDS, sentence, "fold")


def forward(roles: Structure, rng: Streams, *, folds: Count = 10, test: Share = 0.5) -> Scheme:
    """The last rows are cut into blocks. Each is tested once, after training on all before it."""
    n = len(roles.t)
    edges = np.unique(np.linspace(training_rows(n, test), n, folds + 1).astype(int))
    blocks = (in_order(roles, *ends, rng(k)) for k, ends in enumerate(pairwise(edges)))
    distinct = {int(future[0]): (past, future) for past, future in blocks if len(future)}
    runs = [(_mixed(roles, past, rng(row)), future) for row, (past, future) in distinct.items()]
    blocks_of = f" in {len(runs):,} consecutive blocks, each" if len(runs) > 1 else ","
    sentence = (
        f"The last {_share(test)} {_order(roles)} is held out{blocks_of} after training on the "
        "rows before it."
    )
    return Scheme(runs, SplitKind.FORWARD, sentence, "block", _lost(roles, edges[0], runs))


SPLITTERS: dict[str, Callable[..., Scheme]] = {
    "holdout": holdout,
    "leading": leading,
    "folds": folds,
    "forward": forward,
}


def _mixed(roles: Structure, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    order = shuffled(len(roles.t), roles.groups, rng)
    return order[np.isin(order, rows)]


def _lost(roles: Structure, cut: int, runs: Sequence[Sides]) -> int:
    return (
        0
        if roles.groups is None
        else max(len(roles.t) - int(cut) - sum(len(b) for _, b in runs), 0)
    )


def _order(roles: Structure) -> str:
    return "of the file" if roles.times is None else f"in order of {roles.clock}"


def _share(share: float) -> str:
    names = {2: "half", 3: "third", 4: "quarter", 5: "fifth"}
    return next((names[k] for k in names if abs(share - 1 / k) < 1e-3), f"{100 * share:.3g}%")


# --------------------------------------------------------------------------------------------------
# The split stage: which rows train and which test, in every run of a study.
# --------------------------------------------------------------------------------------------------

SCARCE = 0.05  # the least share of a class for which a plain random sample will do
STRETCHES = 20  # into which tested times are cut, each long enough to count as independent


def split(
    roles: Structure,
    dataset: str,
    seed: int,
    method: str,
    fractions: Sequence[float],
    options: Mapping[str, Any],
    max_rows: int | None = None,
) -> Splits:
    """With more than `max_rows` rows, the runs use a random sample of about that many.

    A class under 5% would have too few rows in that. The sample then grows until the class has a
    twentieth of `max_rows`, or all its rows, and only the training rows are cut back to the cap.
    """
    if roles.groups is not None and not roles.groups.any():
        raise LinlabError("all the rows are in one group, so none can be held out")
    if roles.times is not None and not np.ptp(roles.times):
        raise LinlabError(f"every row has the same {roles.clock}, so none is later than another")
    used = np.arange(len(roles.t))
    enlargement = max(SCARCE * len(used) / np.bincount(roles.t, minlength=2).min().clip(1), 1)
    if max_rows and (share := max_rows * enlargement / len(used)) < 1:
        used = np.sort(at_random(roles, 1 - share, stream(seed, "sample"))[0])
    scheme = SPLITTERS[method](roles.only(used), lambda run: stream(seed, dataset, run), **options)
    runs = [(used[train], used[test]) for train, test in scheme.runs if len(train) and len(test)]
    if not runs:
        raise LinlabError(f"{method} leaves no rows to train or none to test; add groups or rows")
    for run in runs:
        _check_no_leak(roles, method, *run)
    shift = 0.0
    if max_rows and enlargement > 1 and max_rows < len(used):
        runs, shift = _thinned(runs, roles.t, max_rows / len(used), stream(seed, "thinning"))
    train, test = (padded(side, np.int32(-1)) for side in zip(*runs, strict=True))
    sizes = np.rint(np.outer([len(rows) for rows, _ in runs], fractions)).astype(int).clip(1)
    lost = (
        f", so {scheme.lost:,} of the later rows are not tested, and some earlier ones do not train"
    )
    return Splits(
        train,
        test,
        np.array(fractions, float),
        sizes,
        _units(roles, np.unique(test[test >= 0])),
        scheme.label,
        scheme.noun,
        scheme.sentence,
        roles.together + (lost if scheme.lost else ""),
        roles.copies,
        len(used) if len(used) < len(roles.t) else 0,
        roles.groups,
        shift,
    )


def _thinned(
    runs: list[Sides], t: Array, share: float, rng: np.random.Generator
) -> tuple[list[Sides], float]:
    """Return the runs with that share of their training rows, and their `prior_shift`."""
    kept = [rows[np.sort(at_most(math.ceil(share * len(rows)), t[rows], rng))] for rows, _ in runs]
    shift = prior_shift(t[np.concatenate([rows for rows, _ in runs])], t[np.concatenate(kept)])
    return [(rows, test) for rows, (_, test) in zip(kept, runs, strict=True)], shift


def _check_no_leak(roles: Structure, method: str, train: Array, test: Array) -> None:
    if roles.groups is not None and np.isin(roles.groups[test], roles.groups[train]).any():
        raise LinlabError(f"{method} puts rows of one group on both sides; choose another method")
    if roles.times is not None and roles.times[train].max() >= roles.times[test].min():
        raise LinlabError(f"{method} trains on the future; choose another method")


def _units(roles: Structure, tested: Array) -> Array | None:
    """Groups; or stretches of time, as neighbours in time are alike. Copies alone leave time be."""
    if roles.times is None or (roles.groups is not None and not roles.copies):
        return roles.groups
    later = roles.times[tested]
    parts = (times for times in (roles.times[roles.times < later.min()], later) if len(times))
    edges = [np.quantile(part, np.arange(STRETCHES) / STRETCHES, method="lower") for part in parts]
    return np.searchsorted(np.concatenate(edges), roles.times, side="right")
