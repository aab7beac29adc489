"""The cells of a file, whatever its format, held in one float64 matrix.

A number is stored as itself. A word is stored as a NaN whose spare bits hold the word's place in
its column's lexicon. So text costs eight bytes a cell, and a file of numbers is already X.
"""

import struct
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, cycle
from operator import getitem
from pathlib import Path

import numpy as np

from linlab.data.dataset import Declarations
from linlab.data.notation import number, spelled
from linlab.data.text import is_missing, tidy
from linlab.errors import LinlabError
from linlab.store.record import Array

FIRST_WORD = 0x7FFC << 48  # the bits of a quiet NaN that no arithmetic produces


class Lexicon(dict[str, float]):
    """Maps each cell of one column to the float that stands for it."""

    def __init__(self, marks: str = ".", verbatim: bool = False) -> None:
        self.marks = marks
        self.verbatim = verbatim  # keep 007 as a word
        self.words: list[str] = []

    def __missing__(self, cell: str) -> float:
        value = None if self.verbatim else number(cell, self.marks)
        if value is None:
            (value,) = struct.unpack("d", struct.pack("q", FIRST_WORD + len(self.words)))
            self.words.append(tidy(cell))
        elif len(cell) > 3:
            return value  # long numbers seldom repeat, and would fill the memory
        self[cell] = value
        return value


def tabulate(rows: Iterable[Sequence[str]], lexicons: Sequence[Lexicon]) -> Array:
    """The matrix for rows that each hold one cell for each lexicon."""
    values = map(getitem, cycle(lexicons), chain.from_iterable(rows))
    return np.fromiter(values, np.float64).reshape(-1, len(lexicons))


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    names: tuple[str, ...]
    values: Array
    lexicons: Sequence[Lexicon]
    line: Callable[[int, int], int]  # finds the line of a row and column, for a message
    remarks: tuple[str, ...]
    headed: bool = True  # whether the names are the user's own
    declarations: Declarations | None = None

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def columns(self) -> list["Column"]:
        with np.errstate(all="ignore"):  # a sum is finite only if every term is
            finite = np.isfinite(self.values.sum(axis=0)).tolist()
        parts = zip(self.names, self.values.T, self.lexicons, finite, strict=True)
        return [Column(self.path, self.line, j, *part) for j, part in enumerate(parts)]

    def take(self, rows: Array) -> "Table":
        line = self.line
        return replace(self, values=self.values[rows], line=lambda i, j: line(int(rows[i]), j))


@dataclass(frozen=True, eq=False)
class Column:
    path: Path
    line: Callable[[int, int], int]
    index: int
    name: str
    values: Array
    lexicon: Lexicon
    plain: bool  # true only if every cell is a finite number

    @cached_property
    def distinct(self) -> tuple[list[str], Array]:
        """The different cells as text, and for each row which of them it holds."""
        bits = np.ascontiguousarray(self.values).view(np.int64)
        ordered = np.sort(bits)
        found = np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])
        texts = [
            self.lexicon.words[pattern - FIRST_WORD] if pattern >= FIRST_WORD else spelled(value)
            for pattern, value in zip(found.tolist(), found.view(np.float64).tolist(), strict=True)
        ]
        return texts, np.searchsorted(found, bits)

    def counts(self, known: Sequence[str] = ()) -> dict[str, int]:
        """How often each text occurs, apart from the marks of a missing value not in `known`."""
        texts, codes = self.distinct
        counts: dict[str, int] = {}
        for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
            if not is_missing(text) or text in known:
                counts[text] = counts.get(text, 0) + count
        return counts

    def map(self, function: Callable[[str], int]) -> Array:
        """The function of each row's text, computed once for each different text."""
        texts, codes = self.distinct
        return np.array([function(text) for text in texts], np.int64)[codes]

    def worded(self) -> Array:
        """For each row, whether it holds a word other than the mark of a missing value."""
        real = np.array([not is_missing(word) for word in self.lexicon.words], bool)
        bits = self.values.view(np.int64)
        result = bits >= FIRST_WORD
        result[result] = real[bits[result] - FIRST_WORD]
        return result

    def text(self, row: int) -> str:
        place = int(self.values.view(np.int64)[row]) - FIRST_WORD
        return self.lexicon.words[place] if place >= 0 else spelled(float(self.values[row]))

    def error(self, row: int, problem: str) -> LinlabError:
        """An error that points at one cell, and goes on with `problem`."""
        place = f"{self.path}, line {self.line(row, self.index)}, column {self.name}"
        return LinlabError(f"{place}: {self.text(row)[:60]!r} {problem}")
