"""Figures of held-out scores: learning curves, and the scores of each fold."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from linlab.experiment.measures import Measure
from linlab.experiment.records import NORMAL, ending, tally
from linlab.plot.style import BASELINE, GREY, WIDE, FigureData, legend, panels, score_axis, short
from linlab.wording import counted

NEAR = 0.2  # of the scores' range: a baseline that is further from them is not drawn
MARGIN = 0.06  # of the scores' range, left empty at each end of the axis


def draw_curve(subject: FigureData) -> Figure:
    """Draw the learning curves: each learner's mean test score against the training size."""
    outcome = subject.outcome
    sizes, measure = np.array(outcome.sizes), outcome.measure
    abnormal = {
        learner: np.array([any(ending(f) not in NORMAL for f in at.fits) for at in own.curve])
        for learner, own in outcome.scored.items()
    }
    alike: dict[str, list[str]] = {}
    for learner in filter(lambda learner: abnormal[learner].any(), abnormal):
        alike.setdefault(tally(outcome.learners[learner].fits), []).append(short(learner))
    notes = [f"{', '.join(names)}: {endings}." for endings, names in alike.items()]
    spread = f"Lines are means of {outcome.runs} {outcome.noun}s; bands are ±1 standard deviation."
    note = [spread if outcome.runs > 1 else "The scores are from one run.", *notes]
    figure, (axes,) = panels(subject, "learning curves", " ".join(note))
    entries, rings = [], []
    for learner, own in outcome.scored.items():
        mean, std = np.array([(point.score, point.std) for point in own.curve]).T
        band, style = np.clip([mean - std, mean + std], *measure.range), subject.style_of(learner)
        axes.fill_between(sizes, *band, color=style["color"], alpha=0.15, lw=0)
        [line] = axes.plot(sizes, mean, clip_on=False, zorder=3, **style)
        entries.append((line, short(learner)))
        if (where := abnormal[learner]).any():
            rings = axes.plot(sizes[where], mean[where], "o", ms=8, mfc="none", mec="k", mew=0.7)
    if (best := outcome.data.bayes_error) is not None and outcome.measure_name == "error":
        entries.append((axes.axhline(best, color="k", ls="-.", lw=1, zorder=4), "Bayes error"))
    baseline = [outcome.baseline(at) for at in range(len(sizes))]
    level = None
    if fit_score_axis(axes, "y", measure, baseline):
        [level] = axes.plot(sizes, baseline, marker="_" if len(sizes) == 1 else "", **BASELINE)
    if sizes[0] <= (d := outcome.data.d) <= sizes[-1]:
        entries.append((axes.axvline(d, color=GREY, ls=":", lw=1), f"n = {d:,} features"))
    entries += [(ring, "not all converged") for ring in rings]
    entries.append(baseline_entry(level, measure, baseline))
    axes.set(xlabel="Training examples, n", xlim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    legend(figure, entries)
    return figure


def draw_folds(subject: FigureData) -> Figure:
    """Draw each learner's score in every run, with its mean and 95% interval."""
    outcome = subject.outcome
    ranked, measure = outcome.ranked(), outcome.measure
    note = (
        f"Dots are {outcome.noun}s; diamonds are means, with 95% intervals. The baseline "
        f"({measure.baseline}) has a test {measure.title} of {measure.text(outcome.baseline())}."
    )
    title = f"{measure.title} over {counted(outcome.runs, outcome.noun)}"
    figure, (axes,) = panels(subject, title, note, 1, 0.6 + 0.21 * len(ranked), WIDE)
    captions = []
    for y, learner in enumerate(ranked):
        point, colour = outcome.learners[learner].curve[-1], subject.colours[learner]
        jitter = y + np.linspace(-0.28, 0.28, outcome.runs)
        scores = [fit.score for fit in point.fits]
        axes.plot(scores, jitter, "o", color=colour, ms=2.6, mew=0, alpha=0.55, clip_on=False)
        axes.plot(point.interval, [y, y], color=colour, lw=1.6, solid_capstyle="butt")
        axes.plot(point.score, y, "D", color=colour, ms=5.5, mec="white", mew=0.6, clip_on=False)
        captions.append(f"{measure.text(point.score)}\N{EM SPACE}{tally(point.fits)}")
    if fit_score_axis(axes, "x", measure, [outcome.baseline()]):
        line = axes.axvline(outcome.baseline(), **BASELINE)
        legend(figure, [baseline_entry(line, measure, [outcome.baseline()])])
    axes.set_yticks(range(len(ranked)), [short(learner, 24) for learner in ranked])
    axes.set_ylim(len(ranked) - 0.5, -0.5)
    axes.grid(axis="y", visible=False)
    for y, caption in enumerate(captions):
        place = axes.get_yaxis_transform()
        axes.text(1.015, y, caption, transform=place, va="center", size=8, color="#444444")
    return figure


def fit_score_axis(
    axes: Axes, which: str, measure: Measure, baseline: Sequence[float], prefix: str = "Test"
) -> bool:
    """Label the axis `which` ("x" or "y") for a measure, and fit it to what has been drawn.

    The axis takes in the `baseline`'s scores only if they are near. Return whether it does.
    """
    low, high = getattr(axes.dataLim, f"interval{which}")
    span = max(high - low, measure.equivalence_margin)
    near = any(low - NEAR * span <= score <= high + NEAR * span for score in baseline)
    if near:
        low, high = min(low, *baseline), max(high, *baseline)
    room = (span * (1 + 2 * MARGIN) - min(span, high - low)) / 2
    score_axis(axes, which, measure, prefix)
    least, most = measure.range
    axes.set(**{f"{which}lim": (max(low - room, least), min(high + room, most))})
    return near


def baseline_entry(
    line: Line2D | None, measure: Measure, baseline: Sequence[float]
) -> tuple[Any, str]:
    """Return the legend's entry for the baseline. If it has no `line`, it gives its scores."""
    name = measure.baseline.removeprefix("the ")
    if line:
        return line, name
    low, high = map(measure.text, (min(baseline), max(baseline)))
    scores = high if low == high else f"{low.removesuffix('%')}–{high}"
    return Line2D([], [], ls=""), f"{name}: {scores}"
