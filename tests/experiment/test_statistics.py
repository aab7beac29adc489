import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from linlab.experiment.inference import holm, mcnemar, t_estimate, t_quantile, t_test, wilson


@pytest.mark.parametrize("runs", [2, 3, 30])
def test_t_test_matches_scipy(runs):
    gaps = np.random.default_rng(0).normal(0.01, 0.02, runs)
    peer = stats.ttest_1samp(gaps, 0)
    assert t_test(gaps) == pytest.approx((gaps.mean(), *peer.confidence_interval(), peer.pvalue))


@pytest.mark.parametrize("freedom", [1, 2, 9, 200, 1_000_000])
def test_students_distribution_matches_scipy(freedom):
    assert t_quantile(freedom) == pytest.approx(stats.t.isf(0.025, freedom))
    for t in (0, 0.01, -1, 1.7, 1.8, 5, 30, np.inf):
        peer = 2 * stats.t.sf(abs(t), freedom)
        assert t_estimate(t, 1, freedom).p == pytest.approx(peer, rel=1e-6, abs=0)


def test_mcnemar_on_many_disagreements():
    peer = stats.binomtest(100_000, 201_000)
    assert mcnemar(100_000, 101_000, 10**6).p == pytest.approx(peer.pvalue)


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
