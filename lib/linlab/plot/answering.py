"""The figures of a recommendation: learning curves, importances, effects and decisions.

A learner has one colour in all of them. Lines that are about no one learner are grey or black.
"""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from linlab.experiment.inference import NORMAL_QUANTILE
from linlab.plot.probabilities import reliability, roc_points
from linlab.plot.scores import baseline_entry, fit_score_axis
from linlab.plot.style import BASELINE, GREY, WIDE, FigureData, legend, panels, percent, short
from linlab.recommend import advice
from linlab.recommend.recommendation import Importance
from linlab.wording import as_date

MOST_CURVES, MOST_FEATURES = 5, 10
LONGEST_LABEL = 48  # characters
MOST_COUNTED = 16  # classes, beyond which a confusion matrix has no room for numbers
NOTHING = "No learner is recommended."


def growth(subject: FigureData) -> Figure:
    """Draw the best learners' learning curves, and the leader's forecast for more rows."""
    outcome, found = subject.outcome, subject.answer
    expected = found.growth.expected if found.growth else ()
    note = f"Bars are 95% intervals for {short(found.leader)}."
    note += " Hollow points are forecasts." if expected else ""
    figure, (axes,) = panels(subject, "learning curves", note, height=2.3, width=WIDE)
    sizes, entries = list(outcome.sizes), []
    look: dict[str, Any]
    for learner in outcome.ranked()[:MOST_CURVES]:
        scores = [point.score for point in outcome.learners[learner].curve]
        leads = learner == found.leader
        look = subject.style_of(learner) | {"lw": 1.8 if leads else 0.9, "zorder": 2 + leads}
        entries.append((axes.plot(sizes, scores, clip_on=False, **look)[0], short(learner, 20)))
    look, curve = subject.style_of(found.leader), outcome.learners[found.leader].curve
    ahead = [sizes[-1], *(sizes[-1] * one.factor for one in expected)]
    bars = [found.interval, *((e.low, e.high) for e in expected)]
    axes.vlines(ahead, *np.transpose(bars), color=look["color"], lw=1, alpha=0.6)
    hollow: dict[str, Any] = look | {"mfc": "white", "markevery": slice(1, None), "clip_on": False}
    axes.plot(ahead, [curve[-1].score, *(one.score for one in expected)], ls=":", **hollow)
    axes.set(xscale="log", xlabel="Training rows")
    axes.set_xticks(sizes + ahead[1:], [f"{n:,}" for n in sizes + ahead[1:]])
    axes.minorticks_off()
    baseline = [outcome.baseline(at) for at in range(len(sizes))]
    near = fit_score_axis(axes, "y", outcome.measure, baseline, "Held-out")
    line = axes.plot(sizes, baseline, **BASELINE)[0] if near else None
    legend(figure, [*entries, baseline_entry(line, outcome.measure, baseline)])
    return figure


def importance(subject: FigureData) -> Figure | str:
    """Draw the permutation importance of the leading features, with 95% intervals."""
    measure, found = subject.outcome.skill_measure, subject.answer
    if not found.best:
        return NOTHING
    shown, colour = found.distinct_importance[:MOST_FEATURES], subject.colours[found.best]
    note = f"For {short(found.best)}, with 95% intervals. A hollow point's interval includes 0."
    height = max(0.55 + 0.165 * len(shown), 1.0)
    figure, (axes,) = panels(subject, "feature importance", note, height=height, width=WIDE)
    loss, low, high = np.array([(one.loss, one.low, one.high) for one in shown]).T
    y = np.arange(len(shown))
    axes.axvline(0, color=GREY, lw=0.8)
    axes.hlines(y, low, high, color=colour, lw=1.3)
    axes.scatter(loss, y, 16, np.where(low > 0, colour, "white"), edgecolors=colour, zorder=3)
    axes.set_yticks(y, [_label(one) for one in shown])
    worse = "Drop" if measure.higher else "Rise"
    axes.set(ylim=(len(shown) - 0.4, -0.6), xlabel=f"{worse} in {measure.title} when shuffled")
    if measure.percent:
        percent(axes.xaxis)
    return figure


def _label(one: Importance) -> str:
    more = f" and {len(one.shuffled_with):,} like it" if one.shuffled_with else ""
    return short(one.feature, LONGEST_LABEL) + more


def shapes(subject: FigureData) -> Figure | str:
    """Draw each leading numeric feature's contribution to an additive model's log odds."""
    found, many = subject.answer, subject.outcome.data.many
    if not found.shapes:
        none = "No leading feature is a number with more than two values."
        return none if found.best else NOTHING
    features = list(dict.fromkeys(shape.feature for shape in found.shapes))
    classes = list(dict.fromkeys(shape.outcome for shape in found.shapes))
    whose = "each class against the rest" if many else repr(short(classes[0]))
    note = (
        f"What each feature adds to the log odds of {whose} in an additive model"
        f"{'' if many else ', with 95% bands'}. Ticks mark every 3% of the rows."
    )
    width = WIDE if len(features) > 1 else 0
    figure, row = panels(subject, "feature effects", note, len(features), 1.7, width, sharey=True)
    colours = colormaps["Dark2"].colors if many else [subject.colours.get("additive", "k")]  # type: ignore[attr-defined]
    entries = {}
    for shape in found.shapes:
        axes, colour = row[features.index(shape.feature)], colours[classes.index(shape.outcome)]
        x, y, margin = shape.values, shape.effect, NORMAL_QUANTILE * shape.std
        entries[shape.outcome] = axes.plot(x, y, color=colour)[0], short(shape.outcome, 20)
        if not many:
            axes.fill_between(x, y - margin, y + margin, color=colour, alpha=0.15, lw=0)
        if shape.outcome == classes[0]:
            _label_values(axes, shape.feature, x, shape.dated)
    row[0].set_ylabel("Log odds")
    if many:
        legend(figure, list(entries.values()))
    return figure


def _label_values(axes: Axes, feature: str, x: Any, dated: bool) -> None:
    """Label the horizontal axis with a feature's name and values, and mark its quantiles x."""
    axes.axhline(0, color=GREY, lw=0.8)
    axes.plot(x, 0 * x + 0.02, "|", color=GREY, mew=0.6, transform=axes.get_xaxis_transform())
    axes.set_xlabel(textwrap.fill(short(feature, LONGEST_LABEL), 26), size=8)
    axes.locator_params(nbins=3)
    if dated:
        ticks = np.interp([0.2, 0.8], [0, 1], x[[0, -1]])
        axes.set_xticks(ticks, list(map(as_date, ticks)))
    else:
        axes.xaxis.set_major_formatter("{x:,.6g}")


def use(subject: FigureData) -> Figure | str:
    """Draw how the recommended learner decides, and whether its probabilities can be trusted."""
    found = subject.answer
    if not found.best:
        return NOTHING
    figure, calibration = (_many_classes if subject.outcome.data.many else _two_classes)(subject)
    rows = np.flatnonzero(~np.isnan(found.probabilities.reshape(len(subject.outcome.t), -1)[:, 0]))
    calibration.plot([0, 1], [0, 1], **BASELINE)
    look = subject.style_of(found.best)
    reliability(calibration, found.probabilities[rows], rows, subject.outcome, look)
    calibration.set(title="Calibration", xlabel="Predicted probability", ylabel="Observed share")
    _unit_square(calibration)
    return figure


def _two_classes(subject: FigureData) -> tuple[Figure, Axes]:
    """Draw the ROC curve and the rates by threshold. Return the axes left for the calibration."""
    outcome, found = subject.outcome, subject.answer
    assert found.rates
    note = (
        f"For {short(found.leader)}, on held-out rows. On the ROC curve the diagonal is chance, "
        "and the point is the saved threshold. In the calibration plot the diagonal is perfect, "
        "and bars are 95% intervals."
    )
    figure, (roc, calibration, by_threshold) = panels(subject, "decisions", note, 3, 2.4)
    look = subject.style_of(found.leader)
    roc.plot([0, 1], [0, 1], **BASELINE)
    roc.plot(*roc_points(outcome, outcome.learners[found.leader].scores)[:2], color=look["color"])
    roc.plot(1 - found.rates.specificity, found.rates.sensitivity, ms=6, clip_on=False, **look)
    roc.set(title="ROC curve", xlabel="1 − specificity", ylabel="Sensitivity")
    x, entries = [one.threshold for one in found.other_rates], []
    looks: Sequence[dict[str, Any]] = (
        {"color": "k"},
        {"color": "k", "ls": "--"},
        {"color": "#999999"},
    )
    for (name, field), own in zip(advice.rate_names(outcome).items(), looks, strict=True):
        rates = np.array([getattr(one, field) for one in found.other_rates], float)
        entries.append((by_threshold.plot(x, rates, lw=1.1, **own)[0], short(name, 30)))
    line = by_threshold.axvline(found.rates.threshold, color=look["color"], ls=":")
    by_threshold.set(title="Rates by threshold", xlabel="Threshold", ylabel="Rate")
    for axes in (roc, by_threshold):
        _unit_square(axes)
    legend(figure, [*entries, (line, "the saved threshold")])
    return figure, calibration


def _many_classes(subject: FigureData) -> tuple[Figure, Axes]:
    """Draw the confusion matrix. Return the axes left for the calibration."""
    leader, names = subject.answer.leader, subject.outcome.data.encoding.classes
    counts = np.array(subject.outcome.learners[leader].curve[-1].matrix)
    note = (
        f"For {short(leader)}, on held-out rows. A cell's shade is its share of the true class. "
        "Calibration pools the probabilities of all the classes; its diagonal is perfect."
    )
    height = float(np.clip(2.2 + 0.1 * len(names), 2.8, 5))
    ratios: dict[str, Any] = {"width_ratios": [height, 2.6]}
    figure, (axes, calibration) = panels(subject, "decisions", note, 2, height, **ratios)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    shades = LinearSegmentedColormap.from_list("", ["white", subject.colours[leader]])
    axes.pcolormesh(np.sqrt(shares), cmap=shades, vmin=0, vmax=1, edgecolors="#EEEEEE", lw=0.3)
    size = min(8, 200 / len(names))
    for i, j in np.argwhere(counts) if len(names) <= MOST_COUNTED else ():
        ink = "white" if shares[i, j] > 0.4 else "black"
        axes.text(
            j + 0.5,
            i + 0.5,
            f"{counts[i, j]:,}",
            color=ink,
            size=min(8, 80 / len(names)),
            ha="center",
            va="center",
        )
    places, labels = np.arange(len(names)) + 0.5, [short(name, 24) for name in names]
    crowded = max(map(len, labels)) * len(names) > 52
    slanted: dict[str, Any] = {"rotation": 40, "ha": "right"} if crowded else {}
    axes.set_xticks(places, labels, size=size, rotation_mode="anchor", **slanted)
    axes.set_yticks(places, labels, size=size)
    axes.set(title="Confusion matrix", xlabel="Predicted class", ylabel="True class")
    axes.invert_yaxis()
    axes.grid(visible=False)
    return figure, calibration


def _unit_square(axes: Axes) -> None:
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), box_aspect=1)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks([0, 0.5, 1], ["0%", "50%", "100%"])
