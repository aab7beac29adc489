"""Each learner's accuracy in every fold, with its mean and interval."""

import numpy as np
from matplotlib.figure import Figure

from linlab.experiment.endings import tally
from linlab.experiment.summarise import summary
from linlab.plot.results import Results
from linlab.plot.style import WIDE, panels, percent, short
from linlab.store.tables import mean_of


def draw(results: Results) -> Figure:
    ranked = sorted(results.largest.items(), key=lambda item: mean_of(item[1], "error") or 0)
    first = ranked[0][1]
    unit = "fold" if results.splits.method == "folds" else "run"
    majority = 1 - (mean_of(first, "majority_error") or 0)
    note = (
        f"Dots are {unit}s; diamonds are means, with 95% intervals. "
        f"Always predicting the majority class scores {majority:.1%}."
    )
    height = 0.6 + 0.21 * len(ranked)
    figure, (axes,) = panels(results, f"accuracy over {len(first)} {unit}s", note, 1, height, WIDE)
    captions = []
    for y, (learner, rows) in enumerate(ranked):
        errors, colour = np.array([row["error"] for row in rows]), results.colours[learner]
        [overall] = summary(rows)
        interval = overall["accuracy_low"], overall["accuracy_high"]
        spread = y + np.linspace(-0.28, 0.28, len(rows))
        axes.plot(1 - errors, spread, "o", color=colour, ms=2.6, mew=0, alpha=0.55)
        axes.plot(interval, [y, y], color=colour, lw=1.6, solid_capstyle="butt")
        axes.plot(1 - errors.mean(), y, "D", color=colour, ms=5.5, mec="white", mew=0.6)
        captions.append(f"{1 - errors.mean():.1%}   {tally(rows)}")
    axes.set_yticks(range(len(ranked)), [short(learner, 24) for learner, _ in ranked])
    axes.set(xlabel="Test accuracy", ylim=(len(ranked) - 0.5, -0.5))
    axes.grid(axis="y", visible=False)
    percent(axes.xaxis)
    margin = axes.twinx()
    margin.set_yticks(range(len(ranked)), captions)
    margin.set_ylim(axes.get_ylim())
    margin.grid(visible=False)
    margin.tick_params(length=0, labelcolor="#444444")
    return figure
