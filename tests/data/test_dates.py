"""Many dates are read at once as each is read alone."""

from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linlab.data import dates

SHAPES = [
    *("20##-0#-1#", "####-##-##T##:##:##Z", "20##-0#-2# 1#:##:##.###", "0#/1#/20## #:3# PM"),
    *("199#-0#-1#T0#:1#:##.#########-0#:30", "1#.0#.## 2#:0#:##,#", "Mon, # Feb 20## 1#:0# +0#00"),
    *("1#:##", "1#:0# a.m.", "20##-0# 10:00", "Q# 20##", "0001-01-01 0#:00+05", "é 1#:00", ""),
    *("9999-12-31 2#:00", "1970-01-01 00:00:0#.####################", "March #, 20## at 1#:00"),
]


@st.composite
def texts(draw):
    shape = draw(st.sampled_from(SHAPES))
    return "".join(str(draw(st.integers(0, 9))) if c == "#" else c for c in shape)


def utc(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


@given(st.lists(texts(), max_size=30), st.booleans())
def test_readings_are_those_of_seconds(texts, local):
    for found, day_first in zip(dates.readings(texts, local=local), (True, False), strict=True):
        expected = [dates.seconds(text, day_first, local=local) for text in texts]
        np.testing.assert_array_equal(found, np.array(expected, float))


@pytest.mark.parametrize(
    ("text", "by_day", "by_month"),
    [
        ("20240131", utc(2024, 1, 31), utc(2024, 1, 31)),
        ("20241331", np.nan, np.nan),
        ("2023-02-29 10:00", np.nan, np.nan),
        ("2024-02-29T10:00:01.5Z", *[utc(2024, 2, 29, 10, 0, 1, 500_000)] * 2),
        ("01/02/2024 1:05 pm", utc(2024, 2, 1, 13, 5), utc(2024, 1, 2, 13, 5)),
        ("31/01/2024 12:05 am", utc(2024, 1, 31, 0, 5), np.nan),
    ],
)
def test_both_readings(text, by_day, by_month):
    np.testing.assert_array_equal(dates.readings([text]), [[by_day], [by_month]])


def test_local_time_is_the_clock_as_written():
    text = ["2024-01-31T23:30:00-05:00"]
    assert dates.readings(text)[0] == utc(2024, 2, 1, 4, 30)
    assert dates.readings(text, local=True)[0] == utc(2024, 1, 31, 23, 30)
