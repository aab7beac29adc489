"""Figures of optimisers' progress: the race, and fixed steps against line search."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from linlab.experiment.records import Fit, Outcome, ending
from linlab.plot.scores import baseline_entry, fit_score_axis
from linlab.plot.style import (
    BASELINE,
    GREY,
    FigureData,
    legend,
    log_axis,
    panels,
    short,
)
from linlab.wording import counted

FLOOR = 1e-6  # the least distance from the optimum that the log axis shows


def draw_race(subject: FigureData) -> Figure:
    """Draw the test score against training time, and beside it the distance from the optimum."""
    outcome = subject.outcome
    gaps = any("optimum" in own.final.notes for own in outcome.scored.values())
    title = f"test {outcome.measure.title} against training time"
    figure, (left, *right) = panels(subject, title, split_note(outcome), 2 if gaps else 1)
    entries = []
    for learner, own in outcome.scored.items():
        line = trace(left, subject, learner, "seconds", [moment.score for moment in own.trace])
        entries.append((line, f"{short(learner)}: {ended(own.final)}"))
    entries.append(finish_scores(left, outcome, "Test"))
    left.set_xlabel("Training time (s)")
    log_axis(left, "x")
    for axes in right:
        distances(axes, subject, "seconds", "Training time (s)")
    legend(figure, entries)
    return figure


def draw_steps(subject: FigureData) -> Figure | str:
    """Compare fixed step sizes with optimisers that choose their own.

    One panel shows the distance from the optimum by update, the other the final score by step size.
    """
    outcome = subject.outcome
    finals = {k: own.final for k, own in outcome.scored.items() if "optimum" in own.final.notes}
    fixed = sorted((fit.notes["eta"], k) for k, fit in finals.items() if "eta" in fit.notes)
    if not fixed:
        return "No learner in this study takes a fixed step η."
    figure, (left, right) = panels(
        subject, "fixed steps against line search", split_note(outcome), 2
    )
    lines = distances(left, subject, "iteration", "Updates")
    right.plot([eta for eta, _ in fixed], [finals[k].score for _, k in fixed], c="#BBBBBB", lw=1)
    entries = []
    for learner, fit in finals.items():
        name = short(learner)
        if eta := fit.notes.get("eta"):
            name = f"η = {np.format_float_positional(eta, 3, fractional=False, trim='-')}"
            right.plot(eta, fit.score, ms=6, clip_on=False, **subject.style_of(learner))
        else:
            right.axhline(fit.score, color=subject.colours[learner])
        entries.append((lines[learner], f"{name}: {ended(fit)}"))
    stable = finals[fixed[0][1]].notes["stable_eta"]
    limit = right.axvline(stable, color=GREY, ls=":", lw=1)
    entries.append((limit, f"largest η that is stable at the optimum: {stable:.2g}"))
    entries.append(finish_scores(right, outcome, "Final test"))
    right.set_xlabel("Fixed step size, η")
    log_axis(right, "x")
    legend(figure, entries)
    return figure


def finish_scores(axes: Axes, outcome: Outcome, prefix: str) -> tuple[Any, str]:
    """Fit the y axis to the scores, draw the baseline if it is near, and return its entry."""
    baseline = [outcome.baseline()]
    near = fit_score_axis(axes, "y", outcome.measure, baseline, prefix)
    line = axes.axhline(baseline[0], **BASELINE) if near else None
    return baseline_entry(line, outcome.measure, baseline)


def split_note(outcome: Outcome) -> str:
    """Return a note on how the rows were split into training and test sets."""
    fit = next(iter(outcome.learners.values())).final
    which = f"The first {outcome.noun} has" if outcome.runs > 1 else "There are"
    sizes = f"{fit.n_train:,} training rows and {fit.n_test:,} test rows"
    return f"{outcome.description} {which} {sizes}."


def ended(fit: Fit) -> str:
    """Return how a fit ended and after how many updates, for a legend."""
    return f"{ending(fit)} ({counted(fit.iteration, 'update')})"


def trace(axes: Axes, subject: FigureData, learner: str, x: str, y: list[float]) -> Any:
    """Draw `y` against the attribute `x` of a learner's recorded steps, and return the line.

    Only the last step is marked, unless there are few.
    """
    xs = [getattr(moment, x) for moment in subject.outcome.learners[learner].trace]
    marked = None if len(xs) <= 20 else [-1]
    turns = min(np.count_nonzero(np.diff(y) > 0), np.count_nonzero(np.diff(y) < 0))
    # An oscillating line is drawn thin and underneath, so that it hides no other.
    line: dict[str, Any] = {"lw": 0.4, "zorder": 2.6} if turns > 100 else {"lw": 1.2, "zorder": 3}
    return axes.plot(
        xs, y, markevery=marked, ms=4.5, clip_on=False, **subject.style_of(learner) | line
    )[0]


def distances(axes: Axes, subject: FigureData, x: str, label: str) -> dict[str, Any]:
    """Draw how far each optimiser's objective is above its minimum. Return the lines by learner."""
    lines = {}
    for learner, own in subject.outcome.scored.items():
        if "optimum" in own.final.notes:
            gaps = [max(m.notes["objective"] - m.notes["optimum"], FLOOR) for m in own.trace]
            lines[learner] = trace(axes, subject, learner, x, gaps)
    axes.set(xlabel=label, ylabel="Objective − minimum (floor 10⁻⁶)")
    log_axis(axes, "x")
    log_axis(axes, "y")
    return lines
