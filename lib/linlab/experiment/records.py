"""What one study found on one data set: the records that tables, figures and the report read.

An `Outcome` holds a `Profile` of the data, a `Performance` for each learner, and a `Comparison` for
each pair of learners at each training size. A `Performance` has a `CurvePoint` for each size, which
has a `Fit` for each run.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from linlab.data.dataset import Dataset, Encoding
from linlab.experiment.inference import LEVEL, NORMAL_QUANTILE
from linlab.experiment.measures import Measure, measures_for
from linlab.experiment.thresholds import Confusion, Threshold, confusion_counts
from linlab.learners.base import Status
from linlab.store.record import Array, Record

SAMPLED_CELLS = 4_000_000  # a profile's spreads come from a sample of about this many values

SWINGING = -0.9  # a fit oscillates if the cosine between its last two gradients is below this
SHORT = 0.01  # a fit stopped short if its objective exceeds the optimum's by over this share
NORMAL = (Status.CONVERGED, Status.STOPPED_EARLY)


# --------------------------------------------------------------------------------------------------
# The data set
# --------------------------------------------------------------------------------------------------


@dataclass(frozen=True, eq=False)
class Profile(Record):
    """The few facts about a data set that figures and the report need, in place of its rows."""

    n: int
    d: int
    counts: tuple[int, ...]  # of the rows of each class
    encoding: Encoding
    spreads: Array  # each column's standard deviation
    side: int = 0  # of the square image that the columns form, if they do
    incomplete: int = 0  # rows with an unknown value
    remarks: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    bayes_error: float | None = None
    groups: int = 0
    left_out: tuple[tuple[str, str], ...] = ()  # as in `Dataset`

    @property
    def positives(self) -> int:
        """The number of rows of class 1."""
        return self.counts[1]

    @property
    def many(self) -> bool:
        """Whether there are more than two classes."""
        return len(self.counts) > 2


def profile(data: Dataset) -> Profile:
    """Return the profile of a data set. If it is large, the spreads come from a sample."""
    (n, d), encoding = data.values.shape, data.encoding
    sample = data.values[:: max(1, n // max(SAMPLED_CELLS // d, 2000))]
    known = ~np.isnan(sample)
    counts = known.sum(axis=0).clip(1)
    deviations = np.where(known, sample - sample.sum(axis=0, where=known) / counts, 0)
    spreads = np.sqrt(np.einsum("ij,ij->j", deviations, deviations) / counts)
    spreads = spreads.repeat([feature.width for feature in encoding.features])
    for j, feature in enumerate(encoding.features):
        if levels := len(feature.levels):
            shares = np.bincount(sample[known[:, j], j].astype(int), minlength=levels) / counts[j]
            spreads[encoding.spans[j]] = np.sqrt(shares * (1 - shares))[feature.indicated]
    return Profile(
        n,
        len(spreads),
        tuple(np.bincount(data.t, minlength=2).tolist()),
        encoding,
        spreads,
        bitmap_side(deviations) if len(spreads) == d else 0,
        int(np.isnan(data.values.min(axis=1)).sum()),
        data.remarks,
        data.cautions,
        data.bayes_error,
        0 if data.groups is None else len(np.unique(data.groups)),
        data.left_out,
    )


def bitmap_side(deviations: Array) -> int:
    """Return √d if the columns behave as a square image's pixels do, and otherwise 0.

    A pixel varies with the one below it, clearly more than with the one half an image away.
    """
    side = math.isqrt(deviations.shape[1])
    if side < 5 or side * side != deviations.shape[1]:
        return 0
    total, below, far = (
        float(np.vdot(deviations, np.roll(deviations, rows * side, axis=1)))
        for rows in (0, 1, side // 2)
    )
    return side if below - max(far, 0) > 0.2 * total else 0


# --------------------------------------------------------------------------------------------------
# One learner's results
# --------------------------------------------------------------------------------------------------


@dataclass(frozen=True)
class RecordedStep(Record):
    """A recorded step of a fit. `score`, here and below, is by the measure that decides."""

    iteration: int
    seconds: float
    mistakes: int
    score: float
    notes: Mapping[str, Any]


@dataclass(frozen=True)
class Fit(RecordedStep):
    """The last step of a fit, with its sizes and its measures on the test rows."""

    status: str
    run: int
    n_train: int
    n_pool: int  # the run's rows for training, of which it took n_train
    n_test: int
    values: Mapping[str, float]  # of each measure that applies, and of plug-in predictions
    majority_error: float
    earlier: tuple[RecordedStep, ...] = ()


@dataclass(frozen=True)
class CurvePoint(Record):
    """One learner at one training size. Its numbers are NaN if the measure does not apply."""

    fits: tuple[Fit, ...]
    score: float
    std: float  # over the runs; NaN for one run
    interval: tuple[float, float]
    error_interval: tuple[float, float]
    matrix: Confusion  # summed over the runs
    lead: int = 0  # 1 if significantly better than the baseline, and −1 if worse

    @property
    def confusion(self) -> tuple[int, int, int, int]:
        """Class 1's true positives, false negatives, false positives and true negatives."""
        return confusion_counts(self.matrix)

    def class_rates(self, k: int) -> dict[str, Any]:
        """Return the counts and the rates of class k against the rest, by name."""
        tp, fn, fp, tn = confusion_counts(self.matrix, k)
        return {
            "true_positives": tp,
            "false_negatives": fn,
            "false_positives": fp,
            "true_negatives": tn,
            "sensitivity": _share(tp, fn),
            "specificity": _share(tn, fp),
            "precision": _share(tp, fp),
        }

    @property
    def sensitivity(self) -> float | None:
        return _share(self.confusion[0], self.confusion[1])

    @property
    def specificity(self) -> float | None:
        return _share(self.confusion[3], self.confusion[2])

    @property
    def precision(self) -> float | None:
        return _share(self.confusion[0], self.confusion[2])

    def mean(self, name: str) -> float | None:
        """Return the mean of a measure or a numeric note over the fits that have it, if any do."""
        found = (fit.values.get(name, fit.notes.get(name)) for fit in self.fits)
        values = [value for value in found if isinstance(value, int | float)]
        return sum(values) / len(values) if values else None


def _share(these: int, others: int) -> float | None:
    return these / (these + others) if these + others else None


@dataclass(frozen=True, eq=False)
class Weights(Record):
    """A linear learner's mean weights, w₀ first, and how uncertain each is, if that is known."""

    mean: Array
    std: Array | None
    from_posterior: bool  # or else `std` is from resampling

    def evidence(self) -> Array:
        """Return each column's z-score: its weight over its standard error."""
        assert self.std is not None
        return self.mean[1:] / np.where(self.std[1:] > 0, self.std[1:], np.inf)

    def by_evidence(self, spreads: Array) -> Array:
        """Return the columns' indices, in decreasing order of their absolute z-scores.

        Without standard errors, the order is by each weight times its column's spread.
        """
        sizes = self.mean[1:] * spreads if self.std is None else self.evidence()
        return np.argsort(-np.abs(sizes), kind="stable")


@dataclass(frozen=True, eq=False)
class Performance(Record):
    """How one learner did on one data set: its fits, its learning curve and its weights.

    The arrays have a row for each run, at the largest training size.
    """

    curve: tuple[CurvePoint, ...]  # from the smallest size to the largest
    probabilistic: bool
    scores: Array  # of the test rows; log odds, if probabilistic
    plug_in: Array | None  # the log odds without moderation, if that differs
    vectors: Mapping[str, Array]  # the notes that are vectors, padded with NaN
    weights: Weights | None
    first_intercept: float | None  # the median w₀ at the smallest size
    threshold: Threshold | None  # at which its decisions were counted, if not the models' own

    @property
    def fits(self) -> list[Fit]:
        return [fit for point in self.curve for fit in point.fits]

    @property
    def final(self) -> Fit:
        """The first run's fit at the largest size."""
        return self.curve[-1].fits[0]

    @property
    def capped(self) -> str:
        """The note "capped" of the first fit at the largest size that has one, or else ""."""
        notes = (fit.notes for fit in self.curve[-1].fits)
        return next((str(own["capped"]) for own in notes if "capped" in own), "")

    @property
    def is_blend(self) -> bool:
        return "members" in self.final.notes

    @property
    def trace(self) -> tuple[RecordedStep, ...]:
        """The recorded steps of the `final` fit, in order."""
        return (*self.final.earlier, self.final)


# --------------------------------------------------------------------------------------------------
# How fits ended
# --------------------------------------------------------------------------------------------------


class Ending(StrEnum):
    """What an optimiser's own measurements add to its `Status`."""

    CAP_AT_OPTIMUM = "hit the cap near the optimum"
    OSCILLATING = "hit the cap, oscillating"
    STOPPED_SHORT = "stopped short"


def ending(fit: Fit) -> str:
    """Return how a fit ended: its status, or an `Ending` if its optimiser's notes say more."""
    status, turn, optimum = fit.status, fit.notes.get("turn"), fit.notes.get("optimum")
    short = optimum and fit.notes["objective"] > (1 + SHORT) * optimum
    if status == Status.CAP and optimum and not short:
        return Ending.CAP_AT_OPTIMUM
    if status == Status.CAP and turn is not None and turn < SWINGING:
        return Ending.OSCILLATING
    if status == Status.CONVERGED and short:
        return Ending.STOPPED_SHORT
    return status


def tally(fits: Sequence[Fit]) -> str:
    """Return how many fits ended in each way, for example `297 converged, 3 hit the cap`."""
    counts = Counter(map(ending, fits))
    return ", ".join(f"{count:,} {status}" for status, count in counts.most_common())


# --------------------------------------------------------------------------------------------------
# The whole study
# --------------------------------------------------------------------------------------------------


@dataclass(frozen=True)
class Comparison(Record):
    """The paired test of two learners at one training size.

    `p` is unadjusted. `p_curve` and `p_ranking` are each adjusted over the family of tests behind
    one kind of claim.
    """

    first: str
    second: str
    at: int  # the index of the training size
    test: str
    difference: float  # the first's score less the second's
    low: float
    high: float
    p: float
    p_paired_t: float | None
    identical: bool
    ahead: str  # the better learner, by the means alone
    equivalent: bool  # whether the whole interval is a gap too small to matter
    p_curve: float = 1.0  # over this pair's sizes
    p_ranking: float = 1.0  # over all the pairs at this size

    def widest_gap(self) -> float:
        """Return the largest absolute difference that the confidence interval allows."""
        return max(abs(self.low), abs(self.high))

    def standard_error(self) -> float:
        """Return the difference's standard error, as its interval implies."""
        return (self.high - self.low) / (2 * NORMAL_QUANTILE)

    def better(self, ranking: bool) -> str | None:
        """Return the significantly better learner, if any, by `p_ranking` or else by `p_curve`."""
        return self.ahead if (self.p_ranking if ranking else self.p_curve) < LEVEL else None

    def swapped(self) -> "Comparison":
        """Return the same comparison with the two learners in the other order."""
        signs = {"difference": -self.difference, "low": -self.high, "high": -self.low}
        return replace(self, first=self.second, second=self.first, **signs)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Outcome(Record):
    """Everything that one study found on one data set."""

    dataset: str
    data: Profile
    measure_name: str
    method: str  # this field and the next five are copied from `Splits`
    noun: str
    description: str
    together: str
    copies: int
    sampled: int
    thinned: bool  # whether the training rows kept more of a rare class than of the other
    fractions: tuple[float, ...]
    sizes: tuple[int, ...]  # the mean number of training rows at each fraction
    test: Array  # each run's test rows, padded with −1
    t: Array
    units: Array | None  # as in `Splits`
    baselines: tuple[Mapping[str, float], ...]  # at each size, each measure of a constant score
    learners: Mapping[str, Performance]
    comparisons: tuple[Comparison, ...]
    as_trained: bool  # whether the comparisons are about the models that these very rows give
    cost: float | None = None  # of a missed positive, in false alarms

    @cached_property
    def measures(self) -> dict[str, Measure]:
        """The measures that apply to the data set's classes."""
        return measures_for(len(self.data.counts))

    @property
    def measure(self) -> Measure:
        return self.measures[self.measure_name]

    @property
    def skill_measure(self) -> Measure:
        """The measure that shows skill: the deciding one, unless a constant rule could win it."""
        return self.measures[self.measure.skill_measure or self.measure_name]

    @property
    def runs(self) -> int:
        return len(self.test)

    @cached_property
    def scored(self) -> dict[str, Performance]:
        """The learners to which the measure applies."""
        return {k: own for k, own in self.learners.items() if not np.isnan(own.curve[-1].score)}

    def baseline(self, at: int = -1) -> float:
        """Return the baseline's value of the deciding measure, by default at the largest size."""
        return self.baselines[at][self.measure_name]

    def score(self, learner: str, at: int = -1) -> float:
        """Return a learner's mean of the deciding measure, by default at the largest size."""
        return round(self.learners[learner].curve[at].score, 10)

    def has_poor_probabilities(self, learner: str) -> bool:
        """Say whether a learner's log-loss at the largest size is no better than the baseline's."""
        loss = self.learners[learner].curve[-1].mean("log_loss")
        return loss is not None and loss >= self.baselines[-1]["log_loss"]

    def vectors(self, note: str) -> dict[str, Array]:
        """Return this vector-valued note for each learner that has it, with a row for each run."""
        return {k: own.vectors[note] for k, own in self.learners.items() if note in own.vectors}

    def held_out(self, scores: Array) -> Iterator[tuple[Array, Array]]:
        """Yield, for each run, its test rows' classes and its row of `scores` without padding."""
        for rows, own in zip(self.test, scores, strict=True):
            yield self.t[rows[rows >= 0]], own[rows >= 0]

    def terms(self, learner: str, measure: Measure) -> list[Array]:
        """Return each run's terms of a measure, at the largest size and the learner's threshold."""
        own = self.learners[learner]
        scores = measure.reads(own.scores, own.threshold.log_odds if own.threshold else 0)
        return [measure.terms(t, a) for t, a in self.held_out(scores)]

    def units_of(self, rows: Array) -> Array:
        """Return each row's unit. Rows that are not independent of each other share a unit."""
        return rows if self.units is None else self.units[rows]

    def tests(self, a: str, b: str) -> list[Comparison]:
        """Return the pair's comparison at each size, with the difference as a's score less b's."""
        return [c if c.first == a else c.swapped() for c in self._pairs[frozenset((a, b))]]

    def beaten(self, learner: str, at: int = -1) -> list[str]:
        """Return the learners that are significantly worse than `learner` at this size."""
        others = (other for other in self.scored if other != learner)
        pairs = ((other, self._pairs[frozenset((learner, other))][at]) for other in others)
        return [other for other, test in pairs if test.better(ranking=True) == learner]

    def ranked(self, at: int = -1) -> list[str]:
        """Return the learners, the best first. A tie goes to the one that beats more others.

        In a study that recommends, a blend leads unless another learner is ahead of it by more than
        one standard error. It has weighed those learners already, so a smaller lead is mostly luck.
        """

        def place(k: str) -> tuple[bool, float, int]:
            tests = (self.tests(k, other)[at] for other in self.scored if other != k)
            behind = (self.measure.loss(test.difference) > test.standard_error() for test in tests)
            leads = self.as_trained and self.learners[k].is_blend and not any(behind)
            return not leads, self.measure.loss(self.score(k, at)), -len(self.beaten(k, at))

        return sorted(self.scored, key=place)

    @cached_property
    def _pairs(self) -> dict[frozenset[str], list[Comparison]]:
        pairs: dict[frozenset[str], list[Comparison]] = {}
        for test in self.comparisons:
            pairs.setdefault(frozenset((test.first, test.second)), []).append(test)
        return pairs
