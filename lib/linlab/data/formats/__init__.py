"""Read a file's bytes into a `Table` of cells, with any roles that the file declares.

`open_tables` chooses the reader for a file: `delimited`, `workbook`, `arff`, `libsvm`, `typed` or
`declared`, with `labels_file` for labels in a separate file. `frame` reads a DataFrame. The readers
share `layout` and `training_file` to find a header, and `cells` and `codes` to parse the cells.
"""

import io
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from linlab.data.dataset import Declarations
from linlab.data.files import discovery, endings
from linlab.data.files.opening import next_line, open_bytes, read_text
from linlab.data.formats.arff import is_arff, read_arff
from linlab.data.formats.codes import keeping_codes
from linlab.data.formats.declared import C45, CS760, read_declared, read_names
from linlab.data.formats.delimited import read_delimited
from linlab.data.formats.labels_file import paired
from linlab.data.formats.layout import COMMENT, SAMPLE, Hints
from linlab.data.formats.libsvm import is_libsvm, read_libsvm
from linlab.data.formats.typed import read_typed
from linlab.data.table import Table
from linlab.errors import LinlabError


def open_tables(
    path: Path,
    hints: Hints,
    names: Path | None = None,
    remembered: Declarations | None = None,
    need_labels: bool = True,
) -> tuple[Table, Table | None]:
    """Return a file's table, and the table of its labels file or None.

    `names` is the `.names` file, if it is not the one beside the data. `remembered` holds a model's
    declarations, which stand in for an absent `.names` file. Unless `need_labels` is set, the rows
    may lack a label that is declared.
    """
    if not path.exists():
        raise LinlabError(f"{path}: no such file")
    if path.is_dir():
        raise LinlabError(f"{path}: this is a folder; name one data file in it")
    if discovery.suffix_of(path) in endings.FOREIGN:
        raise LinlabError(f"{path}: linlab does not read this format; unpack it, or save it as CSV")
    path = discovery.data_file(path)

    beside = names or discovery.names_file(path)
    declarations = read_names(beside) if beside else None
    if names and not declarations:
        raise LinlabError(f"{names}: this declares no features, in CS 760 or in C4.5 form")
    if remembered and remembered.form in (CS760, C45):
        declared = discovery.suffix_of(path) in endings.DECLARED
        declarations = declarations or (remembered if declared else None)
    if declarations:
        return read_declared(path, declarations, need_labels), None

    table = read_one_table(path, hints)
    if beside:
        table = replace(table, remarks=(*table.remarks, f"passed over {beside.name}, as prose"))
    labels = discovery.labels_file(path)
    return paired(table, read_one_table(labels, Hints(spaces=False))) if labels else (table, None)


def read_one_table(path: Path, hints: Hints) -> Table:
    """Return the table in one file, without looking for companion files."""
    suffix = discovery.format_of(path)
    if suffix in endings.WORKBOOKS:
        from linlab.data.formats.workbook import read_workbook

        table = read_workbook(path, hints)
    elif suffix in (*endings.TYPED, *endings.JSON_LINES):
        table = read_typed(path, suffix, hints)
    else:
        table = _read_text(path, hints)
    if not len(table):
        raise LinlabError(f"{path}: there is a header but no rows below it")
    return table


def _read_text(path: Path, hints: Hints) -> Table:
    """Return the table in a text file.

    A UTF-8 file is streamed, and never held whole. A pipe is read whole, as it allows no second
    try.
    """

    def streamed(codes: Collection[int]) -> Table:
        with open_bytes(path) as stream:
            return _read_lines(path, stream, hints, codes)

    if path.is_file():
        with suppress(UnicodeDecodeError):
            return keeping_codes(streamed, hints)
    content = read_text(path).encode()
    return keeping_codes(lambda codes: _read_lines(path, io.BytesIO(content), hints, codes), hints)


def _read_lines(path: Path, stream: BinaryIO, hints: Hints, codes: Collection[int]) -> Table:
    """Recognise the format from the first lines, and read the stream in that format.

    It looks at 200 lines that are neither blank nor comments, or at as few as three long ones.
    """
    with io.TextIOWrapper(stream, "utf-8-sig") as file:
        lines = iter(partial(next_line, path, file), "")
        head, count, size = [], 0, 0
        for line in lines:
            head.append(line)
            if len(head) >= (hints.header or 0) and line.strip() and not COMMENT.match(line):
                count, size = count + 1, size + len(line)
            if count == SAMPLE or (count > 2 and size > 60_000) or len(head) > 100_000:
                break
        if discovery.format_of(path) == ".arff" or is_arff(head):
            return read_arff(path, chain(head, lines), not hints.trained)
        if is_libsvm(head, hints.trained):
            return read_libsvm(path, chain(head, lines), hints.expected)
        return read_delimited(path, head, file, hints, codes)
