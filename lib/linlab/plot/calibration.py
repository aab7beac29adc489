"""Do events given probability p happen that often? Moderated predictions beside plug-in ones."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from linlab.experiment.results import Outcome
from linlab.experiment.statistics import wilson
from linlab.learners.models import sigmoid
from linlab.plot.style import GREY, Subject, legend, panels, short
from linlab.store.record import Array

TITLE = "calibration"
EDGES = (0.05, 0.2, 0.4, 0.6, 0.8, 0.95)
FEWEST = 5
NOTE = (
    f"Held-out predictions in {len(EDGES) + 1} bins, with 95% intervals; "
    f"bins of fewer than {FEWEST} are left out. The diagonal is perfect. "
)


def draw(subject: Subject) -> Figure | str:
    """A panel for each learner that gives probabilities, up to four; Bayesian ones first."""
    outcome = subject.outcome
    able = [(learner, own) for learner, own in outcome.learners.items() if own.probabilistic]
    shown = sorted(able, key=lambda item: item[1].plug_in is not None)[::-1][:4]
    if not shown:
        return "No learner in this study gives probabilities."
    constant = f"The class share alone has a log-loss of {outcome.baselines[-1]['log_loss']:.3f}."
    figure, row = panels(subject, TITLE, NOTE + constant, len(shown), 2.4, sharey=True)
    entries = []
    for axes, (learner, own) in zip(row, shown, strict=True):
        axes.plot([0, 1], [0, 1], color=GREY, lw=0.7)
        style, name = subject.look(learner), short(learner, 20)
        curves = [(own.scores, "log_loss", name, style)]
        if own.plug_in is not None:
            hollow = style | {"ls": "--", "mfc": "white", "alpha": 0.6}
            curves = [
                (own.scores, "log_loss", f"{name} moderated", style),
                (own.plug_in, "plug_in_log_loss", f"{name} plug-in", hollow),
            ]
        for odds, measure, label, look in curves:
            line = _reliability(axes, outcome, odds, look)
            entries.append((line, f"{label}: log-loss {own.curve[-1].mean(measure):.3f}"))
        axes.set(title=name, xlabel="Predicted probability")
    row[0].set_ylabel("Share that were positive")
    legend(figure, entries)
    return figure


def _reliability(axes: Axes, outcome: Outcome, log_odds: Array, style: dict[str, Any]) -> Any:
    tested = outcome.test >= 0
    rows = outcome.test[tested]
    p, t = sigmoid(log_odds[tested].astype(float)), outcome.t[rows]
    bins = np.digitize(p, EDGES)
    points = []
    for inside in (bins == i for i in range(len(EDGES) + 1)):
        if (examples := len(np.unique(rows[inside]))) >= FEWEST:
            points.append((p[inside].mean(), t[inside].mean(), *wilson(t[inside].mean(), examples)))
    x, y, low, high = np.reshape(points, (-1, 4)).T
    axes.vlines(x, low, high, color=style["color"], lw=0.7, alpha=style.get("alpha", 1) * 0.7)
    return axes.plot(x, y, lw=1.1, **style)[0]
