"""Learners on more than two classes, against scikit-learn, SciPy and known probabilities."""

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import log_loss

import linlab
from problems import clusters


@pytest.mark.parametrize("n", [300, 9000])  # of many rows, only the scatter is kept
def test_lda_is_scikit_learns(n):
    X, t, _ = clusters(n)
    X = X @ np.triu(np.ones((4, 4))) + 50
    expected = LinearDiscriminantAnalysis(solver="lsqr").fit(X, t).predict_proba(X)
    assert linlab.fit("lda", X, t).predict_proba(X) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("n", [300, 9000])
def test_qda_is_bayes_rule_for_each_classs_own_gaussian(n):
    X, t, _ = clusters(n)
    X = X * (1 + t[:, None])
    joint = [
        len(own) * multivariate_normal(own.mean(axis=0), np.cov(own.T, bias=True)).pdf(X)
        for own in (X[t == k] for k in range(4))
    ]
    expected = np.transpose(joint / np.sum(joint, axis=0))
    assert linlab.fit("qda", X, t).predict_proba(X) == pytest.approx(expected, abs=1e-7)


def test_one_against_the_rest_divides_a_power_of_the_two_class_probabilities_by_their_sum():
    X, t, _ = clusters(300)
    each = np.array([linlab.fit("blr", X, t == k).predict_proba(X)[:, 1] for k in range(4)])
    p = linlab.fit("blr", X, t).predict_proba(X)
    powered = each ** (np.log(p[0, 0] / p[0, 1]) / np.log(each[0, 0] / each[1, 0]))
    assert p == pytest.approx(np.transpose(powered / powered.sum(axis=0)), abs=1e-9)


@pytest.mark.parametrize(
    ("name", "excess", "gap"),
    [
        ("additive", 0.05, 0.02),
        ("gp", 0.05, 0.02),
        ("trees", 0.07, 0.02),
        ("blr-auto", 0.05, 0.03),
        ("svm", 0.12, 0.02),
    ],
)
def test_probabilities_sum_to_one_and_are_calibrated_on_fresh_rows(name, excess, gap):
    (X, t, _), (new, truth, best) = clusters(800), clusters(8000, seed=1)
    p = linlab.fit(name, X, t).predict_proba(new)
    assert p.shape == (8000, 4) and p.sum(axis=1) == pytest.approx(1)
    assert log_loss(truth, p) < log_loss(truth, best) + excess

    def miscalibration(p):
        surplus = (p - np.eye(4)[truth]).ravel()
        return np.abs(np.bincount((10 * p).astype(int).ravel(), surplus)).sum() / p.size

    assert miscalibration(p) < gap < miscalibration(softmax(2 * np.log(best), axis=1))
