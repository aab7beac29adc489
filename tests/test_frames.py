"""Models that are fitted on DataFrames, or asked about them."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import linlab
from tabular import SORTED, N, drawn, noise

T = np.array(SORTED)
COLUMNS = {
    "small": noise() + 3 * T,
    "large": 100 * noise(1) - 200 * T,
    "colour": drawn(["red", "green", "blue"]),
    "member": drawn([True, False], 1),
    "sick": np.where(T, "Yes", "No").tolist(),
}
FEATURES = list(COLUMNS)[:-1]
METHODS = "predict", "predict_proba", "decision_function", "log_odds"


@pytest.fixture(params=[pd.DataFrame, pl.DataFrame], ids=["pandas", "polars"])
def make(request):
    return request.param


def by_hand():
    colours = [np.array(COLUMNS["colour"]) == name for name in ("blue", "green", "red")]
    return np.column_stack([COLUMNS["small"], COLUMNS["large"], *colours, COLUMNS["member"]])


def test_every_way_to_fit_gives_the_model_of_the_arrays(make):
    frame, truth = make(COLUMNS), linlab.fit("blr", by_hand(), T, alpha=2)
    for arguments, options in [
        ([frame], {"label": "sick"}),
        ([linlab.load(frame)], {}),
        ([frame[FEATURES], frame["sick"]], {}),
        ([frame[FEATURES], frame[["sick"]]], {}),
        ([frame[FEATURES], COLUMNS["sick"]], {}),
        ([frame[FEATURES], T == 1], {}),
        ([frame[FEATURES], np.where(T, "a", "b")], {"positive": "a"}),
    ]:
        model = linlab.fit("blr", *arguments, alpha=2, **options)
        np.testing.assert_array_equal(model.weights, truth.weights)
        np.testing.assert_array_equal(model.weights_std, truth.weights_std)
        np.testing.assert_array_equal(model.log_odds(frame), truth.log_odds(by_hand()))
        assert model.status == "converged"


@pytest.mark.parametrize("method", METHODS)
def test_columns_match_by_name(make, method):
    model = linlab.fit("blr", pd.DataFrame(COLUMNS))
    shuffled = make({"extra": drawn("xy"), **{name: COLUMNS[name] for name in FEATURES[::-1]}})
    ask = getattr(model, method)
    np.testing.assert_array_equal(ask(shuffled), ask(by_hand()))
    np.testing.assert_allclose(ask(shuffled[7:8]), ask(by_hand())[7:8])
    assert len(ask(shuffled[:0])) == 0
    with pytest.raises(linlab.LinlabError, match="no column named large, which the model needs"):
        ask(shuffled[["small", "colour", "member"]])


def test_classify_names_the_classes(make):
    frame = make(COLUMNS)
    model = linlab.fit("lda", frame)
    assert model.classes == ("No", "Yes") and set(model.predict(frame)) == {0, 1}
    assert ((model.classify(frame) == "Yes") == model.predict(frame)).all()


def test_new_rows_with_gaps_and_surprises(make):
    model = linlab.fit("blr", make(COLUMNS))
    row = {"small": [None], "large": [900], "colour": ["red"], "member": [1]}
    with pytest.warns(UserWarning, match="small is unknown in every row"):
        assert model.log_odds(make(row)) == model.log_odds([[np.nan, 900, 0, 0, 1, 1]])
    with pytest.warns(UserWarning, match="colour never seen in training: pink"):
        model.predict(make(COLUMNS | {"colour": ["pink", *COLUMNS["colour"][1:]]}))
    with pytest.raises(linlab.LinlabError, match=r"row 0, column small: 'few' .* put None"):
        model.predict(make(row | {"small": ["few"]}))


def test_apart_every_column_of_numbers_gets_its_weight(make):
    columns = {"id": drawn(range(N)), "region_id": drawn([1, 2, 3]), "class": noise()}
    columns |= {"never": [False] * N, "empty": [np.nan] * N, "copy": T}
    frame = make(columns)
    with pytest.warns(UserWarning, match="Column copy all but gives the label away"):
        model = linlab.fit("blr", frame, T)
    X = np.column_stack(list(columns.values()))
    assert model.columns == list(columns)
    np.testing.assert_array_equal(model.weights, linlab.fit("blr", X, T).weights)
    with pytest.warns(UserWarning, match="empty is unknown"):
        np.testing.assert_array_equal(model.log_odds(frame), model.log_odds(X))
    assert linlab.fit("blr", frame, T, drop=["id", "copy"]).columns == list(columns)[1:-1]


def test_compare_leaves_out_row_numbers_however_the_frame_is_given(make):
    frame = make({"n": range(N), **COLUMNS})
    options = {"learners": ["lda", "perceptron"], "folds": 3}
    whole = linlab.compare(frame, label="sick", **options)
    apart = linlab.compare(frame[["n", *FEATURES]], frame["sick"], **options)
    arrays = linlab.compare(by_hand(), COLUMNS["sick"], **options)
    assert whole.table == apart.table == arrays.table
    expected = arrays.model.predict_proba(by_hand())
    for result in whole, apart:
        np.testing.assert_array_equal(result.model.predict_proba(frame[FEATURES[::-1]]), expected)


def test_a_saved_model_opens_in_python_and_on_the_command_line(make, command):
    model = linlab.fit("blr", make(COLUMNS))
    model.save("m.npz")
    new = pd.DataFrame(COLUMNS)[FEATURES[::-1]]
    assert (linlab.load_model("m.npz").log_odds(new) == model.log_odds(by_hand())).all()
    new.to_csv("new.csv", index=False)
    status, out, _ = command("predict", "m.npz", "new.csv")
    found = pl.read_csv(out.encode())
    assert status == 0 and found["class"].to_list() == model.classify(new).tolist()
    np.testing.assert_allclose(found["probability"], model.predict_proba(new)[:, 1], rtol=1e-5)


@pytest.mark.parametrize("labelled", [False, True])
def test_a_model_of_arrays_matches_by_position(command, labelled):
    X = by_hand()
    model = linlab.fit("lda", X, T)
    assert (model.log_odds(pd.DataFrame(X, columns=[*"fedcba"])) == model.log_odds(X)).all()
    model.save("m.npz")
    np.savetxt("new.csv", np.column_stack([X, T]) if labelled else X, delimiter=",")
    _, out, remarks = command("predict", "m.npz", "new.csv")
    assert pl.read_csv(out.encode())["class"].to_list() == model.predict(X).tolist()
    assert ("accuracy" in remarks) == labelled


def test_a_model_of_a_file_takes_a_frame(command):
    samples = Path(__file__).parents[1] / "pp3data" / "samples"
    assert command("fit", "blr", samples / "penguins.data", "-o", "m.npz")[0] == 0
    model, data = linlab.load_model("m.npz"), linlab.load(samples / "penguins.data")
    frame = pd.read_csv(samples / "penguins.data", names=data.encoding.fields, comment="/")
    assert (model.log_odds(frame[frame.columns[::-1]]) == model.log_odds(data.X)).all()


@pytest.mark.parametrize(
    ("t", "options", "message"),
    [
        (T[1:], {}, "X has 60 rows and t 59"),
        ("sick", {}, "use `label='sick'`"),
        (np.eye(N), {}, "one label for each row"),
        (T, {"label": "sick"}, "not both"),
        ([*"ab" * 12, *(f"kind{k}" for k in range(36))], {}, 'use `positive="b", negative="a"`'),
    ],
)
def test_refusals(t, options, message):
    with pytest.raises(linlab.LinlabError, match=message):
        linlab.fit("blr", pd.DataFrame(COLUMNS), t, **options)


@pytest.mark.slow
def test_neither_library_is_imported_unasked():
    program = (
        "import sys, linlab\n"
        "data = linlab.load('pp3data/samples/penguins.data')\n"
        "linlab.fit('lda', data).predict(data.X)\n"
        "linlab.compare(data.X, data.t, learners=['lda'], folds=2)\n"
        "assert not {'pandas', 'polars'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[1], check=True)
