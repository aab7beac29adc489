"""Tables of errors and of paired tests."""

from collections.abc import Sequence

from linlab.report.study import Study
from linlab.report.topics.verdicts import IDENTICAL, lowest
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, Cells, bands, grid, table, titled
from linlab.store.tables import Row

DIFFERENCE = ["Difference", "95% interval"]
FULL_RANKINGS = 3  # data sets


def errors(study: Study, places: Sequence[int]) -> Block:
    """Every learner on every data set, at these places among the sizes."""

    def cell(name: str, learner: str, at: int) -> str:
        text, best = words.percent(study.error(name, learner, at)), lowest(study, name, at)
        if any(learner in study.beaten(name, leader, at) for leader in best):
            return f"†~{text}"
        return f"*{text}*" if learner in best and len(best) < len(study.learners) else text

    grids = []
    for names in bands(study.datasets, 5 if len(places) > 1 else 6):
        columns = [(name, at) for name in names for at in places]
        rows = [[words.code(k), *(cell(d, k, at) for d, at in columns)] for k in study.learners]
        header = ["$n$", *(f"{study.sizes(name)[at]:,}" for name, at in columns)]
        grids.append(grid("l" + "r" * len(columns), header, [rows], [*map(words.dataset, names)]))
    key = " The lowest is in bold, and † marks those that are detectably worse than it."
    caption = "Mean test error with $n$ training rows." + key * (len(study.learners) > 1)
    return table(caption, *grids)


def pair(study: Study) -> Block:
    """A study's two learners at both ends of their curves, and where p is least between."""
    a, b = study.learners

    def places(name: str) -> list[int]:
        ps = [test["p"] for test in study.tests(name, a, b)]
        return sorted({0, min(range(1, len(ps) - 1), key=ps.__getitem__, default=0), len(ps) - 1})

    def row(name: str, at: int) -> list[str]:
        test = study.tests(name, a, b)[at]
        verdict = "identical" if test["verdict"] == IDENTICAL else "none detectable"
        return [
            f"{study.sizes(name)[at]:,}",
            *(_spread(study.curve(name, learner)[at]) for learner in (a, b)),
            *_difference(test),
            words.p_value(test["p_holm"]),
            words.code(test["better"]) if test["better"] else verdict,
        ]

    header = ["Data set", "$n$", words.code(a), words.code(b), *DIFFERENCE, "Holm $p$", "Better"]
    groups = (titled(words.dataset(k), [row(k, at) for at in places(k)]) for k in study.datasets)
    caption = (
        "Test error in per cent (mean ± standard deviation) and the paired difference, at the "
        "smallest size, the largest, and of any between them the one with the least $p$."
    )
    return table(caption, grid("lrrrrrrl", header, groups))


def against_leader(study: Study) -> Block:
    """At the largest size. With many data sets, only the runner-up and the last are shown."""
    whole = len(study.datasets) <= FULL_RANKINGS
    tests = {"p_paired_t": "Plain $p$", "p": "Corrected $p$", "p_holm": "Holm $p$"}
    if study.comparisons[0]["p_paired_t"] is None:
        tests = {"p": "$p$", "p_holm": "Holm $p$"}

    def rows(name: str) -> list[Cells]:
        ranked = study.ranked(name)
        lines = []
        for learner in ranked if whole else dict.fromkeys([*ranked[:2], ranked[-1]]):
            place = 1 + sum(study.error(name, k) < study.error(name, learner) for k in ranked)
            line = [str(place), words.code(learner), _spread(study.curve(name, learner)[-1])]
            if learner == ranked[0]:
                lines.append(line + [""] * (2 + len(tests)))
                continue
            test = study.tests(name, learner, ranked[0])[-1]
            *others, holm = (words.p_value(test[column]) for column in tests)
            verdict = f"*{holm}*" if test["better"] else holm
            lines.append([*line, *_difference(test), *others, verdict])
        return titled(words.dataset(name), lines)

    header = ["Data set", "Rank", "Learner", "Error", *DIFFERENCE, *tests.values()]
    caption = (
        f"{'Each learner' if whole else 'The runner-up and the last'} against the leader: test "
        "error in per cent (mean ± standard deviation) and the paired difference. Only an "
        "adjusted $p$ in bold is a detectable difference."
    )
    return table(caption, grid("lrl" + "r" * (3 + len(tests)), header, map(rows, study.datasets)))


def _spread(row: Row) -> str:
    std = "" if row["error_std"] is None else f"~±~{words.points(row['error_std'])}"
    return words.points(row["error_mean"]) + std


def _difference(test: Row) -> list[str]:
    low, high = words.points(test["low"]), words.points(test["high"])
    return [words.points(test["difference"]), f"{low}~to~{high}"]
