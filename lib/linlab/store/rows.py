"""Write and read flat rows of values as CSV files, and show them as tables for people.

CSV is written so that a spreadsheet cannot take a user's text for a formula. A table for people is
aligned text, or HTML in a notebook.
"""

import csv
import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from linlab.store.record import Array
from linlab.wording import past_half

Row = dict[str, Any]
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
FORMULA = re.compile(r"'*\s*[-+=@].|'*[\t\r]", re.DOTALL)
TEXT_COLUMNS = {"dataset", "learner", "first", "second", "better", "example", "missed_in", "class"}

MOST_ROWS = 40


def _to_cell(value: Any) -> Any:
    """Return a value as a CSV cell, with an apostrophe before text that looks like a formula."""
    if isinstance(value, float):
        return "" if value != value else f"{value:.12g}"
    if isinstance(value, str) and FORMULA.match(value) and not NUMBER.fullmatch(value):
        return "'" + value
    return value


def _from_cell(column: str, cell: str) -> Any:
    """Return the value that a CSV cell in this column stands for, undoing `_to_cell`."""
    if column not in TEXT_COLUMNS and NUMBER.fullmatch(cell):
        return int(cell) if cell.lstrip("-").isdigit() else float(cell)
    return (cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell) or None


def write_rows(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write the header and the rows to an open file as CSV."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_to_cell, header))
    writer.writerows(map(_to_cell, row) for row in rows)


def write_table(path: Path, rows: Sequence[Mapping[str, Any]], header: Sequence[str] = ()) -> None:
    """Write the rows as a CSV file, whose columns are `header` and then any other key of a row."""
    header = list(dict.fromkeys([*header, *(key for row in rows for key in row)]))
    with path.open("w", encoding="utf-8", newline="") as file:
        write_rows(file, header, (map(row.get, header) for row in rows))


def read_table(path: Path) -> list[Row]:
    """Return the rows of a CSV file as dicts, with numbers as numbers and empty cells as None."""
    with path.open(encoding="utf-8", newline="") as file:
        return [{k: _from_cell(k, cell) for k, cell in row.items()} for row in csv.DictReader(file)]


class Rows(list[Row]):
    """A list of dicts, as `pandas.DataFrame` takes them, that prints as a table."""

    def _columns(self) -> dict[str, list[Any]]:
        return {name: [row.get(name) for row in self] for name in (self[0] if self else ())}

    def __repr__(self) -> str:
        return "\n".join(aligned(self._columns())) if self else "No rows"

    def _repr_html_(self) -> str:
        lines = [("th", self._columns()), *(("td", map(_formatted, row.values())) for row in self)]
        rows = (
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) for tag, cells in lines
        )
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def aligned(columns: Mapping[str, Sequence[Any] | Array]) -> Iterator[str]:
    """Yield the lines of a table, with text aligned to the left and numbers to the right.

    Of a table with more than `MOST_ROWS` rows, only the beginning and the end are shown.
    """
    count = len(next(iter(columns.values()), ()))
    half = MOST_ROWS // 2
    shown = range(count) if count <= MOST_ROWS else [*range(half), *range(count - half, count)]
    padded = []
    for name, values in columns.items():
        cells = [name, *(_formatted(values[i]) for i in shown)]
        pad = str.ljust if any(isinstance(values[i], str) for i in shown) else str.rjust
        padded.append([pad(cell, max(map(len, cells))) for cell in cells])
    for i, row in enumerate(zip(*padded, strict=True)):
        if i == half + 1 and count > MOST_ROWS:
            yield f"… {count - MOST_ROWS:,} more rows …"
        yield "  ".join(row).rstrip()


def _formatted(value: Any) -> str:
    if isinstance(value, float | np.floating):
        size = abs(float(value))
        if 0.01 <= size < 100:
            return f"{past_half(float(value)):.3f}"
        return "" if np.isnan(size) else f"{value:.4g}"
    return "" if value is None else str(value)
