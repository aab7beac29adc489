"""Detect label leakage: a single column that copies the label, or predicts it almost perfectly."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from linlab.data.columns.encoding import level_codes, levels_of
from linlab.data.table import Column, Table
from linlab.scoring import MOST_CLASSES
from linlab.seeds import stream
from linlab.store.record import Array

TELLING = 0.97  # the balanced accuracy of one column alone that calls for a caution
GLANCE, SAMPLE = 16, 2000  # rows of each class, to screen all columns and to score the suspects
SAMPLED_CELLS = 2_000_000
SUSPECTS = 10  # the most columns that pass the screening


def leaking_features(
    table: Table, features: Sequence[int], t: Array
) -> Iterator[tuple[Column, float]]:
    """Yield each feature that alone separates the classes, with its balanced accuracy.

    Nothing is yielded if the rows are so few that some column would do so by chance.
    """
    if t.max() > 1:
        yield from _leaking_of_many(table, features, t)
        return
    classes = [np.flatnonzero(t == k) for k in (0, 1)]
    smaller = min(map(len, classes))
    if math.comb(len(t), min(smaller, 20)) < 2000 * len(features) or smaller < 5:
        return
    samples = [_evenly_spaced(rows, SAMPLE) for rows in classes]
    for column in map(table.column, _suspects(table, features, classes)):
        ordered = column.plain or not column.is_text.any()
        values = column.values if ordered else column.distinct[1]
        accuracy = _balanced_accuracy(values[samples[0]], values[samples[1]], ordered)
        if accuracy >= TELLING:
            yield column, accuracy


def _leaking_of_many(
    table: Table, features: Sequence[int], t: Array
) -> Iterator[tuple[Column, float]]:
    """Yield what `leaking_features` does, for more than two classes.

    A row is classified by the next one in the order of the column's values. Each class may lose one
    row to its neighbour in that order.
    """
    counts = np.bincount(t)
    if counts.min() < 5:
        return
    each = max(min(SAMPLE, SAMPLED_CELLS // len(features)) // len(counts), 2 * GLANCE)
    rows = np.concatenate(
        [_evenly_spaced(np.flatnonzero(t == k), each) for k in range(len(counts))]
    )
    rows = stream("leaks").permutation(rows)
    values = table.values[rows].T[list(features)]
    for i, j in enumerate(features):
        if j in table.words:
            values[i] = table.column(j).distinct[1][rows]
    ordered = t[rows][np.argsort(values, axis=1, kind="stable")]
    weights = 1 / (len(counts) * (np.bincount(t[rows]) - 1))
    accuracies = ((ordered[:, 1:] == ordered[:, :-1]) * weights[ordered[:, 1:]]).sum(axis=1)
    for i in np.flatnonzero(accuracies >= TELLING)[:SUSPECTS]:
        yield table.column(features[i]), float(accuracies[i])


def restates_label(column: Column, *labels: Array) -> bool:
    """Say whether the column's values correspond one to one with those of one of the `labels`."""
    if 2 * column.known < len(column) or column.n_distinct > MOST_CLASSES:
        return False
    codes = level_codes(column, levels_of(column))
    known = codes >= 0
    ours = codes[known].tolist()
    theirs = (label[known].tolist() for label in labels)
    return any(
        1 < len(set(ours)) == len(set(other)) == len(set(zip(ours, other, strict=True)))
        for other in theirs
    )


def _evenly_spaced(rows: Array, count: int) -> Array:
    """Return up to `count` of the rows, evenly spaced."""
    count = min(count, len(rows))
    return rows[np.arange(count) * len(rows) // count]


def _suspects(table: Table, features: Sequence[int], classes: list[Array]) -> list[int]:
    """Return the indices of the columns that are worth scoring.

    They are every column of text, and the numeric ones along whose sorted values a small sample of
    rows seldom changes class.
    """
    count = min(GLANCE, *map(len, classes))
    rows = np.column_stack(
        [_evenly_spaced(rows, count) for rows in classes]
    ).ravel()  # classes alternate
    columns = np.array(features)
    order = np.argsort(table.values[rows].T[columns], axis=1, kind="stable") & 1
    changes = np.count_nonzero(order[:, 1:] != order[:, :-1], axis=1)
    best = np.argsort(changes, kind="stable")[:SUSPECTS]
    texts = [j for j in table.words.keys() & set(features) if table.column(j).is_text.any()]
    return sorted({*columns[best[changes[best] <= 0.75 * count]].tolist(), *texts})


def _balanced_accuracy(negatives: Array, positives: Array, ordered: bool) -> float:
    """Return the balanced accuracy of one column, given its values in each class.

    Each row is classified by the other rows that have the same value. If the values are `ordered`,
    a single threshold is used instead when it does better.
    """
    _, bins = np.unique(np.concatenate([negatives, positives]), return_inverse=True)
    a, b = (
        np.bincount(part, minlength=bins.max() + 1) / len(part)
        for part in np.split(bins, [len(negatives)])
    )
    right = a @ np.sign(a - 1 / len(negatives) - b) + b @ np.sign(b - 1 / len(positives) - a)
    # Unknown values sort last, and may belong at either end.
    gaps = [np.abs(np.cumsum(np.roll(a - b, shift))).max() for shift in (0, 1) if ordered]
    return float(0.5 + max([right / 4, *(gap / 2 for gap in gaps)]))
