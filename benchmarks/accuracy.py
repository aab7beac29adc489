"""`linlab.compare` against scikit-learn's search: `python benchmarks/accuracy.py [FOLDER]`.

Each CSV in the folder has a header, numbers, and 0 or 1 last. On one thread, both sides choose and
refit on 60% of its rows, and are scored on the rest.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

import linlab
from inputs import SHARED
from linlab.store.record import Array
from peer_search import search

Side = Callable[[Array, Array, Array], tuple[Array, float]]  # new rows' probabilities, CPU seconds


def ours(X: Array, t: Array, new: Array) -> tuple[Array, float]:
    """Where nothing is recommended, the answer is the share of positives, with an AUC of ½."""
    start = time.process_time()
    model = linlab.compare(X, t).model
    seconds = time.process_time() - start
    return model.predict_proba(new)[:, 1] if model else np.full(len(new), t.mean()), seconds


def peer(X: Array, t: Array, new: Array) -> tuple[Array, float]:
    """An SVC that wins is given probabilities by Platt's method, off the clock."""
    start = time.process_time()
    model = search(X, t).best_estimator_
    seconds = time.process_time() - start
    if not hasattr(model, "predict_proba"):
        model = CalibratedClassifierCV(model, ensemble=False).fit(X, t)
    return model.predict_proba(new)[:, 1], seconds


def measured(side: Side, path: Path, splits: int) -> Array:
    """AUC, log-loss and seconds, each the mean over the splits."""
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    labels, found = table[:, -1].astype(int), []
    for seed in range(splits):
        X, new, t, truth = train_test_split(
            table[:, :-1], labels, test_size=0.4, stratify=labels, random_state=seed
        )
        p, seconds = side(X, t, new)
        found.append([roc_auc_score(truth, p), log_loss(truth, p), seconds])
    return np.mean(found, axis=0)


def line(name: str, both: Array) -> str:
    cells = "".join(f"{value:9.4f}" for value in both.T.ravel())
    return f"{name:20}{cells}{both[1, 2] / both[0, 2]:8.1f}×"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=SHARED / "datasets" / "suite")
    parser.add_argument("--splits", type=int, default=3)
    arguments = parser.parse_args()
    if not (paths := sorted(arguments.folder.glob("*.csv"))):
        parser.error(f"{arguments.folder} holds no CSV file")
    print(f"{'':20}{'AUC':>18}{'log-loss':>18}{'seconds':>18}")
    print(f"{'':20}{'   linlab     peer' * 3}    ratio")
    tables = []
    with threadpool_limits(1):
        for side in (ours, peer):
            measured(side, min(paths, key=lambda path: path.stat().st_size), 1)  # their imports
        for path in paths:
            tables.append([measured(side, path, arguments.splits) for side in (ours, peer)])
            print(line(path.stem, np.array(tables[-1])), flush=True)
    print(line("mean", np.mean(tables, axis=0)))


if __name__ == "__main__":
    main()
