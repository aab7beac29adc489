"""Where a table starts, and whether its first row is a header."""

from collections.abc import Collection, Sequence

from linlab.data.headings import LABELS, POSSIBLE_LABELS
from linlab.data.notation import is_number, number
from linlab.data.text import folded, is_missing, tidy

Row = list[str]


def find_header(rows: list[Row], width: int, expected: Collection[str]) -> tuple[int, Row | None]:
    """The row at which the table starts, below any title, and that row if it is a header."""
    known = {folded(name) for name in (*expected, *LABELS, *POSSIBLE_LABELS, "id")}
    numeric = _numeric_columns([row for row in rows if len(row) >= width], width)
    untitled = next((i for i, row in enumerate(rows) if not _is_title(row, width)), 0)
    for top in _broadest_above_data(rows, width, numeric), untitled:
        below = [row for row in rows[top + 1 :] if len(row) >= width]
        header = _fitted(rows[top], below, width)
        if header and _is_header(header, below, numeric, known):
            return top, header
    return untitled, None


def column_names(header: Sequence[str]) -> tuple[str, ...]:
    """A different name for every column; `x3` for the third if it has none."""
    names: dict[str, None] = {}
    for j, cell in enumerate(header, 1):
        name = cell or f"x{j}"
        while name in names:
            name = f"{name}.{j}"
        names[name] = None
    return tuple(names)


def _is_word(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell.strip())


def _is_title(row: Row, width: int) -> bool:
    return row[0].startswith(("# ", "sep=")) or (len(row) == 1 < width and _is_word(row[0]))


def _numeric_columns(rows: list[Row], width: int) -> list[int]:
    """Those of the first and last few columns that hold mostly numbers in the lowest rows."""
    low = rows[len(rows) // 2 :][-9:]
    return [
        j
        for j in range(width)
        if (j < 12 or j >= width - 4)
        and sum(is_number(row[j]) for row in low) > sum(_is_word(row[j]) for row in low)
    ]


def _broadest_above_data(rows: list[Row], width: int, numeric: list[int]) -> int:
    """The likeliest header. Its first cell does not count, as row names often have no heading."""
    breadths = []
    for row in rows:
        if len(row) >= width and 2 * sum(is_number(row[j]) for j in numeric) > len(numeric):
            break
        breadths.append(sum(bool(cell.strip()) for cell in row[1:width]))
        if not numeric and 2 * breadths[-1] >= width - 1:
            break
    return breadths.index(max(breadths)) if breadths else 0


def _fitted(row: Row, below: list[Row], width: int) -> Row | None:
    """The row with one cell for each column, if it can be read so."""
    cells = [tidy(cell) for cell in row]
    if len(cells) == width + 1 and cells[0] == "#":  # from np.savetxt
        return cells[1:]
    if len(cells) == width - 1:  # from R, which gives row names no heading
        first = [other[0] for other in below]
        measured = any("." in cell and is_number(cell) for cell in first)
        return None if measured or len(set(first)) < len(first) else ["", *cells]
    return cells[:width] if len(cells) >= width and not any(cells[width:]) else None


def _is_header(top: Row, below: list[Row], numeric: list[int], known: set[str]) -> bool:
    """It is if it has a known name, or words above numbers, or words that never come again."""

    def stands_out(j: int) -> bool:
        return _is_word(top[j]) and all(folded(row[j].strip()) != folded(top[j]) for row in below)

    counting = top[1:] if top[0] == "" else top
    if len(counting) > 2 and counting == [str(j) for j in range(len(counting))]:  # from pandas
        return True
    # A lone letter, such as y, is as likely to be a value as a name.
    if any(len(name) > 1 and folded(name) in known and stands_out(j) for j, name in enumerate(top)):
        return True
    scale = [value for cell in top[:-1] if (value := number(cell)) is not None]
    if len(scale) > 2 and scale == sorted(set(scale)) and below and stands_out(len(top) - 1):
        return len({row[len(top) - 1] for row in below}) < len(below)  # years, then the label
    if numeric:
        words = sum(_is_word(top[j]) for j in numeric)
        return 2 * words > len(numeric) or (words > 0 and not any(map(is_number, top)))
    return bool(below) and 2 * sum(map(stands_out, range(len(top)))) > len(top)
