"""Any learner, with its options picked from a grid by cross-validation in the training rows."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Annotated, Any, Literal

import numpy as np

from linlab.learners.base import Learner, Model, Step, last
from linlab.learners.selection import Trial, accuracy, choose
from linlab.learners.svm import svm
from linlab.learners.traits import declares, with_groups
from linlab.learners.wrappers import noting_cap
from linlab.options import NOT_EMPTY, Count, Rule, Several
from linlab.ranking import auc
from linlab.resampling import at_most, hold_out, inner_folds, subset
from linlab.store.record import Array

Values = Annotated[Sequence[Any], NOT_EMPTY]
Grid = Annotated[Mapping[str, Values], Rule("options with their values, as in {C: [1, 10]}", bool)]
GRID = MappingProxyType({"C": (0.1, 1.0, 10.0)})


def _auc(model: Model, X: Array, t: Array) -> float:
    return float(auc(t, model.decision_function(X)).mean())


MERITS = {"auc": _auc, "error": accuracy}


@declares("tuned", searches=True, groups=True)
def tuned(
    X: Array,
    t: Array,
    rng: np.random.Generator,
    groups: Array | None = None,
    *,
    base: Learner = svm,
    grid: Grid = GRID,
    folds: Several = 5,
    by: Literal["auc", "error"] = "auc",
    max_rows: Count = 5000,
) -> Iterator[Step]:
    """Try `base` with each combination in `grid` on the same folds, and refit the best on all rows.

    `grid` maps options of `base` to the values to try. They are compared `by` AUC or error, in
    cross-validation with `folds` folds on at most `max_rows` rows. There are no more folds than
    rows of the rarer class. With one such row nothing can be held out, and the combinations are
    scored on the training rows.

    The refit's last step is yielded, with notes on the chosen values and each combination's score.
    """
    points = [dict(zip(grid, point, strict=True)) for point in itertools.product(*grid.values())]
    learners = [partial(base, **point) for point in points]
    if by == "auc":
        used = at_most(max(max_rows, 2), t, rng)
    else:  # error depends on the classes' shares, which the sample must keep
        used = hold_out(t, max(1 - max_rows / len(t), 0), rng)[0]
    inner = inner_folds(t[used], subset(groups, used), folds, rng)

    def trials(learner: Learner) -> Iterator[Trial]:
        for train, held in ((used[a], used[b]) for a, b in inner):
            own = with_groups(learner, subset(groups, train))
            yield Trial(own, (X[train], t[train]), (X[held], t[held]))

    choice = choose(map(trials, learners), MERITS[by], rng)
    step = last(with_groups(learners[choice.winner], groups)(X, t, rng))
    chosen = ", ".join(f"{key} = {value}" for key, value in points[choice.winner].items())
    notes = noting_cap(step.notes, len(used), len(t), "rows to tune on")
    yield Step(step.iteration, step.model, notes | {"chosen": chosen, "grid_merit": choice.merits})
