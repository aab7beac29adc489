"""linlab's learners as scikit-learn estimators."""

from typing import Any, Self

import numpy as np

from linlab.api import fit
from linlab.errors import LinlabError
from linlab.imports import NEEDS_EXTRA
from linlab.scoring import class_probabilities, decided
from linlab.store.record import Array

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"linlab.sklearn {NEEDS_EXTRA}", name=error.name) from None

READING = {"dtype": np.float64, "ensure_all_finite": False}  # linlab fills NaN and refuses ∞
HAIR = 1e-12  # linlab calls a score of 0 positive, but scikit-learn only one above it


def _gives_probabilities(estimator: "Estimator") -> bool:
    """Say whether the estimator has `predict_proba`.

    Only a trained model can tell, so before `fit` the learner is trained on a tiny data set.
    """
    if hasattr(estimator, "model_"):
        return estimator.model_.probabilistic
    t = np.arange(40) % 2
    X = np.random.default_rng(0).normal(t[:, None], size=(40, 2))
    try:
        return fit(estimator.name, X, t, **estimator._options).probabilistic
    except LinlabError:  # `fit` will report it.
        return True


def _has_parameters(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def _classes(y: Array) -> Array:
    """Return the sorted distinct labels.

    Two classes are found without sorting every label, which could take longer than the fit.
    """
    pair = y[[0, int(np.argmax(y != y[0]))]]
    labels = pair if ((y == pair[0]) | (y == pair[1])).all() else y
    if y.dtype.kind not in "biu":  # Booleans and integers always pass the check.
        check_classification_targets(labels)
    return np.unique(labels)


class Estimator(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn classifier that fits one of linlab's learners, as `linlab.fit` does.

    Parameters
    ----------
    name : str, function or estimator, default "blr"
        The learner, in any form that `linlab.fit` takes.
    random_state : int, RandomState or None, default 0
        The seed of every random choice, or the generator from which that seed is drawn.
    **options
        The learner's options. Each is a parameter, for `set_params` and a grid search.

    Attributes
    ----------
    model_ : Classifier
        linlab's model, after `fit`.
    classes_ : array
        The labels in sorted order. Of two, `classes_[1]` is the positive class.

    Examples
    --------
    >>> import linlab
    >>> from linlab.sklearn import Estimator
    >>> data = linlab.load("pp3data/samples/penguins.data")
    >>> Estimator("lda").fit(data.X, data.t).predict(data.X[:3]).tolist()
    [0, 1, 0]
    >>> Estimator("blr").set_params(alpha=1).get_params()
    {'name': 'blr', 'random_state': 0, 'alpha': 1}
    """

    def __init__(self, name: Any = "blr", *, random_state: Any = 0, **options: Any) -> None:
        self.name, self.random_state, self._options = name, random_state, options

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters by name, the learner's options among them.

        With `deep`, an option that is an estimator adds its own parameters, such as `base__C`.
        """
        nested = {
            f"{option}__{key}": value
            for option, inner in self._options.items()
            if deep and _has_parameters(inner)
            for key, value in inner.get_params().items()
        }
        return super().get_params(deep) | nested | self._options

    def set_params(self, **params: Any) -> Self:
        """Set parameters and return the estimator.

        `name__C` and `base__C` set a parameter of the learner that is `name` or `base`. Any unknown
        name is taken for an option, which `fit` will check.
        """
        own = {key: params.pop(key) for key in ("name", "random_state") if key in params}
        super().set_params(**own)
        owners = self.get_params(deep=False) | params
        for key in list(params):
            owner, _, parameter = key.partition("__")
            if parameter and _has_parameters(owners.get(owner)):
                owners[owner].set_params(**{parameter: params.pop(key)})
            elif parameter and owner == "name":  # A learner's parameters are its options.
                params[parameter] = params.pop(key)
        self._options = self._options | params
        return self

    def fit(self, X: Any, y: Any) -> Self:
        """Train on the n × d features X and the n labels y, and return the estimator.

        X may hold NaN for unknown values. y must hold two classes or more.
        """
        X, y = validate_data(self, X, y, **READING)
        classes = _classes(y)
        if len(classes) == 1:
            raise LinlabError("y holds only one class; a classifier needs two")
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        self.model_ = fit(
            self.name,
            X,
            y == classes[1] if len(classes) == 2 else classes.searchsorted(y),
            **{"seed": seed} | self._options,
        )
        self.classes_ = classes
        return self

    def decision_function(self, X: Any) -> Array:
        """Return a score for each row of X. A score above 0 predicts `classes_[1]`.

        The score is the log odds if the learner gives probabilities. With more than two classes, a
        row has a score for each.
        """
        check_is_fitted(self, "model_")
        scores = self.model_.log_odds(validate_data(self, X, reset=False, **READING))
        return np.where(scores == 0, HAIR, scores) if scores.ndim == 1 else scores

    def predict(self, X: Any) -> Array:
        """Return the predicted label, one of `classes_`, for each row of X."""
        predicted = decided(self.decision_function(X))
        return self.classes_[predicted]

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        """Return a column of probabilities for each of `classes_`, if the learner gives them."""
        return class_probabilities(self.decision_function(X))

    @property
    def coef_(self) -> Array:
        """A linear learner's weights, 1 × d, in the units of X."""
        return self.model_.weights[None, 1:]

    @property
    def intercept_(self) -> Array:
        """A linear learner's intercept w₀, as an array of length 1."""
        return self.model_.weights[:1]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
