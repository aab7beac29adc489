"""The text on learning curves, for any number of learners.

Two learners get a close comparison: which wins at which sizes, where their curves cross, and
whether the difference is systematic. An explanation of a curve's shape is given only where its
condition is measured to hold.
"""

import math
from itertools import pairwise

from linlab.data.gaussians import DISTINCT
from linlab.learners.base import Inputs
from linlab.report.study import Study
from linlab.report.topics import comparisons
from linlab.report.topics.predictions import moderation
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Topic
from linlab.report.typeset.words import when

NEAR = 1.7  # the factor within which a number of rows counts as near d
FAR_OUT = 3  # standard deviations of the prior

# --------------------------------------------------------------------------------------------------
# Any number of learners
# --------------------------------------------------------------------------------------------------


def curves(study: Study) -> Topic:
    """Return the topic on the learning curves, or the ranking if there is only one size."""
    if not study.has_curves:
        return comparisons.ranking(study)
    topic = two_learners(study) if len(study.learners) == 2 else _one_or_many(study)
    paragraph, finding = peaks(study)
    scarce = moderation(study, 0)
    topic.asides = [prior(study), paragraph, bayes(study)]
    topic.asides.append(scarce and f"#lead[Probabilities.] At the smallest size, {scarce}")
    topic.finding = words.sentences(topic.finding, finding)
    return topic


def _progress(study: Study, name: str, learner: str) -> str:
    first, last = (
        f"{study.score_text(name, learner, at)} at {study.size(name, at)}" for at in (0, -1)
    )
    return f"from {first} to {last}{study.on(name)}"


def _one_or_many(study: Study) -> Topic:
    """Return the topic for a study of one learner, or of more than two."""
    table = [comparisons.overview(study, (0, -1))]
    if len(study.learners) == 1:
        [only] = study.learners
        parts = (_progress(study, name, only) for name in study.datasets[: words.MOST_LISTED])
        text = f"The {study.measure.title} goes {'; '.join(parts)}."
        return Topic([text], table, comparisons.leaders(study))
    rivals = [
        (shared, separate)
        for shrink in (False, True)
        for shared in study.having(covariances=1, shrink=shrink)[:1]
        for separate in study.having(covariances=2, shrink=shrink)[:1]
    ]
    leaders = comparisons.leaders(study)
    if not rivals:
        return Topic([leaders], table, leaders)
    first, *shrunk = (comparisons.between(study, *pair) for pair in rivals)
    paragraphs = [words.sentences(first, parameters(study, *rivals[0]))]
    return Topic([*paragraphs, *(f"#lead[Shrinkage.] {text}" for text in shrunk)], table, first)


# --------------------------------------------------------------------------------------------------
# Two learners
# --------------------------------------------------------------------------------------------------


def two_learners(study: Study) -> Topic:
    """Return the topic that compares the curves of a study's two learners."""
    a, b = study.learners
    verdict = comparisons.between(study, a, b)
    stories = (
        _course(study, name, a, b)
        for name in study.datasets
        if len(study.datasets) <= words.MOST_LISTED and any(comparisons.winners(study, name, a, b))
    )
    paragraphs = [
        verdict,
        _pattern(study, a, b),
        words.sentences(*stories),
        parameters(study, a, b),
    ]
    finding = words.sentences(verdict, _final_scores(study), comparisons.baseline_sentence(study))
    return Topic(paragraphs, [comparisons.pair(study)], finding)


def _final_scores(study: Study) -> str:
    if len(study.datasets) > words.MOST_LISTED:
        return ""
    first, second = (
        f"{words.code(k)} is {study.each((d, study.score_text(d, k)) for d in study.datasets)}"
        for k in study.learners
    )
    return f"The final test {study.measure.title} of {first}; that of {second}."


def _course(study: Study, name: str, a: str, b: str) -> str:
    """Return a sentence on where two curves are furthest apart, and where they cross."""
    at = max(study[name].tests(a, b), key=lambda test: abs(test.difference)).at
    scores = words.joined(f"{study.score_text(name, k, at)} for {words.code(k)}" for k in (a, b))
    return (
        f"{study.opening(name)}the difference is largest at {study.size(name, at)}, where the test "
        f"{study.measure.title} is {scores}; the mean curves "
        f"{_crossings(study, name, a, b) or 'never cross'}."
    )


def _crossings(study: Study, name: str, a: str, b: str) -> str:
    """Return a clause on where the two mean curves cross, or "" if they never do."""
    tests = (test for test in study[name].tests(a, b) if round(test.difference, 10))
    sides = [(study[name].sizes[test.at], test.ahead) for test in tests]
    turns = [(m, n) for (m, before), (n, after) in pairwise(sides) if before != after]
    if not turns:
        return ""
    times = {1: "", 2: " twice"}.get(len(turns), f" {words.number(len(turns))} times")
    return f"cross{times} between {words.size(turns[0][0])} and {turns[-1][1]:,}"


def _pattern(study: Study, a: str, b: str) -> str:
    """Return sentences on whether the differences are systematic, and how they depend on size."""
    found = {name: comparisons.winners(study, name, a, b) for name in study.datasets}
    victors = {winner for curve in found.values() for winner in curve if winner}
    if not victors:
        return ""
    system = f"Every significant difference favours {words.learners(victors)}."
    if len(victors) == 2:
        system = "Neither learner is better everywhere."
    gaps = [[abs(t.difference) for t in study[k].tests(a, b)] for k in found if any(found[k])]
    trend = "None of the differences is significant at the largest size."
    if lasting := [name for name in found if found[name][-1]]:
        trend = f"{study.opening(*lasting)}the difference is still significant at the largest size."
    elif all(gap[-1] < max(gap[: len(gap) // 2]) / 2 for gap in gaps):
        trend = (
            "The choice matters most when training data are scarce: the differences shrink as the "
            "training set grows, and none is significant at the largest size."
        )
    return f"#lead[Systematic differences.] {words.sentences(system, trend)}"


# --------------------------------------------------------------------------------------------------
# Explanations of the curves' shapes
# --------------------------------------------------------------------------------------------------


def peak(study: Study, name: str, learner: str) -> int:
    """Return the index of the size at which a Gaussian learner's loss peaks, or 0 if none.

    A peak counts only if it stands out from the noise, comes before the largest size, and lies
    where a covariance is estimated from about d rows.
    """
    outcome, data = study[name], study[name].data
    losses = [study.loss(name, learner, at) for at in range(len(outcome.sizes))]
    top = losses.index(max(losses))
    before = losses.index(min(losses[: top + 1]))
    spread = math.hypot(*(study.point(name, learner, at).std for at in (before, top)))
    rise = losses[top] - losses[before]
    shares = [count / data.n for count in data.counts]
    separate = study.methods[learner].has(covariances=2)
    counts = [outcome.sizes[top] * share for share in (shares if separate else [1])]
    near = any(data.d / NEAR <= count <= data.d * NEAR for count in counts)
    clear = rise > study.measure.equivalence_margin and rise > 2 * spread / math.sqrt(outcome.runs)
    return top if near and clear and top < len(losses) - 1 else 0


def peaks(study: Study) -> tuple[str, str]:
    """Return a paragraph on the peaks and the effect of shrinkage, and a line for the findings."""
    plain = [k for count in (1, 2) for k in study.having(covariances=count, shrink=False)]
    found = [(d, k, at) for d in study.datasets for k in plain if (at := peak(study, d, k))]
    if not found:
        return "", ""
    names, title = list(dict.fromkeys(name for name, *_ in found)), study.measure.title
    verb, shape = ("falls", "dip") if study.measure.higher else ("climbs", "peak")

    def climbs(name: str) -> str:
        tops = words.joined(
            f"{when(i, 'that ')}of {words.code(k)} {verb} to {study.score_text(d, k, at)} at "
            + study.size(d, at)
            for i, (d, k, at) in enumerate(top for top in found if top[0] == name)
        )
        return f"the {title} {tops}{study.on(name)}, where $d$~=~{study[name].data.d:,}"

    separate = any(study.methods[learner].has(covariances=2) for _, learner, _ in found)
    own = when(separate, " (a separate one has only its own class's rows)")
    text = (
        f"#lead[More data can do harm.] {words.sentences('; '.join(map(climbs, names)))}. "
        "A covariance matrix is then estimated from about as many rows as there are features"
        f"{own}. Its smallest eigenvalues come out near zero, and its inverse magnifies the noise "
        "in those directions."
    )
    claim, evidence = _shrinkage(study, found, shape)
    if not claim:
        who = words.learners(dict.fromkeys(learner for _, learner, _ in found))
        where = "where there are about as many training rows as features"
        return text, f"{study.opening(*names)}the {title} of {who} {shape}s {where}."
    finding = f"{claim} in mean {title} that a nearly singular covariance causes{study.on(*names)}."
    return f"{text} {claim}: {evidence}.", finding


def _shrinkage(study: Study, found: list[tuple[str, str, int]], shape: str) -> tuple[str, str]:
    """Return a claim on whether shrinkage removes the peaks `found`, and the evidence for it.

    A peak is removed if the same learner with shrinkage has none, and a better mean at that size.
    """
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
        (d, f"{study.score_text(d, twin, at)} for {words.code(twin)}") for d, _, twin, at in twins
    )
    if any(cured) and proven < len(twins):
        only = f"confirms only {words.number(proven)} of the gains"
        scores += f", although the adjusted test {only if proven else 'cannot confirm the gain'}"
    effect = "removes" if all(cured) else "removes some of" if any(cured) else "does not remove"
    plural = when(len(twins) > 1, "s")
    evidence = f"at the same size{plural}, the {study.measure.title} is {scores}"
    return f"Shrinkage {effect} the {shape}{plural}", evidence


def parameters(study: Study, a: str, b: str) -> str:
    """Return a sentence if a shared covariance beats separate ones for want of rows.

    That is said where the second covariance has more parameters than there are training rows.
    """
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
        f"Each further covariance matrix adds more parameters ({study.each(costs)}) than there are "
        f"training rows at the sizes where {words.code(having[2])} is worse."
    )


def prior(study: Study) -> str:
    """Return sentences on where the prior handicaps Bayesian logistic regression.

    That is said where `lda` beats `blr` at the smallest size with an intercept that the prior rules
    out.
    """
    parts = []
    for name in study.datasets:
        for gaussian in study.having(covariances=1, shrink=False)[:1]:
            for bayesian in study.having(bayesian=True)[:1]:
                fits = study.point(name, bayesian, 0).fits
                given = all(fit.notes.get("inputs") == Inputs.AS_GIVEN for fit in fits)
                if not (
                    given and comparisons.winners(study, name, gaussian, bayesian)[0] == gaussian
                ):
                    continue
                spread = study.methods[bayesian].options["alpha"] ** -0.5
                wanted, reached = (
                    study[name].learners[k].first_intercept or 0 for k in (gaussian, bayesian)
                )
                if abs(wanted) > FAR_OUT * max(spread, abs(reached)):
                    parts.append(
                        f"{study.opening(name)}the prior works against {words.code(bayesian)}: at "
                        f"{study.size(name, 0)} the median intercept of {words.code(gaussian)} is "
                        f"{words.rounded(wanted)}, but a prior with standard deviation "
                        f"{words.rounded(spread, 2)} holds that of {words.code(bayesian)} to "
                        f"{words.rounded(reached, 2)}."
                    )
    return when(parts, f"#lead[The prior.] {words.sentences(*parts[:2])}")


def bayes(study: Study) -> str:
    """Return a paragraph on how far the learners end from the Bayes error, where that is known."""
    judged = (name for name in study.datasets if study[name].measure_name == "error")
    known = {name: least for name in judged if (least := study[name].data.bayes_error)}
    if not known:
        return ""
    parts = [_excess_error(study, name, least) for name, least in known.items()]
    if any(study[name].score(k) < known[name] for name in known for k in study.learners):
        parts.append("The error on a finite test set can fall slightly below it.")
    return (
        "#lead[The Bayes error] is the lowest error that any classifier can have. "
        + words.sentences(*parts)
    )


def _excess_error(study: Study, name: str, least: float) -> str:
    """Return a sentence on which learners end within sampling error of the Bayes error `least`."""
    ranked = study[name].ranked()
    above = [k for k in ranked if study.point(name, k).interval[0] > least]
    close = [k for k in ranked if k not in above]
    parts = []
    if close:
        who = "every learner" if not above and len(close) > 1 else words.learners(close)
        verb = "ends" if not above or len(close) == 1 else "end"
        ends = " to ".join(dict.fromkeys(study.score_text(name, close[i]) for i in (0, -1)))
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
        + when(curved, " The optimal boundary there is quadratic, so no linear model can match it.")
    )
