"""How fits ended, for figures and the report alike."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

from linlab.experiment.performance import Fit
from linlab.learners.base import Status

SWINGING = -0.9  # the cosine between the last two gradients
SHORT = 0.01  # of the optimum's objective
NORMAL = (Status.CONVERGED, Status.STOPPED_EARLY)


class Ending(StrEnum):
    """What an optimiser's own measurements add to its `Status`."""

    CAP_AT_OPTIMUM = "hit the cap near the optimum"
    OSCILLATING = "hit the cap, oscillating"
    STOPPED_SHORT = "stopped short"


def ending(fit: Fit) -> str:
    """A fit's status, sharpened by what its optimiser measured."""
    status, turn, optimum = fit.status, fit.notes.get("turn"), fit.notes.get("optimum")
    short = optimum and fit.notes["objective"] > (1 + SHORT) * optimum
    if status == Status.CAP and optimum and not short:
        return Ending.CAP_AT_OPTIMUM
    if status == Status.CAP and turn is not None and turn < SWINGING:
        return Ending.OSCILLATING
    if status == Status.CONVERGED and short:
        return Ending.STOPPED_SHORT
    return status


def tally(fits: Sequence[Fit]) -> str:
    """For example `297 converged, 3 hit the cap`."""
    counts = Counter(map(ending, fits))
    return ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
