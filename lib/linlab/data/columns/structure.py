"""Read the rows' names, groups and times from the columns that are not features."""

from collections.abc import Sequence

import numpy as np

from linlab.data import dates
from linlab.data.columns.heuristics import has_fractions
from linlab.data.notation import canonical
from linlab.data.table import Column
from linlab.errors import LinlabError
from linlab.store.record import Array


def identifiers(column: Column) -> Array:
    """Return each row's name: an integer if all are whole numbers, else up to 100 characters."""
    numbered = column.plain and not len(column.words.rows) and not has_fractions(column)
    if numbered and np.abs(column.values).max() < 2**53:
        return column.values.astype(np.int64)
    texts, codes = column.distinct
    return np.array([text[:100] for text in texts])[codes]


def value_codes(column: Column) -> Array:
    """Return a code from 0 for each row's value, however it is spelled, or −1 if it is unknown."""
    numbers: dict[str, int] = {}
    return column.map(
        lambda text: (
            -1 if column.is_unknown(text) else numbers.setdefault(canonical(text), len(numbers))
        )
    )


def holds_decimal_codes(column: Column) -> bool:
    """Say whether the column's numbers count up as 100.1, 100.2, 101.1 do, with hardly a gap.

    A rounded measurement may have no gaps either, but its middle values are the most frequent.
    """
    sample = column.numbers[:: 1 + len(column) // 2000].clip(0, 1e9)
    if (np.trunc(sample) == sample).all():
        return False
    distinct, (low, high) = np.unique(sample), np.quantile(sample, [0.25, 0.75])
    if np.mean((low <= distinct) & (distinct <= high)) < 0.4:  # a half, if equally frequent
        return False
    codes = np.unique(np.rint(1000 * column.numbers.clip(0, 1e9)))
    step = np.diff(codes).min(initial=1000)
    follows = np.isin(codes - step, codes) | np.isin(codes - 1000, codes)
    return len(codes) > 1 and bool(follows[1:].mean() >= 0.9)


def numbers_visits(column: Column) -> bool:
    """Say whether each row has a decimal code of its own, as 100.2 is subject 100's second row."""
    return column.plain and holds_decimal_codes(column) and column.n_distinct == len(column)


def group_codes(column: Column) -> Array:
    """Return a code for each row's group. A row with no value is a group by itself."""
    if numbers_visits(column):
        return np.unique(np.floor(column.values), return_inverse=True)[1]
    codes = value_codes(column)
    codes[codes < 0] = codes.max() + 1 + np.arange(np.count_nonzero(codes < 0))
    return codes


def combined_codes(columns: Sequence[Column]) -> Array:
    """Return a code for each row, shared by the rows that equal it in all these columns."""
    codes = columns[0].distinct[1]
    for column in columns[1:]:
        codes = np.unique(codes * len(column) + column.distinct[1], return_inverse=True)[1]
    return codes


def times(column: Column) -> Array:
    """Return each row's time: a number as it is, and a date in seconds.

    All dates must have the day and the month in one order. The column is refused if that order is
    ambiguous, or if a row has no time.
    """
    if 2 * len(column.numbers) > len(column):
        return _require_finite(column, column.values.copy())
    texts, codes = column.distinct
    by_day, by_month = (seconds[codes] for seconds in dates.readings(texts))
    if np.isfinite(by_day + by_month).all() and (differs := by_day != by_month).any():
        raise LinlabError(
            f"{column.cell(int(differs.argmax()))} may have its day or its month first, and no "
            "date in the column settles which; write the dates as 2024-12-31"
        )
    return _require_finite(
        column, min(by_day, by_month, key=lambda seconds: np.isnan(seconds).sum())
    )


def times_in_file_order(column: Column, rows: Array) -> Array:
    """Return the dates of these rows in seconds. Nothing is refused.

    If no date settles whether the day comes first, the order of the rows does. A row without a date
    takes the one above.
    """
    texts, codes = column.distinct
    used, codes = np.unique(codes[rows], return_inverse=True)
    readings = dates.readings([texts[code] for code in used.tolist()])

    def implausibility(seconds: Array) -> tuple[int, float]:
        return int(np.isnan(seconds).sum()), float(np.nansum(np.abs(np.diff(seconds))))

    return filled_down(min((reading[codes] for reading in readings), key=implausibility))


def filled_down(values: Array) -> Array:
    """Return the values with each unknown one replaced by the last that is known, or the first."""
    known = np.isfinite(values)
    above = np.maximum.accumulate(np.where(known, np.arange(len(known)), known.argmax()))
    return np.nan_to_num(values[above])


def _require_finite(column: Column, values: Array) -> Array:
    if (wrong := ~np.isfinite(values)).any():
        raise LinlabError(
            f"{column.cell(int(wrong.argmax()))} is not a time like those in the other rows; write "
            "a number, or a date as 2024-12-31, or remove the row"
        )
    return values
