"""Helpers for writing English: lists, counts, and grouping names that share a statement."""

import math
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from typing import TypeVar

K = TypeVar("K")


def listed(words: Sequence[str], most: int = 8) -> str:
    """Return the first `most` words with commas between them, and a count of the rest."""
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(word[:60] for word in words[:most]) + rest


def joined(items: Iterable[str], last: str = "and") -> str:
    """Return the items as "a, b and c", with a comma before `last` if any item is itself a list."""
    *rest, final = items
    comma = "," if any(" and " in item or ", " in item for item in (*rest, final)) else ""
    return f"{', '.join(rest)}{comma} {last} {final}" if rest else final


def group_by(names: Iterable[str], finding: Callable[[str], K]) -> dict[K, list[str]]:
    """Group the `names` by the value of `finding`, leaving out those whose finding is empty.

    One sentence can then state a finding for all the names that share it.
    """
    groups: dict[K, list[str]] = {}
    for name in names:
        if found := finding(name):
            groups.setdefault(found, []).append(name)
    return groups


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def as_date(seconds: float, clock: bool = False) -> str:
    """Return a time in seconds since 1970 as "2024-03-01", and with `clock` any time of day too."""
    moment = datetime(1970, 1, 1) + timedelta(seconds=seconds)
    return moment.isoformat(" ", "minutes").removesuffix(" 00:00") if clock else str(moment.date())


def capitalised(text: str) -> str:
    """Return the text with a capital first letter, and the rest as it is."""
    return text[:1].upper() + text[1:]


def past_half(value: float) -> float:
    """Nudge a value so that a half rounds away from zero, whatever its binary form.

    >>> f"{0.9355:.3f} {past_half(0.9355):.3f}"
    '0.935 0.936'
    """
    return value + math.copysign(1e-9, value) if abs(value) > 1e-9 else 0.0
