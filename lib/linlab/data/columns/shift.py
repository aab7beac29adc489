"""Summarise each training column, and notice when new rows differ from that summary.

There are two checks. A value is *out of range* if it lies further beyond the training range than
the column's tail makes plausible. A column has *shifted* if some share of its rows (unknown, zero,
in a category, or below a training quantile) has changed both significantly and by much. Both allow
for the number of rows and columns, and for rows that belong together, so that fresh rows from the
same source seldom get a remark. docs/validation.md gives the rules and their measured rates.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from linlab.arrays import row_blocks
from linlab.data.dataset import ColumnSummary, Feature, FeatureTable
from linlab.outliers import ROUNDING
from linlab.store.record import Array
from linlab.wording import as_date, counted

QUANTILES = np.array([0, 0.05, 0.25, 0.5, 0.75, 0.95, 1])
MEDIAN = 3  # its place among them
FALSE_ALARMS = 0.01  # the share of batches from the same source that each check aims to remark on
MARGIN = 0.25  # of a column's range, by which a value may always pass it without remark
TAIL = 20  # the number of extreme values from which a tail is estimated
LEAST_EFFECT, LEAST_GAP = 0.4, 0.1  # of a clear change in a share: Cohen's h, and the difference
RARE = 0.001  # a share of the rows
FEWEST_ROWS = 3  # that can show a shift
FEWEST_TRAINING_ROWS = 30  # that can show new levels and unknown values to be usual
SAMPLED_CELLS = 2_000_000  # a larger table is judged by a sample of its rows
BLOCK_CELLS = 20_000  # that are summarised at a time, to need little memory
MOST_NAMED = 5  # columns in a remark
OUT_OF_RANGE, SHIFTED = "well outside the range seen in training", "shifted since training"


class Change(NamedTuple):
    """How a column differs from training: a statistic, with its value then and now as text."""

    column: str
    statistic: str
    training: str
    new: str
    rows_outside: int = 0  # if the change is that values are out of range


# --------------------------------------------------------------------------------------------------
# The summary of the training rows
# --------------------------------------------------------------------------------------------------


@np.errstate(all="ignore")  # a column may have no known value, or values near the largest float
def summarise(values: Array, features: Sequence[Feature], groups: Array | None) -> ColumnSummary:
    """Return the summary of the training rows' `values`, which has a column for each feature."""
    rows, width = _sample(values), len(features)
    counts = [_level_counts(values[:, j], f) for j, f in enumerate(features) if f.levels]
    once = np.zeros(width)
    once[[bool(f.levels) for f in features]] = [np.sum(own == 1) / len(values) for own in counts]
    sampled, units = len(values[rows, 0]), None if groups is None else groups[rows]
    blocks = row_blocks(width, size=1 + BLOCK_CELLS // sampled)
    parts = [_statistics(values[rows, block], units) for block in blocks]
    return ColumnSummary(
        rows=len(values),
        sampled=sampled,
        group_size=1.0 if groups is None else _group_size(groups),
        levels=np.concatenate([[], *(own / own.sum() for own in counts)]),
        seen_once=once,
        **{name: np.concatenate([part[name] for part in parts]) for name in parts[0]},
    )


def _statistics(sample: Array, groups: Array | None) -> dict[str, Array]:
    """Return the fields of a `ColumnSummary` that take these columns as numbers."""
    ordered, known = np.sort(sample.T), np.sum(~np.isnan(sample), axis=0)
    median, ranks = _at(ordered, (known[:, None] - 1) // 2), np.arange(TAIL + 1)
    lowest, highest = _at(ordered, ranks), _at(ordered, known[:, None] - 1 - ranks)
    distances = median - lowest, highest - median, np.log(median / lowest)

    # Zero is the same in any unit, and may fill most of a column. The quantiles leave it out.
    nonzero = _without_zeros(sample)
    count = np.sum(~np.isnan(nonzero), axis=0)
    quantiles = _at(np.sort(nonzero.T), np.rint((count[:, None] - 1) * QUANTILES).astype(int))
    correlation = np.zeros(len(known))
    if groups is not None:
        bins = np.sum([sample > edge for edge in quantiles.T], axis=0)
        correlation = _intraclass_correlation(np.where(np.isnan(sample), np.nan, bins), groups)
    return {
        "correlation": correlation,
        "unknown": 1 - known / len(sample),
        "zero": 1 - count / known,
        "median": median[:, 0],
        "tails": np.transpose([_tail(own) for own in distances]),
        "quantiles": quantiles,
        "below": _shares_below(nonzero, quantiles),
    }


def _without_zeros(values: Array) -> Array:
    """Return the values with NaN for 0, laid out by columns, along which they are counted."""
    return np.asfortranarray(np.where(values == 0, np.nan, values))


def _sample(values: Array) -> Array | slice:
    """Return all the rows of a small table, and a fixed random sample of a large one's."""
    most = min(max(SAMPLED_CELLS // values.shape[1], 1000), 20_000)
    if len(values) <= most:
        return slice(None)
    return np.sort(np.random.default_rng(0).choice(len(values), most, replace=False))


def _at(ordered: Array, places: Array) -> Array:
    """Return each row's entries at these places, which are clipped to the row's length."""
    return np.take_along_axis(ordered, np.atleast_2d(places).clip(0, ordered.shape[1] - 1), 1)


def _level_counts(codes: Array, feature: Feature) -> Array:
    return np.bincount(codes[codes >= 0].astype(int), minlength=len(feature.levels))


def _shares_below(nonzero: Array, quantiles: Array) -> Array:
    """Return each column's shares of values below each quantile, and then at or below each.

    A value that differs from a quantile only as single precision would is taken to equal it.
    """
    slack = 1e-6 * np.abs(quantiles)
    counts = [np.sum(nonzero < edge, axis=0) for edge in (quantiles - slack).T]
    counts += [np.sum(nonzero <= edge, axis=0) for edge in (quantiles + slack).T]
    return np.transpose(counts / np.sum(~np.isnan(nonzero), axis=0))


def _tail(distances: Array) -> Array:
    """Return Hill's sum of log ratios for each column's tail, and the number of its terms.

    `distances` are those of the most extreme values from the median, largest first. One is added to
    the sum, so that a tail of a few tied values does not pass for a hard limit.
    """
    logs = np.log(np.where(distances > 0, distances, np.nan))
    excess = logs - np.fmin.reduce(logs, axis=1, keepdims=True)
    return np.array([1 + np.nansum(excess, axis=1), np.maximum(np.sum(excess >= 0, axis=1) - 1, 1)])


def _group_size(groups: Array) -> float:
    """Return the mean, over the rows, of the size of a row's group."""
    sizes = np.bincount(groups).astype(float)
    return float(sizes @ sizes / len(groups))


def _intraclass_correlation(values: Array, groups: Array) -> Array:
    """Return each column's correlation between rows of the same group, or 1 if none can be told."""
    found = np.ones(values.shape[1])
    for j, column in enumerate(values.T):
        own, x = groups[known := ~np.isnan(column)], column[known]
        if len(x) > (count := len(np.unique(own))) > 1 and x.var():
            within = x - np.bincount(own, x)[own] / np.bincount(own)[own]
            found[j] = 1 - within @ within / (len(x) - count) / x.var(ddof=1)
    return found.clip(0, 1)


# --------------------------------------------------------------------------------------------------
# Comparing new rows with it
# --------------------------------------------------------------------------------------------------


def changes(table: FeatureTable, groups: Array | None = None) -> list[Change]:
    """Return the changes in the new rows: values out of range, and then shifts, largest first.

    `groups` has a code for each row, if the rows have the model's group column.
    """
    if not len(table):
        return []
    with np.errstate(all="ignore"):
        return [*_out_of_range(table), *_shifts(table, groups)]


def remarks(found: Sequence[Change]) -> Iterator[str]:
    """Yield a remark on the columns that are out of range, and one on those that have shifted."""
    outside = [f"{c.column} ({counted(c.rows_outside, 'row')})" for c in found if c.rows_outside]
    shifted = [
        f"{c.column} ({c.statistic} is {c.new}, was {c.training})"
        for c in found
        if not c.rows_outside
    ]
    for heading, phrases in (OUT_OF_RANGE, outside), (SHIFTED, shifted):
        if phrases:
            rest = len(phrases) - MOST_NAMED
            more = f" and {rest:,} more" if rest > 0 else ""
            yield f"{heading}: {', '.join(phrases[:MOST_NAMED])}{more}"


def new_levels_expected(table: FeatureTable, j: int, count: int, groups: Array | None) -> bool:
    """Say whether the training source could well give `count` rows a new level of feature j.

    The chance of a new level is about the share of training rows whose level occurred only once
    (Good, 1953).
    """
    summary = table.encoding.summary
    if summary is None or summary.rows < FEWEST_TRAINING_ROWS:
        return False
    if not summary.seen_once[j]:  # Even so, a large batch may hold a level too rare for training.
        return count <= RARE * len(table)
    then, now = (own / size for own, size in _sizes(summary, len(table), groups))
    share, expected = np.array(count / len(table)), summary.seen_once[j]
    return bool(share <= expected or _deviance(expected, then, share, now) < _critical(table, 1))


def all_unknown_expected(table: FeatureTable, j: int, groups: Array | None) -> bool:
    """Say whether the training source could well leave feature j unknown in all these rows."""
    if (summary := table.encoding.summary) is None or summary.rows < FEWEST_TRAINING_ROWS:
        return False
    rows, size = _sizes(summary, len(table), groups)[1]
    chance = (summary.unknown[j] + summary.seen_once[j]) ** (rows / size)
    learnt = summary.unknown[j] < 1  # A column that the model knows nothing of is worth a remark.
    return bool(learnt and chance > FALSE_ALARMS / len(table.encoding.features))


def are_training_rows(table: FeatureTable) -> bool:
    """Say whether the rows have the very summary that the training rows had."""
    then = table.encoding.summary
    if then is None or then.rows != len(table):
        return False
    now = summarise(table.values, table.encoding.features, None)
    numbers = [feature.role == "number" for feature in table.encoding.features]
    pairs = (then.quantiles[numbers], now.quantiles[numbers]), (then.levels, now.levels)
    return any(a.size for a, _ in pairs) and all(np.array_equal(*p, equal_nan=True) for p in pairs)


def _out_of_range(table: FeatureTable) -> Iterator[Change]:
    """Yield a change for each number or date that has values well outside its training range."""
    encoding, values = table.encoding, table.values
    if not encoding.ranges:
        return
    low, high = np.transpose(encoding.ranges)
    margin = MARGIN * high - MARGIN * low + 2 * ROUNDING * np.abs(high)
    least, most, least_positive = low - margin, high + margin, np.zeros(len(low))
    if summary := encoding.summary:
        # A Pareto tail passes r times its largest distance from the median with a chance of
        # (1 + ln r / total) ** -terms for each value that passes the largest distance itself.
        passing = 2 * len(low) * len(table) / summary.rows * summary.group_size**summary.correlation
        total, terms = summary.tails.transpose(1, 2, 0)
        down, up, ratio = np.exp(total * (np.maximum(passing / FALSE_ALARMS, 1) ** (1 / terms) - 1))
        # Counts and other short tails say little of the next value, so the margin grows as well.
        numbers = np.array([feature.role == "number" for feature in encoding.features])
        margin *= np.where(numbers, np.maximum(2.5 * np.log10(passing / FALSE_ALARMS / 10), 1), 1)
        margin[numbers & (low == high)] = np.inf  # A constant has no scale, though it may shift.
        median = summary.median
        least = np.fmin(low - margin, median - (median - low) * down)
        most = np.fmax(high + margin, median + (high - median) * up)
        # A positive column that is given in a larger unit falls towards 0, which may be in reach.
        least_positive = np.where(low > 0, np.minimum(low / 3, median * (low / median) ** ratio), 0)
    outside = (values < least) | (values > most) | ((values > 0) & (values < least_positive))
    for j in np.flatnonzero(outside.any(axis=0)):
        feature, own = encoding.features[j], values[:, j]
        if feature.role == "number" or "trend" in feature.parts:
            text = as_date if feature.kind == "date" else _number
            then, now = (
                f"{text(a)} to {text(b)}"
                for a, b in ((low[j], high[j]), (np.nanmin(own), np.nanmax(own)))
            )
            yield Change(feature.name, "range", then, now, int(outside[:, j].sum()))


def _shifts(table: FeatureTable, groups: Array | None) -> list[Change]:
    """Return the largest clear shift of each column that has one, largest first."""
    summary, features = table.encoding.summary, table.encoding.features
    if summary is None or len(table) < FEWEST_ROWS:
        return []
    sample = table.values[_sample(table.values)]
    (rows, size), (new_rows, new_size) = _sizes(summary, len(table), groups)
    critical = _critical(table, len(QUANTILES))

    def effect(then: Array, now: Array, among: Array, new_among: Array, rho: Array) -> Array:
        """Return Cohen's h for each share that clearly changed, and 0 for the others.

        The shares are of the parts `among` and `new_among` of the rows, which correlate by `rho`.
        """
        n = np.minimum(rows / (1 + (size - 1) * rho), summary.sampled) * among
        m = np.minimum(new_rows / (1 + (new_size - 1) * rho), len(sample)) * new_among
        h = 2 * np.abs(np.arcsin(np.sqrt(now)) - np.arcsin(np.sqrt(then)))
        large = (h >= LEAST_EFFECT) & (np.abs(now - then) >= LEAST_GAP)
        return np.where(large & (_deviance(then, n, now, m) > critical), h, 0)

    one, unknown = np.array(1.0), np.isnan(sample).mean(axis=0)
    nonzero = _without_zeros(sample)
    filled, was_known = 1 - np.isnan(nonzero).mean(axis=0), 1 - summary.unknown
    zero = (1 - filled / (1 - unknown)).clip(0, 1)
    # A new level counts as unknown, so a category may have that many more unknown values.
    usual = unknown.clip(summary.unknown, np.minimum(summary.unknown + summary.seen_once, 1))
    by_unknown = effect(usual, unknown, one, one, one) * (unknown < 1)  # which has its own remark
    by_zero = effect(summary.zero, zero, was_known, 1 - unknown, one)
    by_quantile = effect(
        summary.below.T,
        _shares_below(nonzero, summary.quantiles).T,
        was_known * (1 - summary.zero),
        filled,
        summary.correlation,
    )

    found: list[tuple[float, Change]] = []
    start = 0
    for j, feature in enumerate(features):
        own = [(by_unknown[j], "share unknown", summary.unknown[j], unknown[j])]
        if feature.levels:
            then = summary.levels[start : (start := start + len(feature.levels))]
            counts = _level_counts(sample[:, j], feature)
            now = counts / counts.sum()
            by_level = effect(then, now, was_known[j], 1 - unknown[j], one)
            k = len(then) - 1 - int(by_level[::-1].round(9).argmax())  # of two levels, the second
            own.append((by_level[k], f"share of {feature.levels[k]!r}", then[k], now[k]))
        elif not feature.kind:
            own.append((by_zero[j], "share of zeros", summary.zero[j], zero[j]))
        h, statistic, before, after = max(own, key=lambda shift: shift[0])
        if feature.role == "number" and by_quantile[:, j].max() > h:
            change = _quantile_change(feature.name, summary, j, nonzero[:, j])
            found.append((by_quantile[:, j].max(), change))
        elif h:
            found.append((h, Change(feature.name, statistic, f"{before:.0%}", f"{after:.0%}")))
    return [change for _, change in sorted(found, key=lambda pair: -pair[0])]


def _quantile_change(name: str, summary: ColumnSummary, j: int, nonzero: Array) -> Change:
    """Describe a shift by the median if that shows it, or else by the middle 90% or a share."""
    then, now = summary.quantiles[j], np.nanquantile(nonzero, QUANTILES, method="nearest")
    which = "non-zero " if summary.zero[j] > 0.01 else ""
    moved = np.abs(now - then)
    if not moved[MEDIAN]:  # as in a count, whose quantiles are tied
        was, shares = summary.below[j], _shares_below(nonzero[:, None], then[None])[0]
        k = int(np.abs(shares - was).argmax())
        side = f"{'below' if k < len(then) else 'up to'} {_number(then[k % len(then)])}"
        return Change(name, f"{which}share {side}", f"{was[k]:.0%}", f"{shares[k]:.0%}")
    if moved[MEDIAN] > max(moved[1], moved[-2]) / 4 or not then[1] < now[MEDIAN] < then[-2]:
        return Change(name, f"{which}median", _number(then[MEDIAN]), _number(now[MEDIAN]))
    before, after = (f"{_number(own[1])} to {_number(own[-2])}" for own in (then, now))
    return Change(name, f"{which}middle 90%", before, after)


def _sizes(summary: ColumnSummary, rows: int, groups: Array | None) -> list[tuple[int, float]]:
    """Return the number of rows and the size of a group, in training and then in the new rows."""
    size = min(summary.group_size, rows) if groups is None else _group_size(groups)
    return [(summary.rows, summary.group_size), (rows, max(size, 1))]


@np.errstate(all="ignore")
def _deviance(p: Array, n: Array | float, q: Array, m: Array | float) -> Array:
    """Return the likelihood-ratio statistic G for a share p of n trials against q of m trials."""
    pooled = (n * p + m * q) / (n + m)
    cells = [(n * p, p / pooled), (m * q, q / pooled)]
    cells += [(n * (1 - p), (1 - p) / (1 - pooled)), (m * (1 - q), (1 - q) / (1 - pooled))]
    return 2 * np.sum([np.where(k > 0, k * np.log(ratio), 0) for k, ratio in cells], axis=0)


def _critical(table: FeatureTable, tests: int) -> float:
    """Return the critical value of G for so many tests of each column, by Chernoff's bound."""
    return 2 * math.log(tests * len(table.encoding.features) / FALSE_ALARMS)


def _number(value: float) -> str:
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e12 else f"{value:.4g}"
