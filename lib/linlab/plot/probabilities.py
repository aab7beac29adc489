"""Figures of held-out scores: ROC curves, precision–recall curves and calibration."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from linlab.experiment.inference import wilson
from linlab.experiment.records import Outcome
from linlab.plot.style import BASELINE, GREY, FigureData, legend, panels, percent, short
from linlab.scoring import against_rest, log_softmax, reported_probabilities
from linlab.store.record import Array

MOST = 6  # learners in the ROC figure
GRID = np.linspace(0, 1, 201)

EDGES = (0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95)  # of a reliability diagram's bins
FEWEST = 5
NOTE = (
    f"Held-out probabilities in bins of {FEWEST} rows or more, with 95% intervals; "
    "the diagonal is perfect."
)
TITLE = "calibration"


def draw_roc(subject: FigureData) -> Figure | str:
    """Draw the ROC and precision–recall curves of the best learners."""
    outcome = subject.outcome
    if "auc" not in outcome.baselines[-1]:
        return "No run tests rows of both classes."
    shown = outcome.ranked()[:MOST]
    which = f"The best {MOST} by {outcome.measure.title}. " if len(outcome.scored) > MOST else ""
    note = (
        f"{which}Each {outcome.noun}'s held-out scores are ranked by themselves, and then pooled. "
    )
    note += (
        "So are the classes, each against the rest."
        if outcome.data.many
        else "Markers are the learners' own decisions."
    )
    figure, (left, right) = panels(subject, "ROC and precision–recall curves", note, 2)
    entries = []
    for learner in shown:
        own, style = outcome.learners[learner], subject.style_of(learner)
        fpr, recall, precision = roc_points(outcome, own.scores)
        [line] = left.plot(fpr, recall, lw=1.1, markevery=[], **style)
        right.plot(recall[1:], precision[1:], lw=1.1, color=style["color"])
        point = own.curve[-1]
        marker: dict[str, Any] = style | {
            "ms": 5,
            "mec": "white",
            "mew": 0.5,
            "clip_on": False,
            "zorder": 3,
        }
        areas = f"{outcome.measures['auc'].title} {point.mean('auc'):.3f}"
        if not outcome.data.many:
            left.plot(1 - (point.specificity or 0), point.sensitivity or 0, **marker)
            if point.precision is not None:
                right.plot(point.sensitivity or 0, point.precision, **marker)
            areas += f", AP {point.mean('average_precision'):.3f}"
        entries.append((line, f"{short(learner, 16)}: {areas}"))
    share = outcome.baselines[-1].get("average_precision", 1 / len(outcome.data.counts))
    right.axhline(share, **BASELINE)
    entries.append(
        (
            left.plot([0, 1], [0, 1], **BASELINE)[0],
            "chance" if outcome.data.many else f"chance: AUC 0.500, AP {share:.3f}",
        )
    )
    left.set(xlabel="False-positive rate (1 − specificity)", ylabel="Sensitivity")
    right.set(xlabel="Sensitivity (recall)", ylabel="Precision")
    for axes in (left, right):
        axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
        percent(axes.xaxis)
        percent(axes.yaxis)
    legend(figure, entries)
    return figure


def roc_points(outcome: Outcome, scores: Array) -> tuple[Array, Array, Array]:
    """Return the false-positive rate, recall and precision as the threshold falls.

    Each run's scores have their own scale, so before the runs are pooled, a score is replaced by
    the share of its run's scores that are at least as high. More than two classes are pooled alike.
    """
    classes, shares = [], []
    for t, every in outcome.held_out(scores):
        by_class = log_softmax(every).T if outcome.data.many else [every]
        for target, a in zip(against_rest(t, len(outcome.data.counts)), by_class, strict=True):
            classes.append(target)
            shares.append(1 - np.searchsorted(np.sort(a), a, side="left") / len(a))
    order = np.argsort(share := np.concatenate(shares))
    predicted = np.flatnonzero(np.diff(share[order], append=2)) + 1
    true_positives = np.cumsum(np.concatenate(classes)[order])[predicted - 1]
    fpr = (predicted - true_positives) / (predicted - true_positives)[-1]
    recall = true_positives / true_positives[-1]
    kept = np.unique(np.searchsorted((fpr + recall) / 2, GRID))
    return tuple(np.append(0, part[kept]) for part in (fpr, recall, true_positives / predicted))  # type: ignore[return-value]


def draw_calibration(subject: FigureData) -> Figure | str:
    """Draw reliability diagrams for up to four of the best learners that give probabilities.

    A learner's moderated predictions are shown beside its plug-in ones, if they differ.
    """
    outcome = subject.outcome
    ranked = ((learner, outcome.learners[learner]) for learner in outcome.ranked())
    shown = [(learner, own) for learner, own in ranked if own.probabilistic][:4]
    if not shown:
        return "No learner in this study gives probabilities."
    constant = f"The class share alone has a log-loss of {outcome.baselines[-1]['log_loss']:.3f}."
    figure, row = panels(subject, TITLE, f"{NOTE} {constant}", len(shown), 2.4, sharey=True)
    entries, rows = [], outcome.test[tested := outcome.test >= 0]
    for axes, (learner, own) in zip(row, shown, strict=True):
        axes.plot([0, 1], [0, 1], color=GREY, lw=0.7)
        style, name = subject.style_of(learner), short(learner, 20)
        versions = [(own.scores, "log_loss", name, style)]
        if own.plug_in is not None:
            hollow = style | {"ls": "--", "mfc": "white", "alpha": 0.6}
            versions = [
                (own.scores, "log_loss", f"{name} moderated", style),
                (own.plug_in, "plug_in_log_loss", f"{name} plug-in", hollow),
            ]
        for odds, measure, label, look in versions:
            line = reliability(axes, reported_probabilities(odds[tested]), rows, outcome, look)
            entries.append((line, f"{label}: log-loss {own.curve[-1].mean(measure):.3f}"))
        axes.set(title=name, xlabel="Predicted probability")
    row[0].set_ylabel("Observed share")
    legend(figure, entries)
    return figure


def reliability(axes: Axes, p: Array, rows: Array, outcome: Outcome, style: dict[str, Any]) -> Any:
    """Draw a reliability diagram for the probabilities `p` of the `rows`, and return its line.

    Each bin's mean probability is plotted against its share of positives, with a Wilson interval.
    For that interval, a row that was tested several times counts once, and so does a group. With
    more than two classes, the probabilities of all the classes are pooled.
    """
    t = outcome.t[rows]
    if p.ndim > 1:
        p, t, rows = p.ravel(), np.eye(p.shape[-1])[t].ravel(), rows.repeat(p.shape[-1])
    bins, units = np.digitize(p, EDGES), outcome.units_of(rows)
    points = []
    for inside in (bins == i for i in range(len(EDGES) + 1)):
        if len(np.unique(rows[inside])) >= FEWEST:
            share, count = t[inside].mean(), len(np.unique(units[inside]))
            points.append((p[inside].mean(), share, *wilson(share, count)))
    x, y, low, high = np.reshape(points, (-1, 4)).T
    axes.vlines(x, low, high, color=style["color"], lw=0.7, alpha=style.get("alpha", 1) * 0.7)
    return axes.plot(x, y, lw=1.1, **style)[0]
