"""The features' effects: odds ratios from a linear model, and shapes from an additive one.

The odds ratios come from a logistic regression of their own, which is fitted to give valid
confidence intervals and not to predict.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from linlab.arrays import spans_of
from linlab.data.dataset import Dataset
from linlab.experiment.inference import t_quantile
from linlab.experiment.splitting import Splits
from linlab.learners.assembly import assemble, fit
from linlab.learners.auto.additive import additive
from linlab.learners.auto.additive import shapes as shape_of
from linlab.learners.auto.linear import blr_auto, indicator_aware_scaler
from linlab.learners.base import last
from linlab.learners.coders import WordScores, fit_coders
from linlab.learners.linalg import Gram, Product, factorise, gram_product
from linlab.learners.traits import Traits
from linlab.learners.wrappers import affordable_rows, guarded, prepare, rescale
from linlab.recommend.importance import near_duplicates
from linlab.recommend.recommendation import OddsRatio, Shape, TellingWord
from linlab.resampling import at_most, subset
from linlab.scoring import against_rest, sigmoid
from linlab.seeds import stream
from linlab.store.record import Array

MOST_LEVELS = 12  # Only a feature's commonest levels get an odds ratio.
QUANTILES = np.linspace(0.02, 0.98, 33)
MOST_CLASSES = 8  # Only the commonest classes get odds ratios and shapes.
MOST_WORDS = 20  # for each class
MOST_ROWS = 100_000  # on which the effects are estimated
THE_SAME = 0.9999  # the correlation at which a feature cannot vary while the other is fixed

PRIOR = 0.01  # a precision: a standard deviation of 10 in the log odds, for each scaled column
WORK = 1.5e10  # the most multiplications in one Hessian, or in the whole jackknife
FEWEST_BLOCKS, MOST_BLOCKS = 10, 200
MOST_UPDATES = 50
LONGEST_STEP = 5.0  # the most that one update may change any row's log odds

# --------------------------------------------------------------------------------------------------
# Odds ratios and shapes
# --------------------------------------------------------------------------------------------------


def by_z_score(data: Dataset, seed: int) -> list[int]:
    """Return the features' indices, in falling order of their largest |weight| / standard error.

    The weights are those of `blr-auto`, for each class against the rest. Dates and texts, which
    they do not describe, come first.
    """
    linear = assemble({"use": blr_auto, "options": {}, "base": None})
    sides = replace(data, encoding=replace(data.encoding, classes=("0", "1")))
    evidence = np.zeros(data.encoding.spans[-1].stop)
    for target in against_rest(data.t):
        model: Any = fit(linear, linear.inputs(sides), target, seed).model
        weights, std = model.weights[1:], model.weights_std[1:]
        evidence = np.maximum(evidence, np.abs(weights) / np.where(std > 0, std, np.inf))
    pairs = zip(data.encoding.features, data.encoding.spans, strict=True)
    keys = [-np.inf if feature.kind else -evidence[span].max() for feature, span in pairs]
    return np.argsort(keys, kind="stable").tolist()


class Effects:
    """The effects of the `features`, given in order of interest.

    Rows that share one of the units of `splits` are not independent, which widens every interval.
    """

    def __init__(self, data: Dataset, features: Sequence[int], splits: Splits) -> None:
        rows = at_most(MOST_ROWS, data.t, stream("effects"))
        table, self.t, units = data.table[rows], data.t[rows], subset(splits.units, rows)
        self.encoding = data.encoding
        self.coders, coded = fit_coders(table, self.t, subset(splits.groups, rows), prepared=True)
        self.levels = {}  # those with an indicator, the commonest first
        for j in (j for j, feature in enumerate(data.encoding.features) if feature.width > 1):
            self.levels[j], coded[j] = _commonest_levels(table.values[:, j], coded.get(j))
        self.X, self.spans = table.matrix(coded), spans_of(table.widths(coded))

        sets = near_duplicates(data, features, THE_SAME)
        self.features, kept = [own[0] for own in sets], np.ones(self.X.shape[1], bool)
        for j in (j for own in sets for j in own[1:]):  # duplicates would share out their effect
            kept[self.spans[j]] = False
        self.X[:, ~kept] = 0
        preparation, Z = prepare(self.X, Traits(prepared=True))
        flags = np.ones(Z.shape[1] - len(kept), bool)
        self.limits, self.columns = preparation.limits, Z.shape[1]
        self.rows_per_unit = 1 if units is None else len(units) / len(np.unique(units))

        # The effects are on the positive class, or on each of the commonest against the rest.
        targets, classes = against_rest(self.t), data.encoding.classes
        common = np.argsort(-np.bincount(self.t), kind="stable")[:MOST_CLASSES]
        self.targets = (
            {k: classes[k] for k in np.sort(common)} if len(targets) > 1 else {0: classes[1]}
        )
        columns = np.flatnonzero([*kept, *flags])
        self.regressions = {
            k: FirthRegression(Z, targets[k], columns, units)
            for k in self.targets
            if is_determined(*Z.shape)
        }

    def odds(self) -> Iterator[OddsRatio]:
        """Yield the odds ratios. Of features that repeat each other, only the first has any."""
        for j in self.features if self.regressions else ():
            name = self.encoding.features[j].name
            for (text, change, step), k in product(self._changes(j), self.regressions):
                mean, margin, _ = self.regressions[k].contrast(change)
                ends = np.exp(np.clip(mean + margin * np.array([0, -1, 1]), -700, 700)).tolist()
                per_unit = mean / step if step else None
                yield OddsRatio(name, text, ends[0], ends[1], ends[2], per_unit, self.targets[k])

    def shapes(self) -> Iterator[Shape]:
        """Yield an additive model's curve for each number with more than two values, and date.

        That model has no month beside a date's trend, so the trend's curve shows the seasons too.
        """
        X = self.X.copy()
        for feature, span in zip(self.encoding.features, self.spans, strict=True):
            if feature.parts[:2] == ("trend", "month"):
                X[:, span.start + 1 : span.start + 3] = 0
        model = last(guarded(additive)(X, self.t, stream("shapes"))).model
        for j in self.features:
            feature, start = self.encoding.features[j], self.spans[j].start
            if not (feature.role == "number" or "trend" in feature.parts):
                continue
            known = self._known(start)
            values = np.quantile(known, QUANTILES, method="nearest") if len(known) else known
            for k, name in self.targets.items() if len(np.unique(values)) > 2 else ():
                effect, std = shape_of(model, start, values, k)
                widening = math.sqrt(self.rows_per_unit)
                if self.regressions:
                    widening = self.regressions[k].contrast(self._unit(start)).widening
                yield Shape(feature.name, values, effect, std * widening, bool(feature.parts), name)

    def words(self, j: int) -> Iterator[TellingWord]:
        """Yield the terms of feature j, if it is text, that most favour each class."""
        if isinstance(coder := self.coders[j], WordScores):
            W, feature = coder.coefficients, self.encoding.features[j].name
            by_class = W.T if W.shape[1] > 1 else [-W[:, 0], W[:, 0]]
            for name, weights in zip(self.encoding.classes, by_class, strict=True):
                for i in np.argsort(-weights, kind="stable")[:MOST_WORDS]:
                    if weights[i] > 0:
                        yield TellingWord(feature, str(coder.terms[i]), float(weights[i]), name)

    def _changes(self, j: int) -> Iterator[tuple[str, Array, float]]:
        """Yield the changes to feature j that get an odds ratio.

        Each is given in words, as a vector to add to a row, and as a step size (0 for a category).
        A category replaces the commonest. A number rises by a round step near its standard
        deviation or, if it has two values, from the lower to the higher.
        """
        feature, start = self.encoding.features[j], self.spans[j].start
        if len(levels := feature.levels) == 2:
            yield f"{levels[1]} vs {levels[0] or 'blank'}", self._unit(start), 0
        elif j in self.levels:
            for i, k in enumerate(self.levels[j][1:], 1):
                change = self._unit(start + i) - self._unit(start)
                yield f"{levels[k]} vs {levels[self.levels[j][0]]}", change, 0
        elif not feature.kind and len(known := self._known(start)) and (spread := known.std()):
            low, high = float(known.min()), float(known.max())
            if ((known == low) | (known == high)).all():
                yield f"{high:,g} vs {low:,g}", (high - low) * self._unit(start), high - low
                return
            power = 10.0 ** math.floor(math.log10(spread))
            step = min((power * k for k in (1, 2, 5, 10)), key=lambda s: abs(math.log(s / spread)))
            step = max(step, 1.0) if (known == known.round()).all() else step
            yield f"+{step:,g}", step * self._unit(start), step

    def _known(self, column: int) -> Array:
        """Return a column's known values, with any wild ones clipped."""
        known = self.X[~np.isnan(self.X[:, column]), column]
        return known if self.limits is None else known.clip(*self.limits[:, column])

    def _unit(self, column: int) -> Array:
        return np.eye(1, self.columns, column)[0]


def _commonest_levels(codes: Array, effects: Array | None) -> tuple[list[int], Array]:
    """Return a category's commonest levels, and its columns in the regression.

    Each of those levels has an indicator. Any others share one, and are told apart by `effects`.
    """
    counts = np.bincount(codes[codes >= 0].astype(int))
    levels = np.argsort(-counts, kind="stable")[: min(MOST_LEVELS, np.count_nonzero(counts))]
    columns = codes[:, None] == levels
    if effects is not None and np.count_nonzero(counts) > MOST_LEVELS:
        others = ~columns.any(axis=1, keepdims=True)
        columns = np.hstack([columns, others, others * effects])
    return levels.tolist(), columns + 0 * codes[:, None]


# --------------------------------------------------------------------------------------------------
# The logistic regression behind the odds ratios
# --------------------------------------------------------------------------------------------------


class Contrast(NamedTuple):
    """The estimated change in the log odds for a given change in a row."""

    log_odds: float
    margin: float  # half the width of the 95% interval
    widening: float  # the factor by which dependence between rows widens that interval


class FirthRegression:
    """Firth's (1993) bias-reduced logistic regression, on the `columns` of X, with a weak prior.

    Rows that share one of the `units` are not independent. Intervals are then at least as wide as
    those of a jackknife that leaves out one unit at a time, with Student's t.
    """

    def __init__(self, X: Array, t: Array, columns: Array, units: Array | None) -> None:
        rng = stream("odds ratios")
        rows = at_most(affordable_rows(len(columns), MOST_ROWS, WORK), t, rng)
        X, t = X[np.ix_(rows, columns)], t[rows]
        centre, self.scale = indicator_aware_scaler(X)
        self.columns = columns
        Phi = np.column_stack([np.ones(len(t)), rescale(X, centre, self.scale)])
        self.weights = _firth(Phi, t)
        p = sigmoid(Phi @ self.weights)
        root = np.sqrt(p * (1 - p))
        self.information = factorise(whole := gram_product(Phi, root), PRIOR)
        self.quantile = t_quantile(max(len(t) - len(self.weights), 1))
        self.changes = None  # to the weights, as each block of units is left out
        if units is not None:
            blocks = _jackknife_blocks(units[rows], Phi.shape[1], rng)
            self.changes = np.array(
                [
                    _information_without(whole, Phi[b], root[b]).solve((t - p)[b] @ Phi[b])
                    for b in blocks
                ]
            )

    def contrast(self, change: Array) -> Contrast:
        """Return what the log odds gain when `change` is added to a row of X."""
        c = np.append(0, change[self.columns] / self.scale)
        plain = margin = self.quantile * math.sqrt(max(c @ self.information.solve(c), 0))
        if self.changes is not None and (count := len(self.changes)) > 1:
            variance = np.sum((self.changes @ c) ** 2) * (count - 1) / count
            margin = max(plain, t_quantile(count - 1) * math.sqrt(variance))
        return Contrast(float(c @ self.weights), margin, margin / plain if plain else 1.0)


def is_determined(rows: int, columns: int) -> bool:
    """Say whether there are enough rows to estimate each weight with the others held fixed."""
    return min(rows, affordable_rows(columns, MOST_ROWS, WORK)) > columns + 1


def _firth(Phi: Array, t: Array) -> Array:
    """Return the weights of Firth's logistic regression, found by Newton's method.

    Firth's penalty acts as if a row of leverage h gained h/2 of a row of each class.
    """
    w, leverage = np.zeros(Phi.shape[1]), np.zeros(len(t))
    w[0] = math.log(t.mean() / (1 - t.mean()))
    for _ in range(MOST_UPDATES):
        p = sigmoid(Phi @ w)
        curvature = p * (1 - p) * (1 + leverage)
        hessian = factorise(gram_product(Phi, np.sqrt(curvature)), PRIOR)
        leverage = curvature * hessian.quadratic(Phi)
        step = hessian.solve(gradient := (t - p + leverage * (0.5 - p)) @ Phi - PRIOR * w)
        w += step / max(np.abs(Phi @ step).max() / LONGEST_STEP, 1)
        if step @ gradient < 1e-4 * len(w):  # each weight moved by about a hundredth of its error
            break
    return w


def _jackknife_blocks(units: Array, columns: int, rng: np.random.Generator) -> list[Array]:
    """Return the rows of each block that the jackknife leaves out.

    A block is one unit. Too many units are dealt at random into blocks, which are independent too.
    """
    codes = np.unique(units, return_inverse=True)[1]
    count = min(int(np.clip(WORK / columns**3, FEWEST_BLOCKS, MOST_BLOCKS)), codes.max() + 1)
    block = rng.permutation(codes.max() + 1)[codes] % count
    return [np.flatnonzero(block == k) for k in range(count)]


def _information_without(whole: Product, Phi: Array, root: Array) -> Gram:
    """Return the information matrix without the rows Φ, whose √(p(1 − p)) are `root`."""
    weighted = Phi * root[:, None]
    return factorise(Product(whole.square - weighted.T @ weighted), PRIOR)
