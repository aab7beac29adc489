"""The split stage: which rows train and which test, in every run of a study."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from linlab.arrays import padded
from linlab.errors import LinlabError
from linlab.experiment.roles import Roles
from linlab.experiment.sides import Sides, at_random
from linlab.experiment.splits import Splits
from linlab.experiment.splitters import SPLITTERS
from linlab.resampling import at_most, prior_shift
from linlab.seeds import stream
from linlab.store.record import Array

SCARCE = 0.05  # the least share of a class for which a plain random sample will do
STRETCHES = 20  # into which tested times are cut, each long enough to count as independent


def split(
    roles: Roles,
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


def _check_no_leak(roles: Roles, method: str, train: Array, test: Array) -> None:
    if roles.groups is not None and np.isin(roles.groups[test], roles.groups[train]).any():
        raise LinlabError(f"{method} puts rows of one group on both sides; choose another method")
    if roles.times is not None and roles.times[train].max() >= roles.times[test].min():
        raise LinlabError(f"{method} trains on the future; choose another method")


def _units(roles: Roles, tested: Array) -> Array | None:
    """Groups; or stretches of time, as neighbours in time are alike. Copies alone leave time be."""
    if roles.times is None or (roles.groups is not None and not roles.copies):
        return roles.groups
    later = roles.times[tested]
    parts = (times for times in (roles.times[roles.times < later.min()], later) if len(times))
    edges = [np.quantile(part, np.arange(STRETCHES) / STRETCHES, method="lower") for part in parts]
    return np.searchsorted(np.concatenate(edges), roles.times, side="right")
