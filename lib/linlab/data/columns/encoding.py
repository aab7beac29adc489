"""From the cells of the feature columns to the matrix X."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from linlab.arrays import row_blocks
from linlab.data.columns.signs import has_few_values, has_suffixed_codes, holds_numbers
from linlab.data.dataset import Feature
from linlab.data.files import limits
from linlab.data.notation import (
    MISSING,
    PLACEHOLDERS,
    is_number,
    key,
    meaning,
    number,
    ranked,
    readings,
)
from linlab.data.overrides import refusal
from linlab.data.table import Column, Table
from linlab.errors import LinlabError
from linlab.store.record import Array
from linlab.wording import listed

# --------------------------------------------------------------------------------------------------
# The values of a category or a label, and which of them each cell holds.
# --------------------------------------------------------------------------------------------------

UNKNOWN, UNSEEN = -1, -2
GENOTYPE = re.compile(r"(([a-z])\2)+", re.I)  # AA, Aa and aa differ in nothing but letter case


def tally(column: Column) -> dict[str, int]:
    """How often each value occurs, commonest first, under its declared or commonest spelling."""
    declared = column.declared.values if column.declared else ()
    shared = _spelling if _has_decimal_codes(column) else _shared
    spellings = {shared(word): word for word in declared}
    counts: dict[str, int] = {}
    for word, count in sorted(column.counts.items(), key=lambda pair: (-pair[1], pair[0])):
        name = word if word in declared else spellings.setdefault(shared(word), word)
        counts[name] = counts.get(name, 0) + count
    return dict(sorted(counts.items(), key=lambda pair: -pair[1]))


def levels_of(column: Column) -> tuple[str, ...]:
    """As declared, or in sort order. Of two, the one that would be the positive class is last."""
    declared = column.declared.values if column.declared else ()
    levels = declared or sorted(tally(column), key=lambda word: (_shared(word), word))
    return tuple(ranked(levels) if len(levels) == 2 else levels)


def level_codes(column: Column, levels: Sequence[str]) -> Array:
    """For each row the place of its value among `levels`, or UNKNOWN, or UNSEEN."""
    exact = {level: i for i, level in enumerate(levels)}
    loose = {key(level): i for level, i in exact.items()}
    # A spreadsheet turns 007 into 7, and another program True into 1.
    numbers = {value: i for level, i in exact.items() if (value := _value(level)) is not None}
    answers = {meaning(level): i for level, i in exact.items()} if len(levels) == 2 else {}
    # The levels say whether a dash stands among numbers, which a single new row could not.
    placeholders = PLACEHOLDERS - column.markers
    numeric = len(levels) > 1 and all(map(is_number, levels))

    def code(text: str) -> int:
        if text in exact:
            return exact[text]
        if numeric if text.lower() in placeholders else column.is_unknown(text):
            return UNKNOWN
        if key(text) in loose:
            return loose[key(text)]
        if (value := _value(text)) is not None and value in numbers:
            return numbers[value]
        yes_or_no = answers.keys() == {-1, 1} and " " not in text
        return answers.get(meaning(text), UNSEEN) if yes_or_no else UNSEEN

    return column.map(code)


def _has_decimal_codes(column: Column) -> bool:
    """Whether its texts include one like 250.1, beside which 250.10 is another code."""
    values = (_value(word) for word in column.counts if "." in word or "," in word)
    return any(value and not value.is_integer() for value in values)


def _value(word: str) -> float | None:
    """Its number with a decimal point or, failing that, with a decimal comma."""
    value = number(word)
    return number(word, ",") if value is None else value


def _spelling(word: str) -> str:
    return word if is_number(word) else _shared(word)


def _shared(word: str) -> str:
    return word if GENOTYPE.fullmatch(word) else key(word)


# --------------------------------------------------------------------------------------------------
# Refuse the cells that do not fit their column's role.
# --------------------------------------------------------------------------------------------------


def check_declared(columns: Iterable[Column]) -> None:
    """Report the file's first undeclared value: later ones may only follow from it."""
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
    """Refuse a word or an infinity among numbers. Only training `has_roles` to overrule."""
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
    elif not readings(column.text(row)):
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
    """Those that `missing` must repeat, since it replaces the usual marks."""
    if table.markers != MISSING:
        return sorted(table.markers - {""})
    texts = (column for column in map(table.column, table.words) if not holds_numbers(column))
    return sorted({t for column in texts for t in column.distinct[0] if t and column.is_unknown(t)})


# --------------------------------------------------------------------------------------------------
# From roles to the matrix X.
# --------------------------------------------------------------------------------------------------


def encode(table: Table, features: Mapping[int, Feature]) -> Array:
    """X from the feature that each of some columns holds. This may overwrite the table."""
    n, columns = len(table), np.array(list(features))
    widths = np.array([len(f.indicated) if f.levels else 1 for f in features.values()])
    starts, d = np.cumsum(widths) - widths, int(widths.sum())
    limits.check_size(table.path, n, d)
    codes = {
        i: (f, level_codes(table.column(j), f.levels))
        for i, (j, f) in enumerate(features.items())
        if f.levels
    }
    finite = table.plain[columns].all()

    # If X is about the table's size, it moves up within the same memory.
    fits = not codes and d > len(table.names) / 2
    X = table.values.reshape(-1)[: n * d].reshape(n, d) if fits else np.zeros((n, d))
    numeric = np.delete(np.arange(len(columns)), list(codes))
    source, target = _as_slice(columns[numeric]), _as_slice(starts[numeric])
    for rows in row_blocks(n, len(table.names)):
        block = table.values[rows, source]
        X[rows, target] = block if finite else np.where(np.isinf(block), np.nan, block)

    for i, (feature, found) in codes.items():
        indicators, first = X[:, starts[i] : starts[i] + widths[i]], feature.indicated.start
        held = np.flatnonzero(found >= first)
        indicators[held, found[held] - first] = 1
        # With one indicator for two levels, 0 would claim that a new value is the first level.
        indicators[found < 0 if first else found == UNKNOWN] = np.nan
    return X


def binary_features(table: Table, features: Mapping[int, Feature]) -> tuple[str, ...]:
    """The numeric features that hold only 0 and 1 in some 200 rows, spread over the table."""
    rows = table.values[:: 1 + len(table) // 200]
    binary = ((rows == 0) | (rows == 1) | np.isnan(rows)).all(axis=0).tolist()
    return tuple(f.name for j, f in features.items() if binary[j] and not f.levels)


def _as_slice(indices: Array) -> Array | slice:
    """A slice if they run on without a gap, as it copies several times as fast."""
    if len(indices) and (np.diff(indices) == 1).all():
        return slice(indices[0], indices[-1] + 1)
    return indices
