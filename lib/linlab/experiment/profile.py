"""The few facts about a data set that figures and the report need, in place of its rows."""

import math
from dataclasses import dataclass

import numpy as np

from linlab.data.dataset import Dataset, Encoding
from linlab.store.record import Array, Record

SAMPLED_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class Profile(Record):
    n: int
    d: int
    positives: int
    encoding: Encoding
    spreads: Array  # each column's standard deviation
    side: int = 0  # of the square image that the columns form, if they do
    incomplete: int = 0  # rows with an unknown value
    remarks: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    bayes_error: float | None = None
    groups: int = 0


def profile(data: Dataset) -> Profile:
    n, d = data.X.shape
    sample = data.X[:: max(1, n // max(SAMPLED_CELLS // d, 2000))]
    known = ~np.isnan(sample)
    counts = known.sum(axis=0).clip(1)
    deviations = np.where(known, sample - sample.sum(axis=0, where=known) / counts, 0)
    return Profile(
        n,
        d,
        int(data.t.sum()),
        data.encoding,
        np.sqrt(np.einsum("ij,ij->j", deviations, deviations) / counts),
        bitmap_side(deviations),
        int(np.isnan(data.X.min(axis=1)).sum()),
        data.remarks,
        data.cautions,
        data.bayes_error,
        0 if data.groups is None else len(np.unique(data.groups)),
    )


def bitmap_side(deviations: Array) -> int:
    """√d if the columns behave as a square image's pixels do, and otherwise 0.

    A pixel varies with the one below it, clearly more than with the one half an image away.
    """
    side = math.isqrt(deviations.shape[1])
    if side < 5 or side * side != deviations.shape[1]:
        return 0
    total, below, far = (
        float(np.vdot(deviations, np.roll(deviations, rows * side, axis=1)))
        for rows in (0, 1, side // 2)
    )
    return side if below - max(far, 0) > 0.2 * total else 0
