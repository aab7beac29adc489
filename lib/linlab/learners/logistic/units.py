"""The prior N(0, I/α) suits columns of unit size, so that is what the logistic learners see."""

from collections.abc import Callable, Iterator
from typing import Literal

from linlab.learners.logistic.objective import Rows
from linlab.learners.scaling import Scaled, standard
from linlab.learners.steps import Inputs, Step
from linlab.store.record import Array

Scale = Literal["auto", "standard", "none"]  # auto is standard, unless the configuration says none


def in_units(
    scale: Scale, learn: Callable[[Rows, str], Iterator[Step]], X: Array, t: Array
) -> Iterator[Step]:
    """Run `learn` on the rows of X, standardised or as given, and tell it which."""
    if scale == "none":
        yield from learn(Rows(X, t), Inputs.AS_GIVEN)
        return
    units = standard(X)
    for iteration, model, notes in learn(Rows(X, t, units), Inputs.STANDARDISED):
        yield Step(iteration, Scaled(model, *units), notes)
