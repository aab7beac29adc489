"""Read Weka's ARFF: declarations, then rows that list every value or only those other than 0."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from linlab.data import limits
from linlab.data.cells import Cells
from linlab.data.dataset import Attribute, Declarations
from linlab.data.formats.declared import uneven
from linlab.data.formats.header import column_names
from linlab.data.table import Table
from linlab.data.text import tidy
from linlab.errors import LinlabError

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(\{{.*\}}|\w+).*", re.I)
VALUE = re.compile(rf"\s*((?:\d+\s+)?(?:{QUOTED})(?=\s*(?:[,\t%]|$))|[^,\t]*)\s*?(,|\t|%.*|$)")
WEIGHT = re.compile(r",\s*\{[\d.eE+-]+\}$")
NUMERIC = ("numeric", "real", "integer")

Lines = Iterator[tuple[int, str]]


def is_arff(head: list[str]) -> bool:
    return any(line.lstrip()[:10].lower().startswith(("@relation", "@attribute")) for line in head)


def read_arff(path: Path, text: Iterable[str]) -> Table:
    numbered = enumerate(map(str.strip, text), 1)
    lines = ((at, line) for at, line in numbered if line and not line.startswith("%"))
    declared = list(_declarations(path, lines))
    if not declared:
        raise LinlabError(f"{path}: no @attribute line stands above the data")
    attributes = tuple(attribute for attribute, _ in declared)
    limits.check_size(path, 0, len(attributes) - limits.SPARE)
    found: list[int] = []
    cells = Cells(path, [kind not in NUMERIC for _, kind in declared])
    cells.add_rows(_rows(path, lines, attributes, found))
    return Table(
        path,
        column_names([attribute.name for attribute in attributes]),
        *cells.finish(),
        lambda row, _: found[row],
        ("ARFF format",),
        declarations=Declarations("ARFF", attributes),
    )


def _declarations(path: Path, lines: Lines) -> Iterator[tuple[Attribute, str]]:
    """Each attribute and its type. `numeric` leaves the role open, as row numbers are that too."""
    for at, line in lines:
        if line.lower().startswith("@data"):
            return
        if line.lower().startswith(("@relation", "@input", "@output")):  # the last two are KEEL's
            continue
        match = ATTRIBUTE.fullmatch(line)
        name, kind = (tidy(_unquoted(match[1])), match[2]) if match else ("", "")
        if kind.startswith("{"):
            values = filter(None, (tidy(_unquoted(value)) for value in _values(kind[1:-1])))
            yield Attribute(name, "discrete", tuple(dict.fromkeys(values))), "nominal"
        elif kind.lower() in (*NUMERIC, "string", "date"):
            yield Attribute(name, "undeclared"), kind.lower()
        else:
            raise LinlabError(
                f"{path}, line {at}: expected @data, or @attribute with a name and then numeric, "
                "string, date or {a, b}"
            )


def _rows(
    path: Path, lines: Lines, attributes: tuple[Attribute, ...], found: list[int]
) -> Iterator[list[str]]:
    zeros = [attribute.values[0] if attribute.values else "0" for attribute in attributes]
    for at, line in lines:
        found.append(at)
        line = WEIGHT.sub("", line) if line.endswith("}") else line
        if line.startswith("{"):
            row = zeros.copy()
            for entry in filter(None, _values(line[1:].removesuffix("}"))):
                index, _, value = entry.strip().partition(" ")
                if not index.isdecimal() or int(index) >= len(row):
                    raise LinlabError(f"{path}, line {at}: {index[:20]!r} is no attribute's number")
                row[int(index)] = _unquoted(value)
        elif re.search("['\"%\t]", line):
            row = list(map(_unquoted, _values(line)))
        else:
            row = line.split(",")
        if len(row) == len(zeros) + 1 and not row[-1]:
            row.pop()
        if len(row) != len(zeros):
            raise uneven(path, attributes, at, len(row))
        yield row


def _values(text: str) -> Iterator[str]:
    """The values in a list, still quoted. A comment may follow the last."""
    for match in VALUE.finditer(text):
        value, end = match.groups()
        last = end not in (",", "\t")
        if not value.endswith(("'", '"')) and (comment := re.search(r"\s%", value)):
            value, last = value[: comment.start()], True
        yield value
        if last:
            return


def _unquoted(value: str) -> str:
    value = value.strip()
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if re.fullmatch(QUOTED, value) else value
