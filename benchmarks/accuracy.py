"""`linlab.compare` against scikit-learn's search: `python benchmarks/accuracy.py [FOLDER]`.

Each CSV in the folder has a header, numbers, and 0 or 1 last. On one thread, both sides choose and
refit on 60% of its rows, and are scored on the rest.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

import linlab
from inputs import SHARED
from linlab.store.record import Array
from peer_search import search


class Answer(NamedTuple):
    p: Array  # the new rows' probabilities
    seconds: float  # of CPU
    recommended: bool = True


Side = Callable[[Array, Array, Array], Answer]


def ours(X: Array, t: Array, new: Array) -> Answer:
    """The peer always names a model. Where linlab recommends none, its leader is scored."""
    start = time.process_time()
    result = linlab.compare(X, t)
    model = result.model or linlab.fit(result.recommendation.leader, X, t)
    seconds = time.process_time() - start
    return Answer(model.predict_proba(new)[:, 1], seconds, bool(result.model))


def peer(X: Array, t: Array, new: Array) -> Answer:
    """An SVC that wins is given probabilities by Platt's method, off the clock."""
    start = time.process_time()
    model = search(X, t).best_estimator_
    seconds = time.process_time() - start
    if not hasattr(model, "predict_proba"):
        model = CalibratedClassifierCV(model, ensemble=False).fit(X, t)
    return Answer(model.predict_proba(new)[:, 1], seconds)


def measured(side: Side, path: Path, splits: int) -> Array:
    """Means over the splits: AUC, log-loss, seconds, refusals, and AUC with a refusal as ½."""
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    labels, found = table[:, -1].astype(int), []
    for seed in range(splits):
        X, new, t, truth = train_test_split(
            table[:, :-1], labels, test_size=0.4, stratify=labels, random_state=seed
        )
        p, seconds, recommended = side(X, t, new)
        auc = roc_auc_score(truth, p)
        strictly = auc if recommended else 0.5
        found.append([auc, log_loss(truth, p), seconds, not recommended, strictly])
    return np.mean(found, axis=0)


def line(name: str, both: Array) -> str:
    cells = "".join(f"{value:9.4f}" for value in both[:, :3].T.ravel())
    return f"{name:20}{cells}{both[1, 2] / both[0, 2]:8.1f}×"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=SHARED / "datasets" / "suite")
    parser.add_argument("--splits", type=int, default=10)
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
    print(line("mean", means := np.mean(tables, axis=0)))
    refused, strictly = means[0, 3:]
    print(f"linlab recommended nothing in {refused:.1%}; with those as ½ its AUC is {strictly:.4f}")


if __name__ == "__main__":
    main()
