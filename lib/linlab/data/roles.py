"""What each column of a table is for: the label, the examples' names, a feature or nothing."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from linlab.data.classes import in_yaml, ranked
from linlab.data.dataset import Attribute, Feature
from linlab.data.encode import check_numbers
from linlab.data.headings import COUNTER, IDENTIFIER, LABELS, POSSIBLE_IDENTIFIER, POSSIBLE_LABELS
from linlab.data.notation import key, readings
from linlab.data.table import Column, Table
from linlab.data.text import folded, position
from linlab.errors import LinlabError, choices
from linlab.store.record import Array

MAX_LEVELS = 1000
FEW = 12  # so many different numbers may be codes for categories, and not measurements
DATE = re.compile(r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])(\d\d?|\w{3})\3\d{2,4})([ T]\d.*)?")
GENOTYPE = re.compile(r"(([a-z])\2)+", re.I)  # AA, Aa and aa differ in nothing but letter case


def find_column(table: Table, name: str) -> Column | None:
    """The column of that name or, if there is none, of that number, counted from 1."""
    index = position(name, table.names)
    if index is None:
        index = position(name, [str(j) for j in range(1, len(table.names) + 1)])
    return None if index is None else table.columns[index]


def no_column(table: Table, option: str, name: str) -> LinlabError:
    return LinlabError(
        f"{table.path}: {option} names {name!r}, not a column here; "
        + choices(name, table.names if len(table.names) < 200 else table.names[:20])
    )


def obvious_label(columns: Sequence[Column]) -> Column:
    """The column named like a label, else the last that could be one."""
    named = {folded(column.name): column for column in columns}
    for name in LABELS + POSSIBLE_LABELS:
        if name in named and (name in LABELS or len(named[name].counts()) <= FEW):
            return named[name]
    possible = (
        c
        for c in reversed(columns)
        if not POSSIBLE_IDENTIFIER.fullmatch(c.name) and _is_mostly_filled(c)
    )
    return next(possible, columns[-1])


def label_in(labels: Table, name: str | None) -> Column:
    """In a file of labels, which may also have a column of identifiers."""
    named = find_column(labels, name) if name and labels.headed else None
    return named or obvious_label(labels.columns)


def find_identifier(columns: Sequence[Column]) -> Column | None:
    """The column that names the rows: by its heading, else by a different word in every row."""
    found = chain(filter(_headed_as_identifier, columns), filter(_unique_words, columns))
    return next(found, None)


def _headed_as_identifier(column: Column) -> bool:
    """Numbers name the rows only if their heading and their values both say so."""
    if POSSIBLE_IDENTIFIER.fullmatch(column.name):
        least = 0.5 if IDENTIFIER.fullmatch(column.name) else 1
        return not has_fractions(column) and _variety(column) >= least
    return bool(COUNTER.fullmatch(column.name)) and counts_rows(column)


def _unique_words(column: Column) -> bool:
    words = column.lexicon.words
    if len(words) < max(3, len(column.values)) or readings(words[0]) or DATE.fullmatch(words[0]):
        return False
    return bool(column.worded().all()) and _variety(column) == 1


def identifiers(column: Column) -> Array:
    if column.plain and np.abs(column.values).max() < 2**53 and not has_fractions(column):
        return column.values.astype(np.int64)
    texts, codes = column.distinct
    return np.array([text[:100] for text in texts])[codes]


def counts_rows(column: Column) -> bool:
    """Whether the column runs 1, 2, 3 … or 0, 1, 2 …"""
    values = column.values
    if len(values) < 3 or values[0] not in (0, 1) or values[-1] - values[0] != len(values) - 1:
        return False
    return column.plain and bool((np.diff(values) == 1).all())


def infer_feature(column: Column, name: str) -> Feature | str:
    """The feature that an undeclared column of the data set `name` makes, or why it makes none."""
    if _headed_as_identifier(column):
        return "an identifier"
    if column.plain:
        return Feature(column.name)
    if _is_empty(column):
        return "empty"
    if _is_numeric(column):
        line = f"reading: {{{in_yaml(name)}: {{drop: [{in_yaml(column.name)}]}}}}"
        check_numbers(column, f", or drop the column with --drop or `{line}`")
        return Feature(column.name)
    counts = column.counts()
    if 2 * sum(bool(DATE.fullmatch(text)) for text in counts) > len(counts):
        return "dates"
    levels = _levels(counts)
    if len(levels) > min(MAX_LEVELS, max(FEW, sum(counts.values()) / 2)):
        return f"{len(levels):,} different texts"
    return _discrete(column, levels)


def declared_feature(column: Column, attribute: Attribute) -> Feature | str:
    """The feature that a declared column makes, or why it makes none."""
    if attribute.kind == "continuous":
        return Feature(column.name)
    if attribute.kind == "ignore":
        return "declared as ignore"
    levels = attribute.values or _levels(column.counts())
    return _discrete(column, levels) if levels else "empty"


def _discrete(column: Column, levels: tuple[str, ...]) -> Feature:
    """Of two levels, the one that would be the positive class gets the indicator."""
    return Feature(column.name, tuple(ranked(list(levels))) if len(levels) == 2 else levels)


def _levels(counts: dict[str, int]) -> tuple[str, ...]:
    """The categories in sort order, each under its commonest spelling."""
    spellings: dict[str, str] = {}
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        spellings.setdefault(text if GENOTYPE.fullmatch(text) else key(text), text)
    return tuple(spellings[shared] for shared in sorted(spellings))


def _is_numeric(column: Column) -> bool:
    """Whether any words in the column are slips, and not categories such as 1, 2, 3 and `more`."""
    worded = column.worded()
    if not worded.any():
        return True
    if column.lexicon.verbatim:
        return False
    if all(readings(column.text(row)) for row in np.flatnonzero(worded)[:20]):
        return True  # numbers in a doubtful notation
    numbers, words = column.values[~np.isnan(column.values)], int(worded.sum())
    if has_fractions(column) or len(set(numbers[:10_000].tolist())) > FEW:
        return len(numbers) > words / 10
    return len(numbers) > words and (words == 1 or len(numbers) > 20 * words)


def _is_mostly_filled(column: Column) -> bool:
    return column.plain or 2 * sum(column.counts().values()) > len(column.values)


def _is_empty(column: Column) -> bool:
    return not column.plain and bool(np.isnan(column.values).all()) and not column.worded().any()


def has_fractions(column: Column) -> bool:
    return bool((np.trunc(column.values) != column.values)[np.isfinite(column.values)].any())


def _variety(column: Column) -> float:
    """The number of different cells, as a share of the rows."""
    ordered = np.sort(column.values.view(np.int64))
    return (1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))) / len(ordered)
