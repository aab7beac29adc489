"""The load stage: read a data set from a file or a DataFrame, or new rows for a trained model.

`load` is the entry point for users, and `load_source` for the workflow. Data of every format take
the same path: bytes → cells → roles → matrix. A caller in Python may also give the features and the
labels separately, and any advice in an error is then worded as keyword arguments.
"""

import os
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from linlab.data.columns.examples import encode_features, examples, match_columns
from linlab.data.columns.plan import assign_options_and_label, build, make_plan
from linlab.data.dataset import Dataset, Encoding, Examples, FeatureTable
from linlab.data.files.discovery import PassedOver
from linlab.data.files.limits import library_of
from linlab.data.files.opening import position
from linlab.data.formats import open_tables, read_one_table
from linlab.data.formats.frame import Series, columns_of, index_of, labels_of, read_frame
from linlab.data.formats.layout import Hints
from linlab.data.formats.training_file import TrainingFile
from linlab.data.overrides import Reading, advising, as_keywords
from linlab.data.table import Table
from linlab.errors import LinlabError
from linlab.options import convert
from linlab.store.record import Array
from linlab.wording import counted

FRAME = "the frame"


# --------------------------------------------------------------------------------------------------
# Reading files and frames
# --------------------------------------------------------------------------------------------------


@advising(as_keywords)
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
    """Read labelled data, and return them as a `Dataset`.

    `path` is a file of any supported format, or a pandas or polars DataFrame. The result holds the
    features as they are, and as the n × d matrix `X`, with indicator columns for categories and NaN
    for unknown values; the classes `t`, as 0 or 1; the `encoding`, which names the columns and the
    classes; and `remarks` on what the reader decided. Data that cannot be read raise a
    `LinlabError` that says what to do.

    The options overrule the reader's own decisions:

    - `label` names the label column.
    - `positive` and `negative` each name one class or several. One alone stands against the rest,
      and with both, the rows of other classes are left out.
    - `drop` names columns to leave out.
    - `group` names a column whose equal values mark rows that belong together.
    - `time` names a column that orders the rows.
    - `columns` maps a column to its role: number, category, date, text, identifier or ignore.
    - `header` is the header's line, counted from 1, or False if there is none.
    - `missing` lists the markers of an unknown value, in place of the usual ones.
    - `sheet` is a worksheet's name or number.
    - `names` is the `.names` file, if it is not the one beside the data.

    >>> data = load("pp3data/samples/penguins.data")
    >>> data.X.shape
    (333, 13)
    >>> data.encoding.classes
    ('female', 'male')
    """
    given: dict[str, Any] = {"label": label, "positive": positive, "negative": negative}
    given |= {"drop": drop, "group": group, "time": time, "columns": columns, "missing": missing}
    return read_dataset(path, **given, header=header, sheet=sheet, names=names)


def read_dataset(path: Any, names: str | Path | None = None, **given: Any) -> Dataset:
    """Return what `load` does, but with any advice worded for a command line or config.yaml."""
    if library_of(path):
        options, labels = frame_reading(**given, names=names), None
        table = read_frame(FRAME, columns_of(path), list(index_of(path)), training_hints(options))
        table = table.marked(options.missing).without_empty_rows()
    elif isinstance(path, str | os.PathLike):
        options = reading(**given)
        table, labels = training_cells(Path(path), options, Path(names) if names else None)
    else:
        raise LinlabError(
            f"expected a file's name or a DataFrame, or else X and t; got {type(path).__name__}"
        )
    return build(make_plan(table, labels, options), options)


def reading(**given: Any) -> Reading:
    """Check the reading options and return them as a `Reading`. None means not given."""
    values = {k: list(v) if isinstance(v, set) else v for k, v in given.items() if v is not None}
    return convert(values, Reading, "")


def frame_reading(**given: Any) -> Reading:
    """Check the reading options for a DataFrame, refusing those that apply only to a file."""
    for option in "header", "sheet", "names":
        if given.pop(option, None) is not None:
            raise LinlabError(f"{option}: this option is for a file; leave it out")
    return reading(**given)


def training_hints(options: Reading) -> Hints:
    """Return the reader's hints for a table that is to be trained on."""
    categories = [name for name, role in options.columns.items() if role == "category"]
    return Hints(options.named, options.header_line, options.sheet, categories=categories)


def prediction_hints(encoding: Encoding, options: Reading) -> Hints:
    """Return the reader's hints for a table that a model with this encoding is to classify."""
    expected = encoding.fields if encoding.headed else ()
    return Hints(expected, options.header_line, options.sheet, trained=TrainingFile(encoding))


def training_cells(
    path: Path, options: Reading, names: Path | None = None
) -> tuple[Table, Table | None]:
    """Return a training file's table and that of its labels file or None, with unknowns marked."""
    table, labels = open_tables(path, training_hints(options), names)
    table = table.marked(options.missing)
    return (table, labels.marked(options.missing)) if labels else (table.without_empty_rows(), None)


def read_examples(
    path: str | Path, encoding: Encoding, *, names: str | Path | None = None, **given: Any
) -> Examples:
    """Return every row of a file, with or without labels, encoded as a model's training rows were.

    Of the reading options, `header`, `sheet` and `missing` apply.
    """
    options = reading(**given)
    hints = prediction_hints(encoding, options)
    beside = Path(names) if names else None
    table, labels = open_tables(Path(path), hints, beside, encoding.declarations, need_labels=False)
    missing = encoding.missing if options.missing is None else options.missing
    return examples(table.marked(missing), labels and labels.marked(missing), encoding)


def read_numbers(path: str | Path) -> Array:
    """Return the vector in a file, which is written as one column or one row."""
    table = read_one_table(Path(path), Hints()).without_empty_rows()
    for column in table.columns:
        if column.is_text.any():
            raise LinlabError(f"{column.cell(int(column.is_text.argmax()))} is not a number")
    return table.values.ravel()


# --------------------------------------------------------------------------------------------------
# Features and new rows in memory
# --------------------------------------------------------------------------------------------------


@advising(as_keywords)
def load_xy(X: Any, t: Any, keep_numbers: bool, **given: Any) -> Dataset:
    """Return the data set of features X, a frame or a matrix, and labels t, paired by position.

    With `keep_numbers`, no rule leaves out a column of numbers or booleans or makes it a category.
    """
    if "label" in given:
        raise LinlabError("give the labels as t or name their column with label, but not both")
    options, labels = frame_reading(**given), labels_of(t)
    if len(labels.cells) != len(X):
        raise LinlabError(f"X has {counted(len(X), 'row')} and t {len(labels.cells):,}")
    index, columns = list(index_of(X)), columns_of(X)
    kept = []
    if keep_numbers:
        columns = list(map(_as_number, columns))
        kept = [j for j, column in enumerate(columns, len(index)) if column.kind == "number"]
    columns.append(labels._replace(name=labels.name or "class"))
    table = read_frame("the data", columns, index, training_hints(options), bool(library_of(X)))
    options = replace(options, label=table.names[-1])
    return build(make_plan(table.marked(options.missing), None, options, kept), options)


@advising(lambda source, options: "put None in its place")
def encode_frame(frame: Any, encoding: Encoding) -> FeatureTable:
    """Return the features of a frame, by a model's encoding, and warn of unexpected values.

    The columns are matched by name if the training rows had names, and otherwise by position.
    """
    index = list(index_of(frame)) if encoding.headed else []
    table = read_frame(FRAME, columns_of(frame), index, prediction_hints(encoding, Reading()))
    table = table.marked(encoding.missing)
    if not encoding.headed and len(table.names) == len(encoding.features):
        found = {f.name: column for f, column in zip(encoding.features, table.columns, strict=True)}
    else:
        found = match_columns(table, encoding)
    if not len(table):
        return FeatureTable(encoding, np.empty((0, len(encoding.features))))
    encoded, surprises = encode_features(table, found, encoding)
    for surprise in surprises:
        warnings.warn(f"linlab: {surprise}", stacklevel=1)
    return encoded


def _as_number(column: Series) -> Series:
    return column._replace(kind="number") if column.kind == "boolean" else column


# --------------------------------------------------------------------------------------------------
# Telling rows to predict, such as Kaggle's test.csv, from a data set
# --------------------------------------------------------------------------------------------------


def pass_over_if_unlabelled(
    path: Path, given: Mapping[str, Any], training: Mapping[str, Any]
) -> None:
    """Raise `PassedOver` if the file has the columns of a training file, but no labels.

    `given` holds the file's own reading options, and `training` holds the training file's `path`
    and `reading` options.
    """
    options, other = reading(**given), Path(training["path"])
    try:
        table, _ = open_tables(path, training_hints(options), need_labels=False)
        full, labels = training_cells(other, reading(**training["reading"]))
    except LinlabError:  # It is reported when that file itself is loaded.
        return
    if options.label and options.label != training["reading"].get("label"):
        return
    label = None
    with suppress(LinlabError):  # the user may yet have to choose it
        label = (
            None
            if labels
            else assign_options_and_label(full, None, reading(**training["reading"]), {})[0].name
        )
    if _lacks_label(table, full, label, bool(labels)):
        raise PassedOver(
            f"{path}: passed over, as it has the columns of {other.name} without the label; "
            "`linlab predict` classifies such rows"
        )


def _lacks_label(table: Table, full: Table, label: str | None, apart: bool) -> bool:
    """Say whether `table` has the columns of the `full` table without its label.

    `apart` says that the full table has its labels in another file.
    """
    if table.headed and full.headed:
        absent = [name for name in full.names if position(name, table.names) is None]
        if 2 * len(absent) > len(full.names):
            return False
        if label is not None and (index := position(label, table.names)) is not None:
            return not table.column(index).known
        return len(table.names) == len(full.names) if apart else bool(absent)
    if label is not None and len(table.names) == len(full.names):
        return not table.column(full.names.index(label)).known
    return len(table.names) == len(full.names) - (not apart)


# --------------------------------------------------------------------------------------------------
# The workflow's entry point
# --------------------------------------------------------------------------------------------------


def load_source(settings: Mapping[str, Any]) -> Dataset:
    """Return the data set that the workflow's settings describe, generated or read from a file."""
    if "generated" in settings:
        from linlab.data.gaussians import generate

        return generate(settings["generated"], settings["seed"])

    if "training" in settings:
        pass_over_if_unlabelled(Path(settings["path"]), settings["reading"], settings["training"])
    return read_dataset(settings["path"], **settings["reading"])
