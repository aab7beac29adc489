"""The measures of a classifier on held-out rows, and the choice of the one that decides a study.

Tables, tests, axes and sentences take their measures from `MEASURES`. Only the report's tables of
confusion and of probabilities name their own.

A measure's function takes the classes t and the scores a, and returns one term for each row. The
mean of the terms is the measure, and their spread gives its sampling error. For an average over
rows the terms are the losses, and for any other measure they are its value plus each row's
influence on it. They are NaN where the rows leave the measure undefined. The rows lie along the
last axis of t, so that one call serves a stack of runs. With more than two classes the scores have
one more axis, of classes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

import numpy as np

from linlab.errors import LinlabError
from linlab.experiment.splitting import Splits
from linlab.ranking import auc, average_precision, class_mean
from linlab.resampling import has_rare_class
from linlab.scoring import class_count, constant_score, constant_scores, decided, log_softmax
from linlab.store.record import Array
from linlab.wording import past_half

SUREST = 36.0  # log odds are clipped here, where float64 rounds a probability to 1
STACK = 20_000  # this many terms fit in the processor's cache


@dataclass(frozen=True)
class Measure:
    """A measure of performance, and how to compare and print its values.

    `terms(t, a)` takes the classes and the scores. A score of 0 or more predicts class 1.
    """

    title: str
    terms: Callable[[Array, Array], Array]
    needs: Literal["decisions", "scores", "probabilities"]
    higher: bool  # whether a higher value is better
    baseline: str  # what a rule that ignores the features is called, under this measure
    range: tuple[float, float] = (0.0, 1.0)
    percent: bool = True
    equivalence_margin: float = 0.02  # learners shown to be this close count as equal
    classes: tuple[int, ...] = ()  # those averaged separately; the rarest limits its precision
    # Always predicting one class is enough to win some measures. Their baseline guesses each class
    # as often as it occurs, and to beat it a learner must beat chance by the measure named here.
    skill_measure: str = ""
    binary: bool = False  # whether it needs exactly two classes

    @property
    def ignoring_features(self) -> str:
        """What the baseline does, in words that can be the subject of a sentence."""
        shares = (
            "guessing" if self.baseline in (CHANCE, "guessing") else "predicting " + self.baseline
        )
        return "always predicting the commonest class" if self.baseline == MAJORITY else shares

    def value(self, t: Array, a: Array) -> float:
        """Return the measure of the scores a, given the classes t."""
        return float(self.terms(t, a).mean())

    def reads(self, scores: Array, threshold: float) -> Array:
        """Return the scores as `terms` takes them, when decisions are made at these log odds."""
        return scores - threshold if self.needs == "decisions" else scores

    def by_run(self, truths: Sequence[Array], scores: Sequence[Array]) -> list[Array]:
        """Return each run's terms. Consecutive runs of equal size are computed in one call."""
        sizes = [(len(t), run // (1 + STACK // len(t))) for run, t in enumerate(truths)]
        terms: list[Array] = []
        for _, alike in groupby(sizes):
            runs = slice(len(terms), len(terms) + len(list(alike)))
            terms.extend(self.terms(np.array(truths[runs]), np.array(scores[runs])))
        return terms

    def loss(self, value: float) -> float:
        """Return a sort key for a value of this measure, which is lower for better values."""
        return -value if self.higher else value

    def text(self, value: float) -> str:
        """Return a value as text, with a per cent sign if the measure is a percentage."""
        if not self.percent:
            return self.number(value)
        return f"{100 * value:.2f}%" if 5e-5 < value < 0.001 else f"{self.number(value)}%"

    def number(self, value: float) -> str:
        """Return a value as text, without a per cent sign."""
        nudged = past_half(value)
        return (f"{100 * nudged:.1f}" if self.percent else f"{nudged:.3f}").replace("-", "−")

    def gap(self, value: float) -> str:
        """Return a difference between two values as text, in points if they are percentages."""
        return f"{self.number(value)} points" if self.percent else self.number(value)


# --------------------------------------------------------------------------------------------------
# The measures
# --------------------------------------------------------------------------------------------------


def error(t: Array, a: Array) -> Array:
    """Return the terms of the error rate: 1 for each misclassified row, and 0 for the others."""
    return (decided(a, t.ndim) != t).astype(float)


def sensitivity(t: Array, a: Array) -> Array:
    """Return the terms of the share of the positives that are predicted positive."""
    return class_mean(t == 1, a >= 0)


def specificity(t: Array, a: Array) -> Array:
    """Return the terms of the share of the negatives that are predicted negative."""
    return class_mean(t == 0, a < 0)


def balanced_error(t: Array, a: Array) -> Array:
    """Return the terms of the mean of the classes' error rates."""
    if a.ndim > t.ndim:
        wrong = error(t, a)
        return _mean_of_defined([class_mean(t == k, wrong) for k in range(a.shape[-1])])
    return 1 - (sensitivity(t, a) + specificity(t, a)) / 2


def macro_auc(t: Array, a: Array) -> Array:
    """Return the terms of the AUC or, with more classes, of its mean for each against the rest."""
    if a.ndim == t.ndim:
        return auc(t, a)
    by_class = enumerate(np.moveaxis(log_softmax(a), -1, 0))
    return _mean_of_defined([auc((t == k).astype(int), own.copy()) for k, own in by_class])


def _mean_of_defined(terms: list[Array]) -> Array:
    """Return the mean of the classes' terms, leaving out any class that the rows lack."""
    counts = np.sum(~np.isnan(terms), axis=0)
    return np.nansum(terms, axis=0) / np.where(counts, counts, np.nan)


def log_loss(t: Array, a: Array) -> Array:
    """Return −ln p for each row, where p is the predicted probability of its true class."""
    if a.ndim > t.ndim:
        return -np.take_along_axis(log_softmax(a), t[..., None], -1)[..., 0].clip(-SUREST)
    return np.log1p(_odds_against(t, a))


def brier(t: Array, a: Array) -> Array:
    """Return (1 − p)² for each row, where p is the predicted probability of its true class.

    With more than two classes, it is the sum of the squared errors of all their probabilities.
    """
    if a.ndim > t.ndim:
        return ((np.exp(log_softmax(a)) - np.eye(a.shape[-1])[t]) ** 2).sum(axis=-1)
    odds = _odds_against(t, a)
    return (odds / (1 + odds)) ** 2


def _odds_against(t: Array, a: Array) -> Array:
    return np.exp(a.astype(float).clip(-SUREST, SUREST) * (1 - 2.0 * t))


MAJORITY, CHANCE, SHARE = "the majority class", "chance", "the class share"
MEASURES = {
    "error": Measure("error", error, "decisions", False, MAJORITY),
    "balanced_error": Measure(
        "balanced error", balanced_error, "decisions", False, CHANCE, classes=(0, 1)
    ),
    "auc": Measure("AUC", macro_auc, "scores", True, CHANCE, percent=False, classes=(0, 1)),
    "average_precision": Measure(
        "average precision",
        average_precision,
        "scores",
        True,
        CHANCE,
        percent=False,
        classes=(1,),
        binary=True,
    ),
    "log_loss": Measure("log-loss", log_loss, "probabilities", False, SHARE, (0, SUREST), False),
    "brier": Measure(
        "Brier score", brier, "probabilities", False, SHARE, percent=False, equivalence_margin=0.01
    ),
    "sensitivity": Measure(
        "sensitivity",
        sensitivity,
        "decisions",
        True,
        "guessing",
        skill_measure="balanced_error",
        classes=(1,),
        binary=True,
    ),
    "specificity": Measure(
        "specificity",
        specificity,
        "decisions",
        True,
        "guessing",
        skill_measure="balanced_error",
        classes=(0,),
        binary=True,
    ),
}


def measures_for(classes: int) -> dict[str, Measure]:
    """Return the measures that apply to so many classes, as they are for that many."""
    if classes == 2:
        return MEASURES
    found = {
        name: replace(own, classes=tuple(range(classes)) if own.classes else ())
        for name, own in MEASURES.items()
        if not own.binary
    }
    brier, macro = replace(found["brier"], range=(0, 2)), replace(found["auc"], title="macro AUC")
    loss = replace(found["log_loss"], baseline="the class shares")
    return found | {"brier": replace(brier, baseline=loss.baseline), "auc": macro, "log_loss": loss}


# --------------------------------------------------------------------------------------------------
# The measure that decides a study
# --------------------------------------------------------------------------------------------------


def deciding(measure: str, t: Array, splits: Splits, recommending: bool = False) -> str:
    """Return the name of the measure that decides a study on one data set.

    The measure must suit the number of classes, and be defined on some run's test rows. If it is
    not defined, "auto" falls back on the error rate, and any other `measure` is refused.
    """
    name, classes = resolve_measure(measure, t, recommending), class_count(t)
    if name not in measures_for(classes):
        raise LinlabError(
            f"{MEASURES[name].title} needs two classes, and there are {classes}; choose from "
            f"{', '.join(measures_for(classes))}, or make two sides with `positive`"
        )
    tested, score = (t[rows[rows >= 0]] for rows in splits.test), constant_score(t)
    values = (MEASURES[name].value(own, constant_scores(score, len(own))) for own in tested)
    if not all(map(np.isnan, values)):
        return name
    if measure == "auto" and not recommending:
        return "error"
    raise LinlabError(
        f"the tested rows lack a class, so there is no {MEASURES[name].title}; split them "
        "otherwise, or choose the measure error"
    )


def resolve_measure(name: str, t: Array, recommending: bool = False) -> str:
    """Return `name` or, for "auto", the name of the measure that suits the classes t.

    A study that is `recommending` judges the scores, as the threshold is chosen afterwards.
    """
    if name != "auto":
        return name
    if recommending:
        return "auc" if class_count(t) == 2 else "log_loss"
    return "auc" if has_rare_class(t) else "error"  # error says little if a class is rare
