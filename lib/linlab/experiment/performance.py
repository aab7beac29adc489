"""How one learner did on one data set: its fits, its curve and its weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from linlab.experiment.thresholds import Threshold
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

    curve: tuple[Point, ...]  # from the smallest size to the largest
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
