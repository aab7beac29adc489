"""Large files: their memory, their blocks, and the limits."""

import gzip
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from linlab.data.files import limits
from linlab.data.formats import delimited
from linlab.data.loading import read_dataset
from tabular import table
from workspace import ROOT

SAMPLES = ROOT / "pp3data/samples"


def with_peak(path):
    tracemalloc.start()
    data = read_dataset(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return data, peak


def test_a_clean_table_needs_little_more_than_its_array(write):
    X = np.arange(500_000).reshape(-1, 50) / 8
    rows = (f"{','.join(map(str, row))},{'yes' if i % 3 else 'no'}\n" for i, row in enumerate(X))
    path = write("".join(rows))
    data, peak = with_peak(path)
    assert_array_equal(data.X, X)
    assert peak < 1.5 * X.nbytes


@pytest.mark.slow
def test_imports_are_paid_for_only_when_needed():
    script = f"""
import sys
from linlab.data.files import discovery
assert "numpy" not in sys.modules
from linlab import load
load({str(SAMPLES / "mixture.csv")!r})
assert not {{"charset_normalizer", "python_calamine"}} & sys.modules.keys()
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_too_many_columns(write, refusal):
    row = ",".join(["5"] * 20_001)
    assert "limit of 20,000" in refusal(read_dataset, write(f"{row},0\n{row},1\n"))


def test_too_many_cells_are_refused_before_parsing(write, refusal, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    monkeypatch.delattr(np, "loadtxt")
    assert "limit of 1,000 cells" in refusal(read_dataset, write("5,6,7,8,0\n5,6,7,8,1\n" * 300))


def test_indicators_count_towards_the_limits(write, refusal, monkeypatch):
    monkeypatch.setattr(limits, "MAX_COLUMNS", 2)
    data = read_dataset(write("a,y\n" + "u,0\nv,1\nw,1\n" * 2))
    assert "3 columns" in refusal(lambda: data.X)


def test_indicators_are_built_without_a_second_copy(write):
    rng = np.random.default_rng(0)
    a, b, y = rng.integers(500, size=(3, 6000))
    data, peak = with_peak(write(table(a=[f"a{i}" for i in a], b=[f"b{i}" for i in b], y=y % 2)))
    assert data.X.shape == (6000, 1000)
    assert (data.X.sum(axis=1) == 2).all()
    assert peak < 1.1 * data.X.nbytes


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
def test_only_the_block_with_a_late_unknown_goes_cell_by_cell(write, monkeypatch, separator, mark):
    slow, by_cell = [], delimited.Reader.by_cell
    monkeypatch.setattr(delimited, "BLOCK", 500)
    monkeypatch.setattr(delimited, "MIXED_BLOCK", 500)
    monkeypatch.setattr(
        delimited.Reader, "by_cell", lambda self, block: (slow.append(block), by_cell(self, block))
    )
    values = np.arange(2000) / 8
    values[1500] = np.nan
    text = table(a=values, y=["no", "yes"] * 1000).replace("nan", "NA")
    assert_array_equal(
        read_dataset(write(text.replace(",", separator).replace(".", mark))).X.ravel(), values
    )
    assert len(slow) == 1


def test_the_limits_hold_for_what_a_file_unpacks_to(write, refusal, monkeypatch):
    monkeypatch.delattr(np, "loadtxt")
    path = write(gzip.compress(b"5,6,7,8,0\n5,6,7,8,1\n" * 30_000), "t.csv.gz")
    monkeypatch.setattr(limits, "MAX_CELLS", 100_000)
    assert "limit of 100,000 cells" in refusal(read_dataset, path)
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    assert "limit of 100,000 bytes" in refusal(read_dataset, path)
    monkeypatch.setattr(limits, "MAX_LINE", 1000)
    assert "limit of 1,000 characters" in refusal(read_dataset, write("5," * 1000))
