"""Where the data start in a grid of cells, and what its columns are called."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from linlab.data import limits
from linlab.data.formats.header import COMMENT, Row, column_names, find_header, fitted
from linlab.data.options import refusal
from linlab.data.training import TrainingFile
from linlab.errors import LinlabError
from linlab.wording import counted

SAMPLE = 200  # rows to judge by


class NumberedRow(NamedTuple):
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
        """The names, if they are the file's own."""
        return self.names if self.headed else ()


def find_layout(path: Path, head: Sequence[NumberedRow], hints: Hints) -> Layout:
    """From the first rows of a file."""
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
    elif hints.header and not (rows and (header := fitted(rows[0], rows[1:], width))):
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
    """The table's first row, any header and the width, if the training file settles them."""
    for top, row in enumerate(rows):
        if trained.is_header(row):
            below = [other for other in rows[top + 1 :] if len(other) >= len(row)]
            header = fitted(row, below, _width([row, *below]))
            return (top, header, len(header)) if header else None
    top = next((i for i, row in enumerate(rows) if not COMMENT.match(row[0])), 0)
    width = _trained_width(rows, trained)
    if len(rows[top]) >= width and trained.resembles_example(
        rows[top][:width], not rows[top + 1 :]
    ):
        return top, None, width
    return None


def _width(rows: list[Row]) -> int:
    """The number of columns, of which those that are empty at the end do not count."""
    body = [row for row in rows if not COMMENT.match(row[0])] or rows
    usual = usual_length(body)
    return max((_filled_length(row) for row in body if len(row) == usual), default=0)


def _trained_width(rows: list[Row], trained: TrainingFile) -> int:
    """As `_width`, but empty cells at the end are unknown values if the model has such columns."""
    filled, usual = _width(rows), usual_length(rows)
    return max(
        (n for n in map(len, trained.encoding.orders) if filled <= n <= usual), default=filled
    )


def usual_length(rows: Sequence[Row]) -> int:
    """The commonest number of cells, and on a tie the larger."""
    lengths = Counter(map(len, rows))
    return max(lengths, key=lambda length: (lengths[length], length), default=0)


def _filled_length(row: Row) -> int:
    return next(j for j in range(len(row), 0, -1) if row[j - 1].strip())
