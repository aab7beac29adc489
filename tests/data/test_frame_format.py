"""A DataFrame is read as the same table would be from a CSV file."""

import re
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

import linlab
from tabular import SORTED, N, drawn, noise

CELLS = {
    "id": list(range(100, 100 + N)),
    "size": [None, *noise()[1:].tolist()],
    "count": drawn([1, 2, 5, None], 1),
    "colour": drawn(["red", "red", "Red ", "green", "blue", None, "NA"], 2),
    "member": drawn([True, False, None], 3),
    "day": [date(2024, 1, 1) + timedelta(i) for i in drawn(range(20), 4)],
    "price": drawn(["$1,200", "$35", "-", "$7.5"], 5),
    "code": drawn(["007", "1E2", "2C3"], 6),
    "account": [2**60 + i for i in drawn(range(N), 7)],
    "nothing": [None] * N,
    "sick": [None, *(["No", "Yes"][k] for k in SORTED[1:])],
}
FRAMES = {
    "pandas": lambda: pd.DataFrame(CELLS),
    "objects": lambda: pd.DataFrame(CELLS, dtype=object),
    "nullable": lambda: pd.DataFrame(CELLS).convert_dtypes(),
    "typed": lambda: pd.DataFrame(CELLS).astype(
        {"colour": "category", "sick": "category", "day": "datetime64[s]"}
    ),
    "polars": lambda: pl.DataFrame(CELLS),
    "polars typed": lambda: pl.DataFrame(CELLS).cast(
        {"colour": pl.Categorical, "sick": pl.Enum(["Yes", "No"]), "day": pl.Datetime}
    ),
}


def assert_same(ours, theirs):
    assert ours.encoding == theirs.encoding
    for part in "X", "t", "groups", "times":
        np.testing.assert_array_equal(getattr(ours, part), getattr(theirs, part))
    assert ours.names(range(len(ours.t))) == theirs.names(range(len(ours.t)))


@pytest.mark.parametrize("kind", FRAMES)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"time": "day", "group": "code", "negative": "yes"},
        {"missing": "2", "label": "sick", "drop": "size"},
    ],
)
def test_a_frame_gives_what_its_csv_file_gives(kind, options, write):
    frame = FRAMES[kind]()
    text = frame.write_csv() if "polars" in kind else frame.to_csv(index=False)
    text = text.replace("true", "True").replace("false", "False")
    assert_same(linlab.load(frame, **options), linlab.load(write(text), **options))


@pytest.mark.parametrize("kind", FRAMES)
def test_the_values_of_a_frame(kind):
    data = linlab.load(FRAMES[kind]())
    assert data.encoding.columns == [
        *("size", "count", "colour=blue", "colour=green", "colour=red", "member=True", "day"),
        *("price", "code=007", "code=1E2", "code=2C3"),
    ]
    assert data.encoding.classes == ("No", "Yes") and data.t.tolist() == SORTED[1:]
    for j, name in (0, "size"), (1, "count"), (5, "member"):
        np.testing.assert_array_equal(data.X[:, j], np.array(CELLS[name][1:], float))
    assert np.nanmax(data.X[:, 7]) == 1200


@pytest.mark.parametrize("read", [pd.read_csv, lambda p: pl.read_csv(p, infer_schema_length=None)])
@pytest.mark.parametrize("name", ["SAheart", "beaver", "caravan", "pbcseq", "bikes", "pd_speech"])
def test_real_tables_through_a_frame(shared, name, read):
    path = shared / "datasets" / "tables" / f"{name}.csv"
    label = {"SAheart": "chd"}.get(name, list(read(path).columns)[-1])
    ours, theirs = linlab.load(read(path), label=label), linlab.load(path, label=label)
    assert ours.encoding == theirs.encoding and (ours.t == theirs.t).all()
    np.testing.assert_allclose(ours.X, theirs.X, rtol=1e-11)  # pandas rounds as it parses


def test_the_frame_is_left_as_it_was():
    frame = pd.DataFrame({"a": noise(), "b": drawn([-9.0, 1.5, 2.5]), "y": np.array(SORTED, float)})
    before = frame.copy()
    linlab.load(frame, missing=-9).X[:] = 0
    assert frame.equals(before)


def test_numbers_never_become_text(monkeypatch):
    monkeypatch.setattr("linlab.data.formats.frame.Cells", None)
    columns = {"a": noise().astype("f4"), "b": drawn([1, None, 3]), "y": np.array(SORTED, bool)}
    for frame in pd.DataFrame(columns).convert_dtypes(), pl.DataFrame(columns):
        assert (linlab.load(frame).X[:, 0] == columns["a"]).all()


def test_types_that_a_file_has_not():
    columns = {"grade": drawn([3, 10, 2]), "wait": [timedelta(minutes=i) for i in drawn([1, 4, 9])]}
    columns["y"] = SORTED
    for frame in (
        pd.DataFrame(columns).astype({"grade": "category"}),
        pl.DataFrame(columns).cast({"grade": str}).cast({"grade": pl.Categorical}),
    ):
        data = linlab.load(frame)
        assert data.encoding.columns == ["grade=10", "grade=2", "grade=3", "wait"]
        assert set(data.X[:, 3]) == {60, 240, 540}
        assert linlab.load(frame, columns={"grade": "number"}).encoding.columns == ["grade", "wait"]


def test_an_index_names_groups_or_orders_the_rows_and_is_no_feature():
    frame = pd.DataFrame({"a": noise(), "y": SORTED})
    assert linlab.load(frame.iloc[::-1]).encoding.fields == ("a", "y")
    assert linlab.load(frame.set_axis([f"r{i}" for i in range(N)])).names([3]) == ["r3"]
    levels = {"patient_id": drawn(range(20)), "age": noise(1), "town": drawn("ab")}
    levels["day"] = pd.date_range("2024-01-01", periods=N)
    indexed = frame.assign(**levels).set_index(list(levels))
    data = linlab.load(indexed, time="day")
    assert data.encoding.columns == ["a"] and len(set(data.groups)) == 20
    assert set(np.diff(data.times)) == {86400}
    assert linlab.load(indexed, columns={"age": "number"}).encoding.columns == ["age", "a"]
    assert linlab.load(frame.set_index("y"), label="y").t.tolist() == SORTED


def test_headings_of_any_kind():
    values = np.column_stack([noise(), noise(1), SORTED])
    assert linlab.load(pd.DataFrame(values), label=2).encoding.columns == ["0", "1"]
    assert linlab.load(pd.DataFrame(values, columns=[*"aay"])).encoding.columns == ["a", "a.2"]
    levels = pd.MultiIndex.from_tuples([("a", "low"), ("a", "high"), ("y", "")])
    assert linlab.load(pd.DataFrame(values, columns=levels)).encoding.columns == ["a low", "a high"]


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({'it\'s "é"': drawn("ab"), "a": noise(), "b": SORTED}, {}),
        ({"a": noise(), "class": [*"ab" * 12, *(f"kind{k}" for k in range(36))]}, {}),
        ({"a": ["oops", *noise()[1:]], "y": SORTED}, {}),
        ({"a": [np.inf, *noise()[1:]], "y": SORTED}, {}),
        ({"a": range(N), "y": SORTED}, {}),
        ({"a": noise(), "sick": SORTED}, {"label": "sik"}),
    ],
)
def test_advice_is_in_pythons_words_and_pastes(columns, options, saved, refusal, write):
    frame = pd.DataFrame(columns)
    source = write(frame.to_csv(index=False)) if saved else frame
    message = refusal(linlab.load, source, **options)
    advised = eval(f"dict({re.fullmatch('.* use `(.*)`', message)[1]})")
    assert linlab.load(source, **advised).X.shape[1] >= 1


def test_a_caution_is_in_pythons_words():
    frame = pd.DataFrame({"a": noise(), "leak": noise(1) + 100 * np.array(SORTED), "y": SORTED})
    assert linlab.load(frame).cautions[0].endswith('use `columns={"leak": "ignore"}`.')


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (pd.DataFrame(), {}, "the frame: no columns"),
        (pd.DataFrame(CELLS)[:0], {}, "the frame: no rows"),
        (pl.DataFrame(CELLS)[:0], {}, "the frame: no rows"),
        (pd.DataFrame({"y": SORTED}), {}, "needs a label column and a feature column"),
        (pd.DataFrame({"a": [*noise()[1:], "x"], "y": SORTED}), {}, "row 59, column a: 'x'"),
        (pd.DataFrame(CELLS), {"sheet": 1}, "sheet: this option is for a file"),
        (pl.DataFrame(CELLS).lazy(), {}, "got LazyFrame"),
    ],
)
def test_refusals(frame, options, message, refusal):
    assert message in refusal(linlab.load, frame, **options)
