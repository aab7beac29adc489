"""The options that say how a file is read, which every command that reads one takes."""

import argparse
from collections.abc import Iterable, Mapping
from typing import Any

from linlab.errors import LinlabError

# For each key of config.yaml: its flag, the flag's argument, whether it may be repeated, its help.
OPTIONS = {
    "label": ("--label", "COLUMN", False, "the column that holds the classes"),
    "positive": ("--positive", "CLASS[,…]", True, "the positive class; alone, against the rest"),
    "negative": ("--negative", "CLASS[,…]", True, "the negative class, if there are over two"),
    "drop": ("--drop", "COLUMN", True, "leave a column out; may be repeated"),
    "group": ("--group", "COLUMN", False, "a column whose rows belong together, or none"),
    "time": ("--time", "COLUMN", False, "numbers or dates that order the rows, or none"),
    "columns": (
        "--column",
        "COLUMN=ROLE",
        True,
        "number, category, date, text, identifier, ignore",
    ),
    "header": ("--header", "LINE", False, "the header's line, counted from 1, or none"),
    "missing": ("--missing", "MARK", True, "the mark of an unknown value; may be repeated"),
    "sheet": ("--sheet", "SHEET", False, "a workbook's sheet, by name or by number from 1"),
}


def add_options(parser: argparse.ArgumentParser, keys: Iterable[str] = OPTIONS) -> None:
    """Add to `parser` the flags of the reading options named by `keys`."""
    add = parser.add_argument_group("reading the data").add_argument
    for key in keys:
        flag, argument, repeats, text = OPTIONS[key]
        add(flag, dest=key, metavar=argument, action="append" if repeats else "store", help=text)


def given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the reading options among parsed arguments, as config.yaml would hold them."""
    options = {key: arguments[key] for key in OPTIONS if arguments.get(key) is not None}
    if "columns" in options:
        options["columns"] = dict(map(_parse_column_role, options["columns"]))
    return options


def _parse_column_role(text: str) -> tuple[str, str]:
    name, _, role = text.rpartition("=")
    if not name:
        raise LinlabError(f"--column {text}: expected COLUMN=ROLE, as in --column zip=category")
    return name, role
