"""What the two adapters add to a fit of about 10 ms. The peer is the same fit without them."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import linlab
from harness import Case
from linlab.sklearn import Estimator
from linlab.store.record import Array

FITS = 20  # in one timing
TARGET = 1 / 1.1
Fit = Callable[[Array, Array], Any]


def cases() -> Iterator[Case]:
    def tree() -> Any:
        return DecisionTreeClassifier(random_state=0)

    def pipeline() -> Any:
        return make_pipeline(StandardScaler(), LogisticRegression())

    yield theirs("a decision tree", tree, 1100)
    yield theirs("a `Pipeline`", pipeline, 30_000)
    yield ours("blr", 45_000)
    yield ours("svm", 1800)


def theirs(name: str, make: Callable[[], Any], n: int) -> Case:
    prototype = make()
    adapted, bare = lambda X, t: linlab.fit(prototype, X, t), lambda X, t: make().fit(X, t)
    return case(f"`linlab.fit` of {name}", n, adapted, "its own `fit`", bare)


def ours(name: str, n: int) -> Case:
    adapted, bare = lambda X, t: Estimator(name).fit(X, t), lambda X, t: linlab.fit(name, X, t)
    return case(f'`Estimator("{name}").fit`', n, adapted, "`linlab.fit`", bare)


def case(work: str, n: int, adapted: Fit, peer: str, bare: Fit) -> Case:
    rng = np.random.default_rng(0)
    t = rng.integers(2, size=n)
    X = rng.normal(0.4 * t[:, None], size=(n, 20))
    new = rng.normal(0.2, size=(1000, 20))

    def repeated(fit: Fit) -> Callable[[], Any]:
        return lambda: [fit(X, t) for _ in range(FITS)][-1]

    def correct(model: Any, own: Any) -> bool:
        return np.array_equal(model.predict(new), own.predict(new))

    data = f"{n:,} × 20, {FITS} fits"
    return Case(work, data, TARGET, repeated(adapted), {peer: repeated(bare)}, correct)
