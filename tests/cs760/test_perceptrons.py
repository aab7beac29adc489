"""The perceptron, early stopping, and the voted and boosted perceptrons."""

from functools import partial

import numpy as np
import pytest
from sklearn.datasets import make_circles, make_classification
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from linlab.learners.base import Linear, Model, Status, Step, last
from linlab.learners.boosted import boosted
from linlab.learners.perceptron import perceptron
from linlab.learners.selection import stop_early
from linlab.learners.voted import voted
from linlab.resampling import hold_out
from linlab.store.record import now


def fit(learner, X, t, **options):
    return last(learner(X, t, np.random.default_rng(0), **options))


def noisy(n=150):
    X, t = make_classification(n, 4, n_redundant=0, flip_y=0.15, random_state=1)
    return X * [1, 10, 100, 0.1] + 7, t


def with_bias(X):
    return np.column_stack([np.ones(len(X)), (X - X.mean(axis=0)) / X.std(axis=0)])


def test_perceptron_follows_the_written_rule():
    X, t = noisy()
    Z, y = with_bias(X), 2 * t - 1
    train, tune = hold_out(t, 0.2, np.random.default_rng(0))
    w, eta, states, etas = np.zeros(5), 0.25, [], []
    for _ in range(30):
        for x, target in zip(Z[train], y[train], strict=True):
            output = 1 if w @ x >= 0 else -1
            if output != target:
                before = (target - w @ x) ** 2
                w = w + eta * (target - output) * x - eta * 0.01 * w
                eta *= 0.99 if (target - w @ x) ** 2 > before else 1.01
        states.append(w)
        etas.append(eta)
    wrong = (np.array(states) @ Z.T >= 0) != t
    errors = wrong[:, tune].mean(axis=1)
    best = np.flatnonzero(errors == errors.min())[-1]

    step = fit(perceptron, X, t, epochs=30)
    assert (step.iteration, step.status, step.notes["epoch"]) == (30, Status.CAP, best + 1)
    np.testing.assert_allclose(step.notes["eta"], etas)
    np.testing.assert_allclose(step.notes["tune_error"], errors)
    np.testing.assert_allclose(now(step.notes["train_error"]), wrong[:, train].mean(axis=1))
    np.testing.assert_allclose(
        Linear(step.model.weights).decision_function(X), Z @ states[best], atol=1e-3
    )


def test_perceptron_ends_with_its_first_faultless_epoch():
    X = np.random.default_rng(0).standard_normal((300, 3))
    step = fit(perceptron, X, (X @ [1, 2, -1] > 0.3).astype(int), decay=0)
    assert step.status == Status.CONVERGED
    assert now(step.notes["train_error"])[-2:].tolist() == [0, 0]
    assert len(step.notes["eta"]) == step.iteration


@pytest.mark.parametrize("decay", [0, 0.01, 5])
def test_eta_keeps_under_its_ceiling(decay):
    etas = fit(perceptron, *noisy(), eta=1e6, decay=decay).notes["eta"]
    assert 0 < etas.min() <= etas.max() <= min(10, 0.1 / (decay or 1e-9))


@pytest.mark.parametrize("stretch", [1, 3, 20])
@pytest.mark.parametrize(
    ("epochs", "patience", "run", "chosen", "status"),
    [
        (99, 3, 5, 4, Status.STOPPED_EARLY),
        (3, 9, 3, 2, Status.CAP),
        (99, 9, 8, 7, Status.CONVERGED),
    ],
)
def test_early_stopping(stretch, epochs, patience, run, chosen, status):
    mistakes = [5, 2, 3, 2, 4, 6, 1, 3]
    states = np.column_stack([mistakes, range(1, 9)])
    stretches = (states[i : i + stretch] for i in range(0, 8, stretch))
    part = np.arange(10), np.ones(10)
    best, notes = stop_early(stretches, lambda S, x: x - S[:, :1], part, part, epochs, patience)
    assert (best[1], notes["epoch"], notes["status"]) == (chosen, chosen, status)
    assert (10 * notes["tune_error"]).round().tolist() == mistakes[:run]
    assert (10 * now(notes["train_error"])).round().tolist() == mistakes[:run]


@pytest.mark.parametrize(("positives", "held"), [(1, 0), (5, 1), (30, 6), (99, 20)])
def test_hold_out_is_stratified_and_leaves_both_classes(positives, held):
    t = (np.arange(100) < positives).astype(int)
    train, tune = hold_out(t, 0.2, np.random.default_rng(0))
    assert sorted([*train, *tune]) == list(range(100))
    assert (len(tune), t[tune].sum(), set(t[train])) == (20, held, {0, 1})


@pytest.mark.parametrize("cap", [2000, 25])
def test_voted_follows_freund_and_schapire(cap):
    X, t = noisy()
    Z, y, rng = with_bias(X), 2 * t - 1, np.random.default_rng(0)
    vectors, votes = [np.zeros(5)], [0]
    for i in np.concatenate([rng.permutation(len(t)) for _ in range(10)]):
        if y[i] * (vectors[-1] @ Z[i]) > 0:
            votes[-1] += 1
        else:
            vectors.append(vectors[-1] + y[i] * Z[i])
            votes.append(1)
    kept = sorted(range(len(votes)), key=votes.__getitem__)[-cap:]
    tally = sum(votes[k] * np.sign(Z @ vectors[k]) for k in kept) / sum(votes[k] for k in kept)

    step = fit(voted, X, t, max_voters=cap)
    np.testing.assert_allclose(step.model.decision_function(X), tally, atol=1e-12)
    assert step.notes.get("capped") == (f"25 voters, not {len(votes) - 1}" if cap == 25 else None)


class Weighing:
    """Stands for the generator, and trains a stump on the weights that boosting draws rows by."""

    def __init__(self, X, t):
        self.X, self.t, self.p = X, t, None

    def choice(self, n, size, p):
        self.p = p.copy()
        return np.arange(n)

    def stump(self, X, t, rng):
        tree = DecisionTreeClassifier(max_depth=1).fit(self.X, self.t, sample_weight=self.p)
        model = Model()
        model.decision_function = lambda X: tree.predict(X) - 0.5
        yield Step(1, model)


def test_boosting_weighs_members_as_scikit_learn_does():
    X, t = make_circles(200, noise=0.2, factor=0.5, random_state=0)
    rng = Weighing(X, t)
    model = last(boosted(X, t, rng, base=rng.stump, rounds=8)).model
    oracle = AdaBoostClassifier(n_estimators=8, random_state=0).fit(X, t)
    np.testing.assert_allclose(model.alphas, oracle.estimator_weights_)
    assert (model.predict(X) == oracle.predict(X)).all()


def test_boosted_perceptrons_enclose_a_disc():
    X, t = make_circles(1200, noise=0.08, factor=0.4, random_state=0)
    errors = [
        np.mean(fit(learner, X[:600], t[:600]).model.predict(X[600:]) != t[600:])
        for learner in (perceptron, partial(boosted, rounds=40))
    ]
    assert errors[0] > 0.25
    assert errors[1] < 0.06


def test_boosting_caps_its_rows_and_passes_on_the_first_notes():
    sizes = []

    def base(X, t, rng):
        sizes.append(len(t))
        yield Step(1, Linear(np.eye(5)[0] * -1), {"epoch": len(sizes), "status": Status.CAP})

    step = fit(boosted, *noisy(), base=base, rounds=3, max_rows=40)
    assert sizes == [40] * 3
    assert step.notes == {"epoch": 1, "status": Status.CAP, "capped": "40 rows a round, not 150"}
