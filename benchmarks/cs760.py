"""The CS 760 learners and `HW3` against scikit-learn. Both sides start from unscaled rows."""

import re
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from sklearn.datasets import make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Perceptron, SGDClassifier
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, LinearSVC

import intel
import peer_hw3
from harness import Case, Disagreement, Work
from inputs import SHARED, available, data
from linlab.learners.base import Learner, last
from linlab.learners.kernel import kernel
from linlab.learners.mlp import mlp
from linlab.learners.perceptron import perceptron
from linlab.learners.svm import svm
from linlab.store.record import Array

Predict = Callable[[Array], Array]
EPOCHS = 100
LONG_RUNS = {
    "A": 1000,
    "usps": 1000,
    "adult": 100,
    "tiny": 30_000,
    "tall": 100,
    "wide": 300,
}  # epochs
ETAS = (0.01, 0.03, 0.1)


def cases() -> Iterator[Case]:
    warnings.simplefilter("ignore", ConvergenceWarning)  # the checks decide what is good enough
    yield from map(perceptron_case, available(*LONG_RUNS))
    yield from map(sweep_case, [*available("A", "usps"), "moons"])
    for name in [*available("A", "usps", "adult", "wide"), "moons"]:
        yield svm_case(name, "gaussian")
    for name in available("A", "usps", "wide"):
        yield svm_case(name, "linear")
    for name in [*available("A", "usps", "adult"), "moons"]:
        yield from mlp_cases(name)
    if (SHARED / "datasets" / "cs760").exists():
        yield from map(hw3_case, ["false", "true"])


@cache
def split(name: str) -> tuple[Array, Array, Array, Array]:
    """X and t to train, then a random third of each to test."""
    X, t = make_moons(3000, noise=0.2, random_state=0) if name == "moons" else data(name)
    test, train = np.split(np.random.default_rng(0).permutation(len(t)), [len(t) // 3])
    return X[train], t[train], X[test], t[test]


def fit(learner: Learner, X: Array, t: Array, **options: Any) -> Predict:
    return last(learner(X, t, np.random.default_rng(0), **options)).model.predict


def as_accurate(name: str, references: Iterable[Work], slack: float) -> Callable[..., bool]:
    """Ours may trail the `references`' mean by two standard errors; a peer, ours by `slack`."""
    *_, X, t = split(name)

    def error(predict: Predict) -> float:
        return float(np.mean(predict(X) != t))

    def correct(answer: Predict, ours: Predict) -> bool:
        if answer is not ours:
            return error(answer) <= error(ours) + slack
        p = float(np.mean([error(reference()) for reference in references]))
        return error(ours) <= p + 2 * np.sqrt(2 * p * (1 - p) / len(t))

    return correct


def perceptron_case(name: str) -> Case:
    """Equal epochs over equal rows. The peers are excused from scoring the tuning rows.

    A faultless epoch would end our run at once, so the first rows return with the other label.
    """
    X, t, *_ = split(name)
    again = 2 + len(t) // 200
    X, t, epochs = np.r_[X[:again], X], np.r_[1 - t[:again], t], LONG_RUNS[name]
    rows = slice(len(t) - round(len(t) / 5))

    def peer(make: Callable[..., Any], dtype: type) -> Predict:
        learner = make(max_iter=epochs, tol=None, shuffle=False, eta0=0.25)
        steps = make_pipeline(StandardScaler(), learner)
        return steps.fit(X[rows].astype(dtype, copy=False), t[rows]).predict

    sgd = partial(SGDClassifier, loss="perceptron", learning_rate="constant")
    peers = {
        f"{label} {dtype.__name__}": partial(peer, make, dtype)
        for label, make in {"Perceptron": Perceptron, "SGDClassifier": sgd}.items()
        for dtype in (np.float64, np.float32)
    }
    check = as_accurate(name, peers.values(), 0.15)  # a perceptron's last weights are erratic

    def ours() -> Predict:
        step = last(perceptron(X, t, np.random.default_rng(0), epochs=epochs, patience=epochs))
        if step.iteration < epochs:
            raise Disagreement("linlab ran fewer epochs than the peers")
        return step.model.predict

    return Case("perceptron, equal epochs", name, 2, ours, peers, check)


def sweep_case(name: str) -> Case:
    """scikit-learn's early stopping is slow, so a peer may instead run a fixed 100 epochs."""
    X, t, *_ = split(name)

    def peer(stopping: dict[str, Any]) -> Predict:
        scaler = MinMaxScaler()
        Z = scaler.fit_transform(X)
        rows, sigma, model = peer_hw3.sweep(Z, t, stopping)
        return lambda X: model.predict(rbf_kernel(scaler.transform(X), Z[rows], gamma=sigma**-2))

    peers = {
        "SGDClassifier, early stopping": partial(peer, peer_hw3.EARLY),
        f"SGDClassifier, {EPOCHS} epochs": partial(peer, {"max_iter": EPOCHS, "tol": None}),
    }
    check = as_accurate(name, [peers["SGDClassifier, early stopping"]], 0.15)
    return Case("σ sweep", name, 2, partial(fit, kernel, X, t), peers, check)


def svm_case(name: str, kind: Literal["gaussian", "linear"]) -> Case:
    """An answer is a function that gives the primal objective, which must be within 0.1%."""
    X, t = (part[:10_000] for part in split(name)[:2])
    gamma = 1 / np.count_nonzero(X.std(axis=0) > 1e-12)

    def primal(scores: Array, norm: float) -> float:
        return norm / 2 + float(np.maximum(1 - (2 * t - 1) * scores, 0).sum())

    def norm(vectors: Array, beta: Array) -> float:
        return float(beta @ rbf_kernel(vectors, gamma=gamma) @ beta)

    def ours() -> Callable[[], float]:
        model: Any = last(svm(X, t, np.random.default_rng(0), kernel=kind)).model
        inner = model.model
        return lambda: primal(
            model.decision_function(X),
            norm(inner.vectors, inner.beta) if kind == "gaussian" else sum(inner.weights[1:] ** 2),
        )

    def peer(machine: Any, gram: Callable[[Array], Array] = np.asarray) -> Callable[[], float]:
        Z = StandardScaler().fit_transform(X)
        inputs = gram(Z)
        machine.fit(inputs, t)

        def objective() -> float:
            scores = machine.decision_function(inputs)
            if isinstance(machine, LinearSVC):
                return primal(scores, np.sum(machine.coef_**2))
            vectors, beta = Z[machine.support_], machine.dual_coef_[0]
            linear = np.sum((beta @ vectors) ** 2)
            return primal(scores, norm(vectors, beta) if kind == "gaussian" else linear)

        return objective

    gram = partial(rbf_kernel, gamma=gamma) if kind == "gaussian" else lambda Z: Z @ Z.T
    settings = {"kernel": "rbf" if kind == "gaussian" else kind, "gamma": gamma}
    peers = {
        "SVC": partial(peer, SVC(**settings)),
        "SVC precomputed": partial(peer, SVC(kernel="precomputed"), gram),
    }
    if accelerated := intel.ESTIMATORS.get("SVC"):
        peers["intelex SVC"] = partial(peer, accelerated(**settings))
    if kind == "linear":  # LinearSVC penalises the bias, less so as its column is scaled up
        for scaling in (1, 10):
            for tol in (1e-1, 1e-2, 1e-3):
                machine = LinearSVC(
                    loss="hinge", tol=tol, intercept_scaling=scaling, max_iter=10**5, random_state=0
                )
                peers[f"LinearSVC tol={tol:g}, bias × {scaling}"] = partial(peer, machine)

    def correct(answer: Callable[[], float], ours: Callable[[], float]) -> bool:
        other = peers["SVC precomputed"]() if answer is ours else ours
        return answer() <= other() + 1e-3 * max(other(), 10)

    return Case(f"svm, {kind}", name, 2, ours, peers, correct)


def mlp_cases(name: str) -> Iterator[Case]:
    """Both with our early stopping; then each at its quickest setting that is as accurate."""
    X, t, X_test, t_test = split(name)

    def peer(**settings: Any) -> Predict:
        steps = make_pipeline(StandardScaler(), MLPClassifier([32], random_state=0, **settings))
        return steps.fit(X.astype(np.float32), t).predict

    early = partial(peer, early_stopping=True, validation_fraction=0.2, n_iter_no_change=30)
    peers = {f"MLPClassifier η={eta}": partial(early, learning_rate_init=eta) for eta in ETAS}
    check = as_accurate(name, [cache(peers["MLPClassifier η=0.01"])], 0.01)
    yield Case("mlp, patience 30", name, 2, partial(fit, mlp, X, t), peers, check)

    bar = np.mean(fit(mlp, X, t)(X_test) != t_test) + 0.01  # by our defaults, left to finish

    def adequate(predict: Predict, _: object = None) -> bool:
        return np.mean(predict(X_test) != t_test) <= bar

    def shortest(run: Callable[..., Predict], limit: str) -> partial[Predict]:
        runs = [partial(run, **{limit: length}) for length in (1, 2, 3, 5, 8, 12, 20, 30, 50, 100)]
        return next((run for run in runs if adequate(run())), runs[-1])

    settings: dict[str, dict[str, Any]] = {f"η={e}": {"learning_rate_init": e} for e in ETAS}
    settings["L-BFGS"] = {"solver": "lbfgs"}
    quickest = {
        f"MLPClassifier {label}": shortest(partial(peer, **setting), "max_iter")
        for label, setting in settings.items()
    }
    ours = min(
        (shortest(partial(fit, mlp, X, t, eta=eta), "epochs") for eta in ETAS),
        key=lambda run: run.keywords["epochs"],
    )
    yield Case("mlp, fewest epochs", name, 2, ours, quickest, adequate)


def hw3_case(use_kernel: str) -> Case:
    folder = SHARED / "datasets" / "cs760"
    files = [folder / name for name in ("examples.names", "examples.data", "examples_test.data")]

    def accuracy(*program: str | Path) -> float:
        output = subprocess.check_output([*program, *files, use_kernel], text=True)
        return float(re.findall(r"Test-set accuracy: (\S+)", output)[0])

    return Case(
        "HW3, whole process",
        "examples, kernel" if use_kernel == "true" else "examples",
        2,
        partial(accuracy, Path(sys.executable).with_name("HW3")),
        {"scikit-learn script": partial(accuracy, sys.executable, peer_hw3.__file__)},
        lambda answer, _: answer >= 0.8,
    )
