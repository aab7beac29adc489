"""Learning curves: test error against training size."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from linlab.experiment.endings import NORMAL, ending, tally
from linlab.plot.results import Results
from linlab.plot.style import GREY, legend, look, panels, percent, short
from linlab.store.record import Array
from linlab.store.tables import Row


def draw(results: Results) -> Figure:
    runs, sizes = len(results.splits.sizes), results.splits.sizes.mean(axis=0)

    def table(rows: list[Row], column: str) -> Array:
        return np.reshape([row[column] for row in rows], (runs, -1))

    odd = {k: np.array([ending(r) not in NORMAL for r in v]) for k, v in results.finals.items()}
    alike: dict[str, list[str]] = {}
    for learner in filter(lambda learner: odd[learner].any(), odd):
        alike.setdefault(tally(results.finals[learner]), []).append(short(learner))
    notes = [f"{', '.join(names)}: {endings}." for endings, names in alike.items()]
    fits = [row for rows in results.finals.values() for row in rows]
    spread = f"Mean of {runs} runs; bands are ±1 s.d." if runs > 1 else "One run."
    note = " ".join([spread, *(notes or [f"Fits: {tally(fits)}."])])
    figure, (axes,) = panels(results, "learning curves", note)
    entries, rings = [], []
    for learner, rows in results.finals.items():
        errors, style = table(rows, "error"), look(results, learner)
        mean, std = errors.mean(axis=0), errors.std(axis=0, ddof=min(runs - 1, 1))
        axes.fill_between(sizes, mean - std, mean + std, color=style["color"], alpha=0.15, lw=0)
        entries.append(
            (axes.plot(sizes, mean, clip_on=False, zorder=3, **style)[0], short(learner))
        )
        if (where := odd[learner].reshape(runs, -1).any(axis=0)).any():
            rings = axes.plot(sizes[where], mean[where], "o", ms=8, mfc="none", mec="k", mew=0.7)
    majority = table(rows, "majority_error").mean(axis=0)
    marker = "_" if len(sizes) == 1 else ""
    entries.append((axes.plot(sizes, majority, "--", marker=marker, c=GREY, lw=1)[0], "majority"))
    if (best := results.data.bayes_error) is not None:
        entries.append((axes.axhline(best, color="k", ls="-.", lw=1, zorder=4), "Bayes error"))
    if sizes[0] <= (d := results.data.X.shape[1]) <= sizes[-1]:
        entries.append((axes.axvline(d, color=GREY, ls=":", lw=1), f"n = d = {d:,}"))
    entries += [(ring, "not all converged") for ring in rings]
    axes.set(xlabel="Training examples, n", ylabel="Test error", xlim=(0, None), ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    percent(axes.yaxis)
    legend(figure, entries)
    return figure
