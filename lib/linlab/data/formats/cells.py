"""Gather a format's cells, a block of rows at a time, into the parts of a `Table`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count, islice
from operator import methodcaller
from typing import NamedTuple

import numpy as np

from linlab.data.files import limits
from linlab.data.files.limits import Source
from linlab.data.files.opening import tidied
from linlab.data.notation import CODE, NO_NUMBER, is_word, number
from linlab.data.table import Words
from linlab.store.record import Array

BLOCK = 32_768  # cells handled at a time


def keeps_spelling(sample: Sequence[str]) -> bool:
    """Say whether a column that starts with these cells holds text or codes, where 007 is not 7."""
    cells = {cell.strip() for cell in sample}
    return any(map(CODE.fullmatch, cells)) or 2 * sum(map(is_word, cells)) > len(cells)


class Distinct(NamedTuple):
    """A column's cells with few repeats among their `texts`: row i holds `texts[codes[i]]`."""

    texts: list[str]
    codes: Array


class Cells:
    """A builder that parses blocks of rows into the `values` and `words` of a `Table`."""

    def __init__(
        self, path: Source, verbatim: Sequence[bool], marks: str = ".", room: int = 0
    ) -> None:
        """Start an empty table with one column for each entry of `verbatim`.

        A verbatim column keeps every cell's text; any other keeps only the texts that are not
        numbers. `marks` holds the possible decimal marks, and `room` is a guess at the number of
        rows.
        """
        self.path, self.verbatim, self.marks = path, np.array(verbatim, bool), marks
        self.rows = 0
        self.numbers = np.empty((room, len(verbatim)))  # resized in place, and so never held twice
        self.lexicon = defaultdict[str, int](count().__next__)  # numbers each new text
        self.words: list[Array] = []  # for each block, three rows: row, column and code
        self.gaps: dict[str, str] = {}  # the words met among numbers, each mapped to "nan"

    def add(self, numbers: Array, columns: Array, texts: Array) -> None:
        """Add a block of rows, after filling in the given `columns` of `numbers` from `texts`."""
        if len(columns):
            kept = self.verbatim[columns]
            parsed = self._parse(texts[:, ~kept].ravel().tolist())
            numbers[:, columns[kept]] = np.nan
            numbers[:, columns[~kept]] = parsed.reshape(len(numbers), -1)
            rows, places = np.nonzero(np.isnan(numbers[:, columns]))
            codes = self._codes(texts[rows, places].tolist())
            self.words.append(np.array([self.rows + rows, columns[places], codes], np.int32))
        self._append(numbers)

    def add_columns(self, columns: Sequence[Distinct]) -> None:
        """Add a block of rows, given column by column. Each of their texts is parsed only once."""
        numbers = np.full((len(columns), len(columns[0].codes)), np.nan)
        for j, (texts, codes) in enumerate(columns):
            if self.verbatim[j]:
                known = self._codes(texts)
            else:
                parsed = self._parse(texts)
                numbers[j], worded = parsed[codes], np.flatnonzero(np.isnan(parsed))
                known = np.zeros(len(texts), np.int32)
                known[worded] = self._codes([texts[i] for i in worded.tolist()])
            rows = np.flatnonzero(np.isnan(numbers[j]))
            found = self.rows + rows, np.full(len(rows), j), known[codes[rows]]
            self.words.append(np.array(found, np.int32))
        self._append(numbers.T)

    def add_rows(self, rows: Iterable[Sequence[str]]) -> None:
        """Add rows of text. Their cells are read as one stream, so a row may span several items."""
        width = len(self.verbatim)
        cells: Iterator[str] = chain.from_iterable(rows)
        while block := list(islice(cells, width * (1 + BLOCK // width))):
            texts = np.array(block, object).reshape(-1, width)
            self.add(np.empty(texts.shape), np.arange(width), texts)

    def finish(self) -> tuple[Array, dict[int, Words]]:
        """Return the `values` and the `words` of the table."""
        values = self.numbers[: self.rows]
        if not self.lexicon:
            return values, {}
        texts = tidied(list(self.lexicon))
        found = np.concatenate(self.words, axis=1)
        self.words.clear()
        rows, columns, codes = found.take(np.argsort(found[1].astype(np.uint16), kind="stable"), 1)
        parsed = np.full(len(texts), np.nan)
        possible = [i for i, sign in enumerate(map(NO_NUMBER.search, texts)) if not sign]
        parsed[possible] = np.array([number(texts[i], self.marks) for i in possible], float)
        numeric = np.flatnonzero(~np.isnan(parsed).take(codes))
        values[rows[numeric], columns[numeric]] = parsed[codes[numeric]]
        ends = np.searchsorted(
            columns, np.arange(values.shape[1], dtype=np.int32), "right"
        ).tolist()
        spans = enumerate(zip([0, *ends], ends, strict=False))
        return values, {j: Words(rows[a:b], codes[a:b], texts) for j, (a, b) in spans if a < b}

    def _append(self, numbers: Array) -> None:
        start, self.rows = self.rows, self.rows + len(numbers)
        limits.check_size(self.path, self.rows, len(self.verbatim) - limits.SPARE)
        if self.rows > len(self.numbers):
            self.numbers.resize((self.rows * 9 // 8, len(self.verbatim)), refcheck=False)
        self.numbers[start : self.rows] = numbers

    def _codes(self, texts: list[str]) -> Array:
        return np.fromiter(map(self.lexicon.__getitem__, texts), np.int32, len(texts))

    def _parse(self, cells: list[str]) -> Array:
        """Return each cell's number, or NaN. `float` suffices unless a cell is of a new kind."""
        joined = "".join(cells)
        if "_" not in joined and (self.marks == "." or "." not in joined):
            texts: Iterable[str] = map(self.gaps.get, cells, cells)
            if self.marks == ",":
                texts = map(methodcaller("replace", ",", "."), texts)
            with suppress(ValueError):
                return np.fromiter(map(float, texts), float, len(cells))
        return np.fromiter(map(self._number, cells), float, len(cells))

    def _number(self, cell: str) -> float:
        value = None if cell in self.gaps else number(cell, self.marks)
        if value is None:
            self.gaps[cell] = "nan"
        return np.nan if value is None else value
