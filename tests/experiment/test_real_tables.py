"""Tables on which naive defaults mislead. The true values are scikit-learn's on the same rows."""

import numpy as np
import pytest

import linlab
from studies import study


@pytest.fixture
def table(shared):
    return lambda name, **options: linlab.load(shared / f"datasets/tables/{name}.csv", **options)


def test_a_temperature_near_37_needs_no_option(table):
    outcome = study(table("beaver"), ["blr"])
    assert outcome.score("blr") == pytest.approx(0.06, abs=0.011)
    assert outcome.baseline() == pytest.approx(0.38)


def test_a_learner_that_finds_no_buyer_does_not_lead(table):
    data = table("caravan")
    outcome = study(data, ["svm", "blr"])
    assert (outcome.measure_name, outcome.ranked()) == ("auc", ["blr", "svm"])
    assert outcome.score("blr") == pytest.approx(0.71, abs=0.02)
    assert outcome.learners["svm"].curve[-1].confusion[:2] == (0, 175)

    weights, columns = outcome.learners["blr"].weights, data.encoding.columns
    order = weights.by_evidence(outcome.data.spreads)
    assert columns[order[0]] == "PPERSAUT"
    with np.errstate(invalid="ignore"):
        twins = np.unravel_index(np.nanargmin(np.corrcoef(data.X.T)), (len(columns),) * 2)
    assert np.abs(weights.evidence()[[*twins]]).max() < 1.96


def test_patients_are_judged_as_new_patients(table):
    data = table("pbcseq")
    outcome = study(data, ["svm", "mlp", "blr"])
    assert "id" not in data.encoding.columns
    assert outcome.ranked()[0] == "blr"
    assert not outcome.beaten("svm")
    assert [outcome.score(k) for k in ("blr", "svm")] == pytest.approx([0.22, 0.25], abs=0.025)
    assert 0.21 < outcome.score("mlp") < 0.25  # 0.27 if early stopping meets the same patients


def test_hours_that_drift_are_not_shuffled(table):
    outcome = study(table("bikes"), ["blr", "svm", "mlp"], "leading")
    assert outcome.method == "in order"
    assert outcome.score("blr") == pytest.approx(0.25, abs=0.01)
    assert outcome.score("svm") == pytest.approx(0.36, abs=0.01)
    assert outcome.score("mlp") > 0.15  # shuffled, 0.09; by its seed, the peer's is 0.16 to 0.44


def test_a_log_loss_is_set_against_the_constants(table):
    outcome = study(table("pd_speech"), ["lda", "blr"], measure="log_loss")
    assert outcome.baseline() == pytest.approx(0.567, abs=0.002)
    assert outcome.learners["lda"].curve[-1].lead == -1
    assert outcome.learners["blr"].curve[-1].lead <= 0
