"""Measure a saved model on other labelled rows: discrimination, calibration and net benefit."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from linlab.classifier import Classifier
from linlab.experiment.inference import NORMAL_QUANTILE, Inference, t_quantile
from linlab.experiment.measures import MEASURES, SUREST, Measure, measures_for
from linlab.experiment.splitting import SplitKind, Splits
from linlab.scoring import class_probabilities, constant_score, constant_scores, sigmoid
from linlab.store.record import Array

FEWEST_ROWS = 10  # a smaller subgroup is not measured
ORDER = (
    "auc",
    "average_precision",
    "sensitivity",
    "specificity",
    "precision",
    "error",
    "balanced_error",
    "log_loss",
    "brier",
    "calibration_slope",
    "observed_over_expected",
    "prevalence",
)
NEED_TWO_CLASSES = ("auc", "average_precision", "balanced_error")


class Measured(NamedTuple):
    """A value with its 95% confidence interval. All three are None where it is undefined."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, eq=False)
class Scored:
    """Labelled rows with a model's scores, which have a class axis with more than two classes."""

    t: Array
    decisions: Array  # the scores that decide, with the model's threshold at 0
    scores: Array  # those that rank the rows, which are log odds if the model is `probabilistic`
    probabilistic: bool
    groups: Array | None = None

    @classmethod
    def by(cls, model: Classifier, X: Any, t: Array, groups: Array | None) -> "Scored":
        """Return the rows X as the model scores them."""
        decisions = np.asarray(model.decision_function(X), float)
        scores = np.asarray(model.log_odds(X), float) if model.probabilistic else decisions
        return cls(t, decisions, scores, model.probabilistic, groups)

    def __len__(self) -> int:
        return len(self.t)

    def __getitem__(self, rows: Array) -> "Scored":
        groups = None if self.groups is None else self.groups[rows]
        parts = self.t[rows], self.decisions[rows], self.scores[rows]
        return Scored(*parts, self.probabilistic, groups)

    @property
    def classes(self) -> int:
        """The number of classes that the model knows."""
        return self.scores.shape[1] if self.scores.ndim > 1 else 2

    @property
    def units(self) -> Array | None:
        """Each row's group, numbered from 0. Within a single group, rows count as independent."""
        if self.groups is None or len(set(self.groups.tolist())) < 2:
            return None
        return np.unique(self.groups, return_inverse=True)[1]

    def against_rest(self) -> tuple[Array, Array, Array]:
        """Return the targets, scores and independent units of one two-class problem.

        With more classes it pools each class against the rest, so that a row has an entry for each.
        """
        units = self.units
        units = np.arange(len(self)) if units is None else units
        if self.classes == 2:
            return self.t, self.scores, units
        p = class_probabilities(self.scores).ravel().clip(1e-15, 1 - 1e-15)
        t = (self.t[:, None] == np.arange(self.classes)).ravel().astype(np.int64)
        return t, np.log(p) - np.log1p(-p), units.repeat(self.classes)


# --------------------------------------------------------------------------------------------------
# The measures
# --------------------------------------------------------------------------------------------------


def applicable(rows: Scored) -> list[str]:
    """Return the names of the measures that apply to the model which scored the rows."""
    known = measures_for(rows.classes)
    names = {k for k, own in known.items() if rows.probabilistic or own.needs != "probabilities"}
    if rows.probabilistic:
        names.add("calibration_slope")
    if rows.classes == 2:
        names |= {"precision", "prevalence", *["observed_over_expected"] * rows.probabilistic}
    return [name for name in ORDER if name in names]


def measured(rows: Scored, fewest: int = 1) -> dict[str, Measured]:
    """Return every measure that applies, all of them blank with fewer rows than `fewest`."""
    names = applicable(rows)
    found = dict(_measures(rows, names)) if len(rows) >= fewest else {}
    return {name: found.get(name, Measured()) for name in names}


def baseline(rows: Scored) -> dict[str, Measured]:
    """Return the measures of giving every row the classes' shares, and so the commonest class."""
    scores = constant_scores(constant_score(rows.t, rows.classes), len(rows))
    return {
        name: Measured(own.value(rows.t, scores))
        for name, own in _defined(rows, applicable(rows)).items()
    }


def _defined(rows: Scored, names: list[str]) -> dict[str, Measure]:
    """Return those of a study's measures that are among `names`, and that the rows define."""
    present = set(np.unique(rows.t).tolist())
    return {
        name: own
        for name, own in measures_for(rows.classes).items()
        if name in names
        and (len(present) > 1 if name in NEED_TWO_CLASSES else present >= set(own.classes))
    }


def _measures(rows: Scored, names: list[str]) -> Iterator[tuple[str, Measured]]:
    for name, own in _defined(rows, names).items():
        scores = rows.decisions if own.needs == "decisions" else rows.scores
        if name in ("sensitivity", "specificity"):
            of_class = rows[rows.t == own.classes[0]]
            yield name, _share((of_class.decisions >= 0) == of_class.t, of_class)
        else:
            yield name, _estimate(own, rows.t, scores, rows.units)
    if rows.classes == 2:
        flagged = rows[rows.decisions >= 0]
        yield "precision", _share(flagged.t == 1, flagged)
        yield "prevalence", (observed := _share(rows.t == 1, rows))
        if rows.probabilistic:  # The expected count is taken as fixed, as is usual.
            expected = float(sigmoid(rows.scores.clip(-SUREST, SUREST)).mean())
            yield "observed_over_expected", Measured(*((x or 0) / expected for x in observed))
    if rows.probabilistic and np.ptp(rows.t):
        clustered = rows.classes > 2 or rows.units is not None
        yield "calibration_slope", calibration_slope(*rows.against_rest(), clustered)


def _estimate(measure: Measure, t: Array, scores: Array, units: Array | None) -> Measured:
    """Return a measure with the interval of a study that has one split, and tests all the rows."""
    splits = Splits(
        train=np.zeros((1, 1), int),  # The model is taken as trained, so these rows play no part.
        test=np.arange(len(t))[None],
        fractions=np.ones(1),
        sizes=np.ones((1, 1), int),
        units=units,
        method=SplitKind.IN_ORDER,
        noun="split",
        description="",
        together="",
        copies=0,
        sampled=0,
        groups=units,
        prior_shift=0.0,
    )
    terms = measure.terms(t, scores)
    low, high = Inference(splits, 0, t, measure).interval([terms], as_trained=True)
    value = float(np.clip(terms.mean(), *measure.range))
    return Measured(value, min(float(low), value), max(float(high), value))


def _share(chosen: Array, rows: Scored) -> Measured:
    """Return the share of the rows that are chosen, which is the error rate of choosing none.

    Its interval is Wilson's, for fewer trials if the rows come in groups.
    """
    if not len(rows):
        return Measured()
    return _estimate(MEASURES["error"], chosen.astype(int), np.full(len(rows), -1.0), rows.units)


# --------------------------------------------------------------------------------------------------
# Calibration and net benefit
# --------------------------------------------------------------------------------------------------


def calibration_slope(t: Array, log_odds: Array, units: Array, clustered: bool) -> Measured:
    """Return the slope of a logistic regression of t on the log odds, with its Wald interval.

    If `clustered`, the variance is the sandwich estimate over the `units`. There is no slope if the
    log odds are constant or separate the classes.
    """
    a = log_odds.clip(-SUREST, SUREST)
    if a[t == 1].min() >= a[t == 0].max() or a[t == 1].max() <= a[t == 0].min() or a.std() < 1e-9:
        return Measured()
    X, w = np.column_stack([np.ones(len(a)), (a - a.mean()) / a.std()]), np.zeros(2)

    def loss(w: Array) -> float:
        return float(np.logaddexp(0, (1 - 2 * t) * (X @ w)).sum())

    for _ in range(100):  # Newton's method, halving any step that goes too far
        p = sigmoid(X @ w)
        covariance = np.linalg.pinv(X.T * (p * (1 - p)) @ X)
        step, current = covariance @ (X.T @ (t - p)), loss(w)
        while loss(w + step) > current * (1 + 1e-12):
            step /= 2
        w = w + step
        if np.abs(step).max() < 1e-8:
            break
    else:
        return Measured()
    variance, quantile = covariance[1, 1], NORMAL_QUANTILE
    if clustered:
        influences = np.bincount(units, (t - p) * (X @ covariance[1]))
        count = len(influences)
        variance, quantile = influences @ influences * count / (count - 1), t_quantile(count - 1)
    margin = quantile * np.sqrt(variance)
    return Measured(*(float((w[1] + side * margin) / a.std()) for side in (0, -1, 1)))


def net_benefit(t: Array, p: Array, thresholds: Array) -> Array:
    """Return the net benefit of acting where p reaches each threshold (Vickers and Elkin, 2006).

    It is the share of rows that are true positives, less that of false positives times the odds of
    the threshold.

    >>> net_benefit(np.array([1, 0, 0, 1]), np.array([0.9, 0.6, 0.1, 0.7]), np.array([0.5]))
    array([0.25])
    """
    false, true = (np.sum(t == k) - np.searchsorted(np.sort(p[t == k]), thresholds) for k in (0, 1))
    return (true - false * thresholds / (1 - thresholds)) / len(t)
