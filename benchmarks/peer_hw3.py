"""The job of `HW3` as a scikit-learn script: `peer_hw3.py task.names train.data test.data [true]`.

It reads the CS 760 form only, and trains scikit-learn's perceptron with the same early stopping.
"""

import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import SGDClassifier
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

Array = NDArray[Any]
SIGMAS = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
EARLY = {"early_stopping": True, "validation_fraction": 0.2, "n_iter_no_change": 100}


def words(path: str) -> list[list[str]]:
    lines = re.sub("//.*", "", Path(path).read_text()).replace(",", " ").splitlines()
    return [line.split() for line in lines if line.strip()]


def read(path: str, features: list[list[str]]) -> tuple[Array, Array, list[str]]:
    table = np.array([word for line in words(path) for word in line]).reshape(-1, len(features))
    columns = {}
    for (name, kind, *values), cells in zip(features, table.T, strict=True):
        if kind == "output":
            t = cells == max(values)
        elif kind == "continuous":
            columns[name] = cells.astype(float)
        else:
            columns |= {f"{name}={value}": cells == value for value in values}
    return np.column_stack(list(columns.values())), t, list(columns)


def perceptron(X: Array, t: Array, stopping: dict[str, Any] = EARLY) -> Pipeline:
    """One call of `fit`, much the fastest way, though it does not go back to the best epoch."""
    learner = SGDClassifier(
        loss="perceptron",
        alpha=1e-4,
        learning_rate="constant",
        eta0=0.25,
        shuffle=False,
        random_state=0,
        **stopping,
    )
    return make_pipeline(StandardScaler(), learner).fit(X, t)


def sweep(X: Array, t: Array, stopping: dict[str, Any] = EARLY) -> tuple[Array, float, Pipeline]:
    """The exemplars' rows, the best σ and its perceptron, for X in [0, 1]."""
    train, tune = train_test_split(np.arange(len(t)), test_size=0.1, stratify=t, random_state=0)
    rows = train[: min(round(len(t) / 10), 300)]
    D = euclidean_distances(X, X[rows], squared=True)
    trials = []
    for sigma in SIGMAS:
        K = np.exp(np.maximum(-D / sigma**2, -36))  # the floor spares it slow, denormal numbers
        model = perceptron(K[train], t[train], stopping)
        trials.append((model.score(K[tune], t[tune]), sigma, model))
    return rows, *max(trials)[1:]


def main(names: str, train: str, test: str, kernel: str = "false") -> None:
    features = words(names)
    (X, t, columns), (X_test, t_test, _) = read(train, features), read(test, features)
    if kernel == "true":
        scaler = MinMaxScaler().fit(X)
        X, X_test = scaler.transform(X), scaler.transform(X_test)
        rows, sigma, model = sweep(X, t)
        print("Chosen sigma:", sigma)
        X_test = np.exp(-euclidean_distances(X_test, X[rows], squared=True) / sigma**2)
        columns = [f"similarityTo{'Pos' if t[i] else 'Neg'}Example{i + 1}" for i in rows]
    else:
        model = perceptron(X, t)
    print("Epochs run:", model[-1].n_iter_, "\nBias:", model[-1].intercept_[0])
    for weight, column in zip(model[-1].coef_[0], columns, strict=True):
        if abs(weight) > 0.1:
            print(f"{weight:+9.4f}  {column}")
    wrong = model.predict(X_test) != t_test
    print(f"Test-set accuracy: {1 - wrong.mean():.4f} ({(~wrong).sum()}/{len(wrong)})")
    for i in np.flatnonzero(wrong):
        print(f"{'Pos' if t_test[i] else 'Neg'}Example{i + 1}")


if __name__ == "__main__":
    main(*sys.argv[1:])
