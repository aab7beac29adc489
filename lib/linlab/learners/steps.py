"""A learner is a function `learner(X, t, rng, **options)` that yields steps."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import Any, NamedTuple

from linlab.learners.models import Model


class Status(StrEnum):
    """How a fit ended: the last step's note "status". A closed form may leave it out."""

    CONVERGED = "converged"
    STOPPED_EARLY = "stopped early"
    CAP = "hit the cap"
    DIVERGED = "diverged"
    ONE_CLASS = "one class only"


class Inputs(StrEnum):
    """The units in which a logistic learner saw the columns: its note "inputs"."""

    AS_GIVEN = "as given"
    STANDARDISED = "standardised"


class Step(NamedTuple):
    """A model on the way; the last step is the answer.

    A note is a number, a string or a one-dimensional array. One that is costly to compute can be
    `Deferred`, and is then computed off the clock or not at all.
    """

    iteration: int
    model: Model
    notes: Mapping[str, Any] = MappingProxyType({})

    @property
    def status(self) -> str:
        return str(self.notes.get("status", Status.CONVERGED))


# X is n × d, float64, finite and not to be changed; t is n integers, both 0 and 1 among them.
Learner = Callable[..., Iterator[Step]]


def last(steps: Iterable[Step]) -> Step:
    """Run a learner to its end."""
    return deque(steps, maxlen=1)[0]
