"""A blend finds the right weights, and no row has a say in those that score it."""

import numpy as np
import pytest
from scipy.special import expit

import linlab
from invented import labelled, shortfall
from linlab.experiment.blending import combine
from linlab.experiment.splitting import Structure, split

N = 500


def study(times=None):
    """Return two members' log odds for each row, labels that follow their sum, and five runs."""
    rng = np.random.default_rng(0)
    odds = rng.normal(0, 1.5, (2, N))
    t = (rng.random(N) < expit(odds.sum(axis=0))).astype(int)
    return odds, t, split(Structure(t, times=times), "", 0, "folds", [1], {"folds": 5})


def blended(odds, t, splits):
    """Return the blend's log odds for the test rows of each run."""
    rest = dict.fromkeys(("run", "fraction", "n_train", "final", "seconds"), np.zeros(5))
    trained = {k: {"log_odds": own[splits.test], **rest} for k, own in zip("ab", odds, strict=True)}
    return combine(trained, {"a": 1, "b": 2}, t, splits)["log_odds"].tolist()


def flipped(t, rows):
    return t ^ np.isin(np.arange(N), rows)


@pytest.mark.parametrize("run", range(5))
def test_a_folds_labels_change_every_blend_but_its_own(run):
    odds, t, splits = study()
    before, after = blended(odds, t, splits), blended(odds, flipped(t, splits.run(run)[1]), splits)
    assert [a == b for a, b in zip(before, after, strict=True)] == [k == run for k in range(5)]


@pytest.mark.parametrize("run", range(5))
def test_forward_in_time_a_blend_uses_only_the_past(run):
    times = np.random.default_rng(1).permutation(N).astype(float)
    odds, t, splits = study(times)
    later = np.flatnonzero(times >= times[splits.run(run)[1]].min())
    before, after = blended(odds, t, splits), blended(odds, flipped(t, later), splits)
    assert [a == b for a, b in zip(before, after, strict=True)] == [k <= run for k in range(5)]


def reading(*slopes):
    """A learner whose log odds are fixed, whatever its training rows."""

    def learner(X, t, rng):
        yield linlab.Step(1, linlab.Linear(np.array([0.0, *slopes]), logistic=True))

    return learner


def test_the_weights_are_the_true_ones_and_never_negative():
    rng = np.random.default_rng(0)
    X = rng.normal(0, 1.5, (4000, 3))
    t = rng.random(4000) < expit(X @ [1, 0.5, -0.5])
    members = {"a": reading(1, 0, 0), "b": reading(0, 1, 0), "c": reading(0, 0, 1)}
    result = linlab.compare(X, t, learners={**members, "blend": "blend"})
    assert result.best == "blend"
    slopes = result.model.log_odds(np.eye(3)) - result.model.log_odds(np.zeros((3, 3)))
    assert slopes[:2] == pytest.approx([0.9, 0.45], abs=0.08)  # a little less, without c
    assert slopes[2] == 0
    assert f"log odds: {slopes[0]:.2f} a + {slopes[1]:.2f} b." in " ".join(str(result).split())


def test_a_blend_fits_its_own_members_when_it_is_alone(tmp_path):
    rng = np.random.default_rng(0)
    a, b, c = rng.normal(size=(3, 1400))
    frame = labelled(odds := 2 * a * b + 1.5 * c, rng, a=a, b=b, c=c)
    linlab.fit("blend", frame[:400]).save(tmp_path / "model.npz")
    assert shortfall(linlab.load_model(tmp_path / "model.npz"), frame[400:], odds[400:]) < 0.03
