"""Fixed steps of many sizes against optimisers that choose their own."""

import numpy as np
from matplotlib.figure import Figure

from linlab.plot.race import distances, outcome, split_note
from linlab.plot.results import Results
from linlab.plot.style import GREY, decades, legend, look, nothing, panels, percent, short

TITLE = "fixed steps against line search"


def draw(results: Results) -> Figure:
    finals = {k: rows[-1] for k, rows in results.traces.items() if rows[-1].get("optimum")}
    fixed = sorted((row["eta"], k) for k, row in finals.items() if row.get("eta"))
    if not fixed:
        return nothing(results, TITLE, "No learner in this study takes a fixed step η.")
    figure, (left, right) = panels(results, TITLE, split_note(results), 2)
    lines = distances(left, results, "iteration", "Updates")
    right.plot([eta for eta, _ in fixed], [finals[k]["error"] for _, k in fixed], c="#BBBBBB", lw=1)
    entries = []
    for learner, row in finals.items():
        name = short(learner)
        if eta := row.get("eta"):
            name = f"η = {np.format_float_positional(eta, 3, fractional=False, trim='-')}"
            right.plot(eta, row["error"], ms=6, clip_on=False, **look(results, learner))
        else:
            right.axhline(row["error"], color=results.colours[learner])
        entries.append((lines[learner], f"{name}: {outcome(row)}"))
    stable = finals[fixed[0][1]]["stable_eta"]
    limit = right.axvline(stable, color=GREY, ls=":", lw=1)
    entries.append((limit, f"largest η that is stable at the optimum: {stable:.2g}"))
    right.set(xlabel="Fixed step, η", ylabel="Final test error")
    right.set_ylim(0, 1.1 * max(0.01, *(row["error"] for row in finals.values())))
    decades(right, "x")
    percent(right.yaxis)
    legend(figure, entries)
    return figure
