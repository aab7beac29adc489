"""What every CS 760 learner must do: meet its accuracy target, and cope with awkward rows."""

import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.model_selection import StratifiedKFold

from linlab.data.loading import read_dataset
from linlab.learners.base import Model, last
from linlab.learners.boosted import boosted
from linlab.learners.infogain import infogain
from linlab.learners.kernel import kernel
from linlab.learners.logistic import blr
from linlab.learners.mlp import mlp
from linlab.learners.perceptron import perceptron
from linlab.learners.svm import svm
from linlab.learners.voted import voted
from linlab.store.archive import restore, save

LEARNERS = {f.__name__: f for f in (perceptron, voted, boosted, kernel, infogain, mlp, svm)}
LEARNERS |= {"svm-linear": partial(svm, kernel="linear"), "kernel-blr": partial(kernel, base=blr)}
every_learner = pytest.mark.parametrize("name", LEARNERS)


def fit(name, X, t):
    return last(LEARNERS[name](X, t, np.random.default_rng(0))).model


def ten_fold_error(name, X, t):
    folds = StratifiedKFold(10, shuffle=True, random_state=0).split(X, t)
    return np.mean([np.mean(fit(name, X[a], t[a]).predict(X[b]) != t[b]) for a, b in folds])


def blobs(n, d, positives=0.5, seed=0):
    """Two classes six standard deviations apart in each column, sorted by class."""
    t = (np.arange(n) >= n * (1 - positives)).astype(int)
    return np.random.default_rng(seed).standard_normal((n, d)) + 6 * t[:, None], t


@pytest.mark.parametrize(
    ("name", "dataset", "target"),
    [("perceptron", "A", 0.05), ("perceptron", "usps", 0.055), ("kernel", "usps", 0.05)],
)
def test_error_on_the_course_data(shared, name, dataset, target):
    data = read_dataset(shared / "pp3data" / f"{dataset}.csv")
    assert ten_fold_error(name, data.X, data.t) <= target


@pytest.mark.parametrize("name", ["kernel", "infogain", "kernel-blr", "mlp", "svm"])
def test_error_on_two_moons(name):
    assert ten_fold_error(name, *make_moons(1000, noise=0.2, random_state=0)) <= 0.06


AWKWARD = {
    "scales": (300, 3, 0.5, lambda X: X * [1e-8, 1, 1e6] + [0, 2000, 0]),
    "offset": (300, 3, 0.5, lambda X: X * 1e-3 + 1e9),
    "redundant": (300, 3, 0.5, lambda X: np.c_[X, X[:, 0], X @ [1, 2, 3], np.full(len(X), 0.1)]),
    "no variance within classes": (300, 3, 0.5, lambda X: np.c_[X[:, :1] > 3, X[:, 1:] % 1]),
    "wide": (40, 200, 0.5, lambda X: X),
    "rare positives": (500, 3, 0.02, lambda X: X),
}


@every_learner
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_rows_still_give_a_good_fit(name, case):
    *shape, distort = AWKWARD[case]
    (X, t), (X_test, t_test) = blobs(*shape), blobs(*shape, seed=1)
    right = fit(name, distort(X), t).predict(distort(X_test)) == t_test
    assert right[t_test == 0].mean() >= 0.9
    assert right[t_test == 1].mean() >= 0.8


@every_learner
@pytest.mark.parametrize("t", [[0, 1], [1, 0, 0], [0, 1, 1, 1, 1, 1], [0, 1] * 4])
def test_a_handful_of_rows(name, t):
    t = np.array(t)
    X = 5.0 * t[:, None]
    assert fit(name, X, t).predict(X).tolist() == t.tolist()
    assert np.isfinite(fit(name, np.ones((len(t), 2)), t).decision_function(np.eye(2))).all()


@every_learner
def test_repeatable_and_saved_exactly_from_read_only_inputs(name, tmp_path):
    X, t = make_moons(120, noise=0.3, random_state=0)
    X.flags.writeable = t.flags.writeable = False
    save(tmp_path / "model.npz", fit(name, X, t))
    restored = restore(tmp_path / "model.npz", Model)
    assert (restored.decision_function(X) == fit(name, X, t).decision_function(X)).all()


@pytest.mark.slow
def test_importing_the_learners_loads_neither_numba_nor_scipy():
    modules = ", ".join(f"linlab.learners.{name}" for name in LEARNERS if "-" not in name)
    code = f"import sys, {modules}; print(*sorted({{'numba', 'scipy'}} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
