"""Fixed steps against line search: which reach the optimum, and why the others do not."""

from linlab.experiment.endings import CAP_AT_OPTIMUM, NORMAL, ending
from linlab.report.study import Study
from linlab.report.topics.convergence import VERBS
from linlab.report.topics.ranking import ranking
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, Topic, bands, grid, table
from linlab.store.tables import Row


def steps(study: Study) -> Topic:
    etas = {
        learner: study.methods[learner].options["eta"] for learner in study.having(step="fixed")
    }
    fixed = dict(sorted(etas.items(), key=lambda item: item[1]))
    names = [name for name in study.datasets if fixed and study.final(name, min(fixed)).get("eta")]
    if not names:
        return ranking(study)
    searches = study.having(step="searched")[:1]
    finding = words.sentences(
        _working(study, names, fixed), *(_search(study, names, k) for k in searches)
    )
    rows = [study.final(name, learner) for name in names for learner in fixed]
    paragraphs = [
        words.sentences(finding, *(_speed(study, names, fixed, k) for k in searches)),
        words.sentences(_too_large(rows), _too_small(rows)),
        *(_errors(study, names, fixed, k) for k in searches),
    ]
    return Topic(paragraphs, [_table(study, fixed)], finding)


def _arrived(study: Study, name: str, learner: str) -> bool:
    return ending(study.final(name, learner)) in NORMAL


def _etas(values: list[float]) -> str:
    return f"$eta$~=~{words.joined(map(words.rounded, values))}"


def _working(study: Study, names: list[str], fixed: dict[str, float]) -> str:
    def working(name: str) -> tuple[str, str]:
        """Which steps converge, and the ending of their verb."""
        good = [eta for learner, eta in fixed.items() if _arrived(study, name, learner)]
        if len(good) == len(fixed) > 1:
            return "all", ""
        return (f"only {_etas(good)}", "s" * (len(good) == 1)) if good else ("none", "s")

    groups = words.alike(names, working).items()
    if len(fixed) == 1:
        verbs = (
            "fails to converge" if which == "none" else "converges" for (which, _), _ in groups
        )
        places = (words.datasets(v, names) for _, v in groups)
        parts = [f"{verb} on {place}" for verb, place in zip(verbs, places, strict=True)]
        return f"The fixed step {_etas([*fixed.values()])} {words.joined(parts)}."
    parts = []
    for (which, s), where in groups:
        verb = ("does" if s else "do") if parts else f"converge{s} to the optimum"
        parts.append(f"on {words.datasets(where, names)} {which} {verb}")
    return f"Of {words.counted(len(fixed), 'fixed step')}, {'; '.join(parts)}."


def _search(study: Study, names: list[str], search: str) -> str:
    good = [name for name in names if _arrived(study, name, search)]
    near = [name for name in names if ending(study.final(name, search)) == CAP_AT_OPTIMUM]
    parts = []
    if good:
        only = "only " * (len(good) < len(names))
        parts.append(f"converges {only}on {words.datasets(good, names)} with no step to choose")
    if near:
        parts.append(f"{VERBS[CAP_AT_OPTIMUM]} on {words.datasets(near, names)}")
    return f"Line search {', and '.join(parts) or 'does not converge to the optimum'}."


def _speed(study: Study, names: list[str], fixed: dict[str, float], search: str) -> str:
    """Updates, where both line search and some fixed step converged."""
    parts: list[str] = []
    for name in (name for name in names if _arrived(study, name, search)):
        counts = [study.final(name, k)["iteration"] for k in fixed if _arrived(study, name, k)]
        whose = " for the quickest fixed step" * all("against" not in part for part in parts)
        rival = f" (against {min(counts):,}{whose})" if counts else ""
        own = f"{study.final(name, search)['iteration']:,}{' updates' * (not parts)}"
        parts.append(f"{own} on {words.dataset(name)}{rival}")
    return f"It takes {words.joined(parts[: words.MOST_LISTED])}." if parts else ""


def _too_large(rows: list[Row]) -> str:
    above = [row for row in rows if row["eta"] > row["stable_eta"]]
    failed = [row for row in above if row["status"] not in NORMAL]
    if not failed:
        return ""
    limits = {row["dataset"]: row["stable_eta"] for row in rows}
    ends = sorted(limits, key=limits.__getitem__)
    each = [f"{words.rounded(limits[name])} on {words.dataset(name)}" for name in ends]
    where = (
        f"is {words.joined(each)}"
        if len(each) <= words.MOST_LISTED
        else f"ranges from {each[0]} to {each[-1]}"
    )
    diverged = sum(row["status"] == "diverged" for row in failed)
    share = (
        "none" if len(failed) == len(above) else f"only {words.number(len(above) - len(failed))}"
    )
    return (
        "A fixed step cannot settle at the optimum if it exceeds $2 slash lambda$, where $lambda$ "
        f"is the Hessian's largest eigenvalue there. That limit {where}. Of the "
        f"{words.counted(len(above), 'run')} above it, {share} met the stopping test"
        + f", and {words.number(diverged)} diverged, ending worse off than at the start"
        * bool(diverged)
        + "."
    )


def _too_small(rows: list[Row]) -> str:
    below = [row for row in rows if row["eta"] <= row["stable_eta"]]
    short = [row for row in below if ending(row) == "stopped short"]
    if not short:
        return ""
    worst = max(row["objective"] / row["optimum"] for row in short)
    excess = f"{worst - 1:.0%} above" if worst < 2 else f"{words.rounded(worst, 2)} times"
    return (
        f"A stable step is no guarantee: in {words.number(len(short))} of "
        f"{words.counted(len(below), 'such run')} the weights moved so little that the stopping "
        f"test fired early, with the objective {'up to ' * (len(short) > 1)}{excess} "
        "its minimum."
    )


def _errors(study: Study, names: list[str], fixed: dict[str, float], search: str) -> str:
    def outcome(name: str, won: bool) -> str:
        tests = {eta: study.tests(name, search, k)[-1]["better"] for k, eta in fixed.items()}
        etas = [eta for eta, better in tests.items() if better and (better == search) == won]
        return (
            "" if not etas else "every fixed step" if len(etas) == len(fixed) > 1 else _etas(etas)
        )

    wins, losses = (
        [f"than {which} on {words.datasets(v, names)}" for which, v in groups.items()]
        for groups in (
            words.alike(names, lambda name: outcome(name, True)),
            words.alike(names, lambda name: outcome(name, False)),
        )
    )
    if not wins and not losses:
        return (
            "In test error there is no detectable difference between line search and any of them."
        )
    better = f"In test error, line search is better {words.joined(wins)}." if wins else ""
    if not losses:
        return f"{better} No fixed step is detectably better anywhere."
    return words.sentences(better, f"Its test error is worse {words.joined(losses)}.")


def _table(study: Study, fixed: dict[str, float]) -> Block:
    labels = {learner: _etas([eta]) for learner, eta in fixed.items()}
    labels |= {learner: words.code(learner) for learner in study.learners if learner not in fixed}

    def cells(name: str, learner: str) -> list[str]:
        row = study.final(name, learner)
        end = ending(row).removeprefix("hit the cap, ")
        text = f"*{end}*" if end in NORMAL else words.plain(end)
        return [text, f"{row['iteration']:,}", words.percent(row["error"])]

    grids = [
        grid(
            "l" + "lrr" * len(names),
            ["", *["Ending", "Updates", "Error"] * len(names)],
            [
                [
                    [text, *(c for name in names for c in cells(name, k))]
                    for k, text in labels.items()
                ]
            ],
            [*map(words.dataset, names)],
        )
        for names in bands(study.datasets, 3)
    ]
    return table("How gradient ascent ended with each step, and its final test error.", *grids)
