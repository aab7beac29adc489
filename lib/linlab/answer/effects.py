"""Which way each feature points: odds ratios from a linear model, shapes from an additive one."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from linlab.answer.duplicates import near_duplicates
from linlab.answer.records import Odds, Shape
from linlab.answer.regression import Regression, is_determined
from linlab.data.dataset import Dataset
from linlab.learners.auto.additive import shapes as shape_of
from linlab.learners.base import Model
from linlab.store.record import Array

MOST_LEVELS = 12  # of a feature, the commonest, that get an odds ratio
QUANTILES = np.linspace(0.02, 0.98, 33)
MOST_ROWS = 100_000  # for finding a column's spread and quantiles
THE_SAME = 0.9999  # a correlation, from which one feature cannot vary while the other is fixed


def by_evidence(model: Model, data: Dataset) -> list[int]:
    """The features, first the one with a weight most standard errors from 0."""
    weights, std = model.weights[1:], model.weights_std[1:]  # type: ignore[attr-defined]
    evidence = np.abs(weights) / np.where(std > 0, std, np.inf)
    return np.argsort(
        [-evidence[span].max() for span in data.encoding.spans], kind="stable"
    ).tolist()


class Effects:
    """The effects of the `features`, given in order of interest.

    Rows that share one of the `units` are not independent, which widens every interval.
    """

    def __init__(self, data: Dataset, features: Sequence[int], units: Array | None) -> None:
        self.encoding, self.sample = data.encoding, data.X[:: 1 + len(data.t) // MOST_ROWS]
        sets = near_duplicates(data, features, THE_SAME)
        self.features, kept = [own[0] for own in sets], np.ones(data.X.shape[1], bool)
        for j in (j for own in sets for j in own[1:]):
            kept[self.encoding.spans[j]] = False
        self.kept, self.regression = kept, None
        if is_determined(*data.X.shape):
            self.regression = Regression(data.X, data.t, np.flatnonzero(kept), units)
        self.rows_per_unit = 1 if units is None else len(units) / len(np.unique(units))

    def odds(self) -> Iterator[Odds]:
        """Yield the odds ratios. Of features that repeat each other, only the first has any."""
        if not self.regression:
            return
        for j in self.features:
            for text, change, step in self._changes(j):
                mean, margin, _ = self.regression.contrast(change)
                ratio, low, high = np.exp(np.clip(mean + margin * np.array([0, -1, 1]), -700, 700))
                name, per_unit = self.encoding.features[j].name, mean / step if step else None
                yield Odds(name, text, float(ratio), float(low), float(high), per_unit)

    def shapes(self, additive: Model) -> Iterator[Shape]:
        """Yield the additive model's curve for each number that has more than two values."""
        for j in (j for j in self.features if not self.encoding.features[j].levels):
            known = self._known(start := self.encoding.spans[j].start)
            values = np.quantile(known, QUANTILES, method="nearest") if len(known) else known
            if len(np.unique(values)) > 2:
                effect, std = shape_of(additive, start, values)
                widening = math.sqrt(self.rows_per_unit)
                if self.regression:
                    widening = self.regression.contrast(self._unit(start)).widening
                yield Shape(self.encoding.features[j].name, values, effect, std * widening)

    def _changes(self, j: int) -> Iterator[tuple[str, Array, float]]:
        """Yield each change in words, as a vector to add to a row, and as a number's step.

        A category replaces the commonest. A number rises by a round step near its spread or, if it
        has two values, from the one to the other.
        """
        levels, start = self.encoding.features[j].levels, self.encoding.spans[j].start
        if len(levels) == 2:
            yield f"{levels[1]}, not {levels[0]}", self._unit(start), 0
        elif levels:
            counts = np.nansum(self.sample[:, self.encoding.spans[j]], axis=0)
            usual, *others = np.argsort(-counts, kind="stable")[:MOST_LEVELS].tolist()
            for k in (k for k in others if counts[k]):
                change = self._unit(start + k) - self._unit(start + usual)
                yield f"{levels[k]}, not {levels[usual]}", change, 0
        elif len(known := self._known(start)) and (spread := float(known.std())):
            low, high = float(known.min()), float(known.max())
            if ((known == low) | (known == high)).all():
                yield f"{high:,g}, not {low:,g}", (high - low) * self._unit(start), high - low
                return
            power = 10.0 ** math.floor(math.log10(spread))
            step = min((power * k for k in (1, 2, 5, 10)), key=lambda s: abs(math.log(s / spread)))
            step = max(step, 1.0) if (known == known.round()).all() else step
            yield f"+{step:,g}", step * self._unit(start), step

    def _known(self, column: int) -> Array:
        return self.sample[~np.isnan(self.sample[:, column]), column]

    def _unit(self, column: int) -> Array:
        return np.eye(1, self.sample.shape[1], column)[0]
