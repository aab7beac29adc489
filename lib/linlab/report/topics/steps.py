"""Fixed steps against line search: which reach the optimum, and why the others do not."""

from linlab.experiment.records import NORMAL, Ending, Fit, ending
from linlab.learners.base import Status
from linlab.report.study import Study
from linlab.report.topics import scores
from linlab.report.topics.convergence import VERBS
from linlab.report.topics.ranking import ranking
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, Topic, bands, grid, table
from linlab.report.typeset.words import when


def steps(study: Study) -> Topic:
    etas = {
        learner: study.methods[learner].options["eta"] for learner in study.having(step="fixed")
    }
    fixed = dict(sorted(etas.items(), key=lambda item: item[1]))
    names = [
        name for name in study.datasets if fixed and "eta" in study.final(name, min(fixed)).notes
    ]
    if not names:
        return ranking(study)
    searches = study.having(step="searched")[:1]
    finding = words.sentences(
        _working(study, names, fixed), *(_search(study, names, k) for k in searches)
    )
    fits = [(name, study.final(name, learner)) for name in names for learner in fixed]
    paragraphs = [
        words.sentences(finding, *(_speed(study, names, fixed, k) for k in searches)),
        words.sentences(_too_large(study, fits), _too_small([fit for _, fit in fits])),
        *(_scores(study, names, fixed, k) for k in searches),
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
        return (f"only {_etas(good)}", when(len(good) == 1, "s")) if good else ("none", "s")

    groups = words.alike(names, working).items()
    if len(fixed) == 1:
        verbs = (
            "fails to converge" if which == "none" else "converges" for (which, _), _ in groups
        )
        parts = [verb + study.on(*where) for verb, (_, where) in zip(verbs, groups, strict=True)]
        return f"The fixed step {_etas([*fixed.values()])} {words.joined(parts)}."
    parts = []
    for (which, s), where in groups:
        verb = ("does" if s else "do") if parts else f"converge{s} to the optimum"
        parts.append(f"{study.on(*where)} {which} {verb}".lstrip())
    return f"Of {words.counted(len(fixed), 'fixed step')}, {'; '.join(parts)}."


def _search(study: Study, names: list[str], search: str) -> str:
    good = [name for name in names if _arrived(study, name, search)]
    near = [name for name in names if ending(study.final(name, search)) == Ending.CAP_AT_OPTIMUM]
    parts = []
    if good:
        only = when(len(good) < len(names), " only")
        parts.append(f"converges{only}{study.on(*good)} with no step to choose")
    if near:
        parts.append(VERBS[Ending.CAP_AT_OPTIMUM] + study.on(*near))
    return f"Line search {', and '.join(parts) or 'does not converge to the optimum'}."


def _speed(study: Study, names: list[str], fixed: dict[str, float], search: str) -> str:
    """Updates, where both line search and some fixed step converged."""
    parts: list[str] = []
    whose = " for the quickest fixed step"
    for name in (name for name in names if _arrived(study, name, search)):
        counts = [study.final(name, k).iteration for k in fixed if _arrived(study, name, k)]
        rival = f" (against {min(counts):,}{whose})" if counts else ""
        whose = when(not counts, whose)
        own = f"{study.final(name, search).iteration:,}{when(not parts, ' updates')}"
        parts.append(f"{own}{study.on(name)}{rival}")
    return f"It takes {words.joined(parts[: words.MOST_LISTED])}." if parts else ""


def _too_large(study: Study, fits: list[tuple[str, Fit]]) -> str:
    above = [fit for _, fit in fits if fit.notes["eta"] > fit.notes["stable_eta"]]
    failed = [fit for fit in above if fit.status not in NORMAL]
    if not failed:
        return ""
    limits = {name: fit.notes["stable_eta"] for name, fit in fits}
    ends = sorted(limits, key=limits.__getitem__)
    each = [words.rounded(limits[name]) + study.on(name) for name in ends]
    where = (
        f"is {words.joined(each)}"
        if len(each) <= words.MOST_LISTED
        else f"ranges from {each[0]} to {each[-1]}"
    )
    diverged = sum(fit.status == Status.DIVERGED for fit in failed)
    met = f"only {words.number(len(above) - len(failed))}" if len(failed) < len(above) else "none"
    fate = f"Of the {words.counted(len(above), 'run')} above it, {met} met the stopping test"
    fate += when(diverged, f", and {words.number(diverged)} diverged")
    if len(above) == 1:
        fate = f"The one run above it {'diverged' if diverged else 'never met the stopping test'}"
    return (
        "A fixed step cannot settle at the optimum if it exceeds $2 slash lambda$, where $lambda$ "
        f"is the Hessian's largest eigenvalue there. That limit {where}. {fate}"
        f"{when(diverged, ', ending worse off than at the start')}."
    )


def _too_small(fits: list[Fit]) -> str:
    below = [fit for fit in fits if fit.notes["eta"] <= fit.notes["stable_eta"]]
    short = [fit for fit in below if ending(fit) == Ending.STOPPED_SHORT]
    if not short:
        return ""
    worst = max(fit.notes["objective"] / fit.notes["optimum"] for fit in short)
    excess = f"{worst - 1:.0%} above" if worst < 2 else f"{words.rounded(worst, 2)} times"
    some = when(len(below) > 1, f"{words.number(len(short))} of ")
    return (
        f"A stable step is no guarantee: in {some}"
        f"{words.counted(len(below), 'such run')} the weights moved so little that the stopping "
        f"test fired early, with the objective {when(len(short) > 1, 'up to ')}{excess} "
        "its minimum."
    )


def _scores(study: Study, names: list[str], fixed: dict[str, float], search: str) -> str:
    def outcome(name: str, won: bool) -> str:
        tests = {
            eta: study[name].tests(search, k)[-1].better(ranking=True) for k, eta in fixed.items()
        }
        etas = [eta for eta, better in tests.items() if better and (better == search) == won]
        return (
            "" if not etas else "every fixed step" if len(etas) == len(fixed) > 1 else _etas(etas)
        )

    wins, losses = (
        [f"than {which}{study.on(*v)}" for which, v in groups.items()]
        for groups in (
            words.alike(names, lambda name: outcome(name, True)),
            words.alike(names, lambda name: outcome(name, False)),
        )
    )
    title = study.measure.title
    if not wins and not losses:
        return f"In test {title}, line search cannot be told from any of them."
    better = f"In test {title}, line search is better {words.joined(wins)}." if wins else ""
    if not losses:
        return f"{better} No fixed step is detectably better anywhere."
    return words.sentences(better, f"Its test {title} is worse {words.joined(losses)}.")


def _table(study: Study, fixed: dict[str, float]) -> Block:
    labels = {learner: _etas([eta]) for learner, eta in fixed.items()}
    labels |= {learner: words.code(learner) for learner in study.learners if learner not in fixed}

    def cells(name: str, learner: str) -> list[str]:
        fit = study.final(name, learner)
        end = "oscillating" if ending(fit) == Ending.OSCILLATING else ending(fit)
        text = f"*{end}*" if end in NORMAL else words.plain(end)
        return [text, f"{fit.iteration:,}", study.measure.text(fit.score)]

    def constant(name: str) -> list[str]:
        return ["", "", study.measure.text(study[name].baseline())]

    grids = [
        grid(
            "l" + "lrr" * len(names),
            ["", *["Ending", "Updates", words.sentences(study.measure.title)] * len(names)],
            [
                [
                    [text, *(c for name in names for c in cells(name, k))]
                    for k, text in labels.items()
                ],
                [[scores.baseline(study), *(cell for name in names for cell in constant(name))]],
            ],
            [*map(words.dataset, names)],
        )
        for names in bands(study.datasets, 3)
    ]
    return table("How gradient ascent ended with each step, and its final test score.", *grids)
