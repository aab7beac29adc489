"""Read one sheet of an Excel or OpenDocument workbook.

The calamine library reads the cells. Before it opens the workbook, the XML is scanned for what
calamine does not tell: the memory that a sheet will take, any formula that has no saved value, and
the merged cells of OpenDocument. Memory matters because calamine holds a sheet as a full rectangle,
however sparse it is, and gives each cell its own copy of a text that the file stores once.
"""

import html
import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO
from xml.etree import ElementTree
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from linlab.data.files import limits
from linlab.data.files.opening import open_bytes, position
from linlab.data.formats.cells import Cells, keeps_spelling
from linlab.data.formats.codes import keeping_codes
from linlab.data.formats.delimited import find_marks
from linlab.data.formats.layout import SAMPLE, Hints, NumberedRow, find_layout
from linlab.data.notation import format_number
from linlab.data.overrides import refusal
from linlab.data.table import Table
from linlab.errors import LinlabError
from linlab.wording import listed

DAMAGE = (
    *(CalamineError, ParseError, zipfile.BadZipFile, zlib.error),
    *(KeyError, RuntimeError, EOFError, OSError),
)
# calamine leaves an OpenDocument duration of a day or more as this text.
DURATION = re.compile(r"(-?)PT(\d{1,9})H(\d\d)M(\d\d(?:\.\d+)?)S")
Corner = tuple[int, int]  # a row and a column, counted from 0
LONG = 40  # characters in a cell, beyond which it is a note

EXCEL_SHEET = re.compile(r"xl/worksheets/[^/]+")
EXCEL_CELL = re.compile(rb'<(?:\w+:)?c\b[^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')
EXCEL_STRING = re.compile(rb"<(?:\w+:)?si\b")
EXCEL_SHARED = re.compile(rb"""\bt=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<""")
EXCEL_FORMULA = re.compile(
    rb"<(?:\w+:)?c\b(?P<cell>[^<>]*)>\s*<(?:\w+:)?f\b[^<>]*(?:/>|>[^<>]*</(?:\w+:)?f>)\s*"
    rb"(?:<(?:\w+:)?(?P<tag>v|is)\b[^<>]*>(?P<value>[^<>]*))?"
)
EXCEL_ROW = re.compile(rb'\br="[A-Z]+(\d{1,9})"')
OPEN_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(\s[^<>]*)?/?>")
OPEN_NAME = re.compile(rb'table:name="([^"]*)"')
OPEN_REPEATS = re.compile(rb'number-(?:rows|columns)-repeated="(\d{1,12})"')
OPEN_SPANS = re.compile(rb'number-(rows|columns)-spanned="(\d{1,12})"')
LONG_STRING = 200  # The copies of a text of up to so many bytes are left to the limit on cells.


# --------------------------------------------------------------------------------------------------
# Reading the cells
# --------------------------------------------------------------------------------------------------


@dataclass
class Markup:
    """What the XML says of one sheet."""

    merged: list[tuple[Corner, Corner]] = field(default_factory=list)  # only in OpenDocument
    uncalculated: int | None = None  # the first row, from 1, with a formula but no saved value


def read_workbook(path: Path, hints: Hints) -> Table:
    """Return the table on the sheet that the hints name, or else on the one most like a table."""
    with open_bytes(path) as file:
        content = io.BytesIO(file.read())
    try:
        markups = read_markup(path, content)
        content.seek(0)
        sheet, others = _choose_sheet(path, CalamineWorkbook.from_filelike(content), hints)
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
    """Return the sheet's table, keeping as text the columns whose indices are in `codes`."""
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


def _choose_sheet(
    path: Path, book: CalamineWorkbook, hints: Hints
) -> tuple[CalamineSheet, list[str]]:
    """Return the sheet to read, and the names of the others.

    It is the sheet with the name or number in the hints, or else the one most like a table.
    """
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    read, wanted = partial(_sheet, book), hints.sheet
    if wanted and (index := position(wanted, names, numbered=True)) is not None:
        best = read(names[index])
    else:
        shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if not shown:
            raise LinlabError(f"{path}: the workbook shows no worksheet")
        best = max(
            map(read, shown), key=lambda sheet: (_is_for_model(sheet, hints), _table_score(sheet))
        )
        if wanted:
            problem = f"{path}: no sheet {wanted!r} among {listed(names)};"
            raise refusal(problem, path, sheet=best.name)
    return best, [name for name in names if name != best.name]


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    with suppress(MergedCellsNotSupported):  # in .ods
        return book.get_sheet_by_name(name, load_merged_cells=True)
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _is_for_model(sheet: CalamineSheet, hints: Hints) -> bool:
    """Say whether the sheet has the header that a model needs.

    This counts before size, since any sheet of notes would outweigh a few new rows.
    """
    if not hints.trained or not sheet.height:
        return False
    rows = ([_text(cell, ".") for cell in row] for row in sheet.to_python(nrows=SAMPLE))
    return any(map(hints.trained.is_header, rows))


def _table_score(sheet: CalamineSheet) -> float:
    """Estimate how many values the sheet holds in rows of several cells.

    A short text counts as half a value, and a long note as none.
    """
    if not sheet.height:
        return -1
    head = sheet.to_python(nrows=SAMPLE)
    rows = ([cell for cell in row if cell != ""] for row in head)
    values = (cell for row in rows if len(row) > 1 for cell in row)
    worth = sum((len(cell) < LONG) / 2 if isinstance(cell, str) else 1 for cell in values)
    return worth * sheet.height / len(head)


def _records(sheet: CalamineSheet, markup: Markup, mark: str) -> Iterator[NumberedRow]:
    """Yield every row of the sheet as text. A cell merged down a column fills all its rows."""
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
    """Return the cell as a CSV file would hold it. A duration or a time is a number of seconds."""
    if isinstance(cell, float):
        return format_number(cell).replace(".", mark)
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


# --------------------------------------------------------------------------------------------------
# Scanning the XML
# --------------------------------------------------------------------------------------------------


def read_markup(path: Path, content: io.BytesIO) -> dict[str, Markup]:
    """Return the markup of each sheet, by its name. A sheet that would pass a limit is refused."""
    if not zipfile.is_zipfile(content):  # the old .xls, which has no XML
        return {}
    with zipfile.ZipFile(content) as archive:
        limits.check_bytes(path, sum(member.file_size for member in archive.infolist()))
        if "content.xml" in archive.namelist():
            return _opendocument_markup(path, archive.open("content.xml"))
        return _excel_markup(path, archive)


def _excel_markup(path: Path, archive: zipfile.ZipFile) -> dict[str, Markup]:
    """Return the markup of each sheet of an Excel workbook.

    Some programs name the archive's members in another letter case, or with backslashes.
    """
    members = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
    book = ElementTree.fromstring(archive.read(members["xl/workbook.xml"]))
    links = ElementTree.fromstring(archive.read(members["xl/_rels/workbook.xml.rels"]))
    parts = {link.get("Id"): link.get("Target", "").rpartition("/")[2].lower() for link in links}
    names = {
        parts.get(value): sheet.get("name", "")
        for sheet in book.iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }
    stale = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    strings = members.get("xl/sharedstrings.xml")
    lengths = _long_strings(archive.open(strings)) if strings else {}
    sheets = {}
    for member in filter(EXCEL_SHEET.fullmatch, members):
        name = names.get(member.rpartition("/")[2], member)
        sheets[name] = _excel_sheet_markup(path, archive.open(members[member]), lengths, stale)
    return sheets


def _long_strings(strings: IO[bytes]) -> dict[int, int]:
    """Return the size in bytes of each long shared string, by its number."""
    lengths: dict[int, int] = {}
    index, size = -1, 0
    for block in _blocks(strings):
        for i, piece in enumerate(EXCEL_STRING.split(block)):
            index, size = (index + 1, len(piece)) if i else (index, size + len(piece))
            if size > LONG_STRING and index >= 0:
                lengths[index] = size
    return lengths


def _excel_sheet_markup(
    path: Path, sheet: IO[bytes], lengths: dict[int, int], stale: bool
) -> Markup:
    """Return the markup of one Excel sheet, given the `lengths` of the long shared strings.

    A `stale` workbook asks to be recalculated. XlsxWriter's do, and save 0 for every formula.
    """
    rows = columns = text = 0
    unsaved = zero = None
    for block in _blocks(sheet):
        found = EXCEL_CELL.findall(block)
        rows = max([rows, *map(int, {row for _, row in found})])
        columns = max([columns, *map(_column_number, {letters for letters, _ in found})])
        if lengths:
            text += sum(lengths.get(int(index), 0) for index in EXCEL_SHARED.findall(block))
        limits.check_sheet(path, rows, columns, text)
        has_formulas = not unsaved and (b"<f" in block or b":f" in block)
        for cell, tag, value in EXCEL_FORMULA.findall(block) if has_formulas else ():
            if not (value or tag == b"is" or (tag and b't="str"' in cell)):  # "" is a saved text
                unsaved = unsaved or cell
            stale, zero = stale and value == b"0", zero or cell
    if first := unsaved or (zero if stale else None):
        return Markup(uncalculated=int(match[1]) if (match := EXCEL_ROW.search(first)) else 1)
    return Markup()


def _opendocument_markup(path: Path, content: IO[bytes]) -> dict[str, Markup]:
    """Return the markup of each sheet of an OpenDocument workbook.

    In this format one tag may stand for a million rows or cells, and all sheets are held at once.
    """
    sheets, sheet = {}, Markup()
    top = rows = height = columns = column = text = copies = 0
    for block in _blocks(content):
        rest, *pieces = OPEN_TAG.split(block)
        text += copies * len(rest)
        for tag, attributes, inside in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            attributes, copies = attributes or b"", 0
            numbered = b"number-" in attributes  # Few cells are repeated or merged.
            count = int(match[1]) if numbered and (match := OPEN_REPEATS.search(attributes)) else 1
            if tag == b"table":
                limits.check_sheet(path, height, columns, text)
                name = match[1] if (match := OPEN_NAME.search(attributes)) else b""
                sheets[html.unescape(name.decode(errors="replace"))] = sheet = Markup()
                rows = height = columns = 0
            elif tag == b"table-row":
                top, rows, column = rows, rows + count, 0
            else:
                if numbered and b"-spanned" in attributes:
                    sheet.merged.append(_merged_range(attributes, top, column))
                column += count
                if b"value-type" in attributes:
                    height, copies = rows, count * (rows - top)
                    if column > columns:
                        columns = column
                    if copies > 1 and (size := len(attributes) + len(inside)) > LONG_STRING:
                        text += copies * size
                elif b"table:formula" in attributes and b"<text:p" not in inside:
                    sheet.uncalculated = sheet.uncalculated or top + 1
        limits.check_sheet(path, height, columns, text)
    return sheets


def _merged_range(attributes: bytes, row: int, column: int) -> tuple[Corner, Corner]:
    """Return the first and the last cell of the range that starts at an OpenDocument cell."""
    more = {axis: max(int(span) - 1, 0) for axis, span in OPEN_SPANS.findall(attributes)}
    return (row, column), (row + more.get(b"rows", 0), column + more.get(b"columns", 0))


def _blocks(xml: IO[bytes]) -> Iterator[bytes]:
    """Yield the XML in blocks that end after a row if they hold one, and otherwise between tags."""
    with xml:
        rest = b""
        while more := xml.read(1 << 20):
            block = rest + more
            end = block.rfind(b"row>") + 4 if b"row>" in block else block.rfind(b">") + 1
            yield block[: end or None]
            rest = block[end:] if end else b""
        yield rest


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**i for i, letter in enumerate(reversed(letters)))
