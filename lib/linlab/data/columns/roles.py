"""Give each column a role and a reason. Options decide first, then declarations, then `RULES`."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from linlab.data.columns import heuristics
from linlab.data.columns.encoding import is_tick_box
from linlab.data.columns.heuristics import IDENTIFIER, INDIVIDUAL, TELLING_HEADING
from linlab.data.files.opening import position
from linlab.data.overrides import Reading, no_column
from linlab.data.table import Column, Table
from linlab.errors import LinlabError
from linlab.store.record import Array

PLAIN = ("number", "category")  # the roles of features whose values can be compared as they are
FEATURES = (*PLAIN, "date", "text")
OPTION = "by option"
NONE = "none"  # as `group` or `time`, it says that linlab is not to look for one


class Decision(NamedTuple):
    """A column's role, and the reason for it in words for the user."""

    role: str  # label, one of `FEATURES`, identifier, group, time or ignore
    reason: str


NUMBERS = Decision("number", "numbers")
ZERO_PADDED = Decision("category", "digits with leading zeros")
SCATTERED = Decision("ignore", "nearly every value is different")
RULES: dict[Decision, Callable[[Column], bool]] = {  # the first that holds decides
    Decision("ignore", "empty"): heuristics.is_empty,
    Decision("group", "declared"): lambda column: column.stored == "group",
    Decision("ignore", "the same date in every row"): lambda column: (
        column.known == len(column) and heuristics.holds_dates(column) and column.n_distinct == 1
    ),
    Decision("date", "dates"): lambda c: c.stored != "index" and heuristics.holds_dates(c),
    Decision("identifier", "headed as an identifier"): heuristics.headed_as_identifier,
    Decision("category", "headed as a code"): heuristics.headed_as_code,
    Decision("date", "digits like 20240131"): heuristics.holds_dates_as_digits,
    Decision("identifier", "counts the rows"): heuristics.counts_rows,
    Decision("identifier", "close whole numbers that never repeat"): heuristics.never_repeats,
    Decision("identifier", "long serial numbers"): heuristics.holds_serial_numbers,
    Decision("text", "free text"): lambda c: c.stored != "index" and heuristics.is_prose(c),
    Decision("identifier", "a different text in every row"): lambda column: (
        heuristics.names_each_row(column) and not heuristics.holds_dates(column)
    ),
    Decision("ignore", "the frame's index"): lambda column: column.stored == "index",
    Decision("category", "one value or a blank"): is_tick_box,
    Decision("category", "stored as categories"): heuristics.is_stored_as_codes,
    ZERO_PADDED: heuristics.has_leading_zeros,
    NUMBERS: heuristics.holds_numbers,
    Decision("category", "texts that repeat"): heuristics.repeats,
    SCATTERED: lambda _: True,
}
DECLARED = {
    "continuous": Decision("number", "declared"),
    "discrete": Decision("category", "declared"),
    "output": Decision("category", "declared"),  # when an option names another label
    "identifier": Decision("identifier", "stands before the declared values"),
    "ignore": Decision("ignore", "declared as ignore"),
}


def decide(column: Column) -> Decision:
    """Return one column's role, from its declaration or else from the first rule that holds."""
    if column.declared and column.declared.kind in DECLARED and column.known:
        names = column.index == 0 and column.declared.kind == "ignore"
        if names and len(column.counts) == len(column):
            return Decision("identifier", "declared as ignore, and different in every row")
        return DECLARED[column.declared.kind]
    return next(decision for decision, holds in RULES.items() if holds(column))


def assign(table: Table, settled: Mapping[int, Decision], grouping: bool = True) -> list[Decision]:
    """Return a decision for every column, keeping those that are already `settled`.

    With `grouping`, an identifier that repeats becomes the group.
    """
    roles = [NUMBERS] * len(table.names)
    for j in {*np.flatnonzero(~_plainly_numeric(table)).tolist(), *settled}:
        roles[j] = settled.get(j) or decide(table.column(j))
    if grouping:
        identifiers = [table.column(j) for j in with_role(roles, "identifier")]
        repeating = [column for column in identifiers if 4 <= column.n_distinct < column.known]
        if repeating:
            column = max(repeating, key=lambda c: (_is_subject_heading(c.name), c.n_distinct))
            roles[column.index] = Decision("group", "an identifier that repeats")
    return roles


def with_role(roles: list[Decision], *wanted: str) -> list[int]:
    """Return the indices of the columns that have one of the `wanted` roles."""
    return [j for j, decision in enumerate(roles) if decision.role in wanted]


def from_options(
    table: Table, options: Reading, lenient: bool
) -> tuple[dict[int, Decision], list[str]]:
    """Return the roles that the options give, by column index, and any remarks.

    An option that names an absent column is refused. If `lenient`, it only earns a remark, unless
    the option is `group` or `time`.
    """
    wishes = [
        *(("columns", name, role) for name, role in options.columns.items()),
        *(("drop", name, "ignore") for name in options.drop),
        *((role, getattr(options, role), role) for role in ("group", "time")),
    ]
    settled: dict[int, Decision] = {}
    remarks = []
    for option, name, role in (wish for wish in wishes if wish[1]):
        index = position(name, table.names, numbered=True)
        if index is None and option == role and name.casefold() == NONE:
            continue
        if index is None and (option == role or not lenient):
            raise no_column(table.path, table.names, option, name, role)
        if index is None:
            remarks.append(f"no column {name} to {'drop' if role == 'ignore' else 'give a role'}")
        elif role == "time" and settled.get(index) == ("group", OPTION):
            raise LinlabError(f"{table.path}: group and time both name {name!r}; keep one of them")
        else:
            settled[index] = Decision(role, OPTION)
    return settled, remarks


def _is_subject_heading(name: str) -> bool:
    return bool(IDENTIFIER.fullmatch(name) or INDIVIDUAL.fullmatch(name))


def _plainly_numeric(table: Table) -> Array:
    """Return a mask of the columns that are plainly numeric features.

    These skip the rules, which take one column at a time, since a table may have thousands.
    """
    if table.declarations:
        return np.zeros(len(table.names), bool)
    head = table.values[:20]
    ordinary = table.plain & (np.trunc(head) != head).any(axis=0)
    whole = np.flatnonzero(table.plain & ~ordinary)
    whole = whole[(whole > 0) & ~heuristics.may_number_rows(table.values, whole)]
    whole = whole[table.values[0, whole] < heuristics.EARLIEST_DATE]
    ordinary[[j for j in whole.tolist() if not TELLING_HEADING.fullmatch(table.names[j])]] = True
    ordinary[[*table.stored, *table.words]] = False
    return ordinary
