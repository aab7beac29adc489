"""Read a DataFrame into the table that it would give as a CSV file. Numbers never become text."""

from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from linlab.arrays import row_blocks
from linlab.data import limits
from linlab.data.cells import Cells, keeps_spelling
from linlab.data.column import Words
from linlab.data.formats.codes import keeping_codes
from linlab.data.formats.dialect import find_marks
from linlab.data.formats.header import column_names
from linlab.data.formats.layout import SAMPLE, Hints
from linlab.data.formats.series import Series
from linlab.data.notation import EITHER
from linlab.data.table import Table
from linlab.data.text import tidy
from linlab.errors import LinlabError
from linlab.store.record import Array

ROWS = 4096  # copied at a time, so that what is being written stays in the cache


def read_frame(
    source: str,
    columns: Sequence[Series],
    index: Sequence[Series],
    hints: Hints,
    headed: bool = True,
) -> Table:
    """The levels of the `index` become the first columns."""
    return keeping_codes(partial(_table, source, columns, index, hints, headed), hints)


def _table(
    source: str,
    columns: Sequence[Series],
    index: Sequence[Series],
    hints: Hints,
    headed: bool,
    codes: Collection[int],
) -> Table:
    """The `codes` are columns whose text is kept."""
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
    marks = _marks(columns, names, hints)
    for j, (_, kind, cells) in enumerate(columns):
        if kind == "boolean":
            truths = np.nan_to_num(cells, nan=2).astype(np.int8)
            values[:, j] = np.nan
            words[j] = Words(np.arange(n, dtype=np.int32), truths, ("False", "True", ""))
        elif kind != "number" and n:
            values[:, j], found = _parsed(source, cells, marks, j in codes)
            words |= {j: found} if found else {}
    remarks = ("decimal commas",) if marks == "," else ()
    return Table(
        source,
        names,
        values,
        words,
        lambda row, _: row,
        remarks,
        headed,
        stored=stored,
        decimal_marks=marks,
    )


def _marks(columns: Sequence[Series], names: Sequence[str], hints: Hints) -> str:
    """The decimal mark of numbers that are held as text. In doubt, a true fraction says a point."""
    heads = [column.cells[:SAMPLE] for column in columns]
    texts = {name: head for name, head in zip(names, heads, strict=True) if head.dtype == object}
    rows = [list(row) for row in zip(*texts.values(), strict=True)]
    marks = find_marks("", list(texts), rows, hints.trained)
    fractions = (np.trunc(head) < head for head in heads if head.dtype.kind == "f")
    return "." if marks == EITHER and any(map(np.any, fractions)) else marks


def _parsed(source: str, texts: Array, marks: str, coded: bool) -> tuple[Array, Words | None]:
    cells = Cells(source, [coded or keeps_spelling(texts[:SAMPLE].tolist())], marks, len(texts))
    cells.add(np.empty((len(texts), 1)), np.arange(1), texts[:, None])
    values, words = cells.finish()
    return values[:, 0], words.get(0)
