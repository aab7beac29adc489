"""An estimator with scikit-learn's interface as a learner, and once fitted as a model."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from linlab.errors import LinlabError, in_one_line
from linlab.imports import blaming_users_code
from linlab.learners.foreign.prototypes import METHODS, made, name_of, parts_of, settle
from linlab.learners.models import Model
from linlab.learners.steps import Status, Step
from linlab.store.record import Array

LEAST = np.finfo(float).tiny  # stands for a probability of 0, so that log odds are finite
HAIR = 1e-9  # the most by which a score is moved past the threshold
THRESHOLDED = {"FixedThresholdClassifier", "TunedThresholdClassifierCV"}  # these do not cut at ½


@dataclass(frozen=True, eq=False)
class Foreign(Model):
    """A fitted `estimator`. Its scores rank the rows, and its own `predict` decides them."""

    estimator: Any
    logistic: bool  # whether the scores are log odds

    @property
    def probabilistic(self) -> bool:
        return self.logistic

    @property
    def moderated(self) -> bool:
        return False

    def log_odds(self, X: Array) -> Array:
        """The estimator's probabilities as they are, even where its `predict` disagrees."""
        return self._scored(X, agreeing=not self.logistic)

    def decision_function(self, X: Array) -> Array:
        """A score at 0, or on the wrong side of it, moves just past it and keeps its rank."""
        return self._scored(X, agreeing=True)

    def _scored(self, X: Array, agreeing: bool) -> Array:
        if not len(X):
            return np.zeros(0)
        X = X.view()
        X.flags.writeable = False  # it is the caller's
        with _contained(self.estimator):
            if (method := _method(self.estimator)) == "predict":
                return self._sides(X)
            a = self._scores(method, X)
            if not (agreeing and hasattr(self.estimator, "predict")):
                return a
            side = self._sides(X)
            return np.where(side * a <= 0, side * HAIR / (1 + abs(a)), a)

    def _scores(self, method: str, X: Array) -> Array:
        scores = np.asarray(getattr(self.estimator, method)(X), dtype=float)
        if method == "decision_function":
            return scores.reshape(len(X))
        negative, positive = np.log(np.maximum(scores.reshape(len(X), 2), LEAST)).T
        return positive - negative

    def _sides(self, X: Array) -> Array:
        """−1 or 1 for each row."""
        classes = np.reshape(self.estimator.predict(X), len(X))
        if not ((classes == 0) | (classes == 1)).all():
            raise LinlabError(f"{name_of(self.estimator)} must predict 0 or 1, as a classifier")
        return 2.0 * classes - 1


def learn(
    X: Array, t: Array, rng: np.random.Generator, /, *, prototype: Any, **options: Any
) -> Iterator[Step]:
    """One step: a new estimator, fitted. Its first warning becomes a note."""
    with _contained(prototype) as caught:
        estimator = made(prototype, options)
        parts = parts_of(estimator)
        for part in parts:
            settle(part, rng)
        estimator.fit(X, t)
    logistic = _method(estimator) == "predict_proba" and THRESHOLDED.isdisjoint(map(name_of, parts))
    notes = _library(estimator)
    if caught:
        notes["warning"] = in_one_line(caught[0].message)
    if any(warning.category.__name__ == "ConvergenceWarning" for warning in caught):
        notes["status"] = Status.CAP
    yield Step(_iterations(estimator), Foreign(estimator, logistic), notes)


@contextmanager
def _contained(estimator: Any) -> Iterator[list[Any]]:
    """Its failure becomes one line, and its warnings are collected: a study makes many fits."""
    with (
        blaming_users_code(foreign=True, culprit=name_of(estimator)),
        warnings.catch_warnings(record=True, action="always") as caught,
    ):
        yield caught


def _method(estimator: Any) -> str:
    return next((name for name in METHODS if hasattr(estimator, name)), "predict")


def _library(estimator: Any) -> dict[str, str]:
    package = type(estimator).__module__.partition(".")[0]
    version = getattr(sys.modules.get(package), "__version__", None)
    return {"library": f"{package} {version}"} if version else {}


def _iterations(estimator: Any) -> int:
    counts = getattr(estimator, "n_iter_", None)
    return 1 if counts is None else int(np.max(counts))
