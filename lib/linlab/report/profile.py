"""The few facts about a data set that the report needs, so that the rows need not be kept."""

from dataclasses import dataclass

import numpy as np

from linlab.data.dataset import Dataset, Encoding


@dataclass(frozen=True)
class Profile:
    n: int
    d: int
    positives: int
    encoding: Encoding
    incomplete: int = 0  # rows with an unknown value
    duplicates: int = 0  # rows whose features repeat an earlier row's
    remarks: tuple[str, ...] = ()
    bayes_error: float | None = None


def profile(data: Dataset) -> Profile:
    n, d = data.X.shape
    incomplete = int(np.isnan(data.X.min(axis=1)).sum())
    duplicates = n - len({hash(row.tobytes()) for row in data.X})
    return Profile(
        n,
        d,
        int(data.t.sum()),
        data.encoding,
        incomplete,
        duplicates,
        data.remarks,
        data.bayes_error,
    )
