"""Whole processes: the command line and the workflow."""

import shlex
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from harness import Case
from inputs import FILES, ROOT, SHARED, available
from linlab.store.rows import read_table

COURSE = FILES["usps"].parent
BIN = Path(sys.executable).parent
SNAKEMAKE: list[Path | str] = [BIN / "snakemake", "-j4", "--snakefile", ROOT / "Snakefile"]
BASELINE = "ca258a2"  # in which small data sets shared their jobs
PEER_FIT = """
import pickle, sys, numpy as np
from sklearn.linear_model import LogisticRegression
X, t = (np.loadtxt(path, delimiter=",") for path in sys.argv[1:])
X = np.column_stack([np.ones(len(t)), X])
model = LogisticRegression(C=10, fit_intercept=False, solver="newton-cg", tol=1e-7).fit(X, t)
pickle.dump(model, open("model.pickle", "wb"))
print(f"Training accuracy: {model.score(X, t):.4f}")
"""


def cases() -> Iterator[Case]:
    with TemporaryDirectory() as scratch:
        if len(available("A", "B", "usps")) == 3:
            yield fit_case(Path(scratch))
            yield from (compare_case(Path(scratch), name) for name in ("pima", "page_blocks0"))
            yield curves_case()
            yield from studies_case(Path(scratch))
            yield idle_case(Path(scratch))


def run(folder: Path | str, *command: Path | str) -> str:
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    return done.stdout + done.stderr


def fit_case(folder: Path) -> Case:
    def accuracy(*command: Path | str) -> str:
        return run(folder, *command).split("Training accuracy: ")[1][:6]

    ours = partial(accuracy, BIN / "linlab", "fit", "blr", FILES["usps"], "-o", "model.npz")
    peer = partial(
        accuracy, sys.executable, "-c", PEER_FIT, FILES["usps"], COURSE / "labels-usps.csv"
    )
    peers = {"scikit-learn script": peer}
    return Case("linlab fit blr, whole process", "usps", 2, ours, peers, lambda a, _: a == peer())


def compare_case(folder: Path, name: str) -> Case:
    """Ours also draws, typesets and saves. Their folds differ, so AUCs agree only within noise."""
    table = SHARED / "datasets" / "suite" / f"{name}.csv"

    def auc(*command: Path | str) -> float:
        return float(run(folder, *command, table).split("AUC ")[1][:5])

    ours = partial(auc, BIN / "linlab", "compare")
    peers = {"search, n_jobs=2": partial(auc, sys.executable, ROOT / "benchmarks/peer_search.py")}
    return Case("linlab compare, whole process", name, 1, ours, peers, lambda a, b: a < b + 0.015)


def curves_case() -> Case:
    """Both from nothing, on two workers. Their splits differ, so errors agree only within noise."""

    def ours() -> dict[str, float]:
        with TemporaryDirectory() as folder:
            run(folder, *SNAKEMAKE, "-j2", "figures/curves/all", "--config", f"data={COURSE}")
            rows = read_table(Path(folder, "figures/curves/summary.csv"))
        return {f"{row['dataset']} {row['learner']}": row["error_mean"] for row in rows}

    def peer() -> dict[str, float]:
        with TemporaryDirectory() as folder:
            script = ROOT / "benchmarks" / "peer_curves.py"
            lines = run(folder, sys.executable, "-W", "ignore", script, COURSE).splitlines()
        return {line.rpartition(" ")[0]: float(line.split()[2]) for line in lines[:6]}

    def correct(answer: dict[str, float], ours: dict[str, float]) -> bool:
        return len(answer) == 6 and all(abs(answer[k] / ours[k] - 1) < 0.2 for k in ours)

    peers = {"learning_curve(n_jobs=2) script": peer}
    return Case("figures/curves/all from nothing", "course", 2, ours, peers, correct)


def studies_case(folder: Path) -> Iterator[Case]:
    """They may take 1.3 times as long as at the baseline, if the history is at hand."""
    (released := folder / "released").mkdir()
    unpack = f"git archive {BASELINE} | tar -x -C {shlex.quote(str(released))}"
    if subprocess.run(unpack, shell=True, cwd=ROOT, capture_output=True).returncode:
        return

    def studies(project: Path) -> list[float]:
        with TemporaryDirectory() as empty:
            settings = (f"data={COURSE}", "studies=[curves,covariance,race,stepsize,crossval]")
            run(empty, *SNAKEMAKE[:-1], project / "Snakefile", "figures/all", "--config", *settings)
            tables = map(read_table, sorted(Path(empty).glob("figures/*/summary.csv")))
            return [row["error_mean"] for rows in tables for row in rows]

    def correct(answer: list[float], ours: list[float]) -> bool:
        return len(answer) == len(ours) > 0 and np.allclose(answer, ours, rtol=0, atol=0.01)

    peers = {f"linlab at {BASELINE}": partial(studies, released)}
    ours = partial(studies, ROOT)
    yield Case("five studies from nothing", "course", 1 / 1.3, ours, peers, correct)


def idle_case(folder: Path) -> Case:
    """The first call of each builds; the timed ones find nothing to do."""
    (trivial := folder / "trivial").mkdir()
    (trivial / "Snakefile").write_text("rule a:\n    output: 'a'\n    shell: 'touch a'\n")
    ours = partial(run, folder, *SNAKEMAKE, "figures/all", "--config", f"data={COURSE}")
    peer = partial(run, trivial, BIN / "snakemake", "-j4")

    def correct(answer: str, built: str) -> bool:
        return "Nothing to be done" in (ours() if answer is built else peer())

    return Case("nothing to do", "course", 1 / 1.5, ours, {"a one-rule Snakefile": peer}, correct)
