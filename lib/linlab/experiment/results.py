"""What one study found on one data set: the records that tables, figures and the report read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from linlab.experiment.measures import MEASURES, Measure
from linlab.experiment.profile import Profile
from linlab.experiment.statistics import LEVEL
from linlab.store.record import Array, Record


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
class Point(Record):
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
    basis: str  # of `std`: "posterior" or "resampling"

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

    curve: tuple[Point, ...]  # from the smallest size to the largest
    probabilistic: bool
    scores: Array  # of the test rows; log odds, if probabilistic
    plug_in: Array | None  # the log odds without moderation, if that differs
    vectors: Mapping[str, Array]  # the notes that are vectors, padded with NaN
    weights: Weights | None
    first_intercept: float | None  # the median w₀ at the smallest size

    @property
    def fits(self) -> list[Fit]:
        return [fit for point in self.curve for fit in point.fits]

    @property
    def final(self) -> Fit:
        """The first run's fit at the largest size."""
        return self.curve[-1].fits[0]

    @property
    def trace(self) -> tuple[Moment, ...]:
        return (*self.final.earlier, self.final)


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
    method: str  # these six are the splits' own
    noun: str
    description: str
    together: str
    copies: int
    sampled: int
    fractions: tuple[float, ...]
    sizes: tuple[int, ...]  # the mean number of training rows at each fraction
    test: Array  # each run's test rows, padded with −1
    t: Array
    baselines: tuple[Mapping[str, float], ...]  # at each size, each measure of a constant score
    learners: Mapping[str, Performance]
    comparisons: tuple[Comparison, ...]

    @property
    def measure(self) -> Measure:
        return MEASURES[self.measure_name]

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

    def vectors(self, note: str) -> dict[str, Array]:
        """For each learner that has this note."""
        return {k: own.vectors[note] for k, own in self.learners.items() if note in own.vectors}

    def held_out(self, scores: Array) -> Iterator[tuple[Array, Array]]:
        """For each run, the classes of its test rows, and its row of `scores` without padding."""
        for rows, own in zip(self.test, scores, strict=True):
            yield self.t[rows[rows >= 0]], own[rows >= 0]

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
