"""Read Parquet, Stata, SPSS and JSON Lines, whose cells have types, with the `formats` extra.

A library reads the file into a pandas DataFrame, and `frame` makes the table. The result is that of
the same rows saved as CSV, so a stored index and categorical columns are columns like any other.
"""

import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from linlab.data.files import limits
from linlab.data.files.opening import lines_of, open_bytes, read_text
from linlab.data.formats.frame import Series, columns_of, index_of, read_frame
from linlab.data.formats.layout import Hints
from linlab.data.table import Table
from linlab.errors import LinlabError

NEEDS_EXTRA = (
    'needs pandas, pyarrow and pyreadstat; in linlab\'s folder, run pip install ".[formats]"'
)


def read_typed(path: Path, suffix: str, hints: Hints) -> Table:
    """Return the table in a file of the format that `suffix` names."""
    name, read = READERS[suffix]
    try:
        frame = read(path)
        columns = [_as_in_csv(column) for column in (*index_of(frame), *columns_of(frame))]
    except ImportError:
        raise LinlabError(f"{path}: reading {name} {NEEDS_EXTRA}") from None
    except (LinlabError, MemoryError):
        raise
    except Exception:  # The libraries raise errors of many kinds for a damaged file.
        raise LinlabError(f"{path}: not a {name} file, or damaged; fetch it again") from None
    return read_frame(path, columns, [], hints)


def _parquet(path: Path) -> Any:
    import pandas as pd  # type: ignore[import-untyped]
    from pyarrow.parquet import ParquetFile  # type: ignore[import-untyped]

    file = ParquetFile(_content(path))
    about = file.metadata
    limits.check_size(path, about.num_rows, about.num_columns - limits.SPARE)
    groups = map(about.row_group, range(about.num_row_groups))
    limits.check_bytes(path, sum(group.total_byte_size for group in groups))
    table = file.read()
    frame = table.to_pandas(integer_object_nulls=True)  # which keeps long whole numbers exact
    for field in table.schema:
        if field.type.num_fields:  # A list would be an array, which is not printed in full.
            frame[field.name] = pd.Series(table[field.name].to_pylist(), frame.index, object)
    return _widened(
        frame, [n for n, kind in frame.dtypes.items() if kind.name.lower() == "float32"]
    )


def _stata(path: Path) -> Any:
    from pyreadstat import read_dta

    return _labelled(path, read_dta)


def _spss(path: Path) -> Any:
    from pyreadstat import read_sav

    return _labelled(path, read_sav)


def _labelled(path: Path, read: Callable[..., Any]) -> Any:
    """Return a frame with labels in place of the values that have one, and no missing codes."""
    content = _content(path)
    _, about = read(content, metadataonly=True)
    limits.check_size(path, about.number_rows or 0, about.number_columns - limits.SPARE)
    content.seek(0)
    frame, _ = read(content, apply_value_formats=True, formats_as_category=False)
    types = about.readstat_variable_types
    return _widened(frame, [n for n in frame if types[n] == "float" and frame[n].dtype == float])


def _json_lines(path: Path) -> Any:
    import pandas as pd

    rows, keys = [], set[str]()
    for at, line in enumerate(lines_of(read_text(path)), 1):
        if line.isspace():
            continue
        try:
            keys |= (row := json.loads(line)).keys()
        except (ValueError, AttributeError):
            raise LinlabError(
                f'{path}, line {at}: not one JSON object, like {{"age": 61}}; mend or remove it'
            ) from None
        rows.append(row)
        limits.check_size(path, len(rows), len(keys) - limits.SPARE)
    return pd.DataFrame(rows, dtype=object)  # which keeps long whole numbers exact


READERS = {
    ".parquet": ("Parquet", _parquet),
    ".dta": ("Stata", _stata),
    ".sav": ("SPSS", _spss),
    ".jsonl": ("JSON Lines", _json_lines),
    ".ndjson": ("JSON Lines", _json_lines),
}


def _content(path: Path) -> io.BytesIO:
    with open_bytes(path) as file:
        return io.BytesIO(file.read())


def _widened(frame: Any, names: list[str]) -> Any:
    """Give these single-precision columns the values that they print as: 0.1, not 0.100000001."""
    import pyarrow as pa  # type: ignore[import-untyped]

    for name in names:
        single = pa.array(frame[name].to_numpy(np.float32, na_value=np.nan))
        frame[name] = single.cast(pa.string()).cast(pa.float64()).to_numpy()
    return frame


def _as_in_csv(column: Series) -> Series:
    return column._replace(kind="text") if column.kind == "categorical" else column
