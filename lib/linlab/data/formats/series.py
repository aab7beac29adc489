"""The columns of pandas, polars and numpy, each as plain numbers or texts."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from linlab.data.source import library_of
from linlab.errors import LinlabError
from linlab.store.record import Array


class Series(NamedTuple):
    name: str
    kind: str  # number, boolean, text or categorical
    cells: Array  # of the first two kinds numbers, NaN if unknown; of the others texts, or ""


def columns_of(frame: Any) -> list[Series]:
    if library_of(frame) == "pandas":
        return [_from_pandas(column, _heading(name)) for name, column in frame.items()]
    if library_of(frame) == "polars":
        return [_from_polars(column) for column in frame.get_columns()]
    return [_from_numpy(column, "") for column in frame.T]


def index_of(frame: Any) -> Iterator[Series]:
    """The levels of a pandas index, but for those that only number the rows or repeat a column."""
    for i, name in enumerate(frame.index.names if library_of(frame) == "pandas" else ()):
        level = frame.index.get_level_values(i)
        if level.dtype.kind not in "iu" if name is None else name not in frame.columns:
            yield _from_pandas(level.to_series(), _heading(name) or "row.names")


def labels_of(t: Any) -> Series:
    """From a series, an array, a list, or a frame of one column."""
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
    """A column under several levels of headings has them joined."""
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
    """Whether floats tell these whole numbers apart. If not, they are codes, and stay text."""
    return not (np.abs(whole) >= 1e15).any()
