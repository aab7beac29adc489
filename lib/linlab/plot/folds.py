"""Each learner's score in every run, with its mean and interval."""

import numpy as np
from matplotlib.figure import Figure

from linlab.experiment.records import tally
from linlab.plot.style import BASELINE, WIDE, Subject, panels, score_axis, short
from linlab.wording import counted


def draw(subject: Subject) -> Figure:
    outcome = subject.outcome
    ranked, measure = outcome.ranked(), outcome.measure
    note = (
        f"Dots are {outcome.noun}s; diamonds are means, with 95% intervals. The dashed line is "
        f"{measure.baseline}, at {measure.text(outcome.baseline())}."
    )
    title = f"{measure.title} over {counted(outcome.runs, outcome.noun)}"
    figure, (axes,) = panels(subject, title, note, 1, 0.6 + 0.21 * len(ranked), WIDE)
    captions = []
    for y, learner in enumerate(ranked):
        point, colour = outcome.learners[learner].curve[-1], subject.colours[learner]
        spread = y + np.linspace(-0.28, 0.28, outcome.runs)
        scores = [fit.score for fit in point.fits]
        axes.plot(scores, spread, "o", color=colour, ms=2.6, mew=0, alpha=0.55, clip_on=False)
        axes.plot(point.interval, [y, y], color=colour, lw=1.6, solid_capstyle="butt")
        axes.plot(point.score, y, "D", color=colour, ms=5.5, mec="white", mew=0.6, clip_on=False)
        captions.append(f"{measure.text(point.score)}\N{EM SPACE}{tally(point.fits)}")
    axes.axvline(outcome.baseline(), **BASELINE)
    axes.set_yticks(range(len(ranked)), [short(learner, 24) for learner in ranked])
    axes.set_ylim(len(ranked) - 0.5, -0.5)
    axes.grid(axis="y", visible=False)
    score_axis(axes, "x", measure)
    for y, caption in enumerate(captions):
        place = axes.get_yaxis_transform()
        axes.text(1.015, y, caption, transform=place, va="center", size=8, color="#444444")
    return figure
