"""`linlab.fit`: train one learner on a table or on arrays."""

import os
import warnings
from dataclasses import fields
from functools import cache, lru_cache
from typing import Any

import numpy as np

from linlab.classifier import Classifier
from linlab.config.definitions import Use, define
from linlab.config.layers import DEFAULTS, read_yaml
from linlab.data.dataset import Dataset, Encoding, Feature
from linlab.data.loading import facts
from linlab.data.options import Reading
from linlab.data.source import library_of
from linlab.errors import LinlabError
from linlab.learners import assembly
from linlab.learners.guard import matrix
from linlab.learners.steps import Learner
from linlab.options import Whole, convert
from linlab.store.record import Array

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

    from linlab.data.memory import load, load_apart  # which a fit on arrays never needs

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
