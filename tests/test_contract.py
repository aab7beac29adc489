"""What holds for every learner in the default configuration."""

import dataclasses

import numpy as np
import pytest

import linlab
from linlab.config.definitions import define
from linlab.config.layers import DEFAULTS, read_yaml
from linlab.data.dataset import Dataset, Encoding, Feature
from linlab.experiment.splitting import Structure, split
from linlab.experiment.training import train
from linlab.learners.assembly import assemble
from linlab.store.archive import restore, save
from problems import LEARNERS, TREES, blobs

pytestmark = pytest.mark.parametrize("learner", LEARNERS)


@pytest.fixture
def problem():
    X, t = blobs(120, 3)
    X[::7, 1] = np.nan
    return X, t


def test_seeded_and_leaves_inputs_alone(learner, problem):
    X, t = problem
    X_before, t_before = X.copy(), t.copy()
    first, second = (linlab.fit(learner, X, t, seed=3).decision_function(X) for _ in range(2))
    assert np.array_equal(first, second)
    assert np.array_equal(X, X_before, equal_nan=True)
    assert np.array_equal(t, t_before)


def test_shapes_and_agreement_of_the_three_predictions(learner, problem):
    X, t = problem
    model = linlab.fit(learner, X, t)
    assert np.array_equal(model.predict(X), model.decision_function(X) >= 0)
    assert np.mean(model.predict(X) == t) > 0.8
    assert model.predict(X[:0]).shape == (0,)
    if model.probabilistic:
        assert model.predict_proba(X).sum(axis=1) == pytest.approx(1)
        assert np.array_equal(model.predict_proba(X).argmax(axis=1), model.predict(X))
    if hasattr(model, "weights"):
        known = X[1:7]
        linear = model.weights[0] + known @ model.weights[1:]
        assert model.decision_function(known) == pytest.approx(linear, rel=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_shifting_or_rescaling_a_column_changes_no_prediction(learner, seed):
    (X, t), (new, _) = blobs(120, 3, seed, gap=2), blobs(300, 3, seed=9, gap=2)
    X[::7, 1] = new[::5, 1] = np.nan
    factor, shift = np.array([0.4, 1e-3, 30]), np.array([37, 1, -50])
    # A diverging fit is chaotic, and in time magnifies any rounding: only its start is compared.
    options = {"updates": 10} if linlab.fit(learner, X, t).status == "diverged" else {}
    expected = linlab.fit(learner, X, t, **options).predict(new)
    model = linlab.fit(learner, X * factor + shift, t, **options)
    assert np.array_equal(model.predict(new * factor + shift), expected)


def test_saved_and_loaded(learner, problem, tmp_path):
    X, t = problem
    model = linlab.fit(learner, X, t)
    save(tmp_path / "model.npz", model)
    loaded = restore(tmp_path / "model.npz", linlab.Model, trust=TREES)
    assert np.array_equal(loaded.decision_function(X), model.decision_function(X))
    assert loaded.log_odds(X) == pytest.approx(model.log_odds(X), rel=1e-12)
    with np.load(tmp_path / "model.npz") as bare:
        assert all(bare[key].dtype != object for key in bare)


def test_held_out_rows_do_not_reach_the_model(learner, problem):
    """All but a few test rows are altered; the verdicts on those few, and every note, must stay."""
    X, t = problem
    data = Dataset(X, t, Encoding(tuple(map(Feature, "abc")), "class", ("0", "1")))
    splits = split(Structure(t), "blobs", 0, "holdout", [1], {"repeats": 1})
    altered, rows = dataclasses.replace(data, values=X.copy(), t=t.copy()), splits.test[0, 16:]
    altered.values[rows], altered.t[rows] = 1e3, 1 - t[rows]
    function = assemble(define(learner, read_yaml(DEFAULTS), ""))
    before, after = (train(function, d, splits, dataset="blobs", seed=0) for d in (data, altered))
    assert before.keys() == after.keys()
    for name in before.keys() - {"seconds"}:
        width = {"decisions": 2, "log_odds": 16, "plug_in": 16, "scores": 16}.get(name)
        np.testing.assert_array_equal(before[name][..., :width], after[name][..., :width], name)


@pytest.mark.parametrize("label", [0, 1])
def test_one_class_predicts_that_class(learner, problem, label):
    X, _ = problem
    assert set(linlab.fit(learner, X[:5], np.full(5, label)).predict(X)) == {label}


@pytest.mark.parametrize("X", [[[0.0], [1.0]], [[2.0], [2.0]], [[np.nan, 1], [np.nan, 2]]])
def test_two_rows_are_enough(learner, X):
    assert np.isfinite(linlab.fit(learner, X, [0, 1]).decision_function(X)).all()
