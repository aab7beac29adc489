"""Two learners' curves: who wins at which sizes, where they cross, and whether it is systematic."""

from itertools import pairwise

from linlab.report.study import Study
from linlab.report.topics import causes, scores, verdicts
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Topic


def duel(study: Study) -> Topic:
    a, b = study.learners
    verdict, pattern = verdicts.between(study, a, b), _pattern(study, a, b)
    if len(study.datasets) > words.MOST_LISTED:
        paragraphs = [words.sentences(verdict, pattern)]
    else:
        decided = [k for k in study.datasets if any(t["better"] for t in study.tests(k, a, b))]
        level = [name for name in study.datasets if name not in decided]
        stories = [_story(study, name, a, b) for name in decided]
        rest = [_undecided(study, level, a, b), pattern]
        paragraphs = [*stories, *rest] if stories else [words.sentences(*rest)]
    paragraphs.append(causes.parameters(study, a, b))
    finding = words.sentences(verdict, _ends(study))
    return Topic(paragraphs, [scores.pair(study)], finding)


def _ends(study: Study) -> str:
    if len(study.datasets) > words.MOST_LISTED:
        return ""
    a, b = study.learners
    errors = (
        f"{words.percent(study.error(name, a))} against {words.percent(study.error(name, b))}"
        f"{f' for {words.code(b)}' * (i == 0)} on {words.dataset(name)}"
        for i, name in enumerate(study.datasets)
    )
    return f"With all the rows, the error of {words.code(a)} is {words.joined(errors)}."


def _story(study: Study, name: str, a: str, b: str) -> str:
    """One data set with a detectable difference: where, how wide, and how the mean curves lie."""
    claims = words.joined(
        f"{words.code(x)} is better {won}"
        for x, y in ((a, b), (b, a))
        if (won := verdicts.wins(study, name, x, y))
    )
    rest = any(not row["better"] for row in study.tests(name, a, b))
    ends = words.joined(
        f"{words.percent(study.error(name, k))} for {words.code(k)}" for k in study.ranked(name)
    )
    return (
        f"On {words.dataset(name)}, {claims}"
        + "; at the other sizes there is no detectable difference" * rest
        + f". The gap is widest {_gap(study, name, _widest(study, name))}. The mean curves "
        f"{_crossings(study, name, a, b) or 'never cross'} and end at {ends}."
    )


def _undecided(study: Study, names: list[str], a: str, b: str) -> str:
    """All the data sets without a detectable difference, together."""
    same = [name for name in names if verdicts.identical(study, name, (a, b))]
    level = [name for name in names if name not in same]
    parts = [f"on {words.datasets(same)} the two give identical results."] if same else []
    if not level:
        return words.sentences(*parts)

    def lie(name: str) -> str:
        if crossings := _crossings(study, name, a, b):
            return f"the curves {crossings if len(level) == 1 else 'cross'}"
        return f"{words.code(study.ranked(name, _widest(study, name))[0])} is never behind"

    lies = words.alike(level, lie).items()
    shapes = (f"{how} on {words.datasets(v)}" if len(lies) > 1 else how for how, v in lies)
    name = max(level, key=lambda k: abs(study.tests(k, a, b)[_widest(study, k)]["difference"]))
    at, where = _widest(study, name), words.datasets(level, study.datasets)
    return words.sentences(
        f"on {where} there is no detectable difference at any size.",
        f"Even the widest gap, {f'on {words.dataset(name)} ' * (len(level) > 1)}"
        f"{_gap(study, name, at)}, has an adjusted $p$ of "
        f"{words.p_value(study.tests(name, a, b)[at]['p_holm'])}.",
        f"Going by the means alone, {'; '.join(shapes)}.",
        *parts,
    )


def _widest(study: Study, name: str) -> int:
    gaps = [abs(row["difference"]) for row in study.tests(name, *study.learners)]
    return gaps.index(max(gaps))


def _gap(study: Study, name: str, at: int) -> str:
    ahead, behind = (
        f"{words.percent(study.error(name, k, at))} for {words.code(k)}"
        for k in study.ranked(name, at)
    )
    return f"at {words.size(study.sizes(name)[at])} ({ahead}, {behind})"


def _crossings(study: Study, name: str, a: str, b: str) -> str:
    gaps = (
        study.error(name, a, i) - study.error(name, b, i) for i in range(len(study.sizes(name)))
    )
    sides = [(n, gap > 0) for n, gap in zip(study.sizes(name), gaps, strict=True) if gap]
    turns = [(m, n) for (m, before), (n, after) in pairwise(sides) if before != after]
    if not turns:
        return ""
    times = {1: "", 2: " twice"}.get(len(turns), f" {words.number(len(turns))} times")
    return f"cross{times} between {words.size(turns[0][0])} and {turns[-1][1]:,}"


def _pattern(study: Study, a: str, b: str) -> str:
    """Are the differences systematic, and how do they depend on the training size?"""
    tests = {name: study.tests(name, a, b) for name in study.datasets}
    decided = [name for name in tests if any(row["better"] for row in tests[name])]
    winners = {row["better"] for name in decided for row in tests[name]} - {None}
    if not winners:
        unproven = any(row["verdict"] != verdicts.IDENTICAL for row in study.comparisons)
        return "So nothing here shows that either is systematically better." * unproven
    if len(winners) == 2:
        system = (
            "The differences are real, but do not all point one way: each learner has its wins."
        )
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
