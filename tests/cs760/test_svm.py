import numpy as np
import pytest
from sklearn.datasets import make_classification, make_moons
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from linlab.learners.base import Status, last
from linlab.learners.svm import solvers, svm

MOONS = make_moons(500, noise=0.3, random_state=0)
PROBLEMS = {
    "moons": MOONS,
    "unbalanced": make_classification(400, 12, weights=[0.9], flip_y=0.05, random_state=0),
    "wide": make_classification(40, 100, random_state=0),
    "a few rows to a column": make_classification(90, 30, flip_y=0.1, random_state=0),
    "duplicates": (MOONS[0].round(), MOONS[1]),
}


def fit(X, t, **options):
    return last(svm(X, t, np.random.default_rng(0), **options))


@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize("kernel", ["gaussian", "linear"])
@pytest.mark.parametrize("C", [0.1, 1, 30])
def test_the_optimum_is_scikit_learns(problem, kernel, C):
    X, t = PROBLEMS[problem]
    name = "rbf" if kernel == "gaussian" else kernel
    oracle = SVC(C=C, kernel=name, gamma="auto", tol=1e-6).fit(scale(X), t)
    beta = oracle.dual_coef_[0]
    objective = (
        abs(beta).sum() - beta @ pairwise_kernels(oracle.support_vectors_, metric=name) @ beta / 2
    )
    step = fit(X, t, kernel=kernel, C=C)
    assert step.status == Status.CONVERGED
    assert step.notes["dual_objective"] == pytest.approx(objective, rel=1e-5)
    scores = step.model.decision_function(X)
    np.testing.assert_allclose(scores, oracle.decision_function(scale(X)), atol=0.02)


def test_a_narrow_kernel_keeps_its_accuracy():
    X, t = MOONS
    oracle = SVC(gamma=1e4, tol=1e-8).fit(scale(X), t)
    scores = fit(X, t, sigma=0.01, tolerance=1e-7).model.decision_function(X)
    np.testing.assert_allclose(scores, oracle.decision_function(scale(X)), atol=1e-6)


def test_linear_weights_are_in_the_units_of_x():
    X = np.array([[1000.0], [1002], [1006], [1010]])
    weights = fit(X, np.array([0, 0, 1, 1]), kernel="linear", C=100).model.weights
    np.testing.assert_allclose(weights, [-502, 0.5], rtol=1e-3)


TALL = {
    "noisy": PROBLEMS["unbalanced"],
    "separable": (MOONS[0], (MOONS[0][:, 0] > 0).astype(int)),
    "constant": (0 * MOONS[0], np.arange(500) % 3 // 2),
    "one positive": (MOONS[0], (np.arange(500) == 0).astype(int)),
    "collinear": (MOONS[0][:, [0, 0, 1]], MOONS[1]),
}


@pytest.mark.parametrize("problem", TALL)
@pytest.mark.parametrize("C", [1e-6, 1, 1e6])
@pytest.mark.parametrize("tolerance", [1e-3, 1e-14])
def test_on_many_rows_the_linear_machines_primal_meets_its_dual(problem, C, tolerance):
    X, t = TALL[problem]
    step = fit(X, t, kernel="linear", C=C, tolerance=tolerance)
    w, margins = step.model.model.weights[1:], (2 * t - 1) * step.model.decision_function(X)
    primal = w @ w / 2 + C * np.maximum(1 - margins, 0).sum()
    assert primal == pytest.approx(step.notes["dual_objective"], rel=2e-6)
    assert step.status == Status.CONVERGED and step.iteration < 60


def test_a_full_cache_changes_nothing(monkeypatch):
    roomy = fit(*MOONS, tolerance=1e-8).model.decision_function(MOONS[0])
    monkeypatch.setattr(solvers, "CACHE_BYTES", 0)
    tight = fit(*MOONS, tolerance=1e-8).model.decision_function(MOONS[0])
    np.testing.assert_allclose(tight, roomy, atol=1e-6)


@pytest.mark.parametrize("kernel", ["gaussian", "linear"])
def test_caps_are_reported(kernel):
    step = fit(*MOONS, kernel=kernel, max_rows=300, max_iterations=1)
    assert (step.iteration, step.status) == (1, Status.CAP)
    assert step.notes["capped"] == "300 rows, not 500"
