"""Other people's estimators as learners. The truth is the same estimator, fitted directly."""

import pickle
import re
import sys
import warnings
from types import ModuleType

import numpy as np
import pytest
import yaml
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import linlab
from linlab.config.definitions import define, is_foreign
from linlab.config.layers import DEFAULTS, over_defaults, read_yaml
from linlab.config.validation import validate
from linlab.learners import assembly
from problems import blobs
from workspace import ROOT

(X, t), (NEW, TRUTH) = blobs(150, gap=1.5), blobs(400, seed=1, gap=1.5)
FOREST = "sklearn.ensemble:RandomForestClassifier"


class Bare:
    """All that the interface needs, and nothing of scikit-learn's."""

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        self.cut = X[:, self.column].mean()

    def predict(self, X):
        return X[:, self.column] > self.cut


def inner(model):
    while hasattr(model, "model"):
        model = model.model
    return model.estimator


def configured(**entry):
    definition = define("mine", read_yaml(DEFAULTS) | {"learners": {"mine": entry}}, "")
    return assembly.fit(assembly.assemble(definition), X, t, 0)


@pytest.mark.parametrize(
    "estimator",
    [
        RandomForestClassifier(4, random_state=1),  # with probabilities of 0, ½ and 1
        KNeighborsClassifier(2),
        GaussianNB(),
        make_pipeline(StandardScaler(copy=False), LogisticRegression()),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_probabilities_and_decisions_are_the_estimators_own(estimator):
    own, new = clone(estimator).fit(X.copy(), t), NEW.copy()
    model = linlab.fit(estimator, X, t)
    assert np.isfinite(model.log_odds(new)).all()
    assert model.predict_proba(new) == pytest.approx(own.predict_proba(NEW.copy()), abs=1e-9)
    assert np.array_equal(model.predict(new), own.predict(NEW.copy()))
    assert np.array_equal(new, NEW)


def test_without_probabilities_the_decision_function_scores():
    model = linlab.fit("sklearn.svm:SVC", X, t, C=3)
    assert not model.probabilistic
    assert np.array_equal(model.decision_function(NEW), SVC(C=3).fit(X, t).decision_function(NEW))


def test_a_class_with_only_fit_and_predict():
    model = linlab.fit(Bare, X, t, column=2)
    assert not model.probabilistic
    assert np.array_equal(model.predict(NEW), NEW[:, 2] > X[:, 2].mean())


@pytest.mark.parametrize("threshold", [0.2, 0.8])
def test_an_estimators_own_threshold_decides_and_its_ranking_stays(threshold):
    own = FixedThresholdClassifier(LogisticRegression(), threshold=threshold).fit(X, t)
    model = linlab.fit(own, X, t)
    assert np.array_equal(model.predict(NEW), own.predict(NEW)) and not model.probabilistic
    stored = model.decision_function(NEW).astype(np.float32)  # as a study keeps them
    expected = roc_auc_score(TRUTH, own.predict_proba(NEW)[:, 1])
    assert roc_auc_score(TRUTH, stored) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "kind"),
    [("forest", RandomForestClassifier), ("boosting", HistGradientBoostingClassifier)],
)
def test_the_ready_names_are_scikit_learns_at_its_defaults(name, kind):
    expected = kind(random_state=5).fit(X, t).predict_proba(NEW)
    got = linlab.fit(name, X, t, random_state=5).predict_proba(NEW)
    assert got == pytest.approx(expected, abs=1e-8)
    assert is_foreign(define(name, read_yaml(DEFAULTS), ""))


@pytest.mark.parametrize(
    "estimator",
    [
        RandomForestClassifier(3, warm_start=True).fit(NEW, TRUTH),
        make_pipeline(StandardScaler(), SGDClassifier()),
        GridSearchCV(
            KNeighborsClassifier(), {"n_neighbors": range(3, 30, 3)}, cv=KFold(2, shuffle=True)
        ),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_the_seed_decides_and_the_instance_is_never_changed(estimator):
    before = pickle.dumps(estimator)
    scores = [linlab.fit(estimator, X, t, seed=k).log_odds(NEW).tobytes() for k in (0, 0, 1, 2, 3)]
    assert scores[0] == scores[1] and len(set(scores)) > 1
    assert pickle.dumps(estimator) == before


def test_a_frozen_estimator_keeps_its_fit_and_is_not_changed():
    tree = DecisionTreeClassifier().fit(NEW, TRUTH)
    assert np.array_equal(linlab.fit(FrozenEstimator(tree), X, t).predict(NEW), TRUTH)
    assert tree.random_state is None


@pytest.mark.parametrize(("threads", "jobs"), [("1", 1), ("2", 2)])
def test_one_thread_where_openmp_has_one(monkeypatch, threads, jobs):
    monkeypatch.setenv("OMP_NUM_THREADS", threads)
    pipeline = make_pipeline(RandomForestClassifier(2, n_jobs=2))
    assert inner(linlab.fit(pipeline, X, t))[0].n_jobs == jobs


def test_configured_text_is_taken_for_what_it_looks_like():
    options = {"n_estimators": "3", "max_features": "0.5", "max_depth": "null"}
    step = configured(use=FOREST, bootstrap="false", class_weight={"0": "1", "1": "9"}, **options)
    forest = inner(step.model)
    assert (forest.n_estimators, forest.max_features, forest.max_depth) == (3, 0.5, None)
    assert forest.bootstrap is False and forest.class_weight == {0: 1, 1: 9}


def test_an_instance_takes_options_by_their_paths():
    pipeline = make_pipeline(StandardScaler(), SVC())
    assert inner(linlab.fit(pipeline, X, t, svc__C=7))[-1].C == 7 and pipeline[-1].C == 1


@pytest.mark.parametrize("base", [GaussianNB(), GaussianNB, "sklearn.naive_bayes:GaussianNB"])
def test_as_a_wrappers_base(base):
    assert isinstance(inner(linlab.fit("kernel", X, t, base=base)), GaussianNB)
    committee = linlab.fit("boosted", X, t, base=base, rounds=3)
    assert np.mean(committee.predict(NEW) == TRUTH) > 0.7


@pytest.mark.parametrize("base", ["forest", FOREST, RandomForestClassifier(5)])
def test_tuned_searches_an_estimators_options(base):
    grid = {"min_samples_leaf": [999, 5], "n_estimators": [5]}
    assert inner(linlab.fit("tuned", X, t, base=base, grid=grid, folds=2)).min_samples_leaf == 5
    with pytest.raises(linlab.LinlabError, match=r"grid\.depth: unknown key"):
        linlab.fit("tuned", X, t, base=base, grid={"depth": [1]})


def test_instances_and_pipelines_in_compare():
    ring = (np.abs(X[:, 0]) > 0.8).astype(int)
    learners = ["lda", RandomForestClassifier(10), make_pipeline(StandardScaler(), SGDClassifier())]
    before = pickle.dumps(learners)
    result = linlab.compare(X, ring, learners=learners, folds=3)
    assert result.best == "RandomForestClassifier" and not result.failures
    assert np.mean(result.model.predict(NEW) == (np.abs(NEW[:, 0]) > 0.8)) > 0.9
    assert pickle.dumps(learners) == before


def test_the_manuals_examples(monkeypatch, capsys):
    page = (ROOT / "docs/scikit-learn.md").read_text()
    monkeypatch.chdir(ROOT)
    monkeypatch.setitem(sys.modules, "mine", mine := ModuleType("mine"))
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, vars(mine))
    assert "Pipeline" in capsys.readouterr().out
    settings = yaml.load(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1], yaml.BaseLoader)
    assert validate(over_defaults(settings))["learners"]["scaled-svc"]["options"] == {"svc__C": 10}


def test_warnings_become_a_note_and_a_status():
    with warnings.catch_warnings(action="error"):
        step = configured(use="sklearn.linear_model:LogisticRegression", max_iter="2")
    assert (step.status, step.iteration) == ("hit the cap", 2)
    assert step.notes["warning"].startswith("ConvergenceWarning: lbfgs failed")


@pytest.mark.parametrize(
    ("learner", "options", "words"),
    [
        ("forest", {"n_estimator": 3}, "forest.n_estimator: unknown key; did you mean 'n_estimat"),
        (make_pipeline(SVC()), {"svc_C": 3}, "did you mean 'svc__C'"),
        ("sklearn.ensemble:RandomForestClasifier", {}, "did you mean 'RandomForestClassifier'"),
        ("sklearn.ensemble:VotingClassifier", {}, "estimators: this key is required"),
        (LinearRegression, {}, "LinearRegression is not a classifier"),
        (KMeans(2), {}, "KMeans is not a classifier"),
        (StandardScaler(), {}, "StandardScaler is not a classifier"),
        (SVC(C=-1), {}, "SVC: InvalidParameterError: The 'C' parameter"),
        (GridSearchCV(SVC(), {"C": [-1]}), {}, "GridSearchCV: ValueError: All the 5 fits failed"),
        (KNeighborsClassifier(999), {}, "KNeighborsClassifier: ValueError: Expected n_neighbors"),
        (3, {}, "expected a learner's name, a function or an estimator"),
    ],
)
def test_a_mistake_is_one_line(learner, options, words):
    with pytest.raises(linlab.LinlabError, match=words) as refusal:
        linlab.fit(learner, X, t, **options).predict(NEW)
    assert "\n" not in str(refusal.value)


class Disagreeing(LogisticRegression):
    """Its decisions are not those of its probabilities, as with a weighted SVC."""

    def predict(self, X):
        return (self.predict_proba(X)[:, 1] > 0.2).astype(int)


def test_probabilities_stay_as_they_are_where_decisions_disagree():
    own, model = Disagreeing().fit(X, t), linlab.fit(Disagreeing(), X, t)
    assert model.predict_proba(NEW) == pytest.approx(own.predict_proba(NEW), abs=1e-9)
    assert np.array_equal(model.predict(NEW), own.predict(NEW))
    saved = linlab.compare(X, t, learners=[Disagreeing()], threshold=0.5).model
    assert np.array_equal(saved.predict(NEW), own.predict_proba(NEW)[:, 1] >= 0.5)
