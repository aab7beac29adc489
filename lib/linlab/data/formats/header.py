"""Where a table starts, and whether its first row is a header."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from linlab.data.headings import IDENTIFIER, LABELS, POSSIBLE_LABELS
from linlab.data.notation import is_number, is_word, number
from linlab.data.text import folded, tidy

Row = list[str]
COMMENT = re.compile(r"(#+|%|//)(\s|$)|sep=")


def find_header(rows: list[Row], width: int, expected: Collection[str]) -> tuple[int, Row | None]:
    """The row at which the table starts, below any title, and that row if it is a header."""
    known = {folded(name) for name in (*expected, *LABELS, *POSSIBLE_LABELS, "id")}
    numeric = _numeric_columns([row for row in rows if len(row) >= width], width)
    untitled = next((i for i, row in enumerate(rows) if not _is_title(row, width, numeric)), 0)
    start = next((i for i, row in enumerate(rows) if not COMMENT.match(row[0])), 0)
    broadest = start + _broadest_above_data(rows[start:], width, numeric)
    # np.savetxt writes its header as the last line of comment.
    for top in dict.fromkeys([broadest, untitled, max(start - 1, 0)]):
        below = [row for row in rows[top + 1 :] if len(row) >= width]
        header = fitted(rows[top], below, width)
        if header and (width == 1 or any(header[1:])) and _is_header(header, below, numeric, known):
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


def headings(names: Sequence[str]) -> list[str]:
    """The header that `column_names` was given, with its repeated names."""
    first = {name: j for j, name in enumerate(names, 1)}
    stems = (name.removesuffix(f".{j}") for j, name in enumerate(names, 1))
    return [s if first.get(s, j) < j else names[j - 1] for j, s in enumerate(stems, 1)]


def _is_title(row: Row, width: int, numeric: list[int]) -> bool:
    """A comment or a lone text, which a spreadsheet pads with empty cells."""
    alone = len(row) == 1 or (0 in numeric and not any(map(str.strip, row[1:])))
    return bool(COMMENT.match(row[0])) or (alone and width > 1 and is_word(row[0]))


def _numeric_columns(rows: list[Row], width: int) -> list[int]:
    """Those of the first and last few columns that hold mostly numbers in the lowest rows."""
    low = rows[len(rows) // 2 :][-9:]
    return [
        j
        for j in range(width)
        if (j < 12 or j >= width - 4)
        and sum(is_number(row[j]) for row in low) > sum(is_word(row[j]) for row in low)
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


def fitted(row: Row, below: list[Row], width: int) -> Row | None:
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
        return is_word(top[j]) and all(folded(row[j].strip()) != folded(top[j]) for row in below)

    if all(name.casefold() in known for name in top) and any(map(stands_out, range(len(top)))):
        return True
    counting = top[1:] if top[0] == "" else top
    if len(counting) > 2 and counting == [str(j) for j in range(len(counting))]:  # from pandas
        return True
    # A lone letter, such as y, is as likely to be a value as a name.
    named = (j for j, name in enumerate(top) if name[1:] and name.casefold() in known)
    if any(map(stands_out, named)) or (IDENTIFIER.fullmatch(top[0]) and stands_out(0)):
        return True
    words = sum(is_word(top[j]) for j in numeric)
    if 2 * words > len(numeric) or (words > 0 and not any(map(is_number, top))):
        return True
    if below and _is_scale(top, below, numeric, stands_out(len(top) - 1)):
        return True
    return bool(below) and not numeric and 2 * sum(map(stands_out, range(len(top)))) > len(top)


def _is_scale(top: Row, below: list[Row], numeric: list[int], named_last: bool) -> bool:
    """Whether the row's numbers are headings, such as years or wavelengths, beside some names."""
    numbered = [cell for cell in top[:6] if cell.isdecimal() and len(cell) < 9]
    even = len(numbered) > 3 and len({int(b) - int(a) for a, b in pairwise(numbered)}) == 1
    if not (even or named_last or any(is_word(top[j]) for j in numeric)):
        return False
    scale = {j: value for j, cell in enumerate(top) if (value := number(cell)) is not None}
    steps = list(scale.values())
    if len(steps) < 2 or sorted(set(steps)) not in (steps, steps[::-1]):
        return False
    if named_last and len({row[len(top) - 1] for row in below}) < len(below):
        return len(steps) > 2 or len(top) - 1 in numeric or _lie_apart(scale, below)
    return _lie_apart(scale, below)


def _lie_apart(scale: dict[int, float], below: list[Row]) -> bool:
    """Whether each heading lies far outside the range of the numbers below it."""
    columns = {j: [v for row in below if (v := number(row[j])) is not None] for j in scale}
    return all(
        len(values) > 4 and abs(scale[j] - values[0]) > 2 * (max(values) - min(values))
        for j, values in columns.items()
    )
