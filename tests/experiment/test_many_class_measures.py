"""Measures of more than two classes against scikit-learn, and their intervals by simulation."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics

import linlab
from linlab.experiment.inference import Inference
from linlab.experiment.measures import measures_for
from linlab.experiment.splitting import Structure, split
from problems import clusters

PEERS = {
    "error": lambda t, p: 1 - metrics.accuracy_score(t, p.argmax(axis=1)),
    "balanced_error": lambda t, p: 1 - metrics.balanced_accuracy_score(t, p.argmax(axis=1)),
    "auc": lambda t, p: metrics.roc_auc_score(t, p, multi_class="ovr", average="macro"),
    "log_loss": metrics.log_loss,
    "brier": metrics.brier_score_loss,
}
SHARES = np.array([0.4, 0.3, 0.2, 0.1])


@pytest.mark.parametrize("classes", [3, 7, 50])
@pytest.mark.parametrize("name", measures_for(3))
def test_each_measure_is_scikit_learns_for_one_run_and_for_a_stack(name, classes):
    rng, measure = np.random.default_rng(0), measures_for(classes)[name]
    t = np.hstack([np.tile(np.arange(classes), (2, 1)), rng.binomial(classes - 1, 0.3, (2, 200))])
    a = rng.normal(size=(*t.shape, classes)) + 1.5 * np.eye(classes)[t]
    a[:, -50:] = a[:, :50]  # ties
    expected = [PEERS[name](t[run], softmax(a[run], axis=1)) for run in range(2)]
    assert measure.value(t[0], a[0]) == pytest.approx(expected[0])
    assert [terms.mean() for terms in measure.by_run(t, a)] == pytest.approx(expected)


@pytest.mark.parametrize(
    "option",
    [
        {"measure": "average_precision"},
        {"measure": "sensitivity"},
        {"measure": "specificity"},
        {"threshold": 0.3},
        {"cost": 4},
    ],
    ids=str,
)
def test_what_needs_two_classes_says_so_and_how_to_make_them(option):
    with pytest.raises(linlab.LinlabError, match=r"needs two classes, and there are 4;.*positive"):
        linlab.compare(*clusters(120)[:2], learners=["lda"], **option)


def nearest_mean(X, t, new):
    means = np.array([X[t == k].mean(axis=0) for k in range(4)])
    return new @ means.T - (means**2).sum(axis=1) / 2 + np.log(SHARES)


def simulated(name, trials, n=200):
    """Return the intervals' coverage, how often equal learners differ, and the intervals' width.

    The width is a multiple of that which the score's true spread calls for.
    The two learners see independent features that are equally telling.
    """
    measure, rng = measures_for(4)[name], np.random.default_rng(0)
    fresh, scores, intervals, alarms = [], [], [], []
    for seed in range(trials):
        X, t, _ = clusters(n, seed)
        twin = rng.standard_normal(X.shape) + 1.5 * np.eye(4)[t]
        splits = split(Structure(t), "test", seed, "folds", [1], {"folds": 5})
        runs, judge = [splits.run(run) for run in range(5)], Inference(splits, 0, t, measure)
        first, second = (
            [measure.terms(t[b], nearest_mean(own[a], t[a], own[b])) for a, b in runs]
            for own in (X, twin)
        )
        scores.append(np.nanmean([terms.mean() for terms in first]))
        intervals.append(judge.interval(first))
        alarms.append(judge.difference(first, second).p < 0.05)
        (new, truth, _), rows = clusters(1000, trials + seed), runs[0][0]
        fresh.append(measure.value(truth, nearest_mean(X[rows], t[rows], new)))
    low, high = np.transpose(intervals)
    covered = (low < np.mean(fresh)) & (np.mean(fresh) < high)
    return covered.mean(), np.mean(alarms), np.mean(high - low) / (2 * 1.96 * np.std(scores))


@pytest.mark.parametrize("name", measures_for(4))
def test_intervals_cover_the_truth_and_equal_learners_are_seldom_told_apart(name):
    coverage, alarms, width = simulated(name, 200)
    assert coverage >= 0.95 and alarms <= 0.06
    # Folds allow for an unstable learner, which this is not. The AUC also pays for the rare class.
    assert width < (3.5 if name == "auc" else 2.2)
