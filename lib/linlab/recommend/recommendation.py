"""A recommendation and its parts, as tables, figures, pages and Python all read them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from linlab.experiment.thresholds import Rates
from linlab.store.record import Array, Record


@dataclass(frozen=True)
class Forecast(Record):
    """The forecast score with `factor` times the rows, and its 95% interval."""

    factor: int
    score: float
    low: float
    high: float


@dataclass(frozen=True)
class Growth(Record):
    """What the learning curve says about the value of more rows."""

    start: int  # the training size nearest to half the largest
    gain: float  # from there to the largest; above 0 if the rows helped
    rising: bool | None  # whether that is more than noise; None if one run cannot tell
    expected: tuple[Forecast, ...]  # empty where the curve cannot be extrapolated


@dataclass(frozen=True)
class Importance(Record):
    """How much worse the held-out score is when a feature is shuffled."""

    feature: str
    loss: float
    low: float
    high: float
    shuffled_with: tuple[str, ...]  # its near duplicates, which would otherwise stand in for it


@dataclass(frozen=True)
class OddsRatio(Record):
    """An odds ratio for one class and its 95% interval, with the other features fixed."""

    feature: str
    change: str  # such as "+10" or "red vs green"
    ratio: float
    low: float
    high: float
    per_unit: float | None  # the log odds for +1, if the feature is a number
    outcome: str  # the class: the positive one, or one against the rest


@dataclass(frozen=True, eq=False)
class Shape(Record):
    """A feature's part of the log odds, at evenly spaced quantiles of its values."""

    feature: str
    values: Array
    effect: Array
    std: Array
    dated: bool  # whether the values are dates, in seconds since 1970
    outcome: str  # as in `OddsRatio`


@dataclass(frozen=True)
class TellingWord(Record):
    """A word or a pair of words in a text feature, and the class that it favours."""

    feature: str
    term: str
    weight: float
    outcome: str


@dataclass(frozen=True)
class LatestRows(Record):
    """The recommended learner's score on the latest rows by a date, after training on the rest."""

    feature: str
    start: float  # the first date that was tested, in seconds since 1970
    rows: int
    score: float
    low: float
    high: float


class Verdict(StrEnum):
    """How a learner compares with the leader, which `Outcome.ranked` puts first."""

    LEADER = "leader"
    WORSE = "worse"  # by a paired test
    EQUIVALENT = "equivalent"  # the whole interval of the difference is too small to matter
    UNDECIDED = "undecided"


@dataclass(frozen=True, eq=False)
class Recommendation(Record):
    """The choice of learner on one data set, and the evidence on how to use it.

    If nothing beats the baseline, `best` is None and the fields from `rates` on are empty.
    """

    leader: str  # the learner that is ranked first
    best: str | None  # the leader, if it beats the baseline
    intervals: Mapping[str, tuple[float, float]]  # of each learner's score on fresh rows
    verdicts: Mapping[str, str]  # a `Verdict` for each learner, the best first
    simplest: str  # of the leader and those equivalent to it
    growth: Growth | None  # None for a study of one size, or if nothing is recommended
    probabilities: Array  # the leader's, of class 1 or of each class, when held out; else NaN
    names: Mapping[str, str]  # of the learners in words, such as "the additive model"
    rates: Rates | None = None  # at the threshold with which the model is saved, if two classes
    other_rates: tuple[Rates, ...] = ()  # at that threshold and at each hundredth
    importance: tuple[Importance, ...] = ()
    shuffled_rows: int = 0  # on how many rows that was measured
    odds: tuple[OddsRatio, ...] = ()
    shapes: tuple[Shape, ...] = ()
    words: tuple[TellingWord, ...] = ()
    columns: int = 0  # of the regression behind the odds ratios
    latest: LatestRows | None = None  # if a date is a feature
    members: str = ""  # the weights of a blend
    capped: Mapping[str, str] = field(default_factory=dict)  # what limited each final fit

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the leader's score."""
        return self.intervals[self.leader]

    @property
    def tied(self) -> tuple[str, ...]:
        """The learners that are not significantly worse than the leader."""
        return self.having(Verdict.EQUIVALENT, Verdict.UNDECIDED)

    def having(self, *verdicts: Verdict) -> tuple[str, ...]:
        """Return the learners that have any of these verdicts, the best first."""
        return tuple(learner for learner, own in self.verdicts.items() if own in verdicts)

    @property
    def distinct_importance(self) -> list[Importance]:
        """`importance`, with one entry for each set of features that were shuffled together."""
        sets = {frozenset((one.feature, *one.shuffled_with)): one for one in self.importance[::-1]}
        return list(sets.values())[::-1]
