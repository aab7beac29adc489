"""Which two classes a label column holds, and which of them is positive."""

import json
import re
from collections.abc import Sequence

import numpy as np

from linlab.data.discover import name_of
from linlab.data.encode import UNSEEN, level_codes
from linlab.data.notation import key, number
from linlab.data.table import Column, Table
from linlab.data.text import listed, tidy
from linlab.errors import LinlabError, choices
from linlab.store.record import Array

YES = re.compile(r"1|\+|t|true|y|yes|on|pos|positive|present")
NO = re.compile(r"0|-1|-|f|false|n|no|off|neg|negative|absent|no[nt]?[ _-].+")


def in_yaml(word: str) -> str:
    """The word as it must be typed in the configuration."""
    return word if re.fullmatch(r"\w[\w .-]*", word) else json.dumps(word, ensure_ascii=False)


def choose_classes(
    table: Table, column: Column, positive: str | None, negative: str | None
) -> tuple[tuple[str, str], bool]:
    """The negative and the positive class, and whether the negative one is all the rest."""
    declared = table.declarations.attributes[column.index].values if table.declarations else ()
    counts = _class_counts(column, declared)
    place = f"{column.path}, column {column.name}"
    if len(counts) < 2:
        held = f"every example is of class {next(iter(counts))!r}" if counts else "no labels"
        raise LinlabError(f"{place}: {held}; two classes are needed{_elsewhere(table, column)}")
    yes = positive and _named(positive, list(counts), f"{place}: positive")
    no = negative and _named(negative, list(counts), f"{place}: negative")
    if yes and yes == no:
        raise LinlabError(f"{place}: positive and negative are both {yes!r}; name two classes")
    rest = [word for word in counts if word not in (yes, no)]
    if yes and not no and len(rest) > 1:
        return (f"not {yes}", yes), True
    if not yes and len(counts) > 2:
        raise _too_many(table, column, counts)
    rest = ranked(rest)
    return (no or rest[0], yes or rest[-1]), False


def targets(column: Column, classes: tuple[str, str], against_rest: bool) -> Array:
    """0 or 1 for each row; UNKNOWN for a missing label, and UNSEEN for one of neither class."""
    t = level_codes(column, classes)
    return np.where(t == UNSEEN, 0, t) if against_rest else t


def _class_counts(column: Column, declared: Sequence[str]) -> dict[str, int]:
    """The size of each class, under its declared or else its commonest spelling."""
    spellings = {key(word): word for word in declared}
    counts: dict[str, int] = {}
    found = column.counts(known=declared)
    for word in sorted(found, key=lambda word: (-found[word], word)):
        name = word if word in declared else spellings.setdefault(key(word), word)
        counts[name] = counts.get(name, 0) + found[word]
    return counts


def ranked(words: list[str]) -> list[str]:
    """The most positive last: the larger number, else by meaning, else by sort order."""
    if all(number(word) is not None for word in words):
        return sorted(words, key=lambda word: number(word) or 0)
    return sorted(words, key=lambda word: (_meaning(word), key(word), word))


def _meaning(word: str) -> int:
    return bool(YES.fullmatch(key(word))) - bool(NO.fullmatch(key(word)))


def _named(wanted: str, words: list[str], place: str) -> str:
    """The class that an option names. YAML turns `yes` into True, so that stands for any yes."""
    found = [word for word in words if word == wanted]
    found = found or [word for word in words if key(word) == key(tidy(wanted))]
    if not found and wanted in ("True", "False"):
        found = [word for word in words if _meaning(word) == _meaning(wanted)]
    if len(found) != 1:
        raise LinlabError(f"{place} is {wanted!r}, not a class here; {choices(wanted, words[:20])}")
    return found[0]


def _elsewhere(table: Table, column: Column) -> str:
    """The end of a message about labels that may have been looked for in the wrong place."""
    if table.declarations or column.path != table.path:
        return ""
    return f"; if the labels are elsewhere, set `label` or --label, or add labels-{table.path.name}"


def _too_many(table: Table, column: Column, counts: dict[str, int]) -> LinlabError:
    first, second, *_, last = counts
    sizes = listed([f"{word[:40]} ({count})" for word, count in counts.items()], 12)
    stray = ""
    if counts[last] == 1 < counts[second] and len(counts) < 6:
        row = int(np.argmax(column.map(lambda text: text == last)))
        stray = f"correct line {column.line(row, column.index)} if {last[:40]!r} is a slip, or "
    name = in_yaml(name_of(table.path))
    line = f"{name}: {{positive: {in_yaml(first)}, negative: {in_yaml(second)}}}"
    return LinlabError(
        f"{column.path}, column {column.name}: {len(counts):,} classes, {sizes}; {stray}choose two "
        f"by adding `reading: {{{line}}}` to config.yaml or with --positive and --negative "
        f"(positive alone is one against the rest){_elsewhere(table, column)}"
    )
