"""Distances, the σ sweep and information gain."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import zscore
from sklearn.datasets import make_moons
from sklearn.metrics import mutual_info_score

from linlab.learners.base import Linear, Status, Step, last
from linlab.learners.gaussian import lda
from linlab.learners.infogain import gains, infogain
from linlab.learners.kernel import SIGMAS, kernel
from linlab.learners.linalg import distances_to, similarities
from linlab.learners.logistic import blr
from linlab.learners.perceptron import perceptron


def fit(learner, X, t, **options):
    return last(learner(X, t, np.random.default_rng(0), **options))


@pytest.mark.parametrize("offset", [0, 1e9])
def test_distances_are_accurate(offset):
    A, B = np.split(np.random.default_rng(0).random((50, 6)) + offset, [30])
    np.testing.assert_allclose(distances_to(B)(A), cdist(A, B, "sqeuclidean"), atol=1e-13)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_similarities_vanish_exactly(dtype):
    K = similarities(np.array([-1e-7, 0, 0.09, 4, 41.4, np.inf], dtype), 0.3)
    np.testing.assert_allclose(K, [1, 1, np.exp(-1), 0, 0, 0], rtol=1e-6, atol=0)


def test_the_sweep_is_the_homeworks_design():
    X, t = make_moons(200, noise=0.2, random_state=0)
    X = X * [1000, 0.001] + [2000, 5]
    seen = []

    def base(K, t, rng):
        seen.append((K, t))
        always_positive = Linear(np.eye(K.shape[1] + 1)[0])
        yield Step(7, always_positive, {"status": Status.CAP, "own": len(seen)})

    step = fit(kernel, X, t, base=base)
    Z = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    exemplars = step.model.model.rows
    D = cdist(Z, Z[exemplars], "sqeuclidean")
    features = step.model.model.model.transform(np.exp(-D / 100))
    train = cdist(seen[5][0], features).argmin(axis=1)  # recognised by their features at σ = 10
    tune = np.setdiff1d(range(200), train)
    assert (len(set(exemplars)), len(tune), step.notes["exemplars"]) == (20, 20, 20)
    assert set(exemplars) <= set(train)
    for sigma, (K, labels) in zip(SIGMAS, seen, strict=True):
        np.testing.assert_allclose(K, zscore(np.exp(-D[train] / sigma**2)), atol=1e-9)
        assert (labels == t[train]).all()
    assert step.notes["sigmas"].tolist() == [0.03, 0.1, 0.3, 1, 3, 10]
    assert step.notes["sigma_accuracy"].tolist() == [t[tune].mean()] * 6
    assert (step.notes["sigma"], step.notes["own"]) == (10, 6)  # all tie
    assert (step.iteration, step.status) == (7, Status.CAP)
    assert "capped" not in step.notes


@pytest.mark.parametrize("learner", [kernel, infogain])
def test_the_best_sigma_wins_and_the_cap_is_reported(learner):
    notes = fit(
        learner, *make_moons(500, noise=0.2, random_state=0), max_exemplars=30, max_rows=400
    ).notes
    accuracy = dict(zip(notes["sigmas"], notes["sigma_accuracy"], strict=True))
    assert accuracy[notes["sigma"]] == max(accuracy.values()) > min(accuracy.values())
    assert (notes["exemplars"], notes["capped"]) == (30, "30 exemplars, not 50; 400 rows, not 500")


def test_a_tie_is_not_won_by_ignoring_a_class_that_kernel_tune_lacks():
    t = (np.arange(100) < 3).astype(int)
    X = np.random.default_rng(0).normal(8 * t[:, None], size=(100, 2))
    step = fit(kernel, X, t, base=blr)
    assert step.notes["sigma_accuracy"][-1] == 1
    assert (step.model.predict(X) == t).all()


@pytest.mark.parametrize("base", [perceptron, blr, lda])
@pytest.mark.parametrize("d", [3, 10, 200])
def test_vanishing_columns_are_harmless(base, d):
    rng = np.random.default_rng(0)
    X, t = rng.random((100, d)), rng.integers(2, size=100)
    model = fit(kernel, X, t, base=base, sigmas=[0.03]).model
    assert np.isfinite(model.decision_function(np.vstack([X, X + 1e-3, X * 1e9]))).all()


def test_gain_is_the_best_mutual_information_of_a_threshold():
    rng = np.random.default_rng(0)
    t = rng.integers(2, size=60)
    X = np.column_stack([rng.normal(t), rng.integers(3, size=60), t, np.ones(60)])
    expected = [max(mutual_info_score(t, x <= cut) for cut in x) / np.log(2) for x in X.T]
    np.testing.assert_allclose(gains(X, t), expected, atol=1e-12)


def test_gain_finds_two_moons_among_forty_noise_columns():
    X, t = make_moons(1500, noise=0.1, random_state=0)
    X = np.column_stack([X, np.random.default_rng(0).integers(2, size=(1500, 40))])
    plain, weighted = (
        np.mean(fit(learner, X[:1000], t[:1000]).model.predict(X[1000:]) != t[1000:])
        for learner in (kernel, infogain)
    )
    assert weighted < 0.05 < 0.12 < plain
