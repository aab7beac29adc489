"""A saved model: all that is needed to classify the rows of a new file."""

import math
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from linlab.config.layers import own_modules
from linlab.data.dataset import Encoding
from linlab.errors import LinlabError
from linlab.imports import import_module, module_name
from linlab.learners.models import Transformed
from linlab.store import estimators
from linlab.store.archive import foreign_modules, imported_record, read_arrays, restore
from linlab.store.record import Array, Record


@dataclass(frozen=True, eq=False)
class Classifier(Transformed):
    """`model`, with how a file's columns become X, the classes' names, and where it came from."""

    encoding: Encoding
    history: tuple[tuple[str, str], ...]  # a heading and its text, for people to read
    threshold: float = 0.5  # the least probability at which a row is called positive

    def decision_function(self, X: Array) -> Array:
        if self.threshold == 0.5:
            return super().decision_function(X)
        return self.log_odds(X) - math.log(self.threshold / (1 - self.threshold))

    def transform(self, X: Array) -> Array:
        return X

    @property
    def weights(self) -> Any:
        return self.model.weights  # type: ignore[attr-defined]


def load_model(path: str | Path, trust: str | Iterable[str] = ()) -> Classifier:
    """Open a model that `linlab fit` saved.

    A model of a user's own class needs that class's module. Importing runs it, so it is imported
    only if `trust` names it, or a learner in the working folder's config.yaml is defined in it.
    In another library's estimator, a type for which skops does not vouch opens only if `trust`
    names it or its module.
    """
    named = [module_name(one) for one in ([trust] if isinstance(trust, str) else trust)]

    def find(module: str, name: str) -> type[Record]:
        types = _untrusted_types(path)  # which are no modules to import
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

    return restore(Path(path), Classifier, find, named)


def trust_flags(path: str | Path) -> str:
    """The words with which `linlab predict` opens what is not linlab's in a model's file."""
    return estimators.flags([*foreign_modules(Path(path)), *_untrusted_types(path)])


def _untrusted_types(path: str | Path) -> list[str]:
    return estimators.untrusted(read_arrays(Path(path)), Path(path))
