"""How the lines of a delimited file divide into cells: its separator and its decimal mark."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from linlab.data.formats.header import COMMENT, Row
from linlab.data.formats.layout import NumberedRow, usual_length
from linlab.data.notation import decimal_marks, is_number, readings
from linlab.errors import LinlabError

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
UNSPLIT = re.compile(r"[,;\t]|\d +[-+]?\d")  # in a cell, a sign of the wrong separator


def split(
    path: Path, lines: Iterable[str], separator: str, above: int = 0
) -> Iterator[NumberedRow]:
    """The rows in these lines, which have `above` lines before them. A blank line has no cells."""
    if separator == " ":
        lines = (" ".join(line.split()) + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    last = above
    try:
        for row in reader:
            first, last = last + 1, above + reader.line_num
            yield NumberedRow(first, last, row)
    except csv.Error:
        raise LinlabError(
            f"{path}, line {last + 1}: a cell never ends; look for a quotation mark left open"
        ) from None


def is_well_quoted(lines: list[str], separator: str) -> bool:
    """Whether each quoted cell is closed, and ends there."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def find_marks(separator: str, sample: list[Row]) -> str:
    """A point is the decimal mark, unless semicolons or a comma in a number cast doubt on that."""
    with_commas = (cell for row in sample if "," in "".join(row) for cell in row if "," in cell)
    if separator == ";" or any(map(readings, with_commas)):
        return decimal_marks({cell for row in sample for cell in row})
    return "."


def find_separator(path: Path, head: list[str], spaces: bool) -> str:
    """The one that gives rows of one length, and cells that hold no separator themselves."""
    lines = [line for line in head if not COMMENT.match(line)] or head

    def merit(separator: str) -> float:
        try:
            rows = [r.cells for r in split(path, lines, separator) if any(map(str.strip, r.cells))]
        except LinlabError:
            return 0
        width = usual_length(rows)
        if width < 2:
            return 0
        even = [row for row in rows if len(row) == width]
        cells = [cell.strip() for row in even[-10:] for cell in row[:10]]
        whole = sum(not UNSPLIT.search(cell) or is_number(cell) for cell in cells)
        handicap = 0.25 if separator == " " else 0  # spaces also occur inside cells
        return len(even) / len(rows) + whole / len(cells) - handicap

    text = "".join(lines)
    present = [s for s in SEPARATORS if s in text and (spaces or s != " ")] or [","]
    if present == [","]:
        return ","
    merits = {separator: merit(separator) for separator in present}
    return max(merits, key=merits.__getitem__) if any(merits.values()) else ","
