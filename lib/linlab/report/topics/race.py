"""The race: who is first to a given error, what an update costs, and how each run ended."""

from collections.abc import Callable

from linlab.experiment.records import NORMAL, Fit, ending
from linlab.report.study import Study
from linlab.report.topics import scores, verdicts
from linlab.report.topics.convergence import failures, reasons
from linlab.report.topics.standings import standings
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, Topic, grid, table, titled
from linlab.report.typeset.words import when

CLEAR = 1.25  # times closer than this factor count as a dead heat


def race(study: Study) -> Topic:
    contest, title = len(study.learners) > 1, study.measure.title
    early = words.alike(
        study.datasets, lambda name: _front(arrivals(study, name)) if contest else ()
    )
    done = words.alike(study.datasets, lambda name: _front(_finishes(study, name)))
    speed = words.sentences(
        f"The target is a test {title} within {study.measure.gap(study.measure.slight / 2)} of "
        "that of the best-fitted model.",
        _firsts(early, "to reach it", lambda names: _targets(study, names)),
        _firsts(done, "to converge to the optimum", lambda names: study.on(*names)),
        _lead(study),
    )
    paragraphs = [
        f"#lead[Speed.] {speed}",
        _cost(study),
        f"#lead[Convergence.] {failures(study) or 'Every run converged.'} {reasons(study)}",
        f"#lead[Final scores.] {standings(study)}",
    ]
    goals = {f"to a near-final test {title}": early, "to the optimum": done}
    if early == done:
        goals = {f"both to a near-final test {title} and to the optimum": early}
    winners = (
        _firsts(fronts, goal, lambda names: study.on(*names)) for goal, fronts in goals.items()
    )
    finding = words.sentences(*winners, failures(study)) or verdicts.leaders(study)
    return Topic(paragraphs, [_table(study)], finding)


def target(study: Study, name: str) -> float:
    """Just short of the score at the lowest objective or, without objectives, the best score."""
    finals = [study.final(name, learner) for learner in study.learners]
    best = study.final(name, study[name].ranked()[0])
    if all("objective" in fit.notes for fit in finals):
        best = min(finals, key=lambda fit: fit.notes["objective"])
    return best.score + study.measure.loss(study.measure.slight / 2)


def arrivals(study: Study, name: str) -> dict[str, float]:
    """When each learner first met the target, soonest first; those that never did are left out."""
    loss = study.measure.loss
    goal = loss(target(study, name)) + 1e-9
    times = {
        learner: min(met)
        for learner, own in study[name].scored.items()
        if (met := [moment.seconds for moment in own.trace if loss(moment.score) <= goal])
    }
    return dict(sorted(times.items(), key=lambda item: item[1]))


def _front(times: dict[str, float]) -> tuple[str, ...]:
    return tuple(sorted(k for k in times if times[k] <= CLEAR * min(times.values())))


def _finishes(study: Study, name: str) -> dict[str, float]:
    """When each optimiser that converged did so, if there is more than one optimiser."""
    fits = {k: fit for k in study.learners if "optimum" in (fit := study.final(name, k)).notes}
    return {k: fit.seconds for k, fit in fits.items() if len(fits) > 1 and ending(fit) in NORMAL}


def _firsts(
    fronts: dict[tuple[str, ...], list[str]], goal: str, where: Callable[[list[str]], str]
) -> str:
    parts = [
        f"{words.learners(who)} {words.agreeing(who, 'is first', 'tie' if i else 'tie for first')}"
        f"{when(i == 0, f' {goal}')}{where(names)}"
        for i, (who, names) in enumerate(sorted(fronts.items(), key=lambda item: len(item[0])))
    ]
    return "; ".join(parts) + when(parts, ".")


def _lead(study: Study) -> str:
    finishes = (sorted(_finishes(study, name).values()) for name in study.datasets)
    leads = [times[1] / times[0] for times in finishes if len(times) > 1]
    if not leads or min(leads) <= CLEAR:
        return ""
    factors = dict.fromkeys(words.rounded(lead, 2) for lead in (min(leads), max(leads)))
    return f"The next to converge takes {' to '.join(factors)} times as long."


def _targets(study: Study, names: list[str]) -> str:
    if len(study.datasets) > words.MOST_LISTED:
        return study.on(*names)
    return " " + words.joined(
        f"{study.on(name)} ({study.measure.text(target(study, name))} after "
        f"{words.duration(min(arrivals(study, name).values()))})".lstrip()
        for name in names
    )


def _per_update(fit: Fit) -> float:
    return fit.seconds / max(fit.iteration, 1)


def _cost(study: Study) -> str:
    """Newton's dear updates against the gradient's many, in order of d."""
    dear, cheap = (
        study.having(step="newton"),
        study.having(step="fixed") + study.having(step="searched"),
    )
    if not (dear and cheap):
        return ""
    names = sorted(study.datasets, key=lambda name: study[name].data.d)
    pairs = {k: (study.final(k, dear[0]), study.final(k, cheap[0])) for k in names}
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
        f"#lead[Cost of an update.] Measured in updates of {words.code(cheap[0])}, one of "
        f"{words.code(dear[0])} costs {costs}.",
        when(
            grows,
            "It is dearest on the widest data, because forming and solving with the Hessian takes "
            "$O(n d^2 + d^3)$ operations, and a gradient $O(n d)$.",
        ),
        when(
            min(ratios.values()) > 1 and all(a.iteration < b.iteration for a, b in pairs.values()),
            "In return, Newton's method makes {} updates where the other makes {}.".format(*counts),
        ),
    )


def _table(study: Study) -> Block:
    def rows(name: str) -> list[list[str]]:
        times = arrivals(study, name)
        constant = [scores.baseline(study), *[""] * 5, study.measure.text(study[name].baseline())]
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
        return [*lines, constant]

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
    caption = "How each fit ended, when a recorded step first met the target, and the final score."
    caption += when(study[study.datasets[0]].runs > 1, " These are the first run's fits.")
    groups = (titled(words.dataset(name), rows(name)) for name in study.datasets)
    return table(caption, grid("lllrrrrr", header, groups))
