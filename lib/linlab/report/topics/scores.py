"""Tables of scores and of paired tests."""

import math
from collections.abc import Sequence

from linlab.experiment.records import Comparison
from linlab.report.study import Study
from linlab.report.topics.verdicts import best
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, Cells, bands, grid, table, titled
from linlab.report.typeset.words import when

DIFFERENCE = ["Difference", "95% interval"]
FULL_RANKINGS = 3  # data sets


def overview(study: Study, places: Sequence[int]) -> Block:
    """Every learner on every data set, at these places among the sizes."""

    def cell(name: str, learner: str, at: int) -> str:
        text, first = study.said(name, learner, at), best(study, name, at)
        if any(learner in study[name].beaten(leader, at) for leader in first):
            return f"†~{text}"
        return f"*{text}*" if learner in first and len(first) < len(study.learners) else text

    grids = []
    for names in bands(study.datasets, 5 if len(places) > 1 else 6):
        columns = [(name, at) for name in names for at in places]
        rows = [[words.code(k), *(cell(d, k, at) for d, at in columns)] for k in study.learners]
        constant = (study.measure.text(study[name].baseline(at)) for name, at in columns)
        header = ["$n$", *(f"{study[name].sizes[at]:,}" for name, at in columns)]
        groups = [rows, [[baseline(study), *constant]]]
        grids.append(grid("l" + "r" * len(columns), header, groups, [*map(words.dataset, names)]))
    key = " The best is in bold, and † marks those that are detectably worse than it."
    caption = f"Mean test {study.measure.title} with $n$ training rows."
    return table(caption + when(len(study.learners) > 1, key), *grids)


def baseline(study: Study) -> str:
    """As the heading of a row or a column."""
    return f"_{study.measure.baseline.removeprefix('the ')}_"


def pair(study: Study) -> Block:
    """A study's two learners at both ends of their curves, and where p is least between."""
    a, b = study.learners

    def places(name: str) -> list[int]:
        ps = [test.p for test in study[name].tests(a, b)]
        return sorted({0, min(range(1, len(ps) - 1), key=ps.__getitem__, default=0), len(ps) - 1})

    def row(name: str, at: int) -> list[str]:
        test = study[name].tests(a, b)[at]
        better = test.better(ranking=False)
        level = "equal" if test.equivalent else "unclear"
        return [
            f"{study[name].sizes[at]:,}",
            *(_spread(study, name, learner, at) for learner in (a, b)),
            study.measure.number(study[name].baseline(at)),
            *_difference(study, test),
            words.p_value(test.p_curve),
            words.code(better) if better else "identical" if test.identical else level,
        ]

    header = ["Data set", "$n$", words.code(a), words.code(b), baseline(study), *DIFFERENCE]
    groups = (titled(words.dataset(k), [row(k, at) for at in places(k)]) for k in study.datasets)
    caption = (
        f"Test {_unit(study)} (mean ± standard deviation) and the paired difference, at the "
        "smallest size, the largest, and of any between them the one with the least $p$. _Equal_ "
        f"is within {study.measure.gap(study.measure.slight)}."
    )
    return table(caption, grid("lrrrrrrrl", [*header, "Holm $p$", "Better"], groups))


def against_leader(study: Study) -> Block:
    """At the largest size. With many data sets, only the runner-up and the last are shown."""
    whole = len(study.among) <= FULL_RANKINGS
    plain = any(study[name].comparisons[0].p_paired_t is not None for name in study.datasets)
    tests = {"p_paired_t": "Plain $p$", "p": "$p$"} if plain else {"p": "$p$"}
    blank = [""] * (3 + len(tests))

    def rows(name: str) -> list[Cells]:
        ranked = study[name].ranked()
        lines = []
        for learner in ranked if whole else dict.fromkeys([*ranked[:2], ranked[-1]]):
            place = 1 + sum(study.loss(name, k) < study.loss(name, learner) for k in ranked)
            line = [str(place), words.code(learner), _spread(study, name, learner, -1)]
            if learner == ranked[0]:
                lines.append(line + blank)
                continue
            test = study[name].tests(learner, ranked[0])[-1]
            ps, holm = (getattr(test, column) for column in tests), words.p_value(test.p_ranking)
            line += [
                *_difference(study, test),
                *("" if p is None else words.p_value(p) for p in ps),
            ]
            lines.append([*line, f"*{holm}*" if test.better(ranking=True) else holm])
        lines.append(["", baseline(study), study.measure.number(study[name].baseline()), *blank])
        return titled(words.dataset(name), lines)

    title = words.sentences(study.measure.title)
    header = ["Data set", "Rank", "Learner", title, *DIFFERENCE, *tests.values(), "Holm $p$"]
    caption = (
        f"{'Each learner' if whole else 'The runner-up and the last'} against the leader: test "
        f"{_unit(study)} (mean ± standard deviation) and the paired difference. Only an "
        "adjusted $p$ in bold is a detectable difference."
    )
    return table(caption, grid("lrl" + "r" * (4 + len(tests)), header, map(rows, study.datasets)))


def _unit(study: Study) -> str:
    return study.measure.title + when(study.measure.percent, " in per cent")


def _spread(study: Study, name: str, learner: str, at: int) -> str:
    point, number = study.point(name, learner, at), study.measure.number
    return number(point.score) + ("" if math.isnan(point.std) else f"~±~{number(point.std)}")


def _difference(study: Study, test: Comparison) -> list[str]:
    difference, low, high = map(study.measure.number, (test.difference, test.low, test.high))
    return [difference, f"{low}~to~{high}"]
