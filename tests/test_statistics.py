import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from linlab.experiment.roles import Roles
from linlab.experiment.split import split
from linlab.experiment.statistics import error_interval, holm, mcnemar, t_test, wilson
from linlab.experiment.summarise import comparisons


def test_plain_t_test_matches_scipy_and_the_correction_quadruples_its_error():
    gaps = np.random.default_rng(0).normal(0.01, 0.02, 30)
    plain, corrected, peer = t_test(gaps), t_test(gaps, 0.5), stats.ttest_1samp(gaps, 0)
    assert (plain.low, plain.high, plain.p) == pytest.approx(
        (*peer.confidence_interval(), peer.pvalue)
    )
    assert corrected.high - corrected.low == pytest.approx(4 * (plain.high - plain.low))
    assert corrected.p == pytest.approx(2 * stats.t.sf(abs(peer.statistic) / 4, 29))


@given(st.integers(0, 40), st.integers(1, 40))
def test_mcnemar_is_the_exact_binomial_test(b, c):
    ours, peer = mcnemar(b, c, 100), stats.binomtest(b, b + c)
    assert ours.p == pytest.approx(peer.pvalue)
    shares = np.array(peer.proportion_ci())
    assert (ours.low, ours.high) == pytest.approx((2 * shares - 1) * (b + c) / 100, abs=1e-9)


def test_holm_and_wilson_match_statsmodels():
    ps = np.random.default_rng(0).uniform(0, 0.3, 12) ** 2
    assert holm(ps) == pytest.approx(multipletests(ps, method="holm")[1])
    for k in (0, 7, 50):
        assert wilson(k / 50, 50) == pytest.approx(proportion_confint(k, 50, method="wilson"))


def test_ten_perfect_folds_do_not_claim_certainty():
    assert error_interval([0.0] * 10, 10, 90) == pytest.approx(wilson(0, 100))


def finals(**errors):
    fixed = {"dataset": "d", "fraction": 1, "n_train": 90, "n_pool": 90, "n_test": 10}
    return [
        fixed | {"split": "folds", "learner": name, "error": error}
        for name, column in errors.items()
        for error in column
    ]


def test_three_verdicts():
    a, noise = np.linspace(0.1, 0.2, 10), np.tile([0.01, -0.01], 5)
    rows = comparisons(finals(a=a, same=a, near=a + noise, far=a + noise + 0.1), [])
    verdicts = {
        row["second"]: (row["verdict"], row["better"]) for row in rows if row["first"] == "a"
    }
    assert verdicts == {
        "same": ("identical results", None),
        "near": ("no detectable difference", None),
        "far": ("different", "a"),
    }
    assert rows[2]["p_paired_t"] == pytest.approx(stats.ttest_rel(a, a + noise + 0.1).pvalue)


@pytest.mark.parametrize("fraction", [0.1, 1.0])
def test_false_positive_rate(fraction):
    """Two nearest-mean rules on equally informative halves of the columns: neither is better."""
    rng, alarms = np.random.default_rng(0), []
    for trial in range(300):
        t = np.arange(300) % 2
        X = rng.standard_normal((300, 6)) + 0.8 * t[:, None]
        splits = split(Roles(t), "null", trial, "holdout", [fraction], {})
        train, test = splits.train[:, : splits.sizes[0, 0]], splits.test
        weights = np.stack([1 - t[train], t[train]], axis=1)
        means = weights @ X[train] / weights.sum(axis=2, keepdims=True).clip(1)
        terms = (X[test] - means.mean(axis=1, keepdims=True)) * np.diff(means, axis=1)
        first, second = (
            ((h.sum(axis=2) > 0) != t[test]).mean(axis=1) for h in np.split(terms, 2, 2)
        )
        alarms.append([t_test(first - second, overlap).p < 0.05 for overlap in (0.5, 0)])
    corrected, naive = np.mean(alarms, axis=0)
    print(f"false positives at fraction {fraction}: corrected {corrected:.1%}, naive {naive:.1%}")
    assert corrected <= 0.07
    assert naive > 0.25
