"""From a learner's definition to its steps: the one path that every caller takes."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from linlab.imports import is_estimator, resolve_learner
from linlab.learners.base import Learner, Step, last
from linlab.learners.calibration import calibrated
from linlab.learners.wrappers import guarded
from linlab.store.record import Array

if TYPE_CHECKING:
    from linlab.config.definitions import Definition


def assemble(definition: "Definition", calibrate: bool = False) -> Learner:
    """Return the defined learner with its options and its base bound, ready for any training rows.

    With `calibrate`, its models give probabilities even if its own would not.
    """
    learner = _with_options(definition)
    return guarded(partial(calibrated, base=learner) if calibrate else learner)


def fit(learner: Learner, X: Array, t: Array, seed: int, groups: Array | None = None) -> Step:
    """Run an assembled learner on X and t with this `seed`, and return its last step."""
    return last(learner(X, t, np.random.default_rng(seed), groups))


def _with_options(definition: "Definition") -> Learner:
    base = {"base": _with_options(definition["base"])} if definition["base"] else {}
    learner = resolve_learner(definition["use"], "use")
    if is_estimator(learner):
        from linlab.learners.foreign import learn  # late: other results do not depend on it

        learner = partial(learn, prototype=learner)
    return partial(learner, **definition["options"], **base)
