"""Refuse the cells that do not fit their column's role."""

from collections.abc import Iterable

import numpy as np

from linlab.data.column import Column
from linlab.data.levels import UNSEEN, level_codes
from linlab.data.notation import MISSING, readings
from linlab.data.options import refusal
from linlab.data.signs import has_few_values, has_suffixed_codes, holds_numbers
from linlab.data.table import Table
from linlab.errors import LinlabError
from linlab.wording import listed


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
