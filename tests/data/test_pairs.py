"""`NAME.csv` with `labels-NAME.csv`, at numpy's speed and within the limits."""

import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from linlab.data import limits
from linlab.data.discover import find
from linlab.data.read import load, read_numbers

SAMPLES = Path(__file__).resolve().parents[2] / "pp3data/samples"
ROWS = "1.5,2,7\n3,4,8\n5,6.5,9\n"


@pytest.mark.parametrize("name", ["A", "B", "usps", "irlstest"])
def test_course_data_equals_numpy(shared, name):
    folder = shared / "pp3data"
    data = load(folder / f"{name}.csv", label="meant for another data set")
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
    data = load(write(rows, "usps.csv"))
    assert data.X.tolist() == [[1.5, 2, 7], [3, 4, 8], [5, 6.5, 9]]
    assert data.t.tolist() == [1, 0, 1]


def test_one_feature_column(write):
    write("0\n1\n", "labels-t.csv")
    assert load(write("0.5\n2\n")).X.tolist() == [[0.5], [2]]


def test_unequal_counts(write, refusal):
    write("0\n1\n", "labels-t.csv")
    assert "2 labels for 3 rows in t.csv" in refusal(load, write(ROWS))


def test_read_numbers(write, refusal):
    for content in "-1.5\n2\n3\n", "-1.5,2,3":
        assert read_numbers(write(content)).tolist() == [-1.5, 2, 3]
    assert "line 2" in refusal(read_numbers, write("1\nx\n3\n4\n"))


def test_samples():
    shapes = {name: load(source.path).X.shape for name, source in find(SAMPLES).items()}
    assert shapes == {
        "digits": (365, 64),
        "mixture": (300, 8),
        "penguins": (333, 13),
        "uniform": (600, 20),
    }


def test_a_clean_table_needs_little_more_than_its_array(write):
    X = np.arange(500_000).reshape(-1, 50) / 8
    rows = (f"{','.join(map(str, row))},{'yes' if i % 3 else 'no'}\n" for i, row in enumerate(X))
    path = write("".join(rows))
    tracemalloc.start()
    data = load(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(data.X, X)
    assert peak < 1.5 * X.nbytes


def test_imports_are_paid_for_only_when_needed():
    script = f"""
import sys
from linlab.data import discover
assert "numpy" not in sys.modules
from linlab.data.read import load
load({str(SAMPLES / "mixture.csv")!r})
assert "charset_normalizer" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_too_many_columns(write, refusal):
    row = ",".join(["5"] * 20_001)
    assert "limit of 20,000" in refusal(load, write(f"{row},0\n{row},1\n"))


def test_too_many_cells_are_refused_before_parsing(write, refusal, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    monkeypatch.delattr(np, "loadtxt")
    assert "limit of 1,000 cells" in refusal(load, write("5,6,7,8,0\n5,6,7,8,1\n" * 300))


def test_indicators_count_towards_the_limits(write, refusal, monkeypatch):
    monkeypatch.setattr(limits, "MAX_COLUMNS", 2)
    assert "3 columns" in refusal(load, write("a,y\n" + "u,0\nv,1\nw,1\n" * 2))
