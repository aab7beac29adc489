"""Parquet, Stata, SPSS and JSON Lines give what the same rows give as CSV."""

import json
import re
import sys
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from numpy.testing import assert_array_equal

from linlab.data.files import limits
from linlab.data.files.discovery import find
from linlab.data.loading import read_dataset, read_examples

N = 60
WRITERS = {
    "t.parquet": lambda frame, path: frame.to_parquet(path),
    "t.dta": lambda frame, path: frame.to_stata(path, write_index=False, version=118),
    "t.sav": lambda frame, path: pyreadstat.write_sav(frame, path),
    "t.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "t.NDJSON": lambda frame, path: frame.to_json(path, orient="records", lines=True),
}


def cycle(*values):
    return [values[i % len(values)] for i in range(N)]


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    columns = {
        "size": np.where(rng.random(N) < 0.2, np.nan, rng.normal(size=N).round(3)),
        "visits": rng.integers(0, 5, N),
        "town": rng.choice(["Zürich", "Rome, Italy", ""], N),
        "zip": rng.choice(["007", "010", "A1"], N),
    }
    return pd.DataFrame(columns | {"label": rng.choice(["no", "yes"], N)})


def check_alike(path, frame, index=False, **options):
    """Check the data set, and that each file's encoding reads the other file."""
    frame.to_csv(csv := path.with_name("same.csv"), index=index)
    ours, theirs = read_dataset(path, **options), read_dataset(csv, **options)
    assert ours.encoding == theirs.encoding
    for part in "X", "t", "groups", "times":
        assert_array_equal(getattr(ours, part), getattr(theirs, part))
    assert_array_equal(read_examples(path, theirs.encoding).X, theirs.X)
    assert_array_equal(read_examples(csv, ours.encoding).X, theirs.X)


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_alone_zipped_and_in_a_folder(frame, tmp_path, name):
    WRITERS[name](frame, path := tmp_path / name)
    assert find(tmp_path)["t"].path == path
    check_alike(path, frame)
    with zipfile.ZipFile(tmp_path / "packed.zip", "w") as archive:
        archive.write(path, name)
    check_alike(tmp_path / "packed.zip", frame)


def test_the_types_of_parquet(frame, tmp_path):
    frame = frame.assign(
        when=pd.date_range("2024-03-30", periods=N, freq="7h", tz="Europe/Rome"),
        day=pd.date_range("2024-01-01", periods=N).date,
        member=cycle(True, False, None),
        paid=cycle(True, False),
        grade=pd.Categorical(cycle("low", "high", None), ["low", "high", "unused"]),
        stars=pd.Categorical(cycle("1", "2", "3")),
        single=np.float32(cycle(0.1, 2.7, np.nan)),
        price=cycle(Decimal("1.50"), Decimal("2.25"), None),
        account=pd.array(cycle(2**60, 2**60 + 1, 2**60 + 2, None), "Int64"),
        tags=cycle(["a", "b"], [], ["c"], None),
        extra=cycle({"k": 1}, {"k": 2}, None),
    )
    frame.to_parquet(path := tmp_path / "t.parquet")
    check_alike(path, frame, time="when")
    pl.read_parquet(path).write_parquet(path)
    check_alike(path, frame, time="when")


@pytest.mark.parametrize("keys", ["visits", ["town", "visits"]])
def test_a_stored_index_is_the_first_columns(frame, tmp_path, keys):
    frame.set_index(keys).to_parquet(path := tmp_path / "t.parquet")
    check_alike(path, frame.set_index(keys), index=True)


def test_an_unnamed_index_of_row_numbers_is_nothing(frame, tmp_path):
    (shuffled := frame.sample(frac=1, random_state=0)).to_parquet(path := tmp_path / "t.parquet")
    check_alike(path, shuffled)


@pytest.mark.parametrize("name", ["t.dta", "t.sav"])
def test_value_labels_missing_values_and_dates(frame, tmp_path, name):
    stata, path = name == "t.dta", tmp_path / name
    refused = "a" if stata else 99
    frame["seen"] = pd.date_range("2024-01-01", periods=N, freq="7h")
    frame["born"] = pd.date_range("1950-01-01", periods=N).date
    coded = frame.assign(smoker=cycle(1, 2, 3, 4, refused), age=cycle(31.5, 45.0, refused))
    labels = {"smoker": {1: "never", 2: "daily", 3: "other", 4: "other"}, "age": {}}
    labels = {column: values | {refused: "Refused"} for column, values in labels.items()}
    write = pyreadstat.write_dta if stata else pyreadstat.write_sav
    missing = {"missing_user_values" if stata else "missing_ranges": {c: [refused] for c in labels}}
    write(coded, path, variable_value_labels=labels, **missing)
    smoker = cycle("never", "daily", "other", "other", None)
    check_alike(path, frame.assign(smoker=smoker, age=cycle(31.5, 45.0, None)), time="seen")


def test_single_precision_in_stata(frame, tmp_path):
    WRITERS["t.dta"](frame.astype({"size": "float32"}), tmp_path / "t.dta")
    check_alike(tmp_path / "t.dta", frame)


def test_a_label_among_measurements_is_a_stray_word(frame, tmp_path, refusal):
    frame.loc[2, "size"], path = 99, tmp_path / "t.sav"
    pyreadstat.write_sav(frame, path, variable_value_labels={"size": {99: "Refused"}})
    assert "row 3, column size: 'Refused' is not a number" in refusal(read_dataset, path)


def test_nested_and_absent_cells_in_json_lines(frame, write):
    frame = frame.assign(
        tags=cycle(["a", "b"], [], ["c"]),
        extra=cycle({"k": 1}, {"k": {"deep": None}}, None),
        member=cycle(True, False, None),
        created_at=[f"2024-01-01T10:{i:02}:00+02:00" for i in range(N)],
        third=np.arange(N) / 3,
    )
    rows = [{k: v for k, v in row.items() if v == v} for row in frame.to_dict("records")]
    text = "\ufeff" + "\r\n".join(map(json.dumps, rows)) + "\r\n\r\n"
    check_alike(write(text, "t.jsonl"), frame, time="created_at")


def test_json_lines_must_be_objects(write, refusal):
    assert "line 3: not one JSON object" in refusal(read_dataset, write("{}\n\n[2,1]\n", "t.jsonl"))


@pytest.mark.parametrize("name", WRITERS)
def test_a_damaged_file(frame, tmp_path, write, refusal, name):
    WRITERS[name](frame, path := tmp_path / name)
    for content in path.read_bytes()[:-301], b"a,b\n1,2\n":
        assert re.search("or damaged|not one JSON", refusal(read_dataset, write(content, name)))
    assert str(path) in refusal(read_dataset, write(b"", name))


@pytest.mark.parametrize("name", WRITERS)
def test_too_many_cells(frame, tmp_path, refusal, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_CELLS", 100)
    WRITERS[name](frame, tmp_path / name)
    assert "limit of 100 cells" in refusal(read_dataset, tmp_path / name)


@pytest.mark.parametrize("name", WRITERS)
def test_without_the_extra(write, refusal, monkeypatch, name):
    for module in "pandas", "pyreadstat":
        monkeypatch.setitem(sys.modules, module, None)
    assert 'pip install ".[formats]"' in refusal(read_dataset, write("{}", name))
