"""A saved model: all that is needed to classify the rows of a new file."""

import math
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from linlab.data.dataset import Dataset, Encoding, FeatureTable
from linlab.data.files.limits import library_of
from linlab.errors import LinlabError
from linlab.learners.base import Status, Transformed
from linlab.learners.wrappers import as_matrix
from linlab.options import Count, convert
from linlab.store import estimators
from linlab.store.archive import foreign_modules, read_arrays, save
from linlab.store.files import replacing
from linlab.store.record import Array
from linlab.wording import listed

if TYPE_CHECKING:
    from linlab.explanation import Explanation


@dataclass(frozen=True, eq=False, repr=False)
class Classifier(Transformed):
    """A trained model that knows its columns and its classes, and can be saved.

    `linlab.fit`, `linlab.load_model` and `Result.model` give one. Its methods take X as an array
    laid out like `columns`, or as a DataFrame with the columns that it was trained on. It inherits
    `predict`, `predict_proba` and `log_odds` from `linlab.Model`.

    Attributes
    ----------
    model : Model
        The learner's own model, which takes arrays.
    encoding : Encoding
        How a table's columns become X, and the names of the classes.
    history : tuple of (str, str)
        Where the model came from, as headings with their texts, for people to read.
    threshold : float
        The least probability at which the positive class is predicted.
    thresholded : bool
        Whether `threshold` applies even if it is ½, where `model` would otherwise decide.
    development : tuple of (str, float, float, float)
        Each measure's name, held-out value and 95% interval, if `compare` made the model.
    typical : array or None
        The row from which `explain` measures, with a value for each of `features`. Without it,
        the values that fill in unknown ones are used.

    Examples
    --------
    >>> import linlab
    >>> data = linlab.load("pp3data/samples/penguins.data")
    >>> model = linlab.fit("lda", data)
    >>> model.predict(data.X[:3]).tolist()
    [0, 1, 0]
    >>> model.predict_proba(data.X[:3]).shape
    (3, 2)
    """

    encoding: Encoding
    history: tuple[tuple[str, str], ...]
    threshold: float = 0.5
    thresholded: bool = False
    development: tuple[tuple[str, float, float, float], ...] = ()
    typical: Array | None = None

    def decision_function(self, X: Any) -> Array:
        """Return a score for each row of X. A score of 0 or more predicts the positive class.

        Where `threshold` applies, the score is the log odds minus those of the threshold. With more
        than two classes, a row has a score for each, and the highest wins.

        Examples
        --------
        >>> import linlab
        >>> data = linlab.load("pp3data/samples/penguins.data")
        >>> (linlab.fit("lda", data).decision_function(data.X[:3]) >= 0).tolist()
        [False, True, False]
        """
        if self.threshold == 0.5 and not self.thresholded:
            return super().decision_function(X)
        return self.log_odds(X) - math.log(self.threshold / (1 - self.threshold))

    def transform(self, X: Any) -> Any:
        """Return a DataFrame, a data set's `table` or an array in the form that `model` takes.

        Examples
        --------
        >>> import linlab, pandas as pd
        >>> model = linlab.fit("lda", pd.DataFrame({"mass": [3, 4, 6, 7]}), [0, 0, 1, 1])
        >>> model.transform(pd.DataFrame({"ring": ["A7"], "mass": [5]})).tolist()
        [[5.0]]
        """
        if library_of(X):
            from linlab.data.loading import encode_frame

            X = encode_frame(X, self.encoding)
        elif not isinstance(X, FeatureTable):
            X = self.encoding.without_sentinels(as_matrix(X))
            return self._table_of(X) if self.takes_table else X
        if X.encoding is not self.encoding and X.encoding.features != self.encoding.features:
            raise LinlabError("these rows are encoded otherwise than the model's; give a DataFrame")
        return X if self.takes_table else X.matrix()

    def _table_of(self, X: Array) -> FeatureTable:
        if X.shape[1] != (width := self.encoding.spans[-1].stop):
            raise LinlabError(f"X has {X.shape[1]} columns; the model takes {width}")
        if texts := [feature.name for feature in self.encoding.features if feature.kind == "text"]:
            warnings.warn(
                f"linlab: an array holds no text, so {listed(texts)} is unknown; give a DataFrame",
                stacklevel=1,
            )
        return FeatureTable.from_matrix(self.encoding, X)

    def classify(self, X: Any) -> Array:
        """Return the name of each row's predicted class, where `predict` gives its index.

        Examples
        --------
        >>> import linlab
        >>> data = linlab.load("pp3data/samples/penguins.data")
        >>> linlab.fit("lda", data).classify(data.X[:3]).tolist()
        ['female', 'male', 'female']
        """
        return np.array(self.classes)[self.predict(X)]

    def explain(self, X: Any, *, orders: int | None = None) -> Array:
        """Return each feature's contribution to each row's log odds, as rows × `features`.

        They are Shapley values, measured from a typical row, whose own log odds are the `base` of
        `explanation`. A model without probabilities has its score explained. With more than two
        classes, the log odds are those of the predicted class against the rest.

        `orders` is the number of orders of the features to average over: by default 2 to 32, with
        fewer for more features. More are slower and, where features interact, more precise.

        Examples
        --------
        >>> import linlab
        >>> model = linlab.fit("lda", [[0, 1], [1, 0], [2, 2], [4, 1], [5, 0]], [0, 0, 0, 1, 1])
        >>> (model.explain([[5, 1], [2, 1]]) > 0).tolist()
        [[True, False], [False, False]]
        """
        return self.explanation(X, orders=orders).contributions

    def explanation(self, X: Any, *, orders: int | None = None) -> "Explanation":
        """Return the `contributions` of `explain`, each row's `base`, and the class `explained`.

        Examples
        --------
        >>> import linlab
        >>> data = linlab.load("pp3data/samples/penguins.data")
        >>> model = linlab.fit("blr", data)
        >>> found = model.explanation(data.X)
        >>> np.allclose(found.base + found.contributions.sum(axis=1), model.log_odds(data.X))
        True
        """
        from linlab.explanation import explain, filled_in_row  # late: it imports most learners

        orders = None if orders is None else convert(orders, Count, "orders")
        typical = filled_in_row(self.model, self.encoding) if self.typical is None else self.typical
        return explain(self.model, self.encoding, self.transform(X), typical, orders)

    @property
    def features(self) -> list[str]:
        """The names of the table's columns that the model uses, in the order of `explain`."""
        return [feature.name for feature in self.encoding.features]

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes' names, in the order of `predict_proba`. Of two, the second is positive."""
        return self.encoding.classes

    @property
    def columns(self) -> list[str]:
        """A name for each column of X, and so for each weight after w₀."""
        return self.encoding.columns

    @property
    def status(self) -> str:
        """How the fit ended, such as "converged"."""
        return getattr(self.model, "status", Status.CONVERGED.value)

    @property
    def weights(self) -> Any:
        """A linear model's weights, w₀ first, in the units of X."""
        return self.model.weights  # type: ignore[attr-defined]

    @property
    def weights_std(self) -> Any:
        """The posterior standard deviations of `weights`, if the model is Bayesian."""
        return self.model.weights_std  # type: ignore[attr-defined]

    def save(self, path: str | Path) -> None:
        """Write the model to `path`, as the .npz file that `load_model` and `linlab predict` open.

        Examples
        --------
        >>> import linlab, os, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     linlab.fit("lda", "pp3data/samples/penguins.data").save(f"{folder}/sex.npz")
        ...     os.listdir(folder)
        ['sex.npz']
        """
        with replacing(Path(path)) as (draft,):
            save(draft, self)

    def __repr__(self) -> str:
        return "\n".join(f"{heading}: {text}" for heading, text in self.history)


def typical_row(data: Dataset) -> Array:
    """Return the typical value of each feature, as a `FeatureTable` holds it.

    That is the lower median of a number or a date, a category's commonest level, and 0 for a text,
    which stands for one without words. It is NaN where most values are unknown.
    """
    values = data.values
    row, step = np.empty(values.shape[1]), 1 + 1_000_000 // len(values)
    for start in range(0, len(row), step):
        columns = values[:, start : start + step].T.copy()
        columns.sort()  # with NaN last
        known = len(values) - np.isnan(columns).sum(axis=1)
        medians = columns[np.arange(len(columns)), (known - 1) // 2]
        row[start : start + step] = np.where(2 * known < len(values), np.nan, medians)
    for j, feature in enumerate(data.encoding.features):
        if (feature.levels or feature.kind == "text") and not np.isnan(row[j]):
            codes = values[values[:, j] >= 0, j].astype(np.intp)
            row[j] = np.bincount(codes, minlength=1).argmax() if feature.levels else 0
    return row


def trust_flags(path: str | Path) -> str:
    """Return the `--trust` options that `linlab predict` needs to open the model at `path`."""
    arrays = estimators_in(path)
    return estimators.flags([*foreign_modules(arrays), *estimators.untrusted(arrays, Path(path))])


def estimators_in(path: str | Path) -> dict[str, Array]:
    """Return a model file's layout and packed estimators, without its other arrays."""
    return read_arrays(Path(path), estimators.SUFFIX)
