"""Read a pandas or polars DataFrame into the table that it would give as a CSV file.

Each column of a frame or a numpy matrix first becomes a `Series` of plain numbers or texts.
`read_frame` then joins these into a table, without turning the numbers into text.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from linlab.arrays import row_blocks
from linlab.data.files import limits
from linlab.data.files.limits import Source, library_of
from linlab.data.files.opening import tidy
from linlab.data.formats.cells import Cells, keeps_spelling
from linlab.data.formats.codes import keeping_codes
from linlab.data.formats.delimited import find_marks
from linlab.data.formats.layout import SAMPLE, Hints
from linlab.data.notation import EITHER
from linlab.data.table import Table, Words, column_names
from linlab.errors import LinlabError
from linlab.store.record import Array

ROWS = 4096  # copied at a time, so that what is being written stays in the cache


# --------------------------------------------------------------------------------------------------
# Columns of pandas, polars and numpy
# --------------------------------------------------------------------------------------------------


class Series(NamedTuple):
    """One column's name, kind and cells, whichever library it came from."""

    name: str
    kind: str  # number, boolean, text or categorical
    cells: Array  # numbers for the first two kinds, else texts; NaN or "" if unknown


def columns_of(frame: Any) -> list[Series]:
    """Return the columns of a pandas or polars DataFrame, or of a numpy matrix."""
    if library_of(frame) == "pandas":
        return [_from_pandas(column, _heading(name)) for name, column in frame.items()]
    if library_of(frame) == "polars":
        return [_from_polars(column) for column in frame.get_columns()]
    return [_from_numpy(column, "") for column in frame.T]


def index_of(frame: Any) -> Iterator[Series]:
    """Yield the levels of a pandas index, except any that number the rows or repeat a column."""
    for i, name in enumerate(frame.index.names if library_of(frame) == "pandas" else ()):
        level = frame.index.get_level_values(i)
        if level.dtype.kind not in "iu" if name is None else name not in frame.columns:
            yield _from_pandas(level.to_series(), _heading(name) or "row.names")


def labels_of(t: Any) -> Series:
    """Return the labels in a series, an array, a list, or a frame of one column."""
    if library_of(t, "Series") == "pandas":
        return _from_pandas(t, _heading(t.name))
    if library_of(t, "Series") == "polars":
        return _from_polars(t)
    if library_of(t) and t.shape[1] == 1:
        return columns_of(t)[0]
    if np.ndim(t) != 1:
        raise LinlabError(
            f"t must hold a label for each row; for the name of a column, use `label={t!r}`"
            if isinstance(t, str)
            else f"t must hold one label for each row; its shape is {np.shape(t)}"
        )
    return _from_numpy(np.asarray(t), "")


def _heading(name: object) -> str:
    """Return a column's name as text, joining the levels of a hierarchical heading."""
    parts = name if isinstance(name, tuple) else (name,)
    return " ".join(str(part) for part in parts if part is not None)


def _from_pandas(column: Any, name: str) -> Series:
    if column.dtype == object:  # as every column is in a row that was taken out and transposed
        inferred = column.infer_objects()
        if inferred.dtype.kind == "m" or (inferred.dtype.kind == "f" and _are_exact(inferred)):
            column = inferred
    kind = column.dtype.kind
    if kind == "m":
        return Series(name, "number", column.dt.total_seconds().to_numpy(float, na_value=np.nan))
    if kind in "biuf":
        plain = isinstance(column.dtype, np.dtype)  # which is then not copied
        values = column.to_numpy() if plain else column.to_numpy(float, na_value=np.nan)
        if kind in "bf" or _are_exact(values):
            return Series(name, "boolean" if kind == "b" else "number", values)
    texts = np.where(column.isna(), "", column.astype(str).to_numpy(object))
    return Series(name, "categorical" if column.dtype.name == "category" else "text", texts)


def _from_polars(column: Any) -> Series:
    kind = column.dtype.base_type().__name__
    if kind == "Duration":
        return Series(column.name, "number", column.dt.total_microseconds().to_numpy() / 1e6)
    if kind == "Boolean" or column.dtype.is_numeric():
        values = column.cast(float).to_numpy()
        if not column.dtype.is_integer() or _are_exact(values):
            return Series(column.name, "boolean" if kind == "Boolean" else "number", values)
    categorical = kind in ("Categorical", "Enum")
    return Series(column.name, "categorical" if categorical else "text", _texts(column.to_list()))


def _from_numpy(values: Array, name: str) -> Series:
    if values.dtype.kind in "biuf":
        return Series(name, "boolean" if values.dtype.kind == "b" else "number", values)
    return Series(name, "text", _texts(values.tolist()))


def _texts(cells: list[object]) -> Array:
    return np.array(["" if cell is None else str(cell) for cell in cells], object)


def _are_exact(whole: Array) -> bool:
    """Say whether floats tell these whole numbers apart. If not, they are codes, and stay text."""
    return not (np.abs(whole) >= 1e15).any()


# --------------------------------------------------------------------------------------------------
# From columns to a table
# --------------------------------------------------------------------------------------------------


def read_frame(
    source: Source,
    columns: Sequence[Series],
    index: Sequence[Series],
    hints: Hints,
    headed: bool = True,
) -> Table:
    """Return the table of these columns, with the levels of the `index` as its first columns.

    `source` is what messages call the table, and `headed` says whether the names are the user's.
    """
    return keeping_codes(partial(_table, source, columns, index, hints, headed), hints)


def _table(
    source: Source,
    columns: Sequence[Series],
    index: Sequence[Series],
    hints: Hints,
    headed: bool,
    codes: Collection[int],
) -> Table:
    """Build the table, keeping the text of the columns whose indices are in `codes`."""
    if not columns:
        raise LinlabError(f"{source}: no columns")
    stored = {
        j: "categorical" for j, c in enumerate(columns, len(index)) if c.kind == "categorical"
    }
    stored |= dict.fromkeys(range(len(index)), "index")
    columns, n = [*index, *columns], len(columns[0].cells)
    limits.check_size(source, n, len(columns) - limits.SPARE)

    values, words = np.empty((n, len(columns))), {}
    numeric = {j: column.cells for j, column in enumerate(columns) if column.kind == "number"}
    for rows in row_blocks(n, size=ROWS):
        for j, cells in numeric.items():
            values[rows, j] = cells[rows]
    names = column_names([tidy(column.name) for column in columns])
    marks = _decimal_marks(columns, names, hints)
    for j, (_, kind, cells) in enumerate(columns):
        if kind == "boolean":
            truths = np.nan_to_num(cells, nan=2).astype(np.int8)
            values[:, j] = np.nan
            words[j] = Words(np.arange(n, dtype=np.int32), truths, ("False", "True", ""))
        elif kind != "number" and n:
            values[:, j], found = _parse_column(source, cells, marks, j in codes)
            words |= {j: found} if found else {}
    remarks = ("decimal commas",) if marks == "," else ()
    return Table(
        source,
        names,
        values,
        words,
        lambda row, _: row + isinstance(source, Path),  # a file counts from 1, and a frame from 0
        remarks,
        headed,
        stored=stored,
        decimal_marks=marks,
        unit="row",
    )


def _decimal_marks(columns: Sequence[Series], names: Sequence[str], hints: Hints) -> str:
    """Return the decimal mark of numbers that are held as text.

    If it is in doubt, a fraction in a floating-point column decides for the point.
    """
    heads = [column.cells[:SAMPLE] for column in columns]
    texts = {name: head for name, head in zip(names, heads, strict=True) if head.dtype == object}
    rows = [list(row) for row in zip(*texts.values(), strict=True)]
    marks = find_marks("", list(texts), rows, hints.trained)
    fractions = (np.trunc(head) < head for head in heads if head.dtype.kind == "f")
    return "." if marks == EITHER and any(map(np.any, fractions)) else marks


def _parse_column(
    source: Source, texts: Array, marks: str, coded: bool
) -> tuple[Array, Words | None]:
    """Return one text column's numbers and words. If it is `coded`, every cell's text is kept."""
    cells = Cells(source, [coded or keeps_spelling(texts[:SAMPLE].tolist())], marks, len(texts))
    cells.add(np.empty((len(texts), 1)), np.arange(1), texts[:, None])
    values, words = cells.finish()
    return values[:, 0], words.get(0)
