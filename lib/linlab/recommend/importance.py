"""Permutation importance: how much the held-out score suffers when a feature is shuffled.

Near duplicates, such as one temperature on two scales, are shuffled together, since each would
otherwise stand in for the other.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from linlab.arrays import padded
from linlab.data.dataset import Dataset
from linlab.experiment.inference import Inference
from linlab.experiment.measures import Measure
from linlab.experiment.splitting import Splits
from linlab.experiment.thresholds import Threshold
from linlab.learners.base import Model
from linlab.recommend.recommendation import Importance
from linlab.resampling import at_most, has_rare_class
from linlab.seeds import stream
from linlab.store.record import Array

NEARLY_THE_SAME = 0.95  # a correlation
MOST_FEATURES = 100
MOST_CELLS = 30_000_000  # in all the shuffled copies together
LEAST_ROWS, MOST_ROWS = 1000, 3000  # bounds on the rows shuffled, if the table has so many
LEAST_DRAWS = 1500  # a small table is shuffled several times over

COMPARED_ROWS = 1000  # on which features are compared
FEWEST_ROWS_EACH = 10  # on average, for each value of a feature that is compared as a category

# --------------------------------------------------------------------------------------------------
# Permutation importance
# --------------------------------------------------------------------------------------------------


def importance(
    models: Sequence[Model],
    data: Dataset,
    splits: Splits,
    measure: Measure,
    threshold: Threshold,
    features: Sequence[int],
) -> tuple[tuple[Importance, ...], int]:
    """Return the importances of the `features`, highest first, and the number of rows shuffled.

    `models` holds each run's model, which is scored on that run's test rows. A feature's indicator
    columns are shuffled together, and so are its near duplicates.
    """
    rng, tested = stream("importance"), int(np.count_nonzero(splits.test >= 0))
    wanted = np.clip(MOST_CELLS // (len(features) * data.X.shape[1]), LEAST_ROWS, MOST_ROWS)
    held_out = (splits.run(i)[1] for i in range(len(models)))
    tests = [_subsample(rows, data.t, wanted / tested, measure, rng) for rows in held_out]
    repeats, every = -(-LEAST_DRAWS // tested), np.arange(data.X.shape[1])
    sets = near_duplicates(data, features, NEARLY_THE_SAME)
    spans = [np.concatenate([every[data.encoding.spans[j]] for j in own]) for own in sets]
    before: list[Array] = []
    after: list[list[Array]] = [[] for _ in sets]
    for model, rows in zip(models, tests, strict=True):
        score = partial(_score, model, measure, threshold)
        X, t = data.X[rows], data.t[rows]
        before.append(measure.terms(t, intact := score(X)))
        owners = np.tile(np.arange(len(rows)), repeats)
        donors = np.concatenate([rng.permutation(len(rows)) for _ in range(repeats)])
        for terms, span in zip(after, spans, strict=True):
            values = X[:, span]
            changed = (values[owners] != values[donors]).any(axis=1)  # the rest score as they did
            altered, scores = X[owners[changed]], intact[owners]
            altered[:, span] = values[donors[changed]]
            scores[changed] = score(altered)
            terms.append(
                np.mean([measure.terms(t, a) for a in scores.reshape(repeats, -1)], axis=0)
            )
    inference = Inference(replace(splits, test=padded(tests, -1)), -1, data.t, measure)
    pairs = ((before, terms) if measure.higher else (terms, before) for terms in after)
    found, names = [], [feature.name for feature in data.encoding.features]
    for own, pair in zip(sets, pairs, strict=True):
        loss, low, high, _ = inference.difference(*pair, as_trained=True, inflation=2)
        for j in (j for j in own if j in features):
            others = tuple(names[k] for k in own if k != j)
            found.append(Importance(names[j], loss, low, high, others))
    return tuple(sorted(found, key=lambda one: -one.loss)), sum(map(len, tests))


def max_features(data: Dataset) -> int:
    """Return the number of features that there is time to shuffle."""
    n, d = data.X.shape
    return max(min(MOST_FEATURES, MOST_CELLS // (min(n, LEAST_ROWS) * d)), 10)


def _score(model: Model, measure: Measure, threshold: Threshold, X: Array) -> Array:
    return measure.reads(model.log_odds(X), threshold.log_odds)


def _subsample(
    rows: Array, t: Array, share: float, measure: Measure, rng: np.random.Generator
) -> Array:
    """Return a stratified sample of that `share` of the `rows`.

    A rare class gets more than its share if the measure ignores the classes' sizes.
    """
    if measure.classes == (0, 1) and has_rare_class(t):
        return rows[at_most(int(np.ceil(share * len(rows))), t[rows], rng)]
    classes = (rng.permutation(rows[t[rows] == k]) for k in (0, 1))
    return np.concatenate([own[: int(np.ceil(share * len(own)))] for own in classes])


# --------------------------------------------------------------------------------------------------
# Near duplicates
# --------------------------------------------------------------------------------------------------


def near_duplicates(data: Dataset, features: Sequence[int], least: float) -> list[list[int]]:
    """Return the `features` in sets, each led by one of them and holding all its near duplicates.

    Two numeric features are near duplicates if their rank correlation is at least `least` in size.
    A category and another feature are if Goodman and Kruskal's λ is at least `least` in both
    directions. A set may take in features that were not asked about, and no feature is in two sets.
    """
    X, spans = data.X[:: 1 + (len(data.t) - 1) // COMPARED_ROWS], data.encoding.spans
    values = np.column_stack([_as_one_column(X[:, span]) for span in spans])
    ranks = np.column_stack([_ranks(column) for column in values.T])
    correlations = np.abs(ranks[:, list(features)].T @ ranks)
    unordered = np.array([span.stop - span.start > 1 for span in spans])
    codes = {}
    if unordered[list(features)].any():
        every = {j: np.unique(column, return_inverse=True)[1] for j, column in enumerate(values.T)}
        codes = {j: c for j, c in every.items() if 1 < c.max() < len(X) / FEWEST_ROWS_EACH}

    free, sets = np.ones(len(spans), bool), []
    for j, correlation in zip(features, correlations, strict=True):
        if free[j]:
            alike = (correlation >= least) & ~(unordered | unordered[j])
            for k in (k for k in codes if j in codes and (unordered[j] or unordered[k])):
                alike[k] = (
                    min(
                        _goodman_kruskal_lambda(codes[j], codes[k]),
                        _goodman_kruskal_lambda(codes[k], codes[j]),
                    )
                    >= least
                )
            free[j] = False
            sets.append([j, *np.flatnonzero(alike & free).tolist()])
            free &= ~alike
    return sets


def _as_one_column(columns: Array) -> Array:
    """Return a feature as one column: its value, or its indicator's index. NaN stays NaN."""
    return columns[:, 0] if columns.shape[1] == 1 else columns @ np.arange(columns.shape[1])


def _ranks(values: Array) -> Array:
    """Return the ranks, centred and scaled to length 1 so that dot products are correlations.

    An unknown value gets 0.
    """
    known = np.sort(values[~np.isnan(values)])
    twice = known.searchsorted(values) + known.searchsorted(values, "right")
    centred = np.where(np.isnan(values), 0.0, twice - len(known))
    return centred / max(float(np.linalg.norm(centred)), 1e-9)


def _goodman_kruskal_lambda(given: Array, wanted: Array) -> float:
    """Return Goodman and Kruskal's λ for two arrays of category codes.

    That is the share of the errors in guessing `wanted` that are avoided by knowing `given`.
    """
    width = wanted.max() + 1
    table = np.bincount(given * width + wanted, minlength=(given.max() + 1) * width)
    mode_count = np.bincount(wanted).max()
    return float(
        (table.reshape(-1, width).max(axis=1).sum() - mode_count) / (len(wanted) - mode_count)
    )
