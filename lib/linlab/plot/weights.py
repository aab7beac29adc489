"""What the linear learners learned: their weights, as an image if the columns are pixels."""

import math

import numpy as np
from matplotlib.figure import Figure

from linlab.plot.results import Results
from linlab.plot.style import nothing, panels, short
from linlab.store.record import Array

TITLE = "weights"
MOST_BARS = 12


def draw(results: Results) -> Figure:
    """The study's last four linear learners, averaged over the runs."""
    weights = list(results.arrays("weights").items())[-4:]
    if not weights:
        return nothing(results, TITLE, "No learner in this study is linear.")
    X = results.data.X
    sample = np.ma.masked_invalid(X[:: max(1, len(X) // 20_000)])
    deviations = (sample - sample.mean(axis=0)).filled(0)
    # Times its column's spread, a weight says how far that column moves the score.
    effects = {learner: w[:, 1:] * sample.std(axis=0).filled(0) for learner, w in weights}
    side = bitmap_side(deviations)
    return _images(results, effects, side) if side else _bars(results, effects)


def bitmap_side(deviations: Array) -> int:
    """√d if the columns behave as a square image's pixels do, and otherwise 0.

    A pixel varies with the one below it, clearly more than with the one half an image away.
    """
    side = math.isqrt(deviations.shape[1])
    if side < 5 or side * side != deviations.shape[1]:
        return 0
    total, below, far = (
        float(np.vdot(deviations, np.roll(deviations, rows * side, axis=1)))
        for rows in (0, 1, side // 2)
    )
    return side if below - max(far, 0) > 0.2 * total else 0


def _images(results: Results, effects: dict[str, Array], side: int) -> Figure:
    negative, positive = (short(name, 20) for name in results.data.encoding.classes)
    note = f"Mean over the runs, by pixel. Red favours class {positive}; blue, {negative}."
    figure, row = panels(results, TITLE, note, len(effects), 2.1)
    for axes, (learner, table) in zip(row, effects.items(), strict=True):
        image = table.mean(axis=0).reshape(side, side)
        reach = np.quantile(np.abs(image), 0.98) or 1.0
        drawn = axes.imshow(image, cmap="RdBu_r", vmin=-reach, vmax=reach, interpolation="none")
        axes.set(title=short(learner, 20), xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
        figure.colorbar(drawn, ax=axes, shrink=0.85, extend="both", label="Weight × pixel's s.d.")
    return figure


def _bars(results: Results, effects: dict[str, Array]) -> Figure:
    columns = results.data.encoding.columns
    sizes = [np.abs(table.mean(axis=0)) for table in effects.values()]
    top = np.argsort(-sum(size / (size.max() or 1) for size in sizes), kind="stable")[:MOST_BARS]
    which = f"The {len(top)} largest of {len(columns):,}. " if len(columns) > len(top) else ""
    note = (
        f"{which}Mean ±1 standard deviation over the runs. "
        f"Bars to the right favour class {short(results.data.encoding.classes[1], 20)}."
    )
    figure, row = panels(results, TITLE, note, len(effects), 0.8 + 0.135 * len(top), sharey=True)
    for axes, (learner, table) in zip(row, effects.items(), strict=True):
        mean, std = table[:, top].mean(axis=0), table[:, top].std(axis=0)
        whiskers = {"elinewidth": 0.7, "ecolor": "#333333"}
        axes.barh(
            range(len(top)), mean, xerr=std, color=results.colours[learner], error_kw=whiskers
        )
        axes.set(title=short(learner, 20), xlabel="Weight × column's s.d.")
        axes.locator_params(axis="x", nbins=4)
        axes.grid(axis="y", visible=False)
    row[0].set_yticks(range(len(top)), [short(columns[j], 30) for j in top])
    row[0].set_ylim(len(top) - 0.4, -0.6)
    return figure
