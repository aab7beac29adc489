"""Wrappers that prepare the training rows for a learner: imputation, scaling and caps on rows.

`guarded` goes around every learner: it fills in unknown values and handles training rows of a
single class. `scaled` shifts and scales the columns, as measured on the training rows. A learner
that cannot afford all its rows fits a sample (`capped_sample`), and its model is then
`prior_corrected` for the sample's class shares.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from linlab import outliers
from linlab.arrays import row_blocks
from linlab.errors import LinlabError
from linlab.learners.base import Learner, Linear, Model, Status, Step, Transformed, checked_steps
from linlab.learners.multiclass import AllClasses, one_against_rest
from linlab.learners.traits import Traits, traits_of, with_groups
from linlab.resampling import at_most
from linlab.scoring import against_rest
from linlab.store.record import Array

FEWEST_UNKNOWN = 5  # rows, for a learner to be told which values of a column were unknown
SCORED_ROWS = 4096  # the number of rows that a model scores at one time

MOST_COLUMNS = 800  # for a prepared learner that is not linear
BEST_COLUMNS = 100  # among them
SCREENED_CELLS = 20_000_000
WORK = 4e9  # multiplications in one Hessian: a tenth of a second or so


# --------------------------------------------------------------------------------------------------
# Unknown values and a single class
# --------------------------------------------------------------------------------------------------


@dataclass(frozen=True, eq=False)
class Imputed(Transformed):
    """`model`, applied after unknown values (NaN) are replaced by the training means, `fill`.

    For a prepared learner, values are first clipped to the two rows of `limits`, and each of the
    `flagged` columns adds one that says whether its value was unknown. Rows are scored a block at a
    time, so no model inside needs memory in proportion to n.
    """

    fill: Array
    status: str  # how the fit ended
    limits: Array | None = None
    flagged: Array | None = None
    classes: int = 2

    def transform(self, X: Array) -> Array:
        return Preparation(self.fill, self.limits, self.flagged).apply(X)

    def decision_function(self, X: Array) -> Array:
        return self._in_blocks(super().decision_function, X)

    def log_odds(self, X: Array) -> Array:
        return self._in_blocks(super().log_odds, X)

    def _in_blocks(self, score: Callable[[Array], Array], X: Array) -> Array:
        X = as_matrix(X)
        if X.shape[1] != len(self.fill):
            raise LinlabError(f"X has {X.shape[1]} columns; the model takes {len(self.fill)}")
        blocks = row_blocks(len(X) or 1, size=SCORED_ROWS)
        scores = np.concatenate([score(X[rows]) for rows in blocks])
        shape = (len(X), self.classes) if self.classes > 2 else (len(X),)
        if scores.shape != shape or scores.dtype.kind not in "fi" or np.isnan(scores).any():
            raise LinlabError("a model must give each row one number: not true or false, nor NaN")
        return scores

    @property
    def weights(self) -> Array:
        return self.model.weights[: len(self.fill) + 1]  # type: ignore[attr-defined]

    @property
    def weights_std(self) -> Array:
        return self.model.weights_std[: len(self.fill) + 1]  # type: ignore[attr-defined]


class Preparation(NamedTuple):
    """What is done to a matrix before a learner sees it. `Imputed` describes the fields."""

    fill: Array
    limits: Array | None = None
    flagged: Array | None = None

    def apply(self, X: Array) -> Array:
        """Return X clipped, filled in and flagged. An infinite value is refused."""
        complete = (finite := np.isfinite(X)).all()
        if not complete and np.isinf(X).any():
            raise LinlabError("X holds an infinite value; write NaN for an unknown one")
        X = X if self.limits is None else X.clip(*self.limits)
        X = X if complete else np.where(finite, X, self.fill)
        return X if self.flagged is None else np.hstack([X, ~finite[:, self.flagged]])


def prepare(X: Array, traits: Traits) -> tuple[Preparation, Array]:
    """Return the preparation that suits the training rows X and a learner's traits, and X after it.

    A prepared learner sees no value beyond a column's usual range, so that a prediction cannot turn
    back there. A linear one cannot anyway, and only its columns with wild values are clipped.
    """
    limits = None
    if traits.prepared:
        whole = outliers.ranges(X)
        low, high = outliers.usual_ranges(X, whole)
        room = high / 4 - low / 4  # so that a wild value stays apart from the usual ones
        low, high = np.fmax(low - room, whole.low), np.fmin(high + room, whole.high)
        free = np.isnan(low) | (traits.linear & (low == whole.low) & (high == whole.high))
        limits = None if free.all() else np.where(free, [[-np.inf], [np.inf]], [low, high])
    Z = X if limits is None else X.clip(*limits)
    with np.errstate(invalid="ignore", over="ignore"):  # non-finite means are handled below
        fill = np.ones(len(Z)) @ Z / len(Z)
    if np.isfinite(fill).all() and (limits is None or np.isfinite([*whole]).all()):
        return Preparation(fill, limits), Z
    fill, flagged = known_means(Z), None
    informative = np.flatnonzero((unknown := np.isnan(X)).sum(axis=0) >= FEWEST_UNKNOWN)
    if traits.unknowns:
        fill[informative] = np.nan
    elif traits.prepared and len(informative):  # the indicators of a category share one flag
        patterns = {unknown[:, j].tobytes(): j for j in informative[::-1]}
        flagged = np.sort(list(patterns.values()))
    return (found := Preparation(fill, limits, flagged)), found.apply(X)


def known_means(X: Array) -> Array:
    """Return the mean of each column's known values, or 0 if it has none."""
    known = np.isfinite(X)
    means = X.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
    # Rounding in the mean must not make a constant column vary.
    return np.nan_to_num(np.clip(means, np.fmin.reduce(X), np.fmax.reduce(X)))


def as_matrix(X: Any) -> Array:
    """Return X as a two-dimensional float64 array in row order, or raise a `LinlabError`."""
    try:
        X = np.asarray(X, dtype=np.float64, order="C")
    except (ValueError, TypeError):
        raise LinlabError("X must hold numbers; linlab.load encodes text columns") from None
    if X.ndim != 2:
        raise LinlabError(f"X must have one row per example, n × d; its shape is {X.shape}")
    return X


def guarded(learner: Learner, traits: Traits | None = None) -> Learner:
    """Return a learner that also accepts unknown values, and any number of classes.

    It passes `groups` on if `learner` takes them, and wraps each step's model in `Imputed`. Its
    argument `classes` is their number, if the training rows may lack some. `traits` stand in for
    the learner's own.
    """
    declared = traits or traits_of(learner)
    flexible = declared.prepared and not (declared.linear or declared.combines)

    def learn(
        X: Array, t: Array, rng: np.random.Generator, groups: Array | None = None, classes: int = 0
    ) -> Iterator[Step]:
        (fill, limits, flagged), X = prepare(X, declared)
        counts, present = np.bincount(t, minlength=max(classes, 2)), None
        if len(counts) > 2 and not counts.all():
            present, t = np.unique(t, return_inverse=True)
        X, t = X.view(), t.view()
        X.flags.writeable = t.flags.writeable = False  # they are the caller's
        own = with_groups(learner, groups)
        if (seen := np.count_nonzero(counts)) > 2 and not declared.classes:
            own = partial(one_against_rest, groups=groups, base=learner)
        if flexible and X.shape[1] > MOST_COLUMNS:
            own = partial(_screened, own)
        for step in checked_steps(own(X, t, rng) if seen > 1 else _one_class(X, t)):
            model = step.model
            if present is not None:
                model = AllClasses(model, present, len(counts), -math.log(len(t) + len(counts)))
            model = Imputed(model, fill, step.status, limits, flagged, len(counts))
            yield Step(step.iteration, model, step.notes)

    return learn


def _one_class(X: Array, t: Array) -> Iterator[Step]:
    """Yield a constant model with odds of n + 1 to 1 on the only class seen.

    Those are the odds by Laplace's rule of succession.
    """
    weights = np.zeros(X.shape[1] + 1)
    weights[0] = np.log(len(t) + 1) * (1 if t[0] else -1)
    yield Step(0, Linear(weights, logistic=True), {"status": Status.ONE_CLASS})


# --------------------------------------------------------------------------------------------------
# Scaling the columns
# --------------------------------------------------------------------------------------------------


Scaler = Callable[[Array], tuple[Array, Array]]  # X ↦ centre, scale


@dataclass(frozen=True, eq=False)
class Scaled(Transformed):
    """`model`, applied to z = (x − centre) / scale.

    A column that was constant in training has an infinite scale: whatever it holds later, z is 0.
    """

    centre: Array
    scale: Array

    def transform(self, X: Array) -> Array:
        return rescale(X, self.centre, self.scale)

    @property
    def weights(self) -> Array:
        """A linear model's weights, in the units of x."""
        inner = self.model.weights  # type: ignore[attr-defined]
        slopes = inner[1:] / self.scale
        return np.concatenate([[inner[0] - slopes @ self.centre], slopes])

    @property
    def weights_std(self) -> Array:
        """The weights' posterior standard deviations. w₀ is the activation at x = 0."""
        model: Any = self.model
        at_zero = model.variance(self.transform(np.zeros((1, len(self.scale)))))
        return np.concatenate([np.sqrt(at_zero), model.weights_std[1:] / self.scale])


def rescale(X: Array, centre: Array, scale: Array, out: Array | None = None) -> Array:
    """Return (X − centre) / scale, written into `out` if that is given."""
    Z = np.subtract(X, centre, out=out)
    Z /= scale
    return Z


def standard_scaler(X: Array) -> tuple[Array, Array]:
    """Return the centre and the scale that give each column mean 0 and variance 1."""
    mean, square = np.zeros((2, X.shape[1]))
    for rows in row_blocks(*X.shape):
        Z = X[rows] - X[0]  # exact for a constant column, and accurate under a large offset
        mean += np.ones(len(Z)) @ Z / len(X)
        square += np.einsum("ij,ij->j", Z, Z) / len(X)
    deviation = np.sqrt(np.maximum(square - mean**2, 0))
    return X[0] + mean, np.where(deviation > 0, deviation, np.inf)


def unit_range(X: Array) -> tuple[Array, Array]:
    """Return the centre and the scale that map each column onto [0, 1]."""
    low, high = X.min(axis=0), X.max(axis=0)
    return low, np.where(high > low, high - low, np.inf)


def scaled(learner: Learner, scaler: Scaler = standard_scaler) -> Learner:
    """Return a learner that trains `learner` on the columns as `scaler` scales them."""

    def learn(X: Array, t: Array, rng: np.random.Generator, **options: Any) -> Iterator[Step]:
        centre, scale = scaler(X)
        for iteration, model, notes in learner(rescale(X, centre, scale), t, rng, **options):
            yield Step(iteration, Scaled(model, centre, scale), notes)

    return learn


# --------------------------------------------------------------------------------------------------
# Caps on the training rows and columns
# --------------------------------------------------------------------------------------------------


def affordable_rows(features: int, cap: int, work: float = WORK) -> int:
    """Return the most rows that a fit may use: `cap`, or fewer if there are very many features.

    The Hessian of n rows and m features costs nm · min(n, m). More `work` is allowed only for
    n ≥ m, where a fit computes it just a few times.
    """
    most = work / features**2
    if most < features:
        most = math.sqrt(WORK / features)
    return max(min(cap, int(most)), 2)


def capped_sample(
    X: Array, t: Array, features: int, cap: int, rng: np.random.Generator, work: float = WORK
) -> tuple[Array, Array]:
    """Return X and t, or a sample of them with as many rows as `affordable_rows` allows."""
    if len(t) <= (count := affordable_rows(features, cap, work)):
        return X, t
    rows = at_most(count, t, rng)
    return X[rows], t[rows]


@dataclass(frozen=True, eq=False)
class Shifted(Transformed):
    """`model` with `offset` added to its log odds or, if it gives none, to its scores."""

    offset: float

    @property
    def moderated(self) -> bool:
        return False

    def decision_function(self, X: Array) -> Array:
        return self.log_odds(X)

    def log_odds(self, X: Array) -> Array:
        return self.model.log_odds(X) + self.offset

    @property
    def weights(self) -> Array:
        inner = self.model.weights  # type: ignore[attr-defined]
        return np.append(inner[0] + self.offset, inner[1:])

    @property
    def weights_std(self) -> Array:
        return self.model.weights_std  # type: ignore[attr-defined]


def prior_corrected(model: Model, shift: float, X: Array, t: Array) -> Model:
    """Return the model for all the rows, given the one that was trained on the sample X and t.

    `shift` is the sample's `prior_shift`, which is simply added to log odds (King and Zeng, 2001).
    Other scores are moved to where they make the fewest errors, with each class weighted as in all
    the rows.
    """
    if not shift:
        return model
    if model.probabilistic:
        return Shifted(model, shift)
    scores, places = np.unique(model.decision_function(X), return_inverse=True)
    errors = np.cumsum(np.append(0, np.bincount(places, np.where(t, math.exp(shift), -1))))
    cuts = np.concatenate([scores[:1] - 1, (scores[1:] + scores[:-1]) / 2, scores[-1:] + 1])
    return Shifted(model, -float(cuts[errors.argmin()]))


@dataclass(frozen=True, eq=False)
class Screened(Transformed):
    """`model`, applied to the `kept` columns alone."""

    kept: Array

    def transform(self, X: Array) -> Array:
        return X.take(self.kept, axis=1)


def _screened(learner: Learner, X: Array, t: Array, rng: np.random.Generator) -> Iterator[Step]:
    """Fit the learner to the columns whose values, or distances from the mean, best follow t.

    Most of the kept columns are random ones. Among the best alone, all would seem to matter.
    """
    rows = at_most(SCREENED_CELLS // X.shape[1], t, rng)
    Z = np.where(np.isnan(Z := X[rows]), known_means(Z), Z)
    Z, Y = rescale(Z, *standard_scaler(Z)), np.array(against_rest(t[rows]), float).T
    Y = rescale(Y, *standard_scaler(Y)).T
    evidence = np.maximum(np.abs(Y @ Z), np.abs(Y @ np.abs(Z))).max(axis=0)
    best, others = np.split(np.argsort(-evidence, kind="stable"), [BEST_COLUMNS])
    others = rng.choice(np.sort(others), MOST_COLUMNS - BEST_COLUMNS, replace=False)
    kept = np.sort(np.append(best, others))
    for iteration, model, notes in learner(X.take(kept, axis=1), t, rng):
        yield Step(
            iteration, Screened(model, kept), noting_cap(notes, len(kept), X.shape[1], "columns")
        )


def noting_cap(notes: Mapping[str, Any], used: int, wanted: int, things: str) -> dict[str, Any]:
    """Return a copy of `notes` that records a cap, if fewer `things` were `used` than `wanted`.

    A phrase such as "300 exemplars, not 2,930" is then added to the note "capped".
    """
    if used >= wanted:
        return dict(notes)
    earlier = f"{notes['capped']}; " if "capped" in notes else ""
    return {**notes, "capped": f"{earlier}{used:,} {things}, not {wanted:,}"}
