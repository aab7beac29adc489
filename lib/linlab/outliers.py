"""Find values that would spoil a column's scale: wild values, sentinels and rounding noise.

A value is *wild* if a gap, several times as wide as the range of the other values, parts it from
them. A *sentinel* is such a value that stands for an unknown one, as −999 often does.
"""

import re
from typing import NamedTuple

import numpy as np

from linlab.store.record import Array

GAP = 2  # times the range of the other values, beyond which a value is clipped
WIDE_GAP = 5  # likewise, beyond which it is reported as a likely mistake
WILD_SHARE = 0.01  # the largest share of a column that may be wild at either end
FEWEST_ROWS, FEWEST_VALUES = 20, 4  # needed to tell what is usual
MANY_VALUES = 12  # beside so many others, an isolated value that repeats is a sentinel
ROUNDING = 64 * np.finfo(float).eps
SCREENED_ROWS = 500
NINES = re.compile(r"-?9{2,}(\.9+)?|-9")
NEGATIVE_MARKS = [1.0 - 10**digits for digits in range(2, 10)]  # −99, −999 and so on


class Ranges(NamedTuple):
    """Each column's least and greatest value, which are NaN if it has none."""

    low: Array
    high: Array

    @property
    def constant(self) -> Array:
        """For each column, whether its values differ by no more than rounding."""
        return self.high / 2 - self.low / 2 <= ROUNDING * np.abs(self.high)


def ranges(X: Array) -> Ranges:
    """Return the range of each column's known values."""
    return Ranges(np.fmin.reduce(X), np.fmax.reduce(X))


def usual_ranges(X: Array, whole: Ranges, gap: float = GAP) -> Ranges:
    """Return the range of each column without its wild values, given the `whole` ranges.

    >>> X = np.append(np.arange(30.0), 999)[:, None]
    >>> usual_ranges(X, ranges(X))
    Ranges(low=array([0.]), high=array([29.]))
    """
    low, high = whole.low.copy(), np.where(whole.constant, whole.low, whole.high)
    for j in suspects(X, whole):
        values = np.sort(X[~np.isnan(X[:, j]), j])
        low[j], high[j] = -_highest_usual(-values[::-1], gap), _highest_usual(values, gap)
    return Ranges(low, high)


def suspects(X: Array, whole: Ranges) -> list[int]:
    """Return the columns whose extremes lie far from the rest, to judge by a sample of the rows."""
    if len(X) < FEWEST_ROWS:
        return []
    (low, high), sample = whole, X[:: 1 + len(X) // SCREENED_ROWS]
    inside = (sample > low) & (sample < high)
    count, inner = inside.sum(axis=0), np.sort(np.where(inside, sample, np.nan).T)
    trimmed, columns = count // 50, np.arange(len(low))
    a, b = inner[columns, trimmed], inner[columns, count - 1 - trimmed]
    with np.errstate(over="ignore"):
        below, above = a - low, high - b
        one_end = (above > GAP * (b - low)) | (below > GAP * (high - a))
        both_ends = (np.minimum(above, below) > GAP * (b - a)) & (b > a)
    marked = np.isin(low, NEGATIVE_MARKS)
    return np.flatnonzero((one_end | both_ends | marked) & ~whole.constant).tolist()


def sentinels(column: Array) -> tuple[float, ...]:
    """Return the values at either end of a column that seem to stand for an unknown value.

    Such a value lies far from the others. It is also made of nines, or else it repeats in a column
    of many values. A repeated −99 or −999 need only lie twice as far below 0 as any other value.

    >>> sentinels(np.array([48.0, 52.5, -999.0, 50.1, 47.0]))
    (-999.0,)
    """
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    lowest = float(values[0]) if len(values) > 2 and counts[0] > 1 else 0.0
    if lowest in NEGATIVE_MARKS and values[1] > lowest / 2:
        return lowest, *sentinels(column[column != lowest])
    for ends in ([0, -1], [0], [-1]):
        rest = np.delete(values, ends) if len(values) > len(ends) + 1 else values
        repeated = (counts[ends] > max(4, WILD_SHARE * counts.sum())) & (len(rest) > MANY_VALUES)
        prices = np.mean([f"{value:.12g}".endswith("9") for value in rest[:100]]) > 0.5
        nines = [bool(NINES.fullmatch(f"{v:.12g}")) and (v < 0 or not prices) for v in values[ends]]
        with np.errstate(over="ignore", invalid="ignore"):
            gaps = np.maximum(rest[0] - values[ends], values[ends] - rest[-1]) / np.ptp(rest)
        if ((nines & (gaps > GAP)) | (repeated & (gaps > WIDE_GAP))).all():
            return (*values[ends].tolist(), *sentinels(column[np.isin(column, rest)]))
    return ()


def _highest_usual(values: Array, gap: float) -> float:
    """Return the highest of the sorted values that is not wild."""
    most = max(int(WILD_SHARE * len(values)), 1)
    if len(values) >= FEWEST_ROWS:
        top = values[-1 - most :]
        with np.errstate(over="ignore"):
            parted = top[:-1][np.diff(top) > gap * (top[:-1] - values[most])]
        for value in parted:
            if len(np.unique(values[values <= value])) >= FEWEST_VALUES:
                return value
    return values[-1]
