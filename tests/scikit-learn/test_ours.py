"""linlab's learners as scikit-learn estimators."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.ensemble import StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator

import linlab
from linlab.sklearn import Estimator
from problems import LEARNERS, blobs, logistic_optimum

X, t = blobs(150, gap=2)


class Chaotic(Estimator):
    """A step of 1 never settles, so its last accuracy turns on how the processor rounds."""

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags


@pytest.mark.filterwarnings("ignore:Skipping check check_array_api_input")
@pytest.mark.parametrize("name", LEARNERS)
def test_check_estimator(name):
    kind = Chaotic if name == "eta-1" else Estimator
    check_estimator(kind(name, **{"n_estimators": 10} if name == "forest" else {}))


def test_it_answers_as_linlab_fit_does_in_the_users_labels():
    gaps, labels = np.where(X > 2, np.nan, X), np.array(["no", "yes"])
    ours = Estimator("mlp", hidden=5, random_state=3).fit(gaps, labels[t])
    model = linlab.fit("mlp", gaps, t, hidden=5, seed=3)
    assert np.array_equal(ours.predict_proba(gaps), model.predict_proba(gaps))
    assert np.array_equal(ours.predict(gaps), labels[model.predict(gaps)])


def test_a_linear_learner_has_coefficients():
    ours = Estimator("blr", scale="none").fit(X, t)
    assert np.r_[ours.intercept_, ours.coef_[0]] == pytest.approx(logistic_optimum(X, t), abs=1e-3)
    assert not hasattr(Estimator("qda").fit(X, t), "coef_")


def test_a_score_of_zero_is_positive_in_every_method():
    ours = Estimator("lda").fit([[1.0], [1.0]], [0, 1])
    assert ours.model_.decision_function([[1.0]]) == 0
    assert ours.predict([[1.0]]) == ours.predict_proba([[1.0]]).argmax() == 1


def test_cross_val_score():
    folds = StratifiedKFold(3).split(X, t)
    expected = [np.mean(linlab.fit("svm", X[a], t[a]).predict(X[b]) == t[b]) for a, b in folds]
    assert cross_val_score(Estimator("svm"), X, t, cv=3) == pytest.approx(expected)


def test_a_grid_search_over_options_and_learners_in_a_pipeline():
    ring = (np.abs(X[:, 0]) > 1).astype(int)
    pipeline = make_pipeline(PolynomialFeatures(), Estimator("blr"))
    grid = [{"estimator__alpha": [1e6, 0.1]}, {"estimator__name": ["lda"]}]
    search = GridSearchCV(pipeline, grid, cv=3, scoring="neg_log_loss").fit(X, ring)
    assert search.best_params_ == {"estimator__alpha": 0.1} and search.score(X, ring) > -0.2
    assert pipeline[-1].get_params() == {"name": "blr", "random_state": 0}
    assert repr(clone(search.best_estimator_[-1])) == "Estimator(alpha=0.1)"


@pytest.mark.parametrize(
    ("estimator", "key"),
    [
        (Estimator(LogisticRegression()), "name__C"),
        (Estimator(make_pipeline(LogisticRegression())), "name__logisticregression__C"),
        (Estimator(make_pipeline(LogisticRegression())), "logisticregression__C"),
        (Estimator("svm"), "name__C"),
        (Estimator("kernel", base=LogisticRegression()), "base__C"),
        (Estimator("kernel", base="svm"), "base__C"),
    ],
)
def test_a_nested_parameter_reaches_its_learner(estimator, key):
    weak, strong = (clone(clone(estimator).set_params(**{key: C})).fit(X, t) for C in (1e-6, 1))
    assert np.ptp(weak.decision_function(X)) < 0.05 < 1 < np.ptp(strong.decision_function(X))
    search = GridSearchCV(estimator, {key: [1e-9, 1]}, cv=2, scoring=spread, error_score="raise")
    assert search.fit(X, t).best_params_ == {key: 1}


def spread(estimator, X, _):
    return np.ptp(estimator.decision_function(X))


def test_nested_parameters_are_listed_and_set_on_the_estimator_given_with_them():
    ours = Estimator("kernel").set_params(base__C=5, base=LogisticRegression())
    assert ours.get_params()["base__C"] == clone(ours).get_params()["base"].C == 5
    assert ours.get_params(deep=False).keys() == {"name", "random_state", "base"}
    assert Estimator().set_params(name__C=2, name=LogisticRegression()).get_params()["name__C"] == 2


@pytest.mark.parametrize("name", ["blr", "svm"])
def test_one_against_the_rest(name):
    flowers, kinds = load_iris(return_X_y=True)
    assert OneVsRestClassifier(Estimator(name)).fit(flowers, kinds).score(flowers, kinds) > 0.93
    names = np.array(["setosa", "versicolor", "virginica"])[kinds]
    ours = Estimator(name).fit(flowers, names)
    assert ours.decision_function(flowers).shape == (150, 3) and ours.score(flowers, names) > 0.93


def test_scikit_learns_checks_include_those_of_many_classes():
    assert get_tags(Estimator()).classifier_tags.multi_class


def test_whether_it_gives_probabilities_is_known_before_fitting():
    members = [("a", Estimator("svm")), ("b", Estimator("kernel", base="blr"))]
    stack = StackingClassifier(members, cv=2).fit(X, t)
    assert stack.stack_method_ == ["decision_function", "predict_proba"]


def test_mistakes_are_named_by_fit():
    with pytest.raises(linlab.LinlabError, match="did you mean 'alpha'"):
        Estimator("blr", alpa=1).fit(X, t)
    with pytest.raises(linlab.LinlabError, match="infinite"):
        Estimator("blr").fit(np.where(X > 2, np.inf, X), t)
