"""Learning curves of any number of learners, and the causes of their shapes."""

import math
from itertools import pairwise

from linlab.data.gaussians import DISTINCT
from linlab.learners.base import Inputs
from linlab.report.study import Study
from linlab.report.topics import comparisons
from linlab.report.topics.comparisons import between, leaders, overview, ranking, standings
from linlab.report.topics.predictions import moderation
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Topic
from linlab.report.typeset.words import when

# --------------------------------------------------------------------------------------------------
# Learning curves, of any number of learners.
# --------------------------------------------------------------------------------------------------


def curves(study: Study) -> Topic:
    if not study.has_curves:
        return ranking(study)
    topic = duel(study) if len(study.learners) == 2 else _field(study)
    paragraph, finding = peaks(study)
    scarce = moderation(study, 0)
    topic.asides = [prior(study), paragraph, bayes(study)]
    topic.asides.append(scarce and f"With the fewest rows, {scarce}")
    topic.finding = words.sentences(topic.finding, finding)
    return topic


def _progress(study: Study, name: str, learner: str) -> str:
    first, last = (f"{study.said(name, learner, at)} at {study.size(name, at)}" for at in (0, -1))
    return f"from {first} to {last}{study.on(name)}"


def _field(study: Study) -> Topic:
    """One learner, or more than two."""
    table = [overview(study, (0, -1))]
    if len(study.learners) == 1:
        [only] = study.learners
        parts = (_progress(study, name, only) for name in study.datasets[: words.MOST_LISTED])
        text = f"The {study.measure.title} goes {'; '.join(parts)}."
        return Topic([text], table, leaders(study))
    rivals = [
        (shared, separate)
        for shrink in (False, True)
        for shared in study.having(covariances=1, shrink=shrink)[:1]
        for separate in study.having(covariances=2, shrink=shrink)[:1]
    ]
    paragraphs = [
        f"#lead[{title}] {standings(study, at)}"
        for title, at in (("With the fewest rows.", 0), ("With all the rows.", -1))
    ]
    if not rivals:
        return Topic(paragraphs, table, leaders(study))
    first, *shrunk = (between(study, *pair) for pair in rivals)
    text = words.sentences(first, parameters(study, *rivals[0]), *shrunk)
    return Topic([*paragraphs, f"#lead[One covariance or two.] {text}"], table, first)


# --------------------------------------------------------------------------------------------------
# Explanations of learning curves. Each is given only where its condition is measured to hold.
# --------------------------------------------------------------------------------------------------

NEAR = 1.7  # a factor
FAR_OUT = 3  # standard deviations of the prior


def peak(study: Study, name: str, learner: str) -> int:
    """Where a Gaussian learner does worst with about d rows for each covariance, or else 0."""
    outcome, data = study[name], study[name].data
    losses = [study.loss(name, learner, at) for at in range(len(outcome.sizes))]
    top = losses.index(max(losses))
    before = losses.index(min(losses[: top + 1]))
    spread = math.hypot(*(study.point(name, learner, at).std for at in (before, top)))
    rise = losses[top] - losses[before]
    shares = [count / data.n for count in (data.positives, data.n - data.positives)]
    separate = study.methods[learner].has(covariances=2)
    counts = [outcome.sizes[top] * share for share in (shares if separate else [1])]
    near = any(data.d / NEAR <= count <= data.d * NEAR for count in counts)
    clear = rise > study.measure.slight and rise > 2 * spread / math.sqrt(outcome.runs)
    return top if near and clear and top < len(losses) - 1 else 0


def peaks(study: Study) -> tuple[str, str]:
    """A paragraph on the peaks and on what shrinkage does to them, and a line for the findings."""
    plain = [k for count in (1, 2) for k in study.having(covariances=count, shrink=False)]
    found = [(d, k, at) for d in study.datasets for k in plain if (at := peak(study, d, k))]
    if not found:
        return "", ""
    names, title = list(dict.fromkeys(name for name, *_ in found)), study.measure.title
    verb, shape = ("falls", "dip") if study.measure.higher else ("climbs", "peak")

    def climbs(name: str) -> str:
        tops = words.joined(
            f"{when(i, 'that ')}of {words.code(k)} {verb} to {study.said(d, k, at)} at "
            + study.size(d, at)
            for i, (d, k, at) in enumerate(top for top in found if top[0] == name)
        )
        return f"the {title} {tops}{study.on(name)}, where $d$~=~{study[name].data.d:,}"

    separate = any(study.methods[learner].has(covariances=2) for _, learner, _ in found)
    own = when(separate, " (a separate one has only its own class's rows)")
    text = (
        f"More data can do harm: {'; '.join(map(climbs, names))}. A covariance is then estimated "
        f"from about as many rows as it has columns{own}. "
        "Its smallest eigenvalues come out near zero, and its inverse magnifies the noise in those "
        "directions."
    )
    claim, evidence = _shrinkage(study, found, shape)
    if not claim:
        who = words.learners(dict.fromkeys(learner for _, learner, _ in found))
        where = "where rows are about as many as columns"
        return text, f"{study.opening(*names)}the {title} of {who} {shape}s {where}."
    finding = f"{claim} in mean {title} that a nearly singular covariance causes{study.on(*names)}."
    return f"{text} {claim}: {evidence}.", finding


def _shrinkage(study: Study, found: list[tuple[str, str, int]], shape: str) -> tuple[str, str]:
    """A peak is removed if the shrunk twin has none, and has a better mean at that size."""
    twins = [
        (name, k, twin, at)
        for name, k, at in found
        for twin in study.having(covariances=study.methods[k].traits.covariances, shrink=True)[:1]
    ]
    if not twins:
        return "", ""
    cured = [
        not peak(study, name, twin) and study.loss(name, twin, at) < study.loss(name, learner, at)
        for name, learner, twin, at in twins
    ]
    proven = sum(
        comparisons.winners(study, name, k, twin)[at] == twin for name, k, twin, at in twins
    )
    part = study.only([name for name, *_ in twins])
    scores = part.each(
        (d, f"{words.code(twin)} has {study.said(d, twin, at)}") for d, _, twin, at in twins
    )
    if any(cured) and proven < len(twins):
        only = f"confirms only {words.number(proven)} of the gains"
        scores += f", although the adjusted test {only if proven else 'cannot confirm the gain'}"
    effect = "removes" if all(cured) else "removes some of" if any(cured) else "does not remove"
    plural = when(len(twins) > 1, "s")
    return f"Shrinkage {effect} the {shape}{plural}", f"at the same size{plural} {scores}"


def parameters(study: Study, a: str, b: str) -> str:
    """Where one covariance beats two, and the second has more entries than there are rows."""
    having = {study.methods[k].traits.covariances: k for k in (a, b)}
    if set(having) != {1, 2}:
        return ""
    costs = []
    for name, outcome in study.outcomes.items():
        winners = zip(outcome.sizes, comparisons.winners(study, name, a, b), strict=True)
        won = [n for n, winner in winners if winner == having[1]]
        if won and (extra := outcome.data.d * (outcome.data.d + 1) // 2) > max(won):
            costs.append((name, f"{extra:,}"))
    if not costs:
        return ""
    return (
        f"{words.code(having[2])} pays for its second covariance, whose parameters "
        f"({study.each(costs)}) outnumber the training rows at which it loses."
    )


def prior(study: Study) -> str:
    """Where `lda` beats `blr` at the smallest size with an intercept that the prior rules out."""
    parts = []
    for name in study.datasets:
        for free in study.having(covariances=1, shrink=False)[:1]:
            for held in study.having(bayesian=True)[:1]:
                fits = study.point(name, held, 0).fits
                given = all(fit.notes.get("inputs") == Inputs.AS_GIVEN for fit in fits)
                if not (given and comparisons.winners(study, name, free, held)[0] == free):
                    continue
                spread = study.methods[held].options["alpha"] ** -0.5
                wanted, reached = (
                    study[name].learners[k].first_intercept or 0 for k in (free, held)
                )
                if abs(wanted) > FAR_OUT * max(spread, abs(reached)):
                    parts.append(
                        f"{study.opening(name)}the prior works against {words.code(held)}: at "
                        f"{study.size(name, 0)} the median intercept of {words.code(free)} is "
                        f"{words.rounded(wanted)}, but a prior with standard deviation "
                        f"{words.rounded(spread, 2)} holds that of {words.code(held)} to "
                        f"{words.rounded(reached, 2)}."
                    )
    return words.sentences(*parts[:2])


def bayes(study: Study) -> str:
    """How far the learners end from the least possible error, where that is known."""
    judged = (name for name in study.datasets if study[name].measure_name == "error")
    known = {name: least for name in judged if (least := study[name].data.bayes_error)}
    if not known:
        return ""
    parts = [_distance(study, name, least) for name, least in known.items()]
    if any(study[name].score(k) < known[name] for name in known for k in study.learners):
        parts.append("A finite sample can score a little below the Bayes error.")
    return "#lead[The Bayes error] is the least possible. " + words.sentences(*parts)


def _distance(study: Study, name: str, least: float) -> str:
    ranked = study[name].ranked()
    above = [k for k in ranked if study.point(name, k).interval[0] > least]
    close = [k for k in ranked if k not in above]
    parts = []
    if close:
        who = "every learner" if not above and len(close) > 1 else words.learners(close)
        verb = "ends" if not above or len(close) == 1 else "end"
        ends = " to ".join(dict.fromkeys(study.said(name, close[i]) for i in (0, -1)))
        parts.append(f"{who} {verb} within sampling error of it ({ends})")
    if above:
        verb = words.agreeing(above, "stays", "stay")
        by = when(len(above) > 1, "at least ") + study.measure.gap(
            study[name].score(above[0]) - least
        )
        parts.append(f"{words.learners(above)} {verb} {by} above it")
    curved = DISTINCT.get(name) and close and above and set(above) == {*study.having(linear=True)}
    return (
        f"On {words.dataset(name)} it is {words.percent(least)}; {', while '.join(parts)}."
        + when(curved, " The best boundary there is curved, which a linear model cannot be.")
    )


# --------------------------------------------------------------------------------------------------
# Two learners' curves: who wins at which sizes, where they cross, and whether it is systematic.
# --------------------------------------------------------------------------------------------------


def duel(study: Study) -> Topic:
    a, b = study.learners
    verdict, pattern = comparisons.between(study, a, b), _pattern(study, a, b)
    if len(study.datasets) > words.MOST_LISTED:
        paragraphs = [words.sentences(verdict, pattern)]
    else:
        decided = [name for name in study.datasets if any(comparisons.winners(study, name, a, b))]
        level = [name for name in study.datasets if name not in decided]
        stories = [_story(study, name, a, b) for name in decided]
        rest = [_undecided(study, level, a, b), pattern]
        paragraphs = [*stories, *rest] if stories else [words.sentences(*rest)]
    paragraphs.append(parameters(study, a, b))
    finding = words.sentences(verdict, _ends(study), comparisons.baselines(study))
    return Topic(paragraphs, [comparisons.pair(study)], finding)


def _ends(study: Study) -> str:
    if len(study.datasets) > words.MOST_LISTED:
        return ""
    a, b = study.learners
    each = study.each(
        (
            name,
            f"{study.said(name, a)} against {study.said(name, b)}"
            + when(i == 0, f" for {words.code(b)}"),
        )
        for i, name in enumerate(study.datasets)
    )
    return f"The final {study.measure.title} of {words.code(a)} is {each}."


def _story(study: Study, name: str, a: str, b: str) -> str:
    """One data set with a detectable difference: where, how wide, and how the mean curves lie."""
    claims = words.joined(
        f"{words.code(x)} is better {won}"
        for x, y in ((a, b), (b, a))
        if (won := comparisons.wins(study, name, x, y))
    )
    rest = None in comparisons.winners(study, name, a, b)
    ends = words.joined(f"{study.said(name, k)} for {words.code(k)}" for k in study[name].ranked())
    return words.sentences(
        f"{study.opening(name)}{claims}"
        + when(rest, "; at the other sizes there is no detectable difference")
        + f". The gap is widest {_gap(study, name, _widest(study, name))}. The mean curves "
        f"{_crossings(study, name, a, b) or 'never cross'} and end at {ends}."
    )


def _undecided(study: Study, names: list[str], a: str, b: str) -> str:
    """All the data sets without a detectable difference, together."""
    same = [name for name in names if comparisons.identical(study, name, (a, b))]
    level = [name for name in names if name not in same]
    alike = f"{study.opening(*same)}the two give identical results." if same else ""
    if not level:
        return words.sentences(alike)
    part = study.only(level)

    def lie(name: str) -> str:
        if crossings := _crossings(study, name, a, b):
            return f"the curves {crossings if len(level) == 1 else 'cross'}"
        return f"{words.code(study[name].ranked(_widest(study, name))[0])} is never behind"

    lies = words.alike(level, lie).items()
    shapes = (how + when(len(lies) > 1, study.on(*where)) for how, where in lies)
    widest = {name: study[name].tests(a, b)[_widest(study, name)] for name in level}
    name = max(level, key=lambda name: abs(widest[name].difference))
    ends = {name: study[name].tests(a, b)[-1:] for name in level}
    return words.sentences(
        f"{study.opening(*level)}there is no detectable difference at any size; with all the rows, "
        f"{comparisons.undecided(part, ends)}.",
        f"Even the widest gap{part.on(name)}, {_gap(study, name, widest[name].at)}, has an "
        f"adjusted $p$ of {words.p_value(widest[name].p_curve)}.",
        f"Going by the means alone, {'; '.join(shapes)}.",
        alike,
    )


def _widest(study: Study, name: str) -> int:
    return max(study[name].tests(*study.learners), key=lambda test: abs(test.difference)).at


def _gap(study: Study, name: str, at: int) -> str:
    ahead, behind = (
        f"{study.said(name, k, at)} for {words.code(k)}" for k in study[name].ranked(at)
    )
    return f"at {study.size(name, at)} ({ahead}, {behind})"


def _crossings(study: Study, name: str, a: str, b: str) -> str:
    tests = (test for test in study[name].tests(a, b) if round(test.difference, 10))
    sides = [(study[name].sizes[test.at], test.ahead) for test in tests]
    turns = [(m, n) for (m, before), (n, after) in pairwise(sides) if before != after]
    if not turns:
        return ""
    times = {1: "", 2: " twice"}.get(len(turns), f" {words.number(len(turns))} times")
    return f"cross{times} between {words.size(turns[0][0])} and {turns[-1][1]:,}"


def _pattern(study: Study, a: str, b: str) -> str:
    """Are the differences systematic, and how do they depend on the training size?"""
    found = {name: comparisons.winners(study, name, a, b) for name in study.datasets}
    victors = {winner for curve in found.values() for winner in curve if winner}
    if not victors:
        same = all(comparisons.identical(study, name, (a, b)) for name in study.datasets)
        return when(not same, "So nothing here shows that either is systematically better.")
    system = f"Every detectable difference favours {words.learners(victors)}."
    if len(victors) == 2:
        system = "The differences are real, but do not all point one way: each has its wins."
    if lasting := [name for name in found if found[name][-1]]:
        return words.sentences(
            system, f"{study.opening(*lasting)}the choice still matters with all the training rows."
        )
    gaps = [[abs(t.difference) for t in study[k].tests(a, b)] for k in found if any(found[k])]
    if all(gap[-1] < max(gap[: len(gap) // 2]) / 2 for gap in gaps):
        return (
            f"{system} The choice matters most when examples are scarce: wherever there is a "
            "detectable gap, more data closes it until it can no longer be detected."
        )
    return f"{system} None of the differences can be detected at the largest size."
