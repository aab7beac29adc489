"""Awkward data under the defaults. Any RuntimeWarning fails a test (see pyproject.toml)."""

import tracemalloc

import numpy as np
import pytest
from scipy.stats import norm

import linlab
from problems import LEARNERS, blobs

FIXED_STEPS = {name for name in LEARNERS if name.startswith("eta-")}  # meant to fail somewhere
SOUND = [name for name in LEARNERS if name not in FIXED_STEPS]
each_learner = pytest.mark.parametrize("learner", SOUND)
# Boosted trees stop at the first columns that separate the training rows, and seek no margin.
all_but_boosting = pytest.mark.parametrize("learner", [k for k in SOUND if k != "boosting"])
BAYES = norm.cdf(-1.5)  # of `blobs`

DISTORTIONS = {
    "mixed scales": lambda X: X * [3, 1e6, 1e-8, 1] + [2000, 5e6, 0, 0],
    "large offset": lambda X: X * 1e-3 + 1e9,
    "constant": lambda X: np.column_stack([X, np.full((len(X), 3), [0, 0.1, 1e12])]),
    "duplicate": lambda X: np.column_stack([X, X[:, 0]]),
    "collinear": lambda X: np.column_stack([X, X[:, 0] - 0.3 * X[:, 1] + 1]),
    "unknown column": lambda X: np.column_stack([X, np.full(len(X), np.nan)]),
}


def error(learner, X, t, X_test, t_test):
    model = linlab.fit(learner, X, t)
    assert np.isfinite(model.decision_function(X_test)).all()
    assert np.isfinite(model.log_odds(X_test)).all()
    return np.mean(model.predict(X_test) != t_test)


@each_learner
@pytest.mark.parametrize("name", DISTORTIONS)
def test_distorted_columns_stay_near_the_bayes_error(learner, name):
    (X, t), (new, truth), distort = blobs(600), blobs(4000, seed=1), DISTORTIONS[name]
    assert error(learner, distort(X), t, distort(new), truth) < BAYES + 0.04


@pytest.mark.parametrize("learner", ["lda", "qda"])
@pytest.mark.parametrize("name", DISTORTIONS)
@pytest.mark.parametrize("n", [600, 20_000])
def test_distortions_do_not_move_a_gaussian_model(learner, name, n):
    (X, t), (new, _), distort = blobs(n), blobs(200, seed=1), DISTORTIONS[name]
    expected = linlab.fit(learner, X, t).decision_function(new)
    got = linlab.fit(learner, distort(X), t).decision_function(distort(new))
    assert got == pytest.approx(expected, abs=5e-3)


@all_but_boosting
def test_separable(learner):
    assert error(learner, *blobs(300, gap=14), *blobs(1000, seed=1, gap=14)) < 0.005


@each_learner
def test_a_column_that_separates_and_has_no_variance_within_classes(learner):
    (X, t), (new, truth) = blobs(300, gap=0), blobs(1000, seed=1, gap=0)
    X[:, 0], new[:, 0] = np.where(t, 0.3, 0.1), np.where(truth, 0.3, 0.1)
    assert error(learner, X, t, new, truth) < 0.01


@all_but_boosting
def test_fewer_rows_than_columns(learner):
    assert error(learner, *blobs(60, 150, gap=14), *blobs(500, 150, seed=1, gap=14)) < 0.05


@each_learner
def test_two_percent_positives_are_not_ignored(learner):
    (X, t), (new, truth) = (blobs(n, seed=n, gap=6, share=0.02) for n in (1500, 5000))
    assert error(learner, X, t, new, truth) < 0.006  # answering "negative" gives 0.02


@each_learner
def test_rows_sorted_by_class(learner):
    X, t = blobs(600)
    order = np.argsort(t)
    assert error(learner, X[order], t[order], *blobs(4000, seed=1)) < BAYES + 0.04


@each_learner
def test_a_category_seen_only_in_test_rows(learner):
    (X, t), (new, truth) = blobs(600), blobs(4000, seed=1)
    X, new = np.column_stack([X, np.zeros(600)]), np.column_stack([new, np.ones(4000)])
    assert error(learner, X, t, new, truth) < BAYES + 0.04


@pytest.mark.parametrize(
    ("learner", "copies"),
    [
        ("lda", 0.3),
        ("qda", 0.3),
        ("blr", 1.9),
        ("newton", 1.3),
        ("perceptron", 0.7),
        ("voted", 1.3),
    ],
)
def test_peak_memory_in_copies_of_x(learner, copies):
    X, t = blobs(20_000, 200, gap=8)
    linlab.fit(learner, X[:50], t[:50])  # imports
    tracemalloc.start()
    linlab.fit(learner, X, t)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < copies * X.nbytes
