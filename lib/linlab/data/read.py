"""Read data of any supported format: bytes → cells → roles → matrix."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from linlab.data.build import build
from linlab.data.dataset import Dataset, Encoding, Examples
from linlab.data.examples import examples
from linlab.data.formats import open_tables, read_table
from linlab.data.formats.frame import read_frame
from linlab.data.formats.layout import Hints
from linlab.data.formats.series import columns_of, index_of
from linlab.data.options import Reading
from linlab.data.plan import make_plan
from linlab.data.source import library_of
from linlab.data.table import Table
from linlab.data.training import TrainingFile
from linlab.errors import LinlabError
from linlab.options import convert
from linlab.store.record import Array

FRAME = "the frame"


def load(
    path: Any,
    *,
    label: str | int | None = None,
    positive: str | Sequence[str] | None = None,
    negative: str | Sequence[str] | None = None,
    drop: Sequence[str] = (),
    group: str | None = None,
    time: str | None = None,
    columns: Mapping[str, str] | None = None,
    header: int | bool | str | None = None,
    missing: str | Sequence[str] | None = None,
    sheet: str | int | None = None,
    names: str | Path | None = None,
) -> Dataset:
    """The data set in a file of any supported format, or in a pandas or polars DataFrame.

    `label` names the label column. `positive` and `negative` each name one class or several; one
    alone stands against the rest, and with both, other rows are left out. `drop` names columns to
    leave out, `group` one whose rows belong together, and `time` one that orders the rows.
    `columns` maps a column to its role: number, category, identifier or ignore. `header` is the
    header's line, from 1, or False; `missing` the marks of an unknown value; `sheet` a worksheet;
    and `names` the `.names` file, if it is not the one beside the data.
    """
    given: dict[str, Any] = {"label": label, "positive": positive, "negative": negative}
    given |= {"drop": drop, "group": group, "time": time, "columns": columns, "missing": missing}
    if library_of(path):
        options, labels = frame_reading(**given, header=header, sheet=sheet, names=names), None
        table = read_frame(FRAME, columns_of(path), list(index_of(path)), training_rows(options))
        table = table.marked(options.missing).without_empty_rows()
    elif isinstance(path, str | os.PathLike):
        options = reading(**given, header=header, sheet=sheet)
        table, labels = training_cells(Path(path), options, Path(names) if names else None)
    else:
        raise LinlabError(
            f"expected a file's name or a DataFrame, or else X and t; got {type(path).__name__}"
        )
    return build(make_plan(table, labels, options), options)


def reading(**given: Any) -> Reading:
    """The options, checked. None stands for one that is not given."""
    values = {k: list(v) if isinstance(v, set) else v for k, v in given.items() if v is not None}
    return convert(values, Reading, "")


def frame_reading(**given: Any) -> Reading:
    for option in "header", "sheet", "names":
        if given.pop(option, None) is not None:
            raise LinlabError(f"{option}: this option is for a file; leave it out")
    return reading(**given)


def training_rows(options: Reading) -> Hints:
    """What the options say about a table that is to be trained on."""
    categories = [name for name, role in options.columns.items() if role == "category"]
    return Hints(options.named, options.header_line, options.sheet, categories=categories)


def new_rows(encoding: Encoding, options: Reading) -> Hints:
    """What a model and the options say about a table that is to be classified."""
    expected = encoding.fields if encoding.headed else ()
    return Hints(expected, options.header_line, options.sheet, trained=TrainingFile(encoding))


def training_cells(
    path: Path, options: Reading, names: Path | None = None
) -> tuple[Table, Table | None]:
    """A file's table and that of its labels file, if it has one."""
    table, labels = open_tables(path, training_rows(options), names)
    table = table.marked(options.missing)
    return (table, labels.marked(options.missing)) if labels else (table.without_empty_rows(), None)


def read_examples(
    path: str | Path, encoding: Encoding, *, names: str | Path | None = None, **given: Any
) -> Examples:
    """Every row of a file, with or without labels, encoded as a model's training rows were.

    Of the reading options, `header`, `sheet` and `missing` apply.
    """
    options = reading(**given)
    hints = new_rows(encoding, options)
    beside = Path(names) if names else None
    table, labels = open_tables(Path(path), hints, beside, encoding.declarations, need_labels=False)
    missing = encoding.missing if options.missing is None else options.missing
    return examples(table.marked(missing), labels and labels.marked(missing), encoding)


def read_numbers(path: str | Path) -> Array:
    """A vector, written as one column or one row."""
    table = read_table(Path(path), Hints()).without_empty_rows()
    for column in table.columns:
        if column.worded.any():
            raise LinlabError(f"{column.cell(int(column.worded.argmax()))} is not a number")
    return table.values.ravel()
