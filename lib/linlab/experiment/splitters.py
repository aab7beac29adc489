"""The ways of splitting. Each is a function that gives its runs and says what it did."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np

from linlab.experiment import sides
from linlab.experiment.roles import Roles
from linlab.experiment.splits import SplitKind
from linlab.options import Count, Rule, Share
from linlab.resampling import most_folds, shuffled, stratified_folds

Streams = Callable[[int], np.random.Generator]  # a run's number ↦ its random stream
Several = Annotated[int, Rule("a whole number, 2 or more", lambda k: k >= 2)]


class Scheme(NamedTuple):
    runs: Sequence[sides.Sides]
    label: str  # for the `split` column of the tables
    sentence: str  # for the report and the figures
    noun: str = "run"
    lost: int = 0  # rows that the sentence would have tested, had their groups not trained


def holdout(roles: Roles, rng: Streams, *, repeats: Count = 30, test: Share = 1 / 3) -> Scheme:
    """A fresh random share is held out in each run; with times, always the latest."""
    if roles.times is not None:
        once = leading(roles, rng, test=test)
        [(past, future)] = once.runs
        runs = [(_mixed(roles, past, rng(run)), future) for run in range(repeats)]
        again = f" Each of {repeats:,} runs takes them in a fresh random order."
        return Scheme(
            runs, once.label, once.sentence + (again if repeats > 1 else ""), lost=once.lost
        )
    runs = [sides.at_random(roles, test, rng(run)) for run in range(repeats)]
    opening = f"In each of {repeats:,} runs, a" if repeats > 1 else "A"
    return Scheme(
        runs, SplitKind.RANDOM, f"{opening} random {_share(test)} of the rows is held out."
    )


def leading(roles: Roles, rng: Streams, *, test: Share = 1 / 3) -> Scheme:
    """The first rows train and the last test, unless the file is sorted by class."""
    n = len(roles.t)
    if roles.times is None and sides.is_sorted_by_class(roles.t):
        sentence = f"The file is ordered by class, so a random {_share(test)} is held out."
        return Scheme([sides.at_random(roles, test, rng(0))], SplitKind.SHUFFLED, sentence)
    run = sides.in_order(roles, cut := sides.training_rows(n, test), n, rng(0))
    sentence = f"The last {_share(test)} {_order(roles)} is held out, and the rows before it train."
    return Scheme([run], SplitKind.IN_ORDER, sentence, lost=_lost(roles, cut, [run]))


def folds(roles: Roles, rng: Streams, *, folds: Several = 10) -> Scheme:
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


def forward(roles: Roles, rng: Streams, *, folds: Count = 10, test: Share = 0.5) -> Scheme:
    """The last rows are cut into blocks. Each is tested once, after training on all before it."""
    n = len(roles.t)
    edges = np.unique(np.linspace(sides.training_rows(n, test), n, folds + 1).astype(int))
    blocks = (sides.in_order(roles, *ends, rng(k)) for k, ends in enumerate(pairwise(edges)))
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


def _mixed(roles: Roles, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    order = shuffled(len(roles.t), roles.groups, rng)
    return order[np.isin(order, rows)]


def _lost(roles: Roles, cut: int, runs: Sequence[sides.Sides]) -> int:
    return (
        0
        if roles.groups is None
        else max(len(roles.t) - int(cut) - sum(len(b) for _, b in runs), 0)
    )


def _order(roles: Roles) -> str:
    return "of the file" if roles.times is None else f"in order of {roles.clock}"


def _share(share: float) -> str:
    names = {2: "half", 3: "third", 4: "quarter", 5: "fifth"}
    return next((names[k] for k in names if abs(share - 1 / k) < 1e-3), f"{100 * share:.3g}%")
