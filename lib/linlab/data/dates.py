"""Parse dates and times of day as people write them, whatever the local time zone is."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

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


def is_date(text: str) -> bool:
    """Say whether the text has the form of a date, with or without a time of day."""
    return any(form.fullmatch(text) for form in FORMS)


def seconds(text: str, day_first: bool) -> float | None:
    """Return the seconds since 1970, or None if the text is no date with day and month so ordered.

    The text is taken to be in UTC unless it has an offset. A time of day alone is on 1 January
    1970.
    """
    for form in *FORMS, TIME_OF_DAY:
        if match := form.fullmatch(text):
            with suppress(ValueError, OverflowError):
                parts = {name: part.lower() for name, part in match.groupdict().items() if part}
                return (_day(parts, day_first) + _clock(parts)).timestamp()
    return None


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


def _clock(parts: dict[str, str]) -> timedelta:
    hour, minute = int(parts.get("hour", 0)), int(parts.get("minute", 0))
    if hour > 24 or minute > 59:
        raise ValueError("no time of day")
    if "half" in parts:
        hour = hour % 12 + (12 if parts["half"] == "p" else 0)
    second = float(parts.get("second", "0").replace(",", "."))
    offset = timedelta(hours=int(parts.get("hours", 0)), minutes=int(parts.get("minutes", 0)))
    clock = timedelta(hours=hour, minutes=minute, seconds=second)
    return clock + offset if parts.get("sign") == "-" else clock - offset
