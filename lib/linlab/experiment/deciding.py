"""Which measure decides a study on one data set."""

import numpy as np

from linlab.errors import LinlabError
from linlab.experiment.measures import MEASURES, chosen
from linlab.experiment.splits import Splits
from linlab.store.record import Array


def deciding(measure: str, t: Array, splits: Splits) -> str:
    """The name of the measure that decides. Some run's test rows must be able to give it."""
    name, tested = chosen(measure, t), (t[rows[rows >= 0]] for rows in splits.test)
    if not all(np.isnan(MEASURES[name].value(truth, np.zeros(len(truth)))) for truth in tested):
        return name
    if measure == "auto":
        return "error"
    raise LinlabError(
        f"the tested rows lack a class, so there is no {MEASURES[name].title}; split them "
        "otherwise, or choose the measure error"
    )
