"""Parse values as people write them: numbers like 1.234,5 or 12%, yes and no, and unknown values.

`marks` holds the characters that may be a file's decimal mark: one if that is known, else both.
"""

import re
from collections.abc import Iterable

from linlab.data.files.opening import folded

MISSING = frozenset({"", "?", ".", "na", "n/a", "#n/a", "<na>", "nan", "null"})
# These may be categories, but among numbers they can only stand for one that is not known.
PLACEHOLDERS = MISSING | {
    *("-", "--", "---", "–", "—", "..", "...", "…", "*", "n.a.", "\\n", "missing", "unknown"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?"),
}
YES = re.compile(r"1|\+|t|true|y|yes|on|pos|positive|present")
NO = re.compile(r"0|-1|-|f|false|n|no|off|neg|negative|absent|no[nt]?[ _-].+")
CODE = re.compile(r"0\d+|\d{16,}|\d+[eE]\d+")  # digits that a float would not give back
# A quick sign of a date or a word. The letters that it allows are those of 1e5, nan and infinity.
NO_NUMBER = re.compile(r"[-:/](?<=[0-9].)|[b-dghj-mo-su-xzB-DGHJ-MO-SU-XZ]")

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


def values_by_mark(cell: str, marks: str = EITHER) -> dict[str, float]:
    """Map each decimal mark under which the cell is a number to the value that it then has."""
    cell = folded(cell).strip().replace("−", "-")
    if cell.startswith("(") and cell.endswith(")"):  # an accountant's minus
        cell = "-" + cell[1:-1]
    values = {}
    for mark in marks:
        if match := PATTERNS[mark].fullmatch(cell):
            whole = "".join(filter(str.isdecimal, match["whole"]))
            value = float(f"{match['sign']}{whole}.{match['part'] or 0}{match['power'] or ''}")
            values[mark] = value / 100 if match["percent"] else value
    return values


def number(cell: str, marks: str = ".") -> float | None:
    """Return the cell's value, or None if it is not a number or is ambiguous."""
    if "_" not in cell and (marks == "." or "." not in cell):  # Python reads 1_2 as twelve
        try:
            return float(cell)
        except ValueError:
            pass
    values = set(values_by_mark(cell, marks).values())
    return values.pop() if len(values) == 1 else None


def is_number(cell: str) -> bool:
    """Say whether the cell is a number in any notation."""
    return number(cell) is not None or bool(values_by_mark(cell))


def is_word(cell: str) -> bool:
    """Say whether the cell is neither a number nor a placeholder for an unknown one."""
    return not is_number(cell) and cell.strip().lower() not in PLACEHOLDERS


def decimal_marks(cells: Iterable[str]) -> str:
    """Return the mark that most cells prove, as 12,5 does and 1,250 does not; else both marks."""
    proofs = [mark for found in map(values_by_mark, cells) if len(found) == 1 for mark in found]
    return max(EITHER, key=proofs.count) if proofs else EITHER


def format_number(value: float) -> str:
    """Return the shortest text for a number: 1, not 1.0."""
    return repr(value + 0.0).removesuffix(".0")


def canonical(word: str) -> str:
    """Return a value's canonical form, which `Yes` and `yes.` share, as do `+1` and `1.0`."""
    value = None if CODE.fullmatch(word) else number(word)
    return folded(word).removesuffix(".") if value is None else format_number(value)


def polarity(word: str) -> int:
    """Return 1 for a word like yes, −1 for one like no, and 0 for any other."""
    return bool(YES.fullmatch(canonical(word))) - bool(NO.fullmatch(canonical(word)))


def positive_last(words: Iterable[str]) -> list[str]:
    """Sort labels so that the likeliest positive class is last.

    Numbers are sorted by value. Words are sorted from no to yes, and then alphabetically.
    """
    keys = {word: canonical(word) for word in words}
    if all(number(word) is not None for word in keys):
        return sorted(keys, key=lambda word: (number(word), word))
    negations = {prefix + other for other in keys.values() for prefix in ("no", "non", "not")}
    return sorted(keys, key=lambda w: (-1 if keys[w] in negations else polarity(w), keys[w], w))
