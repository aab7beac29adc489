"""`blr`, `lda` and `qda` through `linlab.fit`, against scikit-learn, its intelex and glum."""

import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from glum import GeneralizedLinearRegressor
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

import intel
import linlab
from harness import Case, Work, timed
from inputs import available, data
from linlab.store.record import Array

ALPHA = 0.1
REPEATS = {"A": 30, "B": 30, "usps": 30, "tiny": 30, "adult": 1}  # of a curve's ten sizes
Problems = list[tuple[Array, Array]]
Solver = Callable[[Array, Array, float], Array]  # Φ, t and a tolerance ↦ w


def cases() -> Iterator[Case]:
    warnings.simplefilter("ignore")  # the checks decide what is good enough
    names = available("A", "B", "usps", "adult", "tiny", "tall", "square", "heavy tails", "wide")
    yield from (blr_case(name, "none") for name in names)
    yield from (blr_case(name, "auto") for name in available("usps", "tall"))
    for learner in ("lda", "qda"):
        for name in available("A", "B", "usps", "tall"):
            yield gaussian_case(learner, name)


def problems(name: str) -> Problems:
    """A learning curve's training sets or, for the large generated inputs, all the rows."""
    X, t = data(name)
    if name not in REPEATS:
        return [(X, t)]
    rng, found = np.random.default_rng(0), []
    for _ in range(REPEATS[name]):
        rows = rng.permutation(len(t))[: 2 * len(t) // 3]
        X_run, t_run = X[rows], t[rows]
        sizes = (round(len(rows) * k / 10) for k in range(1, 11))
        found += [(X_run[:n], t_run[:n]) for n in sizes if 0 < t_run[:n].sum() < n]
    return found


def label(name: str, count: int) -> str:
    return f"{name}, {count} fits" if count > 1 else name


def scikit(
    solver: str, Phi: Array, t: Array, tol: float, kind: Any = LogisticRegression, **more: Any
) -> Array:
    more.setdefault("max_iter", 10_000)
    peer = kind(C=1 / ALPHA, fit_intercept=False, solver=solver, tol=tol, **more)
    return peer.fit(Phi, t).coef_[0]


def glum(solver: str, Phi: Array, t: Array, tol: float) -> Array:
    settings = {"family": "binomial", "l1_ratio": 0, "fit_intercept": False, "max_iter": 10_000}
    peer = GeneralizedLinearRegressor(
        alpha=ALPHA / len(t), solver=solver, gradient_tol=tol, **settings
    )
    return peer.fit(Phi, t).coef_


def solvers(columns: int) -> dict[str, Solver]:
    found: dict[str, Solver] = {s: partial(scikit, s) for s in ("newton-cg", "lbfgs", "liblinear")}
    if kind := intel.ESTIMATORS.get("LogisticRegression"):  # it accelerates no other solver
        found["intelex lbfgs"] = partial(scikit, "lbfgs", kind=kind)
    found["glum lbfgs"] = partial(glum, "lbfgs")
    if columns < 2000:  # beyond that, one d × d factorisation costs more than the others' whole fit
        found["newton-cholesky"] = partial(scikit, "newton-cholesky")
        found["glum irls"] = partial(glum, "irls-ls")
    found["liblinear dual"] = partial(scikit, "liblinear", dual=True, max_iter=100)
    found["sag"] = partial(scikit, "sag", max_iter=100)
    return found


def standardised(Phi: Array) -> Array:
    Z = StandardScaler().fit_transform(Phi)
    Z[:, 0] = 1
    return Z


def blr_case(name: str, scale: str) -> Case:
    """Each peer runs at the loosest tolerance that is right, and is given its column of ones.

    Unless `scale` is none, each side standardises on the clock, and is judged in those units.
    """
    sets, as_given = problems(name), scale == "none"
    prepare = np.asarray if as_given else standardised

    @cache
    def designs() -> Problems:
        return [(np.column_stack([np.ones(len(t)), X]), t) for X, t in sets]

    def solve(solver: Solver, tol: float, count: int | None = None) -> list[Array]:
        return [solver(prepare(Phi), t, tol) for Phi, t in designs()[:count]]

    optima = cache(partial(solve, partial(scikit, "newton-cg"), 1e-11))

    def correct(answer: list[Array], _: object = None) -> bool:
        pairs = zip(answer, optima(), strict=False)
        return all(np.linalg.norm(w - best) <= 1e-4 * np.linalg.norm(best) for w, best in pairs)

    def peers() -> dict[str, Work]:
        found: dict[str, Work] = {}
        fastest = np.inf
        for peer, solver in solvers(sets[0][0].shape[1]).items():
            for tol in 10.0 ** -np.arange(-1, 11):
                seconds, sample = timed(partial(solve, solver, tol, 10))
                if seconds > 2 * fastest:
                    break  # a tighter tolerance would only be slower
                if correct(sample) and correct(solve(solver, tol)):
                    found[f"{peer}, tol {tol:.0e}"] = partial(solve, solver, tol)
                    fastest = min(fastest, seconds)
                    break
        return found

    def ours() -> list[Array]:
        models: Iterator[Any] = (linlab.fit("blr", X, t, alpha=ALPHA, scale=scale) for X, t in sets)
        return [model.weights if as_given else model.model.model.model.weights for model in models]

    work = "blr" if as_given else "blr, standardising"
    return Case(work, label(name, len(sets)), 2, ours, peers, correct)


def gaussian_case(learner: str, name: str) -> Case:
    """Where a covariance is singular the methods differ by design, so only the rest are compared.

    scikit-learn's QDA refuses those, so they are not timed for either side.
    """
    X_test, sets = data(name)[0][:2000], problems(name)
    d = X_test.shape[1]
    if learner == "qda":
        sets = [(X, t) for X, t in sets if np.bincount(t).min() > 1.1 * d + 2]
    regular = [i for i, (_, t) in enumerate(sets) if len(t) > 1.1 * d + 2]

    def peer(solver: str) -> list[Any]:
        kind = LinearDiscriminantAnalysis if learner == "lda" else QuadraticDiscriminantAnalysis
        options = {"tol": 1e-14} if learner == "qda" else {}
        try:
            return [kind(solver=solver, **options).fit(X, t) for X, t in sets]
        except np.linalg.LinAlgError:
            return []

    def correct(answer: list[Any], ours: list[Any]) -> bool:
        other = peer("svd") if answer is ours else ours
        same = (answer[i].predict(X_test) == other[i].predict(X_test) for i in regular)
        return bool(answer) and np.mean([np.mean(agreed) for agreed in same]) > 0.995

    names = ("svd", "lsqr", "eigen") if learner == "lda" else ("svd", "eigen")
    return Case(
        learner,
        label(name, len(sets)),
        2,
        lambda: [linlab.fit(learner, X, t) for X, t in sets],
        {solver: partial(peer, solver) for solver in names},
        correct,
    )
