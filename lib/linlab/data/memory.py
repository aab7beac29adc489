"""Reading for a caller in Python, whose tables may be in memory and who is advised in keywords."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from linlab.data import match, read
from linlab.data.build import build
from linlab.data.dataset import Dataset, Encoding
from linlab.data.examples import features_in
from linlab.data.formats.frame import read_frame
from linlab.data.formats.series import Series, columns_of, index_of, labels_of
from linlab.data.options import Reading, advising, as_keywords
from linlab.data.plan import make_plan
from linlab.data.source import library_of
from linlab.errors import LinlabError
from linlab.store.record import Array
from linlab.wording import counted

load = advising(as_keywords)(read.load)


@advising(as_keywords)
def load_apart(X: Any, t: Any, keep_numbers: bool, **given: Any) -> Dataset:
    """The features in a frame or a matrix, and their labels, paired by position.

    With `keep_numbers`, no rule leaves out a column of numbers or booleans or makes it a category.
    """
    if "label" in given:
        raise LinlabError("give the labels as t or name their column with label, but not both")
    options, labels = read.frame_reading(**given), labels_of(t)
    if len(labels.cells) != len(X):
        raise LinlabError(f"X has {counted(len(X), 'row')} and t {len(labels.cells):,}")
    index, columns = list(index_of(X)), columns_of(X)
    kept = []
    if keep_numbers:
        columns = list(map(_as_number, columns))
        kept = [j for j, column in enumerate(columns, len(index)) if column.kind == "number"]
    columns.append(labels._replace(name=labels.name or "class"))
    table = read_frame("the data", columns, index, read.training_rows(options), bool(library_of(X)))
    options = replace(options, label=table.names[-1])
    return build(make_plan(table.marked(options.missing), None, options, kept), options)


@advising(lambda source, options: "put None in its place")
def encoded(frame: Any, encoding: Encoding) -> Array:
    """X for the rows of a frame. Its columns go by name, if those of the training rows did."""
    index = list(index_of(frame)) if encoding.headed else []
    table = read_frame(read.FRAME, columns_of(frame), index, read.new_rows(encoding, Reading()))
    table = table.marked(encoding.missing)
    if not encoding.headed and len(table.names) == len(encoding.features):
        found = {f.name: column for f, column in zip(encoding.features, table.columns, strict=True)}
    else:
        found = match.fields_in(table, encoding)
    if not len(table):
        return np.empty((0, len(encoding.columns)))
    X, surprises, _ = features_in(table, found, encoding)
    for surprise in surprises:
        warnings.warn(f"linlab: {surprise}", stacklevel=1)
    return X


def _as_number(column: Series) -> Series:
    return column._replace(kind="number") if column.kind == "boolean" else column
