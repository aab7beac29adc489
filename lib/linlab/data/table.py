"""The cells of a file, whatever its format: a matrix of numbers, and the words beside it.

A cell that is not a number is NaN in the matrix, so a file of numbers is already X. A `Table` holds
all the cells. A `Column` is a view of one column, which computes its summaries on demand.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from linlab.data.dataset import Attribute, Declarations
from linlab.data.files.limits import Source
from linlab.data.files.opening import tidy
from linlab.data.notation import MISSING, PLACEHOLDERS, canonical, format_number, number
from linlab.store.record import Array

# --------------------------------------------------------------------------------------------------
# Columns
# --------------------------------------------------------------------------------------------------


class Words(NamedTuple):
    """The cells of one column that are kept as text: row `rows[i]` holds `texts[codes[i]]`."""

    rows: Array
    codes: Array
    texts: Sequence[str]


NO_WORDS = Words(np.empty(0, np.intp), np.empty(0, np.intp), ())


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a table: its numbers, its words, and which of its cells are unknown.

    `index` is its position in the table, and `declared` is what the file declares of it. The other
    fields are this column's part of those of `Table`.
    """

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
    unit: str

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def numbers(self) -> Array:
        """Its finite numbers, in the order of the rows."""
        return self.values if self.plain else self.values[np.isfinite(self.values)]

    @cached_property
    def distinct(self) -> tuple[list[str], Array]:
        """The distinct cells as text, and for each row the index of its cell among them."""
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
        """Its words in order of appearance, whatever read them, and each word cell's index."""
        used, places = _unique(self.words.codes)
        first = np.full(len(used), len(places))
        np.minimum.at(first, places, np.arange(len(places)))
        order = np.argsort(first)
        return [self.words.texts[code] for code in used[order].tolist()], np.argsort(order)[places]

    def where(self, test: Callable[[str], object]) -> Array:
        """Return for each row whether it holds a word, and no number, that passes the test."""
        return self._rows_of(np.array([bool(test(text)) for text in self._vocabulary[0]], bool))

    def _rows_of(self, chosen: Array) -> Array:
        """Return for each row whether it holds no number, and a `chosen` word of the vocabulary."""
        found = np.zeros(len(self), bool)
        found[self.words.rows] = chosen[self._vocabulary[1]]
        return found & np.isnan(self.values)

    @cached_property
    def _possible_marks(self) -> dict[int, str]:
        """The few words that may stand for an unknown value, by their index in the vocabulary."""
        texts, marks = self._vocabulary[0], self.markers | PLACEHOLDERS
        sizes = np.fromiter(map(len, texts), np.intp, len(texts))
        short = np.flatnonzero(sizes <= max(map(len, marks))).tolist()
        return {i: texts[i] for i in short if texts[i].lower() in marks}

    def _words_except(self, marks: Iterable[int]) -> Array:
        chosen = np.ones(len(self._vocabulary[0]), bool)
        chosen[list(marks)] = False
        return self._rows_of(chosen)

    @cached_property
    def strays(self) -> Array:
        """For each row, whether it holds a word that cannot stand for an unknown number."""
        return self._words_except(self._possible_marks)

    @cached_property
    def _marks(self) -> frozenset[str]:
        """The markers of an unknown value, which among numbers include placeholders like a dash."""
        numeric = len(self.numbers) and np.ptp(self.numbers / 2) and not self.strays.any()
        return self.markers | PLACEHOLDERS if numeric else self.markers

    def is_unknown(self, text: str) -> bool:
        """Say whether the text stands for an unknown value in this column."""
        if self.plain or (self.declared and text in self.declared.values):
            return False
        return text.lower() in self._marks

    @cached_property
    def is_text(self) -> Array:
        """For each row, whether it holds a word other than the mark of an unknown value."""
        return self._words_except(i for i, t in self._possible_marks.items() if self.is_unknown(t))

    @cached_property
    def counts(self) -> dict[str, int]:
        """How often each known text occurs."""
        texts, codes = self.distinct
        tally = np.bincount(codes).tolist()
        counts = dict(zip(texts, tally, strict=True))
        if len(counts) < len(texts):  # some texts differed only in their spaces
            counts = dict.fromkeys(counts, 0)
            for text, count in zip(texts, tally, strict=True):
                counts[text] += count
        numbers = texts[: len(texts) - len(self._vocabulary[0])]
        for text in filter(self.is_unknown, [*numbers, *self._possible_marks.values()]):
            counts.pop(text, None)
        return counts

    @cached_property
    def known(self) -> int:
        """The number of cells that hold a value."""
        return len(self) if self.plain else int((self.is_text | ~np.isnan(self.values)).sum())

    @cached_property
    def n_distinct(self) -> int:
        """The number of distinct known values."""
        if self.is_text.any() or len(self.words.rows) == len(self):
            return len(self.counts)
        return len(_unique(self.numbers)[0])

    def map(self, function: Callable[[str], int]) -> Array:
        """Return the function of each row's text, computed once for each distinct text."""
        texts, codes = self.distinct
        return np.array([function(text) for text in texts], np.int64)[codes]

    def text(self, row: int | np.integer) -> str:
        """Return the cell in this row as text."""
        rows, codes, texts = self.words
        i = int(np.searchsorted(rows, rows.dtype.type(row)))  # or all the rows would be converted
        worded = i < len(rows) and rows[i] == row
        return texts[codes[i]] if worded else _spelled(float(self.values[row]))

    def cell(self, row: int) -> str:
        """Return the start of a message about one cell: where it is, and what it holds."""
        return f"{self.path}, {self.place(row)}, column {self.name}: {self.text(row)[:60]!r}"

    def place(self, row: int) -> str:
        """Return where the row is in its source, such as `line 12`."""
        return f"{self.unit} {self.line(row, self.index)}"


def _spelled(value: float) -> str:
    return "" if value != value else format_number(value)


def _unique(values: Array) -> tuple[Array, Array]:
    """Return the sorted distinct values and the inverse index, as `np.unique` does.

    Two values, as a label has, are found without sorting, and so are codes that lie close together.
    """
    values = np.ascontiguousarray(values)
    if len(values):
        low, high = values.min(), values.max()
        if low < high and ((upper := values == high) | (values == low)).all():
            return np.array([low, high]), upper.astype(np.intp)
        if values.dtype.kind == "i" and high - low < 4 * len(values):
            used = np.bincount(shifted := values - low) > 0
            return low + np.flatnonzero(used), (np.cumsum(used) - 1).take(shifted)
    ordered = np.sort(values)
    repeated = (ordered[1:] == ordered[:-1]) | (ordered[:-1] != ordered[:-1])
    found = np.append(ordered[:1], ordered[1:][~repeated])
    return found, np.searchsorted(found, values)


# --------------------------------------------------------------------------------------------------
# Tables
# --------------------------------------------------------------------------------------------------


@dataclass(frozen=True, eq=False)
class Table:
    """The cells of a file or a frame: n × d `values`, and the `words` that are kept as text."""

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
    separator: str = ","  # between its cells; a comma if the format has none
    decimal_marks: str = "."  # both, if the file leaves its decimal mark in doubt
    unit: str = "line"  # what `line` counts: a frame has rows
    _columns: dict[int, Column] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def labels_file(self) -> str | None:
        """The name that a separate file of its labels would have, or None for a frame."""
        return f"labels-{self.path.name}" if isinstance(self.path, Path) else None

    @cached_property
    def plain(self) -> Array:
        """For each column, true only if it holds nothing but finite numbers."""
        with np.errstate(all="ignore"):  # a sum is finite only if every term is
            return np.isfinite(np.ones(len(self)) @ self.values)

    def column(self, j: int) -> Column:
        """Return column j. It is made on demand, as most in a wide table need no closer look."""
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
                self.unit,
            )
        return self._columns[j]

    @property
    def columns(self) -> list[Column]:
        return [self.column(j) for j in range(len(self.names))]

    def take(self, rows: Array) -> "Table":
        """Return the table of these rows, whose indices must be in increasing order."""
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
        """Return the table with these markers of an unknown value in place of the usual ones.

        A number that is such a marker is overwritten with NaN, in this table too.
        """
        if missing is None:
            return self
        for value in map(number, missing):
            if value is not None:
                self.values[self.values == value] = np.nan
        spellings = {form for word in missing for form in (tidy(word).lower(), canonical(word))}
        return replace(self, markers=frozenset({"", *spellings}))


def column_names(header: Sequence[str]) -> tuple[str, ...]:
    """Return a distinct name for every column, such as `x3` for the third if it has none."""
    names: dict[str, None] = {}
    for j, cell in enumerate(header, 1):
        name = cell or f"x{j}"
        while name in names:
            name = f"{name}.{j}"
        names[name] = None
    return tuple(names)


def headings(names: Sequence[str]) -> list[str]:
    """Return the header that `column_names` was given, with its repeated names restored."""
    first = {name: j for j, name in enumerate(names, 1)}
    stems = (name.removesuffix(f".{j}") for j, name in enumerate(names, 1))
    return [s if first.get(s, j) < j else names[j - 1] for j, s in enumerate(stems, 1)]
