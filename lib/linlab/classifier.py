"""A saved model: all that is needed to classify the rows of a new file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from linlab.data.dataset import Encoding
from linlab.learners.models import Transformed
from linlab.store.archive import restore
from linlab.store.record import Array


@dataclass(frozen=True, eq=False)
class Classifier(Transformed):
    """`model`, with how a file's columns become X, the classes' names, and where it came from."""

    encoding: Encoding
    history: tuple[tuple[str, str], ...]  # a heading and its text, for people to read

    def transform(self, X: Array) -> Array:
        return X

    @property
    def weights(self) -> Any:
        return self.model.weights  # type: ignore[attr-defined]


def load_model(path: str | Path) -> Classifier:
    """Open a model that `linlab fit` saved."""
    return restore(Path(path), Classifier)
