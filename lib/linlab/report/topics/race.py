"""The race: who is first to a given error, what an update costs, and how each run ended."""

from collections.abc import Callable

from linlab.experiment.endings import NORMAL, ending
from linlab.report.study import Study
from linlab.report.topics import verdicts
from linlab.report.topics.convergence import failures, reasons
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, Topic, grid, table, titled
from linlab.store.tables import Row

MARGIN = 0.01  # of test error
CLEAR = 1.25  # times closer than this factor count as a dead heat


def race(study: Study) -> Topic:
    contest = len(study.learners) > 1
    early = words.alike(study.datasets, lambda name: _front(arrivals(study, name)) * contest)
    done = words.alike(study.datasets, lambda name: _front(_finishes(study, name)))
    speed = words.sentences(
        "The target is a test error within one point of that of the best-fitted model.",
        _firsts(early, "to reach it", lambda names: _targets(study, names)),
        _firsts(done, "to converge to the optimum", lambda v: words.datasets(v, study.datasets)),
        _lead(study),
    )
    paragraphs = [
        f"#lead[Speed.] {speed}",
        _cost(study),
        f"#lead[Convergence.] {failures(study) or 'Every run converged.'} {reasons(study)}",
        f"#lead[Final errors.] {verdicts.standings(study)}",
    ]
    goals = {"to a near-final test error": early, "to the optimum": done}
    if early == done:
        goals = {"both to a near-final test error and to the optimum": early}
    winners = (
        _firsts(fronts, goal, lambda names: words.datasets(names, study.datasets))
        for goal, fronts in goals.items()
    )
    finding = words.sentences(*winners, failures(study)) or verdicts.leaders(study)
    return Topic(paragraphs, [_table(study)], finding)


def target(study: Study, name: str) -> float:
    """Just above the error at the lowest objective or, without objectives, the lowest error."""
    finals = [study.final(name, learner) for learner in study.learners]
    key = "objective" if all(row.get("objective") for row in finals) else "error"
    return min(finals, key=lambda row: row[key])["error"] + MARGIN


def arrivals(study: Study, name: str) -> dict[str, float]:
    """When each learner first met the target, soonest first; those that never did are left out."""
    goal = target(study, name) + 1e-9
    times = {
        learner: min(met)
        for learner, rows in study.traces[name].items()
        if (met := [row["seconds"] for row in rows if row["error"] <= goal])
    }
    return dict(sorted(times.items(), key=lambda item: item[1]))


def _front(times: dict[str, float]) -> tuple[str, ...]:
    return tuple(sorted(k for k in times if times[k] <= CLEAR * min(times.values())))


def _finishes(study: Study, name: str) -> dict[str, float]:
    """When each optimiser that converged did so, if there is more than one optimiser."""
    rows = [row for k in study.learners if (row := study.final(name, k)).get("optimum")]
    return {r["learner"]: r["seconds"] for r in rows if len(rows) > 1 and ending(r) in NORMAL}


def _firsts(
    fronts: dict[tuple[str, ...], list[str]], goal: str, where: Callable[[list[str]], str]
) -> str:
    parts = [
        f"{words.learners(who)} {words.agreeing(who, 'is first', 'tie' if i else 'tie for first')}"
        f"{f' {goal}' * (i == 0)} on {where(names)}"
        for i, (who, names) in enumerate(sorted(fronts.items(), key=lambda item: len(item[0])))
    ]
    return "; ".join(parts) + "." * bool(parts)


def _lead(study: Study) -> str:
    finishes = (sorted(_finishes(study, name).values()) for name in study.datasets)
    leads = [times[1] / times[0] for times in finishes if len(times) > 1]
    if not leads or min(leads) <= CLEAR:
        return ""
    factors = dict.fromkeys(words.rounded(lead, 2) for lead in (min(leads), max(leads)))
    return f"The next to converge takes {' to '.join(factors)} times as long."


def _targets(study: Study, names: list[str]) -> str:
    if len(study.datasets) > words.MOST_LISTED:
        return words.datasets(names, study.datasets)
    return words.joined(
        f"{words.dataset(name)} ({words.percent(target(study, name))} after "
        f"{words.duration(min(arrivals(study, name).values()))})"
        for name in names
    )


def _per_update(row: Row) -> float:
    return row["seconds"] / max(row["iteration"], 1)


def _cost(study: Study) -> str:
    """Newton's dear updates against the gradient's many, in order of d."""
    dear, cheap = (
        study.having(step="newton"),
        study.having(step="fixed") + study.having(step="searched"),
    )
    if not (dear and cheap):
        return ""
    names = sorted(study.datasets, key=lambda name: study.data[name].d)
    pairs = {k: (study.final(k, dear[0]), study.final(k, cheap[0])) for k in names}
    ratios = {k: _per_update(a) / _per_update(b) for k, (a, b) in pairs.items() if b["iteration"]}
    if not ratios:
        return ""
    shown = (
        list(ratios) if len(ratios) <= words.MOST_LISTED else [next(iter(ratios)), list(ratios)[-1]]
    )
    costs = words.joined(
        f"{words.rounded(ratios[k], 2)} on {words.dataset(k)} ($d$~=~{study.data[k].d:,})"
        for k in shown
    )
    narrow, wide = shown[0], shown[-1]
    extremes = (ratios[narrow], ratios[wide]) == (min(ratios.values()), max(ratios.values()))
    grows = extremes and study.data[wide].d >= 2 * study.data[narrow].d
    counts = (
        " to ".join(f"{n:,}" for n in sorted({min(updates), max(updates)}))
        for updates in ([pairs[name][i]["iteration"] for name in ratios] for i in (0, 1))
    )
    return words.sentences(
        f"#lead[Cost of an update.] Measured in updates of {words.code(cheap[0])}, one of "
        f"{words.code(dear[0])} costs {costs}.",
        "It is dearest on the widest data, because forming and solving with the Hessian takes "
        "$O(n d^2 + d^3)$ operations, and a gradient $O(n d)$." * grows,
        "In return, Newton's method makes {} updates where the other makes {}.".format(*counts)
        * all(a["iteration"] < b["iteration"] for a, b in pairs.values()),
    )


def _table(study: Study) -> Block:
    def rows(name: str) -> list[list[str]]:
        times = arrivals(study, name)
        return [
            [
                words.code(learner),
                words.plain(ending(row)),
                f"{row['iteration']:,}",
                words.duration(row["seconds"]),
                words.duration(_per_update(row)),
                words.duration(times[learner]) if learner in times else "never",
                words.percent(row["error"]),
            ]
            for learner in study.learners
            for row in [study.final(name, learner)]
        ]

    header = [
        "Data set",
        "Learner",
        "Ending",
        "Updates",
        "Time",
        "Per update",
        "To target",
        "Error",
    ]
    caption = "How each fit ended, when a recorded step first met the target, and the final error."
    caption += " These are the first run's fits." * (study.summary[0]["runs"] > 1)
    groups = (titled(words.dataset(name), rows(name)) for name in study.datasets)
    return table(caption, grid("lllrrrrr", header, groups))
