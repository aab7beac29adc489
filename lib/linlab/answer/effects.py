"""Which way each feature points: odds ratios from a linear model, shapes from an additive one."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from linlab.answer.records import Odds, Shape
from linlab.data.dataset import Dataset
from linlab.learners.auto.additive import shapes as shape_of
from linlab.learners.logistic.posterior import Laplace
from linlab.learners.models import Model, Transformed, sigmoid
from linlab.store.record import Array, now

Z = 1.96
MOST_LEVELS = 12  # of a feature, the commonest, that get an odds ratio
QUANTILES = np.linspace(0.02, 0.98, 33)
MOST_ROWS = 100_000  # for finding a column's spread and quantiles


class Posterior:
    """The linear model's, widened where rows come in `units` that it took for independent."""

    def __init__(self, model: Model, data: Dataset, units: Array | None) -> None:
        self.model, self.data, self.units = model, data, units
        self.sample = data.X[:: 1 + len(data.t) // MOST_ROWS]
        if units is not None:
            self.scores = self._inside(data.X)[1]
            self.scores *= (data.t - sigmoid(model.decision_function(data.X)))[:, None]

    def _inside(self, X: Array) -> tuple[Laplace, Array]:
        """The model within its wrappers, and the rows as it sees them, behind a column of ones."""
        model: Any = self.model
        while isinstance(model, Transformed):
            model, X = model.model, model.transform(X)
        assert isinstance(model, Laplace)
        return model, np.column_stack([np.ones(len(X)), X])

    def contrast(self, change: Array) -> tuple[float, float, float]:
        """For adding `change` to a row: the log odds, their s.d., and the widening in that.

        With units it is the larger of the posterior's and the sandwich estimate's.
        """
        model, Phi = self._inside(np.array([0 * change, change]))
        direction = now(model.precision).solve(c := Phi[1] - Phi[0])
        plain = robust = float(c @ direction)
        if self.units is not None:
            robust = max(
                plain, float(np.sum(np.bincount(self.units, self.scores @ direction) ** 2))
            )
        widening = math.sqrt(robust / plain) if plain > 0 else 1.0
        return float(c @ model.weights), math.sqrt(max(robust, 0)), widening

    def unit(self, column: int) -> Array:
        return np.eye(1, self.data.X.shape[1], column)[0]


def by_evidence(model: Model, data: Dataset) -> list[int]:
    """The features, first the one with a weight most standard errors from 0."""
    weights, std = model.weights[1:], model.weights_std[1:]  # type: ignore[attr-defined]
    evidence = np.abs(weights) / np.where(std > 0, std, np.inf)
    return np.argsort(
        [-evidence[span].max() for span in data.encoding.spans], kind="stable"
    ).tolist()


def determined(rows: int, columns: int) -> bool:
    """Whether the data could fix one column's weight with all the others held fixed."""
    return rows > columns


def odds(posterior: Posterior, features: Sequence[int]) -> Iterator[Odds]:
    if not determined(*posterior.data.X.shape):
        return
    encoding = posterior.data.encoding
    for j in features:
        for text, change, step in _changes(
            posterior, encoding.features[j].levels, encoding.spans[j]
        ):
            mean, std, _ = posterior.contrast(change)
            ratios = np.exp(np.clip([mean, mean - Z * std, mean + Z * std], -700, 700)).tolist()
            per_unit = mean / step if step else None
            yield Odds(encoding.features[j].name, text, ratios[0], ratios[1], ratios[2], per_unit)


def _changes(
    posterior: Posterior, levels: Sequence[str], span: slice
) -> Iterator[tuple[str, Array, float]]:
    """A number rises by a round step near its spread; a category replaces the commonest."""
    columns, unit = posterior.sample[:, span], posterior.unit
    if len(levels) == 2:
        yield f"{levels[1]}, not {levels[0]}", unit(span.start), 0
    elif levels:
        counts = np.nansum(columns, axis=0)
        usual, *others = np.argsort(-counts, kind="stable")[:MOST_LEVELS].tolist()
        for k in (k for k in others if counts[k]):
            yield (
                f"{levels[k]}, not {levels[usual]}",
                unit(span.start + k) - unit(span.start + usual),
                0,
            )
    elif len(known := columns[~np.isnan(columns)]) and (spread := float(known.std())):
        power = 10.0 ** math.floor(math.log10(spread))
        step = min((power * k for k in (1, 2, 5, 10)), key=lambda s: abs(math.log(s / spread)))
        step = max(step, 1.0) if (known == known.round()).all() else step
        yield f"+{step:,g}", step * unit(span.start), step


def shapes(model: Model, posterior: Posterior, features: Sequence[int]) -> Iterator[Shape]:
    """Of those features that are numbers with more than two values."""
    encoding = posterior.data.encoding
    for j in (j for j in features if not encoding.features[j].levels):
        column = posterior.sample[:, (start := encoding.spans[j].start)]
        known = column[~np.isnan(column)]
        values = np.quantile(known, QUANTILES, method="nearest") if len(known) else known
        if len(np.unique(values)) > 2:
            effect, std = shape_of(model, start, values)
            widening = posterior.contrast(posterior.unit(start))[2]
            yield Shape(encoding.features[j].name, values, effect, std * widening)
