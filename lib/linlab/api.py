"""`linlab.fit`: train one learner on arrays."""

from functools import cache, lru_cache
from typing import Any

import numpy as np

from linlab.config.definitions import define
from linlab.config.layers import DEFAULTS, read_yaml
from linlab.data.dataset import Dataset, Encoding, Feature
from linlab.errors import LinlabError
from linlab.learners import assembly
from linlab.learners.guard import Imputed, matrix
from linlab.learners.steps import Learner
from linlab.options import Whole, convert
from linlab.store.record import Array


def fit(learner: str | Learner, X: Any, t: Any, *, seed: int = 0, **options: Any) -> Imputed:
    """Train `learner` (a default one's name, an import path or a function) and return its model.

    X is n × d, with NaN for unknown values; t holds 0 and 1.
    """
    X, t = _arrays(X, t)
    if type(seed) is not int or seed < 0:
        seed = convert(seed, Whole, "seed")
    plain = all(type(value) in (int, float, str, bool) for value in options.values())
    learn = (_remembered if plain and isinstance(learner, str) else _learner)(learner, **options)
    model = assembly.fit(learn, X, t, seed).model
    assert isinstance(model, Imputed)
    return model


def _arrays(X: Any, t: Any) -> tuple[Array, Array]:
    X, t = matrix(X), np.asarray(t)
    if t.shape != (len(X),) or not X.size:
        raise LinlabError(f"X is {X.shape} and t is {t.shape}; they must be (n, d) and (n,)")
    positive = t == 1
    if t.dtype.kind in "US" or np.count_nonzero(positive) != np.count_nonzero(t):
        raise LinlabError("t must hold only 0 and 1; linlab.load encodes other labels")
    return X, positive.astype(np.int64)


def as_dataset(data: Any, t: Any = None, **reading: Any) -> Dataset:
    """From a data set, from anything that `linlab.load` takes, or from arrays."""
    if not isinstance(data, Dataset) and t is None:
        from linlab.data.read import load

        return load(data, **reading)
    if reading:
        raise LinlabError(
            f"{next(iter(reading))}: this option is for a table that is yet to be read"
        )
    if isinstance(data, Dataset):
        return data
    X, t = _arrays(data, t)
    if not np.ptp(t):
        raise LinlabError(f"every row is of class {t[0]}; two classes are needed")
    names = tuple(f"x{j + 1}" for j in range(X.shape[1]))
    return Dataset(X, t, Encoding(tuple(map(Feature, names)), "class", ("0", "1"), fields=names))


@cache
def _defaults() -> dict[str, Any]:
    return read_yaml(DEFAULTS)


def _learner(learner: str | Learner, /, **options: Any) -> Learner:
    where = getattr(learner, "__name__", "fit")
    return assembly.assemble(define(learner, _defaults(), where, options, loose=Any))


_remembered = lru_cache(typed=True)(_learner)
