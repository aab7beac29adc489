"""From a learner's definition to its steps: the one path that every caller takes."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from linlab.imports import imported, is_estimator
from linlab.learners.guard import guarded
from linlab.learners.steps import Learner, Step, last
from linlab.store.record import Array

if TYPE_CHECKING:
    from linlab.config.definitions import Definition


def assemble(definition: "Definition") -> Learner:
    """The learner with its options and its base, ready for any training rows."""
    return guarded(_with_options(definition))


def fit(learner: Learner, X: Array, t: Array, seed: int) -> Step:
    """The last step of an assembled learner."""
    return last(learner(X, t, np.random.default_rng(seed)))


def _with_options(definition: "Definition") -> Learner:
    base = {"base": _with_options(definition["base"])} if definition["base"] else {}
    learner = imported(definition["use"], "use")
    if is_estimator(learner):
        from linlab.learners.foreign.adapter import learn  # which no other result need depend on

        learner = partial(learn, prototype=learner)
    return partial(learner, **definition["options"], **base)
