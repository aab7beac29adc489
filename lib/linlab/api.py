"""The public functions `fit`, `compare` and `load_model`."""

import os
import shlex
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from linlab.classifier import Classifier, estimators_in
from linlab.config.definitions import Use, define
from linlab.config.layers import DEFAULTS, over_defaults, own_modules, read_yaml
from linlab.config.studies import STUDY
from linlab.data.dataset import Dataset, Encoding, Feature, facts
from linlab.data.files.discovery import data_file, name_of
from linlab.data.files.limits import library_of
from linlab.data.overrides import Reading
from linlab.errors import LinlabError, say
from linlab.imports import import_module, module_name
from linlab.learners import assembly
from linlab.learners.base import Learner
from linlab.learners.wrappers import matrix
from linlab.options import Whole, convert
from linlab.store import estimators
from linlab.store.archive import imported_record, restore
from linlab.store.record import Array, Record

if TYPE_CHECKING:
    from linlab.comparing import Result

PLAIN = {int, float, str, bool}  # a learner with options of these types is assembled only once
READING = ("names", *(field.name for field in fields(Reading)))


def fit(learner: Use, X: Any, t: Any = None, *, seed: int = 0, **options: Any) -> Classifier:
    """Train `learner` (a name, an import path, a function or an estimator) and return its model.

    X is what `linlab.load` gives or takes, and that function's keywords are among the `options`. Or
    it is a DataFrame of features with their labels in t, and each column of numbers gets a weight.
    Or it is an n × d array, with NaN for unknown values, and t holds 0 and 1.
    """
    if type(seed) is not int or seed < 0:
        seed = convert(seed, Whole, "seed")
    notes: list[tuple[str, str]] = []
    if t is not None and (type(X) is np.ndarray or not _is_table(X)):
        X, t = _arrays(X, t)
        encoding, groups = _by_position(X.shape[1]), None
    else:
        reading = {key: options.pop(key) for key in READING if key in options}
        data = as_dataset(X, t, keep_numbers=True, **reading)
        for caution in data.cautions if data is not X else ():  # which nothing else would show
            warnings.warn(f"linlab: {caution}", stacklevel=2)
        X, t, encoding, groups = data.X, data.t, data.encoding, data.groups
        notes = [("Data", facts(data)["description"]), *(("Caution", c) for c in data.cautions)]

    plain = PLAIN.issuperset(map(type, options.values()))
    if plain and isinstance(learner, str):
        learn, title = _remembered(learner, **options)
    else:
        learn, title = _prepare(learner, **options)
    step = assembly.fit(learn, X, t, seed, groups)
    return Classifier(step.model, encoding, (("Learner", f"{title}, seed {seed}"), *notes))


def compare(
    data: Any,
    t: Any = None,
    *,
    learners: Sequence[Any] | Mapping[str, Any] | None = None,
    measure: str | None = None,
    threshold: float | None = None,
    folds: int | None = None,
    seed: int = 0,
    **reading: Any,
) -> "Result":
    """Which learner is best for these data, how much more data would help, and what matters.

    `data` is what `linlab.load` gives, or anything that it takes with its options in `reading`, or
    an n × d array with `t`. Each of `learners` is anything that `linlab.fit` takes; a mapping gives
    them names. It reads no config.yaml and writes no file.
    """
    from linlab.comparing import run  # with every stage, which `fit` does not need
    from linlab.config.validation import validate

    given = _named(learners) if learners is not None else {}
    study = {"measure": measure, "learners": list(given) or None, "split": {"folds": folds}}
    known = over_defaults()["learners"]
    own = {
        name: known[one] if isinstance(one, str) and one in known else {"use": one}
        for name, one in given.items()
        if one is not name
    }
    settings = {"study": {STUDY: study}, "learners": own, "seed": seed, "threshold": threshold}
    config = validate(over_defaults(settings), only=STUDY)
    file = data_file(Path(data)) if isinstance(data, str | os.PathLike) else None
    return run(as_dataset(data, t, **reading), name_of(file) if file else "data", config, file)


def _named(learners: Sequence[Any] | Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(learners, Mapping):
        return dict(learners)
    named: dict[str, Any] = {}
    for one in [learners] if isinstance(learners, str) else learners:
        name = title_of(one)
        named[f"{name}-{len(named) + 1}" if name in named else name] = one
    if not named:
        raise LinlabError("learners: name at least one")
    return named


def load_model(path: str | Path, trust: str | Iterable[str] = ()) -> Classifier:
    """Open a model that `linlab fit` or `save` wrote.

    A model of a user's own class needs that class's module. Importing runs it, so it is imported
    only if `trust` names it, or a learner in the working folder's config.yaml is defined in it.
    In another library's estimator, a type for which skops does not vouch opens only if `trust`
    names it or its module.
    """
    named = [module_name(one) for one in ([trust] if isinstance(trust, str) else trust)]

    def find(module: str, name: str) -> type[Record]:
        types = estimators.untrusted(estimators_in(path), Path(path))  # not modules to import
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
    if mismatch := estimators.version_mismatch(estimators_in(path)):
        # Another version may open an estimator, and fail only when the estimator is used.
        with estimators.naming_version(mismatch, Path(path)):
            classifier.decision_function(np.full((1, len(classifier.columns)), np.nan))
        say(f"{path}: its predictions may have changed, as {mismatch}")
    return classifier


def as_dataset(data: Any, t: Any = None, keep_numbers: bool = False, **reading: Any) -> Dataset:
    """From a data set, from anything that `linlab.load` takes, or from features and labels apart.

    With `keep_numbers`, a frame of features loses no column of numbers. An array never does.
    """
    if t is not None and _is_table(data) and not library_of(data):
        raise LinlabError("a file or a data set brings its own labels; leave t out")
    if isinstance(data, Dataset):
        for option in reading:
            raise LinlabError(f"{option}: this option is for a table that is yet to be read")
        return data

    from linlab.data.loading import (
        load,
        load_apart,  # which a fit on arrays never needs
    )

    if t is None:
        return load(data, **reading)
    if library_of(data):
        return load_apart(data, t, keep_numbers, **reading)
    return load_apart(matrix(data), t, keep_numbers=True, **reading)


def _is_table(data: object) -> bool:
    return isinstance(data, Dataset | str | os.PathLike) or bool(library_of(data))


def _arrays(X: Any, t: Any) -> tuple[Array, Array]:
    X, t = matrix(X), np.asarray(t)
    if t.shape != (len(X),) or not X.size:
        raise LinlabError(f"X is {X.shape} and t is {t.shape}; they must be (n, d) and (n,)")
    positive = t == 1
    if t.dtype.kind in "US" or np.count_nonzero(positive) != np.count_nonzero(t):
        raise LinlabError("t must hold only 0 and 1; linlab.load encodes other labels")
    return X, positive.astype(np.int64)


@lru_cache(8)
def _by_position(width: int) -> Encoding:
    """That of a file without a header, whose last column is the label."""
    names = [f"x{j + 1}" for j in range(width)]
    return Encoding(tuple(map(Feature, names)), "class", ("0", "1"), fields=(*names, "class"))


@cache
def _defaults() -> dict[str, Any]:
    return read_yaml(DEFAULTS)


def _prepare(learner: Use, /, **options: Any) -> tuple[Learner, str]:
    """The assembled learner, and its name and options for people to read."""
    where = getattr(learner, "__name__", "fit")
    definition = define(learner, _defaults(), where, options, loose=Any)
    settings = (f"{option} {value}" for option, value in options.items())
    return assembly.assemble(definition), ", ".join([title_of(learner), *settings])


def title_of(learner: Use) -> str:
    """A function or an estimator goes by its own name, or its class's."""
    if isinstance(learner, str):
        return learner
    return getattr(learner, "__name__", type(learner).__name__)


_remembered = lru_cache(typed=True)(_prepare)
