"""Where a table came from, as messages name it."""

import sys
from pathlib import Path

Source = Path | str  # a file, or what a table in memory is called


def place(source: Source, number: int) -> str:
    """A file's line, counted from 1, or a frame's row, counted from 0."""
    return f"{'line' if isinstance(source, Path) else 'row'} {number}"


def library_of(value: object, kind: str = "DataFrame") -> str | None:
    """pandas or polars, if the value is that library's `kind`. Neither is imported to find out."""
    for library in "pandas", "polars":
        if isinstance(value, getattr(sys.modules.get(library), kind, ())):
            return library
    return None
