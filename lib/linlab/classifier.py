"""A saved model: all that is needed to classify the rows of a new file."""

import math
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from linlab.config.layers import own_modules
from linlab.data.dataset import Encoding
from linlab.data.source import library_of
from linlab.errors import LinlabError, say
from linlab.imports import import_module, module_name
from linlab.learners.models import Transformed
from linlab.store import estimators
from linlab.store.archive import foreign_modules, imported_record, read_arrays, restore, save
from linlab.store.files import replacing
from linlab.store.record import Array, Record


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
        from linlab.data.memory import encoded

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


def load_model(path: str | Path, trust: str | Iterable[str] = ()) -> Classifier:
    """Open a model that `linlab fit` or `save` wrote.

    A model of a user's own class needs that class's module. Importing runs it, so it is imported
    only if `trust` names it, or a learner in the working folder's config.yaml is defined in it.
    In another library's estimator, a type for which skops does not vouch opens only if `trust`
    names it or its module.
    """
    named = [module_name(one) for one in ([trust] if isinstance(trust, str) else trust)]

    def find(module: str, name: str) -> type[Record]:
        types = estimators.untrusted(_estimators_in(path), Path(path))  # not modules to import
        trusted = [one for one in named if one not in types]
        if module not in trusted:
            trusted += own_modules()
        for one in [module] if module in trusted else trusted:  # another may import it in turn
            import_module(one, str(path))
        if found := imported_record(module, name):
            return found
        if module in trusted:
            raise LinlabError(f"{path}: needs the class {name}, which {module} does not define")
        raise LinlabError(
            f"{path}: its class {name} is in the module {module}, which opening it would run; if "
            f"you trust it, add --trust {shlex.quote(module)} (from Python, trust={module!r})"
        )

    classifier = restore(Path(path), Classifier, find, named)
    if mismatch := estimators.version_mismatch(_estimators_in(path)):
        # Another version may open an estimator, and fail only when the estimator is used.
        with estimators.naming_version(mismatch, Path(path)):
            classifier.decision_function(np.full((1, len(classifier.columns)), np.nan))
        say(f"{path}: its predictions may have changed, as {mismatch}")
    return classifier


def trust_flags(path: str | Path) -> str:
    """The words with which `linlab predict` opens what is not linlab's in a model's file."""
    arrays = _estimators_in(path)
    return estimators.flags([*foreign_modules(arrays), *estimators.untrusted(arrays, Path(path))])


def _estimators_in(path: str | Path) -> dict[str, Array]:
    """The file's layout and its packed estimators, without the model's other arrays."""
    return read_arrays(Path(path), estimators.SUFFIX)
