"""The threshold that a cost sets, and the rule by which a blend leads."""

from dataclasses import replace

import numpy as np
import pytest

import linlab
from problems import blobs


@pytest.mark.parametrize(("cost", "threshold"), [(4, 0.2), (1, 0.5), (0.25, 0.8)])
def test_a_cost_sets_the_threshold_and_the_expected_costs_follow_from_it(cost, threshold):
    X, t = blobs(400, gap=1.5, share=0.3)
    result = linlab.compare(X, t, learners=["lda"], cost=cost)
    assert result.model.threshold == pytest.approx(threshold)
    assert np.array_equal(result.model.predict(X), result.model.predict_proba(X)[:, 1] >= threshold)
    flagged = result.recommendation.probabilities >= threshold
    total = cost * np.sum(~flagged & (t == 1)) + np.sum(flagged & (t == 0))
    said = " ".join(str(result).split())
    assert f"when its probability is at least {threshold:.0%}" in said
    assert (
        f"cost {total / 4:.1f} with the model, {100 * np.mean(t == 0):.1f} if every row is "
        f"flagged and {100 * cost * t.mean():.1f} if none is."
    ) in said


@pytest.mark.parametrize("cost", [0, -1, float("nan")])
def test_a_cost_must_be_positive(cost):
    with pytest.raises(linlab.LinlabError, match="cost: expected"):
        linlab.compare(*blobs(), learners=["lda"], cost=cost)


@pytest.fixture(scope="module", params=["auc", "log_loss"])
def outcome(request):
    learners = ["lda", "qda", "blend"]
    return linlab.compare(*blobs(gap=1.5), learners=learners, measure=request.param).outcome


def with_lead(outcome, errors):
    """The outcome, with lda so many standard errors ahead of the blend, and qda far behind."""
    step = 0.01 if outcome.measure.higher else -0.01
    scores = {"lda": 0.7 + errors * step, "blend": 0.7, "qda": 0.7 - 10 * step}
    learners = {
        name: replace(own, curve=tuple(replace(point, score=scores[name]) for point in own.curve))
        for name, own in outcome.learners.items()
    }
    gaps = ((test, scores[test.first] - scores[test.second]) for test in outcome.comparisons)
    tests = (replace(c, difference=gap, low=gap - 0.0196, high=gap + 0.0196) for c, gap in gaps)
    return replace(outcome, learners=learners, comparisons=tuple(tests))


@pytest.mark.parametrize(("errors", "first"), [(-2, "blend"), (0.95, "blend"), (1.05, "lda")])
def test_a_blend_leads_unless_another_is_over_a_standard_error_ahead(outcome, errors, first):
    assert with_lead(outcome, errors).ranked()[::2] == [first, "qda"]


def test_a_study_that_does_not_recommend_gives_a_blend_no_favour(outcome):
    assert replace(with_lead(outcome, 0.5), as_trained=False).ranked() == ["lda", "blend", "qda"]
