"""Read CSV and other files of rows and separators.

The first lines settle the separator, the header and the decimal mark. The file is then read a block
of lines at a time. numpy parses a block if it can, and any other block is parsed cell by cell, so
an odd line slows down only its own block. In a table of mixed columns whose cells mostly repeat,
only each block's distinct cells are parsed.
"""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby
from operator import methodcaller
from pathlib import Path
from typing import TextIO

import numpy as np

from linlab.data.files import limits
from linlab.data.files.opening import MOST_PACKED, is_packed, next_line, open_bytes
from linlab.data.formats.cells import Cells, keeps_spelling
from linlab.data.formats.layout import (
    COMMENT,
    Hints,
    Layout,
    NumberedRow,
    Row,
    find_layout,
    usual_length,
)
from linlab.data.formats.repeats import distinct_columns
from linlab.data.formats.training_file import TrainingFile
from linlab.data.notation import CODE, EITHER, decimal_marks, is_number, is_word, values_by_mark
from linlab.data.table import Table
from linlab.errors import LinlabError
from linlab.store.record import Array
from linlab.wording import counted

BLOCK = 1 << 17  # characters that are read at a time
MIXED_BLOCK = 1 << 20  # and so many where repeats are sought, which pays only over many rows
MIXED_WIDTH = 150  # columns, beyond which such a block has too few rows
MIXED_SHARE = 1 / 3  # of the first rows' cells may be distinct numbers

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
UNSPLIT = re.compile(r"[,;\t]|\d +[-+]?\d")  # in a cell, a sign of the wrong separator
FIRST = 5  # rows that are compared with a model's training file

GLIMPSE = 1 << 17  # bytes that are sampled to estimate the number of rows


# --------------------------------------------------------------------------------------------------
# Reading in blocks
# --------------------------------------------------------------------------------------------------


def read_delimited(
    path: Path, head: list[str], file: TextIO, hints: Hints, codes: Collection[int]
) -> Table:
    """Return the table in a delimited file, given its first lines in `head` and the rest in `file`.

    `codes` holds the indices of columns to keep as text.
    """
    reader = Reader(path, head, file, hints, codes)
    while block := reader.next_block():
        if not (reader.by_repeats(block) or reader.by_numpy(block)):
            reader.by_cell(block)
    return reader.table()


class Reader:
    """The state of reading one delimited file: its layout, the position and the cells so far."""

    def __init__(
        self, path: Path, head: list[str], file: TextIO, hints: Hints, codes: Collection[int]
    ) -> None:
        self.path, self.file = path, file
        self.separator = find_separator(path, head[(hints.header or 1) - 1 :] or head, hints)
        self.layout = layout = find_layout(path, first_rows(path, head, self.separator), hints)
        self.tabs = most_tabs(head) if self.separator == "\t" else 0
        rows = estimate_rows(path, layout)
        self.marks = find_marks(self.separator, layout.header, layout.sample, hints.trained)
        self.commas = self.marks == "," != self.separator  # numpy needs decimal commas as points

        clean, verbatim = [True] * layout.width, [False] * layout.width
        if not self._are_floats([cell for row in layout.sample for cell in row]):
            for j, sample in enumerate(zip(*layout.sample, strict=True)):
                clean[j] = self._are_floats(sample)
                verbatim[j] = not clean[j] and keeps_spelling(sample)
        for j in codes:
            clean[j], verbatim[j] = False, True
        self.cells, self.clean = Cells(path, verbatim, self.marks, rows), np.array(clean)
        runs = [(float if plain else object, len(list(run))) for plain, run in groupby(clean)]
        self.dtype = np.dtype([(f"run{i}", kind, (size,)) for i, (kind, size) in enumerate(runs)])
        self.mixed = not all(clean) and self._repeats_pay()

        self.waiting = "".join(head[layout.skip :])
        self.done = layout.skip  # lines read so far
        self.lines: list[Sequence[int]] = []  # for each block, the line of each row
        self.footer: list[NumberedRow] = []  # lone texts, which only the end of the file may follow

    def next_block(self) -> str:
        """Return the next block of whole lines, which is empty at the end of the file."""
        size = BLOCK * (1 + self.layout.width // 1000)  # each call of numpy pays for each column
        text = self.file.read(MIXED_BLOCK if self.mixed else size)
        block, self.waiting = self.waiting + text + next_line(self.path, self.file), ""
        return block

    def by_repeats(self, block: str) -> bool:
        """Parse the block's distinct cells, as `by_cell` would; or leave it and return False."""
        if self.footer or not self.mixed:
            return False
        if not (columns := distinct_columns(block, self.separator, self.layout.width)):
            return False
        self.cells.add_columns(columns)
        start, self.done = self.done, self.done + len(columns[0].codes)
        self.lines.append(range(start + 1, self.done + 1))
        return True

    def by_numpy(self, block: str) -> bool:
        """Parse the block with numpy, as `by_cell` would; or leave it and return False."""
        if self.footer or block.isspace() or (self.marks != "." and "." in block):
            return False
        lines = (block.replace(",", ".") if self.commas else block).split("\n")
        if not lines[-1]:
            lines.pop()
        try:
            parsed = np.loadtxt(
                lines,
                self.dtype,
                comments=None,
                delimiter=self.separator.strip(" ") or None,
                quotechar='"',
                ndmin=1,
            )
        except ValueError:
            return False
        numbers, texts = self._numbers_and_texts(parsed)
        found: Sequence[int] = range(self.done + 1, self.done + 1 + len(lines))
        if len(parsed) < len(lines) and self.layout.width > 1:
            found = [at for at, line in zip(found, lines, strict=True) if line]
        # numpy has its own ideas of a quotation mark that is left open, or inside a cell.
        odd = '"' in block and (lines[-1].count('"') % 2 or '"' in "".join(texts.flat))
        if odd or len(parsed) != len(found):
            return False
        self.cells.add(numbers, np.flatnonzero(~self.clean), texts)
        self.lines.append(found)
        self.done += len(lines)
        return True

    def by_cell(self, block: str) -> None:
        """Parse the block with the `csv` module, which is slower but copes with irregular lines."""
        lines = [line + "\n" for line in block.removesuffix("\n").split("\n")]
        start, end, rows, found = self.done, self.done + len(lines), [], []
        if self.tabs and '"' in block:
            self.waiting = next_line(self.path, self.file)
            lines = with_literal_quotes(lines, self.waiting, self.tabs)

        def more() -> Iterator[str]:  # a quoted cell may run on past the block
            while line := self.waiting or next_line(self.path, self.file):
                self.waiting = ""
                lines.append(line)
                yield line

        for record in split(self.path, chain(lines[:], more()), self.separator, start):
            first, self.done, row = record
            if self.done > first:
                self._check_quotes(record, lines[first - start - 1 : self.done - start])
            if (len(row) == self.layout.width and not self.footer) or self._fit_to_width(record):
                rows.append(row)
                found.append(first)
            if self.done >= end:
                break
        self.cells.add_rows(rows)
        self.lines.append(found)

    def table(self) -> Table:
        """Return the table of all the rows that were read."""
        layout, blocks = self.layout, self.lines
        remarks = [*layout.remarks, *(["decimal commas"] if self.marks == "," else [])]
        if self.footer:
            remarks.append(f"skipped {counted(len(self.footer), 'line')} below the table")

        def line(row: int, _: int) -> int:
            return next(at for i, at in enumerate(chain.from_iterable(blocks)) if i == row)

        values, words = self.cells.finish()
        return Table(
            self.path,
            layout.names,
            values,
            words,
            line,
            tuple(remarks),
            layout.headed,
            separator=self.separator,
            decimal_marks=self.marks,
        )

    def _repeats_pay(self) -> bool:
        """Say whether to seek repeats, which is slower than numpy for numbers that all differ."""
        sample, width = self.layout.sample, self.layout.width
        if self.separator == " " or not 1 < width <= MIXED_WIDTH:
            return False
        different = sum(len({row[j] for row in sample}) for j in np.flatnonzero(self.clean))
        return different <= MIXED_SHARE * len(sample) * width

    def _are_floats(self, cells: Sequence[str]) -> bool:
        """Say whether numpy reads these cells as numbers, and loses nothing of them."""
        try:
            list(map(float, (cell.replace(",", ".") for cell in cells) if self.commas else cells))
        except ValueError:
            return False
        return not any(map(CODE.fullmatch, {cell.strip() for cell in cells if "." not in cell}))

    def _numbers_and_texts(self, parsed: Array) -> tuple[Array, Array]:
        """Return a matrix with the purely numeric columns filled in, and the others' texts."""
        runs = [parsed[name] for name in self.dtype.names or ()]
        if self.clean.all():
            return runs[0], np.empty((len(parsed), 0), object)
        numbers = np.hstack([np.empty(run.shape) if run.dtype == object else run for run in runs])
        texts = np.hstack([run for run in runs if run.dtype == object])
        if self.commas:
            restored = list(map(methodcaller("replace", ".", ","), texts.ravel().tolist()))
            texts = np.array(restored, object).reshape(texts.shape)
        return numbers, texts

    def _fit_to_width(self, record: NumberedRow) -> bool:
        """Pad or trim a row to the table's width, and say whether it is a row of data.

        A blank line, a comment or a footer is not. A row that cannot be made to fit is refused.
        """
        row, width = record.cells, self.layout.width
        filled = [j for j, cell in enumerate(row) if cell.strip()]
        if not filled:  # in a table of one column, a blank line is an empty cell
            is_row = not self.footer and (len(row) > 1 or width == 1)
            row[:] = [""] * width
            return is_row
        if len(row) != width and COMMENT.match(row[0]):
            return False
        if len(row) == 1 < width and is_word(row[0]) and not any(s in row[0] for s in "\t;|"):
            self.footer.append(record)
            return False
        if self.footer or len(row) < width or filled[-1] >= width:
            first, _, row = self.footer[0] if self.footer else record
            raise LinlabError(
                f"{self.path}, line {first}: {counted(len(row), 'cell')} where other rows have "
                f"{width}, separated by {SEPARATORS[self.separator]}; mend or remove the line"
            )
        del row[width:]
        return True

    def _check_quotes(self, record: NumberedRow, lines: Row) -> None:
        if not is_well_quoted(lines, self.separator):
            raise LinlabError(
                f"{self.path}, line {record.first}: a quotation mark left open swallows the next "
                "rows; close or remove it"
            )


# --------------------------------------------------------------------------------------------------
# Separators, quotation marks and decimal marks
# --------------------------------------------------------------------------------------------------


def split(
    path: Path, lines: Iterable[str], separator: str, above: int = 0
) -> Iterator[NumberedRow]:
    """Yield the rows in these lines, which follow `above` others. A blank line has no cells."""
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
    """Say whether each quoted cell is closed, and ends at its closing quotation mark."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def first_rows(path: Path, head: list[str], separator: str) -> list[NumberedRow]:
    """Return the rows in the first lines of a file."""
    if separator == "\t":
        head = with_literal_quotes(head, "", most_tabs(head))
    return list(split(path, head, separator))


def most_tabs(lines: list[str]) -> int:
    """Return the largest number of tabs in any one of the lines."""
    return max((line.count("\t") for line in lines), default=0)


def with_literal_quotes(lines: list[str], following: str, tabs: int) -> list[str]:
    """Return tab-separated lines, with each quotation mark that is mere text escaped.

    Many programs quote nothing between tabs, so a cell may well start with a quotation mark. It is
    text if its line has all the `tabs` of a row, and quoting would swallow one of them or the next
    whole row. `following` is the line after the last, and is empty at the end of the file.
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
    """Return the file's decimal mark, or both marks if the `sample` of rows leaves it in doubt.

    It is a point, unless semicolons or a comma in a number cast doubt on that. New rows have the
    mark of the `trained` model's file, unless their numbers prove the other.
    """
    assumed = EITHER
    if trained:
        sample, assumed = trained.numeric_cells(header, sample), trained.decimal_marks(separator)
    with_commas = (cell for row in sample if "," in "".join(row) for cell in row if "," in cell)
    if separator == ";" or assumed == "," or any(map(values_by_mark, with_commas)):
        proved = decimal_marks({cell for row in sample for cell in row})
        return assumed if proved == EITHER else proved
    return "."


def find_separator(path: Path, head: list[str], hints: Hints) -> str:
    """Return the separator that best gives rows of one length, and cells free of separators.

    For new rows, a separator that gives the model's header or rows like its examples is preferred.
    """
    lines = [line for line in head if not COMMENT.match(line)] or head

    def rows_by(separator: str) -> list[Row]:
        try:
            rows = first_rows(path, lines, separator)
        except LinlabError:
            return []
        return [row.cells for row in rows if any(map(str.strip, row.cells))]

    def score(separator: str) -> float:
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
    scores = {separator: score(separator) for separator in present}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","


# --------------------------------------------------------------------------------------------------
# Estimating the number of rows
# --------------------------------------------------------------------------------------------------


def estimate_rows(path: Path, layout: Layout) -> int:
    """Estimate the number of rows from a sample of the middle of the file.

    If they may pass the size limit, they are counted instead, and the file is refused if they do.
    """
    if not path.is_file():
        return 0
    size = path.stat().st_size
    with open_bytes(path) as file:
        if is_packed(path):
            rows, most = 0, size * MOST_PACKED
        else:
            file.seek(size // 2)
            middle = file.read(max(GLIMPSE, 200 * layout.width))
            rows = int(1.05 * size * middle.count(b"\n") / max(1, len(middle)))
            most = 2 * rows * layout.width
        if most > limits.MAX_CELLS:
            file.seek(0)
            rows = -layout.skip
            for block in iter(partial(file.read, 1 << 22), b""):
                rows += block.count(b"\n")
                limits.check_size(path, rows, layout.width - limits.SPARE)
    return max(0, rows + 1)
