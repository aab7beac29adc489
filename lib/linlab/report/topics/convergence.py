"""Which optimisers did not converge, and why, where that was measured."""

from linlab.experiment.endings import CAP_AT_OPTIMUM, NORMAL, ending
from linlab.report.study import Study
from linlab.report.typeset import words

VERBS = {
    "hit the cap": "runs out of updates",
    CAP_AT_OPTIMUM: "comes within 1% of the minimum but runs out of updates",
    "hit the cap, oscillating": "oscillates until its updates run out",
    "stopped short": "stops short of the optimum",
    "diverged": "diverges",
    "one class only": "has only one class to learn from",
}


def failures(study: Study) -> str:
    def failure(name: str, learner: str) -> str:
        end = ending(study.final(name, learner))
        return "" if end in NORMAL else VERBS.get(end, f"ends as “{words.plain(end)}”")

    def history(learner: str) -> str:
        groups = words.alike(study.datasets, lambda name: failure(name, learner)).items()
        parts = [f"{how} on {words.datasets(names, study.datasets)}" for how, names in groups]
        return words.joined(parts) if parts else ""

    groups = words.alike(study.learners, history).items()
    return words.sentences(
        *(f"{'each of ' * (len(who) > 1)}{words.learners(who)} {how}." for how, who in groups)
    )


def reasons(study: Study) -> str:
    rows = [study.final(name, k) for k in study.learners for name in study.datasets]
    odd, parts = [row for row in rows if row["status"] not in NORMAL], []
    if unstable := [row for row in odd if (row.get("eta") or 0) > (row.get("stable_eta") or 0) > 0]:
        row = min(unstable, key=lambda row: row["eta"] / row["stable_eta"])
        parts.append(
            f"On {words.dataset(row['dataset'])} the step {words.rounded(row['eta'])} exceeds "
            f"{words.rounded(row['stable_eta'])}, the largest that can settle at the optimum."
        )
    if short := [row for row in rows if ending(row) == "stopped short"]:
        row = max(short, key=lambda row: row["objective"] / row["optimum"])
        parts.append(
            f"Small steps satisfy the stopping test too soon: on {words.dataset(row['dataset'])} "
            f"it ends {words.code(row['learner'])} at an objective of "
            f"{words.rounded(row['objective'], 4)}, where the minimum is "
            f"{words.rounded(row['optimum'], 4)}."
        )
    return words.sentences(*parts)
