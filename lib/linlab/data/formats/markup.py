"""Read from a workbook's XML what calamine does not tell, before calamine opens it.

That is the memory that a sheet will take, any formula that has no saved value, and the merged
cells of OpenDocument. calamine holds a sheet as a full rectangle, however sparse it is, and gives
each cell its own copy of a text that the file stores once.
"""

import html
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

from linlab.data import limits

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
LONG = 200  # The copies of a text of up to so many bytes are left to the limit on cells.

Corner = tuple[int, int]  # a row and a column, counted from 0


@dataclass
class Markup:
    """What the XML says of one sheet."""

    merged: list[tuple[Corner, Corner]] = field(default_factory=list)  # only in OpenDocument
    uncalculated: int | None = None  # the first row, from 1, with a formula but no saved value


def read_markup(path: Path, content: io.BytesIO) -> dict[str, Markup]:
    """The markup of each sheet, by its name. A sheet that would pass a limit is refused."""
    if not zipfile.is_zipfile(content):  # the old .xls, which has no XML
        return {}
    with zipfile.ZipFile(content) as archive:
        limits.check_bytes(path, sum(member.file_size for member in archive.infolist()))
        if "content.xml" in archive.namelist():
            return _open_document(path, archive.open("content.xml"))
        return _excel(path, archive)


def _excel(path: Path, archive: zipfile.ZipFile) -> dict[str, Markup]:
    """Some programs name the archive's members in another letter case, or with backslashes."""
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
        sheets[name] = _excel_sheet(path, archive.open(members[member]), lengths, stale)
    return sheets


def _long_strings(strings: IO[bytes]) -> dict[int, int]:
    """The size in bytes of each long shared string, by its number."""
    lengths: dict[int, int] = {}
    index, size = -1, 0
    for block in _blocks(strings):
        for i, piece in enumerate(EXCEL_STRING.split(block)):
            index, size = (index + 1, len(piece)) if i else (index, size + len(piece))
            if size > LONG and index >= 0:
                lengths[index] = size
    return lengths


def _excel_sheet(path: Path, sheet: IO[bytes], lengths: dict[int, int], stale: bool) -> Markup:
    """A `stale` workbook asks to be recalculated. XlsxWriter's do, with 0 for every formula."""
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


def _open_document(path: Path, content: IO[bytes]) -> dict[str, Markup]:
    """In this format one tag may stand for a million rows or cells. All sheets are held at once."""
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
                    if copies > 1 and (size := len(attributes) + len(inside)) > LONG:
                        text += copies * size
                elif b"table:formula" in attributes and b"<text:p" not in inside:
                    sheet.uncalculated = sheet.uncalculated or top + 1
        limits.check_sheet(path, height, columns, text)
    return sheets


def _merged_range(attributes: bytes, row: int, column: int) -> tuple[Corner, Corner]:
    """The first and the last cell of the range that starts at an OpenDocument cell."""
    more = {axis: max(int(span) - 1, 0) for axis, span in OPEN_SPANS.findall(attributes)}
    return (row, column), (row + more.get(b"rows", 0), column + more.get(b"columns", 0))


def _blocks(xml: IO[bytes]) -> Iterator[bytes]:
    """Pieces that end with a row where they hold one, and else between tags."""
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
