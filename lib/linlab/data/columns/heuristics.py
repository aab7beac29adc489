"""Tests of what a column's heading and cells suggest about its role.

Each test looks for one sign, such as dates or row numbers. `roles.RULES` puts the tests in order.
"""

import re

import numpy as np

from linlab.data.dates import TIME_OF_DAY, is_date
from linlab.data.documents import IDEOGRAPHS
from linlab.data.notation import values_by_mark
from linlab.data.table import Column
from linlab.store.record import Array

# Headings of a label, in order of preference. A measurement may also have a possible one.
LABELS = ("label", "labels", "class", "classes", "target")
SURE_LABELS = ("label", "labels", "target")  # `class` may be that of a ticket
POSSIBLE_LABELS = ("outcome", "response", "diagnosis", "y")
SEX = ("sex", "gender", "male", "female")  # two-valued, and seldom what is to be predicted

# Headings that only an identifier has, those that one may have, and those of a person in a study.
IDENTIFIER = re.compile(
    r"(?i:id|identifier|uuid|row[ ._]?(names?|id|number|num|no)|unnamed: \d+(\.\d+)*)"
)
POSSIBLE_IDENTIFIER = re.compile(r"(?i:.+[ ._-]id|id[ ._-].+)|.*[a-z]I[dD]")
INDIVIDUAL = re.compile(r"(?i:(subject|patient|participant)([ ._-]?(id|n[or]\.?|number))?)")

# These headings mark an identifier only if no value comes twice.
NUMBERING = re.compile(
    r"X|(?i:#|row|index|idx|obs|case|sample|record|serial|seq|key|code|sn|n[or]\.?|num|number"
    r"|(s|sl|sr)no|.+[ ._-](n[or]\.?|num|key|code|#)|.+number"
    r"|.+(?<!ac)(?<!lip)(?<!flu)(?<!sol)(?<!pa)(?<!o)(?<!hum)id)"
)
# Headings of a code that many rows may share.
CODE_HEADING = re.compile(
    r"(?i:(.+[ ._-])?(zip\d?|(zip|post|postal|area)[ ._-]?code|plz|fips|sku|naics|icd\d*)"
    r"|.+(?<![ ._-]of)[ ._-]code)|.*[a-z](?<!Of)(Zip|Code)"
)
ANY_IDENTIFIER = re.compile(
    "|".join(names.pattern for names in (IDENTIFIER, POSSIBLE_IDENTIFIER, INDIVIDUAL, NUMBERING))
)
TELLING_HEADING = re.compile(f"{ANY_IDENTIFIER.pattern}|{CODE_HEADING.pattern}")
NAME = re.compile(r"(?i:(.*[ ._-])?name)")

FEW = 12  # so many different values may be codes or classes, and not measurements
MANY_PHRASES = 100  # more different phrases than this are text, and fewer may be a category
NEARLY_ALL = 0.9  # a category in which this share of the values differ has nothing to teach
GOLDEN = (5**0.5 - 1) / 2
SERIAL = re.compile(r"\d{16,}")  # too long for a float to tell from its neighbours
ZERO_PADDED = re.compile(r"0\d+")
SPACED_WORD = re.compile(rf"[{IDEOGRAPHS}]{{2}}|[^\s{IDEOGRAPHS}]+")
VERSION = re.compile(r"\d+\.0\.\d+|0\.\d+\.\d+|\d\d?\.\d+\.\d")  # as no date is written
SUFFIXED = re.compile(r"\d+[A-Z]")
EARLIEST_DATE = 19_000_000  # a number below this is no date such as 20240131, nor a Unix time
DIGIT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
BOUND = re.compile(r"[<>≤≥]=? ?[\d.,]+")  # a measurement beyond an instrument's range


def is_empty(column: Column) -> bool:
    return not column.known


def holds_dates(column: Column) -> bool:
    """Say whether most of the column's known cells are dates or times, by 50 of its texts."""
    if column.plain or 2 * column.is_text.sum() <= column.known:
        return False
    rows = np.flatnonzero(column.is_text)
    texts = [column.text(row) for row in rows[:: 1 + len(rows) // 50]]
    if any(map(VERSION.fullmatch, texts)):
        return False
    return 2 * sum(map(is_date, texts)) > len(texts) or all(map(_is_time_of_day, texts))


def _is_time_of_day(text: str) -> bool:
    match = TIME_OF_DAY.fullmatch(text)
    return bool(match and int(match["hour"]) < 24 and int(match["minute"]) < 60)


def holds_dates_as_digits(column: Column) -> bool:
    """Say whether the column holds dates written as numbers, like 20240131."""
    rows = range(0, len(column), 1 + len(column) // 50)
    texts = [text for text in map(column.text, rows) if not column.is_unknown(text)]
    return bool(texts) and not column.is_text.any() and all(map(DIGIT_DATE.fullmatch, texts))


def has_fractions(column: Column) -> bool:
    return any((np.trunc(part) != part).any() for part in (column.numbers[:20], column.numbers))


def has_few_values(column: Column) -> bool:
    """Say whether the column has at most `FEW` distinct values."""
    return len(set(column.numbers[:200].tolist())) <= FEW and len(column.counts) <= FEW


def is_measurement(column: Column) -> bool:
    """Say whether the column holds numbers that cannot pass for classes."""
    if column.is_text.any():
        return holds_numbers(column) and not has_few_values(column)
    if has_fractions(column) or not has_few_values(column):
        return True
    return _distinct_share(column) == 1 or (column.n_distinct > 4 and _distinct_share(column) > 0.5)


def headed_as_identifier(column: Column) -> bool:
    """Say whether the column's heading and values together mark it as an identifier.

    The less certain the heading is, the more of the values must be distinct.
    """
    name = column.name
    sure, person = IDENTIFIER.fullmatch(name), INDIVIDUAL.fullmatch(name)
    likely = sure or person or POSSIBLE_IDENTIFIER.fullmatch(name)
    if not (likely or NUMBERING.fullmatch(name)) or has_fractions(column):
        return False
    count, variety = column.n_distinct, _distinct_share(column)
    if sure:
        return count >= 4 or variety > 0.5
    if person and count >= 4 and all(re.search(r"\d", text) for text in column.counts):
        return True
    if likely:
        return count > FEW or variety == 1
    steps = np.diff(column.numbers)
    return variety == 1 and (count > FEW or (len(steps) > 1 and bool((steps == 1).all())))


def headed_as_code(column: Column) -> bool:
    """Say whether the column is headed like `zip` or `region_id`, and holds no fractions.

    The rules try `headed_as_identifier` first, so one of the second kind has only a few values.
    """
    headed = any(h.fullmatch(column.name) for h in (IDENTIFIER, POSSIBLE_IDENTIFIER, CODE_HEADING))
    return headed and column.stored != "index" and not has_fractions(column) and repeats(column)


def has_leading_zeros(column: Column) -> bool:
    """Say whether the column holds digits like 02139, which repeat."""
    if len(column.words.rows) < len(column) or has_fractions(column):
        return False
    return any(map(ZERO_PADDED.fullmatch, column.counts)) and repeats(column)


def has_suffixed_codes(column: Column) -> bool:
    """Say whether the column holds whole numbers and codes like 136A, too often to be typos."""
    words = [text for text in column.counts if not values_by_mark(text)]
    if has_fractions(column) or not all(map(SUFFIXED.fullmatch, words)):
        return False
    return any(column.counts[word] > 1 for word in words)


def is_stored_as_codes(column: Column) -> bool:
    """Say whether a DataFrame stored the column as categorical, and its values repeat."""
    return column.stored == "categorical" and repeats(column)


def counts_rows(column: Column) -> bool:
    """Say whether the column's whole numbers step one way, as row numbers do, even with gaps."""
    if not _is_whole(column):
        return False
    steps = np.diff(column.numbers)
    if max((steps > 0).mean(), (steps < 0).mean()) < 0.9:
        return False
    if _distinct_share(column) < 1:  # two files joined, each counted from its start
        counted = column.numbers.min() in (0, 1) and (np.abs(steps) == 1).mean() >= 0.9
        return bool(counted) and _distinct_share(column) >= 0.5 and column.n_distinct >= 20
    close = np.ptp(column.numbers) <= 20 * len(steps)
    # Far apart and under a heading, they are a measurement by which the file is sorted.
    return bool(close or (column.index == 0 and not column.headed)) and not _is_round(column)


def never_repeats(column: Column) -> bool:
    """Say whether the column holds distinct whole numbers, too close together to be measurements.

    Among n random values in a range of at most n²/16, eight or more ties would be expected.
    """
    if not _is_whole(column) or column.known**2 / 16 < np.ptp(column.numbers):
        return False
    return _distinct_share(column) == 1


def holds_serial_numbers(column: Column) -> bool:
    """Say whether the column holds long whole numbers that hardly repeat.

    They must also be of one length, except in the first column of a table without a header.
    """
    if len(column.words.rows) == len(column) and all(map(SERIAL.fullmatch, column.counts)):
        return _distinct_share(column) >= 0.9
    if not _is_whole(column) or column.numbers.min() < 1:
        return False
    digits = np.floor(np.log10(column.numbers)) + 1
    if column.index == 0 and not column.headed:
        long = np.median(digits) >= 6
    else:
        long = digits.min() == digits.max() >= (7 if column.index == 0 else 9)
    return bool(long) and _distinct_share(column) >= 0.9 and not _is_round(column)


def may_number_rows(values: Array, columns: Array) -> Array:
    """Return for each of the `columns` whether it may number the rows, judging by a few rows.

    This screens many columns at once for `counts_rows`, `never_repeats` and `holds_serial_numbers`.
    """
    n = len(values)
    if n <= FEW:
        return np.zeros(len(columns), bool)
    rows = (np.arange(48) * GOLDEN % 1 * (n - 1)).astype(int)  # in step with no periodic pattern
    sample = values[rows].take(columns, axis=1)
    steps = values[rows + 1].take(columns, axis=1) - sample
    stepping = np.maximum((steps > 0).mean(axis=0), (steps < 0).mean(axis=0)) >= 0.7
    spans = np.ptp(sample, axis=0)
    close = spans <= n**2 / 16
    enough = 16 + int(4 * np.sqrt(spans[close].max(initial=0)))  # rows, for a repeat to turn up
    ordered = np.sort(values[:enough].T[columns[close]], axis=1)
    close[close] = (ordered[:, 1:] != ordered[:, :-1]).all(axis=1)
    return stepping | close | (sample >= 1e8).all(axis=0)


def names_each_row(column: Column) -> bool:
    """Say whether the column holds a different text in every row."""
    if column.plain or len(column) < 3 or not column.is_text.all():
        return False
    return not values_by_mark(column.text(0)) and _distinct_share(column) == 1


def holds_numbers(column: Column) -> bool:
    """Say whether the column is numeric.

    Any words among its numbers must look like typos, and not like levels, as in 2, 4 and `more`.
    """
    if column.declared and column.declared.kind == "string":
        return False
    if column.plain or not column.is_text.any():
        return True
    rows = np.flatnonzero(column.is_text)
    texts = {column.text(row) for row in rows[:200]}
    if all(map(values_by_mark, texts)):
        return True  # numbers in a doubtful notation
    numbers, words = len(column.numbers), len(rows)
    if numbers > words and (words == 1 or numbers > 20 * words):
        return True
    if len(set(column.numbers[:10_000].tolist())) > FEW:
        return numbers > words / 10 and len(texts) <= 3
    return has_fractions(column) and all(map(BOUND.fullmatch, texts))


def is_prose(column: Column) -> bool:
    """Say whether the column holds free text: many different cells of several words.

    Shorter phrases count too if many differ and some repeat, as job titles do. People's names,
    which are short or are headed as names, do not.
    """
    if holds_numbers(column) or column.n_distinct <= min(MANY_PHRASES, max(FEW, column.known / 2)):
        return False
    texts, variety = list(column.counts), _distinct_share(column)
    words = float(np.mean([len(SPACED_WORD.findall(t)) for t in texts[:: 1 + len(texts) // 500]]))
    if variety > NEARLY_ALL and NAME.fullmatch(column.name):
        return False
    return words >= 3 or (words >= 1.5 and 0.25 < variety <= NEARLY_ALL)


def repeats(column: Column) -> bool:
    """Say whether the column's values repeat often enough for it to be a category."""
    return column.n_distinct <= max(FEW, NEARLY_ALL * column.known)


def _is_whole(column: Column) -> bool:
    """Say whether the column holds only whole numbers, and enough to judge by values alone."""
    numbers = column.numbers
    if len(numbers) <= FEW or len(set(numbers[:40].tolist())) < 10 or has_fractions(column):
        return False
    return column.known == len(numbers) and np.abs(numbers).max() < 1e30


def _is_round(column: Column) -> bool:
    """Say whether over 70% of the column's numbers are multiples of 5."""
    return bool((column.numbers % 5 == 0).mean() > 0.7)


def _distinct_share(column: Column) -> float:
    """Return the number of distinct values, as a share of the known cells."""
    return column.n_distinct / max(column.known, 1)
