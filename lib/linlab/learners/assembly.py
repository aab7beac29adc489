"""From a learner's definition to its steps: the one path that every caller takes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from linlab.data.dataset import Dataset, FeatureTable
from linlab.imports import is_estimator, resolve_learner
from linlab.learners.base import Learner, Step, last
from linlab.learners.calibration import calibrated
from linlab.learners.coders import Coded, coded_features, fit_coders
from linlab.learners.traits import Traits, traits_of
from linlab.learners.wrappers import guarded
from linlab.store.record import Array

if TYPE_CHECKING:
    from linlab.config.definitions import Definition


@dataclass(frozen=True)
class Assembled:
    """A learner inside the wrappers that supply what it lacks. It takes any training rows."""

    learner: Learner  # which takes a matrix
    traits: Traits

    def inputs(self, data: Dataset) -> Any:
        """Return the data set's features in the form that costs this learner least."""
        return data.table if coded_features(data.encoding, self.traits.prepared) else data.X

    def __call__(
        self,
        X: Any,
        t: Array,
        rng: np.random.Generator,
        groups: Array | None = None,
        classes: int = 0,
    ) -> Iterator[Step]:
        """Start a fit on a matrix or a `FeatureTable`, whose coders are fitted at once.

        `classes` is their number, if these rows may lack some.
        """
        if not isinstance(X, FeatureTable):
            return self.learner(X, t, rng, groups, classes)
        coders, coded = fit_coders(X, t, groups, self.traits.prepared)
        steps = self.learner(X.matrix(coded), t, rng, groups, classes)
        widths = np.array(X.widths(coded))
        return (step._replace(model=Coded(step.model, coders, widths)) for step in steps)


def assemble(definition: "Definition", calibrate: bool = False) -> Assembled:
    """Return the defined learner with its options and its base bound, ready for any training rows.

    With `calibrate`, its models give probabilities even if its own would not.
    """
    learner = _with_options(definition)
    traits = traits_of(learner)
    return Assembled(
        guarded(partial(calibrated, base=learner) if calibrate else learner, traits), traits
    )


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
