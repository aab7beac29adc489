"""Two learners' curves: who wins at which sizes, where they cross, and whether it is systematic."""

from itertools import pairwise

from linlab.report.study import Study
from linlab.report.topics import causes, scores, verdicts
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Topic
from linlab.report.typeset.words import when


def duel(study: Study) -> Topic:
    a, b = study.learners
    verdict, pattern = verdicts.between(study, a, b), _pattern(study, a, b)
    if len(study.datasets) > words.MOST_LISTED:
        paragraphs = [words.sentences(verdict, pattern)]
    else:
        decided = [name for name in study.datasets if any(verdicts.winners(study, name, a, b))]
        level = [name for name in study.datasets if name not in decided]
        stories = [_story(study, name, a, b) for name in decided]
        rest = [_undecided(study, level, a, b), pattern]
        paragraphs = [*stories, *rest] if stories else [words.sentences(*rest)]
    paragraphs.append(causes.parameters(study, a, b))
    finding = words.sentences(verdict, _ends(study), verdicts.baselines(study))
    return Topic(paragraphs, [scores.pair(study)], finding)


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
        if (won := verdicts.wins(study, name, x, y))
    )
    rest = None in verdicts.winners(study, name, a, b)
    ends = words.joined(f"{study.said(name, k)} for {words.code(k)}" for k in study[name].ranked())
    return words.sentences(
        f"{study.opening(name)}{claims}"
        + when(rest, "; at the other sizes there is no detectable difference")
        + f". The gap is widest {_gap(study, name, _widest(study, name))}. The mean curves "
        f"{_crossings(study, name, a, b) or 'never cross'} and end at {ends}."
    )


def _undecided(study: Study, names: list[str], a: str, b: str) -> str:
    """All the data sets without a detectable difference, together."""
    same = [name for name in names if verdicts.identical(study, name, (a, b))]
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
        f"{verdicts.undecided(part, ends)}.",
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
    found = {name: verdicts.winners(study, name, a, b) for name in study.datasets}
    victors = {winner for curve in found.values() for winner in curve if winner}
    if not victors:
        same = all(verdicts.identical(study, name, (a, b)) for name in study.datasets)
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
