"""`NAME.csv` with `labels-NAME.csv`."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from linlab.data.files.discovery import find
from linlab.data.loading import read_dataset, read_numbers

SAMPLES = Path(__file__).resolve().parents[2] / "pp3data/samples"
ROWS = "1.5,2,7\n3,4,8\n5,6.5,9\n"


@pytest.mark.parametrize("name", ["A", "B", "usps", "irlstest"])
def test_course_data_equals_numpy(shared, name):
    folder = shared / "pp3data"
    data = read_dataset(folder / f"{name}.csv", label="meant for another data set")
    assert_array_equal(data.X, np.loadtxt(folder / f"{name}.csv", delimiter=","))
    assert_array_equal(data.t, np.loadtxt(folder / f"labels-{name}.csv"))


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        (ROWS, "1\n-1\n1\n"),
        (ROWS, "2,1,2\n"),
        (ROWS, "Very sick\nnot sick\nvery SICK\n"),
        (ROWS, "status\nsick\nfine\nsick\n"),
        (ROWS.replace(",", ";").replace(".", ","), "1.0\r\n0.0\r\n1.0"),
        ("# by hand\n" + ROWS, "1\n0\n1\n"),
        ("a,b,c\n" + ROWS, "y\n1\n0\n1\n"),
        ("a,b,c\n" + ROWS, "1\n0\n1\n"),
        ("0,1,2\n" + ROWS, "0\n1\n0\n1\n"),
        (ROWS, ",sick\n0,1\n1,0\n2,1\n"),
    ],
)
def test_forms_of_a_pair(write, rows, labels):
    write(labels, "labels-USPS.csv")
    data = read_dataset(write(rows, "usps.csv"))
    assert data.X.tolist() == [[1.5, 2, 7], [3, 4, 8], [5, 6.5, 9]]
    assert data.t.tolist() == [1, 0, 1]


def test_one_feature_column(write):
    write("0\n1\n", "labels-t.csv")
    assert read_dataset(write("0.5\n2\n")).X.tolist() == [[0.5], [2]]


def test_unequal_counts(write, refusal):
    write("0\n1\n", "labels-t.csv")
    assert "2 labels for 3 rows in t.csv" in refusal(read_dataset, write(ROWS))


def test_read_numbers(write, refusal):
    for content in "-1.5\n2\n3\n", "-1.5,2,3":
        assert read_numbers(write(content)).tolist() == [-1.5, 2, 3]
    assert "line 2" in refusal(read_numbers, write("1\nx\n3\n4\n"))


def test_samples():
    shapes = {name: read_dataset(source.path).X.shape for name, source in find(SAMPLES).items()}
    assert shapes == {
        "digits": (365, 64),
        "mixture": (300, 8),
        "penguins": (333, 13),
        "uniform": (600, 20),
    }
