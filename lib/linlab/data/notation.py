"""Numbers as people write them: 1234.5, 1.234,5, 12% or $5.

`marks` holds the characters that may be a file's decimal mark: one if that is known, else both.
"""

import re
from collections.abc import Iterable

from linlab.data.text import folded

EITHER = ".,"
SYMBOLS = "$€£¥ "
PATTERNS = {
    mark: re.compile(
        rf"(?P<sign>[-+]?)[{SYMBOLS}]*(?=[{mark}]?\d)"
        rf"(?P<whole>[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+|\d*)(?:[{mark}](?P<part>\d*))?"
        rf"(?P<power>e[-+]?\d+)?[{SYMBOLS}]*(?P<percent>%?)"
    )
    for mark, other in (".,", ",.")
}


def readings(cell: str, marks: str = EITHER) -> dict[str, float]:
    """The cell's value under each decimal mark that makes a number of it."""
    cell = folded(cell).strip().replace("−", "-")
    values = {}
    for mark in marks:
        if match := PATTERNS[mark].fullmatch(cell):
            whole = "".join(filter(str.isdecimal, match["whole"]))
            value = float(f"{match['sign']}{whole}.{match['part'] or 0}{match['power'] or ''}")
            values[mark] = value / 100 if match["percent"] else value
    return values


def number(cell: str, marks: str = ".") -> float | None:
    """The cell's value, or None if it has none or two."""
    if "_" not in cell and (marks == "." or "." not in cell):  # Python reads 1_2 as twelve
        try:
            return float(cell)
        except ValueError:
            pass
    values = set(readings(cell, marks).values())
    return values.pop() if len(values) == 1 else None


def is_number(cell: str) -> bool:
    """Whether the cell is a number in any notation."""
    return number(cell) is not None or bool(readings(cell))


def decimal_marks(cells: Iterable[str]) -> str:
    """The mark that most of these cells prove, as 12,5 does and 1,250 does not; else both."""
    proofs = [mark for found in map(readings, cells) if len(found) == 1 for mark in found]
    return max(EITHER, key=proofs.count) if proofs else EITHER


def spelled(value: float) -> str:
    """The shortest text for a number: 1, not 1.0."""
    return repr(value + 0.0).removesuffix(".0")


def key(word: str) -> str:
    """What the spellings of one class or category share: `Yes` and `yes.`, `+1` and `1.0`."""
    value = number(word)
    return folded(word).removesuffix(".") if value is None else spelled(value)
