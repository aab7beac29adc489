"""Measure a workbook before it is opened. A sheet is held as a full rectangle, however sparse."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from linlab.data import limits
from linlab.errors import LinlabError

EXCEL_SHEET = re.compile(r"xl/worksheets/[^/]+")
EXCEL_CELL = re.compile(rb'<(?:\w+:)?c\b[^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')
OPEN_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(\s[^<>]*)?/?>")
OPEN_REPEATS = re.compile(rb'number-(?:rows|columns)-repeated="(\d{1,12})"')


def check_extent(path: Path, content: io.BytesIO) -> None:
    if not zipfile.is_zipfile(content):  # the old .xls, which is small by design
        return
    with zipfile.ZipFile(content) as archive:
        limits.check_bytes(path, sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if name == "content.xml" or EXCEL_SHEET.fullmatch(name):
                measure = _open_document if name == "content.xml" else _excel
                for rows, columns in measure(archive.open(name)):
                    if rows * columns > limits.MAX_SHEET:
                        raise LinlabError(
                            f"{path}: a sheet spans {rows:,} rows and {columns:,} columns or more, "
                            f"past the limit of {limits.MAX_SHEET:,} cells; save the table as CSV"
                        )


def _excel(sheet: IO[bytes]) -> Iterator[tuple[int, int]]:
    """The far corner of the cells with content, block by block."""
    rows = columns = 0
    for block in _blocks(sheet):
        found = EXCEL_CELL.findall(block)
        rows = max([rows, *map(int, {row for _, row in found})])
        columns = max([columns, *map(_column_number, {letters for letters, _ in found})])
        yield rows, columns


def _open_document(content: IO[bytes]) -> Iterator[tuple[int, int]]:
    """Likewise, for a format in which one tag may stand for a million rows or cells."""
    rows = columns = column = 0
    for block in _blocks(content):
        for tag, attributes in OPEN_TAG.findall(block):
            count = int(match[1]) if (match := OPEN_REPEATS.search(attributes)) else 1
            if tag == b"table":
                rows = columns = 0
            elif tag == b"table-row":
                rows, column = rows + count, 0
            else:
                column += count
                if b"value-type" in attributes:
                    columns = max(columns, column)
                    yield rows, columns


def _blocks(xml: IO[bytes]) -> Iterator[bytes]:
    """Pieces that end between tags."""
    with xml:
        rest = b""
        while block := xml.read(1 << 20):
            whole, _, rest = (rest[-10_000:] + block).rpartition(b">")
            yield whole + b">"


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**i for i, letter in enumerate(reversed(letters)))
