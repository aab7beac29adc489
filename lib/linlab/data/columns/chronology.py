"""Recognise a table that is a series in time, whose neighbouring rows depend on each other."""

from collections.abc import Sequence

import numpy as np

from linlab.data.columns import structure
from linlab.data.columns.heuristics import holds_dates, holds_dates_as_digits
from linlab.data.columns.subjects import poisson_surprise
from linlab.data.table import Column
from linlab.seeds import stream
from linlab.store.record import Array

IN_ORDER = 0.95  # the share of the steps from row to row that must not go back in time
FEWEST_TIMES = 20
GLANCE = 200  # rows, by which most columns are ruled out before all their dates are parsed
EVIDENCE = 6  # −ln of the largest p-value at which neighbours count as alike


def find_time(
    columns: Sequence[Column], t: Array, groups: Array | None
) -> tuple[Column, Array] | None:
    """Return a column of dates that orders the rows, and their times; or None.

    It counts only if rows that are close in time share their class `t` more often than chance
    allows. The rows of one of the `groups` are alike anyway, and are no evidence of that.
    """
    for column in filter(_may_be_in_order, columns):
        times = structure.times_in_file_order(column)
        if _is_in_order(times) and len(np.unique(times)) >= FEWEST_TIMES:
            shuffled = stream("ties").permutation(len(t))  # rows of one date may be sorted by class
            order = shuffled[np.argsort(times[shuffled], kind="stable")]
            if _neighbours_are_alike(t[order], None if groups is None else groups[order]):
                return column, times
    return None


def can_test_forward(times: Array, t: Array) -> bool:
    """Say whether both classes occur in the earlier half of the rows, and again in the later."""
    later = times > np.median(times)
    return all(len(np.unique(t[half])) == 2 for half in (later, ~later))


def _may_be_in_order(column: Column) -> bool:
    if not (holds_dates(column) or holds_dates_as_digits(column)):
        return False
    head = range(min(len(column), GLANCE))
    readings = structure.date_readings([column.text(row) for row in head])
    return any(_is_in_order(times[~np.isnan(times)], 0.8) for times in readings)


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
        if close > expected and poisson_surprise(close, expected) > EVIDENCE * dispersion:
            return True
        window *= 4
    return False
