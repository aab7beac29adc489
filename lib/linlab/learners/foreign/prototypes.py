"""A prototype is an estimator's class, or an instance to copy. Each fit makes its own from it."""

import copy
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from linlab.errors import LinlabError, choices
from linlab.imports import blaming_users_code, is_estimator
from linlab.options import checked, convert

METHODS = ("predict_proba", "decision_function", "predict")  # that give scores, the best first


def name_of(prototype: Any) -> str:
    return (prototype if isinstance(prototype, type) else type(prototype)).__name__


def checked_options(prototype: Any, given: Any, where: str, loose: Any) -> dict[str, Any]:
    """`given`, whose names the prototype must know. It must also make a classifier.

    Each value is taken as a `loose`, since a default such as "sqrt" does not rule out a number.
    """
    options = convert(given, dict[str, loose], where)
    if isinstance(prototype, type):
        checked(prototype, options, where, typed=False)
    elif options:
        known = prototype.get_params() if hasattr(prototype, "get_params") else {}
        for key in (key for key in options if key not in known):
            raise LinlabError(f"{where}.{key}: unknown key; {choices(key, known)}")
    with blaming_users_code(foreign=True, culprit=where):
        example = made(prototype, options) if options or isinstance(prototype, type) else prototype
        kind = _kind(example)
    # Some methods show only on the class until it is fitted, and others only on the instance.
    scores = any(hasattr(owner, name) for owner in (type(example), example) for name in METHODS)
    if kind != "classifier" or not scores:
        raise LinlabError(f"{where}: {name_of(prototype)} is not a classifier")
    return options


def _kind(estimator: Any) -> str:
    """What it says that it is. One that does not say is taken for a classifier."""
    try:
        return estimator.__sklearn_tags__().estimator_type or "classifier"
    except AttributeError:
        return "classifier"


def made(prototype: Any, options: Mapping[str, Any]) -> Any:
    """A new estimator, which shares nothing with the prototype or the options."""
    options = {key: _by_class(value) for key, value in copy.deepcopy(dict(options)).items()}
    if isinstance(prototype, type):
        return prototype(**options)
    clone = getattr(prototype, "__sklearn_clone__", None)
    estimator = copy.deepcopy(clone() if clone else prototype)  # a frozen part clones to itself
    if options:
        estimator.set_params(**options)
    return estimator


def _by_class(value: Any) -> Any:
    """A configuration's keys are text, but those of `class_weight: {0: 1, 1: 5}` mean classes."""
    if isinstance(value, dict) and value.keys() <= {"0", "1"}:
        return {int(key): item for key, item in value.items()}
    return value


def parts_of(estimator: Any) -> list[Any]:
    """It and all the estimators and splitters inside it, such as a pipeline's steps."""
    found, waiting = {}, [estimator]
    while waiting:
        value = waiting.pop()
        if isinstance(value, list | tuple | dict):
            waiting += value.values() if isinstance(value, dict) else value
        elif isinstance(value, type | str | int | float | None) or id(value) in found:
            continue
        elif is_estimator(value) or hasattr(value, "get_n_splits"):
            found[id(value)] = value
            waiting += getattr(value, "__dict__", {}).values()
    return list(found.values())


def settle(part: Any, rng: np.random.Generator) -> None:
    """Seed it, unless its owner did. Where OpenMP has one thread, as in a job, so has it."""
    settings = getattr(part, "__dict__", {})
    if settings.get("random_state", 0) is None:
        part.random_state = int(rng.integers(2**31))
    alone = (None, 1) if type(part).__module__.startswith("sklearn.") else (1,)  # None may be all
    if settings.get("n_jobs", 1) not in alone and os.environ.get("OMP_NUM_THREADS") == "1":
        part.n_jobs = 1
