"""The text on optimisers: their race, fixed steps against line search, and failures to converge.

The race tells which optimiser first reaches a target test score, what an update costs, and how each
fit ended. A reason for a failure is given only where it was measured.
"""

from linlab.experiment.records import NORMAL, Ending, Fit, ending
from linlab.learners.base import Status
from linlab.report.study import Study
from linlab.report.topics.comparisons import baseline_heading, leaders, ranking, standings
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, Topic, bands, grid, table, titled
from linlab.report.typeset.words import when

VERBS: dict[str, str] = {
    Status.CAP: "reaches the iteration limit",
    Ending.CAP_AT_OPTIMUM: "comes within 1% of the minimum but reaches the iteration limit",
    Ending.OSCILLATING: "oscillates until the iteration limit",
    Ending.STOPPED_SHORT: "stops short of the optimum",
    Status.DIVERGED: "diverges",
    Status.ONE_CLASS: "has only one class to learn from",
}

CLEAR = 1.25  # Times within this factor of each other count as a tie.

# --------------------------------------------------------------------------------------------------
# The race
# --------------------------------------------------------------------------------------------------


def race(study: Study) -> Topic:
    """Return the topic on the optimisers' speed, cost per update, convergence and final scores."""
    contest, title = len(study.learners) > 1, study.measure.title
    early = words.group_by(
        study.datasets, lambda name: _fastest(times_to_target(study, name)) if contest else ()
    )
    done = words.group_by(study.datasets, lambda name: _fastest(_convergence_times(study, name)))
    speed = words.sentences(
        _firsts(study, done, "to converge to the optimum"),
        _runner_up(study),
        _firsts(study, early, f"to come close to the final test {title}"),
    )
    paragraphs = [
        speed,
        _update_cost(study),
        f"#lead[Convergence.] {failures(study) or 'Every run converged.'} {reasons(study)}",
        f"#lead[Final test {title}.] {standings(study)}",
    ]
    finding = words.sentences(speed, failures(study)) or leaders(study)
    return Topic(paragraphs, [_race_table(study)], finding)


def target(study: Study, name: str) -> float:
    """Return the test score that the learners race to on the data set `name`.

    It is slightly worse than the score of the fit with the lowest objective or, if not every fit
    has an objective, than the best score.
    """
    finals = [study.final(name, learner) for learner in study.learners]
    best = study.final(name, study[name].ranked()[0])
    if all("objective" in fit.notes for fit in finals):
        best = min(finals, key=lambda fit: fit.notes["objective"])
    return best.score + study.measure.loss(study.measure.equivalence_margin / 2)


def times_to_target(study: Study, name: str) -> dict[str, float]:
    """Return the seconds that each learner took to meet the target, if it did, soonest first."""
    loss = study.measure.loss
    goal = loss(target(study, name)) + 1e-9
    times = {
        learner: min(met)
        for learner, own in study[name].scored.items()
        if (met := [moment.seconds for moment in own.trace if loss(moment.score) <= goal])
    }
    return dict(sorted(times.items(), key=lambda item: item[1]))


def _fastest(times: dict[str, float]) -> tuple[str, ...]:
    """Return the learners whose times tie with the shortest."""
    return tuple(sorted(k for k in times if times[k] <= CLEAR * min(times.values())))


def _convergence_times(study: Study, name: str) -> dict[str, float]:
    """Return the seconds that each optimiser took to converge, if there are several optimisers."""
    fits = {k: fit for k in study.learners if "optimum" in (fit := study.final(name, k)).notes}
    return {k: fit.seconds for k, fit in fits.items() if len(fits) > 1 and ending(fit) in NORMAL}


def _firsts(study: Study, fronts: dict[tuple[str, ...], list[str]], goal: str) -> str:
    """Return a sentence on who is first to `goal`, given the data sets that each group won."""
    parts = [
        f"{words.learners(who)} {words.agreeing(who, 'is first', 'tie' if i else 'tie for first')}"
        f"{when(i == 0, f' {goal}')}{study.on(*names)}"
        for i, (who, names) in enumerate(sorted(fronts.items(), key=lambda item: len(item[0])))
    ]
    return "; ".join(parts) + when(parts, ".")


def _runner_up(study: Study) -> str:
    """Return a sentence on how much longer the runner-up takes to converge, if it never ties."""
    finishes = (sorted(_convergence_times(study, name).values()) for name in study.datasets)
    leads = [times[1] / times[0] for times in finishes if len(times) > 1]
    if not leads or min(leads) <= CLEAR:
        return ""
    factors = dict.fromkeys(words.rounded(lead, 2) for lead in (min(leads), max(leads)))
    return f"The runner-up takes {' to '.join(factors)} times as long."


def _per_update(fit: Fit) -> float:
    return fit.seconds / max(fit.iteration, 1)


def _update_cost(study: Study) -> str:
    """Return a paragraph that compares the cost and number of Newton and gradient updates.

    The data sets are listed in order of their number of columns, d.
    """
    newton, gradient = (
        study.having(step="newton"),
        study.having(step="fixed") + study.having(step="searched"),
    )
    if not (newton and gradient):
        return ""
    names = sorted(study.datasets, key=lambda name: study[name].data.d)
    pairs = {k: (study.final(k, newton[0]), study.final(k, gradient[0])) for k in names}
    ratios = {k: _per_update(a) / _per_update(b) for k, (a, b) in pairs.items() if b.iteration}
    if not ratios:
        return ""
    shown = (
        list(ratios) if len(ratios) <= words.MOST_LISTED else [next(iter(ratios)), list(ratios)[-1]]
    )
    costs = words.joined(
        f"{words.rounded(ratios[k], 2)}{study.on(k)} ($d$~=~{study[k].data.d:,})" for k in shown
    )
    narrow, wide = shown[0], shown[-1]
    extremes = (ratios[narrow], ratios[wide]) == (min(ratios.values()), max(ratios.values()))
    grows = extremes and study[wide].data.d >= 2 * study[narrow].data.d
    counts = (
        " to ".join(f"{n:,}" for n in sorted({min(updates), max(updates)}))
        for updates in ([pairs[name][i].iteration for name in ratios] for i in (0, 1))
    )
    return words.sentences(
        f"#lead[Cost of an update.] The ratio of the time per update of {words.code(newton[0])} to "
        f"that of {words.code(gradient[0])} is {costs}.",
        when(
            grows,
            "The ratio grows with the number of features $d$, because a Newton update takes "
            "$O(n d^2 + d^3)$ operations and a gradient update only $O(n d)$.",
        ),
        when(
            min(ratios.values()) > 1 and all(a.iteration < b.iteration for a, b in pairs.values()),
            "Newton's method makes only {} updates, against {} for gradient ascent.".format(
                *counts
            ),
        ),
    )


def _race_table(study: Study) -> Block:
    def rows(name: str) -> list[list[str]]:
        times = times_to_target(study, name)
        constant = [baseline_heading(study), *[""] * 5, study.measure.text(study[name].baseline())]
        lines = [
            [
                words.code(learner),
                words.plain(ending(fit)),
                f"{fit.iteration:,}",
                words.duration(fit.seconds),
                words.duration(_per_update(fit)),
                words.duration(times[learner]) if learner in times else "never",
                study.measure.text(fit.score),
            ]
            for learner in study.learners
            for fit in [study.final(name, learner)]
        ]
        goal = ["_target_", *[""] * 5, study.measure.text(target(study, name))]
        return [*lines, goal, constant]

    header = [
        "Data set",
        "Learner",
        "Ending",
        "Updates",
        "Time",
        "Per update",
        "To target",
        words.sentences(study.measure.title),
    ]
    caption = (
        f"How each fit ended, its times, and its final test {study.measure.title}. The target is "
        f"{study.measure.gap(study.measure.equivalence_margin / 2)} worse than the best-fitted "
        "model, and the cap is the iteration limit."
    )
    caption += when(study[study.datasets[0]].runs > 1, " These are the first run's fits.")
    groups = (titled(words.dataset(name), rows(name)) for name in study.datasets)
    return table(caption, grid("lllrrrrr", header, groups))


# --------------------------------------------------------------------------------------------------
# Fixed steps against line search
# --------------------------------------------------------------------------------------------------


def steps(study: Study) -> Topic:
    """Return the topic on which fixed steps reach the optimum, and how line search compares."""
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
        *(_line_search(study, names, k) for k in searches), _converging_steps(study, names, fixed)
    )
    fits = [(name, study.final(name, learner)) for name in names for learner in fixed]
    paragraphs = [
        finding,
        words.sentences(_too_large(study, fits), _too_small([fit for _, fit in fits])),
        *(_scores(study, names, fixed, k) for k in searches),
    ]
    return Topic(paragraphs, [_steps_table(study, fixed)], finding)


def _converged(study: Study, name: str, learner: str) -> bool:
    return ending(study.final(name, learner)) in NORMAL


def _etas(values: list[float]) -> str:
    return f"$eta$~=~{words.joined(map(words.rounded, values))}"


def _converging_steps(study: Study, names: list[str], fixed: dict[str, float]) -> str:
    """Return a sentence on which of the `fixed` steps converge on each data set."""

    def working(name: str) -> tuple[str, str]:
        """Return which steps converge, and the suffix that makes the verb agree with them."""
        good = [eta for learner, eta in fixed.items() if _converged(study, name, learner)]
        if len(good) == len(fixed) > 1:
            return "all", ""
        return (f"only {_etas(good)}", when(len(good) == 1, "s")) if good else ("none", "s")

    groups = words.group_by(names, working).items()
    if len(fixed) == 1:
        verbs = (
            "fails to converge" if which == "none" else "converges" for (which, _), _ in groups
        )
        parts = [verb + study.on(*where) for verb, (_, where) in zip(verbs, groups, strict=True)]
        return f"The fixed step {_etas([*fixed.values()])} {words.joined(parts)}."
    parts = []
    for (which, s), where in groups:
        verb = ("does" if s else "do") if parts else f"converge{s} to the optimum"
        parts.append(f"{which} {verb}{study.on(*where)}")
    return f"Of {words.counted(len(fixed), 'fixed step size')}, {', and '.join(parts)}."


def _line_search(study: Study, names: list[str], search: str) -> str:
    """Return a sentence on where the line-search learner `search` converges."""
    good = [name for name in names if _converged(study, name, search)]
    near = [name for name in names if ending(study.final(name, search)) == Ending.CAP_AT_OPTIMUM]
    parts = []
    if good:
        only = when(len(good) < len(names), " only")
        parts.append(f"converges{only}{study.on(*good)}, with no step size to tune")
    if near:
        parts.append(VERBS[Ending.CAP_AT_OPTIMUM] + study.on(*near))
    return f"Line search {', and '.join(parts) or 'does not converge to the optimum'}."


def _too_large(study: Study, fits: list[tuple[str, Fit]]) -> str:
    """Return sentences on the fits whose step exceeds the stability limit 2/λ."""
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
        "Gradient ascent cannot converge if its step size exceeds $2 slash lambda$, where $lambda$ "
        f"is the Hessian's largest eigenvalue at the optimum. That limit {where}. {fate}"
        f"{when(diverged, ', ending with a worse objective than at the start')}."
    )


def _too_small(fits: list[Fit]) -> str:
    """Return a sentence on the fits whose step was stable, but which stopped too early."""
    below = [fit for fit in fits if fit.notes["eta"] <= fit.notes["stable_eta"]]
    short = [fit for fit in below if ending(fit) == Ending.STOPPED_SHORT]
    if not short:
        return ""
    worst = max(fit.notes["objective"] / fit.notes["optimum"] for fit in short)
    excess = f"{worst - 1:.0%} above" if worst < 2 else f"{words.rounded(worst, 2)} times"
    some = when(len(below) > 1, f"{words.number(len(short))} of ")
    return (
        f"A step size below the limit can be too small: in {some}"
        f"{words.counted(len(below), 'such run')} the weights moved so little that the stopping "
        f"test was met early, with the objective {when(len(short) > 1, 'up to ')}{excess} "
        "its minimum."
    )


def _scores(study: Study, names: list[str], fixed: dict[str, float], search: str) -> str:
    """Return sentences that compare the test score of line search with those of the fixed steps."""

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
            words.group_by(names, lambda name: outcome(name, True)),
            words.group_by(names, lambda name: outcome(name, False)),
        )
    )
    title = study.measure.title
    if not wins and not losses:
        return f"The test {title} of line search does not differ significantly from any of theirs."
    better = f"In test {title}, line search is better {words.joined(wins)}." if wins else ""
    if not losses:
        return f"{better} No fixed step is significantly better anywhere."
    return words.sentences(better, f"Its test {title} is worse {words.joined(losses)}.")


def _steps_table(study: Study, fixed: dict[str, float]) -> Block:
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
                [[baseline_heading(study), *(cell for name in names for cell in constant(name))]],
            ],
            [*map(words.dataset, names)],
        )
        for names in bands(study.datasets, 3)
    ]
    return table("How gradient ascent ended with each step size, and its final test score.", *grids)


# --------------------------------------------------------------------------------------------------
# Failures to converge
# --------------------------------------------------------------------------------------------------


def failures(study: Study) -> str:
    """Return sentences on which optimisers did not converge, and how they ended instead."""

    def failure(name: str, learner: str) -> str:
        end = ending(study.final(name, learner))
        return "" if end in NORMAL else VERBS.get(end, f"ends as “{words.plain(end)}”")

    def history(learner: str) -> str:
        groups = words.group_by(study.datasets, lambda name: failure(name, learner)).items()
        parts = [how + study.on(*names) for how, names in groups]
        return words.joined(parts) if parts else ""

    groups = words.group_by(study.learners, history).items()
    return words.sentences(
        *(f"{when(len(who) > 1, 'each of ')}{words.learners(who)} {how}." for how, who in groups)
    )


def reasons(study: Study) -> str:
    """Return sentences on why fits failed: a step too large to be stable, or a premature stop."""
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
            f"{study.opening(name)}the step size {words.rounded(eta)} exceeds "
            f"{words.rounded(stable)}, the largest with which gradient ascent can converge."
        )
    if short:
        objective, optimum, name, learner = max(short, key=lambda item: item[0] / item[1])
        parts.append(
            f"{study.opening(name)}the updates of {words.code(learner)} are so small that it meets "
            f"the stopping test at an objective of {words.rounded(objective, 4)}, although the "
            f"minimum is {words.rounded(optimum, 4)}."
        )
    return words.sentences(*parts)
