"""Read a file of rows and separators: by numpy if it is clean, else cell by cell."""

import re
import warnings
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from linlab.data import limits
from linlab.data.header import Row
from linlab.data.headings import POSSIBLE_IDENTIFIER
from linlab.data.layout import SEPARATORS, Layout, find_layout, head_of, split
from linlab.data.table import Lexicon, Table, tabulate
from linlab.data.text import counted, lines_of, read_text
from linlab.errors import LinlabError
from linlab.store.record import Array

CODE = re.compile(r"0\d+|\d{16,}|\d+[eE]\d+")  # digits that a float would not give back


def read_table(path: Path, expected: Collection[str] = (), spaces: bool = True) -> Table:
    """`expected` holds names that a header may have; `spaces` allows them as the separator."""
    table = read_clean(path, expected, spaces) or read_any(path, expected, spaces)
    if not len(table):
        raise LinlabError(f"{path}: there is a header but no rows below it")
    return table


def read_clean(path: Path, expected: Collection[str], spaces: bool) -> Table | None:
    """The table that `read_any` would give, at numpy's speed; None if numpy cannot read it."""
    if not path.is_file():  # a pipe can be read only once
        return None
    try:
        with path.open(encoding="utf-8-sig") as file:
            head = head_of(file)
        layout = find_layout(path, head, expected, spaces)
    except (OSError, ValueError):
        return None
    _check_size(path, head, layout)
    if layout.marks != "." or not layout.sample:
        return None
    lexicons = _lexicons(layout)
    converters: dict[int | str, Callable[[str], float]] = {
        j: lexicons[j].__getitem__
        for j, cells in enumerate(zip(*layout.sample, strict=True))
        if lexicons[j].verbatim or not _all_floats(cells)
    }
    try:
        with warnings.catch_warnings(action="error"):
            values = np.loadtxt(
                path,
                delimiter=layout.separator.strip(" ") or None,
                skiprows=layout.skip,
                converters=converters or None,
                comments=None,
                quotechar='"',
                encoding="utf-8-sig",
                ndmin=2,
            )
    except (ValueError, UserWarning):
        return None
    # numpy has its own ideas of odd quoting, and keeps a row of empty cells.
    odd = any(re.search('["\n\0]', "".join(lexicon)) for lexicon in lexicons)
    if odd or values.shape[1] != layout.width or all("" in lexicon.words for lexicon in lexicons):
        return None
    return _table(path, layout, values, lexicons, None)


def read_any(path: Path, expected: Collection[str], spaces: bool) -> Table:
    text = read_text(path)
    layout = find_layout(path, head_of(lines_of(text)), expected, spaces)
    limits.check_size(path, text.count("\n") - layout.skip, layout.width - 2)
    lexicons = _lexicons(layout)
    values = tabulate((row for _, row in _rows(path, text, layout)), lexicons)
    return _table(path, layout, values, lexicons, None if path.is_file() else text)


def _all_floats(cells: Collection[str]) -> bool:
    try:
        return bool(list(map(float, cells)))
    except ValueError:
        return False


def _check_size(path: Path, head: list[str], layout: Layout) -> None:
    """Refuse a file far too large, before parsing it. Its rows are counted only if in doubt."""
    columns = layout.width - 2  # the label and an identifier do not count
    limits.check_size(path, 0, columns)
    estimate = path.stat().st_size * len(head) / sum(map(len, head))
    if estimate * columns > limits.MAX_CELLS / 2:
        rows = -layout.skip
        with path.open("rb") as file:
            for block in iter(partial(file.read, 1 << 24), b""):
                rows += block.count(b"\n")
                limits.check_size(path, rows, columns)


def _lexicons(layout: Layout) -> list[Lexicon]:
    lexicons = [Lexicon(layout.marks) for _ in layout.names]
    for j, name in enumerate(layout.names):
        if POSSIBLE_IDENTIFIER.fullmatch(name):
            lexicons[j].verbatim = any(CODE.fullmatch(row[j]) for row in layout.sample)
    return lexicons


def _rows(path: Path, text: str, layout: Layout) -> Iterator[tuple[int, Row]]:
    """The line and the cells of each row of data."""
    width, separator = layout.width, layout.separator
    for first, last, row in split(path, lines_of(text), separator):
        if first <= layout.skip:
            continue
        if last > first and any(_swallows_rows(cell, layout) for cell in row):
            raise LinlabError(
                f"{path}, line {first}: a quotation mark left open swallows the next rows; "
                "close or remove it"
            )
        if len(row) != width:
            if len(row) < width or any(map(str.strip, row[width:])):
                raise LinlabError(
                    f"{path}, line {first}: {counted(len(row), 'cell')} where other rows have "
                    f"{width}, separated by {SEPARATORS[separator]}; mend or remove the line"
                )
            del row[width:]
        yield first, row


def _swallows_rows(cell: str, layout: Layout) -> bool:
    later = filter(str.strip, cell.split("\n")[1:])
    return any(line.count(layout.separator) >= layout.width - 1 for line in later)


def _table(
    path: Path, layout: Layout, values: Array, lexicons: list[Lexicon], text: str | None
) -> Table:
    """Lines are found only for a message, by reading the file again if no `text` is kept."""

    def line(row: int, _: int) -> int:
        return next(islice(_rows(path, text or read_text(path), layout), row, None))[0]

    remarks = [f"skipped {counted(layout.title, 'line')} above the table"] if layout.title else []
    remarks += ["decimal commas"] if layout.marks == "," else []
    return Table(path, layout.names, values, lexicons, line, tuple(remarks), layout.headed)
