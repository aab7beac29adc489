"""Open a file of any format as a table, and the table of its labels if it has one."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from linlab.data import discover
from linlab.data.dataset import Declarations
from linlab.data.declared import read_declared
from linlab.data.delimited import read_table
from linlab.data.names import read_names
from linlab.data.notation import key
from linlab.data.table import Lexicon, Table, tabulate
from linlab.data.text import counted, listed
from linlab.errors import LinlabError


def open_tables(
    path: Path,
    names: Path | None,
    expected: Collection[str],
    remembered: Declarations | None = None,
    need_labels: bool = True,
) -> tuple[Table, Table | None]:
    """`expected` holds names that a header may have; `remembered` stands in for a `.names` file."""
    if not path.exists():
        raise LinlabError(f"{path}: no such file")
    if path.is_dir():
        raise LinlabError(f"{path}: this is a folder; name one data file in it")
    if path.suffix.lower() in discover.BINARY:
        raise LinlabError(f"{path}: linlab reads only text; unpack the file, or save it as CSV")
    if path.suffix.lower() == ".names":
        names = names or path
    path = discover.data_file(path)

    if names := names or discover.names_file(path):
        return read_declared(path, read_names(names), need_labels), None
    if remembered and path.suffix.lower() in discover.DECLARED:
        return read_declared(path, remembered, need_labels), None
    table = read_table(path, expected)
    labels = discover.labels_file(path)
    return table, _read_labels(labels, table) if labels else None


def _read_labels(path: Path, data: Table) -> Table:
    """One label for each row of `data`."""
    labels = read_table(path, spaces=False)
    if len(labels) == 1 < len(data) == len(labels.names):
        labels = _transposed(labels)
    if len(labels.names) > 2:
        raise LinlabError(f"{path}: {len(labels.names)} columns; write one label on each line")
    if len(labels) == len(data) + 1 and not labels.headed and "0" in data.names[:2]:
        labels = labels.take(np.arange(1, len(labels)))  # pandas headed both files with numbers
    if len(labels) != len(data):
        raise LinlabError(
            f"{path}: {_size(labels, 'label')} for {_size(data, 'row')} in {data.path.name}; "
            "give each row one label"
        )
    _check_order(labels, data)
    return labels if labels.headed else replace(labels, names=(*labels.names[:-1], "label"))


def _check_order(labels: Table, data: Table) -> None:
    """Rows are paired by position, so a column that both files have must agree."""
    shared = {*labels.names} & {*data.names} if labels.headed and data.headed else set()
    for name in sorted(shared):
        ours, theirs = (table.columns[table.names.index(name)] for table in (labels, data))
        for row in range(len(data)):
            if key(ours.text(row)) != key(theirs.text(row)):
                there = f"{data.path.name} has {theirs.text(row)!r}"
                raise ours.error(row, f"stands where {there}; put both files in the same order")


def _size(table: Table, noun: str) -> str:
    header = f" below the header {listed(table.names, 2)!r}" if table.headed else ""
    return counted(len(table), noun) + header


def _transposed(table: Table) -> Table:
    """A table of one row as a table of one column."""
    lexicon = Lexicon()
    values = tabulate(([column.text(0)] for column in table.columns), [lexicon])
    return Table(table.path, ("label",), values, [lexicon], lambda *_: table.line(0, 0), ())
