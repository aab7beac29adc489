"""Parse dates and times of day as people write them, whatever the local time zone is."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np

from linlab.store.record import Array

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
NAME = (
    r"(?P<name>jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    r"|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)"
)
DAY, YEAR, GAP = r"(?P<day>\d\d?)(st|nd|rd|th)?", r"(?P<year>\d{4}|\d\d)", r"[-/., ]+"
WEEKDAY = r"((mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+)?"
CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(:(?P<second>\d\d([.,]\d+)?))? ?((?P<half>[ap])\.?m\.?)?"
    r" ?(z|utc|gmt)?((?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?"
)
FORMS = [
    re.compile(rf"{WEEKDAY}{form}((t|,? | at ){CLOCK})?", re.I | re.A)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        rf"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<next>\d\d?)(?P=mark) ?{YEAR}",
        rf"{DAY}({GAP}(of )?)?{NAME}({GAP})?{YEAR}",
        rf"{NAME}{GAP}{DAY}{GAP}{YEAR}",
        rf"(?P<year>\d{{4}}){GAP}{NAME}({GAP}{DAY})?",
        rf"{NAME}{GAP}{YEAR}",
        r"(?P<year>(19|20)\d\d)[-/](?P<month>0[1-9]|1[0-2])",
        r"(?P<month>0?[1-9]|1[0-2])/(?P<year>(19|20)\d\d)",
        r"(?P<year>\d{4})[- ]?q(?P<quarter>[1-4])",
        r"q(?P<quarter>[1-4])[- /](?P<year>\d{4})",
    )
]
TIME_OF_DAY = re.compile(CLOCK, re.I | re.A)
DIGITS = re.compile(r"(\d{4})(\d\d)(\d\d)", re.A)  # as in 20240131
ZEROS = bytes.maketrans(b"123456789", b"000000000")
YEARS = np.array(["0001", "10000"], "datetime64[us]").astype(np.int64)  # the span of `datetime`


# --------------------------------------------------------------------------------------------------
# One text
# --------------------------------------------------------------------------------------------------


def is_date(text: str) -> bool:
    """Say whether the text has the form of a date, with or without a time of day."""
    return any(form.fullmatch(text) for form in FORMS)


def seconds(text: str, day_first: bool, *, local: bool = False) -> float | None:
    """Return the seconds since 1970, or None if the text is no date with day and month so ordered.

    The text is taken to be in UTC unless it has an offset, which `local` ignores. A time of day
    alone is on 1 January 1970.
    """
    if match := _match(text):
        with suppress(ValueError, OverflowError):
            parts = {name: part.lower() for name, part in match.groupdict().items() if part}
            return (_day(parts, day_first) + _clock(parts, local)).timestamp()
    return None


def _match(text: str) -> re.Match[str] | None:
    return next(filter(None, (form.fullmatch(text) for form in (*FORMS, TIME_OF_DAY))), None)


def _day(parts: dict[str, str], day_first: bool) -> datetime:
    year, month, day = int(parts.get("year", 1970)), parts.get("month", 1), parts.get("day", 1)
    if len(parts.get("year", "")) == 2:
        year += 1900 if year >= 69 else 2000  # as POSIX has it
    if "name" in parts:
        month = MONTHS.index(parts["name"][:3]) + 1
    elif "quarter" in parts:
        month = 3 * int(parts["quarter"]) - 2
    elif "first" in parts:
        day, month = parts["first"], parts["next"]
        if not day_first and parts["mark"] != ".":  # with points, the day always leads
            day, month = month, day
    return datetime(year, int(month), int(day), tzinfo=UTC)


def _clock(parts: dict[str, str], local: bool) -> timedelta:
    hour, minute = int(parts.get("hour", 0)), int(parts.get("minute", 0))
    if hour > 24 or minute > 59:
        raise ValueError("no time of day")
    if "half" in parts:
        hour = hour % 12 + (12 if parts["half"] == "p" else 0)
    second = float(parts.get("second", "0").replace(",", "."))
    offset = timedelta(hours=int(parts.get("hours", 0)), minutes=int(parts.get("minutes", 0)))
    clock = timedelta(hours=hour, minutes=minute, seconds=second)
    if local:
        return clock
    return clock + offset if parts.get("sign") == "-" else clock - offset


# --------------------------------------------------------------------------------------------------
# Many texts
# --------------------------------------------------------------------------------------------------


def readings(texts: Sequence[str], *, local: bool = False) -> tuple[Array, Array]:
    """Return the texts as seconds since 1970, read day first and month first; NaN if no date.

    The results are those of `seconds`, except that digits like 20240131 are a date too. With
    `local`, a UTC offset is ignored, so that the hour and the weekday are those that are written.

    Even distinct timestamps have few distinct days, and few shapes, such as `0000-00-00 00:00`. So
    each day is parsed once, and numpy reads the times of day of all the texts that share a shape.

    >>> by_day, by_month = readings(["1970-01-01T02:00+01:00", "02/01/1970", "soon"])
    >>> by_day.tolist(), by_month.tolist()
    ([3600.0, 86400.0, nan], [3600.0, 2678400.0, nan])
    """

    @cache
    def both_ways(text: str) -> tuple[float | None, float | None]:
        if digits := DIGITS.fullmatch(text):
            text = "-".join(digits.groups())
        return seconds(text, True, local=local), seconds(text, False, local=local)

    shapes = defaultdict(list)
    for i, text in enumerate(texts):
        shapes[text.encode("ascii", "replace").translate(ZEROS)].append(i)
    found = np.empty((len(texts), 2))
    for shape, rows in shapes.items():
        alike = [texts[i] for i in rows]
        match = _match(shape.decode()) if b":" in shape else None
        if match and len(match["second"] or "") < 16:  # or else a float cannot hold its digits
            found[rows] = _timestamps(alike, match, both_ways, local)
        else:
            found[rows] = np.array(list(map(both_ways, alike)), float)
    return found[:, 0].copy(), found[:, 1].copy()


def _timestamps(
    texts: list[str], shape: re.Match[str], both_ways: Callable[[str], object], local: bool
) -> Array:
    """Return the two readings, n × 2, of texts that have one shape with a time of day in it."""
    digits = np.frombuffer("".join(texts).encode(), np.uint8).reshape(len(texts), -1) - ord("0")
    start, days = shape.start("hour"), dict[str, int]()
    codes = [days.setdefault(text[:start], len(days)) for text in texts]
    midnights = np.array([both_ways(f"{day}0:00") for day in days], float)[codes]
    clock, valid = _clocks(digits, shape, local)
    micro = np.nan_to_num(midnights).astype(np.int64) * 10**6 + clock[:, None]
    valid = valid[:, None] & ~np.isnan(midnights) & (YEARS[0] <= micro) & (micro < YEARS[1])
    return np.where(valid, micro / 1e6, np.nan)


def _clocks(digits: Array, shape: re.Match[str], local: bool) -> tuple[Array, Array]:
    """Return what `_clock` does for each row of digits, in microseconds, and its validity."""

    def part(name: str) -> Array:
        places = [j for j in range(*shape.span(name)) if shape.string[j] == "0"]
        return digits[:, places] @ 10 ** np.arange(len(places), dtype=np.int64)[::-1]

    hour, minute = part("hour"), part("minute")
    valid = (hour <= 24) & (minute <= 59)
    if shape["half"]:
        hour = hour % 12 + (12 if shape["half"].lower() == "p" else 0)
    offset = 0 if local else 60 * part("hours") + part("minutes")
    minutes = 60 * hour + minute + (offset if shape["sign"] == "-" else -offset)
    decimals = len((shape["second"] or "")[len("00.") :])
    fraction, second = np.modf(part("second") / 10**decimals)
    micro = np.rint(fraction * 1e6).astype(np.int64)
    return (60 * minutes + second.astype(np.int64)) * 10**6 + micro, valid
