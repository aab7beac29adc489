"""The threshold on a model's probability, from which it predicts the positive class."""

import math
from dataclasses import dataclass

import numpy as np

from linlab.errors import LinlabError
from linlab.resampling import has_rare_class
from linlab.scoring import sigmoid
from linlab.store.record import Array, Record

Confusion = tuple[tuple[int, ...], ...]

LEAST_RECALL = 0.5  # of either class, unless the user chose the threshold or asked for least error


@dataclass(frozen=True)
class Threshold(Record):
    """The probability from which the positive class is predicted, and why it was chosen."""

    value: float
    reason: str  # a clause for the user, to follow "because"

    @property
    def log_odds(self) -> float:
        return math.log(self.value / (1 - self.value))


@dataclass(frozen=True)
class Rates(Record):
    """The rates that one threshold gave on held-out rows.

    A predictive value is None if its class was never predicted.
    """

    threshold: float
    sensitivity: float
    specificity: float
    precision: float | None
    negative_predictive_value: float | None  # the precision of the negative class


def rates(probabilities: Array, t: Array, threshold: float) -> Rates:
    """Return the rates of the decisions at `threshold`, for rows with the classes t.

    A row whose probability is NaN was never held out, and is not counted.
    """
    tested = ~np.isnan(probabilities)
    tp, fn, fp, tn = confusion_counts(
        confusion_matrix(t[tested], probabilities[tested] >= threshold)
    )
    precision, negative = tp / (tp + fp) if tp + fp else None, tn / (tn + fn) if tn + fn else None
    return Rates(threshold, tp / max(tp + fn, 1), tn / max(tn + fp, 1), precision, negative)


def confusion_matrix(t: Array, predicted: Array, classes: int = 2) -> Confusion:
    """Return the number of rows of each true class (down) and predicted class (across)."""
    counts = np.bincount(classes * t + predicted, minlength=classes**2).reshape(classes, classes)
    return tuple(map(tuple, counts.tolist()))


def confusion_counts(matrix: Confusion, k: int = 1) -> tuple[int, int, int, int]:
    """Return class k's true positives, false negatives, false positives and true negatives."""
    hits, actual, predicted = matrix[k][k], sum(matrix[k]), sum(row[k] for row in matrix)
    return hits, actual - hits, predicted - hits, sum(map(sum, matrix)) - actual - predicted + hits


def asked_threshold(value: float | None, cost: float | None, classes: int) -> Threshold | None:
    """Return the threshold that the user set, by its `value` or by the `cost` of a miss, if any.

    Predicting the positive class at probability p costs 1 − p, and the other class costs p × cost.

    >>> asked_threshold(None, 4, classes=2).value
    0.2
    """
    if (value or cost) and classes > 2:
        raise LinlabError(
            f"{'cost' if cost else 'threshold'}: this needs two classes, and there are {classes}; "
            "make two sides with `positive`"
        )
    if cost:
        reason = f"a missed positive costs as much as {cost:,g} false alarm{'s' * (cost != 1)}"
        return Threshold(min(1 / (1 + cost), 1 - 1e-12), reason)
    return Threshold(value, "you asked for it") if value else None


def choose_threshold(log_odds: Array, truth: Array, t: Array, measure: str) -> Threshold:
    """Return a learner's default threshold, from its held-out `log_odds` for the classes `truth`.

    `t` holds the classes of all the rows. For calibrated probabilities ½ gives the least error, and
    the positives' share the least balanced error. A threshold that misses most of a class gives way
    to that share, or else to the point where the lower of sensitivity and specificity is highest.
    """
    half = Threshold(0.5, "it treats both kinds of mistake as equally costly")
    if measure == "error":
        return half
    p = sigmoid(log_odds.astype(float))
    share = Threshold(
        _rounded(t.mean()),
        "it is the share of positives, and so gives sensitivity and specificity equal weight",
    )

    def least_recall(value: float) -> float:
        found = rates(p, truth, value)
        return min(found.sensitivity, found.specificity)

    for usual in [share] if has_rare_class(t) or measure == "balanced_error" else [half, share]:
        if least_recall(usual.value) >= LEAST_RECALL:
            return usual
    values = sorted(set(map(_rounded, np.quantile(p, np.linspace(0, 1, 41)))))
    best = max([share.value, *values], key=least_recall)
    return (
        share
        if best == share.value
        else Threshold(best, "sensitivity and specificity are closest there")
    )


def _rounded(probability: float) -> float:
    """Round a probability to two significant digits of its distance from 0 or 1."""
    distance = float(f"{max(min(probability, 1 - probability), 1e-9):.2g}")
    return distance if probability < 0.5 else round(1 - distance, 12)
