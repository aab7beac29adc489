"""Turn many-valued categories, dates and text into numbers, inside a learner's training rows.

A coder stands for one feature. Those that learn from the labels are cross-fitted: a training row is
coded by a fit to the other folds, so it never sees its own label or that of its group. New rows are
coded by the fit to all the training rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from linlab.arrays import spans_of
from linlab.data.columns.calendar import CYCLES, weekdays
from linlab.data.dataset import MOST_INDICATORS, Encoding, FeatureTable
from linlab.data.documents import Documents
from linlab.errors import LinlabError
from linlab.learners.base import Transformed
from linlab.scoring import against_rest
from linlab.seeds import stream
from linlab.store.record import Array, Record

FEW_LEVELS = 8  # a prepared learner is given indicators for up to this many, and effects beyond
FOLDS = 5
STRENGTHS = (1.0, 300.0)  # the least and the most rows that the prior of an effect counts for

DECIMALS = 9  # of a date's sines and cosines

MOST_TERMS = 100_000
FEWEST_ROWS = 2  # in which a term must occur, so that a model keeps no word of a single row
RIDGE = 1.5
ITERATIONS = 15


class Coder(Record):
    """How one feature becomes columns of numbers."""

    def columns(self, table: FeatureTable, j: int) -> Array:
        """Return the columns for feature j of the table."""
        raise NotImplementedError

    def weights(self, own: Array) -> Array:
        """Return the weights on the feature's columns of X, given those on the coder's columns."""
        raise NotImplementedError


# --------------------------------------------------------------------------------------------------
# Categories
# --------------------------------------------------------------------------------------------------


@dataclass(frozen=True, eq=False)
class LevelEffects(Coder):
    """The target encoding of a category: a row of `effects` for each level, and last for unknown.

    An effect is the level's log odds less those of all the rows, shrunk towards 0. A level that
    training never saw has the effect of an unknown value.
    """

    effects: Array

    def columns(self, table: FeatureTable, j: int) -> Array:
        return self.effects[_level_indices(table.values[:, j], len(self.effects) - 1)]

    def weights(self, own: Array) -> Array:
        return self.effects[:-1] @ own


def fit_effects(
    values: Array, levels: int, targets: Array, fold: Array
) -> tuple[LevelEffects, Array]:
    """Return the coder of a category, and the training rows' cross-fitted columns."""
    codes, size = _level_indices(values, levels), levels + 1

    def totals(weights: Array | None) -> Array:
        """Return each level's total in the rows outside each fold, and last in all the rows."""
        within = np.bincount(fold * size + codes, weights, (FOLDS + 1) * size).reshape(-1, size)
        return within.sum(axis=0) - within

    counts = totals(None)
    effects = np.stack([_shrunk_log_odds(counts, totals(y)) for y in targets.T], axis=-1)
    effects = np.where(counts[..., None] > 0, effects, effects[:, -1:])
    return LevelEffects(effects[-1]), effects[fold, codes]


def _level_indices(values: Array, levels: int) -> Array:
    return np.where(values >= 0, values, levels).astype(np.intp)


def _shrunk_log_odds(counts: Array, positives: Array) -> Array:
    """Return the levels' effects, given their rows and their positive rows along the last axis.

    Each level gains m rows with the overall share p of positives. The method of moments estimates
    the variance τ² between the levels' true shares, and a beta prior then has m = p(1 − p)/τ² − 1.
    """
    n = counts.sum(axis=-1, keepdims=True).clip(1)
    p = (positives.sum(axis=-1, keepdims=True) + 0.5) / (n + 1)
    excess = ((positives - p * counts) ** 2 / counts.clip(1)).sum(axis=-1, keepdims=True)
    excess = excess / (p * (1 - p)) - (np.count_nonzero(counts, axis=-1, keepdims=True) - 1)
    rows = n - (counts**2).sum(axis=-1, keepdims=True) / n
    m = (rows / excess.clip(1e-9) - 1).clip(*STRENGTHS)
    return np.log((positives / p + m) / ((counts - positives) / (1 - p) + m))


# --------------------------------------------------------------------------------------------------
# Dates
# --------------------------------------------------------------------------------------------------


@dataclass(frozen=True)
class DateParts(Coder):
    """The `parts` of a date: its trend, indicators of its weekday, and its month and hour.

    The month and the hour are each a point on a circle, so that December lies beside January.
    """

    parts: tuple[str, ...]

    def columns(self, table: FeatureTable, j: int) -> Array:
        seconds = table.values[:, j, None]
        found = [seconds[:, :0]]
        for part in self.parts:
            if part == "trend":
                found.append(seconds)
            elif part == "weekday":
                found.append((weekdays(seconds) == np.arange(7)) + 0 * seconds)  # NaN stays NaN
            else:
                angle = 2 * np.pi * (seconds % CYCLES[part]) / CYCLES[part]
                # Rounding makes sin 15° equal to sin 165°, so that no learner splits between them.
                found += [np.sin(angle).round(DECIMALS), np.cos(angle).round(DECIMALS)]
        return np.hstack(found) if self.parts else 0 * seconds

    def weights(self, own: Array) -> Array:
        return own[:1] * ("trend" in self.parts)


# --------------------------------------------------------------------------------------------------
# Text
# --------------------------------------------------------------------------------------------------


@dataclass(frozen=True, eq=False)
class WordScores(Coder):
    """A linear model on the tf-idf weights of a text's `terms`, which are sorted."""

    terms: Array
    idf: Array
    coefficients: Array  # a row for each term

    def columns(self, table: FeatureTable, j: int) -> Array:
        values, documents = table.values[:, j], table.documents.get(table.encoding.features[j].name)
        if documents is None:
            return np.full((len(values), self.coefficients.shape[1]), np.nan)
        places = documents.terms.searchsorted(self.terms)
        shared = np.append(documents.terms, "")[places] == self.terms
        A = _tf_idf(_counts(documents, values)[:, places[shared]], self.idf[shared])
        return A @ self.coefficients[shared] + 0 * values[:, None]

    def weights(self, own: Array) -> Array:
        return own[:0]


def fit_words(
    texts: Sequence[tuple[Array, Documents]], targets: Array, fold: Array
) -> list[tuple[WordScores, Array]]:
    """Return each text feature's coder, and the training rows' cross-fitted columns.

    One ridge regression is fitted to the terms of all the `texts`, which are pairs of values and
    documents. A feature's score is its own terms' part of the prediction.
    """
    from scipy.sparse import hstack

    parts = [_weighted_terms(*text) for text in texts]
    A = hstack([own for _, _, own in parts], format="csr")

    # A fit to the rows outside each fold, and last one to all the rows, for each target.
    known = np.any([~np.isnan(values) for values, _ in texts], axis=0)
    used = (fold[:, None] != np.arange(FOLDS + 1)) & known[:, None]
    means = used.T @ targets / used.sum(axis=0).clip(1)[:, None]
    mask = np.repeat(used, targets.shape[1], axis=1).astype(np.float32)
    centred = mask * (targets[:, None] - means).reshape(mask.shape).astype(np.float32)
    W = _conjugate_gradients(lambda P: A.T @ (mask * (A @ P)) + RIDGE * P, A.T @ centred)
    if targets.shape[1] > 1:  # A nearly constant sum of the scores would be magnified by `lda`.
        W = W.reshape(len(W), *means.shape).astype(float)
        W = (W - W.mean(axis=2, keepdims=True)).reshape(len(W), means.size)

    found, spans = [], spans_of([len(terms) for terms, _, _ in parts])
    for (values, _), (terms, idf, own), span in zip(texts, parts, spans, strict=True):
        scores = (own @ W[span]).reshape(len(fold), *means.shape)[np.arange(len(fold)), fold]
        coder = WordScores(terms, idf, W[span, -targets.shape[1] :].copy())
        found.append((coder, scores + 0 * values[:, None]))
    return found


def _weighted_terms(values: Array, documents: Documents) -> tuple[Array, Array, Any]:
    """Return the terms that occur in two or more of the rows, their idf, and the tf-idf matrix."""
    counts = _counts(documents, values)
    frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
    kept = np.sort(np.argsort(-frequencies, kind="stable")[:MOST_TERMS])
    kept = kept[frequencies[kept] >= FEWEST_ROWS]
    idf = (1 + np.log((1 + len(values)) / (1 + frequencies[kept]))).astype(np.float32)
    return documents.terms[kept], idf, _tf_idf(counts[:, kept], idf)


def _counts(documents: Documents, values: Array) -> Any:
    """Return the sparse counts of the terms in each row's text. An unknown text has none."""
    counts = documents.matrix()
    counts.resize(counts.shape[0] + 1, counts.shape[1])
    return counts[_level_indices(values, counts.shape[0] - 1)]


def _tf_idf(counts: Any, idf: Array) -> Any:
    """Return (1 + ln count) × idf for each term of each row, with the rows scaled to length 1."""
    A, rows = counts.copy(), np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    A.data = (1 + np.log(A.data)) * idf[A.indices]
    A.data /= np.sqrt(np.bincount(rows, A.data**2))[rows]
    return A


def _conjugate_gradients(times: Callable[[Array], Array], B: Array) -> Array:
    """Solve Hₖw = b for each column b of B at once, where `times` multiplies column k by Hₖ."""
    W, R, P = np.zeros_like(B), B.copy(), B.copy()
    squares = np.einsum("ij,ij->j", R, R)
    for _ in range(ITERATIONS):
        Q = times(P)
        step = squares / np.einsum("ij,ij->j", P, Q).clip(1e-30)
        W += step * P
        R -= step * Q
        before, squares = squares, np.einsum("ij,ij->j", R, R)
        P = R + squares / before.clip(1e-30) * P
    return W


# --------------------------------------------------------------------------------------------------
# All the features together
# --------------------------------------------------------------------------------------------------


class Coding(NamedTuple):
    """The result of `fit_coders`."""

    coders: tuple[Coder | None, ...]  # for each feature; None if it keeps its columns of X
    columns: dict[int, Array]  # of the training rows, for each feature that has a coder


def coded_features(encoding: Encoding, prepared: bool) -> list[int]:
    """Return the indices of the features that need a coder, for a learner `prepared` or not."""
    if encoding.is_numeric:
        return []
    most = FEW_LEVELS if prepared else MOST_INDICATORS
    return [j for j, f in enumerate(encoding.features) if f.kind or len(f.levels) > most]


def fit_coders(table: FeatureTable, t: Array, groups: Array | None, prepared: bool) -> Coding:
    """Fit a coder to each feature that needs one, on training rows with the classes t."""
    units = np.arange(len(t)) if groups is None else np.unique(groups, return_inverse=True)[1]
    fold = stream("coders").permutation(units.max() + 1)[units] % FOLDS
    features, targets = (
        table.encoding.features,
        np.array(against_rest(t, len(table.encoding.classes)), float).T,
    )
    coders: dict[int, Coder] = {}
    coded = {}
    for j in coded_features(table.encoding, prepared):
        feature, values = features[j], table.values[:, j]
        if feature.kind == "date":
            coders[j] = DateParts(feature.parts)
            coded[j] = coders[j].columns(table, j)
        elif feature.kind != "text":
            coders[j], coded[j] = fit_effects(values, len(feature.levels), targets, fold)
    if texts := [j for j, feature in enumerate(features) if feature.kind == "text"]:
        columns = [(table.values[:, j], table.documents[features[j].name]) for j in texts]
        for j, fitted in zip(texts, fit_words(columns, targets, fold), strict=True):
            coders[j], coded[j] = fitted
    return Coding(tuple(map(coders.get, range(len(features)))), coded)


@dataclass(frozen=True, eq=False)
class Coded(Transformed):
    """`model`, applied to a `FeatureTable` after `coders` have turned its features into numbers.

    Its `weights` are laid out like X. They leave out text, and the repeating parts of dates.
    """

    coders: tuple[Coder | None, ...]
    widths: Array

    @property
    def takes_table(self) -> bool:
        return True

    def transform(self, X: Any) -> Array:
        if not isinstance(X, FeatureTable):
            raise LinlabError("this model takes the features of a data set, and not a matrix")
        return X.matrix({j: coder.columns(X, j) for j, coder in enumerate(self.coders) if coder})

    @property
    def status(self) -> str:
        return self.model.status  # type: ignore[attr-defined]

    @property
    def weights(self) -> Array:
        return self._like_x(self.model.weights)  # type: ignore[attr-defined]

    @property
    def weights_std(self) -> Array:
        return np.abs(self._like_x(self.model.weights_std))  # type: ignore[attr-defined]

    def _like_x(self, w: Array) -> Array:
        pairs = zip(self.coders, (w[1:][span] for span in spans_of(self.widths)), strict=True)
        return np.concatenate([w[:1], *(c.weights(own) if c else own for c, own in pairs)])
