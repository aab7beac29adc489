"""Tell where a table comes from, and refuse data that pass the limits on size."""

import sys
from pathlib import Path

from linlab.errors import LinlabError

Source = Path | str  # a file, or what a table in memory is called

MAX_COLUMNS = 20_000  # a d × d matrix is then 3.2 GB
MAX_CELLS = 250_000_000  # X is then 2 GB
MAX_BYTES = 4_000_000_000  # of a file, unpacked
MAX_LINE = 10_000_000  # characters
MAX_SHEET = 25_000_000  # cells of a worksheet, which is held whole while it is read
MAX_SHEET_TEXT = 250_000_000  # bytes in a worksheet's long texts, counting every copy
SPARE = 2  # columns of a file that do not count: the label and an identifier


def library_of(value: object, kind: str = "DataFrame") -> str | None:
    """Return "pandas" or "polars" if the value is that library's `kind`, and otherwise None.

    Neither library is imported to find out.
    """
    for library in "pandas", "polars":
        if isinstance(value, getattr(sys.modules.get(library), kind, ())):
            return library
    return None


def check_size(path: Source, rows: int, columns: int) -> None:
    """Refuse an X of this shape if it passes a limit."""
    if columns > MAX_COLUMNS:
        raise LinlabError(
            f"{path}: {columns:,} columns, counting one for each category, pass the limit of "
            f"{MAX_COLUMNS:,}; use fewer columns"
        )
    if rows * max(columns, 1) > MAX_CELLS:
        raise LinlabError(
            f"{path}: {rows:,} rows or more of {columns:,} columns pass the limit of "
            f"{MAX_CELLS:,} cells; use a sample of the rows, or fewer columns"
        )


def check_sheet(path: Path, rows: int, columns: int, text: int) -> None:
    """Refuse a worksheet of this shape, with so many bytes of text, if it passes a limit."""
    if rows * columns > MAX_SHEET:
        raise LinlabError(
            f"{path}: a sheet spans {rows:,} rows and {columns:,} columns or more, past the limit "
            f"of {MAX_SHEET:,} cells; save the table as CSV"
        )
    if text > MAX_SHEET_TEXT:
        raise LinlabError(
            f"{path}: a sheet repeats long texts in so many cells that they pass the limit of "
            f"{MAX_SHEET_TEXT:,} bytes; shorten those texts, or remove their column"
        )


def check_bytes(path: Path, size: int) -> None:
    """Refuse a file whose content has this many bytes, if that passes the limit."""
    if size > MAX_BYTES:
        raise LinlabError(
            f"{path}: its content passes the limit of {MAX_BYTES:,} bytes; use a sample of the rows"
        )
