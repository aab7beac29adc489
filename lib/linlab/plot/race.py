"""The race: the test score against time, and beside it the distance from the optimum."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from linlab.experiment.records import Fit, Outcome, ending
from linlab.plot.style import BASELINE, Subject, decades, legend, panels, score_axis, short
from linlab.wording import counted

FLOOR = 1e-6


def draw(subject: Subject) -> Figure:
    outcome = subject.outcome
    gaps = any("optimum" in own.final.notes for own in outcome.scored.values())
    figure, (left, *right) = panels(subject, "the race", split_note(outcome), 2 if gaps else 1)
    entries = []
    for learner, own in outcome.scored.items():
        line = trace(left, subject, learner, "seconds", [moment.score for moment in own.trace])
        entries.append((line, f"{short(learner)}: {ended(own.final)}"))
    entries.append((left.axhline(outcome.baseline(), **BASELINE), outcome.measure.baseline))
    left.set_xlabel("Training time (s)")
    decades(left, "x")
    score_axis(left, "y", outcome.measure)
    for axes in right:
        distances(axes, subject, "seconds", "Training time (s)")
    legend(figure, entries)
    return figure


def split_note(outcome: Outcome) -> str:
    fit = next(iter(outcome.learners.values())).final
    which = f"In the first {outcome.noun}, " if outcome.runs > 1 else ""
    return f"{outcome.description} {which}{fit.n_train:,} rows train and {fit.n_test:,} test."


def ended(fit: Fit) -> str:
    return f"{ending(fit)} ({counted(fit.iteration, 'update')})"


def trace(axes: Axes, subject: Subject, learner: str, x: str, y: list[float]) -> Any:
    """A line through a learner's steps. Only the last is marked, unless there are few."""
    xs = [getattr(moment, x) for moment in subject.outcome.learners[learner].trace]
    marked = None if len(xs) <= 20 else [-1]
    turns = min(np.count_nonzero(np.diff(y) > 0), np.count_nonzero(np.diff(y) < 0))
    line: dict[str, Any] = (
        {"lw": 0.4, "zorder": 2.6} if turns > 100 else {"lw": 1.2, "zorder": 3}
    )  # hides no other
    return axes.plot(
        xs, y, markevery=marked, ms=4.5, clip_on=False, **subject.look(learner) | line
    )[0]


def distances(axes: Axes, subject: Subject, x: str, label: str) -> dict[str, Any]:
    """Draw how far each optimiser's objective is above its minimum."""
    lines = {}
    for learner, own in subject.outcome.scored.items():
        if "optimum" in own.final.notes:
            gaps = [max(m.notes["objective"] - m.notes["optimum"], FLOOR) for m in own.trace]
            lines[learner] = trace(axes, subject, learner, x, gaps)
    axes.set(xlabel=label, ylabel="Objective − optimum (floor 10⁻⁶)")
    decades(axes, "x")
    decades(axes, "y")
    return lines
