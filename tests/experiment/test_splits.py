"""Splits keep groups whole, copies together and the future out of training."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import linlab
from linlab.experiment.splitting import SPLITTERS, Scheme, Structure, split, structure_of
from problems import blobs
from studies import dataset, splits_of

each_method = pytest.mark.parametrize("method", list(SPLITTERS))


def runs(roles, method, **options):
    splits = split(roles, "d", 0, method, [1], options)
    return list(map(splits.run, range(len(splits.sizes))))


def visits(seed, patients=60):
    """Patients of 1 to 12 visits each, a third of them ill, in no order."""
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.repeat(np.arange(patients), rng.integers(1, 13, patients)))
    return (groups % 3 == 0).astype(int), groups


@given(st.integers(2, 400))
def test_holdout_keeps_a_third_apart(n):
    splits = split(Structure(np.arange(n) % 2), "d", 0, "holdout", [0.1, 1], {"repeats": 2})
    train, test = splits.run(1)
    assert len(train) == splits.sizes[1, 1] == 2 * n // 3
    assert sorted([*train, *test]) == list(range(n))


@given(st.integers(2, 200), st.integers(10, 200))
def test_folds_are_stratified_test_each_row_once_and_are_fewer_for_a_small_class(rare, common):
    t = np.repeat([0, 1], [rare, common])
    found = runs(Structure(t), "folds")
    assert len(found) == min(rare, 10)
    assert sorted(np.concatenate([test for _, test in found])) == list(range(len(t)))
    assert all(sorted([*train, *test]) == list(range(len(t))) for train, test in found)
    assert np.ptp([np.bincount(t[test]) for _, test in found], axis=0).max() <= 1


def test_splits_depend_on_seed_and_name():
    roles, keys = Structure(np.arange(60) % 2), [("a", 0), ("a", 0), ("a", 1), ("b", 0)]
    first, *others = (split(roles, *key, "holdout", [1], {}).train for key in keys)
    assert [np.array_equal(first, other) for other in others] == [True, False, False]


@pytest.mark.parametrize(
    "t, method",
    [
        (blobs(300)[1], "in order"),
        (np.repeat([0, 1], 5), "shuffled"),
        (np.repeat([1, 0, 1, 0], [20, 1, 20, 900]), "shuffled"),
        (np.repeat([0, 1, 0, 1], 100), "shuffled"),  # two sorted files, one after the other
        (np.random.default_rng(0).random(900) < np.linspace(0.02, 0.9, 900), "in order"),  # drift
        (np.tile(np.repeat([0, 1], [300, 100]), 8), "in order"),  # a slow cycle
    ],
)
def test_leading_shuffles_only_a_file_sorted_by_class(t, method):
    splits = split(Structure(t.astype(int)), "d", 0, "leading", [1], {})
    assert splits.method == method
    assert np.array_equal(splits.train[0], np.arange(2 * len(t) // 3)) == (method == "in order")


@each_method
@pytest.mark.parametrize("timed", [False, True])
@given(st.integers(0, 10**6))
def test_no_group_is_parted_and_nothing_trains_on_the_future(method, timed, seed):
    t, groups = visits(seed)
    times = np.random.default_rng(seed).integers(0, 40, len(t)).astype(float) if timed else None
    for train, test in runs(Structure(t, groups, times), method):
        assert not set(groups[train]) & set(groups[test])
        assert not timed or times[train].max() < times[test].min()


@pytest.mark.parametrize("method, share", [("folds", 0.1), ("holdout", 1 / 3)])
@given(st.integers(0, 10**6))
def test_groups_are_balanced_by_class_to_within_one_group(method, share, seed):
    t, groups = visits(seed)
    for train, test in runs(Structure(t, groups), method):
        assert len(train) + len(test) == len(t)
        assert np.abs(np.bincount(t[test]) - share * np.bincount(t)).max() <= 12


def test_forward_tests_each_late_row_once_after_all_before_it():
    times = np.random.default_rng(0).permutation(100).astype(float)
    found = runs(Structure(np.arange(100) % 2, times=times), "forward", folds=5)
    assert [sorted(times[test]) for _, test in found] == np.arange(50, 100).reshape(5, 10).tolist()
    assert [len(train) for train, _ in found] == [50, 60, 70, 80, 90]


def test_beyond_max_rows_the_runs_use_a_sample_of_whole_groups():
    t, groups = visits(0, 300)
    splits = split(Structure(t, groups), "d", 0, "folds", [1], {}, max_rows=500)
    used = np.concatenate(splits.run(0))
    assert splits.sampled == len(used) == pytest.approx(500, abs=12)
    assert np.isin(groups, groups[used]).sum() == len(used)


def test_with_times_a_file_sorted_by_class_is_not_shuffled():
    [(train, test)] = runs(Structure(np.repeat([0, 1], 30), times=np.arange(60.0)), "leading")
    assert (train.max(), test.min()) == (39, 40)


@pytest.mark.parametrize(
    "roles, message",
    [
        (Structure(np.arange(8) % 2, groups=np.arange(8) // 2), "one group on both sides"),
        (Structure(np.arange(8) % 2, times=np.arange(8.0)), "trains on the future"),
        (Structure(np.arange(8) % 2, groups=np.zeros(8, int)), "all the rows are in one group"),
        (Structure(np.arange(8) % 2, times=np.ones(8)), "none is later"),
    ],
)
def test_a_leak_is_refused_whatever_the_splitter(monkeypatch, roles, message):
    alternate = Scheme([(np.arange(1, 8, 2), np.arange(0, 8, 2))], "alternate", "")
    monkeypatch.setitem(SPLITTERS, "alternate", lambda roles, rng: alternate)
    with pytest.raises(linlab.LinlabError, match=message):
        runs(roles, "alternate")


@pytest.mark.parametrize("digits", [8, 1])
def test_copies_stay_together(digits):
    X, t = blobs(100, 6)
    rows = np.random.default_rng(0).permutation(np.r_[:100, :40, :10])
    splits = splits_of(dataset(X.round(digits)[rows], t[rows]))
    assert splits.copies == 50
    assert all(not {*rows[a]} & {*rows[b]} for a, b in map(splits.run, range(10)))


def test_copies_join_the_groups_that_they_fall_in():
    X, t = blobs(40)
    X[39] = X[0]
    groups = structure_of(dataset(X, t, groups=np.arange(40) // 2)).groups
    assert len(set(groups)) == 19
    assert len(set(groups[[0, 1, 38, 39]])) == 1


@pytest.mark.parametrize("n, d, levels", [(2000, 3, 3), (300, 8, 2), (500, 4, 10), (100, 1, 60)])
@pytest.mark.parametrize("seed", range(5))
def test_rows_that_are_equal_by_chance_are_no_copies(n, d, levels, seed):
    rng = np.random.default_rng(seed)
    common = rng.standard_normal((n, 1))  # makes the columns correlated
    X = np.floor(levels / (1 + np.exp(common + 1.5 * rng.standard_normal((n, d)))))
    X = np.column_stack([X, np.ones(n)])
    assert len(np.unique(X, axis=0)) < n
    assert structure_of(dataset(X, rng.integers(0, 2, n))).groups is None


@pytest.mark.parametrize("originals, repeats", [(20, 15), (3, 100), (1, 200), (100, 3)])
@pytest.mark.parametrize("digits", [3, 0])
def test_oversampled_rows_are_copies_however_often_they_repeat(originals, repeats, digits):
    X = blobs(300 + originals, 8, gap=0)[0].round(digits)
    rows = np.r_[:300, np.repeat(np.arange(300, len(X)), repeats)]
    roles = structure_of(dataset(X[rows], (rows >= 300).astype(int)))
    assert len(set(roles.groups[300:])) == originals


@pytest.mark.parametrize("label", [[0], [0, 1]])
def test_a_row_of_zeros_is_a_common_case(label):
    X, t = blobs(300)
    X[:100], t[:100] = 0, np.resize(label, 100)
    assert structure_of(dataset(X, t)).groups is None


def test_a_few_combinations_that_decide_the_label_are_no_copies():
    X = np.random.default_rng(0).integers(3, size=(900, 3)).astype(float)
    data = dataset(np.column_stack([X, 10 * X[:, 0]]), (X.sum(axis=1) > 3).astype(int))
    assert structure_of(data).groups is None


def test_copies_are_judged_on_the_columns_of_the_file_but_for_its_identifiers():
    X, t = blobs(50)
    rows = np.arange(200) % 50
    frame = pd.DataFrame(X[rows], columns=[*"abcd"]).assign(id=range(200), label=t[rows])
    days = pd.date_range("2020-01-01", periods=200)[np.random.default_rng(0).permutation(200)]
    assert structure_of(linlab.load(frame.assign(day=days))).copies == 0
    assert structure_of(linlab.load(frame.assign(day=days[rows]))).copies == 150
    assert structure_of(linlab.load(frame, drop=["id"])).copies == 150


def test_the_common_findings_in_a_real_table_are_no_copies(shared):
    assert structure_of(linlab.load(shared / "datasets/cs760/breast-cancer.data")).groups is None
