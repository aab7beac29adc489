"""Flat rows as CSV, written so that a spreadsheet cannot take users' text for a formula."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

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
