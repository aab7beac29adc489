from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn import metrics

from linlab.experiment.measures import MEASURES, SUREST, auc, resolve_measure
from linlab.scoring import constant_score

PEERS = {
    "error": metrics.zero_one_loss,
    "balanced_error": lambda t, called: 1 - metrics.balanced_accuracy_score(t, called),
    "auc": metrics.roc_auc_score,
    "average_precision": metrics.average_precision_score,
    "log_loss": metrics.log_loss,
    "brier": metrics.brier_score_loss,
    "sensitivity": metrics.recall_score,
    "specificity": partial(metrics.recall_score, pos_label=0),
}
GIVEN = {"decisions": lambda a: (a >= 0).astype(int), "scores": lambda a: a, "probabilities": expit}
each_measure = pytest.mark.parametrize("name", MEASURES)


def sample(n, positives, decimals, seed=0):
    """Rounding makes ties, and scores of exactly 0."""
    rng = np.random.default_rng(seed)
    t = rng.permutation(np.arange(n) < positives).astype(int)
    return t, (rng.standard_normal(n) + t - 0.5).round(decimals)


def peer(name, t, a):
    return PEERS[name](t, GIVEN[MEASURES[name].needs](a))


@each_measure
@pytest.mark.parametrize("decimals", [-2, 0, 8])
@pytest.mark.parametrize(("n", "positives"), [(2, 1), (200, 1), (200, 9), (200, 100), (200, 199)])
def test_equal_to_scikit_learn(name, n, positives, decimals):
    t, a = sample(n, positives, decimals)
    assert MEASURES[name].value(t, a) == pytest.approx(peer(name, t, a), abs=1e-12)


@each_measure
@pytest.mark.parametrize("kind", [bool, np.uint8, np.int8, float])
def test_any_type_of_class_and_single_precision_scores(name, kind):
    t, a = sample(600, 200, 1)
    value = MEASURES[name].value(t.astype(kind), a.astype(np.float32))
    assert value == pytest.approx(peer(name, t, a), abs=1e-6)


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(-2, 2)), max_size=12))
def test_rankings_of_a_few_tied_rows_equal_scikit_learn(rows):
    t, a = np.array([(0, 1), (1, 0), *rows]).T
    for name in ("auc", "average_precision"):
        assert MEASURES[name].value(t, a) == pytest.approx(peer(name, t, a))


@each_measure
@pytest.mark.parametrize("decimals", [0, 8])
def test_terms_are_the_jackknifes_pseudo_values(name, decimals):
    (t, a), measure = sample(1000, 300, decimals), MEASURES[name]
    without = np.array([measure.value(np.delete(t, i), np.delete(a, i)) for i in range(len(t))])
    pseudo, terms = len(t) * measure.value(t, a) - (len(t) - 1) * without, measure.terms(t, a)
    assert np.std(terms - pseudo) < 0.05 * np.std(pseudo)


@each_measure
def test_runs_measured_together_get_the_terms_that_each_has_alone(name):
    shapes = [(50, 20), (50, 0), (50, 50), (50, 3), (49, 9), *[(7000, 900)] * 4, (50, 20)]
    runs = [sample(*shape, seed % 3 - 1, seed) for seed, shape in enumerate(shapes)]
    together = MEASURES[name].by_run(*zip(*runs, strict=True))
    for terms, run in zip(together, runs, strict=True):
        np.testing.assert_allclose(terms, MEASURES[name].terms(*run), atol=1e-12)


def test_auc_terms_give_delongs_variance():
    t, a = sample(150, 40, 1)
    wins = (np.sign(a[t == 1, None] - a[t == 0]) + 1) / 2
    delong = wins.mean(axis=1).var(ddof=1) / 40 + wins.mean(axis=0).var(ddof=1) / 110
    assert auc(t, a).var() / 150 == pytest.approx(delong)


@each_measure
@pytest.mark.parametrize("only", [0, 1])
def test_undefined_just_when_a_class_that_it_needs_is_absent(name, only):
    measure = MEASURES[name]
    terms = measure.terms(np.full(5, only), np.linspace(-1, 1, 5))
    assert np.isnan(terms).tolist() == [1 - only in measure.classes] * 5


@each_measure
def test_infinite_scores_stay_in_range_and_right_beats_wrong(name):
    t, a, measure = np.array([0, 1]), np.array([-np.inf, np.inf]), MEASURES[name]
    right, wrong = measure.value(t, a), measure.value(t, -a)
    assert measure.range[0] <= min(right, wrong) < max(right, wrong) <= measure.range[1]
    assert measure.loss(right) < measure.loss(wrong)


def test_a_sure_mistake_costs_what_scikit_learn_charges():
    t, a = np.array([0, 1]), np.array([1000.0, -1000.0])
    assert MEASURES["log_loss"].value(t, a) == SUREST
    assert peer("log_loss", t, a) == pytest.approx(SUREST, abs=0.05)


def test_the_baseline_predicts_the_class_share():
    assert expit(constant_score(np.arange(50) < 10)) == pytest.approx(0.2)
    assert -np.inf < constant_score(np.zeros(9, int)) < 0 < constant_score(np.ones(9, int)) < np.inf


@pytest.mark.parametrize(
    ("positives", "name"), [(19, "auc"), (20, "error"), (80, "error"), (81, "auc")]
)
def test_auto_is_auc_when_a_class_is_under_a_fifth(positives, name):
    t = (np.arange(100) < positives).astype(int)
    assert (resolve_measure("auto", t), resolve_measure("brier", t)) == (name, "brier")
