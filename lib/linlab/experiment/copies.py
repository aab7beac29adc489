"""Rows that are exact copies of one another, where chance does not explain that."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from linlab.data.dataset import Dataset
from linlab.seeds import stream
from linlab.store.record import Array

BEYOND_CHANCE = 3  # a factor
COMMON = 0.02  # a row that makes up more of the data than this is a common case, and no copy
MOST_TRIED = 40  # features


def copies(data: Dataset) -> Array | None:
    """A number for each row that it shares only with its copies; None if there are no copies.

    Equal rows that arise by chance, as from a few discrete columns, come with many rows that differ
    in just one feature. Copies do not.
    """
    whole = sum(_hashes(data), start=np.zeros(len(data.t), np.uint64))
    _, codes, counts = np.unique(whole, return_inverse=True, return_counts=True)
    common = (counts > max(10, COMMON * len(whole)))[codes]
    equal, pairs = _pairs(whole), _pairs(whole[~common])
    if not pairs:
        return None
    varying = list(islice((part for part in _hashes(data) if np.ptp(part)), MOST_TRIED))
    if len(varying) < 2:
        return None
    near, odds = 0.0, 0.0
    for part in varying:
        rest = whole - part
        near += _pairs(rest) - _pairs(rest[common]) - pairs
        agreeing = _pairs(part)  # the odds are against two different rows agreeing here
        odds += (len(whole) * (len(whole) - 1) / 2 - agreeing) / max(agreeing - equal, 1)
    if pairs * odds <= BEYOND_CHANCE * near:
        return None
    return np.where(common, len(counts) + np.arange(len(codes)), codes)


def _hashes(data: Dataset) -> Iterator[Array]:
    """For each feature, 64 bits for each row's value. Their sum stands for the whole row."""
    rng = stream("hashes")
    for span in data.encoding.spans:
        bits = (data.X[:, span] + 0.0).view(np.uint64)  # −0 is 0
        for _ in range(2):
            bits ^= bits >> 32
            bits *= rng.integers(2**63, size=bits.shape[1], dtype=np.uint64) * 2 + 1
        yield bits.sum(axis=1)


def _pairs(values: Array) -> float:
    """How many pairs of them are equal."""
    counts = np.unique(values, return_counts=True)[1]
    return float(counts @ (counts - 1)) / 2
