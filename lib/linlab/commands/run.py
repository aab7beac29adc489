"""`linlab run`: Snakemake, pointed at the workflow that ships with the package."""

import os
import re
import sys
from pathlib import Path

from linlab.config.layers import read_yaml
from linlab.errors import LinlabError
from linlab.workflow.home import HOME

CORES = re.compile(r"-[a-z]*?[jc](\d*|all)|--(jobs|cores|profile|workflow-profile)(=.*)?")


def main(arguments: list[str]) -> None:
    _check(arguments)
    cores = [] if any(map(CORES.fullmatch, arguments)) else ["-j4"]
    snakemake = [sys.executable, "-P", "-m", "snakemake", *cores, f"--snakefile={HOME}/Snakefile"]
    os.execv(sys.executable, [*snakemake, *arguments])


def _check(arguments: list[str]) -> None:
    """Snakemake answers these slips with a traceback."""
    flag = ""
    for word in arguments:
        if word.startswith("-"):
            flag = word
        elif flag in ("--config", "-C") and not re.match(r"[A-Za-z_][\w-]*=", word):
            raise LinlabError(
                f"--config {word}: expected KEY=VALUE, as in alpha=1 or "
                "'learners={svm: {C: 10}}'; targets go before --config"
            )
        elif flag in ("--configfile", "--configfiles"):
            read_yaml(Path(word))
