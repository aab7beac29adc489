"""Features that say nearly the same thing, such as one temperature on two scales."""

from collections.abc import Sequence

import numpy as np

from linlab.data.dataset import Dataset
from linlab.store.record import Array

MOST_ROWS = 1000  # on which features are compared
FEWEST_ROWS_EACH = 10  # on average, for each value of a feature that is compared as a category


def near_duplicates(data: Dataset, features: Sequence[int], least: float) -> list[list[int]]:
    """Return the `features` in sets, each led by one of them and holding all its near duplicates.

    Two numbers are such if their rank correlation is at least `least` in size. A category and
    another feature are if each one's values tell that share of the other's (Goodman and Kruskal's
    λ). A set may take in features that were not asked about, and no feature is in two sets.
    """
    X, spans = data.X[:: 1 + (len(data.t) - 1) // MOST_ROWS], data.encoding.spans
    values = np.column_stack([_values(X[:, span]) for span in spans])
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
                alike[k] = min(_told(codes[j], codes[k]), _told(codes[k], codes[j])) >= least
            free[j] = False
            sets.append([j, *np.flatnonzero(alike & free).tolist()])
            free &= ~alike
    return sets


def _values(columns: Array) -> Array:
    """A feature's number, or the place of its indicator. Unknown values stay NaN."""
    return columns[:, 0] if columns.shape[1] == 1 else columns @ np.arange(columns.shape[1])


def _ranks(values: Array) -> Array:
    """Centred and of length 1, so that products are correlations. Unknown values count as 0."""
    known = np.sort(values[~np.isnan(values)])
    twice = known.searchsorted(values) + known.searchsorted(values, "right")
    centred = np.where(np.isnan(values), 0.0, twice - len(known))
    return centred / max(float(np.linalg.norm(centred)), 1e-9)


def _told(given: Array, wanted: Array) -> float:
    """The share of the errors in guessing `wanted` that are saved by knowing `given`."""
    width = wanted.max() + 1
    table = np.bincount(given * width + wanted, minlength=(given.max() + 1) * width)
    blind = np.bincount(wanted).max()
    return float((table.reshape(-1, width).max(axis=1).sum() - blind) / (len(wanted) - blind))
