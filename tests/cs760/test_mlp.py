import numpy as np
from sklearn.metrics import log_loss

from linlab.learners.base import Status, last
from linlab.learners.mlp import backpropagate, mlp, network
from linlab.store.record import now


def test_backpropagation_matches_finite_differences():
    rng = np.random.default_rng(0)
    X, t, theta = rng.normal(size=(20, 3)), rng.integers(2, size=20), rng.normal(size=21)

    def loss(theta):
        return log_loss(t, network(theta, 4).predict_proba(X))

    expected = [(loss(theta + h) - loss(theta - h)) / 2e-6 for h in 1e-6 * np.eye(21)]
    np.testing.assert_allclose(backpropagate(network(theta, 4), X, t), expected, atol=1e-7)


def test_it_learns_exclusive_or_and_keeps_the_best_epoch():
    X = np.random.default_rng(0).uniform(-1, 1, (1500, 2))
    t = (X[:, 0] * X[:, 1] > 0).astype(int)
    step = last(mlp(X[:500], t[:500], np.random.default_rng(0)))
    assert np.mean(step.model.predict(X[500:]) != t[500:]) < 0.05
    assert step.status == Status.STOPPED_EARLY
    train, tune = now(step.notes["train_error"]), step.notes["tune_error"]
    chosen = step.notes["epoch"] - 1
    assert len(train) == len(tune) == step.iteration
    assert tune[chosen] == tune.min()
    wrong = np.sum(step.model.predict(X[:500]) != t[:500])
    assert wrong == round(400 * train[chosen] + 100 * tune[chosen])
