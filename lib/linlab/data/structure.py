"""From the columns that are no features: the rows' names, their groups and their order in time."""

import numpy as np

from linlab.data import dates, signs
from linlab.data.column import Column
from linlab.data.notation import key
from linlab.errors import LinlabError
from linlab.store.record import Array


def identifiers(column: Column) -> Array:
    numbered = column.plain and not len(column.words.rows) and not signs.has_fractions(column)
    if numbered and np.abs(column.values).max() < 2**53:
        return column.values.astype(np.int64)
    texts, codes = column.distinct
    return np.array([text[:100] for text in texts])[codes]


def group_codes(column: Column) -> Array:
    """A number for each row's group. A row with no value is a group by itself."""
    numbers: dict[str, int] = {}
    codes = column.map(
        lambda text: -1 if column.is_unknown(text) else numbers.setdefault(key(text), len(numbers))
    )
    codes[codes < 0] = len(numbers) + np.arange(np.count_nonzero(codes < 0))
    return codes


def times(column: Column) -> Array:
    """Numbers as they are, and dates in seconds. All dates must have day and month in one order."""
    if 2 * len(column.numbers) > len(column):
        return _checked(column, column.values.copy())
    texts, codes = column.distinct
    by_day, by_month = (
        np.array([dates.seconds(text, day_first) for text in texts], float)[codes]
        for day_first in (True, False)
    )
    if np.isfinite(by_day + by_month).all() and (differs := by_day != by_month).any():
        raise LinlabError(
            f"{column.cell(int(differs.argmax()))} may have its day or its month first, and no "
            "date in the column settles which; write the dates as 2024-12-31"
        )
    return _checked(column, min(by_day, by_month, key=lambda seconds: np.isnan(seconds).sum()))


def _checked(column: Column, values: Array) -> Array:
    if (wrong := ~np.isfinite(values)).any():
        raise LinlabError(
            f"{column.cell(int(wrong.argmax()))} is not a time like those in the other rows; write "
            "a number, or a date as 2024-12-31, or remove the row"
        )
    return values
