"""Names, numbers and lists, as Typst markup. Users' text enters markup only through `literal`."""

import re
from collections.abc import Iterable, Sequence

from linlab.experiment.measures import MEASURES
from linlab.wording import capitalised
from linlab.wording import group_by as group_by
from linlab.wording import joined as joined

MOST_LISTED = 4  # data sets whose numbers a sentence gives one by one; tables have the rest
SMALL = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def literal(text: str) -> str:
    """Return `text` as a Typst string literal, with any special characters escaped."""
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda m: f"\\u{{{ord(m[0]):x}}}", text) + '"'


def plain(text: str) -> str:
    """Return markup that prints `text` exactly as it is."""
    return f"#{literal(text)};"


def code(name: str) -> str:
    """Return markup for the name of a learner or a file."""
    return f"#code({literal(name)});"


def dataset(name: str) -> str:
    """Return markup for the name of a data set."""
    return f"#dataset({literal(name)});"


def learners(names: Iterable[str], last: str = "and") -> str:
    """Return markup for a list of learners, such as "a, b and c"."""
    return joined(map(code, names), last)


def datasets(names: Sequence[str], among: Sequence[str] = ()) -> str:
    """Return markup for a list of data sets.

    If they are all or nearly all of those in `among`, it is a phrase such as "both data sets" or
    "every data set but A".
    """
    others = [name for name in among if name not in names]
    if len(names) == len(among) > 1:
        return "both data sets" if len(names) == 2 else f"all {number(len(names))} data sets"
    if others and len(names) > max(MOST_LISTED, 2 * len(others)):
        return f"every data set but {datasets(others)}"
    return joined(map(dataset, names))


def when(condition: object, text: str) -> str:
    """Return `text` if the condition holds, and otherwise ""."""
    return text if condition else ""


def sentences(*parts: str) -> str:
    """Join the parts that are not empty, starting each with a capital letter."""
    return " ".join(map(capitalised, filter(None, parts)))


def agreeing(items: Sequence[object], one: str, several: str) -> str:
    """Return the singular form `one` for a single item, and otherwise the plural `several`."""
    return one if len(items) == 1 else several


def number(count: int) -> str:
    """Return a count in words up to ten, and in digits above that."""
    return SMALL[count] if count < len(SMALL) else f"{count:,}"


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as "no fits", "one fit" or "12 fits"."""
    return f"{number(count)} {noun}{when(count != 1, 's')}"


def percent(share: float) -> str:
    return MEASURES["error"].text(share)


def rounded(value: float, digits: int = 3) -> str:
    """Format `value` to `digits` significant digits, with a power of ten if it is tiny or huge."""
    if value and not 1e-4 <= abs(value) < 1e7:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        factor = "" if float(mantissa) == 1 else f"{float(mantissa):g} times "
        return f"${factor}10^({int(exponent)})$"
    return (f"{value:,.0f}" if abs(value) >= 10**digits - 1 else f"{value:.{digits}g}").replace(
        "-", "−"
    )


def duration(seconds: float) -> str:
    """Format a time in s, ms or µs."""
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{rounded(seconds * scale, 2)}~{unit}"


def p_value(p: float) -> str:
    return r"\<~0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def size(n: int) -> str:
    """Return markup for the training size n, such as "n = 100"."""
    return f"$n$~=~{n:,}"
