"""The results of an independent implementation on the course data, and a published table."""

import json

import numpy as np
import pytest

import linlab
from linlab.experiment import tables
from linlab.experiment.check import check
from problems import logistic_optimum, relative_error
from studies import study

each_dataset = pytest.mark.parametrize("name", ["A", "B", "usps"])
TENTHS = [k / 10 for k in range(1, 11)]


def run(shared, name, learner, method, fractions):
    path, trace = shared / "pp3data" / f"{name}.csv", method == "leading"
    outcome = study(
        linlab.load(path), [learner], method, fractions, name=name, file=path, trace=trace
    )
    *steps, _ = tables.steps(outcome)
    return [*steps, list(tables.runs(outcome))[-1]]


@pytest.fixture
def reference(shared):
    return json.loads((shared / "reference.json").read_text())


@each_dataset
def test_fixed_split(shared, reference, name):
    expected = reference["fixed_split"][name]
    [lda], newton, gradient = (
        run(shared, name, k, "leading", [1]) for k in ("lda", "newton", "gradient")
    )
    assert (lda["n_train"], lda["n_test"]) == (expected["n_train"], expected["n_test"])
    assert lda["mistakes"] == expected["lda_test_mistakes"]
    assert [row["mistakes"] for row in newton] == expected["newton"]["test_mistakes"]
    assert gradient[-1]["mistakes"] == expected["gradient"]["test_mistakes"]
    for learner, row in (("newton", newton[-1]), ("gradient", gradient[-1])):
        assert row["iteration"] == expected[learner]["updates"]
        assert row["objective"] == pytest.approx(expected[learner]["objective"], abs=1e-5)
    endings = {"A": "hit the cap, oscillating", "B": "converged", "usps": "stopped short"}
    assert gradient[-1]["ending"] == endings[name]


@each_dataset
def test_blr_and_line_search_reach_the_optimum(shared, reference, name):
    expected, data = reference["fixed_split"][name], linlab.load(shared / "pp3data" / f"{name}.csv")
    X, t = data.X[: expected["n_train"]], data.t[: expected["n_train"]]
    assert (
        relative_error(linlab.fit("blr", X, t, scale="none").weights, logistic_optimum(X, t)) < 1e-4
    )
    [blr] = run(shared, name, "blr", "leading", [1])
    assert blr["mistakes"] == expected["newton"]["test_mistakes"][-1]
    assert blr["iteration"] == expected["newton"]["updates"]
    searched = run(shared, name, "linesearch", "leading", [1])[-1]
    assert searched["objective"] == pytest.approx(expected["newton"]["objective"], rel=1e-3)


@each_dataset
@pytest.mark.parametrize("learner", ["lda", "blr"])
def test_learning_curves(shared, reference, name, learner):
    expected, rows = (
        reference["learning_curves"][name][learner],
        run(shared, name, learner, "holdout", TENTHS),
    )
    means = np.reshape([row["error"] for row in rows], (30, 10)).mean(axis=0)
    assert np.all(np.abs(means - expected["mean"]) < 4 * np.array(expected["std"]) / np.sqrt(30))
    assert {row["status"] for row in rows} == {"converged"}


def test_shrinkage_removes_the_peak_on_usps(shared):
    rows = run(shared, "usps", "lda-shrunk", "holdout", [0.1, 0.2, 0.3])
    means = np.reshape([row["error"] for row in rows], (30, 3)).mean(axis=0)
    assert 0.1 > means[0] > means[1] > means[2]


def test_irls_weights(shared):
    rows = check(shared / "pp3data" / "irlstest.csv", shared / "pp3data" / "irlsw.csv")
    assert len(rows) == 11
    assert max(row["difference"] for row in rows) < 1e-4


def test_published_heart_disease_table(shared):
    """Hastie, Tibshirani and Friedman, The Elements of Statistical Learning, Table 4.2."""
    data = linlab.load(shared / "datasets" / "tables" / "SAheart.csv", drop=["adiposity", "typea"])
    assert data.encoding.columns == [
        "sbp",
        "tobacco",
        "ldl",
        "famhist=Present",
        "obesity",
        "alcohol",
        "age",
    ]
    model = linlab.fit("blr", data.X, data.t, alpha=1e-9)
    coefficients = [-4.130, 0.006, 0.080, 0.185, 0.939, -0.035, 0.001, 0.043]
    standard_errors = [0.964, 0.006, 0.026, 0.057, 0.225, 0.029, 0.004, 0.010]
    assert model.weights == pytest.approx(coefficients, abs=5e-4)
    assert model.weights_std == pytest.approx(standard_errors, abs=5e-4)
