"""The largest data set that linlab takes."""

from pathlib import Path

from linlab.errors import LinlabError

MAX_COLUMNS = 20_000  # a d × d matrix is then 3.2 GB
MAX_CELLS = 250_000_000  # X is then 2 GB


def check_size(path: Path, rows: int, columns: int) -> None:
    """Refuse an X of this shape if it passes a limit."""
    if columns > MAX_COLUMNS:
        raise LinlabError(
            f"{path}: {columns:,} columns, counting one for each category, pass the limit of "
            f"{MAX_COLUMNS:,}; use fewer columns"
        )
    if rows * columns > MAX_CELLS:
        raise LinlabError(
            f"{path}: {rows:,} rows or more of {columns:,} columns pass the limit of "
            f"{MAX_CELLS:,} cells; use a sample of the rows, or fewer columns"
        )
