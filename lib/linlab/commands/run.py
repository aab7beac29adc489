"""`linlab run`: Snakemake, pointed at the workflow that ships with the package."""

import os
import re
import sys

from linlab.workflow.home import HOME

CORES = re.compile(r"-[a-z]*?[jc](\d*|all)|--(jobs|cores|profile|workflow-profile)(=.*)?")


def main(arguments: list[str]) -> None:
    cores = [] if any(map(CORES.fullmatch, arguments)) else ["-j4"]
    snakemake = [sys.executable, "-P", "-m", "snakemake", *cores, f"--snakefile={HOME}/Snakefile"]
    os.execv(sys.executable, [*snakemake, *arguments])
