"""What the linear learners learned: their weights, as an image if the columns are pixels."""

import numpy as np
from matplotlib.figure import Figure

from linlab.experiment.records import Weights
from linlab.plot.style import GREY, Subject, panels, short

TITLE = "weights"
MOST_BARS = 12
BASES = {True: "from the posterior", False: "by the jackknife over the runs"}


def draw(subject: Subject) -> Figure | str:
    """The study's best four linear learners. Times its column's spread, a weight says how far
    that column moves the score."""
    linear = [
        (k, found)
        for k in subject.outcome.ranked()
        if (found := subject.outcome.learners[k].weights)
    ]
    if not linear:
        return "No learner in this study is linear."
    return (_images if subject.outcome.data.side else _intervals)(subject, dict(linear[:4]))


def _images(subject: Subject, weights: dict[str, Weights]) -> Figure:
    data = subject.outcome.data
    negative, positive = (short(name, 20) for name in data.encoding.classes)
    note = f"Mean over the runs, by pixel. Red favours class {positive}; blue, {negative}."
    figure, row = panels(subject, TITLE, note, len(weights), 2.1)
    for axes, (learner, own) in zip(row, weights.items(), strict=True):
        image = (own.mean[1:] * data.spreads).reshape(data.side, data.side)
        reach = np.quantile(np.abs(image), 0.98) or 1.0
        drawn = axes.imshow(image, cmap="RdBu_r", vmin=-reach, vmax=reach, interpolation="none")
        axes.set(title=short(learner, 20), xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
        figure.colorbar(drawn, ax=axes, shrink=0.85, extend="both", label="Weight × pixel's s.d.")
    return figure


def _intervals(subject: Subject, weights: dict[str, Weights]) -> Figure:
    data = subject.outcome.data
    judge = max(weights, key=lambda k: (weights[k].from_posterior, weights[k].std is not None))
    top = weights[judge].by_evidence(data.spreads)[:MOST_BARS]
    which = f"The first {len(top)} of {data.d:,} columns" if data.d > len(top) else "Columns"
    order = "size" if weights[judge].std is None else "weight over standard error"
    bases: dict[bool, list[str]] = {}
    for learner, own in weights.items():
        if own.std is not None:
            bases.setdefault(own.from_posterior, []).append(short(learner, 20))
    lines = "; ".join(f"{BASES[basis]} for {', '.join(names)}" for basis, names in bases.items())
    note = (
        f"{which}, by {order} in {short(judge, 20)}. To the right they favour class "
        f"{short(data.encoding.classes[1], 20)}. "
        + (f"95% intervals are {lines}; hollow where one reaches 0." if lines else "")
    )
    figure, row = panels(subject, TITLE, note, len(weights), 0.8 + 0.135 * len(top), sharey=True)
    for axes, (learner, own) in zip(row, weights.items(), strict=True):
        mean, y = own.mean[1:][top] * data.spreads[top], np.arange(len(top))
        colour = subject.colours[learner]
        reach = 0 * mean if own.std is None else 1.96 * own.std[1:][top] * data.spreads[top]
        axes.axvline(0, color=GREY, lw=0.8)
        axes.hlines(y, mean - reach, mean + reach, color=colour, lw=1.3)
        faces = np.where(np.abs(mean) > reach, colour, "white")
        axes.scatter(mean, y, 16, faces, edgecolors=colour, zorder=3)
        axes.set(title=short(learner, 20), xlabel="Weight × column's s.d.")
        axes.locator_params(axis="x", nbins=4)
        axes.xaxis.set_major_formatter("{x:.3g}")
    row[0].set_yticks(range(len(top)), [short(data.encoding.columns[j], 30) for j in top])
    row[0].set_ylim(len(top) - 0.4, -0.6)
    return figure
