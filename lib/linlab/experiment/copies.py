"""Rows that are exact copies of one another, where chance does not explain that."""

from functools import reduce
from itertools import chain, islice

import numpy as np

from linlab.arrays import row_blocks, spans_of
from linlab.data.dataset import Dataset
from linlab.resampling import class_counts
from linlab.seeds import stream
from linlab.store.record import Array

BEYOND_CHANCE, CROWDED = 3, 4  # factors over what the neighbours predict: for all rows, and for one
FREQUENT = 0.02  # a row that makes up more of the data than this may be a common case, and no copy
MIXED = 0.1  # equal rows hold several classes if the minority makes up more than this share
MOST_TRIED = 40  # the most features in which near copies are looked for


def copies(data: Dataset) -> Array | None:
    """Return a number for each row that it shares only with its copies, or None if there are none.

    A copy equals its original in the features and in the columns that were left out. Equal rows
    that arise by chance, as from a few discrete columns, come with many rows that differ in just
    one column. Copies do not.
    """
    X, features, rng = data.values, data.encoding.features, stream("hashes")
    spans = spans_of(feature.width or 1 for feature in features)
    draws = rng.integers(2**63, size=2 * spans[-1].stop, dtype=np.uint64) * 2 + 1
    factors = np.hstack([draws[2 * span.start : 2 * span.stop].reshape(2, -1) for span in spans])

    def hashes_of(j: int) -> Array:
        own = factors[:, spans[j]]
        return _level_hashes(X[:, j], own) if own.shape[1] > 1 else _hashes(X[:, j, None], own)

    if data.encoding.is_numeric:
        whole = np.concatenate([_hashes(X[block], factors) for block in row_blocks(*X.shape)])
    else:
        whole = reduce(np.add, map(hashes_of, range(len(features))))
    unused = []
    if data.unused is not None:
        own = rng.integers(2**63, size=(2, 1), dtype=np.uint64) * 2 + 1
        unused = [_hashes(data.unused[:, None], own)]
        whole += unused[0]
    rows, first, codes, counts = np.unique(whole, True, True, True)
    if len(counts) == len(whole):
        return None
    parts = chain(unused, map(hashes_of, range(len(features))))
    varying = list(islice(filter(np.ptp, parts), MOST_TRIED))
    minority = counts - class_counts(codes, data.t).max(axis=1)
    common = _common_cases([part[first] for part in varying], rows, counts, minority)[codes]
    equal, pairs = _equal_pairs(whole), _equal_pairs(whole[~common])
    if not pairs or len(varying) < 2:
        return None
    near, odds = 0.0, 0.0
    for part in varying:
        rest = whole - part
        near += _equal_pairs(rest) - _equal_pairs(rest[common]) - pairs
        agreeing = _equal_pairs(part)  # the odds are against two different rows agreeing here
        odds += (len(whole) * (len(whole) - 1) / 2 - agreeing) / max(agreeing - equal, 1)
    if pairs * odds <= BEYOND_CHANCE * near:
        return None
    return np.where(common, len(counts) + np.arange(len(codes)), codes)


def _common_cases(parts: list[Array], rows: Array, counts: Array, minority: Array) -> Array:
    """Say, for each distinct row, whether it is frequent because many cases really are like it.

    Such a row holds several classes, or has the usual value in every column, or has many neighbours
    that differ from it in one column, or is a likely combination in a table where most
    combinations repeat. An oversampled row is none of these. `rows` are the hashes of the distinct
    rows, and `parts` those of their columns.
    """
    frequent = counts > max(10, FREQUENT * counts.sum())
    if not frequent.any():
        return frequent
    usual, expected = np.ones(len(rows), bool), np.full(len(rows), float(len(rows)))
    neighbours, odds = np.zeros((2, len(rows)))
    for part in parts:
        sharing = _totals(part, np.ones(len(rows)))
        modal = sharing >= max(sharing.max(), len(rows) / 10, 2)
        usual &= modal | (part == 0)  # which is the hash of 0
        expected *= sharing / len(rows)
        neighbours += _totals(rows - part, counts) - counts
        odds += counts.sum() / _totals(part, counts) - 1
    mixed = minority > MIXED * counts
    crowded = counts * odds <= CROWDED * neighbours
    likely = (expected >= 0.01) & (np.mean(counts == 1) < 0.2)
    return frequent & (mixed | usual | crowded | likely)


def _totals(values: Array, weights: Array) -> Array:
    """Return, for each of the values, the total weight of those that equal it."""
    codes = np.unique(values, return_inverse=True)[1]
    return np.bincount(codes, weights)[codes]


def _hashes(X: Array, factors: Array) -> Array:
    """Return a 64-bit hash of each row, from two odd `factors` for each column.

    A row's hash is the sum of its columns' hashes, so a column can be removed by subtraction.
    """
    bits = (X + 0.0).view(np.uint64)  # −0 is 0
    for factor in factors:
        bits ^= bits >> 32
        bits *= factor
    return bits.sum(axis=1)


def _level_hashes(codes: Array, factors: Array) -> Array:
    """Return the hashes of a category's indicator columns, without making those."""
    ones, unknown = (np.full((factors.shape[1], 1), value) for value in (1.0, np.nan))
    levels = _hashes(ones, factors[..., None])
    return np.append(levels, _hashes(unknown.T, factors))[np.nan_to_num(codes, nan=-1).astype(int)]


def _equal_pairs(values: Array) -> float:
    """Return how many pairs of the values are equal."""
    counts = np.unique(values, return_counts=True)[1]
    return float(counts @ (counts - 1)) / 2
