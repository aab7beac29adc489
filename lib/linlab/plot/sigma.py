"""Choosing the kernel's width: accuracy on kernelTune for each σ."""

from collections import Counter

import numpy as np
from matplotlib.figure import Figure

from linlab.plot.style import BASELINE, Subject, legend, panels, percent, short

TITLE = "choosing σ"


def draw(subject: Subject) -> Figure | str:
    sigmas, accuracies = map(subject.outcome.vectors, ("sigmas", "sigma_accuracy"))
    if not accuracies:
        return "No learner in this study tunes a kernel's width."
    note = "Mean over the runs; bands are ±1 standard deviation."
    figure, (axes,) = panels(subject, TITLE, note, height=2.3)
    entries, ticks = [], set()
    for learner, table in accuracies.items():
        tuned = ~np.isnan(table[:, 0])  # a run with one class tunes nothing
        if not tuned.any():
            continue
        x, style = sigmas[learner][tuned][0], subject.look(learner)
        mean, std = table[tuned].mean(axis=0), table[tuned].std(axis=0)
        axes.fill_between(x, mean - std, (mean + std).clip(max=1), fc=style["color"], alpha=0.15)
        fits = subject.outcome.learners[learner].curve[-1].fits
        [(sigma, count)] = Counter(
            f.notes["sigma"] for f in fits if "sigma" in f.notes
        ).most_common(1)
        label = f"{short(learner)}: chose σ = {sigma:g} in {count} of {len(fits)}"
        entries.append((axes.plot(x, mean, **style)[0], label))
        ticks |= set(x)
    majority = 1 - subject.outcome.baselines[-1]["error"]
    entries.append((axes.axhline(majority, **BASELINE), "the majority class"))
    axes.set(xlabel="Kernel width, σ", ylabel="Accuracy on kernelTune", xscale="log")
    axes.set_xticks(sorted(ticks), [f"{tick:g}" for tick in sorted(ticks)])
    axes.minorticks_off()
    percent(axes.yaxis)
    legend(figure, entries)
    return figure
