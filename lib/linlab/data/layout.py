"""How a delimited file is laid out, judged from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from linlab.data.headings import LABELS, names_rows
from linlab.data.notation import decimal_marks, number, readings
from linlab.data.text import folded, is_missing, tidy
from linlab.errors import LinlabError

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
UNSPLIT = re.compile(r"[,;\t]|\d +[-+]?\d")  # in a cell, a sign of the wrong separator
Row = list[str]


@dataclass(frozen=True)
class Layout:
    separator: str
    marks: str  # see linlab.data.notation
    header: Row | None
    sample: list[Row]  # the first rows of data
    width: int
    skip: int  # lines above the data
    title: int  # of those, lines above the header


def head_of(lines: Iterable[str]) -> list[str]:
    """Enough lines to judge by: 200, or as few as 20 long ones."""
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) == 200 or (len(head) >= 20 and size > 20_000):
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

    top, header = _header(rows, width, {folded(name) for name in expected})
    width = len(header) if header else width
    sample = [row[:width] for row in rows[top + bool(header) :] if len(row) >= width]
    marks = "."
    if separator == ";" or any("," in "".join(row) for row in sample):
        cells = {cell for row in sample for cell in row}
        if separator == ";" or any("," in cell and readings(cell) for cell in cells):
            marks = decimal_marks(cells)
    above = records[top][0] - 1
    skip = records[top][1] if header else above
    return Layout(separator, marks, header, sample, width, skip, above if top else 0)


def _usual_length(rows: Sequence[Row]) -> int:
    """The commonest number of cells; the earlier rows' on a tie, unless those are a title."""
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
        whole = sum(not UNSPLIT.search(cell) or _is_number(cell) for cell in cells)
        return len(even) / len(rows) + whole / len(cells) - (0.25 if separator == " " else 0)

    text = "".join(head)
    present = [s for s in SEPARATORS if s in text and (spaces or s != " ")] or [","]
    if present == [","]:
        return ","
    merits = {separator: merit(separator) for separator in present}
    return max(merits, key=merits.__getitem__) if any(merits.values()) else ","


def _is_number(cell: str) -> bool:
    return number(cell) is not None or bool(readings(cell))


def _is_word(cell: str) -> bool:
    return not _is_number(cell) and not is_missing(cell.strip())


def _header(rows: list[Row], width: int, expected: set[str]) -> tuple[int, Row | None]:
    """The row at which the table starts, below any title, and that row if it is a header."""
    full = [row for row in rows if len(row) >= width]
    judged = [j for j in range(width) if j < 12 or j >= width - 4]
    low = full[len(full) // 2 :][-9:]
    numeric = [
        j for j in judged if sum(_is_number(r[j]) for r in low) > sum(_is_word(r[j]) for r in low)
    ]

    def holds_numbers(row: Row) -> bool:
        return len(row) >= width and 2 * sum(_is_number(row[j]) for j in numeric) > len(numeric)

    def breadth(row: Row) -> int:
        """Filled cells; the first counts regardless, as row names often have no heading."""
        return 1 + sum(bool(cell.strip()) for cell in row[1:width])

    # The header is the broadest row above the first that looks like data.
    if numeric:
        data = next((i for i, row in enumerate(rows) if holds_numbers(row)), len(rows))
    else:
        data = next((i + 1 for i, row in enumerate(rows) if breadth(row) >= width - 1), 1)
    top = max(range(data), key=lambda i: breadth(rows[i]), default=0)
    below = [row for row in rows[top + 1 :] if len(row) >= width]
    if (header := _as_header(rows[top], below, width)) and _is_header(
        header, below, numeric, expected
    ):
        return top, header
    titles = ((len(row) == 1 < width and _is_word(row[0])) or row[0].startswith("# ") for row in rows)
    top = next((i for i, title in enumerate(titles) if not title), 0)
    header = _as_header(rows[top], rows[top + 1 :], width)
    return top, header if header and top and _is_header(header, below, numeric, expected) else None


def _as_header(row: Row, below: list[Row], width: int) -> Row | None:
    """The row with one cell for each column, if it can be read so."""
    cells = [tidy(cell) for cell in row]
    if len(cells) == width + 1 and cells[0] == "#":  # from np.savetxt
        return cells[1:]
    if len(cells) == width - 1:  # from R, which gives row names no heading
        first = [other[0] for other in below]
        measured = any("." in cell and _is_number(cell) for cell in first)
        return None if measured or len(set(first)) < len(first) else ["", *cells]
    return cells[:width] if len(cells) >= width and not any(cells[width:]) else None


def _is_header(top: Row, below: list[Row], numeric: list[int], expected: set[str]) -> bool:
    def recurs(j: int) -> bool:
        return any(folded(row[j].strip()) == folded(top[j]) for row in below)

    counting = top[1:] if top[0] == "" else top
    if len(counting) > 2 and counting == [str(j) for j in range(len(counting))]:  # from pandas
        return True
    words = [j for j, cell in enumerate(top) if _is_word(cell)]
    named = (j for j in words if folded(top[j]) in expected or top[j].lower() in LABELS)
    if any(not recurs(j) for j in named) or (top[0].lower() == "id" and names_rows(top[0])):
        return True
    if numeric:
        over_numbers = len(set(words) & set(numeric))
        return 2 * over_numbers > len(numeric) or (
            over_numbers > 0 and not any(map(_is_number, top))
        )
    return bool(below) and 2 * sum(not recurs(j) for j in words) > len(top)
