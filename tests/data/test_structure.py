"""The columns that group the rows and order them in time."""

import time
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from linlab.data.loading import read_dataset
from tabular import SORTED, N, drawn, noise, table

DAYS = [datetime(2023, 11, 3, tzinfo=UTC) + timedelta(days=d) for d in drawn(range(0, 7 * N, 7))]


def read(write, cells, name="c", **options):
    return read_dataset(write(table(x=noise(), **{name: cells}, y=SORTED)), **options)


def together(values):
    return np.equal.outer(np.array(values, object), np.array(values, object))


@pytest.mark.parametrize(
    ("name", "count", "options"),
    [
        ("id", 5, {}),
        ("Subject", 6, {}),
        ("store_id", 20, {}),
        ("id", N - 1, {}),
        ("ward", 3, {"group": "Ward"}),
        ("ward", 5, {"columns": {"ward": "identifier"}}),
    ],
)
def test_an_identifier_that_repeats_is_the_group_and_no_feature(write, name, count, options):
    cells = drawn(range(count))
    data = read(write, cells, name, **options)
    assert (data.encoding.columns, data.encoding.group) == (["x"], name)
    assert_array_equal(together(data.groups), together(cells))


def test_the_person_is_preferred_and_the_choice_can_be_overruled(write):
    path = write(table(shop_id=drawn(range(30)), patient=drawn(range(15), 1), x=noise(), y=SORTED))
    assert (read_dataset(path).encoding.group, read_dataset(path).encoding.columns) == (
        "patient",
        ["x"],
    )
    assert read_dataset(path, group="shop_id").encoding.group == "shop_id"
    assert read_dataset(path, drop=["shop_id", "patient"]).groups is None


def test_rows_without_a_group_stand_alone(write):
    groups = read(write, ["", "?", *["a", "A"] * 29], group="c").groups
    assert (len(set(groups[:3])), len(set(groups))) == (3, 3)


def test_the_visits_of_patients(shared):
    data = read_dataset(shared / "datasets/tables/pbcseq.csv")
    assert (len(set(data.groups)), "id" in data.encoding.columns) == (312, False)


@pytest.fixture
def far_east(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "XXX-13YYY")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%m-%Y"),
        *("%d %B %Y", "%d-%b-%y", "%d%b%Y", '"%B %d, %Y"', '"%a, %d %b %Y 00:00:00 GMT"'),
        *("%Y-%m-%dT00:00:00Z", "%Y-%m-%d 02:00:00.000+02:00", "%m/%d/%Y 12:00 AM"),
    ],
)
def test_dates_in_any_spelling_and_any_time_zone(write, far_east, form):
    cells = [day.strftime(form) for day in DAYS]
    data = read(write, cells, time="c")
    assert data.times.tolist() == [day.timestamp() for day in DAYS]
    offset = 7200 * ("+02:00" in form)  # a feature keeps the hour on the clock
    assert (read(write, cells).X[:, 1] - offset).tolist() == data.times.tolist()
    assert all("trend" not in feature.parts for feature in data.encoding.features)


@pytest.mark.parametrize(
    "rising",
    [
        ["1999", "2000.5", "2001"],
        ["Dec-22", "Jan-23", "Feb 2023"],
        ["2022-12", "2023 Q1", "2023-02"],
        ["9:30", "12:05", "1:15 pm"],
        ["02.01.2024", "01.02.2024", "03.02.2024"],
    ],
)
def test_other_times(write, rising):
    assert (np.diff(read(write, rising * 20, time="c").times[:3]) > 0).all()


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["01/01/2024", "03/02/2024"], "line 3, column c: '03/02/2024' may have its day or its"),
        (
            ["13/01/2024", "14/01/2024", "01/15/2024"],
            "line 4, column c: '01/15/2024' is not a time",
        ),
        (["2024-01-31", "2024-02-30"], "line 3, column c: '2024-02-30' is not a time"),
        (["2024-01-31", ""], "line 3, column c: '' is not a time"),
        (["1", "2", "soon"], "line 4, column c: 'soon' is not a time"),
    ],
)
def test_times_in_doubt(write, refusal, cells, words):
    assert words in refusal(read, write, (cells * N)[:N], time="c")
