from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.proportion import proportion_confint

import linlab
from linlab.experiment.inference import Inference, holm
from linlab.experiment.measures import MEASURES
from linlab.experiment.splitting import Structure, split
from linlab.scoring import constant_score

ERROR, AUC = MEASURES["error"], MEASURES["auc"]
SCHEMES = [
    ("holdout", {}),
    ("holdout", {"repeats": 2}),
    ("folds", {"folds": 2}),
    ("folds", {"folds": 1000}),
    ("forward", {}),
    ("leading", {}),
]


def splits_of(roles, method, options, fraction=1.0, seed=0):
    return split(roles, "test", seed, method, [fraction], options)


def held_out(splits, t, measure, score, at=0):
    """Each run's terms, for a function from the training and test rows to the latter's scores."""
    runs = map(splits.run, range(len(splits.test)))
    return [
        measure.terms(t[test], score(train[:size], test))
        for (train, test), size in zip(runs, splits.sizes[:, at], strict=True)
    ]


def fixed(splits, t, measure, a):
    return held_out(splits, t, measure, lambda _, test: a[test])


def nearest_mean(X, t):
    def score(train, test):
        first, second = (X[train][t[train] == k].mean(axis=0) for k in (0, 1))
        return (X[test] - (first + second) / 2) @ (second - first)

    return score


def baseline(t):
    return lambda train, test: np.full(len(test), constant_score(t[train]))


def noisy(t, seed=0):
    return np.random.default_rng(seed).standard_normal((2, len(t))) + 2 * t - 1


@pytest.mark.parametrize(("folds", "name"), [(2, "error"), (2, "auc"), (3, "error"), (10, "auc")])
@pytest.mark.slow
def test_pure_noise_has_no_winner(folds, name):
    rng, measure, alarms = np.random.default_rng(folds), MEASURES[name], []
    for seed in range(800):  # enough to tell 4% from 6%
        X, t = rng.standard_normal((3, 60, 4)), rng.integers(2, size=60)
        splits = splits_of(Structure(t), "folds", {"folds": folds}, seed=seed)
        judge = Inference(splits, 0, t, measure)
        scores = [nearest_mean(own, t) for own in X] + [baseline(t)]
        terms = [held_out(splits, t, measure, score) for score in scores]
        ps = [judge.difference(a, b).p for i, a in enumerate(terms) for b in terms[:i]]
        alarms.append(min(holm(ps)) < 0.05)
    assert np.mean(alarms) <= 0.06


@pytest.mark.parametrize("fraction", [0.2, 1.0])
def test_equally_good_learners_over_holdouts_get_an_honest_and_narrow_interval(fraction):
    rng, found = np.random.default_rng(0), []
    for seed in range(200):
        t = rng.integers(2, size=200)
        X = rng.standard_normal((2, 200, 3)) + 0.8 * t[:, None]
        splits = splits_of(Structure(t), "holdout", {"repeats": 15}, fraction, seed)
        terms = [held_out(splits, t, ERROR, nearest_mean(own, t)) for own in X]
        found.append(Inference(splits, 0, t, ERROR).difference(*terms))
    mean, low, high, p = np.transpose(found)
    assert np.mean(p < 0.05) <= 0.06
    assert np.mean(high - low) < 1.5 * 2 * 1.96 * mean.std()


def test_17_against_37_per_cent_on_b_is_detected_along_the_curve(shared):
    data = linlab.load(shared / "pp3data" / "B.csv")
    X, t = data.X, data.t
    splits = split(Structure(t), "B", 0, "holdout", [0.1], {})

    def learner(name, **options):
        return lambda train, test: linlab.fit(name, X[train], t[train], **options).log_odds(X[test])

    lda, blr = (
        held_out(splits, t, ERROR, score)
        for score in (learner("lda"), learner("blr", scale="none"))
    )
    assert (np.mean(lda), np.mean(blr)) == pytest.approx((0.37, 0.17), abs=0.01)
    assert Inference(splits, 0, t, ERROR).difference(lda, blr).p < 0.05 / 10


@pytest.mark.parametrize(("method", "options"), SCHEMES)
@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize("grouped", [False, True])
def test_every_measure_on_every_scheme(grouped, name, method, options):
    t, measure = (np.random.default_rng(0).random(200) < 0.15).astype(int), MEASURES[name]
    splits = splits_of(Structure(t, np.arange(200) // 4 if grouped else None), method, options)
    judge = Inference(splits, 0, t, measure)
    first, second = (fixed(splits, t, measure, a) for a in noisy(t))
    means = [np.nanmean([run.mean() for run in terms]) for terms in (first, second)]
    low, high = judge.interval(first)
    assert measure.range[0] <= low < means[0] <= high <= measure.range[1]
    gap, back = judge.difference(first, second), judge.difference(second, first)
    assert gap.mean == pytest.approx(means[0] - means[1], abs=1e-12)
    assert gap.low < gap.mean < gap.high
    assert (gap.p < 0.05) == (gap.low * gap.high > 0)
    assert back == pytest.approx((-gap.mean, -gap.high, -gap.low, gap.p))


@pytest.mark.parametrize(("method", "options"), SCHEMES)
@pytest.mark.parametrize("name", ["error", "auc", "sensitivity", "log_loss"])
def test_perfect_scores_do_not_claim_certainty(name, method, options):
    t, measure = (np.arange(100) % 5 == 0).astype(int), MEASURES[name]
    splits = splits_of(Structure(t), method, options)
    judge, terms = Inference(splits, 0, t, measure), fixed(splits, t, measure, 100.0 * t - 50)
    low, high = judge.interval(terms)
    cases = 20 if measure.classes else 100
    assert high - low >= 1 - 0.05 ** (1 / cases)  # a rate of failure that could well go unseen
    gap = judge.difference(terms, terms)
    assert (gap.mean, gap.p) == (0, 1)
    assert gap.high == -gap.low > 1 / cases


def test_one_split_has_mcnemars_exact_test_and_wilsons_interval():
    t = np.arange(300) % 2
    splits = splits_of(Structure(t), "leading", {})
    judge = Inference(splits, 0, t, ERROR)
    first, second = ([np.isin(np.arange(100), rows) * 1.0] for rows in (range(12), range(9, 14)))
    assert judge.name == "exact McNemar"
    assert judge.difference(first, second).p == pytest.approx(stats.binomtest(9, 11).pvalue)
    assert judge.interval(first) == pytest.approx(proportion_confint(12, 100, method="wilson"))
    assert judge.difference(first, [np.zeros(100)]).high > 0.18  # 12 of 12 could have been more


def test_auc_on_one_split_has_delongs_test():
    t = np.arange(3000) % 2
    splits, a = splits_of(Structure(t), "leading", {}), noisy(t)
    wins = [own[2001::2, None] > own[2000::2] for own in a]
    gaps = wins[0].astype(float) - wins[1]
    error = np.sqrt((gaps.mean(axis=0).var(ddof=1) + gaps.mean(axis=1).var(ddof=1)) / 500)
    gap = Inference(splits, 0, t, AUC).difference(*(fixed(splits, t, AUC, own) for own in a))
    assert (gap.mean, gap.high - gap.mean) == pytest.approx((gaps.mean(), 1.96 * error), rel=0.03)


def test_groups_on_one_split_have_the_cluster_robust_error():
    t, groups = np.arange(9000) % 2, np.arange(9000) // 10
    splits = splits_of(Structure(t, groups), "leading", {})
    rng = np.random.default_rng(0)
    gaps = rng.normal(0, 0.3, 900)[groups[6000:]] + rng.normal(0, 0.3, 3000)
    peer = OLS(gaps, np.ones(3000)).fit(cov_type="cluster", cov_kwds={"groups": groups[6000:]})
    gap = Inference(splits, 0, t, MEASURES["log_loss"]).difference([gaps], [np.zeros(3000)])
    assert gap.high - gap.mean == pytest.approx(1.96 * peer.bse[0], rel=0.02)


def test_copying_each_row_within_its_group_adds_no_certainty():
    widths = []
    for copies in (1, 10):
        groups = np.repeat(np.arange(200), copies)
        t = groups % 2
        splits = splits_of(Structure(t, groups), "folds", {})
        terms = (fixed(splits, t, ERROR, a[groups]) for a in noisy(np.arange(200) % 2))
        gap = Inference(splits, 0, t, ERROR).difference(*terms)
        widths.append(gap.high - gap.low)
    assert widths[1] == pytest.approx(widths[0], rel=0.03)


def test_repeating_one_test_set_adds_no_certainty():
    t, widths = np.arange(600) % 2, []
    for repeats in (1, 2, 30):
        splits = splits_of(Structure(t, times=np.arange(600)), "holdout", {"repeats": repeats})
        gap = Inference(splits, 0, t, ERROR).difference(
            *(fixed(splits, t, ERROR, a) for a in noisy(t))
        )
        widths.append(gap.high - gap.low)
    assert widths[0] <= widths[1] == pytest.approx(widths[2])


def test_one_tested_group_settles_nothing():
    t = np.arange(4000) % 2
    splits = splits_of(Structure(t, np.arange(4000) // 2000), "holdout", {"repeats": 1})
    right, wrong = (fixed(splits, t, ERROR, sign * (t - 0.5)) for sign in (1, -1))
    gap = Inference(splits, 0, t, ERROR).difference(right, wrong)
    assert (gap.low, gap.high) == (-1, 1)


def test_the_name_of_the_method_plays_no_part():
    t = np.arange(100) % 2
    splits = splits_of(Structure(t), "folds", {})
    terms = [fixed(splits, t, ERROR, a) for a in noisy(t)]
    ours, renamed = (Inference(s, 0, t, ERROR) for s in (splits, replace(splits, method="new")))
    assert ours.difference(*terms) == renamed.difference(*terms)
