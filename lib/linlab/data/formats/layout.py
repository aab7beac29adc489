"""How a delimited file is laid out, judged from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from linlab.data.header import Row, column_names, find_header
from linlab.data.notation import decimal_marks, is_number, readings
from linlab.errors import LinlabError

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
UNSPLIT = re.compile(r"[,;\t]|\d +[-+]?\d")  # in a cell, a sign of the wrong separator


@dataclass(frozen=True)
class Layout:
    separator: str
    marks: str  # see linlab.data.notation
    names: tuple[str, ...]
    headed: bool
    sample: list[Row]  # the first rows of data
    skip: int  # lines above the data
    title: int  # of those, lines above the header

    @property
    def width(self) -> int:
        return len(self.names)


def head_of(lines: Iterable[str]) -> list[str]:
    """Enough lines to judge by: 200, or as few as 10 long ones."""
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) == 200 or (len(head) >= 10 and size > 20_000):
            break
    return head


def split(path: Path, lines: Iterable[str], separator: str) -> Iterator[tuple[int, int, Row]]:
    """The first line, last line and cells of each row that is not blank."""
    if separator == " ":
        lines = (" ".join(line.split()) + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    last = 0
    try:
        for row in reader:
            first, last = last + 1, reader.line_num
            if any(map(str.strip, row)):
                yield first, last, row
    except csv.Error:
        raise LinlabError(
            f"{path}, line {last + 1}: a cell never ends; look for a quotation mark left open"
        ) from None


def find_layout(path: Path, head: list[str], expected: Collection[str], spaces: bool) -> Layout:
    """`expected` holds names that a header may have; `spaces` allows them as the separator."""
    separator = _separator(path, head, spaces)
    records = list(split(path, head, separator))
    if not records:
        raise LinlabError(f"{path}: the file is empty")
    rows = [row for _, _, row in records]
    width = _usual_length(rows)
    width = max(map(_filled_length, (row for row in rows if len(row) == width)))

    top, header = find_header(rows, width, expected)
    width = len(header) if header else width
    sample = [row[:width] for row in rows[top + bool(header) :] if len(row) >= width]
    above = records[top][0] - 1
    skip = records[top][1] if header else above
    title = above if top else 0
    names = column_names([header[0] or "row.names", *header[1:]] if header else [""] * width)
    return Layout(separator, _marks(separator, sample), names, bool(header), sample, skip, title)


def _marks(separator: str, sample: list[Row]) -> str:
    """A point is the decimal mark, unless semicolons or a comma in a number cast doubt on that."""
    with_commas = (cell for row in sample if "," in "".join(row) for cell in row if "," in cell)
    if separator == ";" or any(map(readings, with_commas)):
        return decimal_marks({cell for row in sample for cell in row})
    return "."


def _usual_length(rows: Sequence[Row]) -> int:
    """The commonest number of cells, and on a tie the larger."""
    lengths = Counter(map(len, rows))
    return max(lengths, key=lambda length: (lengths[length], length), default=0)


def _filled_length(row: Row) -> int:
    return next(j for j in range(len(row), 0, -1) if row[j - 1].strip())


def _separator(path: Path, head: list[str], spaces: bool) -> str:
    """The one that gives rows of one length, and cells that hold no separator themselves."""

    def merit(separator: str) -> float:
        try:
            rows = [row for _, _, row in split(path, head, separator)]
        except LinlabError:
            return 0
        width = _usual_length(rows)
        if width < 2:
            return 0
        even = [row for row in rows if len(row) == width]
        cells = [cell.strip() for row in even[-10:] for cell in row[:10]]
        whole = sum(not UNSPLIT.search(cell) or is_number(cell) for cell in cells)
        handicap = 0.25 if separator == " " else 0  # spaces also occur inside cells
        return len(even) / len(rows) + whole / len(cells) - handicap

    text = "".join(head)
    present = [s for s in SEPARATORS if s in text and (spaces or s != " ")] or [","]
    if present == [","]:
        return ","
    merits = {separator: merit(separator) for separator in present}
    return max(merits, key=merits.__getitem__) if any(merits.values()) else ","
