"""`linlab inspect`: print the role that each column of a file was given, and why."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from linlab.commands.reading import given
from linlab.config.layers import gather
from linlab.config.schema import parse, reading_of
from linlab.data.columns.encoding import tally
from linlab.data.columns.plan import assign_options_and_label, build, make_plan
from linlab.data.columns.roles import OPTION, Decision, assign
from linlab.data.dataset import facts
from linlab.data.files.discovery import data_file, name_of
from linlab.data.loading import reading, training_cells
from linlab.data.overrides import Reading
from linlab.data.table import Column, Table
from linlab.errors import LinlabError
from linlab.wording import counted

HEADER = ("column", "role", "why", "distinct", "unknown", "examples")
EXAMPLES, LONGEST = 3, 24


def main(data: Path, configfile: Path | None, **flags: Any) -> None:
    config = parse(gather([configfile] if configfile else []))
    options = reading(**reading_of(config, name_of(data_file(data)), given(flags)))
    for line in lines(*training_cells(data, options), options):
        print(line)


def lines(table: Table, labels: Table | None, options: Reading) -> Iterator[str]:
    """Yield a line for each column, then a summary of the data set or why it cannot be built."""
    try:
        plan = make_plan(table, labels, options)
    except LinlabError as error:
        settled: dict[int, Decision] = {}
        with suppress(LinlabError):
            assign_options_and_label(table, labels, options, settled)
        yield from _column_lines(table, assign(table, settled, not options.group))
        yield "\n" + "; ".join([counted(len(table), "row"), *table.remarks])
        yield f"Not ready to train on: {error}"
        return
    yield from _column_lines(plan.table, plan.roles)
    try:
        data = build(plan, options)
    except LinlabError as error:
        yield f"\nNot ready to train on: {error}"
        return
    yield "\n" + facts(data)["description"]
    yield from (f"Caution: {caution}" for caution in data.cautions)


def _column_lines(table: Table, roles: Sequence[Decision]) -> Iterator[str]:
    rows = [HEADER, *map(_row, table.columns, roles)]
    widths = [max(len(row[j]) for row in rows) for j in range(len(HEADER))]
    for row in rows:
        cells = (f"{cell:{side}{n}}" for cell, side, n in zip(row, "<<<>><", widths, strict=True))
        yield "  ".join(cells).rstrip()


def _row(column: Column, decision: Decision) -> tuple[str, ...]:
    """Return the cells under `HEADER` for one column.

    The examples are the commonest values of a category or a label, and the first of any other
    column.
    """
    if decision.role in ("category", "label"):
        values = list(tally(column))
        distinct, unknown = len(values), len(column) - column.known
    else:
        texts = map(column.text, range(min(len(column), 1000)))
        values = list(dict.fromkeys(text for text in texts if not column.is_unknown(text)))
        known = len(column.numbers) if decision == ("number", OPTION) else column.known
        distinct, unknown = column.n_distinct, len(column) - known
    examples = ", ".join(_truncate(value, LONGEST) for value in values[:EXAMPLES])
    return _truncate(column.name, 60), *decision, f"{distinct:,}", f"{unknown:,}", examples


def _truncate(text: str, most: int) -> str:
    """Cut `text` to `most` characters, and replace control characters, which a terminal obeys."""
    text = "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in text[: most + 1])
    return text if len(text) <= most else text[: most - 1] + "…"
