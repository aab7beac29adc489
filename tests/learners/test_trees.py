"""Boosted trees score as LightGBM does, and need it only to grow."""

import subprocess
import sys

import lightgbm
import numpy as np
import pytest

import linlab
from invented import labelled, orders, shortfall
from linlab.learners.trees.growing import parse_trees

NO_LIGHTGBM = "import sys; sys.modules['lightgbm'] = None\n"
COMMAND = "from linlab.commands.cli import main; main()"


def python(code, *arguments, folder):
    return subprocess.run(
        [sys.executable, "-c", code, *arguments],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


@pytest.mark.parametrize("blank", [0, 0.2])
@pytest.mark.parametrize(
    ("leaves", "rounds", "least", "grown"),
    [(2, 20, 5, 2), (7, 300, 5, 7), (64, 15, 2, 64), (8, 5, 1000, 1)],
    ids=["stumps", "many trees", "64 leaves", "one leaf"],
)
def test_the_arrays_score_as_lightgbm_does(blank, leaves, rounds, least, grown):
    rng = np.random.default_rng(0)
    X = rng.random((1600, 4)).round(2)
    t = rng.random(1600) < 0.1 + 0.8 * X[:, 0] * (X[:, 1] > 0.3)
    X[rng.random(X.shape) < blank] = np.nan
    settings = {"objective": "binary", "num_threads": 1, "verbosity": -1}
    settings |= {"num_leaves": leaves, "min_data_in_leaf": least}
    booster = lightgbm.train(settings, lightgbm.Dataset(X[:1000], t[:1000]), rounds)
    grew = booster.dump_model()["tree_info"]
    assert max(tree["num_leaves"] for tree in grew) == grown

    X[-100:][rng.random((100, 4)) < 0.3] = np.nan  # even where training saw none
    root = grew[0]["tree_structure"]
    X[:50, root.get("split_feature", 0)] = root.get("threshold", 0)
    found = parse_trees(booster.model_to_string()).decision_function(X)
    assert found == pytest.approx(booster.predict(X, raw_score=True), abs=1e-12)


def test_trees_find_an_interaction():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 2000))
    frame = labelled(odds := 3 * np.sign(a * b), rng, a=a, b=b)
    model = linlab.fit("trees", frame[:1000])
    assert shortfall(model, frame[1000:], odds[1000:]) < 0.03


def test_trees_stop_early_on_noise():
    rng = np.random.default_rng(0)
    X, t = rng.normal(size=(1500, 5)), rng.random(1000) < 0.3
    model = linlab.fit("trees", X[:1000], t)
    assert model.status == "stopped early"
    assert np.abs(model.predict_proba(X[1000:])[:, 1] - 0.3).mean() < 0.06


def test_constant_columns_give_the_share_of_positives():
    model = linlab.fit("trees", np.ones((100, 2)), np.arange(100) % 5 == 0)
    assert model.predict_proba([[1, 1], [7, np.nan]])[:, 1] == pytest.approx([0.2, 0.2], abs=0.01)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("columns", lambda array: array + 1000),
        ("columns", lambda array: array.astype(float)),
        ("thresholds", lambda array: array * np.nan),
        ("unknown_left", lambda array: array[1:]),
        ("first", lambda array: array - 1),
        ("middle", lambda array: array + 70),
        ("leaves", lambda array: array + np.inf),
        ("leaves", lambda array: array[:, 1:]),
    ],
)
def test_damaged_trees_are_refused_in_one_line(command, name, damage):
    frame = orders(100)[["x", "label"]]
    frame.to_csv("rows.csv", index=False)
    linlab.fit("trees", frame).save("model.npz")
    with np.load("model.npz") as file:
        arrays = dict(file)
    (key,) = (key for key in arrays if key.endswith(f".{name}"))
    np.savez("model.npz", **arrays | {key: damage(arrays[key])})
    status, output, remarks = command("predict", "model.npz", "rows.csv")
    assert (status, output, remarks.count("\n")) == (2, "", 1)
    assert "trees are damaged" in remarks


@pytest.mark.slow
def test_a_saved_model_needs_neither_lightgbm_nor_trust(tmp_path):
    model, fresh = linlab.fit("trees", linlab.load(orders(300))), orders(20, seed=1)
    model.save(tmp_path / "model.npz")
    fresh.to_csv(tmp_path / "new.csv", index=False)
    done = python(NO_LIGHTGBM + COMMAND, "predict", "model.npz", "new.csv", folder=tmp_path)
    assert done.returncode == 0, done.stderr
    found = [float(line.split(",")[2]) for line in done.stdout.splitlines()[1:]]
    assert found == pytest.approx(model.predict_proba(fresh)[:, 1])


@pytest.mark.slow
def test_without_lightgbm_compare_says_what_to_install_and_goes_on(tmp_path):
    orders(200).to_csv(tmp_path / "rows.csv", index=False)
    done = python(NO_LIGHTGBM + COMMAND, "compare", "rows.csv", "-o", "answer", folder=tmp_path)
    assert done.returncode == 0, done.stderr
    said = " ".join(done.stdout.split())
    assert "trees is missing" in said and "pip install lightgbm" in said
    assert linlab.load_model(tmp_path / "answer/models/rows.npz").classes == ("0", "1")


@pytest.mark.slow
def test_a_later_import_of_lightgbm_is_whole(tmp_path):
    code = """
import sys, linlab
X, t = [[k] for k in range(100)], [0] * 50 + [1] * 50
linlab.fit("trees", X, t)
print("sklearn" in sys.modules)
import lightgbm, pandas
theirs = lightgbm.LGBMClassifier(verbosity=-1, n_jobs=1).fit(pandas.DataFrame(X, columns=["k"]), t)
ends = [[0], [99]]
print(theirs.predict(ends), theirs.feature_name_, linlab.fit("trees", X, t).predict(ends))
"""
    done = python(code, folder=tmp_path)
    assert done.stdout == "False\n[0 1] ['k'] [0 1]\n", done.stderr
