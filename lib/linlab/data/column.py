"""One column of a table: its numbers, its words, and which of its cells are unknown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linlab.data.dataset import Attribute
from linlab.data.notation import PLACEHOLDERS, spelled
from linlab.data.source import Source, place
from linlab.store.record import Array


class Words(NamedTuple):
    """The cells of one column that are kept as text: row `rows[i]` holds `texts[codes[i]]`."""

    rows: Array
    codes: Array
    texts: Sequence[str]


NO_WORDS = Words(np.empty(0, np.intp), np.empty(0, np.intp), ())


@dataclass(frozen=True, eq=False)
class Column:
    path: Source
    line: Callable[[int, int], int]
    index: int
    name: str
    headed: bool
    declared: Attribute | None
    values: Array
    words: Words
    plain: bool
    markers: frozenset[str]
    stored: str

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def numbers(self) -> Array:
        """Its finite numbers, in the order of the rows."""
        return self.values if self.plain else self.values[np.isfinite(self.values)]

    @cached_property
    def distinct(self) -> tuple[list[str], Array]:
        """The different cells as text, and for each row which of them it holds."""
        if not len(self.words.rows):
            found, codes = _unique(self.values)
            return list(map(_spelled, found.tolist())), codes
        bare = np.ones(len(self), bool)
        bare[self.words.rows] = False
        (found, places), codes = _unique(self.values[bare]), np.empty(len(self), np.intp)
        codes[bare], codes[self.words.rows] = places, len(found) + self._vocabulary[1]
        return [*map(_spelled, found.tolist()), *self._vocabulary[0]], codes

    @cached_property
    def _vocabulary(self) -> tuple[list[str], Array]:
        used, places = _unique(self.words.codes)
        return [self.words.texts[code] for code in used.tolist()], places

    def where(self, test: Callable[[str], object]) -> Array:
        """For each row, whether it holds a word, and no number, that passes the test."""
        texts, places = self._vocabulary
        found = np.zeros(len(self), bool)
        found[self.words.rows] = np.array([bool(test(text)) for text in texts], bool)[places]
        return found & np.isnan(self.values)

    @cached_property
    def strays(self) -> Array:
        """For each row, whether it holds a word that cannot stand for an unknown number."""
        marks = self.markers | PLACEHOLDERS
        return self.where(lambda text: text.lower() not in marks)

    @cached_property
    def _marks(self) -> frozenset[str]:
        numeric = len(self.numbers) and np.ptp(self.numbers / 2) and not self.strays.any()
        return self.markers | PLACEHOLDERS if numeric else self.markers

    def is_unknown(self, text: str) -> bool:
        if self.plain or (self.declared and text in self.declared.values):
            return False
        return text.lower() in self._marks

    @cached_property
    def worded(self) -> Array:
        """For each row, whether it holds a word other than the mark of an unknown value."""
        return self.where(lambda text: not self.is_unknown(text))

    @cached_property
    def counts(self) -> dict[str, int]:
        """How often each known text occurs."""
        texts, codes = self.distinct
        counts: dict[str, int] = {}
        for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
            if not self.is_unknown(text):
                counts[text] = counts.get(text, 0) + count
        return counts

    @cached_property
    def known(self) -> int:
        """How many of its cells hold a value."""
        return len(self) if self.plain else int((self.worded | ~np.isnan(self.values)).sum())

    @cached_property
    def different(self) -> int:
        """How many different values it holds."""
        if self.worded.any() or len(self.words.rows) == len(self):
            return len(self.counts)
        return len(_unique(self.numbers)[0])

    def map(self, function: Callable[[str], int]) -> Array:
        """The function of each row's text, computed once for each different text."""
        texts, codes = self.distinct
        return np.array([function(text) for text in texts], np.int64)[codes]

    def text(self, row: int | np.integer) -> str:
        rows, codes, texts = self.words
        i = int(np.searchsorted(rows, row))
        worded = i < len(rows) and rows[i] == row
        return texts[codes[i]] if worded else _spelled(float(self.values[row]))

    def cell(self, row: int) -> str:
        """The start of a message about one cell: where it is, and what it holds."""
        return f"{self.path}, {self.place(row)}, column {self.name}: {self.text(row)[:60]!r}"

    def place(self, row: int) -> str:
        return place(self.path, self.line(row, self.index))


def _spelled(value: float) -> str:
    return "" if value != value else spelled(value)


def _unique(values: Array) -> tuple[Array, Array]:
    """`np.unique` with its inverse, and without the sorting for the two values of a label."""
    values = np.ascontiguousarray(values)
    if len(values):
        low, high = values.min(), values.max()
        if low < high and ((upper := values == high) | (values == low)).all():
            return np.array([low, high]), upper.astype(np.intp)
    ordered = np.sort(values)
    repeated = (ordered[1:] == ordered[:-1]) | (ordered[:-1] != ordered[:-1])
    found = np.append(ordered[:1], ordered[1:][~repeated])
    return found, np.searchsorted(found, values)
