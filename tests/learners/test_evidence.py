"""The evidence loop, against scikit-learn, dense algebra and numerical integration."""

import numpy as np
import pytest
from scipy.special import expit, logsumexp
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression

import linlab
from linlab.learners.linalg import factorise, gram_product
from linlab.learners.logistic.evidence import EXPECTED, FREE, by_evidence
from linlab.store.record import now
from problems import blobs, design


def covariance(F, w, alphas):
    y = expit(design(F) @ w)
    return np.linalg.inv(design(F).T * (y * (1 - y)) @ design(F) + np.diag([FREE, *alphas]))


@pytest.mark.parametrize("shape", [(400, 6), (40, 90)])
def test_the_fit_is_the_mode_under_an_alpha_that_re_estimates_itself(shape):
    F, t = blobs(*shape, gap=2, share=0.3)
    F -= F.mean(axis=0)
    fit = by_evidence(F, t, 1e-8)
    w, alpha = fit.weights, fit.alphas[0]
    peer = LogisticRegression(C=1 / alpha, solver="newton-cholesky", tol=1e-10).fit(F, t)
    assert w == pytest.approx([*peer.intercept_, *peer.coef_[0]], abs=5e-3)
    gamma = np.sum(1 - alpha * covariance(F, w, fit.alphas).diagonal()[1:])
    expected = EXPECTED / F.var(axis=0).sum()
    assert alpha == pytest.approx((gamma + 1) / (w[1:] @ w[1:] + expected), rel=0.02)


def test_the_evidence_is_the_integral_of_likelihood_times_prior():
    F, t = blobs(300, 1, gap=1)
    F -= F.mean()
    fit = by_evidence(F, t, 1e-8)
    w0, w1 = np.meshgrid(np.arange(-1, 1, 0.02), np.arange(-1, 3, 0.02))
    a = w0[..., None] + w1[..., None] * F[:, 0]
    prior = norm.logpdf(w0, 0, FREE**-0.5) + norm.logpdf(w1, 0, fit.alphas[0] ** -0.5)
    integral = logsumexp(prior + np.sum(t * a - np.logaddexp(0, a), axis=-1)) + 2 * np.log(0.02)
    assert fit.log_evidence() == pytest.approx(integral, abs=0.02)


def test_left_out_log_odds_are_those_of_refitting_without_each_row():
    F, t = blobs(80, 8, gap=2)
    fit = by_evidence(F, t, 1e-8)
    peer = LogisticRegression(C=1 / fit.alphas[0], solver="newton-cholesky")
    others = ~np.eye(80, dtype=bool)
    exact = np.array([peer.fit(F[k], t[k]).decision_function(F[~k])[0] for k in others])
    assert now(fit.left_out) * (1 - 2 * t) == pytest.approx(exact, abs=0.1)
    assert np.abs(design(F) @ fit.weights - exact).max() > 0.5


@pytest.mark.parametrize("alpha", [2, 50])
def test_it_finds_the_alpha_that_drew_the_weights(alpha):
    rng = np.random.default_rng(0)
    X, w = rng.standard_normal((4000, 40)), rng.normal(0, alpha**-0.5, 40)
    t = (rng.logistic(size=4000) < X @ w).astype(int)
    assert by_evidence(X, t, 0.01).alphas[0] == pytest.approx(40 / (w @ w), rel=0.25)


def test_the_errors_of_the_weights_are_the_posteriors_in_the_units_of_x():
    X, t = blobs(300, 3, gap=2)
    X = X * [1, 20, 0.1] + [5, 0, -3]
    model = linlab.fit("blr-auto", X, t, tolerance=1e-8)
    alphas = by_evidence((X - X.mean(axis=0)) / X.std(axis=0), t, 1e-8).alphas * X.var(axis=0)
    w = np.array([model.weights[0] + X.mean(axis=0) @ model.weights[1:], *model.weights[1:]])
    S = covariance(X - X.mean(axis=0), w, alphas)
    assert model.weights_std[1:] == pytest.approx(np.sqrt(S.diagonal()[1:]), rel=1e-4)


@pytest.mark.parametrize("shape", [(30, 8), (5, 8)])
def test_blocks_of_the_inverse(shape):
    B = np.random.default_rng(0).standard_normal(shape)
    inverse = np.linalg.inv(B.T @ B + 0.3 * np.eye(8))
    first, second = factorise(gram_product(B), 0.3).inverse_blocks(np.array([1, 4, 8]))
    assert first == pytest.approx(inverse[1:4, 1:4])
    assert second == pytest.approx(inverse[4:, 4:])
