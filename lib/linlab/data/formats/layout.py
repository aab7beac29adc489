"""Find where a table starts in a grid of cells, whether it has a header, and its columns' names.

`find_layout` judges by the first rows of a file. It follows the option `header` if that is given,
then a model's training file if the rows are new, and otherwise the rules of `find_header`.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from linlab.data.columns.heuristics import IDENTIFIER, LABELS, POSSIBLE_LABELS
from linlab.data.files import limits
from linlab.data.files.opening import folded, tidy
from linlab.data.formats.training_file import TrainingFile
from linlab.data.notation import is_number, is_word, number
from linlab.data.overrides import refusal
from linlab.data.table import column_names
from linlab.errors import LinlabError
from linlab.wording import counted

Row = list[str]
COMMENT = re.compile(r"(#+|%|//)(\s|$)|sep=")

SAMPLE = 200  # rows to judge by


# --------------------------------------------------------------------------------------------------
# The layout of a table
# --------------------------------------------------------------------------------------------------


class NumberedRow(NamedTuple):
    """A row's cells, and the lines of the file that it spans."""

    first: int  # the lines that the row spans, counted from 1
    last: int
    cells: Row


@dataclass(frozen=True)
class Hints:
    """What the caller knows about a file before it is opened."""

    expected: Collection[str] = ()  # names that a header may have
    header: int | None = None  # its line, or 0 for none
    sheet: str = ""
    spaces: bool = True  # whether they may separate cells
    categories: Collection[str] = ()  # columns that an option makes categories
    trained: TrainingFile | None = None  # that of the model, if the rows are to be classified


@dataclass(frozen=True)
class Layout:
    """A table's column names, and where its data start in the file."""

    names: tuple[str, ...]
    headed: bool
    sample: list[Row]  # the first rows of data
    skip: int  # lines above the data
    remarks: tuple[str, ...]

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def header(self) -> tuple[str, ...]:
        """The names if they are the file's own, and otherwise empty."""
        return self.names if self.headed else ()


def find_layout(path: Path, head: Sequence[NumberedRow], hints: Hints) -> Layout:
    """Return the layout of a table, given the first rows of its file in `head`."""
    records = [r for r in head if r.last >= (hints.header or 0) and any(map(str.strip, r.cells))]
    if not records and not hints.header:
        raise LinlabError(f"{path}: the file is empty")
    rows = [record.cells for record in records]
    width = _width(rows)
    limits.check_size(path, 0, width - limits.SPARE)

    top, header = 0, None
    if hints.header is None:
        known = _as_in_training(rows, hints.trained) if hints.trained else None
        top, header, width = known or (*find_header(rows, width, hints.expected), width)
    elif hints.header and not (rows and (header := as_header(rows[0], rows[1:], width))):
        found = find_layout(path, head, replace(hints, header=None))
        problem = f"{path}, line {hints.header}: no heading for each column; instead"
        raise refusal(problem, path, header=str(found.skip) if found.headed else "none")
    elif not hints.header and hints.trained:
        width = _trained_width(rows, hints.trained)
    width = len(header) if header else width
    sample = [row[:width] for row in rows[top + bool(header) :] if len(row) >= width]
    above = records[top].first - 1
    remarks = (f"skipped {counted(above, 'line')} above the table",) if top else ()
    names = column_names([header[0] or "row.names", *header[1:]] if header else [""] * width)
    return Layout(names, bool(header), sample, records[top].last if header else above, remarks)


def _as_in_training(rows: list[Row], trained: TrainingFile) -> tuple[int, Row | None, int] | None:
    """Return the table's first row, header and width if the training file settles them, or None."""
    for top, row in enumerate(rows):
        if trained.is_header(row):
            below = [other for other in rows[top + 1 :] if len(other) >= len(row)]
            header = as_header(row, below, _width([row, *below]))
            return (top, header, len(header)) if header else None
    top = next((i for i, row in enumerate(rows) if not COMMENT.match(row[0])), 0)
    width = _trained_width(rows, trained)
    if len(rows[top]) >= width and trained.resembles_example(
        rows[top][:width], not rows[top + 1 :]
    ):
        return top, None, width
    return None


def _width(rows: list[Row]) -> int:
    """Return the number of columns, not counting empty ones at the end."""
    body = [row for row in rows if not COMMENT.match(row[0])] or rows
    usual = usual_length(body)
    return max((_filled_length(row) for row in body if len(row) == usual), default=0)


def _trained_width(rows: list[Row], trained: TrainingFile) -> int:
    """Return the number of columns, counting empty ones at the end if the model has such columns.

    Their cells are then unknown values.
    """
    filled, usual = _width(rows), usual_length(rows)
    return max(
        (n for n in map(len, trained.encoding.orders) if filled <= n <= usual), default=filled
    )


def usual_length(rows: Sequence[Row]) -> int:
    """Return the commonest number of cells in a row, and on a tie the larger."""
    lengths = Counter(map(len, rows))
    return max(lengths, key=lambda length: (lengths[length], length), default=0)


def _filled_length(row: Row) -> int:
    return next(j for j in range(len(row), 0, -1) if row[j - 1].strip())


# --------------------------------------------------------------------------------------------------
# Recognising a header
# --------------------------------------------------------------------------------------------------


def find_header(rows: list[Row], width: int, expected: Collection[str]) -> tuple[int, Row | None]:
    """Return the index of the table's first row, below any title, and its header or None.

    `width` is the number of columns, and `expected` holds names that a header is likely to have.
    """
    known = {folded(name) for name in (*expected, *LABELS, *POSSIBLE_LABELS, "id")}
    numeric = _numeric_columns([row for row in rows if len(row) >= width], width)
    untitled = next((i for i, row in enumerate(rows) if not _is_title(row, width, numeric)), 0)
    start = next((i for i, row in enumerate(rows) if not COMMENT.match(row[0])), 0)
    fullest = start + _fullest_above_data(rows[start:], width, numeric)
    # np.savetxt writes its header as the last line of comment.
    for top in dict.fromkeys([fullest, untitled, max(start - 1, 0)]):
        below = [row for row in rows[top + 1 :] if len(row) >= width]
        header = as_header(rows[top], below, width)
        if header and (width == 1 or any(header[1:])) and _is_header(header, below, numeric, known):
            return top, header
    return untitled, None


def _is_title(row: Row, width: int, numeric: list[int]) -> bool:
    """Say whether the row is a comment, or a lone text that may be padded with empty cells."""
    alone = len(row) == 1 or (0 in numeric and not any(map(str.strip, row[1:])))
    return bool(COMMENT.match(row[0])) or (alone and width > 1 and is_word(row[0]))


def _numeric_columns(rows: list[Row], width: int) -> list[int]:
    """Return those of the first and last few columns that are mostly numbers in the last rows."""
    low = rows[len(rows) // 2 :][-9:]
    return [
        j
        for j in range(width)
        if (j < 12 or j >= width - 4)
        and sum(is_number(row[j]) for row in low) > sum(is_word(row[j]) for row in low)
    ]


def _fullest_above_data(rows: list[Row], width: int, numeric: list[int]) -> int:
    """Return the index of the fullest row above the data, which is the likeliest header.

    A row's first cell does not count, as row names often have no heading.
    """
    breadths = []
    for row in rows:
        if len(row) >= width and 2 * sum(is_number(row[j]) for j in numeric) > len(numeric):
            break
        breadths.append(sum(bool(cell.strip()) for cell in row[1:width]))
        if not numeric and 2 * breadths[-1] >= width - 1:
            break
    return breadths.index(max(breadths)) if breadths else 0


def as_header(row: Row, below: list[Row], width: int) -> Row | None:
    """Return the row as a header with one cell for each column, or None if it cannot be read so."""
    cells = [tidy(cell) for cell in row]
    if len(cells) == width + 1 and cells[0] == "#":  # from np.savetxt
        return cells[1:]
    if len(cells) == width - 1:  # from R, which gives row names no heading
        first = [other[0] for other in below]
        measured = any("." in cell and is_number(cell) for cell in first)
        return None if measured or len(set(first)) < len(first) else ["", *cells]
    return cells[:width] if len(cells) >= width and not any(cells[width:]) else None


def _is_header(top: Row, below: list[Row], numeric: list[int], known: set[str]) -> bool:
    """Say whether `top` has a known name, words above numbers, or words that never come again."""

    def stands_out(j: int) -> bool:
        return is_word(top[j]) and all(folded(row[j].strip()) != folded(top[j]) for row in below)

    if all(name.casefold() in known for name in top) and any(map(stands_out, range(len(top)))):
        return True
    counting = top[1:] if top[0] == "" else top
    if len(counting) > 2 and counting == [str(j) for j in range(len(counting))]:  # from pandas
        return True
    # A lone letter, such as y, is as likely to be a value as a name.
    named = (j for j, name in enumerate(top) if name[1:] and name.casefold() in known)
    if any(map(stands_out, named)) or (IDENTIFIER.fullmatch(top[0]) and stands_out(0)):
        return True
    words = sum(is_word(top[j]) for j in numeric)
    if 2 * words > len(numeric) or (words > 0 and not any(map(is_number, top))):
        return True
    if below and _has_numeric_headings(top, below, numeric, stands_out(len(top) - 1)):
        return True
    return bool(below) and not numeric and 2 * sum(map(stands_out, range(len(top)))) > len(top)


def _has_numeric_headings(top: Row, below: list[Row], numeric: list[int], named_last: bool) -> bool:
    """Say whether the row's numbers are headings, such as years or wavelengths, beside names."""
    numbered = [cell for cell in top[:6] if cell.isdecimal() and len(cell) < 9]
    even = len(numbered) > 3 and len({int(b) - int(a) for a, b in pairwise(numbered)}) == 1
    if not (even or named_last or any(is_word(top[j]) for j in numeric)):
        return False
    scale = {j: value for j, cell in enumerate(top) if (value := number(cell)) is not None}
    steps = list(scale.values())
    if len(steps) < 2 or sorted(set(steps)) not in (steps, steps[::-1]):
        return False
    if named_last and len({row[len(top) - 1] for row in below}) < len(below):
        return len(steps) > 2 or len(top) - 1 in numeric or _lie_apart(scale, below)
    return _lie_apart(scale, below)


def _lie_apart(scale: dict[int, float], below: list[Row]) -> bool:
    """Say whether each numeric heading lies far outside the range of the numbers below it."""
    columns = {j: [v for row in below if (v := number(row[j])) is not None] for j in scale}
    return all(
        len(values) > 4 and abs(scale[j] - values[0]) > 2 * (max(values) - min(values))
        for j, values in columns.items()
    )
