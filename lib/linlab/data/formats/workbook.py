"""Read one sheet of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from linlab.data.cells import Cells, keeps_spelling
from linlab.data.formats.codes import keeping_codes
from linlab.data.formats.dialect import find_marks
from linlab.data.formats.layout import SAMPLE, Hints, NumberedRow, find_layout
from linlab.data.formats.markup import Markup, read_markup
from linlab.data.notation import spelled
from linlab.data.options import refusal
from linlab.data.table import Table
from linlab.data.text import open_bytes, position
from linlab.errors import LinlabError
from linlab.wording import listed

DAMAGE = (
    *(CalamineError, ParseError, zipfile.BadZipFile, zlib.error),
    *(KeyError, RuntimeError, EOFError, OSError),
)
# calamine leaves an OpenDocument duration of a day or more as this text.
DURATION = re.compile(r"(-?)PT(\d{1,9})H(\d\d)M(\d\d(?:\.\d+)?)S")
LONG = 40  # characters in a cell, beyond which it is a note


def read_workbook(path: Path, hints: Hints) -> Table:
    with open_bytes(path) as file:
        content = io.BytesIO(file.read())
    try:
        markups = read_markup(path, content)
        content.seek(0)
        sheet, others = _choose(path, CalamineWorkbook.from_filelike(content), hints)
    except BaseException as error:  # a panic in calamine is no Exception, and cannot be imported
        if not isinstance(error, DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise LinlabError(
            f"{path}: not a workbook, or damaged, or locked by a password; save it again, or as CSV"
        ) from None
    markup = markups.get(sheet.name, Markup())
    if markup.uncalculated:
        raise LinlabError(
            f"{path}, sheet {sheet.name}, line {markup.uncalculated}: a formula has no saved "
            "value; open the workbook in a spreadsheet program, recalculate it and save it"
        )
    if not sheet.height:
        raise LinlabError(f"{path}: sheet {sheet.name} is empty")

    table = keeping_codes(partial(_table, path, sheet, markup, hints), hints)
    chosen = (f"sheet {sheet.name} (not {listed(others, 4)})",) if others else ()
    return replace(table, remarks=(*chosen, *table.remarks))


def _table(
    path: Path, sheet: CalamineSheet, markup: Markup, hints: Hints, codes: Collection[int]
) -> Table:
    """The sheet's table. The `codes` are columns to keep as text."""
    count = SAMPLE + (hints.header or 0)
    layout = find_layout(path, list(islice(_records(sheet, markup, "."), count)), hints)
    # Only text is in doubt about its decimal mark. Numbers are then spelled to agree with it.
    head = (row[: layout.width] for row in islice(sheet.iter_rows(), layout.skip, count))
    texts = [[cell if isinstance(cell, str) else "" for cell in row] for row in head]
    mark = "," if find_marks("", layout.header, texts, hints.trained) == "," else "."
    verbatim = list(map(keeps_spelling, zip(*layout.sample, strict=True))) or [True] * layout.width
    cells = Cells(path, [kept or j in codes for j, kept in enumerate(verbatim)], mark)
    records = islice(_records(sheet, markup, mark), layout.skip, None)
    cells.add_rows(record.cells[: layout.width] for record in records)
    return Table(
        path,
        layout.names,
        *cells.finish(),
        lambda row, _: layout.skip + 1 + row,
        layout.remarks,
        layout.headed,
        decimal_marks=mark,
    )


def _choose(path: Path, book: CalamineWorkbook, hints: Hints) -> tuple[CalamineSheet, list[str]]:
    """The sheet of that name or number, else the one most like a table; and the others' names."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    read, wanted = partial(_sheet, book), hints.sheet
    if wanted and (index := position(wanted, names, numbered=True)) is not None:
        best = read(names[index])
    else:
        shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if not shown:
            raise LinlabError(f"{path}: the workbook shows no worksheet")
        best = max(map(read, shown), key=lambda sheet: (_is_for_model(sheet, hints), _merit(sheet)))
        if wanted:
            problem = f"{path}: no sheet {wanted!r} among {listed(names)};"
            raise refusal(problem, path, sheet=best.name)
    return best, [name for name in names if name != best.name]


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    with suppress(MergedCellsNotSupported):  # in .ods
        return book.get_sheet_by_name(name, load_merged_cells=True)
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _is_for_model(sheet: CalamineSheet, hints: Hints) -> bool:
    """Whether it has the header that a model needs. A few new rows are outweighed by any notes."""
    if not hints.trained or not sheet.height:
        return False
    rows = ([_text(cell, ".") for cell in row] for row in sheet.to_python(nrows=SAMPLE))
    return any(map(hints.trained.is_header, rows))


def _merit(sheet: CalamineSheet) -> float:
    """About how many values it holds in rows of several. A text counts half, and a note not."""
    if not sheet.height:
        return -1
    head = sheet.to_python(nrows=SAMPLE)
    rows = ([cell for cell in row if cell != ""] for row in head)
    values = (cell for row in rows if len(row) > 1 for cell in row)
    worth = sum((len(cell) < LONG) / 2 if isinstance(cell, str) else 1 for cell in values)
    return worth * sheet.height / len(head)


def _records(sheet: CalamineSheet, markup: Markup, mark: str) -> Iterator[NumberedRow]:
    """Every row from the sheet's first, as text. A cell merged down a column fills its rows."""
    left, spans = (sheet.start or (0, 0))[1], markup.merged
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
    """The cell as a CSV file would hold it. A duration or a time is a number of seconds."""
    if isinstance(cell, float):
        return spelled(cell).replace(".", mark)
    if isinstance(cell, str):
        if not ("PT" in cell and (match := DURATION.fullmatch(cell))):
            return cell
        hours, minutes, seconds = (float(match[1] + part) for part in match.groups()[1:])
        cell = timedelta(hours=hours, minutes=minutes, seconds=seconds)
    if isinstance(cell, time):
        cell = datetime.combine(date.min, cell) - datetime.min
    if isinstance(cell, timedelta):
        return _text(cell.total_seconds(), mark)
    return cell.isoformat() if isinstance(cell, date) else str(cell)
