"""The split stage: which rows train and which test, in every run of a study."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from linlab.options import Count, Rule, Share
from linlab.seeds import stream
from linlab.store.record import Array, Record

Streams = Callable[[int], np.random.Generator]  # a run's number ↦ its random stream
Runs = Iterator[tuple[Array, Array, str]]  # training rows, test rows, and how they were chosen


@dataclass(frozen=True, eq=False)
class Splits(Record):
    """`train` and `test` have a row of indices for each run, padded with −1.

    At `fractions[j]`, run i trains on the first `sizes[i, j]` of its training rows.
    """

    train: Array
    test: Array
    fractions: Array
    sizes: Array
    method: str

    def run(self, i: int) -> tuple[Array, Array]:
        return self.train[i][self.train[i] >= 0], self.test[i][self.test[i] >= 0]


def _training_rows(n: int, test: float) -> int:
    """⌊n(1 − test)⌋, which is ⌊2n/3⌋ by default, and leaves neither side empty."""
    return min(max(math.floor(n * (1 - test) + 1e-6), 1), n - 1)


def holdout(t: Array, rng: Streams, *, repeats: Count = 30, test: Share = 1 / 3) -> Runs:
    """A fresh random share is held out in each run."""
    cut = _training_rows(len(t), test)
    for run in range(repeats):
        order = rng(run).permutation(len(t))
        yield order[:cut], order[cut:], "random"


def leading(t: Array, rng: Streams, *, test: Share = 1 / 3) -> Runs:
    """The first rows train and the last test, unless the file is ordered by class."""
    cut = _training_rows(len(t), test)
    order, method = np.arange(len(t)), "in order"
    share = t.mean()
    by_chance = math.sqrt(share * (1 - share) * (1 / cut + 1 / (len(t) - cut)))
    if np.count_nonzero(np.diff(t)) == 1 or abs(t[:cut].mean() - t[cut:].mean()) > 3.3 * by_chance:
        order, method = rng(0).permutation(len(t)), "shuffled"
    yield order[:cut], order[cut:], method


def folds(
    t: Array,
    rng: Streams,
    *,
    folds: Annotated[int, Rule("a whole number, 2 or more", lambda k: k >= 2)] = 10,
) -> Runs:
    """Each class is dealt out evenly among the folds, and each fold is held out once."""
    order = rng(0).permutation(len(t))
    fold = np.empty(len(t), int)
    fold[np.argsort(t[order], kind="stable")] = np.arange(len(t)) % folds
    for held_out in range(folds):
        yield order[fold != held_out], np.sort(order[fold == held_out]), "folds"


SPLITTERS: dict[str, Callable[..., Runs]] = {"holdout": holdout, "leading": leading, "folds": folds}


def split(
    t: Array,
    dataset: str,
    seed: int,
    method: str,
    fractions: Sequence[float],
    options: Mapping[str, Any],
) -> Splits:
    runs = SPLITTERS[method](t, lambda run: stream(seed, dataset, run), **options)
    train, test, how = zip(*((a.astype("i4"), b.astype("i4"), c) for a, b, c in runs), strict=True)
    sizes = np.rint(np.outer([len(rows) for rows in train], fractions)).astype(int).clip(1)
    gap = np.int32(-1)
    return Splits(padded(train, gap), padded(test, gap), np.array(fractions, float), sizes, how[0])


def padded(rows: Sequence[Any], gap: Any) -> Array:
    """Rows of unequal length as one table, which has the type of `gap`."""
    table = np.full((len(rows), max(map(len, rows))), gap)
    for line, row in zip(table, rows, strict=True):
        line[: len(row)] = row
    return table
