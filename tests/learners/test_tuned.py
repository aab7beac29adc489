"""The wrapper that picks a learner's options from a grid."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import linlab
from linlab.config.definitions import define
from linlab.config.layers import over_defaults
from linlab.learners.base import last
from linlab.learners.tuned import MERITS, tuned
from problems import blobs


@pytest.mark.parametrize("by", ["auc", "error"])
def test_the_best_combination_is_refitted_on_all_the_rows(by):
    X, _ = blobs(300, 2, gap=0)
    t = np.sin(3 * X).prod(axis=1) > 0
    model = linlab.fit("tuned", X, t, grid={"sigma": [1e-3, 0.7, 30], "C": [10, 1e-4]}, by=by)
    expected = linlab.fit("svm", X, t, sigma=0.7, C=10)
    assert model.decision_function(X) == pytest.approx(expected.decision_function(X), abs=0.01)


def test_every_candidate_has_the_same_stratified_folds():
    seen = []

    def spy(X, t, rng, *, sign):
        seen.append((frozenset(X[:, 1]), t.sum()))
        yield linlab.Step(1, linlab.Linear(np.array([0.0, sign, 0])))

    X, t = blobs(100, 2, share=0.2)
    step = last(tuned(X, t, np.random.default_rng(0), base=spy, grid={"sign": [1, -1]}, folds=4))
    assert seen[:4] == seen[4:8]
    assert [(len(rows), ones) for rows, ones in seen] == [(75, 15)] * 8 + [(100, 20)]
    assert not frozenset.intersection(*(rows for rows, _ in seen))
    assert step.notes["chosen"] == "sign = 1"
    assert step.notes["grid_merit"].sum() == pytest.approx(1)


def test_concordance_is_the_auc_with_ties():
    X, t = blobs(200, 1, gap=1)
    found = MERITS["auc"](linlab.Linear(np.array([0.0, 1])), X.round(), t)
    assert found == pytest.approx(roc_auc_score(t, X.round()[:, 0]))


def test_the_default_entry_takes_another_base_and_converts_its_values():
    entry = {"base": "blr", "grid": {"alpha": ["1e-2", "1"]}}
    found = define("tuned", over_defaults({"learners": {"tuned": entry}}), "")
    assert found["options"]["grid"] == {"alpha": (0.01, 1.0)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grid": {"c": [1]}}, r"tuned\.grid\.c: unknown key"),
        ({"grid": {"C": [1, -1]}}, r"tuned\.grid\.C: expected a number above 0"),
        ({"grid": {"C": []}}, r"tuned\.grid\.C: expected a list that is not empty"),
        ({"grid": {}}, r"tuned\.grid: expected options"),
        ({"grid": [1, 2]}, r"tuned\.grid: expected keys with values"),
        ({"base": "blr"}, r"tuned\.grid\.C: unknown key"),
        ({"base": "kernel", "grid": {"base": ["blr"]}}, r"tuned\.grid\.base: "),
        ({"folds": 1}, "2 or more"),
    ],
)
def test_a_mistake_is_found_before_any_training(options, message):
    with pytest.raises(linlab.LinlabError, match=message):
        define("tuned", over_defaults(), "", options)
