"""Recognise, by its values alone, a column that names the subjects to which the rows belong.

Rows of one subject resemble each other, so a learner can recognise a subject that it has met in
training. The evidence is the intraclass correlation of the label and of the other columns.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linlab.data.columns.heuristics import FEW
from linlab.data.columns.structure import value_codes
from linlab.data.table import Column, Table
from linlab.seeds import stream
from linlab.store.record import Array

FEWEST_SUBJECTS = 6
LARGEST_SUBJECT = 0.25  # as a share of the rows
MOST_CANDIDATES, MOST_PROBES = 40, 20  # columns that are tried, and that they are tried against
PROSE = 4  # words in a cell, on average, beyond which it is no name
SAME_LABEL = 0.85  # the least intraclass correlation at which rows share their label
SAME_VALUE, SIMILAR_VALUE = 0.5, 0.2  # likewise, for another column
EVIDENCE = 10  # −ln of the largest p-value at which the rows' labels count as alike


class Pairs(NamedTuple):
    """Row indices, each with a row of the `same` value in a column and one of an `other` value."""

    rows: Array
    same: Array
    other: Array


def find_subject(
    table: Table, candidates: Sequence[int], features: Sequence[int], t: Array
) -> tuple[int, str] | None:
    """Return the candidate column that most clearly names subjects, and the reason; or None.

    `features` are the columns that the learners will see, and `t` holds the classes.
    """
    if not (columns := _possible_subjects(table, candidates)):
        return None
    rng, n = stream("subjects"), len(t)
    rows = np.sort(rng.choice(n, min(n, max(2000, int(30 * n**0.5))), replace=False))
    spaced = features[:: 1 + (len(features) - 1) // MOST_PROBES]
    probes = {j: _codes_or_ranks(table.column(j), rows) for j in spaced}
    found = []
    for column in columns:
        values = _codes_or_ranks(column, rows)
        others = [probe for j, probe in probes.items() if j != column.index]
        if evidence := _evidence(values, others, t[rows], rng):
            found.append((*evidence, -column.index))
    if not found:
        return None
    _, _, reason, place = max(found, key=lambda one: (one[0], one[1], one[3]))
    return -place, reason


def _possible_subjects(table: Table, candidates: Sequence[int]) -> list[Column]:
    """Return the candidates that hold names, codes or whole numbers.

    Of very many, only those that hold text or lie at either end of the table are kept.
    """
    head = np.nan_to_num(table.values[:20])
    whole = (np.trunc(head) == head).all(axis=0)
    kept = [j for j in candidates if whole[j]]
    if len(kept) > MOST_CANDIDATES:
        ends = kept[: MOST_CANDIDATES // 2] + kept[-MOST_CANDIDATES // 2 :]
        kept = [j for j in kept if j in ends or _holds_text(table.column(j))]
    columns = map(table.column, kept)
    return [column for column in columns if not (_holds_text(column) and _is_prose(column))]


def _holds_text(column: Column) -> bool:
    return not column.plain and bool(column.is_text.any())


def _is_prose(column: Column) -> bool:
    texts = column.distinct[0][:1000]
    return sum(len(text.split()) for text in texts) > PROSE * len(texts)


def _codes_or_ranks(column: Column, rows: Array) -> Array:
    """Return a column's `rows`: text as integer codes, numbers as float ranks, unknown as −1."""
    if _holds_text(column):
        return value_codes(column)[rows]
    values = column.values[rows]
    return np.where(np.isnan(values), -1.0, np.sort(values).searchsorted(values))


def _evidence(
    values: Array, others: list[Array], t: Array, rng: np.random.Generator
) -> tuple[float, int, str] | None:
    """Test whether `values` name subjects, against the classes `t` and the `others` columns.

    If so, return how alike a subject's rows are, the number of subjects and the reason; else None.
    """
    used = np.flatnonzero(values >= 0)
    if len(np.unique(values[used])) in (*range(FEWEST_SUBJECTS), len(used)):
        return None
    if others:  # an exact copy shares everything with its original, and shows nothing
        mixed = np.column_stack([values, *others])[used] @ rng.random(len(others) + 1)
        used = used[np.unique(mixed.round(6), return_index=True)[1]]
    _, codes, sizes = np.unique(values[used], return_inverse=True, return_counts=True)
    if len(sizes) == len(used) or sizes.max() > LARGEST_SUBJECT * len(used):
        return None

    ordered, many = values.dtype.kind == "f", len(sizes) > FEW
    pairs = Pairs(*(used[part] for part in _pairs(codes, ordered, rng)))
    anyone = pairs._replace(other=rng.choice(used, len(pairs.rows)))
    label = _label_correlation(t, anyone)
    found = (_intraclass_correlation(other, pairs, anyone) for other in others)
    correlations = np.array([one for one in found if one is not None])
    likeness = label + float(correlations.mean()) if len(correlations) else label

    def share(least: float) -> float:
        """Return the share of other columns whose correlation reaches `least`, beyond chance."""
        floor = max(least, 3 / math.sqrt(len(pairs.rows)))
        return float(np.mean(correlations >= floor)) if len(correlations) else 0.0

    # A measurement may decide the label too, but then close values have the same label.
    arbitrary = not ordered or _changes_often(np.bincount(codes, t[used]) > sizes / 2)
    if label >= (SAME_LABEL if many else 1) and (
        (many and arbitrary) or share(SIMILAR_VALUE) >= 0.5
    ):
        return likeness, len(sizes), "its rows share their label"
    if many and len(correlations) >= 3 and share(SAME_VALUE) >= 0.75:
        return likeness, len(sizes), "its rows share most of their other values"
    return None


def _pairs(codes: Array, ordered: bool, rng: np.random.Generator) -> Pairs:
    """Pair rows that have the same code, and draw for each pair a row with a different code.

    If the codes are `ordered`, the different one is adjacent, as close measurements are alike too.
    """
    order = rng.permutation(len(codes))
    order = order[np.argsort(codes[order], kind="stable")]
    sizes = np.bincount(codes)
    repeats = np.flatnonzero(codes[order[1:]] == codes[order[:-1]])
    own = codes[order[repeats]]
    if ordered:
        different = np.where(own + 1 < len(sizes), own + 1, own - 1)
    else:
        different = (own + rng.integers(1, len(sizes), len(own))) % len(sizes)
    other = (np.cumsum(sizes) - sizes)[different] + rng.integers(sizes[different])
    return Pairs(order[repeats], order[repeats + 1], order[other])


def _label_correlation(t: Array, pairs: Pairs) -> float:
    """Return the intraclass correlation of the label, or 0 if chance could explain it."""
    differing = int(np.sum(t[pairs.rows] != t[pairs.same]))
    share = t[np.concatenate([pairs.rows, pairs.same])].mean()
    expected = 2 * share * (1 - share) * len(pairs.rows)
    if differing >= expected or poisson_surprise(differing, expected) < EVIDENCE:
        return 0.0
    return float(1 - differing / expected)


def _intraclass_correlation(values: Array, pairs: Pairs, anyone: Pairs) -> float | None:
    """Return the intraclass correlation of another column, or None if the column hardly varies.

    `anyone` holds the same pairs as `pairs`, but with the `other` row drawn at random.
    """

    def distance(first: Array, second: Array) -> float:
        gaps = values[first] - values[second]
        return float(np.mean(gaps**2 if values.dtype.kind == "f" else gaps != 0))

    if np.count_nonzero(values[anyone.rows] != values[anyone.other]) < 10:
        return None
    apart, overall = distance(pairs.rows, pairs.other), distance(anyone.rows, anyone.other)
    # What it shares with the next value is a trend, and counts against it.
    return (apart - distance(pairs.rows, pairs.same)) / max(apart, overall / 2)


def _changes_often(classes: Array) -> bool:
    """Say whether the class changes between successive values about as often as at random."""
    changes, share = np.count_nonzero(np.diff(classes)), classes.mean()
    return bool(changes >= max(4, share * (1 - share) * len(classes)))


def poisson_surprise(count: float, expected: float) -> float:
    """Return −ln of Chernoff's bound on the probability of a Poisson count so far from its mean."""
    return expected - count + (count * math.log(count / expected) if count else 0.0)
