import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import multivariate_normal, norm
from sklearn.covariance import ledoit_wolf
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import linlab
from linlab.data import gaussians
from linlab.learners.gaussian import MANY
from problems import blobs


def deviations(X, t):
    means = np.array([X[t == k].mean(axis=0) for k in (0, 1)])
    return means, X - means[t]


def log_odds(X, t, means, covariances):
    densities = [
        multivariate_normal(m, c).logpdf(X) for m, c in zip(means, covariances, strict=True)
    ]
    return densities[1] - densities[0] + np.log(t.mean() / (1 - t.mean()))


def test_lda_matches_scikit_learn():
    X, t = blobs(150, 6, share=0.3)
    model, peer = linlab.fit("lda", X, t), LinearDiscriminantAnalysis(solver="lsqr").fit(X, t)
    assert model.weights == pytest.approx(np.r_[peer.intercept_, peer.coef_[0]], rel=1e-10)
    assert model.predict_proba(X) == pytest.approx(peer.predict_proba(X))


def test_qda_is_the_ratio_of_two_fitted_densities():
    X, t = blobs(150, 4, share=0.3)
    X[t == 1] *= [1, 2, 3, 0.5]
    covariances = [np.cov(X[t == k].T, bias=True) for k in (0, 1)]
    expected = log_odds(X, t, deviations(X, t)[0], covariances)
    assert linlab.fit("qda", X, t).decision_function(X) == pytest.approx(expected)


@pytest.mark.parametrize("shape", [(120, 8), (30, 50)])
@pytest.mark.parametrize("learner", ["lda-shrunk", "qda-shrunk"])
def test_shrinkage_is_ledoit_and_wolfs(learner, shape):
    X, t = blobs(*shape)
    X = (X + X[:, :1]) * np.arange(1, shape[1] + 1)
    means, Z = deviations(X, t)
    scale = Z.std(axis=0)
    parts = [Z, Z] if learner == "lda-shrunk" else [Z[t == 0], Z[t == 1]]
    shrunk = [
        ledoit_wolf(z / scale, assume_centered=True)[0] * np.outer(scale, scale) for z in parts
    ]
    expected = log_odds(X, t, means, shrunk)
    assert linlab.fit(learner, X, t).decision_function(X) == pytest.approx(expected)


def test_a_singular_covariance_gets_the_ridge():
    X, t = blobs(20, 40)
    means, Z = deviations(X, t)
    X, means, Z = (part / Z.std(axis=0) for part in (X, means, Z))
    expected = np.linalg.solve(Z.T @ Z / 20 + 1e-9 * np.eye(40), means[1] - means[0])
    assert linlab.fit("lda", X, t).weights[1:] == pytest.approx(expected, rel=1e-3)


@settings(max_examples=40)
@given(
    st.sampled_from(["lda", "qda", "lda-shrunk", "qda-shrunk"]),
    st.lists(st.integers(-12, 12), min_size=5, max_size=5),
    st.booleans(),
)
def test_rescaling_columns_changes_no_prediction(learner, exponents, singular):
    (X, t), (new, _) = blobs(80, 5, gap=1.5), blobs(200, 5, seed=1, gap=1.5)
    if singular:
        X[:, 4], new[:, 4] = X[:, 0], new[:, 0]
    units = 10.0 ** np.array(exponents)
    expected = linlab.fit(learner, X, t).predict(new)
    assert np.array_equal(linlab.fit(learner, X * units, t).predict(new * units), expected)


def test_bayes_error_of_a_shared_covariance_has_a_closed_form():
    means, roots = gaussians.parameters("gaussian-shared")
    distance = np.linalg.norm(np.linalg.solve(roots[0], means[1] - means[0]))
    assert gaussians.bayes_error(means, roots) == pytest.approx(norm.cdf(-distance / 2), abs=1e-3)


def test_the_true_densities_attain_the_bayes_error_of_distinct_covariances(monkeypatch):
    monkeypatch.setattr(gaussians, "ROWS", 200_000)
    data = gaussians.generate("gaussian-distinct", 0)
    means, roots = gaussians.parameters("gaussian-distinct")
    best = log_odds(data.X, data.t, means, [root @ root.T for root in roots]) > 0
    assert np.mean(best != data.t) == pytest.approx(data.bayes_error, abs=3e-3)


@pytest.mark.parametrize("learner", ["lda", "qda"])
def test_many_rows_are_summed_up_in_blocks_to_the_same_densities(learner):
    X, t = blobs(3 * MANY, 4, share=0.3)
    X[t == 1] *= [1, 2, 3, 0.5]
    X, t = (part[np.argsort(X[:, 0])] for part in (X, t))  # so the first block is not typical
    means, Z = deviations(X, t)
    parts = [Z, Z] if learner == "lda" else [Z[t == 0], Z[t == 1]]
    expected = log_odds(X, t, means, [z.T @ z / len(z) for z in parts])
    assert linlab.fit(learner, X, t).decision_function(X) == pytest.approx(expected)


def test_qda_on_more_columns_than_one_panel(monkeypatch):
    monkeypatch.setattr("linlab.learners.linalg.PANEL", 32)
    X, t = blobs(900, 150)
    covariances = [np.cov(X[t == k].T, bias=True) for k in (0, 1)]
    expected = log_odds(X, t, deviations(X, t)[0], covariances)
    assert linlab.fit("qda", X, t).decision_function(X) == pytest.approx(expected)
