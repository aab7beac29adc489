"""Permutation importance: how much the held-out score suffers when a feature is shuffled.

Near duplicates, such as one temperature on two scales, are shuffled together, since each would
otherwise stand in for the other.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from linlab.arrays import padded, row_blocks
from linlab.data.dataset import Dataset
from linlab.experiment.inference import Inference
from linlab.experiment.measures import Measure
from linlab.experiment.splitting import Splits
from linlab.experiment.thresholds import Threshold
from linlab.learners.base import Model
from linlab.learners.coders import FEW_LEVELS
from linlab.parallel import results
from linlab.recommend.recommendation import Importance
from linlab.resampling import at_most, has_rare_class
from linlab.scoring import class_count
from linlab.seeds import stream
from linlab.store.record import Array

NEARLY_THE_SAME = 0.95  # a correlation
MOST_FEATURES = 100
MOST_CELLS = 30_000_000  # in all the shuffled copies together
CELLS_AT_ONCE = 1_000_000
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

    `models` holds each run's model, which is scored on that run's test rows. A feature's near
    duplicates are shuffled with it.
    """
    rng, tested = stream("importance"), int(np.count_nonzero(splits.test >= 0))
    wanted = np.clip(MOST_CELLS // (len(features) * _width(data)), LEAST_ROWS, MOST_ROWS)
    held_out = (splits.run(i)[1] for i in range(len(models)))
    tests = [_subsample(rows, data.t, wanted / tested, measure, rng) for rows in held_out]
    sets, repeats = near_duplicates(data, features, NEARLY_THE_SAME), -(-LEAST_DRAWS // tested)

    def run_terms(model: Model, rows: Array, donors: Array) -> list[Array]:
        """Return one run's terms with every feature intact, and then with each set shuffled."""
        score = partial(_score, model, measure, threshold, data)
        X, t, owners = data.values[rows], data.t[rows], np.tile(np.arange(len(rows)), repeats)
        found = [measure.terms(t, intact := score(X))]
        for block in row_blocks(len(sets), size=1 + CELLS_AT_ONCE // (repeats * X.size)):
            copies = np.tile(X, (len(sets[block]), repeats, 1))
            changed = np.empty(copies.shape[:2], bool)  # the other rows score as they did
            for copy, differs, own in zip(copies, changed, sets[block], strict=True):
                differs[:] = (copy[:, own] != (values := X[:, own][donors])).any(axis=1)
                copy[:, own] = values
            scores = np.repeat(intact[None, owners], len(copies), axis=0)
            scores[changed] = score(copies[changed])
            scores = scores.reshape(len(copies), repeats, *intact.shape)
            found += list(measure.terms(np.broadcast_to(t, scores.shape[:3]), scores).mean(axis=1))
        return found

    tasks = [
        partial(
            run_terms, model, rows, np.hstack([rng.permutation(len(rows)) for _ in range(repeats)])
        )
        for model, rows in zip(models, tests, strict=True)
    ]
    before, *after = zip(*results(tasks, "Shuffling features"), strict=True)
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
    cells = min(len(data.t), LEAST_ROWS) * _width(data)
    return max(min(MOST_FEATURES, MOST_CELLS // cells), 10)


def _width(data: Dataset) -> int:
    """Return about how many columns a default learner makes of the features."""
    return sum(min(feature.width, FEW_LEVELS) or 1 for feature in data.encoding.features)


def _score(
    model: Model, measure: Measure, threshold: Threshold, data: Dataset, values: Array
) -> Array:
    table: Any = replace(data.table, values=values)
    return measure.reads(model.log_odds(table), threshold.log_odds)


def _subsample(
    rows: Array, t: Array, share: float, measure: Measure, rng: np.random.Generator
) -> Array:
    """Return a stratified sample of that `share` of the `rows`.

    A rare class gets more than its share if the measure ignores the classes' sizes.
    """
    if measure.classes == (0, 1) and has_rare_class(t):
        return rows[at_most(int(np.ceil(share * len(rows))), t[rows], rng)]
    classes = (rng.permutation(rows[t[rows] == k]) for k in range(class_count(t)))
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
    X = data.values[:: 1 + (len(data.t) - 1) // COMPARED_ROWS]
    ranks = np.column_stack([_ranks(column) for column in X.T])
    correlations = np.abs(ranks[:, list(features)].T @ ranks)
    unordered = np.array([feature.width != 1 for feature in data.encoding.features])
    codes = {}
    if unordered[list(features)].any():
        every = {j: np.unique(column, return_inverse=True)[1] for j, column in enumerate(X.T)}
        codes = {j: c for j, c in every.items() if 1 < c.max() < len(X) / FEWEST_ROWS_EACH}

    free, sets = np.ones(X.shape[1], bool), []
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
