"""Read a column of dates as a feature, and decide which of its parts vary enough to be used."""

import numpy as np

from linlab.data import dates
from linlab.data.dataset import Feature
from linlab.data.table import Column
from linlab.store.record import Array

HOUR, DAY, YEAR = 3600, 86_400, 31_556_952  # seconds
FURTHEST = 950 * YEAR  # from 1970
CYCLES = {"month": YEAR, "weekday": 7 * DAY, "hour": DAY}


def date_values(column: Column, day_first: bool) -> Array:
    """Return each row's date in seconds since 1970, by the clock as written; NaN if it has none."""
    texts, codes = column.distinct
    return _readings(texts)[0 if day_first else 1][codes]


def _readings(texts: list[str]) -> Array:
    """Return both readings, without placeholders such as 9999-12-31 and 0001-01-01."""
    both = np.array(dates.readings(texts, local=True))
    return np.where(np.abs(both) < FURTHEST, both, np.nan)


def date_feature(column: Column, with_trend: bool = True) -> Feature:
    """Return the feature for a column of dates, with those of its parts that vary.

    The day comes first unless the other order reads more of the dates or, as in a monthly series,
    gives fewer days of the month. A repeating part must come round again within the dates, or it
    would only be the trend in disguise.
    """
    by_day, by_month = _readings(column.distinct[0])
    day_first = _doubt(by_day) <= _doubt(by_month)
    seconds = by_day if day_first else by_month
    if not len(seconds := seconds[~np.isnan(seconds)]):
        return Feature(column.name, kind="date")
    span, whole = np.ptp(seconds), _as_days(seconds)
    varying = {
        "month": whole.astype("M8[M]").astype(int) % 12,
        "weekday": weekdays(seconds),
        "hour": seconds % DAY // HOUR,
    }
    if whole.min() == whole.max() == np.datetime64(0, "D"):  # times of day alone
        return Feature(column.name, kind="date", parts=("hour",))
    if np.ptp(_days_of_month(seconds)) == 0 or np.ptp(_days_of_month(seconds + DAY)) == 0:
        del varying["weekday"]  # such dates stand for whole months
    cycles = [part for part in varying if span > CYCLES[part] and np.ptp(varying[part])]
    parts = ("trend", *cycles) if with_trend and span else tuple(cycles)
    return Feature(column.name, kind="date", parts=parts, day_first=day_first)


def weekdays(seconds: Array) -> Array:
    """Return the day of the week of each date, from 0 for Monday."""
    return (seconds // DAY + 3) % 7


def _doubt(seconds: Array) -> tuple[int, int]:
    """Return how many texts a reading leaves unread, and its number of days of the month."""
    unknown = np.isnan(seconds)
    return int(unknown.sum()), len(np.unique(_days_of_month(seconds[~unknown])))


def _as_days(seconds: Array) -> Array:
    return (seconds // DAY).astype("M8[D]")


def _days_of_month(seconds: Array) -> Array:
    days = _as_days(seconds)
    return (days - days.astype("M8[M]")).astype(int)
