"""`blr-auto`, `additive` and `gp`, on problems whose true log odds are known."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import rankdata
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold

import linlab
from linlab.config.definitions import define
from linlab.config.layers import over_defaults
from linlab.learners.assembly import assemble, fit
from linlab.learners.auto.additive import interpolate, ranks, shapes
from linlab.learners.auto.gp import rough_kernel, smooth_kernel
from linlab.learners.wrappers import WORK, capped_sample

each_learner = pytest.mark.parametrize("learner", ["blr-auto", "additive", "gp"])


def drawn(log_odds, n, d, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, d))
    return X, (rng.logistic(size=n) < log_odds(X)).astype(int)


def regret(learner, log_odds, n, d):
    """Its log-loss on new rows, less that of the truth."""
    model = linlab.fit(learner, *drawn(log_odds, n, d))
    X, t = drawn(log_odds, 4000, d, seed=1)
    ours, best = (np.mean(np.logaddexp(0, a) - t * a) for a in (model.log_odds(X), log_odds(X)))
    return ours - best


def bowl(X):
    return X[:, 0] ** 2 - 1 + np.sin(2 * X[:, 1])


def test_each_learner_finds_what_the_simpler_one_cannot():
    def saddle(X):
        return 2 * X[:, 0] + 3 * X[:, 1] * X[:, 2]

    assert regret("additive", bowl, 2000, 10) < 0.02 < 0.1 < regret("blr-auto", bowl, 2000, 10)
    assert regret("gp", saddle, 2000, 6) < 0.05 < 0.15 < regret("additive", saddle, 2000, 6)


def test_gp_narrows_its_kernel_for_a_chequerboard():
    assert regret("gp", lambda X: 6 * np.sin(3 * X).prod(axis=1), 2000, 2) < 0.09


@each_learner
@pytest.mark.parametrize(("n", "d"), [(500, 10), (80, 600)])
def test_noise_with_a_rare_class_gives_its_share(learner, n, d):
    assert regret(learner, lambda X: np.full(len(X), -2.0), n, d) < 0.03


@pytest.mark.parametrize("learner", ["additive", "gp"])
def test_one_column_that_matters_is_found_among_thousands(learner):
    (X, t), (new, truth) = (drawn(lambda X: 3 * X[:, 0], n, 10_000, n) for n in (100, 300))
    assert roc_auc_score(truth, linlab.fit(learner, X, t).log_odds(new)) > 0.85


def test_shapes_are_the_true_curves_within_their_errors_and_add_up_to_the_model():
    X, t = drawn(bowl, 3000, 3)
    model, x = linlab.fit("additive", 10 * X + 5, t), np.linspace(-2, 2, 21)
    for j, truth in enumerate([x**2 - 1, np.sin(2 * x), 0 * x]):
        effect, std = shapes(model, j, 10 * x + 5)
        assert (np.abs(effect - truth) < 3 * std).all()
        assert std.mean() < 0.17
    parts = np.array([shapes(model, j, 10 * X[:, j] + 5)[0] for j in range(3)])
    assert parts.mean(axis=1) == pytest.approx(0, abs=1e-9)
    assert np.ptp(model.log_odds(10 * X + 5) - parts.sum(axis=0)) < 1e-9


def test_an_indicators_shape_has_the_error_of_a_two_by_two_table():
    counts = [900, 300, 200, 600]
    x, t = np.repeat([0, 0, 1, 1], counts), np.repeat([0, 1, 0, 1], counts)
    effect, std = shapes(linlab.fit("additive", x[:, None], t), 0, [0, 1])
    assert effect[1] - effect[0] == pytest.approx(np.log(9), rel=0.01)
    assert std.sum() == pytest.approx(np.sqrt(np.sum(1 / np.array(counts))), rel=0.01)


def test_only_an_additive_model_has_shapes():
    with pytest.raises(linlab.LinlabError, match="additive"):
        shapes(linlab.fit("gp", *drawn(bowl, 50, 2)), 0, [0.0])


def test_ranks_lie_midway_between_scipys_average_and_dense_ranks():
    X = np.random.default_rng(0).exponential(size=(500, 3))
    X[:400, 1], X[:, 2] = 0, X[:, 2].round()
    both = [rankdata(X, method, axis=0) for method in ("average", "dense")]
    expected = np.mean([(r - r.min(axis=0)) / np.ptp(r, axis=0) for r in both], axis=0)
    found = ranks(X)
    assert pytest.approx(expected, abs=0.03) == interpolate(X, found.knots, found.levels).T
    assert found.distinct.tolist() == [len(np.unique(x)) for x in X.T]


@pytest.mark.parametrize("n", [30, 6000])
def test_the_kernels_against_scipys_distances(n):
    X, weights = drawn(bowl, n, 4)[0], np.array([1, 0.5, 0.1, 0.01])
    found, Z = ranks(X), X / X.std(axis=0)
    R = interpolate(X, found.knots, found.levels).T
    D = cdist(R, R[:20], "cityblock", w=weights)
    rough = rough_kernel(X[:20], found, weights, 5).similarities(X)
    assert rough == pytest.approx(np.exp(-5 * D / (3 * D[:20].mean())), abs=1e-5)
    D = cdist(Z, Z[:20], "sqeuclidean", w=weights / weights.sum())
    smooth = smooth_kernel(X, np.arange(20), weights, 0.4).similarities(X)
    assert smooth == pytest.approx(np.exp(-0.4 * D))


@each_learner
def test_a_cap_is_noted(learner):
    capped = assemble(define(learner, over_defaults(), "", {"max_rows": 100}))
    assert fit(capped, *drawn(bowl, 100, 2), 0).notes.get("capped") is None
    assert fit(capped, *drawn(bowl, 1500, 2), 0).notes["capped"] == "100 rows, not 1,500"


@pytest.mark.parametrize("features", [1000, 50_000])
def test_many_features_mean_fewer_rows(features):
    X, t = drawn(bowl, 10_000, 2)
    n = len(capped_sample(X, t, features, 10_000, np.random.default_rng(0))[1])
    assert n * features * min(n, features) == pytest.approx(WORK, rel=0.01)


@each_learner
def test_probabilities_on_more_columns_than_rows(learner, shared):
    data = linlab.load(shared / "datasets" / "tables" / "pd_speech.csv")
    p = np.empty(len(data.t))
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(data.X, data.t):
        model = linlab.fit(learner, data.X[train], data.t[train])
        p[test] = model.predict_proba(data.X[test])[:, 1]
    assert log_loss(data.t, p) <= 0.45


def test_the_linear_learner_uses_many_rows_of_a_long_and_wide_table():
    rng = np.random.default_rng(0)
    level = rng.integers(900, size=12_000)
    X, t = np.eye(900)[level], (rng.random(12_000) < 0.3 + 0.4 * (level % 2)).astype(int)
    step = fit(assemble(define("blr-auto", over_defaults(), "", {})), X, t, 0)
    assert "capped" not in step.notes
    assert np.mean(step.model.predict(np.eye(900)) == np.arange(900) % 2) > 0.88
