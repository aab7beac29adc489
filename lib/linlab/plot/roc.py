"""What any threshold on the scores would give: ROC and precision–recall curves."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from linlab.experiment.records import Outcome
from linlab.plot.style import BASELINE, Subject, legend, panels, percent, short
from linlab.store.record import Array

MOST = 6
GRID = np.linspace(0, 1, 201)


def draw(subject: Subject) -> Figure | str:
    outcome = subject.outcome
    if "auc" not in outcome.baselines[-1]:
        return "No run tests rows of both classes."
    shown = outcome.ranked()[:MOST]
    which = f"The best {MOST} by {outcome.measure.title}. " if len(outcome.scored) > MOST else ""
    note = (
        f"{which}Each {outcome.noun}'s held-out scores are ranked by themselves, and then pooled. "
        "Markers are the learners' own decisions."
    )
    figure, (left, right) = panels(subject, "ROC and precision–recall curves", note, 2)
    entries = []
    for learner in shown:
        own, style = outcome.learners[learner], subject.look(learner)
        alarms, recall, precision = curves(outcome, own.scores)
        [line] = left.plot(alarms, recall, lw=1.1, markevery=[], **style)
        right.plot(recall[1:], precision[1:], lw=1.1, color=style["color"])
        point = own.curve[-1]
        marker: dict[str, Any] = style | {
            "ms": 5,
            "mec": "white",
            "mew": 0.5,
            "clip_on": False,
            "zorder": 3,
        }
        left.plot(1 - (point.specificity or 0), point.sensitivity or 0, **marker)
        if point.precision is not None:
            right.plot(point.sensitivity or 0, point.precision, **marker)
        areas = f"AUC {point.mean('auc'):.3f}, AP {point.mean('average_precision'):.3f}"
        entries.append((line, f"{short(learner, 16)}: {areas}"))
    share = outcome.baselines[-1]["average_precision"]
    right.axhline(share, **BASELINE)
    entries.append((left.plot([0, 1], [0, 1], **BASELINE)[0], f"chance: AUC 0.500, AP {share:.3f}"))
    left.set(xlabel="False-positive rate (1 − specificity)", ylabel="Sensitivity")
    right.set(xlabel="Sensitivity (recall)", ylabel="Precision")
    for axes in (left, right):
        axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
        percent(axes.xaxis)
        percent(axes.yaxis)
    legend(figure, entries)
    return figure


def curves(outcome: Outcome, scores: Array) -> tuple[Array, Array, Array]:
    """The false-positive rate, recall and precision as the threshold falls.

    Runs have scales of their own, so a score stands for the share of its run that lies above it.
    """
    classes, shares = [], []
    for t, a in outcome.held_out(scores):
        classes.append(t)
        shares.append(1 - np.searchsorted(np.sort(a), a, side="left") / len(a))
    order = np.argsort(share := np.concatenate(shares))
    called = np.flatnonzero(np.diff(share[order], append=2)) + 1
    found = np.cumsum(np.concatenate(classes)[order])[called - 1]
    alarms, recall = (called - found) / (called - found)[-1], found / found[-1]
    kept = np.unique(np.searchsorted((alarms + recall) / 2, GRID))
    return tuple(np.append(0, part[kept]) for part in (alarms, recall, found / called))  # type: ignore[return-value]
