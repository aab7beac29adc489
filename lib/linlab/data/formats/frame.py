"""Read a DataFrame into the table that it would give as a CSV file. Numbers never become text."""

from collections.abc import Sequence

import numpy as np

from linlab.data import limits
from linlab.data.cells import Cells, keeps_spelling
from linlab.data.column import Words
from linlab.data.formats.dialect import find_marks
from linlab.data.formats.header import column_names
from linlab.data.formats.layout import SAMPLE
from linlab.data.formats.series import Series
from linlab.data.notation import EITHER
from linlab.data.table import Table
from linlab.data.text import tidy
from linlab.errors import LinlabError
from linlab.store.record import Array

ROWS = 4096  # copied at a time, so that what is being written stays in the cache


def read_frame(
    source: str, columns: Sequence[Series], index: Sequence[Series] = (), headed: bool = True
) -> Table:
    """The levels of the `index` become the first columns."""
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
    for start in range(0, n, ROWS):
        for j, cells in numeric.items():
            values[start : start + ROWS, j] = cells[start : start + ROWS]
    marks = _marks(columns)
    for j, (_, kind, cells) in enumerate(columns):
        if kind == "boolean":
            codes = np.nan_to_num(cells, nan=2).astype(np.int8)
            values[:, j] = np.nan
            words[j] = Words(np.arange(n, dtype=np.int32), codes, ("False", "True", ""))
        elif kind != "number" and n:
            values[:, j], found = _parsed(source, cells, marks)
            words |= {j: found} if found else {}
    names = column_names([tidy(column.name) for column in columns])
    remarks = ("decimal commas",) if marks == "," else ()
    return Table(source, names, values, words, lambda row, _: row, remarks, headed, stored=stored)


def _marks(columns: Sequence[Series]) -> str:
    """The decimal mark of numbers that are held as text. In doubt, a true fraction says a point."""
    heads = [column.cells[:SAMPLE] for column in columns]
    marks = find_marks(",", [head.tolist() for head in heads if head.dtype == object])
    fractions = (np.trunc(head) < head for head in heads if head.dtype.kind == "f")
    return "." if marks == EITHER and any(map(np.any, fractions)) else marks


def _parsed(source: str, texts: Array, marks: str) -> tuple[Array, Words | None]:
    cells = Cells(source, [keeps_spelling(texts[:SAMPLE].tolist())], marks, len(texts))
    cells.add(np.empty((len(texts), 1)), np.arange(1), texts[:, None])
    values, words = cells.finish()
    return values[:, 0], words.get(0)
