"""Helpers for writing English: lists, counts, and saying a thing once."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

K = TypeVar("K")


def listed(words: Sequence[str], most: int = 8) -> str:
    """The first few words, for a message."""
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(word[:60] for word in words[:most]) + rest


def joined(items: Iterable[str], last: str = "and") -> str:
    """`a, b and c`. Items that are lists themselves are kept apart by a last comma."""
    *rest, final = items
    comma = "," if any(" and " in item or ", " in item for item in (*rest, final)) else ""
    return f"{', '.join(rest)}{comma} {last} {final}" if rest else final


def alike(names: Iterable[str], finding: Callable[[str], K]) -> dict[K, list[str]]:
    """The names that share each finding, so that it is said once. Empty findings are dropped."""
    groups: dict[K, list[str]] = {}
    for name in names:
        if found := finding(name):
            groups.setdefault(found, []).append(name)
    return groups


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
