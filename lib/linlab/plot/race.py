"""The race: test error against time, and beside it the distance from the optimum."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from linlab.data.text import counted
from linlab.experiment.endings import ending
from linlab.plot.results import Results
from linlab.plot.style import decades, legend, look, panels, percent, short
from linlab.store.tables import Row

FLOOR = 1e-6
SPLITS = {
    "in order": "The first {n_train:,} rows train and the last {n_test:,} test.",
    "shuffled": "The file is ordered by class, so a seeded shuffle chose {n_train:,} to train.",
}


def draw(results: Results) -> Figure:
    traces = results.traces
    gaps = any(rows[-1].get("optimum") for rows in traces.values())
    figure, (left, *right) = panels(results, "the race", split_note(results), 2 if gaps else 1)
    entries = []
    for learner, rows in traces.items():
        line = trace(left, results, learner, "seconds", [row["error"] for row in rows])
        entries.append((line, f"{short(learner)}: {outcome(rows[-1])}"))
    left.set(xlabel="Training time (s)", ylabel="Test error", ylim=(0, None))
    decades(left, "x")
    percent(left.yaxis)
    for axes in right:
        distances(axes, results, "seconds", "Training time (s)")
    legend(figure, entries)
    return figure


def split_note(results: Results) -> str:
    row = next(iter(results.traces.values()))[-1]
    return SPLITS.get(row["split"], "First run: {n_train:,} train, {n_test:,} test.").format(**row)


def outcome(final: Row) -> str:
    return f"{ending(final)} ({counted(final['iteration'], 'update')})"


def trace(axes: Axes, results: Results, learner: str, x: str, y: list[float]) -> Any:
    """A line through a learner's steps. Only the last is marked, unless there are few."""
    xs = [row[x] for row in results.traces[learner]]
    marked = None if len(xs) <= 20 else [-1]
    jagged = np.count_nonzero(np.diff(y) > 0) > 100  # drawn thin and behind, to hide no other
    line = {"lw": 0.4, "zorder": 2.6} if jagged else {"lw": 1.2, "zorder": 3}
    style: dict[str, Any] = look(results, learner) | line
    return axes.plot(xs, y, markevery=marked, ms=4.5, clip_on=False, **style)[0]


def distances(axes: Axes, results: Results, x: str, label: str) -> dict[str, Any]:
    """Draw how far each optimiser's objective is above its minimum."""
    lines = {
        learner: trace(
            axes, results, learner, x, [max(r["objective"] - r["optimum"], FLOOR) for r in rows]
        )
        for learner, rows in results.traces.items()
        if rows[-1].get("optimum")
    }
    axes.set(xlabel=label, ylabel="Objective − optimum (floor 10⁻⁶)")
    decades(axes, "x")
    decades(axes, "y")
    return lines
