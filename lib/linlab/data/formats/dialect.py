"""How the lines of a delimited file divide into cells: its separator and its decimal mark."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from linlab.data.formats.header import COMMENT, Row
from linlab.data.formats.layout import Hints, NumberedRow, usual_length
from linlab.data.notation import EITHER, decimal_marks, is_number, readings
from linlab.data.training import TrainingFile
from linlab.errors import LinlabError

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
UNSPLIT = re.compile(r"[,;\t]|\d +[-+]?\d")  # in a cell, a sign of the wrong separator
FIRST = 5  # rows that are compared with a model's training file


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


def first_rows(path: Path, head: list[str], separator: str) -> list[NumberedRow]:
    """The rows in the first lines of a file."""
    if separator == "\t":
        head = with_literal_quotes(head, "", most_tabs(head))
    return list(split(path, head, separator))


def most_tabs(lines: list[str]) -> int:
    return max((line.count("\t") for line in lines), default=0)


def with_literal_quotes(lines: list[str], following: str, tabs: int) -> list[str]:
    """Tab-separated lines, in which a quotation mark that is mere text is made to read as such.

    Many programs quote nothing between tabs, so a cell may well start with a quotation mark. It is
    text if its line has all the `tabs` of a row, and quoting would swallow one of them or the next
    whole row. The line `following` the last is empty at the end of the file.
    """
    result, inside = [], False
    for line, after in zip(lines, [*lines[1:], following], strict=False):
        if inside:
            inside = line.count('"') % 2 == 0
        elif '"' in line:
            cells = next(csv.reader([line[: csv.field_size_limit()]], "excel-tab"))
            inside = cells[-1].endswith("\n")
            swallows = (not after or after.count("\t") == tabs) if inside else len(cells) <= tabs
            if swallows and line.count("\t") == tabs:
                texts = line.removesuffix("\n").replace('"', '""').split("\t")
                line, inside = "\t".join(f'"{text}"' for text in texts) + "\n", False
        result.append(line)
    return result


def find_marks(
    separator: str, header: Sequence[str], sample: list[Row], trained: TrainingFile | None
) -> str:
    """A point is the decimal mark, unless semicolons or a comma in a number cast doubt on that.

    New rows have the mark of the `trained` model's file, unless their numbers prove the other.
    """
    assumed = EITHER
    if trained:
        sample, assumed = trained.numeric_cells(header, sample), trained.decimal_marks(separator)
    with_commas = (cell for row in sample if "," in "".join(row) for cell in row if "," in cell)
    if separator == ";" or assumed == "," or any(map(readings, with_commas)):
        proved = decimal_marks({cell for row in sample for cell in row})
        return assumed if proved == EITHER else proved
    return "."


def find_separator(path: Path, head: list[str], hints: Hints) -> str:
    """The one that gives rows of one length, and cells that hold no separator themselves.

    For new rows, it is one that gives the model's header or one of its examples, if any does.
    """
    lines = [line for line in head if not COMMENT.match(line)] or head

    def rows_by(separator: str) -> list[Row]:
        try:
            rows = first_rows(path, lines, separator)
        except LinlabError:
            return []
        return [row.cells for row in rows if any(map(str.strip, row.cells))]

    def merit(separator: str) -> float:
        rows = rows_by(separator)
        width = usual_length(rows)
        if width < 2:
            return 0
        even = [row for row in rows if len(row) == width]
        cells = [cell.strip() for row in even[-10:] for cell in row[:10]]
        whole = sum(not UNSPLIT.search(cell) or is_number(cell) for cell in cells)
        handicap = 0.25 if separator == " " else 0  # spaces also occur inside cells
        return len(even) / len(rows) + whole / len(cells) - handicap

    text = "".join(lines)
    present = [s for s in SEPARATORS if s in text and (hints.spaces or s != " ")] or [","]
    if trained := hints.trained:
        usual = [trained.encoding.separator] if trained.encoding.separator in SEPARATORS else []
        for separator in dict.fromkeys([*usual, *present]):
            rows = rows_by(separator)[:FIRST]
            if any(map(trained.is_header, rows)) or (rows and all(map(trained.is_example, rows))):
                return separator
    if present == [","]:
        return ","
    merits = {separator: merit(separator) for separator in present}
    return max(merits, key=merits.__getitem__) if any(merits.values()) else ","
