"""Recognise a table that is a series in time, whose neighbouring rows depend on each other."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from linlab.data.columns import structure, subjects
from linlab.data.columns.heuristics import EARLIEST_DATE, holds_dates, holds_dates_as_digits
from linlab.data.table import Column, Table
from linlab.seeds import stream
from linlab.store.record import Array

IN_ORDER = 0.95  # the share of the steps from row to row that must not go back in time
FEWEST_TIMES = 20
GLANCE = 200  # rows, by which most columns are ruled out before all their dates are parsed
EVIDENCE = 6  # −ln of the largest p-value at which neighbours count as alike
MOST_ROWS = 4  # for each time, on average, in a series that is recognised by its features
DRIFT = 0.25  # the least autocorrelation, beyond a trend, at which a feature drifts
CLOSEST = 1000  # pairs of successive rows, by which the features are judged
MOST_NUMERIC = 6  # columns of numbers that are tried

# Headings of the parts of a date, from the largest; of a point in time; and that speak of time.
PARTS = ("year|yr", "quarter", "month", "week", "day", "hour|hr", "minute")
MOMENT = re.compile(
    r"(?i:year|yr|week|day|time|period|ts|date|.*(time.?stamp|(date|unix).?time).*)"
)
TEMPORAL = re.compile(
    rf"{MOMENT.pattern}|t|.+_at|(.*([^A-Za-z]|[a-z](?=[A-Z])))?"
    rf"(?i:({'|'.join(PARTS)}|second|time|date|period|epoch)s?)([^a-z].*)?"
)


class Series(NamedTuple):
    """The column that orders a series, each row's time, and the evidence in words for the user."""

    column: Column
    times: Array
    reason: str


def find_time(
    table: Table, candidates: Sequence[int], features: Sequence[int], t: Array, groups: Array | None
) -> Series | None:
    """Return the series that the rows form in one of the candidate columns; or None.

    Rows that are close in time must share their class `t` more often than chance allows. The rows
    of one of the `groups` are alike anyway, and are no evidence of that. Two of three signs
    must hold too: the column is certainly a time, the file is in its order, the `features` drift.
    """
    for clock in _clocks(table, candidates):
        in_order = clock.orders_file()
        # Beside subjects, a number such as `day` often counts from each one's own start.
        if clock.certain and in_order and (clock.dated or groups is None):
            reason = "the rows are in its order, and neighbours share their label"
        elif (clock.certain or in_order) and _features_drift(table, clock, features, groups):
            reason = "rows that are close in it share their label and other values"
        else:
            continue
        times = clock.times(np.arange(len(t)))
        if len(np.unique(times)) >= FEWEST_TIMES:
            shuffled = stream("ties").permutation(len(t))  # rows of one date may be sorted by class
            order = shuffled[np.argsort(times[shuffled], kind="stable")]
            if _neighbours_are_alike(t[order], None if groups is None else groups[order]):
                return Series(clock.parts[0], times, reason)
    return None


def can_test_forward(times: Array, t: Array) -> bool:
    """Say whether both classes occur in the earlier half of the rows, and again in the later."""
    later = times > np.median(times)
    return all(len(np.unique(t[half])) == 2 for half in (later, ~later))


class Clock(NamedTuple):
    """What may tell the time: a column of dates or of numbers, or a date's parts, largest first."""

    parts: list[Column]
    dated: bool = False
    certain: bool = True  # if not, it may be a measurement, as `lead_time` is

    def times(self, rows: Array) -> Array:
        """Return the times of these rows. A row without one takes that of the row above."""
        if self.dated:
            return structure.times_in_file_order(self.parts[0], rows)
        times = structure.filled_down(self.parts[0].values[rows])
        for part in self.parts[1:]:
            times = times * (np.ptp(part.numbers) + 1) + structure.filled_down(part.values[rows])
        return times

    def orders_file(self) -> bool:
        """Say whether the file is in its order.

        Numbers must never step back, since the hour of the day does so in only 4% of its steps.
        """
        rows = np.arange(len(self.parts[0]))
        checks = (rows[:GLANCE], 0.8 if self.dated else 1), (rows, IN_ORDER if self.dated else 1)
        return all(_is_in_order(self.times(part), least) for part, least in checks)


def _clocks(table: Table, candidates: Sequence[int]) -> Iterator[Clock]:
    """Yield the candidates that may tell the time, the likeliest first."""
    first = np.nan_to_num(table.values[0], nan=EARLIEST_DATE)
    large = [table.column(j) for j in candidates if first[j] >= EARLIEST_DATE]
    for column in large:
        if holds_dates(column) or holds_dates_as_digits(column):
            yield Clock([column], dated=True)

    named = (j for j in candidates if TEMPORAL.fullmatch(table.names[j]))
    headed = list(map(table.column, islice(named, subjects.MOST_CANDIDATES)))
    parts = [c for part in PARTS for c in headed if re.fullmatch(part, c.name, re.I)]
    if len(parts := list(filter(_holds_varying_numbers, parts))) > 1:
        yield Clock(parts)
    headed.sort(key=lambda column: not MOMENT.fullmatch(column.name))
    unix = filter(_holds_unix_times, large[: subjects.MOST_CANDIDATES])
    numeric = filter(_holds_varying_numbers, chain(headed, unix))
    for column in islice(numeric, MOST_NUMERIC):
        yield Clock([column], certain=bool(MOMENT.fullmatch(column.name)))


def _holds_varying_numbers(column: Column) -> bool:
    numbers = column.numbers
    return len(numbers) >= IN_ORDER * len(column) and -1e20 < numbers.min() < numbers.max() < 1e20


def _holds_unix_times(column: Column) -> bool:
    """Say whether the numbers may be seconds, or milli- to nanoseconds, of 1995 to 2039."""
    head = column.numbers[:GLANCE]
    return len(head) > 0 and any(
        head.min() >= 0.8e9 * unit and head.max() <= 2.2e9 * unit for unit in (1, 1e3, 1e6, 1e9)
    )


def _features_drift(
    table: Table, clock: Clock, features: Sequence[int], groups: Array | None
) -> bool:
    """Say whether there are few rows for each time, and a quarter of the features drift in it.

    A feature drifts if successive rows are more alike in it than rows that lie somewhat apart. That
    discounts the smooth trend that it has in any measurement with which it is correlated.
    """
    counts = math.prod(part.n_distinct for part in clock.parts)
    if max(FEWEST_TIMES, len(table) / MOST_ROWS) > counts:
        return False
    rng = stream("series")
    rows = subjects.sample_rows(len(table), rng)
    times = clock.times(rows)
    order = np.argsort(times, kind="stable")
    gaps = np.diff(times[order])
    apart = gaps > 0  # rows of one time may be copies
    if groups is not None:
        apart &= np.diff(groups[rows[order]]) != 0
    steps = np.flatnonzero(apart)
    if len(steps) < max(FEWEST_TIMES, len(rows) / MOST_ROWS):
        return False
    steps = steps[np.argsort(gaps[steps], kind="stable")[:CLOSEST]]
    lags = rng.integers(1, len(rows) // 8, len(steps))
    further = np.where(steps + lags < len(rows), steps + lags, steps - lags)
    pairs = subjects.Pairs(order[steps], order[steps + 1], order[further])
    anyone = pairs._replace(other=rng.choice(order, len(steps)))

    # The month or the hour, beside a date, follows from it and shows nothing.
    others = [j for j in features if not TEMPORAL.fullmatch(table.names[j])]
    probes = subjects.probe_columns(table, others, rows).values()
    least = max(DRIFT, 4 / math.sqrt(len(steps)))
    drifting = [
        subjects.intraclass_correlation(probe, pairs, anyone) >= least
        for probe in probes
        if subjects.varies(probe, anyone)
    ]
    return 4 * sum(drifting) >= max(len(drifting), 1)


def _is_in_order(times: Array, least: float = IN_ORDER) -> bool:
    """Say whether at least a share `least` of the steps between times go in one direction."""
    steps = np.diff(times)
    return bool(max(np.sum(steps >= 0), np.sum(steps <= 0)) >= least * len(steps))


def _neighbours_are_alike(t: Array, groups: Array | None) -> bool:
    """Say whether the rarer class clusters in the order of the rows more than chance allows.

    The test counts the pairs of that class that lie within 1, 4, 16, … rows of each other.
    """
    if groups is not None:
        t = t[np.append(True, groups[1:] != groups[:-1])]
    places = np.flatnonzero(t == (t.mean() < 0.5))
    n, rare = len(t), len(places)
    window, share = 1, rare / n
    while rare > 1 and window <= n // 8:
        close = np.sum(places.searchsorted(places + window, "right") - np.arange(1, rare + 1))
        pairs = window * n - window * (window + 1) / 2
        expected = pairs * rare * (rare - 1) / (n * (n - 1))
        # With the class sizes fixed, the count varies less than a Poisson count does. A wide window
        # adds the variance of how many rare rows lie near the ends, with fewer neighbours.
        dispersion = (1 - share) ** 2 + 2 * share * (1 - share) * window**2 / (3 * n)
        if close > expected and subjects.poisson_surprise(close, expected) > EVIDENCE * dispersion:
            return True
        window *= 4
    return False
