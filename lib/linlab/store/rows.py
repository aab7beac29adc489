"""Flat rows of values: as CSV files, and as tables for people to read."""

import csv
import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from linlab.store.record import Array

# --------------------------------------------------------------------------------------------------
# Flat rows as CSV, written so that a spreadsheet cannot take users' text for a formula.
# --------------------------------------------------------------------------------------------------

Row = dict[str, Any]
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
FORMULA = re.compile(r"'*\s*[-+=@].|'*[\t\r]", re.DOTALL)
TEXT_COLUMNS = {"dataset", "learner", "first", "second", "better", "example", "missed_in"}


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return "" if value != value else f"{value:.12g}"
    if isinstance(value, str) and FORMULA.match(value) and not NUMBER.fullmatch(value):
        return "'" + value
    return value


def _value(column: str, cell: str) -> Any:
    if column not in TEXT_COLUMNS and NUMBER.fullmatch(cell):
        return int(cell) if cell.lstrip("-").isdigit() else float(cell)
    return (cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell) or None


def write_rows(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)


def write_table(path: Path, rows: Sequence[Mapping[str, Any]], header: Sequence[str] = ()) -> None:
    """The columns are `header` and then any other key that some row has."""
    header = list(dict.fromkeys([*header, *(key for row in rows for key in row)]))
    with path.open("w", encoding="utf-8", newline="") as file:
        write_rows(file, header, (map(row.get, header) for row in rows))


def read_table(path: Path) -> list[Row]:
    """Numbers come back as numbers, and empty cells as None."""
    with path.open(encoding="utf-8", newline="") as file:
        return [{k: _value(k, cell) for k, cell in row.items()} for row in csv.DictReader(file)]


# --------------------------------------------------------------------------------------------------
# Rows as a table for people: aligned text, or HTML in a notebook.
# --------------------------------------------------------------------------------------------------

MOST_ROWS = 40


class Rows(list[Row]):
    """A list of dicts, as `pandas.DataFrame` takes them, that prints as a table."""

    def _columns(self) -> dict[str, list[Any]]:
        return {name: [row.get(name) for row in self] for name in (self[0] if self else ())}

    def __repr__(self) -> str:
        return "\n".join(aligned(self._columns())) if self else "No rows"

    def _repr_html_(self) -> str:
        lines = [("th", self._columns()), *(("td", map(_shown, row.values())) for row in self)]
        rows = (
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) for tag, cells in lines
        )
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def aligned(columns: Mapping[str, Sequence[Any] | Array]) -> Iterator[str]:
    """Text to the left and numbers to the right. Of a long table, the beginning and the end."""
    count = len(next(iter(columns.values()), ()))
    half = MOST_ROWS // 2
    shown = range(count) if count <= MOST_ROWS else [*range(half), *range(count - half, count)]
    padded = []
    for name, values in columns.items():
        cells = [name, *(_shown(values[i]) for i in shown)]
        pad = str.ljust if any(isinstance(values[i], str) for i in shown) else str.rjust
        padded.append([pad(cell, max(map(len, cells))) for cell in cells])
    for i, row in enumerate(zip(*padded, strict=True)):
        if i == half + 1 and count > MOST_ROWS:
            yield f"… {count - MOST_ROWS:,} more rows …"
        yield "  ".join(row).rstrip()


def _shown(value: Any) -> str:
    if isinstance(value, float | np.floating):
        size = abs(float(value))
        return "" if np.isnan(size) else f"{value:.3f}" if 0.01 <= size < 100 else f"{value:.4g}"
    return "" if value is None else str(value)
