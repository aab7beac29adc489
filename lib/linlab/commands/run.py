"""`linlab run`: start Snakemake on the workflow that ships with the package."""

import argparse
import json
import os
import re
import shlex
import sys
from pathlib import Path

from linlab.commands import reading
from linlab.config.layers import read_yaml
from linlab.errors import LinlabError
from linlab.workflow.home import HOME, lend_caches

CORES = re.compile(r"-[a-z]*?[jc](\d*|all)|--(jobs|cores|profile|workflow-profile)(=.*)?")
DRY_RUN = re.compile(r"-[fFk]*n\w*|--dry-?run")
VERBOSITY = re.compile(r"-[a-zF]*[pq][a-zF]*|--(printshellcmds|verbose|quiet(=.*)?)")
DESCRIPTION = """Run the studies on the data in pp3data/ or --data, and write figures/report.pdf.
Only what a change affects is made again.

targets:
  figures/all            every study and the report (the default)
  figures/STUDY/all      one of compare, curves, covariance, race, stepsize and crossval
  submission             figures/pp3-report.pdf, pp3.zip and everything.pdf
  FILE                   any result in figures/ or intermediate/"""
EPILOGUE = """Any other option goes to Snakemake (see `snakemake --help`), such as:
  -j N  jobs at a time (4)   -n  only list the work   -p  print commands   -F  redo all"""


def parser() -> argparse.ArgumentParser:
    """Return the parser of the options that linlab handles. Any others are Snakemake's."""
    parser = argparse.ArgumentParser(
        "linlab run",
        "linlab run [TARGET …] [options]",
        DESCRIPTION,
        EPILOGUE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--data", metavar="PATH", help="a folder of data sets, or one file")
    add("--measure", metavar="NAME", help="auto, error, auc, log_loss, balanced_error, …")
    add("--threshold", metavar="P", help="of the recommended model's probability")
    add("--seed", help="the seed of every random choice (default: 0)")
    add("--config", "-C", metavar="KEY=VALUE", nargs="*", action="extend", help="any setting")
    add(
        "--configfile",
        "--configfiles",
        metavar="FILE",
        nargs="+",
        action="extend",
        help="a file of settings",
    )
    reading.add_options(parser)
    return parser


def main(arguments: list[str]) -> None:
    """Translate the `arguments` into a Snakemake command, which replaces this process."""
    ours, theirs = parser().parse_known_args(arguments)
    for word in theirs[:1]:  # a later word may be an option's value
        if Path(word).exists() and not {"figures", "intermediate", "submission"} & set(
            Path(word).parts
        ):
            raise LinlabError(f"{word} is not a target; for data, use --data {shlex.quote(word)}")
    settings = reading.given(vars(ours))
    settings |= {
        key: value
        for key in ("data", "measure", "threshold", "seed")
        if (value := getattr(ours, key))
    }
    entries = [
        *map(_config_entry, ours.config or ()),
        *(f"{k}={_yaml_document(v)}" for k, v in settings.items()),
    ]
    for file in ours.configfile or ():
        read_yaml(Path(file))  # Snakemake would report a mistake in it with a traceback.
    command = [sys.executable, "-P", "-m", "snakemake"]
    command += [] if any(map(CORES.fullmatch, theirs)) else ["-j4"]
    if any(map(DRY_RUN.fullmatch, theirs)) and not any(map(VERBOSITY.fullmatch, theirs)):
        command += ["--quiet=rules"]  # The Snakefile then prints its own short list of jobs.
    command += [f"--snakefile={HOME}/Snakefile", *theirs]
    command += ["--configfile", *ours.configfile] if ours.configfile else []
    command += ["--config", *entries] if entries else []
    lend_caches()
    os.execv(sys.executable, command)


def _config_entry(word: str) -> str:
    """Return an argument of --config, after checking that it has the form KEY=VALUE."""
    if not re.match(r"[A-Za-z_][\w-]*\w=", word):
        raise LinlabError(
            f"--config {word}: expected KEY=VALUE, as in alpha=1 or "
            "'learners={svm: {C: 10}}'; targets go before --config"
        )
    return word


def _yaml_document(value: object) -> str:
    """Return `value` as a whole YAML document.

    Snakemake then strips no quotes from it, and 1.10 stays 1.10.
    """
    return f"--- {json.dumps(value, ensure_ascii=False)} #"
