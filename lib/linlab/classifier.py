"""A saved model: all that is needed to classify the rows of a new file."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from linlab.data.dataset import Encoding
from linlab.data.files.limits import library_of
from linlab.learners.base import Transformed
from linlab.store import estimators
from linlab.store.archive import foreign_modules, read_arrays, save
from linlab.store.files import replacing
from linlab.store.record import Array


@dataclass(frozen=True, eq=False, repr=False)
class Classifier(Transformed):
    """`model`, with how a table's columns become X, the classes' names, and where it came from.

    Wherever it takes X, it also takes a DataFrame with the columns that it was trained on.
    """

    encoding: Encoding
    history: tuple[tuple[str, str], ...]  # a heading and its text, for people to read
    threshold: float = 0.5  # the least probability at which a row is called positive
    thresholded: bool = False  # whether that holds even at ½, where `model` would decide by itself

    def decision_function(self, X: Any) -> Array:
        if self.threshold == 0.5 and not self.thresholded:
            return super().decision_function(X)
        return self.log_odds(X) - math.log(self.threshold / (1 - self.threshold))

    def transform(self, X: Any) -> Array:
        if not library_of(X):
            return X
        from linlab.data.loading import encoded

        return encoded(X, self.encoding)

    def classify(self, X: Any) -> Array:
        """The name of each row's class, where `predict` gives 0 or 1."""
        return np.array(self.classes)[self.predict(X)]

    @property
    def classes(self) -> tuple[str, str]:
        return self.encoding.classes

    @property
    def columns(self) -> list[str]:
        """A name for each column of X, and so for each weight after w₀."""
        return self.encoding.columns

    @property
    def status(self) -> str:
        return self.model.status  # type: ignore[attr-defined]

    @property
    def weights(self) -> Any:
        return self.model.weights  # type: ignore[attr-defined]

    @property
    def weights_std(self) -> Any:
        return self.model.weights_std  # type: ignore[attr-defined]

    def save(self, path: str | Path) -> None:
        """Write the file that `load_model` and `linlab predict` open."""
        with replacing(Path(path)) as (draft,):
            save(draft, self)

    def __repr__(self) -> str:
        return "\n".join(f"{heading}: {text}" for heading, text in self.history)


def trust_flags(path: str | Path) -> str:
    """The words with which `linlab predict` opens what is not linlab's in a model's file."""
    arrays = estimators_in(path)
    return estimators.flags([*foreign_modules(arrays), *estimators.untrusted(arrays, Path(path))])


def estimators_in(path: str | Path) -> dict[str, Array]:
    """The file's layout and its packed estimators, without the model's other arrays."""
    return read_arrays(Path(path), estimators.SUFFIX)
