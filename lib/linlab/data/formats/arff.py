"""Read Weka's ARFF: declarations, then rows that list every value or only those other than 0.

As in Weka, commas, spaces and tabs all separate, and `%` starts a comment anywhere outside quotes.
Beyond Weka, a value between commas may be empty, or hold spaces without being quoted.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from linlab.data.dataset import Attribute, Declarations
from linlab.data.files import limits
from linlab.data.files.opening import tidy
from linlab.data.formats.cells import Cells
from linlab.data.formats.declared import wrong_length_error
from linlab.data.notation import format_number, number
from linlab.data.table import Table, column_names
from linlab.errors import LinlabError

QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
TOKEN = re.compile(rf"{QUOTED.pattern}|[{{}},]|%.*|[^\s{{}},%]+")
SPECIAL = re.compile(r"""['"%{]""")  # A line with none of these is simply split at its commas.
ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
NUMERIC = re.compile(r"(numeric|real|integer)\b.*", re.I)  # KEEL adds a range, as in real[0,1].
ISO = "yyyy-MM-dd"
DATE_FIELD = re.compile(r"'[^']*'|([A-Za-z])\1*|%")
DIRECTIVES = {  # Java's date fields for `strptime`, by their whole spelling or else by their letter
    **{"yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j"},
    **{"EEEE": "%A", "E": "%a", "H": "%H", "h": "%I", "a": "%p", "m": "%M", "s": "%S", "S": "%f"},
    **{"z": "%Z", "Z": "%z", "X": "%z", "%": "%%", "''": "'"},
}

Lines = Iterator[tuple[int, str]]


class Declared(NamedTuple):
    """An attribute, and how its cells are to be read."""

    attribute: Attribute
    numeric: bool = False
    omitted: str = "0"  # the value in a sparse row that does not list the attribute
    date_format: str = ""  # Java's pattern for its dates, unless they are in ISO form already


def is_arff(head: list[str]) -> bool:
    """Say whether a file's first lines include an ARFF declaration."""
    return any(line.lstrip()[:10].lower().startswith(("@relation", "@attribute")) for line in head)


def read_arff(path: Path, text: Iterable[str], training: bool) -> Table:
    """Return the table in the lines of an ARFF file.

    For `training`, all rows must have the same weight. Weights have no bearing on a prediction.
    """
    numbered = enumerate(map(str.strip, text), 1)
    lines = ((at, line) for at, line in numbered if line and not line.startswith("%"))
    declared = list(_declarations(path, lines))
    if not declared:
        raise LinlabError(f"{path}: no @attribute line stands above the data")
    attributes = tuple(one.attribute for one in declared)
    limits.check_size(path, 0, len(attributes) - limits.SPARE)
    linenos: list[int] = []
    cells = Cells(path, [not one.numeric for one in declared])
    cells.add_rows(_rows(path, lines, declared, linenos, training))
    return Table(
        path,
        column_names([attribute.name for attribute in attributes]),
        *cells.finish(),
        lambda row, _: linenos[row],
        ("ARFF format",),
        declarations=Declarations("ARFF", attributes),
    )


def _declarations(path: Path, lines: Lines) -> Iterator[Declared]:
    """Yield each attribute that is declared above `@data`."""
    for at, line in lines:
        if line.lower().startswith("@data"):
            return
        if line.lower().startswith(("@relation", "@input", "@output")):  # the last two are KEEL's
            continue
        keyword, *rest = _tokens(line)
        if keyword.lower() != "@attribute" or len(rest) < 2 or not (one := _attribute(*rest)):
            raise LinlabError(
                f"{path}, line {at}: expected @data, or @attribute with a name and then numeric, "
                "string, date or {a, b}"
            )
        yield one


def _attribute(name: str, kind: str, *rest: str) -> Declared | None:
    """Return the attribute that the tokens after `@attribute` declare, or None if they are invalid.

    The type `numeric` leaves the column's role open, as row numbers are numeric too.
    """
    name = tidy(_unquoted(name))
    if kind == "{" and "}" in rest:
        listed = list(rest[: rest.index("}")])
        words = map(tidy, map(_unquoted, _between_commas(listed) if "," in listed else listed))
        values = tuple(dict.fromkeys(filter(None, words)))
        return Declared(Attribute(name, "discrete", values), omitted=values[0] if values else "0")
    if NUMERIC.fullmatch(kind):
        return Declared(Attribute(name, "undeclared"), numeric=True)
    if kind.lower() == "string":
        return Declared(Attribute(name, "string"))
    if kind.lower() == "date":
        pattern = " ".join(map(_unquoted, rest))
        own = "" if pattern.startswith(ISO) else pattern
        return Declared(Attribute(name, "undeclared"), omitted="1970-01-01", date_format=own)
    return None


def _rows(
    path: Path, lines: Lines, declared: list[Declared], linenos: list[int], training: bool
) -> Iterator[list[str]]:
    """Yield the cells of each row, and append its line number to `linenos`."""
    width, omitted = len(declared), [one.omitted for one in declared]
    dates = [(j, one) for j, one in enumerate(declared) if one.date_format]
    first_weight = None
    for at, line in lines:
        linenos.append(at)
        row, weight = line.split(","), 1.0
        if len(row) != width or not row[-1] or SPECIAL.search(line):
            tokens, weight = _split_weight(_tokens(line))
            sparse = tokens[0] == "{"
            row = _sparse_row(path, at, tokens, omitted) if sparse else _dense_row(tokens, width)
        elif "?" in line:
            row = ["" if cell.strip() == "?" else cell for cell in row]
        if len(row) != width:
            raise wrong_length_error(path, tuple(one.attribute for one in declared), at, len(row))
        if first_weight is None:
            first_weight = weight
        elif training and weight != first_weight:
            raise LinlabError(
                f"{path}, line {at}: this row has the weight {format_number(weight)} and line "
                f"{linenos[0]} has {format_number(first_weight)}, but linlab gives every row "
                "the same weight; remove the weights in braces, or draw a sample of the rows in "
                "proportion to them"
            )
        for j, one in dates:
            if row[j].strip() not in ("", one.omitted):
                row[j] = _iso_date(path, at, row[j].strip(), one)
        yield row


def _tokens(line: str) -> list[str]:
    """Return the line's values, still quoted, and its commas and braces, without any comment."""
    tokens = TOKEN.findall(line)
    return tokens[:-1] if tokens[-1].startswith("%") else tokens


def _split_weight(tokens: list[str]) -> tuple[list[str], float]:
    """Return a row's tokens without its weight, which stands last in braces, and that weight."""
    if len(tokens) > 3 and tokens[-3::2] == ["{", "}"]:
        weight = number(tokens[-2])
        if weight is not None:
            return tokens[: -4 if tokens[-4] == "," and len(tokens) > 4 else -3], weight
    return tokens, 1.0


def _dense_row(tokens: list[str], width: int) -> list[str]:
    """Return the cells of a row that lists every value.

    Spaces separate too, unless that gives the wrong number of values and the row has commas.
    """
    values = [token for token in tokens if token != ","]
    if len(values) != width and "," in tokens:
        values = _between_commas(tokens)
        if len(values) == width + 1 and not values[-1]:
            values.pop()
    return list(map(_cell, values))


def _sparse_row(path: Path, at: int, tokens: list[str], omitted: list[str]) -> list[str]:
    """Return the cells of a sparse row, which lists attributes' numbers and values in braces."""
    row, inner = omitted.copy(), tokens[1 : -1 if tokens[-1] == "}" else None]
    for is_comma, group in groupby(inner, ",".__eq__):
        if is_comma:
            continue
        entry = list(group)
        if len(entry) > 2 and (len(entry) % 2 or not all(map(str.isdecimal, entry[::2]))):
            entry = [entry[0], " ".join(entry[1:])]
        for index, value in zip(entry[::2], [*entry[1::2], ""], strict=False):
            if not index.isdecimal() or len(index) > 9 or int(index) >= len(row):
                raise LinlabError(f"{path}, line {at}: {index[:20]!r} is no attribute's number")
            row[int(index)] = _cell(value)
    return row


def _between_commas(tokens: list[str]) -> list[str]:
    values: list[list[str]] = [[]]
    for token in tokens:
        if token == ",":
            values.append([])
        else:
            values[-1].append(token)
    return list(map(" ".join, values))


def _cell(value: str) -> str:
    """Return a value's text. A bare `?` is unknown, and so empty; a quoted one may be a level."""
    return "" if value == "?" else _unquoted(value)


def _unquoted(value: str) -> str:
    if not (value.startswith(("'", '"')) and QUOTED.fullmatch(value)):
        return value
    return ESCAPE.sub(_unescaped, value[1:-1])


def _unescaped(match: re.Match[str]) -> str:
    """Return the character that a backslash and an octal number, letter or other sign stand for."""
    code = match[1]
    return chr(int(code, 8)) if code[0] in "01234567" else CONTROLS.get(code, code)


def _iso_date(path: Path, at: int, cell: str, declared: Declared) -> str:
    """Return the date in ISO form, which the rules for columns recognise, whatever its pattern."""
    try:
        date = datetime.strptime(cell, DATE_FIELD.sub(_directive, declared.date_format))
    except (ValueError, re.error):
        raise LinlabError(
            f"{path}, line {at}, column {declared.attribute.name}: {cell[:60]!r} cannot be read as "
            f"a date of the declared form {declared.date_format}; correct it, or declare and write "
            f"the dates as {ISO}"
        ) from None
    return date.isoformat().removesuffix("T00:00:00")


def _directive(match: re.Match[str]) -> str:
    """Translate one field of a Java date pattern for `strptime`."""
    field = match[0]
    return DIRECTIVES.get(field) or DIRECTIVES.get(field[0]) or field.strip("'")
