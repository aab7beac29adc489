"""Pair the rows of a data file with the labels in a separate file, such as `labels-NAME.csv`."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from linlab.data.formats.cells import Cells
from linlab.data.notation import canonical
from linlab.data.table import Table
from linlab.errors import LinlabError
from linlab.wording import counted, listed


def paired(data: Table, labels: Table) -> tuple[Table, Table]:
    """Return the data and the labels with equally many rows, or refuse if they do not match."""
    if len(labels) != len(data):
        data, labels = data.without_empty_rows(), labels.without_empty_rows()
    if len(labels) == 1 < len(data) == len(labels.names):
        labels = _transposed(labels)
    if len(labels.names) > 2:
        raise LinlabError(
            f"{labels.path}: {len(labels.names)} columns; write one label on each line"
        )
    if len(labels) == len(data) + 1 and not labels.headed and "0" in data.names[:2]:
        labels = labels.take(np.arange(1, len(labels)))  # pandas headed both files with numbers
    if len(labels) != len(data):
        raise LinlabError(
            f"{labels.path}: {_size_text(labels, 'label')} for {_size_text(data, 'row')} in "
            f"{Path(data.path).name}; give each row one label"
        )
    _check_order(labels, data)
    return data, labels if labels.headed else replace(labels, names=(*labels.names[:-1], "label"))


def _check_order(labels: Table, data: Table) -> None:
    """Refuse if a column that both files have disagrees, since rows are paired by position."""
    shared = {*labels.names} & {*data.names} if labels.headed and data.headed else set()
    other = Path(data.path).name
    for name in sorted(shared):
        ours, theirs = (table.column(table.names.index(name)) for table in (labels, data))
        for row in range(len(data)):
            if canonical(ours.text(row)) != canonical(theirs.text(row)):
                raise LinlabError(
                    f"{ours.cell(row)} stands where {other} has {theirs.text(row)!r}; "
                    "put both files in the same order"
                )


def _size_text(table: Table, noun: str) -> str:
    header = f" below the header {listed(table.names, 2)!r}" if table.headed else ""
    return counted(len(table), noun) + header


def _transposed(table: Table) -> Table:
    """Return a table of one row as a table of one column."""
    cells = Cells(table.path, [False])
    cells.add_rows([column.text(0)] for column in table.columns)
    return Table(table.path, ("label",), *cells.finish(), lambda *_: table.line(0, 0))
