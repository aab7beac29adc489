"""Figures of what happened inside the fits: epochs, kernel widths and weights."""

from collections import Counter

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from linlab.experiment.inference import NORMAL_QUANTILE
from linlab.experiment.records import Weights
from linlab.plot.scores import baseline_entry, fit_score_axis
from linlab.plot.style import BASELINE, GREY, FigureData, legend, log_axis, panels, percent, short

EPOCHS_TITLE = "early stopping"

SIGMA_TITLE = "choosing σ"

WEIGHTS_TITLE = "weights"
MOST_BARS = 12
BASES = {True: "from the posterior", False: "by the jackknife over the runs"}

# --------------------------------------------------------------------------------------------------
# Early stopping
# --------------------------------------------------------------------------------------------------


def draw_epochs(subject: FigureData) -> Figure | str:
    """Draw the learning rate η and the training and tuning errors by epoch.

    Of the learners that stop early, the figure shows the best with an η and the best without.
    """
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
    figure, row = panels(subject, EPOCHS_TITLE, note, len(adaptive) + len(shown), 2.1)
    for axes, learner in zip(row, adaptive, strict=False):
        eta, colour = etas[learner], subject.colours[learner]
        epochs = np.arange(eta.shape[1]) + 1
        axes.plot(epochs, eta.T, color=colour, lw=0.5, alpha=0.3)
        axes.plot(epochs, eta[0], color=colour, marker=".", markevery=[0])
        axes.set(title=short(learner, 24), ylabel="Learning rate, η")
        log_axis(axes, "y")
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


# --------------------------------------------------------------------------------------------------
# Kernel width
# --------------------------------------------------------------------------------------------------


def draw_sigma(subject: FigureData) -> Figure | str:
    """Draw the accuracy on the tuning rows (kernelTune) for each kernel width σ."""
    sigmas, accuracies = map(subject.outcome.vectors, ("sigmas", "sigma_accuracy"))
    if not accuracies:
        return "No learner in this study tunes a kernel's width."
    note = "Mean over the runs; bands are ±1 standard deviation."
    figure, (axes,) = panels(subject, SIGMA_TITLE, note, height=2.3)
    entries, ticks = [], set()
    for learner, table in accuracies.items():
        tuned = ~np.isnan(table[:, 0])  # a run with one class tunes nothing
        if not tuned.any():
            continue
        x, style = sigmas[learner][tuned][0], subject.style_of(learner)
        mean, std = table[tuned].mean(axis=0), table[tuned].std(axis=0)
        axes.fill_between(x, mean - std, (mean + std).clip(max=1), fc=style["color"], alpha=0.15)
        fits = subject.outcome.learners[learner].curve[-1].fits
        [(sigma, count)] = Counter(
            f.notes["sigma"] for f in fits if "sigma" in f.notes
        ).most_common(1)
        label = f"{short(learner)}: chose σ = {sigma:g} in {count} of {len(fits)}"
        entries.append((axes.plot(x, mean, **style)[0], label))
        ticks |= set(x)
    error, majority = subject.outcome.measures["error"], 1 - subject.outcome.baselines[-1]["error"]
    line = (
        axes.axhline(majority, **BASELINE) if fit_score_axis(axes, "y", error, [majority]) else None
    )
    entries.append(baseline_entry(line, error, [majority]))
    axes.set(xlabel="Kernel width, σ", ylabel="Accuracy on the tuning rows", xscale="log")
    axes.set_xticks(sorted(ticks), [f"{tick:g}" for tick in sorted(ticks)])
    axes.minorticks_off()
    percent(axes.yaxis)
    legend(figure, entries)
    return figure


# --------------------------------------------------------------------------------------------------
# Weights
# --------------------------------------------------------------------------------------------------


def draw_weights(subject: FigureData) -> Figure | str:
    """Draw the weights of the four best linear learners, as images if the columns are pixels.

    Each weight is multiplied by its column's standard deviation, so that it says how far that
    column moves the score.
    """
    linear = [
        (k, found)
        for k in subject.outcome.ranked()
        if (found := subject.outcome.learners[k].weights)
    ]
    if not linear:
        return "No learner in this study is linear."
    return (_weight_images if subject.outcome.data.side else _weight_intervals)(
        subject, dict(linear[:4])
    )


def _weight_images(subject: FigureData, weights: dict[str, Weights]) -> Figure:
    """Draw each learner's mean weights as a square image."""
    data = subject.outcome.data
    negative, positive = (short(name, 20) for name in data.encoding.classes)
    note = f"Mean over the runs, by pixel. Red favours class {positive}; blue, {negative}."
    figure, row = panels(subject, WEIGHTS_TITLE, note, len(weights), 2.1)
    for axes, (learner, own) in zip(row, weights.items(), strict=True):
        image = (own.mean[1:] * data.spreads).reshape(data.side, data.side)
        limit = np.quantile(np.abs(image), 0.98) or 1.0
        drawn = axes.imshow(image, cmap="RdBu_r", vmin=-limit, vmax=limit, interpolation="none")
        axes.set(title=short(learner, 20), xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
        figure.colorbar(drawn, ax=axes, shrink=0.85, extend="both", label="Weight × pixel's s.d.")
    return figure


def _weight_intervals(subject: FigureData, weights: dict[str, Weights]) -> Figure:
    """Draw each learner's weights for the leading columns, with 95% intervals if it has them."""
    data = subject.outcome.data
    reference = max(weights, key=lambda k: (weights[k].from_posterior, weights[k].std is not None))
    top = weights[reference].by_evidence(data.spreads)[:MOST_BARS]
    which = f"The first {len(top)} of {data.d:,} columns" if data.d > len(top) else "Columns"
    order = "size" if weights[reference].std is None else "weight over standard error"
    bases: dict[bool, list[str]] = {}
    for learner, own in weights.items():
        if own.std is not None:
            bases.setdefault(own.from_posterior, []).append(short(learner, 20))
    lines = "; ".join(f"{BASES[basis]} for {', '.join(names)}" for basis, names in bases.items())
    note = (
        f"{which}, by {order} in {short(reference, 20)}. To the right they favour class "
        f"{short(data.encoding.classes[1], 20)}. "
        + (f"95% intervals are {lines}; hollow where one reaches 0." if lines else "")
    )
    figure, row = panels(
        subject, WEIGHTS_TITLE, note, len(weights), 0.8 + 0.135 * len(top), sharey=True
    )
    for axes, (learner, own) in zip(row, weights.items(), strict=True):
        mean, y = own.mean[1:][top] * data.spreads[top], np.arange(len(top))
        colour = subject.colours[learner]
        margin = (
            0 * mean if own.std is None else NORMAL_QUANTILE * own.std[1:][top] * data.spreads[top]
        )
        axes.axvline(0, color=GREY, lw=0.8)
        axes.hlines(y, mean - margin, mean + margin, color=colour, lw=1.3)
        faces = np.where(np.abs(mean) > margin, colour, "white")
        axes.scatter(mean, y, 16, faces, edgecolors=colour, zorder=3)
        axes.set(title=short(learner, 20), xlabel="Weight × column's s.d.")
        axes.locator_params(axis="x", nbins=4)
        axes.xaxis.set_major_formatter("{x:.3g}")
    row[0].set_yticks(range(len(top)), [short(data.encoding.columns[j], 30) for j in top])
    row[0].set_ylim(len(top) - 0.4, -0.6)
    return figure
