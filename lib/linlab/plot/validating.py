"""The figure of a validation: the ROC curve, the calibration curve and the decision curve."""

from collections.abc import Callable
from functools import partial

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from linlab.experiment.inference import wilson
from linlab.plot.style import BASELINE, DPI, GREY, STYLE, WIDE, as_pdf, as_svg, percent
from linlab.recommend.validation import FEWEST_ROWS, Scored, net_benefit
from linlab.scoring import sigmoid
from linlab.store.record import Array

COLOUR = "#0072B2"
BINS = 10
MOST_POINTS = 1000  # of a ROC curve
POOLED_EDGES = (0.02, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 0.98)  # most pooled probabilities are near 0


def curves(rows: Scored, threshold: float) -> tuple[bytes, float]:
    """Return the curves that apply to the rows as a PDF, with its width in points.

    The rows must hold at least two classes.
    """
    panels: list[Callable[[Axes], None]] = [partial(_roc, rows)]
    if rows.probabilistic:
        panels.append(partial(_calibration, rows))
        if rows.classes == 2:
            panels.append(partial(_decision_curve, rows, threshold))
    width = WIDE * len(panels) / 3
    with matplotlib.rc_context(STYLE):
        figure = Figure((width, 3.1), dpi=DPI, layout="constrained")
        for draw, axes in zip(
            panels, figure.subplots(1, len(panels), squeeze=False)[0], strict=True
        ):
            draw(axes)
            percent(axes.xaxis)
            axes.set_box_aspect(1)
            axes.set_anchor("N")
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.24), labelspacing=0.25)
        return as_pdf(as_svg(figure)), 72 * width


def roc_curve(t: Array, scores: Array) -> tuple[Array, Array]:
    """Return the false-positive rate and the sensitivity at each distinct score, from the top."""
    order = np.argsort(-scores)
    last = np.flatnonzero(np.append(scores[order][1:] != scores[order][:-1], True))
    false, true = (np.append(0, np.cumsum(t[order] == k)[last]) for k in (0, 1))
    return false / false[-1], true / true[-1]


def _roc(rows: Scored, axes: Axes) -> None:
    t, scores, _ = rows.against_rest()
    x, y = roc_curve(t, scores)
    kept = np.unique(np.searchsorted((x + y) / 2, np.linspace(0, 1, MOST_POINTS)))
    axes.plot(x[kept], y[kept], color=COLOUR, label="Model", clip_on=False)
    if rows.classes == 2:
        point = [np.mean(rows.decisions[t == k] >= 0) for k in (0, 1)]
        axes.plot(*point, "o", color="black", ms=5, label="At its threshold", clip_on=False)
    axes.plot([0, 1], [0, 1], **BASELINE, label="Chance")
    axes.set(title="ROC curve", xlabel="1 − specificity", ylabel="Sensitivity")
    axes.set(xlim=(0, 1), ylim=(0, 1))
    percent(axes.yaxis)


def _calibration(rows: Scored, axes: Axes) -> None:
    """Draw the observed share against the mean probability, in bins. A group counts once."""
    t, scores, units = rows.against_rest()
    p, count = sigmoid(scores), int(np.clip(len(t) // (2 * FEWEST_ROWS), 2, BINS))
    quantiles = np.quantile(p, np.arange(1, count) / count)
    bins = np.digitize(p, quantiles if rows.classes == 2 else POOLED_EDGES)
    points = []
    for inside in (bins == k for k in np.unique(bins)):
        share = t[inside].mean()
        points.append((p[inside].mean(), share, *wilson(share, len(np.unique(units[inside])))))
    x, y, low, high = np.transpose(points)
    axes.vlines(x, low, high, color=COLOUR, lw=0.8)
    axes.plot(x, y, "o-", color=COLOUR, label="Model, with 95% intervals", clip_on=False)
    top = min(1.05 * max(x.max(), high.max()), 1)
    axes.plot([0, top], [0, top], **BASELINE, label="Perfect calibration")
    axes.set(title="Calibration curve", xlabel="Predicted probability", ylabel="Observed share")
    axes.set(xlim=(0, top), ylim=(0, top))
    percent(axes.yaxis)


def _decision_curve(rows: Scored, threshold: float, axes: Axes) -> None:
    p, share = sigmoid(rows.scores), rows.t.mean()
    top = min(max(np.quantile(p, 0.99), 1.2 * threshold, 2 * share), 0.99)
    x = np.linspace(0, top, 200)
    benefit = 100 * net_benefit(rows.t, p, x)
    axes.plot(x, benefit, color=COLOUR, label="Model")
    everyone = 100 * net_benefit(rows.t, np.ones(len(p)), x)
    axes.plot(x, everyone, **BASELINE, label="Act on every row")
    axes.axhline(0, color="black", lw=0.8, label="Act on no row")
    axes.axvline(threshold, color=GREY, ls=":", lw=1, label="The model's threshold")
    axes.set(title="Decision curve", xlabel="Threshold probability")
    bottom = np.clip(1.1 * benefit.min(), -50 * share, -10 * share)
    axes.set(ylabel="Net benefit per 100 rows", xlim=(0, top), ylim=(bottom, 105 * share))
