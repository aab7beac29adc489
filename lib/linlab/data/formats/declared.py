"""Read a `.data` file, in the order of its declarations."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from linlab.data import limits
from linlab.data.cells import Cells
from linlab.data.dataset import Attribute, Declarations
from linlab.data.formats.header import column_names
from linlab.data.formats.names import C45, c45_cells, cs760_cells
from linlab.data.table import Table
from linlab.data.text import lines_of, read_text
from linlab.errors import LinlabError
from linlab.wording import counted

Lines = Iterator[tuple[int, list[str]]]


def read_declared(path: Path, declarations: Declarations, need_labels: bool) -> Table:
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
    attributes = _present(declarations.attributes, first, usual, need_labels)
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


def _present(
    declared: tuple[Attribute, ...], first: list[list[str]], usual: int, need_labels: bool
) -> tuple[Attribute, ...]:
    """What the rows hold: maybe an identifier before the declared values, or maybe no label."""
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
    """The cells of every line. In a `stream`, an example need not end where a line does."""
    width = len(attributes)

    fault = partial(uneven, path, attributes)
    total = line = 0
    for line, cells in lines():
        if len(cells) != width and not stream:
            raise fault(line, len(cells))
        total += len(cells)
        yield cells
    if total % width:  # where examples mostly keep to one line, blame the first that does not
        odd = (fault(at, len(cells)) for at, cells in lines() if len(cells) % width)
        raise next(odd) if by_line else fault(line, total % width)


def uneven(path: Path, attributes: tuple[Attribute, ...], line: int, count: int) -> LinlabError:
    width = len(attributes)
    lack = f"none for {attributes[count].name}" if count < width else "some to spare"
    return LinlabError(
        f"{path}, line {line}: the example has {counted(count, 'value')} where {width} are "
        f"declared, so {lack}; mend the line, with commas between values and ? for an unknown one"
    )
