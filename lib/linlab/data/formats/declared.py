"""Read the CS 760 and C4.5 formats: declarations in a `.names` file, and examples in `.data`.

`read_names` parses the declarations in either form. `read_declared` then reads the examples, whose
values come in the declared order.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from linlab.data.dataset import Attribute, Declarations
from linlab.data.files import limits
from linlab.data.files.opening import lines_of, read_text, tidy
from linlab.data.formats.cells import Cells
from linlab.data.table import Table, column_names
from linlab.errors import LinlabError, suggestion
from linlab.wording import counted

CS760, C45 = "CS 760", "C4.5"
CS760_TYPES = ("discrete", "continuous", "output")
C45_ENTRY = re.compile(
    r"[^:]+: ?((contin\w*|ignore|label|discrete \d+) ?|[^,]{1,60}(,[^,]*)+)", re.I
)

# An escaped character waits in a private area of Unicode while its line is taken apart.
SPECIAL = ",:|.\\?"
HIDE = {character: chr(0xF0000 + ord(character)) for character in SPECIAL}
REVEAL = str.maketrans({hidden: character for character, hidden in HIDE.items()})

Lines = Iterator[tuple[int, list[str]]]


# --------------------------------------------------------------------------------------------------
# Declarations, and the syntax of a line
# --------------------------------------------------------------------------------------------------


def read_names(path: Path) -> Declarations | None:
    """Return the declarations in a `.names` file, or None if it holds only prose."""
    lines = [tidy(line) for line in lines_of(read_text(path))]
    if not any(lines):
        raise LinlabError(f"{path}: the file is empty")
    if _is_cs760(lines):
        form, found = CS760, list(_parse_cs760(path, lines))
    elif _is_c45(lines):
        form, found = C45, _parse_c45(path, lines)
    else:
        return None

    seen = set()
    for line, attribute in found:
        if attribute.name in seen:
            raise LinlabError(f"{path}, line {line}: {attribute.name} is declared twice; rename it")
        seen.add(attribute.name)
    outputs = [line for line, attribute in found if attribute.kind == "output"]
    if len(outputs) != 1:
        place = f"{path}, line {outputs[1]}" if outputs else path
        raise LinlabError(f"{place}: {len(outputs)} features of type output; declare exactly one")
    return Declarations(form, tuple(attribute for _, attribute in found))


def cs760_cells(line: str) -> list[str]:
    """Split a CS 760 line at commas and spaces, without its `//` comment."""
    return line.partition("//")[0].replace(",", " ").split()


def c45_cells(line: str) -> list[str]:
    """Split a C4.5 line at unescaped commas, without its `|` comment or final period."""
    cells = _c45_line(line).removesuffix(".").rstrip(", ").split(",")
    if "\\" in line:
        return [cell.translate(REVEAL) for cell in cells]
    return cells if cells != [""] else []


def _c45_line(line: str) -> str:
    """Return the line without its comment, and with escaped characters hidden."""
    if "\\" in line:
        line = re.sub(r"\\(.)", lambda match: HIDE.get(match[1], match[1]), line)
    return line.partition("|")[0].strip()


def _is_cs760(lines: list[str]) -> bool:
    """Say whether at least half the lines have a type as their second word, and no C4.5 syntax."""
    rows = [(line, cells) for line in lines if (cells := cs760_cells(line))]
    typed = sum(
        cells[1].lower() in CS760_TYPES and ":" not in cells[0]
        for line, cells in rows
        if cells[1:] and not re.match(r"[^/]*(: |\|)", line)
    )
    return 0 < len(rows) <= 2 * typed


def _is_c45(lines: list[str]) -> bool:
    """Say whether most entries after the classes, and at least one, declare a C4.5 feature."""
    entries = [entry for _, entry in _c45_entries(lines)]
    features = sum(bool(C45_ENTRY.fullmatch(entry)) for entry in entries)
    return features > 0 and 3 * features >= 2 * (len(entries) - 1)


def _parse_cs760(path: Path, lines: list[str]) -> Iterator[tuple[int, Attribute]]:
    """Yield the line number and the attribute of each `name type values` line.

    A continuous feature's range is not enforced.
    """
    for line, cells in enumerate(map(cs760_cells, lines), 1):
        if not cells:
            continue
        name, kind, *values = cells if cells[1:] else [*cells, ""]
        kind = kind.lower()
        if kind not in CS760_TYPES:
            raise LinlabError(
                f"{path}, line {line}: {name} has the unknown type {kind!r}; "
                + suggestion(kind, CS760_TYPES)
            )
        if kind != "continuous" and not values:
            raise LinlabError(f"{path}, line {line}: {name} has no values; list them after {kind}")
        values = [] if kind == "continuous" else values
        yield line, Attribute(name, kind, tuple(dict.fromkeys(values)))


def _parse_c45(path: Path, lines: list[str]) -> list[tuple[int, Attribute]]:
    """Return the line number and the attribute of each C4.5 entry, in the order of the data.

    The file lists the classes, then `name: values` for each feature. In the data, the class is
    last.
    """
    entries = list(_c45_entries(lines))
    found = []
    for i, (line, entry) in enumerate(entries):
        name, colon, rest = entry.rpartition(":") if i == 0 else entry.partition(":")
        values = tuple(dict.fromkeys(filter(None, map(_restore_escaped, rest.split(",")))))
        if not values or (len(values) < 2 or colon if i == 0 else not name.strip()):
            wanted = "`name: continuous.` or `name: a, b.`" if i else "the classes, as `yes, no.`"
            raise LinlabError(f"{path}, line {line}: expected {wanted}")
        kind = rest.strip().lower()
        if i == 0:
            attribute = Attribute("class", "output", values)
        elif kind in ("continuous", "ignore", "label"):
            attribute = Attribute(_restore_escaped(name), kind.replace("label", "ignore"))
        else:
            listing = not re.fullmatch(r"discrete +\d+", kind)
            attribute = Attribute(_restore_escaped(name), "discrete", values if listing else ())
        found.append((line, attribute))
    (line, output), *features = found
    if any(attribute.name == output.name for _, attribute in features):
        output = Attribute("(class)", "output", output.values)
    return [*features, (line, output)]


def _c45_entries(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Yield each entry's first line number and its text.

    An entry ends at a period, or with a line that leaves no list open.
    """
    start, entry = 0, ""
    for line, text in enumerate(map(_c45_line, lines), 1):
        for part in filter(None, re.split(r"\.\s+(?=[^:,]+:)", text)):
            if (entry.endswith((",", ":")) and ":" not in part) or part.startswith((",", ".")):
                entry += part
                continue
            if entry:
                yield start, entry.removesuffix(".")
            start, entry = line, part
    if entry:
        yield start, entry.removesuffix(".")


def _restore_escaped(text: str) -> str:
    return text.strip().translate(REVEAL)


# --------------------------------------------------------------------------------------------------
# Examples
# --------------------------------------------------------------------------------------------------


def read_declared(path: Path, declarations: Declarations, need_labels: bool) -> Table:
    """Return the table in a `.data` file, whose columns the declarations describe.

    Unless `need_labels` is set, the rows may lack the label.
    """
    text = read_text(path)
    cells_of = c45_cells if declarations.form == C45 else cs760_cells

    def lines() -> Lines:
        numbered = enumerate(map(cells_of, lines_of(text)), 1)
        return ((line, cells) for line, cells in numbered if cells)

    def line_of(row: int, column: int) -> int:
        each = (line for line, cells in lines() for _ in cells)
        return next(islice(each, row * len(attributes) + column, None))

    first = [cells for _, cells in islice(lines(), 200)]
    if not first:
        raise LinlabError(f"{path}: the file is empty, or holds only comments")
    usual, count = Counter(map(len, first)).most_common(1)[0]
    attributes = _attributes_present(declarations.attributes, first, usual, need_labels)
    width = len(attributes)
    if usual == width:
        limits.check_size(path, text.count("\n"), width - limits.SPARE)

    by_line = usual == width and 2 * count >= len(first)
    gathered = Cells(path, [attribute.kind != "continuous" for attribute in attributes])
    gathered.add_rows(_examples(path, lines, attributes, declarations.form != C45, by_line))
    names = column_names([attribute.name for attribute in attributes])
    remarks = (f"{declarations.form} format",)
    present = Declarations(declarations.form, attributes)
    return Table(path, names, *gathered.finish(), line_of, remarks, declarations=present)


def _attributes_present(
    declared: tuple[Attribute, ...], first: list[list[str]], usual: int, need_labels: bool
) -> tuple[Attribute, ...]:
    """Return the attributes that the rows hold, given the `first` rows and their `usual` length.

    An identifier may come before the declared values, or the label may be absent.
    """
    declared = tuple(attribute for attribute in declared if attribute.kind != "identifier")
    if usual == len(declared) + 1 and len({cells[0] for cells in first}) == len(first):
        return (Attribute("(name)", "identifier"), *declared)
    if usual == len(declared) - 1 and not need_labels:
        return tuple(attribute for attribute in declared if attribute.kind != "output")
    return declared


def _examples(
    path: Path,
    lines: Callable[[], Lines],
    attributes: tuple[Attribute, ...],
    stream: bool,
    by_line: bool,
) -> Iterator[list[str]]:
    """Yield the cells of every line, and refuse an example with too few or too many values.

    In a `stream`, an example need not end where a line does.
    """
    width = len(attributes)

    fault = partial(wrong_length_error, path, attributes)
    total = line = 0
    for line, cells in lines():
        if len(cells) != width and not stream:
            raise fault(line, len(cells))
        total += len(cells)
        yield cells
    if total % width:  # where examples mostly keep to one line, blame the first that does not
        odd = (fault(at, len(cells)) for at, cells in lines() if len(cells) % width)
        raise next(odd) if by_line else fault(line, total % width)


def wrong_length_error(
    path: Path, attributes: tuple[Attribute, ...], line: int, count: int
) -> LinlabError:
    """Return the error for an example with `count` values, which is not the declared number."""
    width = len(attributes)
    lack = f"none for {attributes[count].name}" if count < width else "some to spare"
    return LinlabError(
        f"{path}, line {line}: the example has {counted(count, 'value')} where {width} are "
        f"declared, so {lack}; mend the line, with commas between values and ? for an unknown one"
    )
