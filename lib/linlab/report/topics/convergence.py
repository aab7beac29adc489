"""Which optimisers did not converge, and why, where that was measured."""

from linlab.experiment.records import NORMAL, Ending, ending
from linlab.learners.base import Status
from linlab.report.study import Study
from linlab.report.typeset import words

VERBS: dict[str, str] = {
    Status.CAP: "runs out of updates",
    Ending.CAP_AT_OPTIMUM: "comes within 1% of the minimum but runs out of updates",
    Ending.OSCILLATING: "oscillates until its updates run out",
    Ending.STOPPED_SHORT: "stops short of the optimum",
    Status.DIVERGED: "diverges",
    Status.ONE_CLASS: "has only one class to learn from",
}


def failures(study: Study) -> str:
    def failure(name: str, learner: str) -> str:
        end = ending(study.final(name, learner))
        return "" if end in NORMAL else VERBS.get(end, f"ends as “{words.plain(end)}”")

    def history(learner: str) -> str:
        groups = words.alike(study.datasets, lambda name: failure(name, learner)).items()
        parts = [how + study.on(*names) for how, names in groups]
        return words.joined(parts) if parts else ""

    groups = words.alike(study.learners, history).items()
    return words.sentences(
        *(
            f"{words.when(len(who) > 1, 'each of ')}{words.learners(who)} {how}."
            for how, who in groups
        )
    )


def reasons(study: Study) -> str:
    fits = [(name, k, study.final(name, k)) for k in study.learners for name in study.datasets]
    unstable = [
        (fit.notes["eta"], fit.notes["stable_eta"], name)
        for name, _, fit in fits
        if fit.status not in NORMAL and fit.notes.get("eta", 0) > fit.notes.get("stable_eta", 0) > 0
    ]
    short = [
        (fit.notes["objective"], fit.notes["optimum"], name, learner)
        for name, learner, fit in fits
        if ending(fit) == Ending.STOPPED_SHORT
    ]
    parts = []
    if unstable:
        eta, stable, name = min(unstable, key=lambda item: item[0] / item[1])
        parts.append(
            f"{study.opening(name)}the step {words.rounded(eta)} exceeds {words.rounded(stable)}, "
            "the largest that can settle at the optimum."
        )
    if short:
        objective, optimum, name, learner = max(short, key=lambda item: item[0] / item[1])
        parts.append(
            f"Small steps satisfy the stopping test too soon:{study.on(name)} it ends "
            f"{words.code(learner)} at an objective of {words.rounded(objective, 4)}, where the "
            f"minimum is {words.rounded(optimum, 4)}."
        )
    return words.sentences(*parts)
