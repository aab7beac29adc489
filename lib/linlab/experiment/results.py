"""What one study found on one data set: the records that tables, figures and the report read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from linlab.experiment.measures import MEASURES, Measure
from linlab.experiment.performance import Performance
from linlab.experiment.profile import Profile
from linlab.experiment.statistics import LEVEL
from linlab.store.record import Array, Record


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
