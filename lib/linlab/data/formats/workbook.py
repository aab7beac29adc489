"""Read one sheet of an Excel or OpenDocument workbook."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time
from functools import partial
from itertools import islice
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from linlab.data.cells import Cells, keeps_spelling
from linlab.data.formats.dialect import find_marks
from linlab.data.formats.extent import check_extent
from linlab.data.formats.layout import SAMPLE, Hints, NumberedRow, find_layout
from linlab.data.notation import spelled
from linlab.data.options import refusal
from linlab.data.table import Table
from linlab.data.text import listed, open_bytes, position
from linlab.errors import LinlabError

DAMAGE = CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError
LONG = 40  # characters in a cell, beyond which it is a note


def read_workbook(path: Path, hints: Hints) -> Table:
    with open_bytes(path) as file:
        content = io.BytesIO(file.read())
    try:
        check_extent(path, content)
        content.seek(0)
        sheet, others = _choose(path, CalamineWorkbook.from_filelike(content), hints.sheet)
    except BaseException as error:  # a panic in calamine is no Exception, and cannot be imported
        if not isinstance(error, DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise LinlabError(
            f"{path}: not a workbook, or damaged, or locked by a password; save it again, or as CSV"
        ) from None

    # Only text is in doubt about its decimal mark. Numbers are then spelled to agree with it.
    head = list(islice(sheet.iter_rows(), SAMPLE + (hints.header or 0)))
    marks = find_marks(",", [[cell for cell in row if isinstance(cell, str)] for row in head])
    mark = "," if marks == "," else "."
    layout = find_layout(path, list(islice(_records(sheet, mark), len(head))), hints)
    verbatim = list(map(keeps_spelling, zip(*layout.sample, strict=True))) or [True] * layout.width
    cells = Cells(path, verbatim, mark)
    cells.add_rows(
        r.cells[: layout.width] for r in islice(_records(sheet, mark), layout.skip, None)
    )
    chosen = (f"sheet {sheet.name} (not {listed(others, 4)})",) if others else ()
    return Table(
        path,
        layout.names,
        *cells.finish(),
        lambda row, _: layout.skip + 1 + row,
        (*chosen, *layout.remarks),
        layout.headed,
    )


def _choose(path: Path, book: CalamineWorkbook, wanted: str) -> tuple[CalamineSheet, list[str]]:
    """The sheet of that name or number, else the one most like a table; and the others' names."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    read = partial(_sheet, book)
    if wanted and (index := position(wanted, names, numbered=True)) is not None:
        best = read(names[index])
    else:
        shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if not shown:
            raise LinlabError(f"{path}: the workbook shows no worksheet")
        best = max(map(read, shown), key=_merit)
        if wanted:
            problem = f"{path}: no sheet {wanted!r} among {listed(names)};"
            raise refusal(problem, path, sheet=best.name)
    if not best.height:
        raise LinlabError(f"{path}: sheet {best.name} is empty")
    return best, [name for name in names if name != best.name]


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    with suppress(MergedCellsNotSupported):  # in .ods
        return book.get_sheet_by_name(name, load_merged_cells=True)
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _merit(sheet: CalamineSheet) -> float:
    """About how many values it holds in rows of several. A text counts half, and a note not."""
    if not sheet.height:
        return -1
    head = sheet.to_python(nrows=SAMPLE)
    rows = ([cell for cell in row if cell != ""] for row in head)
    values = (cell for row in rows if len(row) > 1 for cell in row)
    worth = sum((len(cell) < LONG) / 2 if isinstance(cell, str) else 1 for cell in values)
    return worth * sheet.height / len(head)


def _records(sheet: CalamineSheet, mark: str) -> Iterator[NumberedRow]:
    """Every row from the sheet's first, as text. A cell merged down a column fills its rows."""
    left, merged = (sheet.start or (0, 0))[1], {}
    with suppress(MergedCellsNotSupported):
        spans = sheet.merged_cell_ranges
        merged = {(top, j - left): bottom for (top, j), (bottom, k) in spans if j == k}
    running: dict[int, tuple[int, str]] = {}  # for a column, the last row to fill and the text
    for i, row in enumerate(sheet.iter_rows()):
        cells = [_text(cell, mark) for cell in row]
        for j in range(len(cells) if merged else 0):
            if (i, j) in merged:
                running[j] = merged[i, j], cells[j]
            elif j in running and i <= running[j][0]:
                cells[j] = running[j][1]
        yield NumberedRow(i + 1, i + 1, cells)


def _text(cell: object, mark: str) -> str:
    if isinstance(cell, float):
        return spelled(cell).replace(".", mark)
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)
