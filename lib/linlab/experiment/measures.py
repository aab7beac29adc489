"""The measures of a classifier on held-out rows. Tables, tests, axes and sentences all ask these.

A measure's function gives one term for each row. Their mean is the measure, and their spread is its
sampling error: for an average over rows they are the losses, and for any other measure its value
plus each row's influence on it. They are NaN where the rows leave the measure undefined.

The rows lie along the last axis, so that one call serves a stack of runs.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np

from linlab.resampling import has_rare_class
from linlab.store.record import Array

SUREST = 36.0  # log odds are clipped here, where float64 rounds a probability to 1
STACK = 20_000  # terms; so many stay in the processor's cache


@dataclass(frozen=True)
class Measure:
    """`terms(t, a)` takes the classes and the scores; a score of 0 or more is a decision for 1."""

    title: str
    terms: Callable[[Array, Array], Array]
    needs: Literal["decisions", "scores", "probabilities"]
    higher: bool  # is better
    baseline: str  # what a rule that ignores the features is called, under this measure
    range: tuple[float, float] = (0.0, 1.0)
    percent: bool = True
    slight: float = 0.02  # learners shown to be this close count as equal
    classes: tuple[int, ...] = ()  # those whose rows it averages apart; the fewest limit it
    # Calling enough rows positive, or negative, wins some measures. Their baseline guesses each
    # class as often as it occurs, and to beat it a learner must beat chance by this measure.
    proof: str = ""

    def value(self, t: Array, a: Array) -> float:
        return float(self.terms(t, a).mean())

    def reads(self, scores: Array, threshold: float) -> Array:
        """Return the scores as `terms` takes them, when decisions are made at these log odds."""
        return scores - threshold if self.needs == "decisions" else scores

    def by_run(self, truths: Sequence[Array], scores: Sequence[Array]) -> list[Array]:
        """The terms of each run."""
        sizes = [(len(t), run // (1 + STACK // len(t))) for run, t in enumerate(truths)]
        terms: list[Array] = []
        for _, alike in groupby(sizes):
            runs = slice(len(terms), len(terms) + len(list(alike)))
            terms.extend(self.terms(np.array(truths[runs]), np.array(scores[runs])))
        return terms

    def loss(self, value: float) -> float:
        """A key by which the best comes first."""
        return -value if self.higher else value

    def text(self, value: float) -> str:
        if not self.percent:
            return self.number(value)
        return f"{100 * value:.2f}%" if 5e-5 < value < 0.001 else f"{self.number(value)}%"

    def number(self, value: float) -> str:
        """Without a per cent sign. Halves round away from zero, whatever their binary form."""
        nudged = value + np.copysign(1e-9, value) if abs(value) > 1e-9 else 0.0
        return (f"{100 * nudged:.1f}" if self.percent else f"{nudged:.3f}").replace("-", "−")

    def gap(self, value: float) -> str:
        return f"{self.number(value)} points" if self.percent else self.number(value)


def error(t: Array, a: Array) -> Array:
    return ((a >= 0) != t).astype(float)


def sensitivity(t: Array, a: Array) -> Array:
    return _within(t == 1, a >= 0)


def specificity(t: Array, a: Array) -> Array:
    return _within(t == 0, a < 0)


def balanced_error(t: Array, a: Array) -> Array:
    return 1 - (sensitivity(t, a) + specificity(t, a)) / 2


def auc(t: Array, a: Array) -> Array:
    """From each row's placement, the share of the other class that it is rightly ranked against
    (DeLong, DeLong and Clarke-Pearson, 1988). A tie counts half."""
    level, negatives, positives = _levels(t, a)
    below = (negatives.cumsum(-1) - negatives / 2) / _total(negatives)
    above = 1 - (positives.cumsum(-1) - positives / 2) / _total(positives)
    of_positives = _within(t == 1, below.take(level))
    return of_positives + _within(t == 0, above.take(level)) - of_positives.mean(-1, keepdims=True)


def average_precision(t: Array, a: Array) -> Array:
    """The mean, over the positives, of the precision among the rows that score as much or more.

    A row also moves the precision of every positive that scores no more than it does.
    """
    level, negatives, positives = _levels(t, -a)
    called = (negatives + positives).cumsum(-1)
    precision, share = positives.cumsum(-1) / called, positives / called
    reach, drag = (x[..., ::-1].cumsum(-1)[..., ::-1] for x in (share, share * precision))
    moved = (t * reach.take(level) - drag.take(level)) * (t.shape[-1] / _total(positives))
    return _within(t == 1, precision.take(level)) + moved


def log_loss(t: Array, a: Array) -> Array:
    return np.log1p(_odds_against(t, a))


def brier(t: Array, a: Array) -> Array:
    odds = _odds_against(t, a)
    return (odds / (1 + odds)) ** 2


MAJORITY, CHANCE, SHARE = "the majority class", "chance", "the class share"
MEASURES = {
    "error": Measure("error", error, "decisions", False, MAJORITY),
    "balanced_error": Measure(
        "balanced error", balanced_error, "decisions", False, CHANCE, classes=(0, 1)
    ),
    "auc": Measure("AUC", auc, "scores", True, CHANCE, percent=False, classes=(0, 1)),
    "average_precision": Measure(
        "average precision", average_precision, "scores", True, CHANCE, percent=False, classes=(1,)
    ),
    "log_loss": Measure("log-loss", log_loss, "probabilities", False, SHARE, (0, SUREST), False),
    "brier": Measure(
        "Brier score", brier, "probabilities", False, SHARE, percent=False, slight=0.01
    ),
    "sensitivity": Measure(
        "sensitivity",
        sensitivity,
        "decisions",
        True,
        "guessing",
        proof="balanced_error",
        classes=(1,),
    ),
    "specificity": Measure(
        "specificity",
        specificity,
        "decisions",
        True,
        "guessing",
        proof="balanced_error",
        classes=(0,),
    ),
}


def chosen(name: str, t: Array) -> str:
    """The measure that `name` stands for on these classes."""
    if name != "auto":
        return name
    return "auc" if has_rare_class(t) else "error"  # which then says little


def constant_score(t_train: Array) -> float:
    """The baseline's score for every row: the log odds of the training rows' classes."""
    positives = int(np.count_nonzero(t_train))
    return float(np.log(max(positives, 0.5) / max(len(t_train) - positives, 0.5)))


def _within(members: Array, values: Array) -> Array:
    """Terms for the mean of `values` over the `members` alone, with Bessel's correction."""
    weights = members.astype(float)
    count = weights.sum(-1, keepdims=True)
    count[count == 0] = np.nan
    mean = (weights * values).sum(-1, keepdims=True) / count
    weights *= values.shape[-1] / np.sqrt(count * np.maximum(count - 1, 1))
    return mean + weights * (values - mean)


def _levels(t: Array, a: Array) -> tuple[Array, Array, Array]:
    """How many of each class have each of the different scores, from the least up and then zeros;
    and before those, each row's place in them, as `take` counts."""
    starts = np.arange(0, a.size, a.shape[-1]).reshape(*a.shape[:-1], 1)
    ranked = a.take(order := a.argsort(-1) + starts)
    rises, level = np.zeros(a.shape, np.intp), np.empty(a.size, np.intp)
    rises[..., 1:] = ranked[..., 1:] != ranked[..., :-1]
    level[order] = rises.cumsum(-1) + starts
    negatives, positives = (np.bincount(level, (t == k).ravel(), a.size) for k in (0, 1))
    return level.reshape(a.shape), negatives.reshape(a.shape), positives.reshape(a.shape)


def _total(counts: Array) -> Array:
    return np.maximum(counts.sum(-1, keepdims=True), 1)


def _odds_against(t: Array, a: Array) -> Array:
    return np.exp(a.astype(float).clip(-SUREST, SUREST) * (1 - 2.0 * t))
