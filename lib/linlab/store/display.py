"""Rows as a table for people: aligned text, or HTML in a notebook."""

import html
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from linlab.store.record import Array
from linlab.store.tables import Row

MOST_ROWS = 40


class Rows(list[Row]):
    """A list of dicts, as `pandas.DataFrame` takes them, that prints as a table."""

    def _columns(self) -> dict[str, list[Any]]:
        return {name: [row.get(name) for row in self] for name in (self[0] if self else ())}

    def __repr__(self) -> str:
        return "\n".join(aligned(self._columns())) if self else "No rows"

    def _repr_html_(self) -> str:
        lines = [("th", self._columns()), *(("td", map(_cell, row.values())) for row in self)]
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
        cells = [name, *(_cell(values[i]) for i in shown)]
        pad = str.ljust if any(isinstance(values[i], str) for i in shown) else str.rjust
        padded.append([pad(cell, max(map(len, cells))) for cell in cells])
    for i, row in enumerate(zip(*padded, strict=True)):
        if i == half + 1 and count > MOST_ROWS:
            yield f"… {count - MOST_ROWS:,} more rows …"
        yield "  ".join(row).rstrip()


def _cell(value: Any) -> str:
    if isinstance(value, float | np.floating):
        size = abs(float(value))
        return "" if np.isnan(size) else f"{value:.3f}" if 0.01 <= size < 100 else f"{value:.4g}"
    return "" if value is None else str(value)
