"""Splitting, recording and evaluating, apart from Snakemake."""

import io
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import brier_score_loss, log_loss

import linlab
from linlab.data.dataset import Dataset, Encoding, Feature
from linlab.experiment import recorder
from linlab.experiment.evaluate import errors, mistakes
from linlab.experiment.roles import Roles
from linlab.experiment.split import split
from linlab.experiment.summarise import summary
from linlab.experiment.train import train
from linlab.learners.guard import guarded
from linlab.learners.logistic import blr
from linlab.plot.weights import bitmap_side
from linlab.store.tables import read_table, write_rows, write_table
from linlab.workflow.home import HOME
from problems import blobs


def dataset(X, t):
    return Dataset(
        X, t, Encoding(tuple(Feature(f"x{j}") for j in range(X.shape[1])), "", ("0", "1"))
    )


@given(st.integers(2, 400))
def test_holdout_keeps_a_third_apart(n):
    splits = split(Roles(np.arange(n) % 2), "d", 0, "holdout", [0.1, 1], {"repeats": 2})
    train, test = splits.run(1)
    assert len(train) == splits.sizes[1, 1] == 2 * n // 3
    assert sorted([*train, *test]) == list(range(n))


@given(st.integers(10, 200), st.integers(10, 200))
def test_folds_are_stratified_and_test_each_row_once(negatives, positives):
    t = np.repeat([0, 1], [negatives, positives])
    runs = list(map(split(Roles(t), "d", 0, "folds", [1], {}).run, range(10)))
    assert sorted(np.concatenate([test for _, test in runs])) == list(range(len(t)))
    assert all(sorted([*train, *test]) == list(range(len(t))) for train, test in runs)
    assert np.ptp([np.bincount(t[test]) for _, test in runs], axis=0).max() <= 1


def test_splits_depend_on_seed_and_name():
    t = np.arange(60) % 2
    orders = [
        split(Roles(t), *key, "holdout", [1], {}).train
        for key in [("a", 0), ("a", 0), ("a", 1), ("b", 0)]
    ]
    assert [np.array_equal(orders[0], other) for other in orders[1:]] == [True, False, False]


@pytest.mark.parametrize(
    "t, method",
    [
        (blobs(300)[1], "in order"),
        (np.repeat([0, 1], 5), "shuffled"),
        (np.repeat([1, 0, 1, 0], [20, 1, 20, 900]), "shuffled"),
    ],
)
def test_the_race_shuffles_only_a_file_ordered_by_class(t, method):
    splits = split(Roles(t), "d", 0, "leading", [1], {})
    assert splits.method == method
    assert np.array_equal(splits.train[0], np.arange(2 * len(t) // 3)) == (method == "in order")


def test_times_leave_out_evaluation_and_average_the_timed_runs(monkeypatch):
    clock, costs = [0.0], itertools.chain([50, 70], [1, 2, 6])  # warm-up, recording, then timed
    monkeypatch.setattr(recorder, "perf_counter", lambda: clock[0])

    class Slow(linlab.Model):
        def decision_function(self, X):
            clock[0] += 1000
            return X[:, 0]

    def learner(X, t, rng):
        cost = next(costs)
        for update in (1, 2):
            clock[0] += cost
            yield linlab.Step(update, Slow())

    data = dataset(*blobs(30))
    splits = split(Roles(data.t), "d", 0, "leading", [1], {})
    trained = train(learner, data, splits, dataset="d", seed=0, trace=True, timings=3)
    assert trained["seconds"].tolist() == [3, 6]
    assert [seconds for _, seconds in recorder.clocked(iter("ab"))] == [0, 0]


def test_rows_agree_with_refitting_and_scikit_learns_metrics():
    data = dataset(*blobs(103, gap=1.5))
    splits = split(Roles(data.t), "d", 0, "folds", [0.5, 1], {})
    trained = train(guarded(blr), data, splits, dataset="d", seed=0)
    missed = {}
    for row in errors(trained, data.t, splits):
        rows, test = splits.run(row["run"])
        rows, t = rows[: row["n_train"]], data.t[test]
        model = linlab.fit("blr", data.X[rows], data.t[rows])
        p, wrong = model.predict_proba(data.X[test])[:, 1], model.predict(data.X[test]) != t
        assert row["error"] == wrong.mean()
        assert (row["log_loss"], row["brier"]) == pytest.approx(
            (log_loss(t, p), brier_score_loss(t, p))
        )
        plug_in = 1 / (1 + np.exp(-model.decision_function(data.X[test])))
        assert row["plug_in_log_loss"] == pytest.approx(log_loss(t, plug_in))
        assert row["majority_error"] == np.mean(t != (data.t[rows].mean() >= 0.5))
        if row["fraction"] == 1:
            missed |= {name: str(row["run"]) for name in data.names(test[wrong])}
    assert {m["example"]: m["missed_in"] for m in mistakes(trained, data, splits)} == missed


def test_one_class_subsets_are_counted_not_dropped():
    data = dataset(*blobs(60, share=0.1))
    splits = split(Roles(data.t), "d", 0, "holdout", [0.1], {})
    rows = errors(train(guarded(blr), data, splits, dataset="d", seed=0), data.t, splits)
    [row] = summary([r | {"dataset": "d", "learner": "blr"} for r in rows])
    one_class = sum(np.ptp(data.t[rows[:4]]) == 0 for rows in splits.train)
    assert (row["runs"], row["one_class_only"], row["converged"]) == (30, one_class, 30 - one_class)
    assert one_class > 0


def test_only_pictures_are_drawn_as_pictures():
    digits = linlab.load(HOME / "pp3data" / "samples" / "digits.csv").X
    alike = blobs(300, 64, gap=30)[0]
    assert [bitmap_side(X - X.mean(axis=0)) for X in (digits, alike)] == [8, 0]


def test_text_cannot_become_a_formula():
    out = io.StringIO()
    write_rows(out, ["name"], [[cell] for cell in ("=1+1", "@x", "+a", "-b", " =c", "-1", "a=b")])
    assert out.getvalue().splitlines()[1:] == ["'=1+1", "'@x", "'+a", "'-b", "' =c", "-1", "a=b"]


@given(st.text("'=+-@ \t1a,\"é", min_size=1))
def test_names_survive_a_table(tmp_path_factory, name):
    path = tmp_path_factory.getbasetemp() / "names.csv"
    write_table(path, [{"dataset": name, "error": 0.25}])
    assert read_table(path) == [{"dataset": name, "error": 0.25}]
