"""`linlab.compare` against CatBoost: `python benchmarks/mixed.py [FOLDER] [--peer tf-idf]`.

Each CSV in the folder has a column `label`. On one thread, both sides train on 60% of its rows and
are scored on the rest. linlab's time is that of the whole comparison, and the peer's that of one
fit.
"""

import argparse
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped]
from catboost import CatBoostClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

import linlab
from inputs import SHARED
from linlab.store.record import Array

FEWEST_ROWS = 10  # of a class, for both the training and the test rows to hold enough of it
Scored = tuple[Array, float]  # the new rows' probabilities, and seconds of CPU


def ours(X: Any, t: Array, new: Any) -> Scored:
    """The peer always names a model. Where linlab recommends none, its leader is scored."""
    start = time.process_time()
    result = linlab.compare(X, t, time="none")  # as the test rows are random ones
    model = result.model or linlab.fit(result.recommendation.leader, result.data)
    seconds = time.process_time() - start
    with warnings.catch_warnings(action="ignore"):  # about categories that training never saw
        return model.predict_proba(new), seconds


def catboost(X: Any, t: Array, new: Any) -> Scored:
    """CatBoost has its defaults, with dates as trend, hour, weekday and month."""
    both = pd.concat([X, new])
    for name in both.select_dtypes(exclude="number"):
        if both[name].astype(str).str.match(r"\d{4}-\d\d-\d\d").mean() > 0.9:
            dates = pd.to_datetime(both.pop(name), utc=True).dt
            both[f"{name} trend"] = (dates.floor("s") - dates.floor("s").min()).dt.total_seconds()
            for part in ("hour", "day_of_week", "month"):
                both[f"{name} {part}"] = getattr(dates, part)
    categories = list(both.select_dtypes(exclude="number"))
    both[categories] = both[categories].astype(object).fillna("").astype(str)
    start = time.process_time()
    model = CatBoostClassifier(thread_count=1, verbose=0, allow_writing_files=False)
    model.fit(both[: len(X)], t, cat_features=categories)
    seconds = time.process_time() - start
    return model.predict_proba(both[len(X) :], thread_count=1), seconds


def tf_idf(X: Any, t: Array, new: Any) -> Scored:
    """Logistic regression on the words and pairs of words of all the columns together."""
    texts, new_texts = (part.fillna("").astype(str).agg(" ".join, axis=1) for part in (X, new))
    start = time.process_time()
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    model = make_pipeline(words, LogisticRegression(C=3)).fit(texts, t)
    return model.predict_proba(new_texts), time.process_time() - start


PEERS = {"catboost": catboost, "tf-idf": tf_idf}


def measured(path: Path, peer: str, seed: int) -> Array:
    """Return AUC, log-loss, accuracy and seconds down, for linlab and the peer across."""
    frame = pd.read_csv(path)
    frame = frame[frame["label"].map(frame["label"].value_counts()) >= FEWEST_ROWS]
    labels = pd.factorize(frame.pop("label"), sort=True)[0]
    X, new, t, truth = train_test_split(
        frame, labels, test_size=0.4, stratify=labels, random_state=seed
    )
    found = []
    for side in (ours, PEERS[peer]):
        p, seconds = side(X, t, new)
        auc = roc_auc_score(truth, p if p.shape[1] > 2 else p[:, 1], multi_class="ovr")
        found.append([auc, log_loss(truth, p), np.mean(p.argmax(axis=1) == truth), seconds])
    return np.transpose(found)


def show(name: str, found: Array) -> None:
    scores = " | ".join(f"{value:.4f}" for value in found[:3].ravel())
    print(f"| {name} | {scores} | {found[3, 0]:.1f} | {found[3, 1]:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=SHARED / "datasets" / "large")
    parser.add_argument("--peer", choices=PEERS, default="catboost")
    parser.add_argument("--seed", type=int, default=0, help="of the split")
    arguments = parser.parse_args()
    if not (paths := sorted(arguments.folder.glob("*.csv*"))):
        parser.error(f"{arguments.folder} holds no CSV file")
    titles = (f"{title} | peer" for title in ("AUC", "Log-loss", "Accuracy", "Seconds"))
    print(f"| Table | {' | '.join(titles)} |\n|---|{'--:|' * 8}")
    tables = []
    with threadpool_limits(1):
        linlab.compare(np.arange(40.0)[:, None], np.arange(40) // 20)  # its imports
        for path in paths:
            tables.append(measured(path, arguments.peer, arguments.seed))
            show(path.name.partition(".")[0], tables[-1])
    show("Mean", np.mean(tables, axis=0))


if __name__ == "__main__":
    main()
