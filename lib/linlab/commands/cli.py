"""The `linlab` command. Each subcommand is imported only when it is the one that runs."""

import argparse
import importlib
import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from linlab.commands import reading
from linlab.errors import one_line_errors


def parser() -> argparse.ArgumentParser:
    """Return the parser of `linlab` and its subcommands. `linlab run` has a parser of its own."""
    top = argparse.ArgumentParser(
        prog="linlab", description="Which classifier, with how much data, trained how?"
    )
    commands = top.add_subparsers(dest="command", required=True)
    compare = commands.add_parser("compare", help="find the best classifier for one table")
    reading.add_options(compare)
    add = compare.add_argument
    add("data", metavar="DATA", type=Path)
    add(
        "-o",
        "--output",
        metavar="FOLDER",
        type=Path,
        default=Path("figures/compare"),
        help="for the report, the model and the tables (default: %(default)s)",
    )
    add("--measure", metavar="M", help="auc, log_loss (the default for over two classes), error, …")
    add("--learners", metavar="A,B", help="in place of blr-auto,additive,gp,trees,blend")
    add(
        "--threshold",
        metavar="P",
        help="predict the positive class when its probability is at least P",
    )
    add("--cost", metavar="C", help="a missed positive costs as much as C false alarms")
    add("--seed", help="the seed of every random choice (default: 0)")
    add("--configfile", metavar="FILE.yaml", type=Path, help="settings to lay over config.yaml")

    commands.add_parser(
        "run",
        add_help=False,
        help="run the workflow here; see `linlab run --help`",
    )

    inspect = commands.add_parser("inspect", help="print each column's role in a file, and why")
    reading.add_options(inspect)
    add = inspect.add_argument
    add("data", metavar="DATA", type=Path)
    add("--configfile", metavar="FILE.yaml", type=Path, help="settings to lay over config.yaml")

    fit = commands.add_parser("fit", help="train a learner on a file and save it")
    reading.add_options(fit)
    add = fit.add_argument
    add("learner", metavar="LEARNER", help="a configured learner, such as blr, or file:function")
    add("data", metavar="DATA", type=Path)
    add("-o", "--output", metavar="MODEL.npz", type=Path, required=True)
    add("--set", metavar="OPTION=VALUE", action="append", default=[], help="a learner's option")
    add("--seed", help="the seed of every random choice (default: 0)")
    add("--configfile", metavar="FILE.yaml", type=Path, help="settings to lay over config.yaml")

    def model_command(name: str, purpose: str, rows: str) -> Callable[..., argparse.Action]:
        """Add a command that applies a saved model to a file, and return its `add_argument`."""
        command = commands.add_parser(name, help=purpose)
        reading.add_options(command, ["header", "missing", "sheet"])
        add = command.add_argument
        add("model", metavar="MODEL.npz", type=Path)
        add("data", metavar="DATA", type=Path, help=rows)
        add("--trust", metavar="NAME", action="append", default=[], help="a module or type to open")
        return add

    add = model_command("predict", "classify a file's rows, as CSV", "rows with or without labels")
    add("--threshold", metavar="P", help="predict the positive class from this probability up")

    add = model_command("validate", "measure a model on other labelled rows", "rows with labels")
    add("--by", metavar="COLUMN", help="repeat the measures for each subgroup of this column")
    add(
        "-o",
        "--output",
        metavar="FOLDER",
        type=Path,
        default=Path("figures/validate"),
        help="for validation.csv and validation.pdf (default: %(default)s)",
    )

    add = model_command(
        "explain", "give each feature's contribution, as CSV", "rows with or without labels"
    )
    add("--orders", metavar="N", help="orders of the features to average over (default: 2 to 32)")

    add = commands.add_parser("show", help="print a model or any other artifact").add_argument
    add("file", metavar="FILE", type=Path, help="an .npz or .csv file that linlab wrote")
    return top


def main() -> None:
    """Parse the command line and call `main` in the subcommand's module."""
    options: dict[str, Any] = {"command": "run", "arguments": sys.argv[2:]}
    if sys.argv[1:2] != ["run"]:  # `run` passes most of its arguments on to Snakemake.
        options = vars(parser().parse_args())
    command = options.pop("command")
    if isinstance(sys.stdout, io.TextIOWrapper):  # The terminal may not encode every character.
        sys.stdout.reconfigure(errors="backslashreplace")
    with one_line_errors("linlab"):
        importlib.import_module(f"linlab.commands.{command}").main(**options)
        sys.stdout.flush()
