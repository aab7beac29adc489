"""Blanks, wild values, sentinels and rounding noise spoil no model."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import linlab
from invented import labelled, shortfall

each_learner = pytest.mark.parametrize("learner", ["blr-auto", "additive", "gp", "trees"])


def rising(n=400, seed=0):
    """The log odds are 2x, and z is noise."""
    rng = np.random.default_rng(seed)
    x, z = rng.normal(size=(2, n)).round(3)
    return labelled(2 * x, rng, x=x, z=z)


def risk(model, **columns):
    return model.predict_proba(pd.DataFrame(columns))[:, 1]


@each_learner
def test_a_tick_box_is_a_feature(learner):
    rng = np.random.default_rng(0)
    ticked = rng.random(500) < 0.4
    frame = labelled(3 * ticked - 1.5, rng, member=np.where(ticked, "Y", ""), z=rng.random(500))
    model = linlab.fit(learner, linlab.load(frame))
    shares = frame.groupby("member").label.mean()
    assert risk(model, member=shares.index, z=0.5) == pytest.approx(shares.to_numpy(), abs=0.1)


@each_learner
def test_whether_a_number_is_known_is_information(learner):
    rng = np.random.default_rng(0)
    lab, blank = rng.normal(50, 5, 500).round(2), rng.random(500) < 0.3
    frame = labelled(4 * blank - 2, rng, lab=np.where(blank, np.nan, lab), z=rng.random(500))
    usual, unknown = risk(linlab.fit(learner, linlab.load(frame)), lab=[50, np.nan], z=0.5)
    assert usual < 0.25 and unknown > 0.75


@each_learner
@pytest.mark.parametrize("wild", [999, -54_321.5])
def test_one_wild_value_spoils_no_scale(learner, wild):
    frame, fresh = rising(), rising(1000, seed=1)
    frame.loc[7, "x"] = wild
    data = linlab.load(frame)
    assert any("far from the rest" in text and f"{wild:,}" in text for text in data.cautions)
    assert shortfall(linlab.fit(learner, data), fresh, fresh.x) < 0.03


def test_one_wild_value_spoils_no_odds_ratio():
    frame = rising(800)
    frame.loc[7, "x"] = 54_321.5
    odds = linlab.compare(frame, learners=["blr-auto"]).rows("odds")[0]
    assert (odds["feature"], odds["change"]) == ("x", "+1")
    assert 4 < odds["low"] < np.exp(2) < odds["high"] < 14


def with_sentinel(value):
    frame = rising().assign(x=lambda own: 50 + 5 * own.x)
    frame.loc[::10, "x"] = value
    return frame


@each_learner
def test_a_sentinel_is_read_as_a_blank(learner):
    marked, blank = linlab.load(with_sentinel(-999)), linlab.load(with_sentinel(np.nan))
    assert any("-999 in x (40 rows)" in caution for caution in marked.cautions)
    model = linlab.fit(learner, marked)
    found = risk(model, x=[-999, np.nan, 45, 55], z=0)
    assert found == pytest.approx(risk(linlab.fit(learner, blank), x=[None, None, 45, 55], z=0))
    assert 0.25 < found[0] < 0.75
    assert model.predict_proba([[-999, 0]])[0, 1] == pytest.approx(found[0])


def test_a_sentinel_is_real_if_the_user_names_the_marks():
    assert linlab.load(with_sentinel(-999), missing="NA").X[0, 0] == -999


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.integers(100, size=500),  # 99 is its greatest value
        lambda rng: rng.exponential(30, 500).round().clip(max=99),
        lambda rng: np.where(rng.random(500) < 0.9, 0, rng.gamma(3, 100, 500).round(2)),
        lambda rng: rng.random(500) < 0.005,
    ],
    ids=["percentage", "capped", "mostly zero", "rare flag"],
)
def test_ordinary_columns_are_left_alone(draw):
    values = draw(np.random.default_rng(1)).astype(float)
    data = linlab.load(rising(500).assign(z=values))
    assert data.X[:, 1].tolist() == values.tolist()
    assert not data.cautions


@each_learner
def test_a_prediction_does_not_turn_back_beyond_the_training_range(learner):
    frame = rising()
    model = linlab.fit(learner, linlab.load(frame))
    with pytest.warns(UserWarning, match=r"outside the range seen in training: x \(2 rows\)"):
        edge, far, farther = risk(model, x=[frame.x.max(), 10, 1000], z=0)
    assert 0.8 < edge <= far <= farther


@each_learner
def test_a_column_that_is_constant_but_for_rounding_is_constant(learner):
    frame = rising()
    frame["z"] = np.where(frame.x > 0, 0.1 + 0.2, 0.3)
    model = linlab.fit(learner, linlab.load(frame))
    found = model.log_odds([[0.5, 0.3], [0.5, 0.1 + 0.2], [0.5, 0.3001]])
    assert found == pytest.approx([found[0]] * 3)
    assert found[0] == pytest.approx(1, abs=0.8)


@each_learner
@pytest.mark.parametrize("levels", [2, 4, 30])
def test_an_unseen_value_acts_like_an_unknown_one(learner, levels):
    rng = np.random.default_rng(0)
    k = rng.integers(levels, size=400)
    frame = labelled(3 * (k % 2) - 2, rng, region=[f"r{i}" for i in k], z=rng.random(400))
    model = linlab.fit(learner, linlab.load(frame))
    with pytest.warns(UserWarning, match="region never seen in training: moon"):
        unseen, unknown, low, high = logit(risk(model, region=["moon", None, "r0", "r1"], z=0.5))
    assert unseen == pytest.approx(unknown)
    assert high > low + 1
