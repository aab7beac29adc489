"""The figures of a recommendation: learning curves, importances, effects and thresholds."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from linlab.experiment.inference import NORMAL_QUANTILE
from linlab.plot.probabilities import NOTE, reliability
from linlab.plot.style import (
    BASELINE,
    GREY,
    WIDE,
    FigureData,
    legend,
    panels,
    percent,
    score_axis,
    short,
)
from linlab.recommend import advice
from linlab.recommend.recommendation import Importance
from linlab.wording import as_date

MOST_CURVES, MOST_FEATURES = 5, 12
NOTHING = "No learner is recommended."
RATE_COLOURS = ("#0072B2", "#D55E00", "#009E73")


def growth(subject: FigureData) -> Figure:
    """Draw the best learners' learning curves, and the leader's forecast for more rows."""
    outcome, found = subject.outcome, subject.answer
    expected = found.growth.expected if found.growth else ()
    note = f"Bars are 95% intervals for {short(found.leader)}."
    note += " Hollow points are what to expect with more rows." if expected else ""
    figure, (axes,) = panels(subject, "how much data", note, height=2.2)
    sizes, entries = list(outcome.sizes), []
    for learner in outcome.ranked()[:MOST_CURVES]:
        scores = [point.score for point in outcome.learners[learner].curve]
        width = 1.6 if learner == found.leader else 0.9
        [line] = axes.plot(sizes, scores, lw=width, clip_on=False, **subject.style_of(learner))
        entries.append((line, short(learner, 20)))
    baseline = [outcome.baseline(at) for at in range(len(sizes))]
    entries.append((axes.plot(sizes, baseline, **BASELINE)[0], outcome.measure.baseline))
    look, curve = subject.style_of(found.leader), outcome.learners[found.leader].curve
    forecast_sizes = [sizes[-1] * one.factor for one in expected]
    bars = [found.interval, *((e.low, e.high) for e in expected)]
    axes.vlines(
        [sizes[-1], *forecast_sizes], *np.transpose(bars), color=look["color"], lw=1, alpha=0.6
    )
    scores = [curve[-1].score, *(one.score for one in expected)]
    hollow: dict[str, Any] = look | {"mfc": "white", "markevery": slice(1, None), "clip_on": False}
    axes.plot([sizes[-1], *forecast_sizes], scores, ls=":", **hollow)
    axes.set(xscale="log", xlabel="Training rows")
    axes.set_xticks(sizes + forecast_sizes, [f"{n:,}" for n in sizes + forecast_sizes])
    axes.minorticks_off()
    score_axis(axes, "y", outcome.measure, "Held-out")
    legend(figure, entries)
    return figure


def importance(subject: FigureData) -> Figure | str:
    """Draw the permutation importance of the leading features, with 95% intervals."""
    measure, found = subject.outcome.skill_measure, subject.answer
    if not found.best:
        return NOTHING
    shown, colour = found.distinct_importance[:MOST_FEATURES], subject.colours[found.best]
    note = f"For {short(found.best)}, with 95% intervals; hollow where that reaches 0."
    figure, (axes,) = panels(
        subject, "what matters", note, height=max(0.7 + 0.155 * len(shown), 1.2)
    )
    loss, low, high = np.array([(one.loss, one.low, one.high) for one in shown]).T
    y = np.arange(len(shown))
    axes.axvline(0, color=GREY, lw=0.8)
    axes.hlines(y, low, high, color=colour, lw=1.3)
    axes.scatter(loss, y, 16, np.where(low > 0, colour, "white"), edgecolors=colour, zorder=3)
    axes.set_yticks(y, [_label(one) for one in shown])
    worse = "Fall" if measure.higher else "Rise"
    axes.set(ylim=(len(shown) - 0.4, -0.6), xlabel=f"{worse} in {measure.title} when shuffled")
    axes.locator_params(axis="x", nbins=5)
    if measure.percent:
        percent(axes.xaxis)
    return figure


def _label(one: Importance) -> str:
    more = f" and {len(one.shuffled_with):,} like it" if one.shuffled_with else ""
    return short(one.feature, 14 if more else 22) + more


def shapes(subject: FigureData) -> Figure | str:
    """Draw each leading numeric feature's contribution to the additive model's log odds."""
    found = subject.answer
    if not found.shapes:
        return (
            "No leading feature is a number with more than two values." if found.best else NOTHING
        )
    positive = short(subject.outcome.data.encoding.classes[1])
    note = (
        f"Each feature's part in the log odds of {positive!r}"
        ", in the additive model, with 95% bands. Ticks mark every 3% of the rows."
    )
    count = len(found.shapes)
    figure, row = panels(subject, "shapes", note, count, 1.5, WIDE if count > 1 else 0, sharey=True)
    for axes, shape in zip(row, found.shapes, strict=True):
        x, y = shape.values, shape.effect
        margin, colour = NORMAL_QUANTILE * shape.std, RATE_COLOURS[0]
        axes.axhline(0, color=GREY, lw=0.8)
        axes.fill_between(x, y - margin, y + margin, color=colour, alpha=0.15, lw=0)
        axes.plot(x, y, color=colour)
        axes.plot(x, 0 * x + 0.02, "|", color=GREY, mew=0.6, transform=axes.get_xaxis_transform())
        axes.set_xlabel(short(shape.feature, 22))
        axes.locator_params(nbins=4)
        if shape.dated:
            ticks = np.interp([0.2, 0.8], [0, 1], x[[0, -1]])
            axes.set_xticks(ticks, list(map(as_date, ticks)))
        else:
            axes.xaxis.set_major_formatter("{x:,.6g}")
    row[0].set_ylabel("Log odds")
    return figure


def use(subject: FigureData) -> Figure | str:
    """Draw the recommended learner's reliability diagram, and its rates against the threshold."""
    outcome, found = subject.outcome, subject.answer
    if not (found.best and found.rates):
        return NOTHING
    figure, (left, right) = panels(subject, f"using {short(found.best)}", NOTE, 2, 1.9)
    rows = np.flatnonzero(~np.isnan(found.probabilities))
    left.plot([0, 1], [0, 1], color=GREY, lw=0.7)
    reliability(left, found.probabilities[rows], rows, outcome, subject.style_of(found.best))
    left.set(xlabel="Predicted probability", ylabel="Share positive")
    x, entries = [one.threshold for one in found.other_rates], []
    columns = advice.rate_names(outcome).items()
    for (name, field), colour, style in zip(columns, RATE_COLOURS, ("-", "--", "-."), strict=True):
        rates = np.array([getattr(one, field) for one in found.other_rates], float)
        entries.append((right.plot(x, rates, style, color=colour)[0], short(name, 30)))
    line = right.axvline(found.rates.threshold, color=GREY, ls=":", lw=1.2)
    right.set(xlabel="Threshold", xlim=(0, 1), ylim=(-0.02, 1.02))
    for axes in (left, right):
        percent(axes.yaxis)
    legend(figure, [*entries, (line, f"the saved threshold, {found.rates.threshold:g}")])
    return figure
