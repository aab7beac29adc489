"""Recognise, by its values alone, a column that names the subjects to which the rows belong.

Rows of one subject resemble each other, so a learner can recognise a subject that it has met in
training. The evidence is the intraclass correlation of the label and of the other columns.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linlab.data.columns.heuristics import ANY_IDENTIFIER, FEW
from linlab.data.columns.structure import holds_decimal_codes, numbers_visits, value_codes
from linlab.data.table import Column, Table
from linlab.seeds import stream
from linlab.store.record import Array

FEWEST_SUBJECTS = 6
LARGEST_SUBJECT = 0.25  # as a share of the rows
MOST_CANDIDATES, MOST_PROBES = 40, 20  # columns that are tried, and that they are tried against
PROSE = 4  # words in a cell, on average, beyond which it is no name
SAME_LABEL = 0.85  # the least intraclass correlation at which rows share their label
SAME, SIMILAR, SLIGHT = 0.5, 0.2, 0.15  # lesser ones, of the label or of another column
FEW_ROWS = 15  # for each value; a code with more, such as a city, is likely to recur in new rows
EVIDENCE = 10  # −ln of the largest p-value at which the rows' labels count as alike
SUPPORT = 3  # likewise, if other columns are alike too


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
    rng = stream("subjects")
    rows = sample_rows(len(t), rng)
    probes = probe_columns(table, features, rows)
    found = []
    for column in columns:
        values = _codes_or_ranks(column, rows)
        if numbers_visits(column):
            values = np.floor(column.values[rows])
        others = [probe for j, probe in probes.items() if j != column.index]
        if evidence := _evidence(values, others, t[rows], len(rows) / len(t), rng):
            found.append((*evidence, -column.index))
    if not found:
        return None
    _, _, reason, place = max(found, key=lambda one: (one[0], one[1], one[3]))
    return -place, reason


def sample_rows(n: int, rng: np.random.Generator) -> Array:
    """Return a sample of the n rows that is large enough to keep about 900 of any n pairs."""
    return np.sort(rng.choice(n, min(n, max(2000, int(30 * n**0.5))), replace=False))


def probe_columns(table: Table, features: Sequence[int], rows: Array) -> dict[int, Array]:
    """Return these `rows` of some evenly spaced `features`, as codes or ranks, by column index."""
    spaced = features[:: 1 + len(features[1:]) // MOST_PROBES]
    return {j: _codes_or_ranks(table.column(j), rows) for j in spaced}


def _possible_subjects(table: Table, candidates: Sequence[int]) -> list[Column]:
    """Return the candidates that hold names, whole numbers or decimal codes such as 100.1.

    Of very many, only those that hold text or lie at either end of the table are kept.
    """
    head = np.nan_to_num(table.values[:20])
    whole = (np.trunc(head) == head).all(axis=0)
    short = (head.clip(1, 1e9).round(3) == head).all(axis=0) & ~whole
    kept = [j for j in candidates if whole[j]]
    ends = _ends(kept)
    kept = [j for j in kept if j in ends or _holds_text(table.column(j))]
    kept += [
        j
        for j in _ends([j for j in candidates if short[j]])
        if ANY_IDENTIFIER.fullmatch(table.names[j]) or holds_decimal_codes(table.column(j))
    ]
    columns = map(table.column, kept)
    return [column for column in columns if not (_holds_text(column) and _is_prose(column))]


def _ends(columns: list[int]) -> list[int]:
    half = MOST_CANDIDATES // 2
    return columns[:half] + columns[half:][-half:]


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
    values: Array, others: list[Array], t: Array, sampled: float, rng: np.random.Generator
) -> tuple[float, int, str] | None:
    """Test whether `values` name subjects, against the classes `t` and the `others` columns.

    If so, return how alike a subject's rows are, the number of subjects and the reason; else None.
    The arrays hold the share `sampled` of the table's rows.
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
    label, surprise = _label_correlation(t, anyone)
    varied = [other for other in others if varies(other, anyone)]
    correlations = np.array([intraclass_correlation(other, pairs, anyone) for other in varied])
    likeness = label + float(correlations.mean()) if len(correlations) else label

    few_rows = 1 + (sizes @ sizes / len(used) - 1) / sampled <= FEW_ROWS  # in a typical row's value
    chance = 3 / math.sqrt(len(pairs.rows))
    similar, same = (np.sum(correlations >= max(least, chance)) for least in (SIMILAR, SAME))

    # A measurement may decide the label too, but then close values have the same label.
    arbitrary = not ordered or _changes_often(np.bincount(codes, t[used]) > sizes / 2)
    shared = label >= (SAME_LABEL if many else 1) and surprise >= EVIDENCE
    if shared and ((many and arbitrary) or 2 * similar >= max(len(varied), 1)):
        return likeness, len(sizes), "its rows share their label"
    # What is mostly constant over many rows describes a category, as a city's population does.
    constant = [np.mean(other[pairs.rows] == other[pairs.same]) > 0.5 for other in varied]
    joined = 0 if few_rows else np.sum((correlations >= SAME) & np.array(constant, bool))
    if many and len(correlations) >= 3 and same - joined >= 0.75 * len(correlations):
        return likeness, len(sizes), "its rows share most of their other values"
    signs = (few_rows, same >= 2, label >= SAME and arbitrary)
    if many and same and label >= SLIGHT and sum(signs) >= 2:
        return likeness, len(sizes), "its rows are alike in their label and in other values"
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


def _label_correlation(t: Array, pairs: Pairs) -> tuple[float, float]:
    """Return the label's intraclass correlation and its surprise; 0 if chance could explain it."""
    differing = int(np.sum(t[pairs.rows] != t[pairs.same]))
    share = t[np.concatenate([pairs.rows, pairs.same])].mean()
    expected = 2 * share * (1 - share) * len(pairs.rows)
    if differing >= expected or (surprise := poisson_surprise(differing, expected)) < SUPPORT:
        return 0.0, 0.0
    return float(1 - differing / expected), surprise


def varies(values: Array, anyone: Pairs) -> bool:
    """Say whether a column differs between random rows often enough to have a correlation."""
    return bool(np.count_nonzero(values[anyone.rows] != values[anyone.other]) >= 10)


def intraclass_correlation(values: Array, pairs: Pairs, anyone: Pairs) -> float:
    """Return the intraclass correlation of another column, which `varies`.

    `anyone` holds the same pairs as `pairs`, but with the `other` row drawn at random.
    """

    def distance(first: Array, second: Array) -> float:
        gaps = values[first] - values[second]
        return float(np.mean(gaps**2 if values.dtype.kind == "f" else gaps != 0))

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
