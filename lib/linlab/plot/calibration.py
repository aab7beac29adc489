"""Do events given probability p happen that often? Moderated predictions beside plug-in ones."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from linlab.experiment.statistics import wilson
from linlab.learners.models import sigmoid
from linlab.plot.results import Results
from linlab.plot.style import GREY, legend, look, nothing, panels, short
from linlab.store.record import Array
from linlab.store.tables import mean_of

TITLE = "calibration"
EDGES = (0.05, 0.2, 0.4, 0.6, 0.8, 0.95)
FEWEST = 5
NOTE = (
    f"Held-out predictions in {len(EDGES) + 1} bins, with 95% intervals; "
    f"bins of fewer than {FEWEST} are left out. The diagonal is perfect."
)


def draw(results: Results) -> Figure:
    """A panel for each learner that gives probabilities, up to four; Bayesian ones first."""
    log_odds, plug_in = results.arrays("log_odds"), results.arrays("plug_in")
    shown = sorted(log_odds, key=plug_in.__contains__)[::-1][:4]
    if not shown:
        return nothing(results, TITLE, "No learner in this study gives probabilities.")
    figure, row = panels(results, TITLE, NOTE, len(shown), 2.4, sharey=True)
    entries = []
    for axes, learner in zip(row, shown, strict=True):
        axes.plot([0, 1], [0, 1], color=GREY, lw=0.7)
        style, name = look(results, learner), short(learner, 20)
        curves = [
            (log_odds, "log_loss", f"{name} moderated" if learner in plug_in else name, style)
        ]
        if learner in plug_in:
            hollow = style | {"ls": "--", "mfc": "white", "alpha": 0.6}
            curves.append((plug_in, "plug_in_log_loss", f"{name} plug-in", hollow))
        for odds, column, label, line in curves:
            loss = mean_of(results.largest[learner], column)
            entries.append(
                (_reliability(axes, results, odds[learner], line), f"{label}: {loss:.3f}")
            )
        axes.set(title=name, xlabel="Predicted probability")
    row[0].set_ylabel("Share that were positive")
    legend(figure, [(line, label.replace(": ", ": log-loss ")) for line, label in entries])
    return figure


def _reliability(axes: Axes, results: Results, log_odds: Array, style: dict[str, Any]) -> Any:
    tested = results.splits.test >= 0
    rows = results.splits.test[tested]
    p, t = sigmoid(log_odds[tested].astype(float)), results.data.t[rows]
    bins = np.digitize(p, EDGES)
    points = []
    for inside in (bins == i for i in range(len(EDGES) + 1)):
        if (examples := len(np.unique(rows[inside]))) >= FEWEST:
            points.append((p[inside].mean(), t[inside].mean(), *wilson(t[inside].mean(), examples)))
    x, y, low, high = np.reshape(points, (-1, 4)).T
    axes.vlines(x, low, high, color=style["color"], lw=0.7, alpha=style.get("alpha", 1) * 0.7)
    return axes.plot(x, y, lw=1.1, **style)[0]
