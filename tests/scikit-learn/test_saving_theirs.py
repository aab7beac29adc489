"""Estimators in a model's file: through skops, and opened only as far as they are trusted."""

import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
import sklearn.base
import skops.io
from sklearn.ensemble import RandomForestClassifier

import linlab
from workspace import ROOT

PENGUINS = ROOT / "pp3data/samples/penguins.data"
TREE = "sklearn.tree._tree.Tree"
MINE = """
from dataclasses import dataclass
from pathlib import Path

from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

from linlab import Model, Step

Path("ran").touch()
nameless = make_pipeline(FunctionTransformer(lambda X: X), GaussianNB())

class Bayes(GaussianNB):
    pass

@dataclass(frozen=True)
class Holder(Model):
    tree: DecisionTreeClassifier

    def decision_function(self, X):
        return self.tree.predict(X) - 0.5

def holder(X, t, rng):
    yield Step(1, Holder(DecisionTreeClassifier().fit(X, t)))
"""


@pytest.fixture
def fit(command):
    """Save m.npz, and leave no sign that the user's module ever ran."""
    Path("own.py").write_text(MINE)

    def save(learner, *options):
        answer = command("fit", learner, PENGUINS, "-o", "m.npz", *options)
        sys.modules.pop("own", None)
        Path("ran").unlink(missing_ok=True)
        return answer

    yield save
    sys.modules.pop("own", None)


def test_what_skops_trusts_opens_with_no_flag(fit, command):
    status, summary, _ = fit("sklearn.naive_bayes:GaussianNB")
    assert status == 0 and "--trust" not in summary and sklearn.__version__ in summary
    assert command("predict", "m.npz", PENGUINS)[0] == 0


def test_the_file_holds_a_skops_file_of_the_estimator(fit):
    fit("sklearn.ensemble:RandomForestClassifier", "--set=n_estimators=3", "--set=random_state=1")
    with np.load("m.npz", allow_pickle=False) as file:
        (data,) = (file[key].tobytes() for key in file if key.endswith(".skops"))
    table = linlab.load(PENGUINS)
    expected = RandomForestClassifier(3, random_state=1).fit(table.X, table.t).predict(table.X)
    assert np.array_equal(skops.io.loads(data, trusted=[TREE]).predict(table.X), expected)
    for trust in (TREE, ["sklearn.tree._tree"]):
        assert np.array_equal(linlab.load_model("m.npz", trust).predict(table.X), expected)
    for trust in ((), "sklearn", "sklearn.tree._tree.Other"):
        with pytest.raises(linlab.LinlabError, match=f"--trust {TREE}$"):
            linlab.load_model("m.npz", trust)


@pytest.mark.parametrize("learner", ["boosting", "own:Bayes"])
def test_a_refusal_runs_nothing_and_ends_with_the_words_to_paste(fit, command, learner):
    summary = fit(learner)[1]
    Path("config.yaml").write_text(f"study: {{curves: {{learners: ['{learner}']}}}}")
    assert "Training accuracy" in command("show", "m.npz")[1]
    status, _, refusal = command("predict", "m.npz", PENGUINS)
    assert status == 2 and refusal.count("\n") == 1 and not Path("ran").exists()
    words = refusal.rpartition("or add ")[2]
    assert summary.endswith(words)
    status, _, remarks = command("predict", "m.npz", PENGUINS, *shlex.split(words))
    accuracy = summary.partition("Training accuracy: ")[2].splitlines()[0]
    assert status == 0 and accuracy in remarks


def test_the_line_that_compare_prints_opens_its_model(command):
    tree = "sklearn.tree:DecisionTreeClassifier"
    screen = command("compare", PENGUINS, "--learners", tree, "-o", "out")[1]
    _, *words = shlex.split(screen.partition("For new rows: ")[2].splitlines()[0])
    assert TREE in words
    assert command(*(PENGUINS if word == "new.csv" else word for word in words))[0] == 0


def test_a_users_model_may_hold_an_estimator(fit, command):
    fit("own:holder")
    status, _, remarks = command("predict", "m.npz", PENGUINS, "--trust", TREE, "--trust", "own")
    assert status == 0 and "accuracy 1.0000" in remarks


def test_what_could_not_be_opened_is_not_saved(fit):
    status, _, refusal = fit("own:nameless")
    assert status == 2 and "skops cannot save this Pipeline" in refusal
    assert not Path("m.npz").exists()


def test_another_version_is_one_remark(fit, command, monkeypatch):
    fit("forest", "--set", "n_estimators=3")
    monkeypatch.setattr(sklearn.base, "__version__", "99.0")
    status, _, remarks = command("predict", "m.npz", PENGUINS, "--trust", TREE)
    assert status == 0 and remarks.count("99.0") == 1
    assert f"`pip install scikit-learn=={sklearn.__version__}`" in remarks


@pytest.mark.parametrize("method", ["__setstate__", "predict_proba"])
def test_a_failure_under_another_version_names_the_one_to_install(
    fit, command, monkeypatch, method
):
    def fail(*_):
        raise AttributeError("no such attribute")

    fit("forest", "--set", "n_estimators=3")
    monkeypatch.setattr(RandomForestClassifier, method, fail)
    status, _, refusal = command("predict", "m.npz", PENGUINS, "--trust", TREE)
    assert status == 2 and "no such attribute" in refusal and "pip" not in refusal
    monkeypatch.setattr(sklearn.base, "__version__", "99.0")
    status, _, refusal = command("predict", "m.npz", PENGUINS, "--trust", TREE)
    assert status == 2 and refusal.count("\n") == 1
    assert f"99.0 is installed; run `pip install scikit-learn=={sklearn.__version__}`" in refusal


def test_a_released_model_tells_its_version_too(command, monkeypatch):
    path = ROOT / "tests/models/format-2/forest.npz"
    monkeypatch.setattr(sklearn.base, "__version__", "99.0")
    for flags in [], ["--trust", TREE]:
        assert "scikit-learn==1.9.1`" in command("predict", path, PENGUINS, *flags)[2]


def test_a_damaged_estimator_is_one_line(fit, command):
    fit("sklearn.naive_bayes:GaussianNB")
    with np.load("m.npz") as file:
        arrays = {key: file[key][:99] if key.endswith(".skops") else file[key] for key in file}
    np.savez("m.npz", **arrays)
    status, _, refusal = command("predict", "m.npz", PENGUINS)
    assert status == 2 and "m.npz: skops cannot read it" in refusal
