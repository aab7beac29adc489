"""Learning curves: who wins at which sizes, where curves cross, and whether there is a pattern."""

from itertools import pairwise

from linlab.report import causes, probabilities, scores, verdicts, words
from linlab.report.blocks import Topic
from linlab.report.ranking import ranking
from linlab.report.study import Study

TOLD_SINGLY = 4  # data sets; beyond it, only the merged verdict is given


def curves(study: Study) -> Topic:
    if not study.has_curves:
        return ranking(study)
    topic = _pair(study) if len(study.learners) == 2 else _field(study)
    peaks, finding = causes.peaks(study)
    scarce = probabilities.moderation(study, 0)
    topic.asides = [causes.prior(study), peaks, causes.bayes(study)]
    topic.asides.append(scarce and f"With the fewest rows, {scarce}")
    topic.finding = words.sentences(topic.finding, finding)
    return topic


def _pair(study: Study) -> Topic:
    a, b = study.learners
    verdict, pattern = verdicts.duel(study, a, b), _pattern(study, a, b)
    if len(study.datasets) > TOLD_SINGLY:
        paragraphs = [words.sentences(verdict, pattern), verdicts.leaders(study)]
    else:
        paragraphs = [*(_story(study, name, a, b) for name in study.datasets), pattern]
    paragraphs.append(causes.parameters(study, a, b))
    finding = words.sentences(verdict, _ends(study))
    return Topic(paragraphs, [scores.pair(study)], finding)


def _ends(study: Study) -> str:
    def both(name: str) -> str:
        errors = " against ".join(words.percent(study.error(name, k)) for k in study.learners)
        return f"{errors} on {words.dataset(name)}"

    if len(study.datasets) > TOLD_SINGLY:
        return ""
    a, b = map(words.code, study.learners)
    return (
        f"With all the rows, {a} and {b} have errors of {words.joined(map(both, study.datasets))}."
    )


def _story(study: Study, name: str, a: str, b: str) -> str:
    """One data set: the verdicts, the widest gap, and how the mean curves lie."""
    sizes, tests, on = study.sizes(name), study.tests(name, a, b), f"On {words.dataset(name)}"
    if verdicts.identical(study, name, (a, b)):
        return f"{on} the two give identical results: {_progress(study, name, a)}."
    widest = max(range(len(sizes)), key=lambda i: abs(tests[i]["difference"]))
    ahead, behind = sorted((a, b), key=lambda learner: study.error(name, learner, widest))
    gap = (
        f"at {words.size(sizes[widest])}: {words.percent(study.error(name, ahead, widest))} for "
        f"{words.code(ahead)} against {words.percent(study.error(name, behind, widest))}"
    )
    claims = [
        f"{words.code(x)} is better {won}"
        for x, y in ((a, b), (b, a))
        if (won := verdicts.wins(study, name, x, y))
    ]
    if claims:
        rest = "; at the other sizes there is no detectable difference"
        verdict = f"{on}, {words.joined(claims)}{rest * any(not t['better'] for t in tests)}."
        verdict += f" The gap is widest {gap}."
    else:
        verdict = (
            f"{on} there is no detectable difference at any size. The widest gap is {gap}, and "
            f"its adjusted $p$ is {words.p_value(tests[widest]['p_holm'])}."
        )
    ends = words.joined(
        f"{words.percent(study.error(name, k))} for {words.code(k)}" for k in study.ranked(name)
    )
    return f"{verdict} The mean curves {_crossings(study, name, a, b)} and end at {ends}."


def _crossings(study: Study, name: str, a: str, b: str) -> str:
    gaps = (
        study.error(name, a, i) - study.error(name, b, i) for i in range(len(study.sizes(name)))
    )
    sides = [(n, gap > 0) for n, gap in zip(study.sizes(name), gaps, strict=True) if gap]
    turns = [(m, n) for (m, before), (n, after) in pairwise(sides) if before != after]
    if not turns:
        return "never cross"
    times = {1: "", 2: " twice"}.get(len(turns), f" {words.number(len(turns))} times")
    return f"cross{times} between {words.size(turns[0][0])} and {turns[-1][1]:,}"


def _pattern(study: Study, a: str, b: str) -> str:
    """Are the differences systematic, and how do they depend on the training size?"""
    tests = {name: study.tests(name, a, b) for name in study.datasets}
    decided = [name for name in tests if any(row["better"] for row in tests[name])]
    winners = {row["better"] for name in decided for row in tests[name]} - {None}
    if not winners:
        return "Nothing here shows a systematic difference between the two." * (len(tests) > 1)
    if len(winners) == 2:
        system = "The differences are not systematic: each of the two is better somewhere."
    else:
        system = f"Every detectable difference favours {words.learners(winners)}."
    gaps = [[abs(row["difference"]) for row in tests[name]] for name in decided]
    lasting = [name for name in decided if tests[name][-1]["better"]]
    if lasting:
        where = words.datasets(lasting, study.datasets)
        return f"{system} On {where} the choice still matters with all the training rows."
    if all(gap[-1] < max(gap[: len(gap) // 2]) / 2 for gap in gaps):
        return (
            f"{system} The choice matters most when examples are scarce: wherever there is a "
            "detectable gap, more data closes it until it can no longer be detected."
        )
    return f"{system} None of the differences can be detected at the largest size."


def _progress(study: Study, name: str, learner: str) -> str:
    first, last = (
        f"{words.percent(study.error(name, learner, at))} at {words.size(study.sizes(name)[at])}"
        for at in (0, -1)
    )
    return f"the error goes from {first} to {last}"


def _field(study: Study) -> Topic:
    """One learner, or more than two."""
    table = [scores.errors(study, (0, -1))]
    if len(study.learners) == 1:
        [only] = study.learners
        parts = (f"on {words.dataset(k)} {_progress(study, k, only)}." for k in study.datasets)
        return Topic([words.sentences(*parts)], table, verdicts.leaders(study))
    rivals = [
        (shared, separate)
        for shrink in (False, True)
        for shared in study.using("lda", shrink=shrink)[:1]
        for separate in study.using("qda", shrink=shrink)[:1]
    ]
    paragraphs = [
        f"#lead[{title}] {verdicts.standings(study, at)}"
        for title, at in (("With the fewest rows.", 0), ("With all the rows.", -1))
    ]
    if not rivals:
        return Topic(paragraphs, table, verdicts.leaders(study))
    duels = [verdicts.duel(study, *pair) for pair in rivals]
    shrunk = (f"With shrinkage, {duel[0].lower()}{duel[1:]}" for duel in duels[1:])
    text = words.sentences(duels[0], causes.parameters(study, *rivals[0]), *shrunk)
    return Topic([*paragraphs, f"#lead[One covariance or two.] {text}"], table, duels[0])
