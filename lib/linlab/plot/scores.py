"""Figures of held-out scores: learning curves, and the scores of each fold."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from linlab.experiment.records import NORMAL, ending, tally
from linlab.plot.style import BASELINE, GREY, WIDE, FigureData, legend, panels, score_axis, short
from linlab.wording import counted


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
    fits = [fit for own in outcome.scored.values() for fit in own.fits]
    spread = f"Mean of {outcome.runs} {outcome.noun}s; bands are ±1 s.d."
    note = [spread if outcome.runs > 1 else "One run.", *(notes or [f"Fits: {tally(fits)}."])]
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
    baseline = [outcome.baseline(at) for at in range(len(sizes))]
    [line] = axes.plot(sizes, baseline, marker="_" if len(sizes) == 1 else "", **BASELINE)
    entries.append((line, measure.baseline))
    if (best := outcome.data.bayes_error) is not None and outcome.measure_name == "error":
        entries.append((axes.axhline(best, color="k", ls="-.", lw=1, zorder=4), "Bayes error"))
    if sizes[0] <= (d := outcome.data.d) <= sizes[-1]:
        entries.append((axes.axvline(d, color=GREY, ls=":", lw=1), f"n = d = {d:,}"))
    entries += [(ring, "not all converged") for ring in rings]
    axes.set(xlabel="Training examples, n", xlim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    score_axis(axes, "y", measure)
    legend(figure, entries)
    return figure


def draw_folds(subject: FigureData) -> Figure:
    """Draw each learner's score in every run, with its mean and 95% interval."""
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
        jitter = y + np.linspace(-0.28, 0.28, outcome.runs)
        scores = [fit.score for fit in point.fits]
        axes.plot(scores, jitter, "o", color=colour, ms=2.6, mew=0, alpha=0.55, clip_on=False)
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
