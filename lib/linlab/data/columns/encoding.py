"""Encode the cells of the feature columns as a `FeatureTable`.

Different spellings of a category's value count as one level. A cell that does not fit its column's
role is refused, with advice on what to do.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from linlab.arrays import row_blocks
from linlab.data.columns.calendar import date_values
from linlab.data.columns.heuristics import has_few_values, has_suffixed_codes, holds_numbers
from linlab.data.dataset import Feature
from linlab.data.documents import Documents, documents_of
from linlab.data.files import limits
from linlab.data.notation import (
    MISSING,
    PLACEHOLDERS,
    canonical,
    is_number,
    number,
    polarity,
    positive_last,
    values_by_mark,
)
from linlab.data.overrides import refusal
from linlab.data.table import Column, Table
from linlab.errors import LinlabError
from linlab.store.record import Array
from linlab.wording import listed

UNKNOWN, UNSEEN = -1, -2  # the codes of a missing value, and of a value that is not a level
GENOTYPE = re.compile(r"(([a-z])\2)+", re.I)  # AA, Aa and aa differ in nothing but letter case


# --------------------------------------------------------------------------------------------------
# The features' values
# --------------------------------------------------------------------------------------------------


def encode(
    table: Table, features: Mapping[int, Feature], unseen_as_unknown: bool = True
) -> tuple[Array, dict[str, Documents]]:
    """Return the values and the documents of a `FeatureTable`. This may overwrite the table.

    `features` gives the feature that each column index holds.
    """
    n, d, columns = len(table), len(features), np.array(list(features))
    limits.check_size(table.path, n, d)
    finite, documents, coded = table.plain[columns].all(), {}, {}
    for i, (j, feature) in enumerate(features.items()):
        if feature.levels:
            codes = level_codes(table.column(j), feature.levels)
            # With one indicator for two levels, 0 would claim that a new value is the first level.
            unseen = np.nan if unseen_as_unknown or len(feature.levels) == 2 else UNSEEN
            coded[i] = np.select([codes == UNKNOWN, codes == UNSEEN], [np.nan, unseen], codes)
        elif feature.kind == "date":
            coded[i] = date_values(table.column(j), feature.day_first)
        elif feature.kind == "text":
            column = table.column(j)
            texts, codes = column.distinct
            documents[feature.name] = documents_of(texts)
            coded[i] = np.where(column.map(column.is_unknown), np.nan, codes)

    # If the features are most of the table, they move up within the same memory.
    in_place = d > len(table.names) / 2
    values = table.values.reshape(-1)[: n * d].reshape(n, d) if in_place else np.empty((n, d))
    source = _as_slice(columns)
    for rows in row_blocks(n, len(table.names)):
        block = table.values[rows, source]
        values[rows] = block if finite else np.where(np.isinf(block), np.nan, block)
    for i, feature in enumerate(features.values()):
        if i in coded:
            values[:, i] = coded[i]
        elif feature.sentinels:
            values[np.isin(values[:, i], feature.sentinels), i] = np.nan
    return values, documents


def binary_features(table: Table, features: Mapping[int, Feature]) -> tuple[str, ...]:
    """Return the names of the numeric features that hold only 0 and 1.

    They are judged by up to 200 rows, spread over the table.
    """
    rows = table.values[:: 1 + len(table) // 200]
    binary = ((rows == 0) | (rows == 1) | np.isnan(rows)).all(axis=0).tolist()
    return tuple(f.name for j, f in features.items() if binary[j] and f.role == "number")


def _as_slice(indices: Array) -> Array | slice:
    """Return consecutive indices as a slice, which copies several times as fast; others as is."""
    if len(indices) and (np.diff(indices) == 1).all():
        return slice(indices[0], indices[-1] + 1)
    return indices


# --------------------------------------------------------------------------------------------------
# Levels of a category or a label
# --------------------------------------------------------------------------------------------------


def tally(column: Column) -> dict[str, int]:
    """Return how often each value occurs in the column, commonest first.

    The spellings of one value are counted together, under the declared or else the commonest one.
    """
    declared = column.declared.values if column.declared else ()
    canonical = _canonical_code if _has_decimal_codes(column) else _canonical
    spellings = {canonical(word): word for word in declared}
    counts: dict[str, int] = {}
    for word, count in sorted(column.counts.items(), key=lambda pair: (-pair[1], pair[0])):
        name = word if word in declared else spellings.setdefault(canonical(word), word)
        counts[name] = counts.get(name, 0) + count
    return dict(sorted(counts.items(), key=lambda pair: -pair[1]))


def is_tick_box(column: Column) -> bool:
    """Say whether the column holds one value, such as Y, and is otherwise blank."""
    if column.known == len(column) or (column.declared and column.declared.values):
        return False
    return has_few_values(column) and len(tally(column)) == 1


def levels_of(column: Column) -> tuple[str, ...]:
    """Return the column's levels, as declared or else in sort order.

    Of two levels, the one that would be the positive class comes last. The first level of a tick
    box is empty, and stands for a blank.
    """
    if is_tick_box(column):
        return "", *tally(column)
    declared = column.declared.values if column.declared else ()
    levels = declared or sorted(tally(column), key=lambda word: (_canonical(word), word))
    return tuple(positive_last(levels) if len(levels) == 2 else levels)


def level_codes(column: Column, levels: Sequence[str]) -> Array:
    """Return for each row the index of its value in `levels`, or UNKNOWN, or UNSEEN."""
    exact = {level: i for i, level in enumerate(levels)}
    loose = {canonical(level): i for level, i in exact.items()}
    # A spreadsheet turns 007 into 7, and another program True into 1.
    numbers = {
        value: i for level, i in exact.items() if (value := _parse_number(level)) is not None
    }
    answers = {polarity(level or "no"): i for level, i in exact.items()} if len(levels) == 2 else {}
    # The levels say whether a dash stands among numbers, which a single new row could not.
    placeholders = PLACEHOLDERS - column.markers
    numeric = len(levels) > 1 and all(map(is_number, levels))

    def code(text: str) -> int:
        if text in exact:
            return exact[text]
        if not levels[0] and (column.is_unknown(text) or polarity(text) < 0 <= polarity(levels[1])):
            return 0  # a tick box that is not ticked
        if numeric if text.lower() in placeholders else column.is_unknown(text):
            return UNKNOWN
        if canonical(text) in loose:
            return loose[canonical(text)]
        if (value := _parse_number(text)) is not None and value in numbers:
            return numbers[value]
        yes_or_no = answers.keys() == {-1, 1} and " " not in text
        return answers.get(polarity(text), UNSEEN) if yes_or_no else UNSEEN

    return column.map(code)


def _has_decimal_codes(column: Column) -> bool:
    """Say whether the column holds a text like 250.1, beside which 250.10 is another code."""
    values = (_parse_number(word) for word in column.counts if "." in word or "," in word)
    return any(value and not value.is_integer() for value in values)


def _parse_number(word: str) -> float | None:
    """Return the word's number, read with a decimal point or else a decimal comma; or None."""
    value = number(word)
    return number(word, ",") if value is None else value


def _canonical_code(word: str) -> str:
    """Return the word's canonical form, but keep a number as it is spelled."""
    return word if is_number(word) else _canonical(word)


def _canonical(word: str) -> str:
    """Return the form that all spellings of a value share. A genotype keeps its letter case."""
    return word if GENOTYPE.fullmatch(word) else canonical(word)


# --------------------------------------------------------------------------------------------------
# Refusing cells that do not fit their column's role
# --------------------------------------------------------------------------------------------------


def check_declared(columns: Iterable[Column]) -> None:
    """Refuse a value that contradicts its column's declaration.

    The first such value in the file is reported, since later ones may only follow from it.
    """
    faults = []
    for column in columns:
        if column.declared and column.declared.values:
            values = column.declared.values
            wrong = level_codes(column, values) == UNSEEN
            fix = f"is not declared; use one of {listed(values)}, or declare it"
        elif column.declared and column.declared.kind == "continuous":
            wrong, fix = column.strays, "is not a number; correct it, or write ? if unknown"
        else:
            continue
        if wrong.any():
            faults.append((int(wrong.argmax()), column, fix))
    if faults:
        row, column, fix = min(faults, key=lambda fault: fault[0])
        raise LinlabError(f"{column.cell(row)} {fix}")


def check_numbers(table: Table, column: Column, has_roles: bool = True) -> None:
    """Refuse a word or an infinity in a numeric column.

    With `has_roles`, the message may advise another role for the column. That is possible only in
    training.
    """
    if column.plain:
        return
    wrong = column.strays | np.isinf(column.values)
    if not wrong.any():
        return
    row = int(wrong.argmax())
    cell, words = column.cell(row), sorted({column.text(i) for i in np.flatnonzero(wrong)[:1000]})
    if np.isinf(column.values[row]):
        problem = f"{cell} is infinite; write a finite number, or to count it as unknown"
    elif has_roles and has_suffixed_codes(column):
        role = "category" if has_few_values(column) else "identifier"
        problem = f"{cell} is not a number; correct it, or if the column holds codes,"
        raise refusal(problem, table.path, columns={column.name: role})
    elif not values_by_mark(column.text(row)):
        problem = f"{cell} is not a number; correct it, or to count it as unknown"
    else:
        problem = (
            f"{cell} has a mark that this file leaves ambiguous, or uses in two ways; save it with "
            "commas between cells, decimal points and no thousands separators"
        )
        if not has_roles:
            raise LinlabError(problem)
        problem += ", or to leave the column out"
        raise refusal(problem, table.path, columns={column.name: "ignore"})
    if has_roles and len(words) > 1:
        raise refusal(problem, table.path, columns={column.name: "number"})
    raise refusal(problem, table.path, missing=[*words[:20], *_marks_in_use(table)])


def _marks_in_use(table: Table) -> list[str]:
    """Return the missing-value markers in use, which the option `missing` must repeat.

    It must repeat them because it replaces the usual markers.
    """
    if table.markers != MISSING:
        return sorted(table.markers - {""})
    texts = (column for column in map(table.column, table.words) if not holds_numbers(column))
    return sorted({t for column in texts for t in column.distinct[0] if t and column.is_unknown(t)})
