"""Names, numbers and lists, as Typst markup. Users' text enters markup only through `literal`."""

import re
from collections.abc import Iterable, Sequence

from linlab.experiment.measures import MEASURES
from linlab.wording import alike as alike
from linlab.wording import joined as joined

MOST_LISTED = 4  # data sets whose numbers a sentence gives one by one; tables have the rest
SMALL = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def literal(text: str) -> str:
    """A Typst string, in which no character means anything."""
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda m: f"\\u{{{ord(m[0]):x}}}", text) + '"'


def plain(text: str) -> str:
    return f"#{literal(text)};"


def code(name: str) -> str:
    """The name of a learner or a file."""
    return f"#code({literal(name)});"


def dataset(name: str) -> str:
    return f"#dataset({literal(name)});"


def learners(names: Iterable[str], last: str = "and") -> str:
    return joined(map(code, names), last)


def datasets(names: Sequence[str], among: Sequence[str] = ()) -> str:
    """Their names or, if they are all or nearly all of those `among` which they stand, that."""
    others = [name for name in among if name not in names]
    if len(names) == len(among) > 1:
        return "both data sets" if len(names) == 2 else f"all {number(len(names))} data sets"
    if others and len(names) > max(MOST_LISTED, 2 * len(others)):
        return f"every data set but {datasets(others)}"
    return joined(map(dataset, names))


def when(condition: object, text: str) -> str:
    return text if condition else ""


def sentences(*parts: str) -> str:
    return " ".join(part[0].upper() + part[1:] for part in parts if part)


def agreeing(items: Sequence[object], one: str, several: str) -> str:
    return one if len(items) == 1 else several


def number(count: int) -> str:
    return SMALL[count] if count < len(SMALL) else f"{count:,}"


def counted(count: int, noun: str) -> str:
    return f"{number(count)} {noun}{when(count != 1, 's')}"


def percent(share: float) -> str:
    return MEASURES["error"].text(share)


def rounded(value: float, digits: int = 3) -> str:
    """To so many significant digits, with a power of ten only where zeros would crowd."""
    if value and not 1e-4 <= abs(value) < 1e7:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        factor = "" if float(mantissa) == 1 else f"{float(mantissa):g} times "
        return f"${factor}10^({int(exponent)})$"
    return (f"{value:,.0f}" if abs(value) >= 10**digits - 1 else f"{value:.{digits}g}").replace(
        "-", "−"
    )


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{rounded(seconds * scale, 2)}~{unit}"


def p_value(p: float) -> str:
    return r"\<~0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def size(n: int) -> str:
    return f"$n$~=~{n:,}"
