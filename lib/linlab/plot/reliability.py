"""Predicted probabilities against how often the event then happened."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from linlab.experiment.inference import wilson
from linlab.experiment.records import Outcome
from linlab.store.record import Array

EDGES = (0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95)
FEWEST = 5
NOTE = (
    f"Held-out probabilities in bins of {FEWEST} rows or more, with 95% intervals; "
    "the diagonal is perfect."
)


def reliability(axes: Axes, p: Array, rows: Array, outcome: Outcome, style: dict[str, Any]) -> Any:
    """For the intervals, a row that was tested several times counts once, and so does a group."""
    bins, t, units = np.digitize(p, EDGES), outcome.t[rows], outcome.units_of(rows)
    points = []
    for inside in (bins == i for i in range(len(EDGES) + 1)):
        if len(np.unique(rows[inside])) >= FEWEST:
            share, count = t[inside].mean(), len(np.unique(units[inside]))
            points.append((p[inside].mean(), share, *wilson(share, count)))
    x, y, low, high = np.reshape(points, (-1, 4)).T
    axes.vlines(x, low, high, color=style["color"], lw=0.7, alpha=style.get("alpha", 1) * 0.7)
    return axes.plot(x, y, lw=1.1, **style)[0]
