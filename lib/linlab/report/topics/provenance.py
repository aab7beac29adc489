"""How to reproduce the report: settings, digests, versions and the machine."""

import importlib.metadata
import os
import platform
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, grid, prose, table
from linlab.store.paths import CHECK
from linlab.store.rows import read_table

LIBRARIES = ("linlab", "numpy", "scipy", "numba", "matplotlib", "snakemake", "typst")


def section(settings: Mapping[str, Any], checked: bool) -> list[Block]:
    changed = settings["changed"]
    place = "With no data in" if settings["samples"] else "With the files listed below in"
    how = (
        f"{place} `pp3data/`{words.when(changed, ' and these settings in `config.yaml`')}, `make` "
        "(or `linlab run`) rebuilds every number, figure and sentence. All random choices derive "
        f"from the seed, {settings['seed']}; only the times change from run to run. The complete "
        "results are the CSV tables in each study's folder under "
        "`figures/`."
    )
    listing = f'#raw({words.literal(changed.strip())}, block: true, lang: "yaml")'
    cells = [
        cell for name, sha in settings["digests"] for cell in (words.code(name), f"`{sha[:16]}`")
    ]
    across = min(len(cells), 4)
    cells += [""] * (-len(cells) % across)
    rows = [cells[i : i + across] for i in range(0, len(cells), across)]
    files = grid("l" * across, ["File", "SHA-256 begins"] * (across // 2), [rows])
    facts = words.sentences(_check() if checked else "", _machine())
    return [*prose([how, words.when(changed, listing), facts]), table("The data files.", files)]


def _check() -> str:
    rows = read_table(Path(CHECK))
    worst = words.rounded(max(row["difference"] for row in rows), 2)
    return (
        f"As a check, Bayesian logistic regression was fitted to `irlstest` as given. Its "
        f"{len(rows)} weights differ from those given in `irlsw` by at most {worst}."
    )


def _machine() -> str:
    versions = [f"{name}~{version}" for name in LIBRARIES if (version := _version(name))]
    build: Any = np.show_config(mode="dicts")
    blas = build.get("Build Dependencies", {}).get("blas", {})
    library = f"{blas.get('name', 'unknown')} {blas.get('version', '')}".strip()
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = words.plain(model[1] if model else platform.machine())
    return (
        f"The report was built on {platform.system()} ({processor}, "
        f"{words.counted(os.cpu_count() or 1, 'core')}) with "
        f"Python~{platform.python_version()}, {words.joined(versions)}. The BLAS is "
        f"{words.plain(library)}, on one thread."
    )


def _version(name: str) -> str:
    """linlab has none when it runs from a checkout without being installed."""
    try:
        return importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        return ""
