"""Sentences and tables that compare learners, by paired tests of their differences.

A learner is called better only where the test, adjusted for multiple comparisons, finds it so.
Where it finds no difference, the text says whether the learners are shown to be equivalent, or the
data are too few to tell. The leader is the learner with the best mean score.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, groupby
from statistics import fmean

from linlab.experiment.inference import LEVEL
from linlab.experiment.records import Comparison
from linlab.report.study import Study
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, Cells, Topic, bands, grid, table, titled
from linlab.report.typeset.words import when

DIFFERENCE = ["Difference", "95% interval"]
FULL_RANKINGS = 3  # the most data sets for which a table ranks every learner

# --------------------------------------------------------------------------------------------------
# The ranking at one training size, as in cross-validation
# --------------------------------------------------------------------------------------------------


def ranking(study: Study) -> Topic:
    """Return the topic that ranks the learners at the largest training size."""
    finding = leaders(study)
    if len(study.learners) == 1:
        return Topic([finding], [], finding)
    tables = [against_leader(study)]
    if len(study.among) > FULL_RANKINGS:
        tables.insert(0, overview(study, [-1]))
    answer = standings(study) if len(study.learners) <= words.MOST_LISTED else finding
    paragraphs = [
        words.sentences(answer, _variance_note(study)),
        words.sentences(_mean_rank_range(study), _wrappers(study), _cost(study)),
        _uncorrected_test(study),
    ]
    return Topic(paragraphs, tables, finding)


def mean_ranks(study: Study) -> dict[str, float]:
    """Return each learner's mean rank over the data sets, best first. Ties get mid-ranks."""

    def rank(name: str, learner: str) -> float:
        own, losses = study.loss(name, learner), [study.loss(name, k) for k in study.learners]
        return sum(loss < own for loss in losses) + (losses.count(own) + 1) / 2

    ranks = {k: fmean(rank(name, k) for name in study.datasets) for k in study.learners}
    return dict(sorted(ranks.items(), key=lambda item: item[1]))


def _mean_rank_range(study: Study) -> str:
    """Return a sentence on the best and the worst mean rank."""
    ranks = mean_ranks(study)
    if len(study.datasets) < 2 or len(ranks) < 3 or len(set(ranks.values())) == 1:
        return ""
    first, last = (
        f"{rank:.1f} for {words.learners(k for k in ranks if ranks[k] == rank)}"
        for rank in (min(ranks.values()), max(ranks.values()))
    )
    where = words.datasets(study.datasets, study.among)
    return f"The mean rank over {where} ranges from {first} to {last}."


def _cost(study: Study) -> str:
    """Return a sentence on the fastest and the slowest learner, if they differ tenfold.

    Untimed jobs share the processor, so a smaller difference may be noise.
    """
    name = max(study.datasets, key=lambda name: study[name].data.n * study[name].data.d)
    times = {k: fmean(fit.seconds for fit in study.point(name, k).fits) for k in study.learners}
    fast, *_, slow = sorted(times, key=times.__getitem__)
    if times[slow] < 10 * times[fast]:
        return ""
    return (
        f"One fit{study.on(name)} takes from about {words.duration(times[fast])} for "
        f"{words.code(fast)} to {words.duration(times[slow])} for {words.code(slow)}."
    )


def _wrappers(study: Study) -> str:
    """Return a sentence on whether wrapping a learner, as in kernel features, changes its score."""
    bases = {k: inner.name for k in study.learners if (inner := study.methods[k].base)}
    bases = {wrapper: base for wrapper, base in bases.items() if base in study.learners}

    def effect(wrapper: str) -> str:
        tests = {name: study[name].tests(wrapper, bases[wrapper])[-1] for name in study.datasets}
        parts = [
            f"{'better' if winner == wrapper else 'worse'} than {words.code(bases[wrapper])}"
            + study.on(*names)
            for winner, names in words.group_by(
                tests, lambda k: tests[k].better(ranking=True)
            ).items()
        ]
        return words.joined(parts) if parts else ""

    groups = words.group_by(bases, effect)
    inconclusive = [wrapper for wrapper in bases if not effect(wrapper)]
    parts = [f"{words.learners(v)} {words.agreeing(v, 'is', 'are')} {k}" for k, v in groups.items()]
    for base, names in words.group_by(inconclusive, bases.__getitem__).items():
        others = words.learners(names, "or")
        parts.append(f"there is no significant difference between {words.code(base)} and {others}")
    return when(parts, f"Compared with their base learners, {'; '.join(parts)}.")


def _variance_note(study: Study) -> str:
    """Return an explanation if a smaller difference is significant while a larger one is not."""
    for name in study.datasets:
        leader, *others = study[name].ranked()
        beaten = study[name].beaten(leader)
        if beaten and others[-len(beaten) :] != [k for k in others if k in beaten]:
            return (
                f"{study.opening(name)}a smaller difference is significant while a larger one is "
                "not, because the test also takes each difference's variance into account."
            )
    return ""


def _uncorrected_test(study: Study) -> str:
    """Return sentences on whether the uncorrected paired t-test would reach the same verdicts."""
    outcomes = study.outcomes.values()
    tests = [(t.p_paired_t, t) for o in outcomes for t in o.comparisons if t.p_paired_t is not None]
    if all((plain < LEVEL) == (test.p_ranking < LEVEL) for plain, test in tests):
        return when(tests, "The plain paired $t$-test leads to the same verdicts.")
    plain, ours, adjusted = (
        words.number(count) if (count := sum(p < LEVEL for p in column)) else "none"
        for column in zip(*((p, test.p, test.p_ranking) for p, test in tests), strict=True)
    )
    return (
        f"The plain paired $t$-test would find a difference in {plain} of "
        f"{words.counted(len(tests), 'comparison')}, but it treats the folds as independent when "
        f"they share most of their training rows. Allowing for that gives {ours}"
        + when(adjusted != ours, f", and allowing for the number of comparisons leaves {adjusted}")
        + "."
    )


# --------------------------------------------------------------------------------------------------
# Comparisons across training sizes and data sets
# --------------------------------------------------------------------------------------------------


def span(sizes: Sequence[int], chosen: Sequence[bool]) -> str:
    """Return the `chosen` training sizes in words, such as "up to n = 100"."""
    if all(chosen):
        return "at every size"
    runs = [list(run) for on, run in groupby(range(len(sizes)), chosen.__getitem__) if on]
    first, last = runs[0][0], runs[-1][-1]
    if len(runs) == 1 and first < last and chosen[0]:
        return f"up to {words.size(sizes[last])}"
    if len(runs) == 1 and first < last and chosen[-1]:
        return f"from {words.size(sizes[first])} on"
    parts = ("–".join(f"{sizes[i]:,}" for i in sorted({run[0], run[-1]})) for run in runs)
    return f"at $n$~=~{words.joined(parts)}"


def winners(study: Study, dataset: str, a: str, b: str) -> list[str | None]:
    """Return which of `a` and `b` is significantly better at each size, or None if neither is."""
    return [test.better(ranking=False) for test in study[dataset].tests(a, b)]


def wins(study: Study, dataset: str, winner: str, loser: str) -> str:
    """Return in words the sizes at which `winner` is better than `loser`, if there are any."""
    won = [better == winner for better in winners(study, dataset, winner, loser)]
    return span(study[dataset].sizes, won) if any(won) else ""


def identical(study: Study, dataset: str, learners: Sequence[str], at: int | None = None) -> bool:
    """Say whether the learners' results are identical at the size `at`, or else at every size."""
    curves = (study[dataset].tests(a, b) for a, b in combinations(learners, 2))
    return all(
        test.identical for curve in curves for test in (curve if at is None else [curve[at]])
    )


def by_equivalence(
    study: Study, tests: Mapping[str, Sequence[Comparison]]
) -> Iterator[tuple[bool, list[str], str]]:
    """Split the keys of `tests`, which found no difference, by whether all show equivalence.

    For each of the two groups, yield whether it is equivalent, its keys, and the widest difference
    that its intervals allow.
    """
    for equivalent in (True, False):
        if names := [k for k, own in tests.items() if all(t.equivalent for t in own) == equivalent]:
            widest = max(test.widest_gap() for name in names for test in tests[name])
            yield equivalent, names, study.measure.gap(widest)


def undecided(study: Study, tests: Mapping[str, Sequence[Comparison]]) -> str:
    """Return a clause on each data set's inconclusive tests: equivalence, or too little data."""
    parts = []
    for equivalent, names, gap in by_equivalence(study, tests):
        on = when(len(names) < len(study.among), study.on(*names))
        parts.append(
            f"they are equivalent within {gap}{on}"
            if equivalent
            else f"the test is inconclusive{on} (the difference may be up to {gap})"
        )
    return ", and ".join(parts)


def between(study: Study, a: str, b: str) -> str:
    """Return sentences that compare two learners' curves over all the data sets."""

    def where(winner: str, loser: str) -> list[str]:
        groups = words.group_by(study.datasets, lambda name: wins(study, name, winner, loser))
        return [f"{study.on(*names)} {sizes}".lstrip() for sizes, names in groups.items()]

    claims = [(x, y, words.joined(won)) for x, y in ((a, b), (b, a)) if (won := where(x, y))]
    same = [name for name in study.datasets if identical(study, name, (a, b))]
    rest = {name: winners(study, name, a, b) for name in study.datasets if name not in same}
    ends = {name: study[name].tests(a, b)[-1:] for name in rest if not rest[name][-1]}
    doubt = f". At the largest size, {undecided(study, ends)}." if ends else "."
    here = when(len(study.datasets) < len(study.among), study.on(*study.datasets))
    pair, open_ = words.learners((a, b)), any(None in found for found in rest.values())
    text = when(
        open_, f"There is no significant difference between {pair}{here} at any size{doubt}"
    )
    if claims:
        (x, y, first), *second = claims
        text = f"{words.code(x)} is better than {words.code(y)} {first}"
        text += "".join(f", whereas {words.code(y)} is better {won}" for *_, won in second) + "."
        text += when(open_, f" No other difference is significant{doubt}")
    alike = f"{study.opening(*same)}{pair} give identical results." if same else ""
    return words.sentences(text, alike)


def best(study: Study, dataset: str, at: int = -1) -> list[str]:
    """Return the learners that share the best mean score."""
    ranked = study[dataset].ranked(at)
    return [k for k in ranked if study.loss(dataset, k, at) == study.loss(dataset, ranked[0], at)]


def baseline_sentence(study: Study) -> str:
    """Return a sentence on the score of the baseline, which ignores the features."""
    texts = {name: study.measure.text(study[name].baseline()) for name in study.datasets}
    subject = f"The baseline ({study.measure.baseline}) has a test {study.measure.title} of"
    if len(set(texts.values())) == 1:
        return f"{subject} {texts[study.datasets[0]]}."
    return when(len(texts) <= words.MOST_LISTED, f"{subject} {study.each(texts.items())}.")


def leaders(study: Study) -> str:
    """Return sentences on the leaders at the largest size, their significance, and the baseline."""
    return words.sentences(_leaders(study), baseline_sentence(study))


def _leaders(study: Study) -> str:
    def scores(names: Sequence[str]) -> str:
        if len(study.datasets) > words.MOST_LISTED:
            return study.on(*names)
        said = (
            f"{study.on(k)} ({study.score_text(k, study[k].ranked()[0])})".lstrip() for k in names
        )
        return f" {words.joined(said)}"

    title = study.measure.title
    if len(study.learners) == 1:
        return f"The test {title} of {words.learners(study.learners)} is {_scores(study)}."
    groups = words.group_by(study.datasets, lambda name: tuple(best(study, name)))
    if all(len(first) == len(study.learners) for first in groups):
        return f"All the learners have the same test {title}: {_scores(study)}."
    holders = words.joined(
        f"to {words.learners(first) if len(first) < 4 else f'{words.number(len(first))} learners'}"
        f"{when(len(first) > 1, ' jointly')}{scores(names)}"
        for first, names in groups.items()
    )
    opening = f"The {'highest' if study.measure.higher else 'lowest'} {title} belongs {holders}"
    beaten = {name: study[name].beaten(study[name].ranked()[0]) for name in study.datasets}
    if clear := [name for name in beaten if len(beaten[name]) == len(study.learners) - 1]:
        only = when(len(clear) < len(study.datasets), " only")
        where = only + study.on(*clear)
        return f"{opening}. The best learner is significantly better than all the others{where}."
    if any(study[name].beaten(k) for name in study.datasets for k in study.learners):
        return f"{opening}, but no learner is significantly better than all the others."
    return f"{opening}, but there is no significant difference between the learners."


def _scores(study: Study) -> str:
    """Return the first learner's score on each data set, or its range if there are many."""
    learner = study.learners[0]
    ordered = sorted(study.datasets, key=lambda name: study[name].score(learner))
    each = [study.score_text(name, learner) + study.on(name) for name in ordered]
    if len(each) > words.MOST_LISTED:
        return f"between {each[0]} and {each[-1]}"
    return words.joined(each)


# --------------------------------------------------------------------------------------------------
# Comparisons at one training size
# --------------------------------------------------------------------------------------------------


def standings(study: Study, at: int = -1) -> str:
    """Return sentences on how each data set's leader compares with the others.

    Data sets with no significant difference share one sentence.
    """
    if len(study.learners) == 1:
        return leaders(study)
    same = [name for name in study.datasets if identical(study, name, study.learners, at)]
    decided = [d for d in study.datasets if any(study[d].beaten(k, at) for k in study.learners)]
    parts = [text for name in decided for text in _standing(study, name, at)]
    if inconclusive := [name for name in study.datasets if name not in same + decided]:
        tests = {
            d: [t for t in study[d].comparisons if t.at == at % len(study[d].sizes)]
            for d in inconclusive
        }
        parts.append(
            f"{study.opening(*inconclusive)}there is no significant difference between the "
            f"learners; {undecided(study.only(inconclusive), tests)}."
        )
    if same:
        parts.append(f"{study.opening(*same)}their results are identical.")
    return words.sentences(*parts)


def _standing(study: Study, dataset: str, at: int) -> list[str]:
    """Return the sentences of `standings` for a data set with a significant difference."""
    outcome = study[dataset]
    ranked, top = outcome.ranked(at), best(study, dataset, at)
    first = next(learner for learner in ranked if outcome.beaten(learner, at))
    beaten = [k for k in ranked if k in outcome.beaten(first, at)]
    front = [k for k in top if set(outcome.beaten(k, at)) == set(beaten)] or [first]
    rest = [learner for learner in ranked if learner not in front + beaten]

    def scored(names: Sequence[str]) -> str:
        return words.joined(f"{words.code(k)} ({study.score_text(dataset, k, at)})" for k in names)

    subject = scored(front) + when(top == front == [first] and rest, " leads and")
    if first not in top:
        subject = f"{scored(ranked[:1])} has the best mean but no significant lead, while {subject}"
    whom = scored(beaten) if len(beaten) <= 3 else words.learners(beaten)
    if len(beaten) > 3 and not rest:
        whom = f"all {words.number(len(beaten))} others"
    verb = words.agreeing(front, "is", "are")
    verdict = f"{study.opening(dataset)}{subject} {verb} better than {whom}."

    tests = {k: [outcome.tests(first, k)[at]] for k in rest}
    doubts = [
        f"{words.code(first)} is equivalent to {words.learners(names)} within {gap}"
        if equivalent
        else f"the comparison of {words.code(first)} with {words.learners(names)} is inconclusive"
        for equivalent, names, gap in by_equivalence(study, tests)
    ]
    return [verdict, "; ".join(doubts) + when(doubts, ".")]


# --------------------------------------------------------------------------------------------------
# Tables of scores and paired tests
# --------------------------------------------------------------------------------------------------


def overview(study: Study, places: Sequence[int]) -> Block:
    """Return the table of every learner's score on every data set, at the size indices `places`."""

    def cell(name: str, learner: str, at: int) -> str:
        text, first = study.score_text(name, learner, at), best(study, name, at)
        if any(learner in study[name].beaten(leader, at) for leader in first):
            return f"†~{text}"
        return f"*{text}*" if learner in first and len(first) < len(study.learners) else text

    grids = []
    for names in bands(study.datasets, 5 if len(places) > 1 else 6):
        columns = [(name, at) for name in names for at in places]
        rows = [[words.code(k), *(cell(d, k, at) for d, at in columns)] for k in study.learners]
        constant = (study.measure.text(study[name].baseline(at)) for name, at in columns)
        header = ["$n$", *(f"{study[name].sizes[at]:,}" for name, at in columns)]
        groups = [rows, [[baseline_heading(study), *constant]]]
        grids.append(grid("l" + "r" * len(columns), header, groups, [*map(words.dataset, names)]))
    key = " The best is in bold, and † marks those that are significantly worse than it."
    caption = f"Mean test {study.measure.title} with $n$ training rows."
    return table(caption + when(len(study.learners) > 1, key), *grids)


def baseline_heading(study: Study) -> str:
    """Return the baseline's name as the heading of a row or a column."""
    return f"_{study.measure.baseline.removeprefix('the ')}_"


def pair(study: Study) -> Block:
    """Return the table that compares a study's two learners.

    It shows every size or, with many data sets, the smallest and the largest.
    """
    a, b = study.learners

    def places(name: str) -> Sequence[int]:
        every = range(len(study[name].sizes))
        return every if len(study.datasets) <= words.MOST_LISTED else [0, -1]

    def row(name: str, at: int) -> list[str]:
        test = study[name].tests(a, b)[at]
        better = test.better(ranking=False)
        verdict = "equivalent" if test.equivalent else "inconclusive"
        return [
            f"{study[name].sizes[at]:,}",
            *(_mean_and_std(study, name, learner, at) for learner in (a, b)),
            study.measure.number(study[name].baseline(at)),
            *_difference(study, test),
            words.p_value(test.p_curve),
            words.code(better) if better else "identical" if test.identical else verdict,
        ]

    header = ["Data set", "$n$", words.code(a), words.code(b), baseline_heading(study), *DIFFERENCE]
    groups = (titled(words.dataset(k), [row(k, at) for at in places(k)]) for k in study.datasets)
    caption = (
        f"Test {_unit(study)} (mean ± standard deviation) with $n$ training rows, and the "
        "paired difference. The last column names the better learner; _equivalent_ means "
        f"within {study.measure.gap(study.measure.equivalence_margin)}."
    )
    return table(caption, grid("lrrrrrrrl", [*header, "Holm $p$", "Result"], groups))


def against_leader(study: Study) -> Block:
    """Return the table that tests each learner against the leader at the largest size.

    With many data sets, only the runner-up and the last are shown.
    """
    whole = len(study.among) <= FULL_RANKINGS
    plain = any(study[name].comparisons[0].p_paired_t is not None for name in study.datasets)
    tests = {"p_paired_t": "Plain $p$", "p": "$p$"} if plain else {"p": "$p$"}
    blank = [""] * (3 + len(tests))

    def rows(name: str) -> list[Cells]:
        ranked = study[name].ranked()
        lines = []
        for learner in ranked if whole else dict.fromkeys([*ranked[:2], ranked[-1]]):
            place = 1 + sum(study.loss(name, k) < study.loss(name, learner) for k in ranked)
            line = [str(place), words.code(learner), _mean_and_std(study, name, learner, -1)]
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
        lines.append(
            ["", baseline_heading(study), study.measure.number(study[name].baseline()), *blank]
        )
        return titled(words.dataset(name), lines)

    title = words.sentences(study.measure.title)
    header = ["Data set", "Rank", "Learner", title, *DIFFERENCE, *tests.values(), "Holm $p$"]
    caption = (
        f"{'Each learner' if whole else 'The runner-up and the last'} against the leader: test "
        f"{_unit(study)} (mean ± standard deviation) and the paired difference. Only an "
        "adjusted $p$ in bold is a significant difference."
    )
    return table(caption, grid("lrl" + "r" * (4 + len(tests)), header, map(rows, study.datasets)))


def _unit(study: Study) -> str:
    return study.measure.title + when(study.measure.percent, " in per cent")


def _mean_and_std(study: Study, name: str, learner: str, at: int) -> str:
    point, number = study.point(name, learner, at), study.measure.number
    return number(point.score) + ("" if math.isnan(point.std) else f"~±~{number(point.std)}")


def _difference(study: Study, test: Comparison) -> list[str]:
    difference, low, high = map(study.measure.number, (test.difference, test.low, test.high))
    return [difference, f"{low}~to~{high}"]
