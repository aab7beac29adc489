"""Fixed steps of many sizes against optimisers that choose their own."""

import numpy as np
from matplotlib.figure import Figure

from linlab.plot.race import distances, ended, split_note
from linlab.plot.style import BASELINE, GREY, Subject, decades, legend, panels, score_axis, short


def draw(subject: Subject) -> Figure | str:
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
            right.plot(eta, fit.score, ms=6, clip_on=False, **subject.look(learner))
        else:
            right.axhline(fit.score, color=subject.colours[learner])
        entries.append((lines[learner], f"{name}: {ended(fit)}"))
    stable = finals[fixed[0][1]].notes["stable_eta"]
    limit = right.axvline(stable, color=GREY, ls=":", lw=1)
    entries.append((limit, f"largest η that is stable at the optimum: {stable:.2g}"))
    entries.append((right.axhline(outcome.baseline(), **BASELINE), outcome.measure.baseline))
    right.set_xlabel("Fixed step, η")
    decades(right, "x")
    score_axis(right, "y", outcome.measure, "Final test")
    legend(figure, entries)
    return figure
