"""Each value's place among its column's training values."""

from dataclasses import dataclass

import numpy as np

from linlab.store.record import Array, Record

KNOTS = 33


@dataclass(frozen=True, eq=False)
class Ranks(Record):
    """Column j's rank runs from 0 to 1, in straight lines through (`values`[j], `levels`[j])."""

    values: Array
    levels: Array

    def of(self, X: Array) -> Array:
        columns = zip(X.T, self.values, self.levels, strict=True)
        return np.array([np.interp(x, values, levels) for x, values, levels in columns]).T


def ranks(X: Array) -> Ranks:
    ordered = np.sort(X.T)
    values = ordered[:, np.linspace(0, len(X) - 1, KNOTS).round().astype(int)]
    middle = np.array(
        [
            x.searchsorted(v) + x.searchsorted(v, "right")
            for x, v in zip(ordered, values, strict=True)
        ]
    )
    middle -= middle[:, :1]
    return Ranks(values, middle / np.maximum(middle[:, -1:], 1))
