"""A learner's own validation rows never share a group with its training rows."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import linlab
from linlab.config.definitions import define
from linlab.learners.assembly import assemble, fit
from linlab.learners.traits import declares
from linlab.resampling import hold_out, inner_folds
from studies import CONFIG, dataset


@given(st.integers(0, 10**6), st.integers(4, 30))
def test_groups_stay_whole_and_both_classes_train(seed, count):
    rng = np.random.default_rng(seed)
    groups = 3 * np.append(np.arange(count), rng.integers(count, size=100))
    t = groups % 2
    for train, held in [hold_out(t, 0.3, rng, groups), *inner_folds(t, groups, 5, rng)]:
        assert sorted([*train, *held]) == list(range(len(t)))
        assert not set(groups[train]) & set(groups[held]) and set(t[train]) == {0, 1}


def noise_in_groups(seed):
    groups = np.repeat(np.arange(60), 8)
    own, common = np.random.default_rng(seed).standard_normal((2, 480, 40))
    return dataset(common[groups] + own / 10, groups % 2, groups=groups)


@pytest.mark.parametrize(
    "learner, validation_error",
    [
        ("perceptron", lambda notes: notes["tune_error"][-1]),
        ("mlp", lambda notes: notes["tune_error"][-1]),
        ("kernel", lambda notes: 1 - notes["sigma_accuracy"][-1]),
        ("infogain", lambda notes: 1 - notes["sigma_accuracy"][-1]),
        ("tuned", lambda notes: 1 - notes["grid_merit"][-1]),
    ],
)
def test_validation_does_not_reward_recognising_a_subject(learner, validation_error):
    learn = assemble(define(learner, CONFIG, ""))
    tables = [noise_in_groups(seed) for seed in range(4)]
    apart, mixed = (
        np.mean(
            [
                validation_error(fit(learn, d.X, d.t, 0, d.groups if on else None).notes)
                for d in tables
            ]
        )
        for on in (True, False)
    )
    assert mixed < 0.25 and apart > 0.35


def test_a_learner_that_declares_groups_is_given_those_of_its_rows():
    seen = []

    @declares("", groups=True)
    def learner(X, t, rng, groups=None):
        if groups is not None:
            seen.append(np.array_equal(groups, X[:, 0]))
        yield linlab.Step(1, linlab.Linear(np.zeros(2), logistic=True))

    groups = np.arange(90) // 3
    linlab.compare(dataset(groups[:, None] * 1.0, groups % 2, groups=groups), learners=[learner])
    assert len(seen) == 20 and all(seen)
