"""Small invented tables for the reader's tests."""

import numpy as np

N = 60
SORTED = [0] * (N // 2) + [1] * (N // 2)


def table(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def noise(seed=0):
    return np.random.default_rng(seed).normal(10, 2, N).round(2)


def drawn(values, seed=0):
    """N of the values, each about as often, in a random order."""
    return [values[i % len(values)] for i in np.random.default_rng(seed).permutation(N)]
