"""The cells of a file, whatever its format: a matrix of numbers, and the words beside it.

A cell that is no number is NaN in the matrix. So a file of numbers is already X.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from linlab.data.column import NO_WORDS, Column, Words
from linlab.data.dataset import Declarations
from linlab.data.notation import MISSING, key, number
from linlab.data.source import Source
from linlab.data.text import tidy
from linlab.store.record import Array


@dataclass(frozen=True, eq=False)
class Table:
    path: Source
    names: tuple[str, ...]
    values: Array
    words: Mapping[int, Words]  # for the columns that have any
    line: Callable[[int, int], int]  # finds the line of a row and column, for a message
    remarks: tuple[str, ...] = ()
    headed: bool = True  # whether the names are the user's own
    declarations: Declarations | None = None
    markers: frozenset[str] = MISSING  # the words for an unknown value, in lower case
    stored: Mapping[int, str] = field(default_factory=dict)  # index, categorical or group
    separator: str = ","  # that of its cells; a table that has none is like a CSV file
    decimal_marks: str = "."  # both, if the file leaves its decimal mark in doubt
    _columns: dict[int, Column] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def labels_file(self) -> str | None:
        """What a file of its labels would be called."""
        return f"labels-{self.path.name}" if isinstance(self.path, Path) else None

    @cached_property
    def plain(self) -> Array:
        """For each column, true only if it holds nothing but finite numbers."""
        with np.errstate(all="ignore"):  # a sum is finite only if every term is
            return np.isfinite(np.ones(len(self)) @ self.values)

    def column(self, j: int) -> Column:
        """Made on demand, since most columns of a wide table need no closer look."""
        if j not in self._columns:
            self._columns[j] = Column(
                self.path,
                self.line,
                j,
                self.names[j],
                self.headed,
                self.declarations.attributes[j] if self.declarations else None,
                self.values[:, j],
                self.words.get(j, NO_WORDS),
                bool(self.plain[j]),
                self.markers,
                self.stored.get(j, ""),
            )
        return self._columns[j]

    @property
    def columns(self) -> list[Column]:
        return [self.column(j) for j in range(len(self.names))]

    def take(self, rows: Array) -> "Table":
        """These rows, which must be in order."""
        place = np.full(len(self), -1)
        place[rows] = np.arange(len(rows))
        words = {}
        for j, (at, codes, texts) in self.words.items():
            kept = place[at] >= 0
            words[j] = Words(place[at][kept], codes[kept], texts)
        line = self.line
        return replace(
            self, values=self.values[rows], words=words, line=lambda i, j: line(int(rows[i]), j)
        )

    def without_empty_rows(self) -> "Table":
        if self.plain.any():
            return self
        filled = ~np.isnan(self.values).all(axis=1)
        for column in map(self.column, self.words):
            filled |= column.where(bool)
        return self if filled.all() else self.take(np.flatnonzero(filled))

    def marked(self, missing: Collection[str] | None) -> "Table":
        """With these marks of an unknown value in place of the usual. It overwrites the numbers."""
        if missing is None:
            return self
        for value in map(number, missing):
            if value is not None:
                self.values[self.values == value] = np.nan
        spellings = {form for word in missing for form in (tidy(word).lower(), key(word))}
        return replace(self, markers=frozenset({"", *spellings}))
