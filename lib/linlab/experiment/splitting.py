"""The split stage: which rows train and which test, in every run of a study.

`split` takes the `Structure` of a data set, which is all that a splitter may know of it: its
classes, which rows belong together, and their order in time. It calls one of the `SPLITTERS`, each
a function that returns its runs and a description of them. The result is the `Splits` that the
later stages read.

Groups stay whole, and the past comes before the future. Folds keep the classes in proportion.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from linlab.arrays import padded
from linlab.data.dataset import Dataset
from linlab.errors import LinlabError
from linlab.experiment.copies import copies
from linlab.options import Count, Several, Share
from linlab.resampling import (
    at_most,
    held_groups,
    most_folds,
    prior_shift,
    shuffled,
    stratified_folds,
)
from linlab.scoring import MOST_CLASSES
from linlab.seeds import stream
from linlab.store.record import Array, Record
from linlab.wording import counted

SCARCE = 0.05  # the least share of a class for which a plain random sample will do
STRETCHES = 20  # the tested times are cut into this many, each long enough to count as independent

# The training rows, in the order in which they are used, and the test rows.
TrainTest = tuple[Array, Array]

Streams = Callable[[int], np.random.Generator]  # a run's number ↦ its random stream


# --------------------------------------------------------------------------------------------------
# The stage's input and output
# --------------------------------------------------------------------------------------------------


@dataclass(frozen=True, eq=False)
class Structure:
    """What a splitter may know of a data set: its classes t, its groups and its order in time."""

    t: Array
    groups: Array | None = None  # numbered from 0; a group stays on one side of every split
    times: Array | None = None  # no run trains on a row as late as one that it tests
    together: str = ""  # a clause that tells the user which rows stay together
    clock: str = ""  # the column that gives the times
    copies: int = 0  # rows that repeat an earlier one

    def only(self, rows: Array) -> "Structure":
        """Return the structure of these rows alone, with their groups numbered from 0 again."""
        groups = (
            None if self.groups is None else np.unique(self.groups[rows], return_inverse=True)[1]
        )
        times = None if self.times is None else self.times[rows]
        return replace(self, t=self.t[rows], groups=groups, times=times)


class SplitKind(StrEnum):
    """What a built-in splitter did, as the `split` column of the tables says it."""

    RANDOM = "random"
    IN_ORDER = "in order"
    SHUFFLED = "shuffled"  # because the file is sorted by class
    FOLDS = "folds"
    FORWARD = "forward"


@dataclass(frozen=True, eq=False)
class Splits(Record):
    """The runs of a study on one data set, as the later stages see them.

    `train` and `test` have a row of indices for each run, padded with −1. At `fractions[j]`, run i
    trains on the first `sizes[i, j]` of its training rows.
    """

    train: Array
    test: Array
    fractions: Array
    sizes: Array
    units: Array | None  # for each row, the unit that counts as independent, if not the row itself
    method: str
    noun: str  # what to call a run
    description: str
    together: str  # a clause that says which rows stay on one side, if any do
    copies: int  # rows that stay with an earlier one, which they repeat
    sampled: int  # how many rows the runs use, if not all
    groups: Array | None  # for each row, the group that a learner's own splits are to keep whole
    prior_shift: float  # the correction to log odds, if the training rows favour a rare class

    def run(self, i: int) -> tuple[Array, Array]:
        """Return run i's training rows and test rows, without padding."""
        return self.train[i][self.train[i] >= 0], self.test[i][self.test[i] >= 0]


def row_means(values: Array, test: Array, n: int) -> Array:
    """Return each of n rows' mean value over the runs that test it, or NaN if none does.

    `values` is laid out like `Splits.test`, and may have a further axis of classes.
    """
    rows, sums = test[tested := test >= 0], np.zeros((n, *values.shape[2:]))
    np.add.at(sums, rows, values[tested].astype(float))
    counts = np.bincount(rows, minlength=n)
    return (sums.T / np.where(counts, counts, np.nan)).T


# --------------------------------------------------------------------------------------------------
# The stage
# --------------------------------------------------------------------------------------------------


def split(
    structure: Structure,
    dataset: str,
    seed: int,
    method: str,
    fractions: Sequence[float],
    options: Mapping[str, Any],
    max_rows: int | None = None,
) -> Splits:
    """Return the runs that the splitter `method` makes with its `options`.

    `seed` and the name `dataset` fix the random draws. `fractions` are the shares of a run's
    training rows at which learners are fitted.

    With more than `max_rows` rows, the runs use a random sample of about that many. One of two
    classes that is under 5% would have too few rows in that. The sample then grows until the class
    has a twentieth of `max_rows`, or all its rows, and only the training rows are cut back to the
    cap.
    """
    if structure.groups is not None and not structure.groups.any():
        raise LinlabError("all the rows are in one group, so none can be held out")
    if structure.times is not None and not np.ptp(structure.times):
        raise LinlabError(
            f"every row has the same {structure.clock}, so none is later than another"
        )
    used = np.arange(len(structure.t))
    counts = np.bincount(structure.t, minlength=2)
    enlargement = max(SCARCE * len(used) / counts.min().clip(1), 1) if len(counts) == 2 else 1
    if max_rows and (share := max_rows * enlargement / len(used)) < 1:
        used = np.sort(at_random(structure, 1 - share, stream(seed, "sample"))[0])
    scheme = SPLITTERS[method](
        structure.only(used), lambda run: stream(seed, dataset, run), **options
    )
    runs = [(used[train], used[test]) for train, test in scheme.runs if len(train) and len(test)]
    if not runs:
        raise LinlabError(f"{method} leaves no rows to train or none to test; add groups or rows")
    for run in runs:
        _check_no_leak(structure, method, *run)
    shift = 0.0
    if max_rows and enlargement > 1 and max_rows < len(used):
        runs, shift = _thinned(runs, structure.t, max_rows / len(used), stream(seed, "thinning"))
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
        _units(structure, np.unique(test[test >= 0])),
        scheme.label,
        scheme.noun,
        scheme.sentence,
        structure.together + (lost if scheme.lost else ""),
        structure.copies,
        len(used) if len(used) < len(structure.t) else 0,
        structure.groups,
        shift,
    )


def structure_of(data: Dataset) -> Structure:
    """Return the structure of a data set. Exact copies of a row are put in one group with it."""
    groups, clauses, copied = data.groups, [], 0
    if groups is not None:
        count = counted(len(np.unique(groups)), "group")
        clauses.append(f"rows with the same {data.encoding.group} ({count})")
    if (copy_ids := copies(data)) is not None:
        copied = len(copy_ids) - len(np.unique(copy_ids))
        repeated = len(copy_ids) - len(np.unique(MOST_CLASSES * copy_ids + data.t))
        groups = copy_ids if groups is None else _merged_groups(groups, copy_ids)
        exact = f"exact copies ({counted(repeated, 'repeated row')})"
        alike = f"rows with equal features but different outcomes ({counted(copied, 'repeat')})"
        clauses.append(exact if repeated else alike)
    if groups is not None:
        groups = np.unique(groups, return_inverse=True)[1]
    rule = "are kept together, so that none trains a model on which another is tested"
    together = f"{' and '.join(clauses)} {rule}" if clauses else ""
    return Structure(data.t, groups, data.times, together, data.encoding.time or "", copied)


def _merged_groups(first: Array, second: Array) -> Array:
    """Return a group for each row, such that rows grouped by either numbering stay together."""
    from scipy.sparse import coo_array, csgraph

    size = first.max() + second.max() + 2
    links = coo_array((np.ones(len(first)), (first, first.max() + 1 + second)), shape=(size, size))
    return csgraph.connected_components(links, directed=False)[1][first]


def _thinned(
    runs: list[TrainTest], t: Array, share: float, rng: np.random.Generator
) -> tuple[list[TrainTest], float]:
    """Return the runs with that share of their training rows, and their `prior_shift`."""
    kept = [rows[np.sort(at_most(math.ceil(share * len(rows)), t[rows], rng))] for rows, _ in runs]
    shift = prior_shift(t[np.concatenate([rows for rows, _ in runs])], t[np.concatenate(kept)])
    return [(rows, test) for rows, (_, test) in zip(kept, runs, strict=True)], shift


def _check_no_leak(structure: Structure, method: str, train: Array, test: Array) -> None:
    """Raise an error if a run has a group on both sides, or trains on the future."""
    if (
        structure.groups is not None
        and np.isin(structure.groups[test], structure.groups[train]).any()
    ):
        raise LinlabError(f"{method} puts rows of one group on both sides; choose another method")
    if structure.times is not None and structure.times[train].max() >= structure.times[test].min():
        raise LinlabError(f"{method} trains on the future; choose another method")


def _units(structure: Structure, tested: Array) -> Array | None:
    """Return the unit that counts as independent for each row, or None if each row is its own.

    The units are the groups or, with times, stretches of time, since neighbours in time are alike.
    If there are times and copies, the stretches are used in place of the groups.
    """
    if structure.times is None or (structure.groups is not None and not structure.copies):
        return structure.groups
    later = structure.times[tested]
    parts = (
        times for times in (structure.times[structure.times < later.min()], later) if len(times)
    )
    edges = [np.quantile(part, np.arange(STRETCHES) / STRETCHES, method="lower") for part in parts]
    return np.searchsorted(np.concatenate(edges), structure.times, side="right")


# --------------------------------------------------------------------------------------------------
# The splitters
# --------------------------------------------------------------------------------------------------


class Scheme(NamedTuple):
    """What a splitter returns: the rows of its runs, and the words that describe them."""

    runs: Sequence[TrainTest]
    label: str  # for the `split` column of the tables
    sentence: str  # for the report and the figures
    noun: str = "run"
    lost: int = 0  # later rows that are not tested, because their groups train


def holdout(
    structure: Structure, rng: Streams, *, repeats: Count = 30, test: Share = 1 / 3
) -> Scheme:
    """Return `repeats` runs, each of which holds out a fresh random share `test` of the rows.

    With times, every run holds out the latest rows, and only the training rows' order differs.
    """
    if structure.times is not None:
        once = leading(structure, rng, test=test)
        [(past, future)] = once.runs
        runs = [(_in_random_order(structure, past, rng(run)), future) for run in range(repeats)]
        again = f" Each of {repeats:,} runs takes them in a fresh random order."
        return Scheme(
            runs, once.label, once.sentence + (again if repeats > 1 else ""), lost=once.lost
        )
    runs = [at_random(structure, test, rng(run)) for run in range(repeats)]
    opening = f"In each of {repeats:,} runs, a" if repeats > 1 else "A"
    return Scheme(
        runs, SplitKind.RANDOM, f"{opening} random {_share_in_words(test)} of the rows is held out."
    )


def leading(structure: Structure, rng: Streams, *, test: Share = 1 / 3) -> Scheme:
    """Return one run, in which the first rows train and the last share `test` is held out.

    If the file is sorted by class and has no times, a random share is held out instead.
    """
    n = len(structure.t)
    if structure.times is None and is_sorted_by_class(structure.t):
        sentence = f"The file is ordered by class, so a random {_share_in_words(test)} is held out."
        return Scheme([at_random(structure, test, rng(0))], SplitKind.SHUFFLED, sentence)
    run = in_order(structure, cut := training_rows(n, test), n, rng(0))
    sentence = (
        f"The last {_share_in_words(test)} {_order_in_words(structure)} is held out, and the rows "
        "before it are used for training."
    )
    return Scheme([run], SplitKind.IN_ORDER, sentence, lost=_untested_rows(structure, cut, [run]))


def folds(structure: Structure, rng: Streams, *, folds: Several = 10) -> Scheme:
    """Return the runs of stratified cross-validation, in which each fold is held out once.

    There are fewer than `folds` if a class has too few rows or groups. With times, the runs are
    those of `forward`.
    """
    if structure.times is not None:
        return forward(structure, rng, folds=folds)
    count = max(min(folds, most_folds(structure.t, structure.groups)), 2)
    order = shuffled(len(structure.t), structure.groups, rng(0))
    fold = stratified_folds(structure.t, structure.groups, order, count)
    # In one shared order, the folds' smaller training sets would be nearly the same rows.
    runs = [
        (_in_random_order(structure, order[fold != k], rng(k + 1)), np.sort(order[fold == k]))
        for k in range(count)
    ]
    units = "rows" if structure.groups is None else "groups"
    why = f" (too few {units} hold one of the classes for {folds:,})" if count < folds else ""
    sentence = (
        f"The rows are dealt into {count:,} folds{why} with the classes in proportion, and each "
        "fold is held out once."
    )
    return Scheme(runs, SplitKind.FOLDS, sentence, "fold")


def forward(structure: Structure, rng: Streams, *, folds: Count = 10, test: Share = 0.5) -> Scheme:
    """Return the runs of forward chaining, which cuts the last share `test` into `folds` blocks.

    Each block is tested once, after training on all the rows before it.
    """
    n = len(structure.t)
    edges = np.unique(np.linspace(training_rows(n, test), n, folds + 1).astype(int))
    blocks = (in_order(structure, *ends, rng(k)) for k, ends in enumerate(pairwise(edges)))
    distinct = {int(future[0]): (past, future) for past, future in blocks if len(future)}
    runs = [
        (_in_random_order(structure, past, rng(row)), future)
        for row, (past, future) in distinct.items()
    ]
    blocks_of = f" in {len(runs):,} consecutive blocks, each" if len(runs) > 1 else ","
    sentence = (
        f"The last {_share_in_words(test)} {_order_in_words(structure)} is held out{blocks_of} "
        "after training on the rows before it."
    )
    return Scheme(
        runs, SplitKind.FORWARD, sentence, "block", _untested_rows(structure, edges[0], runs)
    )


SPLITTERS: dict[str, Callable[..., Scheme]] = {
    "holdout": holdout,
    "leading": leading,
    "folds": folds,
    "forward": forward,
}


def _in_random_order(
    structure: Structure, rows: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    order = shuffled(len(structure.t), structure.groups, rng)
    return order[np.isin(order, rows)]


def _untested_rows(structure: Structure, cut: int, runs: Sequence[TrainTest]) -> int:
    """Return how many rows from position `cut` on are never tested, because their groups train."""
    return (
        0
        if structure.groups is None
        else max(len(structure.t) - int(cut) - sum(len(b) for _, b in runs), 0)
    )


def _order_in_words(structure: Structure) -> str:
    return "of the file" if structure.times is None else f"in order of {structure.clock}"


def _share_in_words(share: float) -> str:
    names = {2: "half", 3: "third", 4: "quarter", 5: "fifth"}
    return next((names[k] for k in names if abs(share - 1 / k) < 1e-3), f"{100 * share:.3g}%")


# --------------------------------------------------------------------------------------------------
# Dividing the rows once
# --------------------------------------------------------------------------------------------------


def training_rows(n: int, test: float) -> int:
    """Return how many of n rows train: ⌊n(1 − test)⌋, but leaving neither side empty.

    With the default share `test` of a third, that is ⌊2n/3⌋.
    """
    return min(max(math.floor(n * (1 - test) + 1e-6), 1), n - 1)


def at_random(structure: Structure, test: float, rng: np.random.Generator) -> TrainTest:
    """Return training and test rows, with a random share `test` of the rows held out.

    With groups, whole groups are held out, to make up about that share of each class.
    """
    order = shuffled(len(structure.t), structure.groups, rng)
    if structure.groups is None:
        cut = training_rows(len(order), test)
        return order[:cut], order[cut:]
    held = held_groups(structure.t, structure.groups, test, rng)[structure.groups[order]]
    return order[~held], order[held]


def in_order(structure: Structure, start: int, end: int, rng: np.random.Generator) -> TrainTest:
    """Return training and test rows: positions `start` to `end` test, and those before them train.

    The positions are in time or, without times, in the file. Rows of one time are not parted. A
    group with rows on both sides keeps those on one of them, by a draw that favours the side where
    it has more.
    """
    times = np.arange(len(structure.t)) if structure.times is None else structure.times
    order = np.argsort(times, kind="stable")
    edges = np.append(np.flatnonzero(np.diff(times[order])) + 1, len(order))
    start = edges[min(int(np.searchsorted(edges, start)), len(edges) - 2)]
    train, test = order[:start], order[start : edges[np.searchsorted(edges, end)]]
    if (groups := structure.groups) is None:
        return train, test
    before, after = (np.bincount(groups[rows], minlength=len(groups)) for rows in (train, test))
    straddling = rng.permutation(np.flatnonzero(before * after))
    cumulative_share = np.cumsum(np.append(0.5, after[straddling] / (before + after)[straddling]))
    tested = after > 0
    tested[straddling] = np.diff(np.floor(cumulative_share)) > 0
    return train[~tested[groups[train]]], test[tested[groups[test]]]


def is_sorted_by_class(t: Array) -> bool:
    """Say whether the classes come in a few long blocks, but for a stray row or two.

    A file whose share of positives only drifts is not: there the order is part of the problem.
    """
    if t.max() > 1:
        return bool(np.count_nonzero(np.diff(t)) <= min(3 * t.max(), len(t) / 10))
    n, positives = len(t), int(t.sum())
    rarer, changes = min(positives, n - positives), np.count_nonzero(np.diff(t))
    strays = np.cumsum(2 * t - 1) + (n - positives)  # if the negatives were to end at each row
    two_blocks = min(strays.min(), n - strays.max()) <= rarer / 20
    return bool(two_blocks or changes <= min(5, rarer / 10))
