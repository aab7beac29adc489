"""What one study found on one data set: the records that tables, figures and the report read."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from linlab.data.dataset import Dataset, Encoding
from linlab.experiment.inference import LEVEL
from linlab.experiment.measures import MEASURES, Measure
from linlab.experiment.thresholds import Threshold
from linlab.learners.base import Status
from linlab.store.record import Array, Record

# --------------------------------------------------------------------------------------------------
# The few facts about a data set that figures and the report need, in place of its rows.
# --------------------------------------------------------------------------------------------------

SAMPLED_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class Profile(Record):
    n: int
    d: int
    positives: int
    encoding: Encoding
    spreads: Array  # each column's standard deviation
    side: int = 0  # of the square image that the columns form, if they do
    incomplete: int = 0  # rows with an unknown value
    remarks: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    bayes_error: float | None = None
    groups: int = 0


def profile(data: Dataset) -> Profile:
    n, d = data.X.shape
    sample = data.X[:: max(1, n // max(SAMPLED_CELLS // d, 2000))]
    known = ~np.isnan(sample)
    counts = known.sum(axis=0).clip(1)
    deviations = np.where(known, sample - sample.sum(axis=0, where=known) / counts, 0)
    return Profile(
        n,
        d,
        int(data.t.sum()),
        data.encoding,
        np.sqrt(np.einsum("ij,ij->j", deviations, deviations) / counts),
        bitmap_side(deviations),
        int(np.isnan(data.X.min(axis=1)).sum()),
        data.remarks,
        data.cautions,
        data.bayes_error,
        0 if data.groups is None else len(np.unique(data.groups)),
    )


def bitmap_side(deviations: Array) -> int:
    """√d if the columns behave as a square image's pixels do, and otherwise 0.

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
# How one learner did on one data set: its fits, its curve and its weights.
# --------------------------------------------------------------------------------------------------


@dataclass(frozen=True)
class Moment(Record):
    """A recorded step of a fit. `score`, here and below, is by the measure that decides."""

    iteration: int
    seconds: float
    mistakes: int
    score: float
    notes: Mapping[str, Any]


@dataclass(frozen=True)
class Fit(Moment):
    """A fit's last step."""

    status: str
    run: int
    n_train: int
    n_pool: int  # the run's rows for training, of which it took n_train
    n_test: int
    values: Mapping[str, float]  # of each measure that applies, and of plug-in predictions
    majority_error: float
    earlier: tuple[Moment, ...] = ()


@dataclass(frozen=True)
class CurvePoint(Record):
    """One learner at one training size. Its numbers are NaN if the measure does not apply."""

    fits: tuple[Fit, ...]
    score: float
    std: float  # over the runs; NaN for one run
    interval: tuple[float, float]
    error_interval: tuple[float, float]
    confusion: tuple[int, int, int, int]  # over all runs: found, missed, false alarms, cleared
    lead: int = 0  # 1 if detectably better than the baseline, and −1 if worse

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
        """Of a measure or a numeric note, over the fits that have it."""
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
        """Each column's weight over its standard error."""
        assert self.std is not None
        return self.mean[1:] / np.where(self.std[1:] > 0, self.std[1:], np.inf)

    def by_evidence(self, spreads: Array) -> Array:
        """The columns, first the one whose weight is most standard errors from 0; else by size."""
        sizes = self.mean[1:] * spreads if self.std is None else self.evidence()
        return np.argsort(-np.abs(sizes), kind="stable")


@dataclass(frozen=True, eq=False)
class Performance(Record):
    """One learner. The arrays have a row for each run, at the largest training size."""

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
        """What limited the first of the largest fits that was capped, if any was."""
        notes = (fit.notes for fit in self.curve[-1].fits)
        return next((str(own["capped"]) for own in notes if "capped" in own), "")

    @property
    def trace(self) -> tuple[Moment, ...]:
        return (*self.final.earlier, self.final)


# --------------------------------------------------------------------------------------------------
# How fits ended, for figures and the report alike.
# --------------------------------------------------------------------------------------------------

SWINGING = -0.9  # the cosine between the last two gradients
SHORT = 0.01  # of the optimum's objective
NORMAL = (Status.CONVERGED, Status.STOPPED_EARLY)


class Ending(StrEnum):
    """What an optimiser's own measurements add to its `Status`."""

    CAP_AT_OPTIMUM = "hit the cap near the optimum"
    OSCILLATING = "hit the cap, oscillating"
    STOPPED_SHORT = "stopped short"


def ending(fit: Fit) -> str:
    """A fit's status, sharpened by what its optimiser measured."""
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
    """For example `297 converged, 3 hit the cap`."""
    counts = Counter(map(ending, fits))
    return ", ".join(f"{count:,} {status}" for status, count in counts.most_common())


# --------------------------------------------------------------------------------------------------
# What one study found on one data set: the records that tables, figures and the report read.
# --------------------------------------------------------------------------------------------------


@dataclass(frozen=True)
class Comparison(Record):
    """Two learners at one size. p is adjusted over the claim that it is to support."""

    first: str
    second: str
    at: int  # the place among the training sizes
    test: str
    difference: float  # the first's score less the second's
    low: float
    high: float
    p: float
    p_paired_t: float | None
    identical: bool
    ahead: str  # by the means alone
    equivalent: bool  # whether the whole interval is a gap too small to matter
    p_curve: float = 1.0  # over this pair's sizes
    p_ranking: float = 1.0  # over all the pairs at this size

    def reach(self) -> float:
        """The widest gap that the interval allows."""
        return max(abs(self.low), abs(self.high))

    def better(self, ranking: bool) -> str | None:
        return self.ahead if (self.p_ranking if ranking else self.p_curve) < LEVEL else None

    def swapped(self) -> "Comparison":
        signs = {"difference": -self.difference, "low": -self.high, "high": -self.low}
        return replace(self, first=self.second, second=self.first, **signs)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Outcome(Record):
    dataset: str
    data: Profile
    measure_name: str
    method: str  # these are the splits' own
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
    units: Array | None  # as the splits have them
    baselines: tuple[Mapping[str, float], ...]  # at each size, each measure of a constant score
    learners: Mapping[str, Performance]
    comparisons: tuple[Comparison, ...]
    as_trained: bool  # whether those are about the models that these very rows give

    @property
    def measure(self) -> Measure:
        return MEASURES[self.measure_name]

    @property
    def proof(self) -> Measure:
        """The measure that shows skill: the deciding one, unless a constant rule could win it."""
        return MEASURES[self.measure.proof or self.measure_name]

    @property
    def runs(self) -> int:
        return len(self.test)

    @cached_property
    def scored(self) -> dict[str, Performance]:
        """The learners to which the measure applies."""
        return {k: own for k, own in self.learners.items() if not np.isnan(own.curve[-1].score)}

    def baseline(self, at: int = -1) -> float:
        return self.baselines[at][self.measure_name]

    def score(self, learner: str, at: int = -1) -> float:
        return round(self.learners[learner].curve[at].score, 10)

    def has_poor_probabilities(self, learner: str) -> bool:
        """Whether its log-loss, at the largest size, is no better than the class share's."""
        loss = self.learners[learner].curve[-1].mean("log_loss")
        return loss is not None and loss >= self.baselines[-1]["log_loss"]

    def vectors(self, note: str) -> dict[str, Array]:
        """For each learner that has this note."""
        return {k: own.vectors[note] for k, own in self.learners.items() if note in own.vectors}

    def held_out(self, scores: Array) -> Iterator[tuple[Array, Array]]:
        """For each run, the classes of its test rows, and its row of `scores` without padding."""
        for rows, own in zip(self.test, scores, strict=True):
            yield self.t[rows[rows >= 0]], own[rows >= 0]

    def terms(self, learner: str, measure: Measure) -> list[Array]:
        """For each run at the largest size, the measure's terms at the learner's threshold."""
        own = self.learners[learner]
        scores = measure.reads(own.scores, own.threshold.log_odds if own.threshold else 0)
        return [measure.terms(t, a) for t, a in self.held_out(scores)]

    def units_of(self, rows: Array) -> Array:
        """Rows that are not independent of each other have the same number here."""
        return rows if self.units is None else self.units[rows]

    def tests(self, a: str, b: str) -> list[Comparison]:
        """The pair's comparison at each size, with the difference taken as a's score less b's."""
        return [c if c.first == a else c.swapped() for c in self._pairs[frozenset((a, b))]]

    def beaten(self, learner: str, at: int = -1) -> list[str]:
        """Those that a ranking at this size finds worse than `learner`."""
        others = (other for other in self.scored if other != learner)
        pairs = ((other, self._pairs[frozenset((learner, other))][at]) for other in others)
        return [other for other, test in pairs if test.better(ranking=True) == learner]

    def ranked(self, at: int = -1) -> list[str]:
        """The best first; of equals, first the one that beats more of the others."""
        loss = self.measure.loss
        return sorted(
            self.scored, key=lambda k: (loss(self.score(k, at)), -len(self.beaten(k, at)))
        )

    @cached_property
    def _pairs(self) -> dict[frozenset[str], list[Comparison]]:
        pairs: dict[frozenset[str], list[Comparison]] = {}
        for test in self.comparisons:
            pairs.setdefault(frozenset((test.first, test.second)), []).append(test)
        return pairs
