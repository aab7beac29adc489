"""Explanations of learning curves. Each is given only where its condition is measured to hold."""

import math
from pathlib import Path

import numpy as np

from linlab.data.gaussians import DISTINCT
from linlab.report.study import Study
from linlab.report.typeset import words
from linlab.store.archive import read_arrays
from linlab.store.paths import TRAINED

LEAST_RISE = 0.02
NEAR = 1.7  # a factor
FAR_OUT = 3  # standard deviations of the prior


def peak(study: Study, name: str, learner: str) -> int:
    """Where a Gaussian learner's error peaks with about d rows for each covariance, or else 0."""
    rows, data = study.curve(name, learner), study.data[name]
    top = max(range(len(rows)), key=lambda i: rows[i]["error_mean"])
    before = min(rows[: top + 1], key=lambda row: row["error_mean"])
    noise = 2 * math.hypot(*(row["error_std"] or 1 for row in (before, rows[top])))
    rise = rows[top]["error_mean"] - before["error_mean"]
    separate = study.methods[learner].has(covariances=2)
    shares = [count / data.n for count in (data.positives, data.n - data.positives)]
    counts = [rows[top]["n_train"] * share for share in (shares if separate else [1])]
    near = any(data.d / NEAR <= count <= data.d * NEAR for count in counts)
    clear = rise > max(LEAST_RISE, noise / math.sqrt(rows[top]["runs"]))
    return top if near and clear and top < len(rows) - 1 else 0


def peaks(study: Study) -> tuple[str, str]:
    """A paragraph on the peaks and on what shrinkage does to them, and a line for the findings."""
    plain = [k for count in (1, 2) for k in study.having(covariances=count, shrink=False)]
    found = [(d, k, at) for d in study.datasets for k in plain if (at := peak(study, d, k))]
    if not found:
        return "", ""
    names = list(dict.fromkeys(name for name, *_ in found))

    def climbs(name: str) -> str:
        tops = words.joined(
            f"{'that ' * (i > 0)}of {words.code(k)} climbs to "
            f"{words.percent(study.error(d, k, at))} at {words.size(study.sizes(d)[at])}"
            for i, (d, k, at) in enumerate(top for top in found if top[0] == name)
        )
        return f"the error {tops} on {words.dataset(name)}, where $d$~=~{study.data[name].d:,}"

    separate = any(study.methods[learner].has(covariances=2) for _, learner, _ in found)
    own = " (a separate one has only its own class's rows)" * separate
    text = (
        f"More data can do harm: {'; '.join(map(climbs, names))}. A covariance is then estimated "
        f"from about as many rows as it has columns{own}. "
        "Its smallest eigenvalues come out near zero, and its inverse magnifies the noise in those "
        "directions."
    )
    claim, evidence = _shrinkage(study, found)
    where = words.datasets(names)
    if not claim:
        who = words.learners(dict.fromkeys(learner for _, learner, _ in found))
        return text, f"On {where} the error of {who} peaks where rows are about as many as columns."
    finding = f"{claim} in mean error that a nearly singular covariance causes on {where}."
    return f"{text} {claim}: {evidence}.", finding


def _shrinkage(study: Study, found: list[tuple[str, str, int]]) -> tuple[str, str]:
    """A peak is removed if the shrunk twin has none, and has a lower mean error at that size."""
    twins = [
        (name, learner, twin, at)
        for name, learner, at in found
        for twin in study.having(
            covariances=study.methods[learner].traits.covariances, shrink=True
        )[:1]
    ]
    if not twins:
        return "", ""
    cured = [
        not peak(study, name, twin) and study.error(name, twin, at) < study.error(name, learner, at)
        for name, learner, twin, at in twins
    ]
    proven = sum(learner in study.beaten(name, twin, at) for name, learner, twin, at in twins)
    several = len({name for name, *_ in twins}) > 1
    errors = words.joined(
        f"{words.code(twin)} has {words.percent(study.error(name, twin, at))}"
        + f" on {words.dataset(name)}" * several
        for name, _, twin, at in twins
    )
    if any(cured) and proven < len(twins):
        only = f"confirms only {words.number(proven)} of the gains"
        errors += f", although the adjusted test {only if proven else 'cannot confirm the gain'}"
    effect = "removes" if all(cured) else "removes some of" if any(cured) else "does not remove"
    noun, sizes = words.agreeing(twins, "peak", "peaks"), words.agreeing(twins, "size", "sizes")
    return f"Shrinkage {effect} the {noun}", f"at the same {sizes} {errors}"


def parameters(study: Study, shared: str, separate: str) -> str:
    """Where one covariance beats two, and the second has more entries than there are rows."""
    having = {study.methods[k].traits.covariances: k for k in (shared, separate)}
    if set(having) != {1, 2}:
        return ""
    costs = []
    for name, data in study.data.items():
        tests = study.tests(name, shared, separate)
        won = [row["n_train"] for row in tests if row["better"] == having[1]]
        if won and (extra := data.d * (data.d + 1) // 2) > max(won):
            costs.append(f"{extra:,} on {words.dataset(name)}")
    if not costs:
        return ""
    return (
        f"{words.code(having[2])} pays for its second covariance, whose parameters "
        f"({words.joined(costs)}) outnumber the training rows at which it loses."
    )


def prior(study: Study) -> str:
    """Where `lda` beats `blr` at the smallest size with an intercept that the prior rules out."""
    parts = []
    for name in study.datasets:
        for free in study.having(covariances=1, shrink=False)[:1]:
            for held in study.having(bayesian=True)[:1]:
                given = all(row.get("inputs") == "as given" for row in study.fits(name, held, 0))
                if not (given and held in study.beaten(name, free, 0)):
                    continue
                spread = study.methods[held].options["alpha"] ** -0.5
                wanted, reached = (_intercept(study, name, k) for k in (free, held))
                if abs(wanted) > FAR_OUT * max(spread, abs(reached)):
                    parts.append(
                        f"On {words.dataset(name)} the prior works against {words.code(held)}: at "
                        f"{words.size(study.sizes(name)[0])} the median intercept of "
                        f"{words.code(free)} is {words.rounded(wanted)}, but a prior with standard "
                        f"deviation {words.rounded(spread, 2)} holds that of {words.code(held)} "
                        f"to {words.rounded(reached, 2)}."
                    )
    return words.sentences(*parts[:2])


def _intercept(study: Study, dataset: str, learner: str) -> float:
    path = TRAINED.format(study=study.name, dataset=dataset, learner=learner)
    trained = read_arrays(Path(path), "weights", "fraction", "final")
    smallest = trained["final"] & (trained["fraction"] == trained["fraction"].min())
    return float(np.median(trained["weights"][smallest, 0]))


def bayes(study: Study) -> str:
    """How far the learners end from the least possible error, where that is known."""
    known = {name: data.bayes_error for name, data in study.data.items() if data.bayes_error}
    if not known:
        return ""
    parts = [_distance(study, name, least) for name, least in known.items()]
    if any(study.error(name, k) < known[name] for name in known for k in study.learners):
        parts.append("A finite sample can score a little below the Bayes error.")
    return "#lead[The Bayes error] is the least possible. " + words.sentences(*parts)


def _distance(study: Study, name: str, least: float) -> str:
    def errors(learners: list[str]) -> str:
        ends = (words.percent(study.error(name, learners[i])) for i in (0, -1))
        return " to ".join(dict.fromkeys(ends))

    ranked = study.ranked(name)
    above = [k for k in ranked if 1 - study.curve(name, k)[-1]["accuracy_high"] > least]
    close = [k for k in ranked if k not in above]
    parts = []
    if close:
        who = "every learner" if not above and len(close) > 1 else words.learners(close)
        verb = "ends" if not above or len(close) == 1 else "end"
        parts.append(f"{who} {verb} within sampling error of it ({errors(close)})")
    if above:
        verb = words.agreeing(above, "stays", "stay")
        excess = words.points(study.error(name, above[0]) - least)
        by = f"{'at least ' * (len(above) > 1)}{excess} points"
        parts.append(f"{words.learners(above)} {verb} {by} above it")
    linear = set(study.having(linear=True))
    why = DISTINCT.get(name) and close and above and set(above) == linear
    return (
        f"On {words.dataset(name)} it is {words.percent(least)}; {', while '.join(parts)}."
        + " The best boundary there is curved, which a linear model cannot be." * bool(why)
    )
