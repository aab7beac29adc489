"""Under default settings, `compare` says nothing false and describes the model that it saves."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import linlab
from linlab.experiment.splitting import Structure, split
from linlab.recommend.effects import FirthRegression
from problems import blobs
from studies import dataset


def logistic(n, slope, intercept, seed=0, d=3):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, d))
    return X, (rng.random(n) < expit(slope * X[:, 0] + intercept)).astype(int)


@pytest.mark.parametrize("name", ["oversampled", "patients", "daily", "few-groups", "merged"])
def test_no_leak_in_the_traps_earns_a_recommendation(shared, name):
    file = shared / "traps" / ("merged.ods" if name == "merged" else f"{name}.csv")
    assert linlab.compare(file).best is None


def patients(count, seed, shift=0):
    groups = np.repeat(np.arange(count), 10)
    own, common = np.random.default_rng(seed).standard_normal((2, len(groups), 5))
    X = common[groups] + own / 2 + shift * (groups % 2)[:, None]
    return dataset(X, groups % 2, groups=groups)


@pytest.mark.parametrize("count", [6, 10, 14])
@pytest.mark.slow
def test_noise_in_a_few_groups_is_seldom_recommended(count):
    results = [linlab.compare(patients(count, seed), learners=["blr-auto"]) for seed in range(50)]
    assert sum(bool(result.best) for result in results) <= 3
    assert all(bool(result.best) == (result.table[0]["low"] > 0.5) for result in results)


def test_a_strong_effect_in_a_few_groups_is_recommended():
    assert linlab.compare(patients(12, 0, shift=3)).best


def test_an_unstable_learner_that_loses_by_far_is_worse():
    rng = np.random.default_rng(0)
    z = rng.standard_normal(600)
    X = np.column_stack([np.exp(4 * z), rng.standard_normal(600)])
    result = linlab.compare(X, rng.random(600) < expit(1.8 * z))
    assert result.recommendation.verdicts["blr-auto"] == "worse"
    assert result.recommendation.simplest != "blr-auto"


PEERS = {
    "sensitivity": metrics.recall_score,
    "specificity": lambda t, predicted: metrics.recall_score(t, predicted, pos_label=0),
    "balanced_error": lambda t, predicted: 1 - metrics.balanced_accuracy_score(t, predicted),
    "error": metrics.zero_one_loss,
}


@pytest.mark.parametrize(
    "measure, threshold", [*product(PEERS, [None]), ("balanced_error", 0.24), ("error", 0.4)]
)
def test_measures_of_decisions_describe_the_saved_model(measure, threshold):
    (new, truth), misses = logistic(40_000, 2.5, -3, seed=99), []
    for X, t in (logistic(3000, 2.5, -3, seed) for seed in range(5)):
        result = linlab.compare(X, t, learners=["blr-auto"], measure=measure, threshold=threshold)
        misses.append(result.table[0][measure] - PEERS[measure](truth, result.model.predict(new)))
        held_out = result.recommendation.probabilities >= result.model.threshold
        assert result.table[0][measure] == pytest.approx(PEERS[measure](t, held_out), abs=1e-3)
    assert abs(np.mean(misses)) < 0.02


@pytest.mark.parametrize("intercept", [-1.2, -0.5, 1.2])
def test_the_default_threshold_finds_both_classes(intercept):
    (X, t), (new, truth) = (logistic(4000, 0.4, intercept, seed) for seed in (0, 1))
    predicted = linlab.compare(X, t, learners=["blr-auto"]).model.predict(new)
    assert metrics.recall_score(truth, predicted, average=None).min() > 0.45


def test_probabilities_that_are_already_balanced_get_a_threshold_that_suits_them():
    (X, t), (new, truth) = (logistic(3000, 1, -3.3, seed) for seed in (0, 1))
    model = linlab.compare(X, t, learners=[LogisticRegression(class_weight="balanced")]).model
    assert metrics.recall_score(truth, model.predict(new), average=None).min() > 0.55


def test_the_precision_is_the_rarer_classs():
    X, t = logistic(1500, 2, 3)
    result = linlab.compare(X, t, learners=["blr-auto"])
    predicted = result.recommendation.probabilities >= result.model.threshold
    expected = metrics.precision_score(t, predicted, pos_label=0)
    assert f"rows predicted '0', {expected:.0%} truly are" in " ".join(repr(result).split())
    assert result.rows("recommendation")[0]["negative_predictive_value"] == pytest.approx(expected)


@pytest.mark.parametrize("learner", ["infogain", "perceptron", "svm"])
@pytest.mark.slow
def test_calibration_holds_for_the_saved_model(learner, tmp_path):
    (new, truth), misses = logistic(20_000, 2, -1.5, seed=99), []
    for X, t in (logistic(600, 2, -1.5, seed) for seed in range(4)):
        result = linlab.compare(X, t, learners=[learner])
        result.model.save(tmp_path / "model.npz")
        model = linlab.load_model(tmp_path / "model.npz")
        promised = result.recommendation.rates.sensitivity
        misses.append(metrics.recall_score(truth, model.predict(new)) - promised)
        assert model.predict_proba(new)[:, 1].mean() == pytest.approx(t.mean(), abs=0.05)
    assert abs(np.mean(misses)) < 0.05 and np.abs(misses).max() < 0.12


def test_near_duplicates_are_shuffled_together():
    X, t = logistic(800, 2, 0)
    rng = np.random.default_rng(1)
    site = rng.integers(5, size=800)
    t = np.where(rng.random(800) < 0.15, site > 2, t)
    frame = pd.DataFrame({"celsius": X[:, 0], "wind": X[:, 1], "site": [f"s{k}" for k in site]})
    frame["fahrenheit"] = (1.8 * X[:, 0] + 32).round(1)
    frame["code"] = np.array([7, 2, 9, 4, 5])[site]
    rows = linlab.compare(frame.assign(label=t), learners=["blr-auto"]).rows("importance")
    assert [(row["feature"], row["shuffled_with"]) for row in rows] == [
        ("celsius", "fahrenheit"),
        ("fahrenheit", "celsius"),
        ("site", "code"),
        ("code", "site"),
        ("wind", ""),
    ]
    alone = linlab.compare(frame[["celsius", "site"]], t, learners=["blr-auto"]).rows("importance")
    assert rows[0]["loss"] == pytest.approx(alone[0]["loss"], abs=0.03)


def test_exact_duplicates_do_not_divide_an_effect_among_themselves():
    X, t = logistic(800, 2, 0)
    once, often = (linlab.compare(own, t) for own in (X, np.column_stack([X, X[:, [0, 0, 0]] + 5])))
    assert often.rows("odds")[0] == pytest.approx(once.rows("odds")[0])
    ends = [result.rows("shapes")[0]["log_odds"] for result in (once, often)]
    assert ends[1] == pytest.approx(ends[0], rel=0.05)


@pytest.mark.parametrize("n, count", [(100, 0), (400, 0), (400, 10)])
@pytest.mark.slow
def test_odds_ratios_intervals_cover_among_many_columns_of_noise(n, count):
    covered = 0
    for seed in range(100):
        X, t = logistic(n, np.log(3), 0, seed, d=50)
        units = np.arange(n) % count if count else None
        mean, margin, _ = FirthRegression(X, t, np.arange(50), units).contrast(np.eye(50)[0])
        covered += abs(mean - np.log(3)) <= margin
    assert covered >= 90


def test_firths_estimate_for_a_two_by_two_table_adds_a_half_to_each_cell():
    X, t = np.repeat([[0.0], [0], [1], [1]], [9, 3, 1, 7], 0), np.repeat([0, 1, 0, 1], [9, 3, 1, 7])
    found = FirthRegression(X, t, np.arange(1), None).contrast(np.ones(1))
    assert found.log_odds == pytest.approx(np.log(9.5 * 7.5 / (3.5 * 1.5)), rel=0.02)


def test_a_number_with_two_values_is_compared_at_those_values():
    X, t = logistic(4000, 1, 0)
    X[:, 0] = np.where(X[:, 0] > 0, 60, 36)
    row = linlab.compare(X, t, learners=["lda"]).rows("odds")[0]
    peer = sm.Logit(t, sm.add_constant(X)).fit(disp=0)
    assert row["change"] == "60 vs 36"
    assert row["ratio"] == pytest.approx(np.exp(24 * peer.params[1]), rel=0.01)


@pytest.mark.parametrize("learner", ["blr-auto", "additive", "gp"])
@pytest.mark.parametrize("flip", [0, 1])
def test_a_row_cap_keeps_a_rare_class_and_corrects_the_intercept(learner, flip):
    (X, t), (new, truth) = (logistic(60_000, 2, -9, seed) for seed in (0, 1))
    assert 25 < t.sum() < 70
    p = linlab.fit(learner, X, t ^ flip, max_rows=2000).predict_proba(new)[:, 1 - flip]
    assert metrics.roc_auc_score(truth, p) > metrics.roc_auc_score(truth, new[:, 0]) - 0.03
    assert p.mean() == pytest.approx(t.mean(), rel=0.35)


def test_a_capped_learner_without_probabilities_keeps_its_error():
    (X, t), (new, truth) = (blobs(20_000, seed=seed, share=0.03) for seed in (0, 1))
    assert np.mean(linlab.fit("svm", X, t, max_rows=600).predict(new) != truth) < 0.025


def test_importance_keeps_the_rows_of_a_rare_class():
    [row, *_] = linlab.compare(*logistic(60_000, 2, -9), learners=["lda"]).rows("importance")
    assert row["feature"] == "x1" and row["low"] > 0.2


def test_a_studys_cap_tests_and_trains_on_all_of_a_scarce_class():
    t = (np.arange(30_000) < 37).astype(int)
    splits = split(Structure(t), "d", 0, "folds", [1], {"folds": 5}, max_rows=2000)
    for train, test in map(splits.run, range(5)):
        assert (len(train), t[train].sum() + t[test].sum()) == (1600, 37)
    assert t[splits.test].sum() == 37
    assert splits.prior_shift == pytest.approx(np.log((1600 - 29.6) / (24_000 - 29.6)), abs=1e-3)


def test_held_out_probabilities_are_right_after_a_studys_cap(command, tmp_path):
    X, t = logistic(20_000, 2, -7)
    pd.DataFrame(X).assign(label=t).round(3).to_csv("d.csv", index=False, header=[*"abc", "label"])
    (tmp_path / "config.yaml").write_text("study: {compare: {split: {max_rows: 3000}}}")
    assert "keep all they can" in " ".join(
        command("compare", "d.csv", "--learners", "lda")[1].split()
    )
    p = pd.read_csv("figures/compare/predictions/d.csv")["probability"]
    assert (len(p), p.mean()) == (20_000, pytest.approx(t.mean(), rel=0.25))
