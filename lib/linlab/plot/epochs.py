"""Early stopping at work: η, and training and tuning error, by epoch."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from linlab.plot.style import GREY, Subject, decades, legend, panels, percent, short

TITLE = "early stopping"


def draw(subject: Subject) -> Figure | str:
    """Of the learners that run in epochs, it shows the best with an η and the best without."""
    train, tune, etas = map(subject.outcome.vectors, ("train_error", "tune_error", "eta"))
    finals = {learner: own.final.notes for learner, own in subject.outcome.learners.items()}
    stopping = [
        k for k in subject.outcome.ranked() if k in tune and k in train and "epoch" in finals[k]
    ]
    adaptive = [k for k in stopping if k in etas][:1]
    shown = adaptive + [k for k in stopping if k not in etas][:1]
    if not shown:
        return "No learner in this study trains in epochs."
    note = "The first run. Faint lines show η in the others." if adaptive else "The first run."
    figure, row = panels(subject, TITLE, note, len(adaptive) + len(shown), 2.1)
    for axes, learner in zip(row, adaptive, strict=False):
        eta, colour = etas[learner], subject.colours[learner]
        epochs = np.arange(eta.shape[1]) + 1
        axes.plot(epochs, eta.T, color=colour, lw=0.5, alpha=0.3)
        axes.plot(epochs, eta[0], color=colour, marker=".", markevery=[0])
        axes.set(title=short(learner, 24), ylabel="Learning rate, η")
        decades(axes, "y")
    for axes, learner in zip(row[len(adaptive) :], shown, strict=True):
        chosen, colour = int(finals[learner]["epoch"]), subject.colours[learner]
        epochs = np.arange(tune[learner].shape[1]) + 1
        entries = [
            (axes.plot(epochs, train[learner][0], color="#AAAAAA", lw=0.9)[0], "training rows"),
            (axes.plot(epochs, tune[learner][0], color=colour, lw=0.9)[0], "tuning rows (colour)"),
            (axes.axvline(chosen, color=GREY, ls=":", lw=1.2), "chosen epoch"),
        ]
        axes.plot(chosen, tune[learner][0][chosen - 1], "ko", clip_on=False)
        axes.set(
            title=f"{short(learner, 16)}: epoch {chosen} chosen", ylabel="Error", ylim=(0, None)
        )
        percent(axes.yaxis)
    for axes in row:
        axes.set_xlabel("Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
    legend(figure, entries)
    return figure
