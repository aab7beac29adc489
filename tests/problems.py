"""Small seeded problems, and the default learners, for tests to share."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from linlab.config.layers import DEFAULTS, read_yaml

LEARNERS = list(read_yaml(DEFAULTS)["learners"])
# The modules of the types in `forest` and `boosting` for which skops does not vouch.
TREES = ["sklearn.tree._tree", "sklearn.ensemble._hist_gradient_boosting.predictor"]


def blobs(n=200, d=4, seed=0, gap=3.0, share=0.5):
    """Two unit Gaussians whose means are `gap` apart."""
    rng = np.random.default_rng(seed)
    t = (rng.permutation(n) < share * n).astype(int)
    return rng.standard_normal((n, d)) + np.outer(t - 0.5, np.full(d, gap / np.sqrt(d))), t


def design(X):
    return np.column_stack([np.ones(len(X)), X])


def logistic_optimum(X, t, alpha=0.1):
    """scikit-learn's answer, with the intercept penalised like any other weight."""
    peer = LogisticRegression(
        C=1 / alpha, fit_intercept=False, solver="newton-cholesky", tol=1e-12, max_iter=500
    )
    return peer.fit(design(X), t).coef_[0]


def objective(X, t, w, alpha=0.1):
    a = design(X) @ w
    return np.sum(np.logaddexp(0, a) - t * a) + alpha * w @ w / 2


def relative_error(ours, truth):
    return np.linalg.norm(ours - truth) / np.linalg.norm(truth)


def clusters(n, seed=0, shares=(0.4, 0.3, 0.2, 0.1), gap=1.5):
    """Rows of unit Gaussians, each class along its own axis; the classes; their probabilities."""
    rng = np.random.default_rng(seed)
    t = rng.choice(len(shares), n, p=shares)
    X = rng.standard_normal((n, len(shares))) + gap * np.eye(len(shares))[t]
    odds = np.exp(gap * X) * shares
    return X, t, odds / odds.sum(axis=1, keepdims=True)
