"""Keep the spelling of codes that look like numbers: 250.1 and 250.10 are different diagnoses.

A reader judges by the first rows which columns to keep as text, and parses the others' numbers. If
one of those then proves to hold codes, the table is read once more.
"""

from collections.abc import Callable, Collection
from contextlib import suppress

from linlab.data.columns.examples import match_columns
from linlab.data.columns.heuristics import has_fractions, holds_numbers
from linlab.data.dataset import Encoding
from linlab.data.files.opening import position
from linlab.data.formats.layout import Hints
from linlab.data.notation import format_number, is_number, number
from linlab.data.table import Column, Table
from linlab.errors import LinlabError


def keeping_codes(read: Callable[[Collection[int]], Table], hints: Hints) -> Table:
    """Return the table that `read` makes, reading again if codes were parsed as numbers.

    `read` takes the indices of the columns that it must keep as text.
    """
    table = read(())
    if hints.trained:
        lost = _trained_codes(table, hints.trained.encoding)
    else:
        lost = _found_codes(table, hints.categories)
    return read({column.index for column in lost}) if lost else table


def _found_codes(table: Table, categories: Collection[str]) -> list[Column]:
    """Return the categorical columns in which numbers with fractions were parsed."""
    named = {position(name, table.names, numbered=True) for name in categories}
    columns = (table.column(j) for j in {*table.words, *named} if j is not None)
    return [
        column
        for column in filter(_is_parsed, columns)
        if (column.index in named or column.stored == "categorical" or _holds_codes(column))
        and has_fractions(column)
    ]


def _holds_codes(column: Column) -> bool:
    """Say whether the column mixes numbers with words that make it categorical.

    Unknown values, which `missing` may yet name, do not turn measurements into codes.
    """
    return bool(column.strays.any()) and not holds_numbers(column)


def _trained_codes(table: Table, encoding: Encoding) -> list[Column]:
    """Return the parsed columns of a model's features that have a level which parsing respells."""
    coded = [f.name for f in encoding.features if any(map(_is_respelled, f.levels))]
    with suppress(LinlabError):  # The caller matches the columns too, and reports any fault.
        if coded:
            found = match_columns(table, encoding)
            return [found[name] for name in coded if _is_parsed(found[name])]
    return []


def _is_parsed(column: Column) -> bool:
    return len(column.words.rows) < len(column)


def _is_respelled(level: str) -> bool:
    """Say whether parsing the level as a number loses its spelling, as with 250.10."""
    return is_number(level) and ((value := number(level)) is None or format_number(value) != level)
