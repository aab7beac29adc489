"""Estimators with scikit-learn's interface as learners and, once fitted, as models.

A prototype is an estimator's class, or an instance to copy. Each fit makes its own estimator from
the prototype. Nothing here imports scikit-learn until one is fitted.
"""

import copy
import os
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from linlab.errors import LinlabError, in_one_line, suggestion
from linlab.imports import blaming_users_code, is_estimator, resolve_learner
from linlab.learners.base import Model, Status, Step
from linlab.learners.traits import declares
from linlab.learners.wrappers import scaled
from linlab.options import check_options, convert
from linlab.scoring import class_count
from linlab.store.record import Array

FOREST = "sklearn.ensemble:RandomForestClassifier"
BOOSTING = "sklearn.ensemble:HistGradientBoostingClassifier"

LEAST = np.finfo(float).tiny  # stands for a probability of 0, so that log odds are finite
HAIR = 1e-9  # the most by which a score is moved past the threshold
THRESHOLDED = {"FixedThresholdClassifier", "TunedThresholdClassifierCV"}  # these do not cut at ½

METHODS = ("predict_proba", "decision_function", "predict")  # sources of scores, the best first


# --------------------------------------------------------------------------------------------------
# The built-in tree ensembles
# --------------------------------------------------------------------------------------------------


@declares("forest", gloss="scikit-learn's random forest", estimator=FOREST, classes=True)
def forest(X: Array, t: Array, rng: np.random.Generator, **options: Any) -> Iterator[Step]:
    """Fit a random forest to the standardised columns.

    The `options` are those of scikit-learn's `RandomForestClassifier`, and one step is yielded.
    Its trees work in float32 and take values within 10⁻⁷ as equal, so on columns as given they
    would not see a tiny spread, or a small one around a large mean.
    """
    return scaled(learn)(X, t, rng, prototype=resolve_learner(FOREST, "forest"), **options)


@declares(
    "boosting", gloss="scikit-learn's gradient-boosted trees", estimator=BOOSTING, classes=True
)
def boosting(X: Array, t: Array, rng: np.random.Generator, **options: Any) -> Iterator[Step]:
    """Fit gradient-boosted trees to the binned columns.

    The `options` are those of scikit-learn's `HistGradientBoostingClassifier`, and one step is
    yielded.
    """
    return learn(X, t, rng, prototype=resolve_learner(BOOSTING, "boosting"), **options)


# --------------------------------------------------------------------------------------------------
# Any estimator as a learner
# --------------------------------------------------------------------------------------------------


@declares("", classes=True)
def learn(
    X: Array, t: Array, rng: np.random.Generator, /, *, prototype: Any, **options: Any
) -> Iterator[Step]:
    """Fit a new estimator, made from the `prototype` and the `options`, and yield it as one step.

    The notes give its library's version and its first warning, if there was one.
    """
    with _guarding_calls(prototype) as caught:
        estimator = new_estimator(prototype, options)
        parts = parts_of(estimator)
        for part in parts:
            set_seed_and_threads(part, rng)
        estimator.fit(X, t)
    logistic = _scoring_method(estimator) == "predict_proba" and THRESHOLDED.isdisjoint(
        map(name_of, parts)
    )
    notes = _library(estimator)
    if caught:
        notes["warning"] = in_one_line(caught[0].message)
    if any(warning.category.__name__ == "ConvergenceWarning" for warning in caught):
        notes["status"] = Status.CAP
    yield Step(_iterations(estimator), Foreign(estimator, logistic, class_count(t)), notes)


@dataclass(frozen=True, eq=False)
class Foreign(Model):
    """A fitted `estimator`. Its scores rank the rows, and its own `predict` decides them."""

    estimator: Any
    logistic: bool  # whether the scores are log odds
    classes: int = 2

    @property
    def probabilistic(self) -> bool:
        return self.logistic

    @property
    def moderated(self) -> bool:
        return False

    def log_odds(self, X: Array) -> Array:
        """Return the log odds of the estimator's probabilities, even where `predict` disagrees."""
        return self._scored(X, agreeing=not self.logistic)

    def decision_function(self, X: Array) -> Array:
        """Return scores whose signs agree with the estimator's `predict`.

        A score at 0, or on the wrong side of it, moves just past it and keeps its rank.
        """
        return self._scored(X, agreeing=True)

    def _scored(self, X: Array, agreeing: bool) -> Array:
        if not len(X):
            return np.zeros((0, self.classes) if self.classes > 2 else 0)
        X = X.view()
        X.flags.writeable = False  # it is the caller's
        with _guarding_calls(self.estimator):
            if self.classes > 2:
                return self._class_scores(X, agreeing)
            if (method := _scoring_method(self.estimator)) == "predict":
                return self._signs(X)
            a = self._scores(method, X)
            if not (agreeing and hasattr(self.estimator, "predict")):
                return a
            sign = self._signs(X)
            return np.where(sign * a <= 0, sign * HAIR / (1 + abs(a)), a)

    def _class_scores(self, X: Array, agreeing: bool) -> Array:
        """Return a score for each of more than two classes. The predicted one's may be raised."""
        a = np.zeros((len(X), self.classes))
        if (method := _scoring_method(self.estimator)) != "predict":
            a[:] = getattr(self.estimator, method)(X)
            a = np.log(np.maximum(a, LEAST)) if method == "predict_proba" else a
        if method == "predict" or (agreeing and hasattr(self.estimator, "predict")):
            predicted, best = np.reshape(self.estimator.predict(X), len(X)), a.max(axis=1)
            rows = np.flatnonzero(a.argmax(axis=1) != predicted)
            a[rows, predicted[rows]] = best[rows] + 1e-6 * (1 + np.abs(best[rows]))
        return a

    def _scores(self, method: str, X: Array) -> Array:
        scores = np.asarray(getattr(self.estimator, method)(X), dtype=float)
        if method == "decision_function":
            return scores.reshape(len(X))
        negative, positive = np.log(np.maximum(scores.reshape(len(X), 2), LEAST)).T
        return positive - negative

    def _signs(self, X: Array) -> Array:
        """Return the estimator's prediction for each row, as −1 or 1."""
        classes = np.reshape(self.estimator.predict(X), len(X))
        if not ((classes == 0) | (classes == 1)).all():
            raise LinlabError(f"{name_of(self.estimator)} must predict 0 or 1, as a classifier")
        return 2.0 * classes - 1


@contextmanager
def _guarding_calls(estimator: Any) -> Iterator[list[Any]]:
    """Turn the estimator's failure into a one-line error, and yield a list of its warnings.

    The warnings are collected instead of shown, because a study makes many fits.
    """
    with (
        blaming_users_code(foreign=True, culprit=name_of(estimator)),
        warnings.catch_warnings(record=True, action="always") as caught,
    ):
        yield caught


def _scoring_method(estimator: Any) -> str:
    return next((name for name in METHODS if hasattr(estimator, name)), "predict")


def _library(estimator: Any) -> dict[str, str]:
    package = type(estimator).__module__.partition(".")[0]
    version = getattr(sys.modules.get(package), "__version__", None)
    return {"library": f"{package} {version}"} if version else {}


def _iterations(estimator: Any) -> int:
    counts = getattr(estimator, "n_iter_", None)
    return 1 if counts is None else int(np.max(counts))


# --------------------------------------------------------------------------------------------------
# Prototypes
# --------------------------------------------------------------------------------------------------


def name_of(prototype: Any) -> str:
    """Return the name of the prototype's class."""
    return (prototype if isinstance(prototype, type) else type(prototype)).__name__


def checked_options(prototype: Any, given: Any, where: str, loose: Any) -> dict[str, Any]:
    """Return the `given` options, checking that the prototype knows them and makes a classifier.

    Each value is converted to the permissive type `loose`, since a default such as "sqrt" does not
    rule out a number. `where` is the options' place in the configuration, for error messages.
    """
    options = convert(given, dict[str, loose], where)
    if isinstance(prototype, type):
        check_options(prototype, options, where, typed=False)
    elif options:
        known = prototype.get_params() if hasattr(prototype, "get_params") else {}
        for key in (key for key in options if key not in known):
            raise LinlabError(f"{where}.{key}: unknown key; {suggestion(key, known)}")
    with blaming_users_code(foreign=True, culprit=where):
        example = (
            new_estimator(prototype, options)
            if options or isinstance(prototype, type)
            else prototype
        )
        kind = _estimator_type(example)
    # Some methods show only on the class until it is fitted, and others only on the instance.
    scores = any(hasattr(owner, name) for owner in (type(example), example) for name in METHODS)
    if kind != "classifier" or not scores:
        raise LinlabError(f"{where}: {name_of(prototype)} is not a classifier")
    return options


def _estimator_type(estimator: Any) -> str:
    """Return the type that the estimator declares, or "classifier" if it declares none."""
    try:
        return estimator.__sklearn_tags__().estimator_type or "classifier"
    except AttributeError:
        return "classifier"


def new_estimator(prototype: Any, options: Mapping[str, Any]) -> Any:
    """Return a new estimator, which shares nothing with the prototype or the options."""
    options = {key: _with_class_keys(value) for key, value in copy.deepcopy(dict(options)).items()}
    if isinstance(prototype, type):
        return prototype(**options)
    clone = getattr(prototype, "__sklearn_clone__", None)
    estimator = copy.deepcopy(clone() if clone else prototype)  # a frozen part clones to itself
    if options:
        estimator.set_params(**options)
    return estimator


def _with_class_keys(value: Any) -> Any:
    """Return an option's value, with keys such as "0" and "1" turned into integers.

    A configuration's keys are text, but those of `class_weight: {0: 1, 1: 5}` mean classes.
    """
    if isinstance(value, dict) and all(isinstance(key, str) and key.isdecimal() for key in value):
        return {int(key): item for key, item in value.items()}
    return value


def parts_of(estimator: Any) -> list[Any]:
    """Return the estimator and every estimator and splitter in it, such as a pipeline's steps."""
    found, waiting = {}, [estimator]
    while waiting:
        value = waiting.pop()
        if isinstance(value, list | tuple | dict):
            waiting += value.values() if isinstance(value, dict) else value
        elif isinstance(value, type | str | int | float | None) or id(value) in found:
            continue
        elif is_estimator(value) or hasattr(value, "get_n_splits"):
            found[id(value)] = value
            waiting += getattr(value, "__dict__", {}).values()
    return list(found.values())


def set_seed_and_threads(part: Any, rng: np.random.Generator) -> None:
    """Set the seed and the number of threads of an estimator or splitter, in place.

    A seed that the user set is kept. Where OpenMP is limited to one thread, as in a job, `n_jobs`
    is limited to one too.
    """
    settings = getattr(part, "__dict__", {})
    if settings.get("random_state", 0) is None:
        part.random_state = int(rng.integers(2**31))
    alone = (None, 1) if type(part).__module__.startswith("sklearn.") else (1,)  # None may be all
    if settings.get("n_jobs", 1) not in alone and os.environ.get("OMP_NUM_THREADS") == "1":
        part.n_jobs = 1
