"""Turn a table's columns into X, as an encoding's features describe."""

from collections.abc import Sequence

import numpy as np

from linlab.data import limits
from linlab.data.dataset import Feature
from linlab.data.notation import key, readings
from linlab.data.table import Column, Table
from linlab.data.text import is_missing
from linlab.store.record import Array

UNKNOWN, UNSEEN = -1, -2
BLOCK = 32_768  # cells moved at a time


def level_codes(column: Column, levels: Sequence[str]) -> Array:
    """For each row the place of its value among `levels`, or UNKNOWN, or UNSEEN."""
    exact = {level: i for i, level in enumerate(levels)}
    loose = {key(level): i for level, i in exact.items()}

    def code(text: str) -> int:
        if text in exact:
            return exact[text]
        return loose.get(key(text), UNKNOWN if is_missing(text) else UNSEEN)

    return column.map(code)


def check_numbers(column: Column, way_out: str = "") -> None:
    """Refuse a word or an infinity among the column's numbers."""
    if column.plain:
        return
    wrong = column.worded() | np.isinf(column.values)
    if not wrong.any():
        return
    row = int(wrong.argmax())
    if np.isinf(column.values[row]):
        problem = "is infinite; write a finite number, or leave the cell empty"
    elif readings(column.text(row)):
        problem = (
            "has a mark that this file leaves ambiguous, or uses in two ways; save it with commas "
            "between cells, decimal points and no thousands separators"
        )
    else:
        problem = "is not a number; correct it, or leave the cell empty"
    raise column.error(row, problem + way_out)


def encode(table: Table, features: Sequence[Feature], columns: Sequence[Column]) -> Array:
    """X from one column for each feature. This may overwrite the table."""
    starts = np.cumsum([0, *(len(feature.indicated) or 1 for feature in features)]).tolist()
    limits.check_size(table.path, len(table), starts[-1])
    sources = [
        column.index
        for feature, column in zip(features, columns, strict=True)
        for _ in range(len(feature.indicated) or 1)
    ]
    ready = all(c.plain and not f.levels for f, c in zip(features, columns, strict=True))
    if ready and len(sources) > len(table.names) / 2:
        return _squeezed(table.values, sources)
    X = table.values.take(sources, axis=1)
    for feature, column, start in zip(features, columns, starts, strict=False):
        if feature.levels:
            codes = level_codes(column, feature.levels)
            block = X[:, start : start + len(feature.indicated)]
            block[:] = codes[:, None] == np.array(feature.indicated)
            # With one indicator for two levels, 0 would claim that a new value is the first level.
            block[codes < 0 if len(feature.levels) == 2 else codes == UNKNOWN] = np.nan
        elif not column.plain:
            check_numbers(column)
            X[np.isnan(column.values), start] = np.nan  # an ordinary NaN, which names no word
    return X


def _squeezed(values: Array, kept: list[int]) -> Array:
    """Some columns of `values`, moved up within its own memory: a copy takes longer to allocate."""
    n, d = len(values), len(kept)
    if kept == list(range(values.shape[1])):
        return values
    X = values.reshape(-1)[: n * d].reshape(n, d)
    step, columns = 1 + BLOCK // d, np.array(kept)
    for i in range(0, n, step):
        X[i : i + step] = values[i : i + step].take(columns, axis=1)
    return X
