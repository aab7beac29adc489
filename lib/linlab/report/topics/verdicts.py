"""Who is better than whom. That word is used only where the adjusted test has found it."""

from collections.abc import Sequence
from itertools import combinations, groupby

from linlab.report.study import Study
from linlab.report.typeset import words

IDENTICAL = "identical results"


def span(sizes: Sequence[int], chosen: Sequence[bool]) -> str:
    """The chosen training sizes, in words."""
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


def wins(study: Study, dataset: str, winner: str, loser: str) -> str:
    """The sizes at which `winner` is better, if there are any."""
    won = [row["better"] == winner for row in study.tests(dataset, winner, loser)]
    return span(study.sizes(dataset), won) if any(won) else ""


def identical(study: Study, dataset: str, learners: Sequence[str], at: int | None = None) -> bool:
    tests = (study.tests(dataset, a, b) for a, b in combinations(learners, 2))
    rows = (row for test in tests for row in (test if at is None else [test[at]]))
    return all(row["verdict"] == IDENTICAL for row in rows)


def between(study: Study, a: str, b: str) -> str:
    """Two learners' curves, over all the data sets."""

    def where(winner: str, loser: str) -> list[str]:
        groups = words.alike(study.datasets, lambda name: wins(study, name, winner, loser))
        return [f"on {words.datasets(v, study.datasets)} {sizes}" for sizes, v in groups.items()]

    claims = [(x, y, words.joined(won)) for x, y in ((a, b), (b, a)) if (won := where(x, y))]
    same = [name for name in study.datasets if identical(study, name, (a, b))]
    tests = [row for name in study.datasets if name not in same for row in study.tests(name, a, b)]
    pair, undecided = words.learners((a, b)), any(not row["better"] for row in tests)
    if claims:
        (x, y, first), *second = claims
        text = f"{words.code(x)} is better than {words.code(y)} {first}"
        text += "".join(f", whereas {words.code(y)} is better {won}" for *_, won in second) + "."
        text += " Elsewhere there is no detectable difference." * undecided
    else:
        text = f"There is no detectable difference between {pair} at any size." * undecided
    if same:
        where_same = words.datasets(same, study.datasets)
        return words.sentences(text, f"On {where_same}, {pair} give identical results.")
    return text


def lowest(study: Study, dataset: str, at: int = -1) -> list[str]:
    ranked = study.ranked(dataset, at)
    return [k for k in ranked if study.error(dataset, k, at) == study.error(dataset, ranked[0], at)]


def leaders(study: Study) -> str:
    """Who has the lowest error at the largest size, and whether that is more than luck."""

    def scores(names: Sequence[str]) -> str:
        if len(study.datasets) > words.MOST_LISTED:
            return words.datasets(names, study.datasets)
        errors = (words.percent(study.error(name, study.ranked(name)[0])) for name in names)
        return words.joined(f"{words.dataset(k)} ({e})" for k, e in zip(names, errors, strict=True))

    if len(study.learners) == 1:
        return f"The test error of {words.learners(study.learners)} is " + _errors(study)
    groups = words.alike(study.datasets, lambda name: tuple(lowest(study, name)))
    if all(len(best) == len(study.learners) for best in groups):
        return "All the learners have the same test error: " + _errors(study)
    holders = words.joined(
        f"to {words.learners(best) if len(best) < 4 else f'{words.number(len(best))} learners'}"
        f"{' jointly' * (len(best) > 1)} on {scores(names)}"
        for best, names in groups.items()
    )
    rivals = len(study.learners) - 1
    clear = [k for k in study.datasets if len(study.beaten(k, study.ranked(k)[0])) == rivals]
    if not clear:
        some = any(study.beaten(name, k) for name in study.datasets for k in study.learners)
        proof = (
            "no learner is detectably better than all the others"
            if some
            else "there is no detectable difference between the learners"
        )
        return f"The lowest error belongs {holders}, but {proof}."
    only = "only " * (len(clear) < len(study.datasets))
    where = f" {only}on {words.datasets(clear, study.datasets)}" * (len(study.datasets) > 1)
    return f"The lowest error belongs {holders}. The leader is better than every rival{where}."


def _errors(study: Study) -> str:
    errors = {name: study.error(name, study.learners[0]) for name in study.datasets}
    ordered = sorted(errors, key=errors.__getitem__)
    each = [f"{words.percent(errors[name])} on {words.dataset(name)}" for name in ordered]
    if len(each) > words.MOST_LISTED:
        return f"between {each[0]} and {each[-1]}."
    return words.joined(each) + "."


def standings(study: Study, at: int = -1) -> str:
    """At one size, whom each leader beats. Data sets with no verdict share a sentence."""
    if len(study.learners) == 1:
        return leaders(study)
    same = [name for name in study.datasets if identical(study, name, study.learners, at)]
    decided = [d for d in study.datasets if any(study.beaten(d, k, at) for k in study.learners)]
    level = [name for name in study.datasets if name not in same + decided]
    parts = [_standing(study, name, at) for name in decided]
    if level:
        errors = {name: [study.error(name, k, at) for k in study.learners] for name in level}
        widest = max(level, key=lambda name: max(errors[name]) - min(errors[name]))
        low, high = words.percent(min(errors[widest])), words.percent(max(errors[widest]))
        there = f" on {words.dataset(widest)}" * (len(level) > 1)
        spread = f", although their errors{there} run from {low} to {high}" * (low != high)
        where = words.datasets(level, study.datasets)
        parts.append(f"on {where} there is no detectable difference between the learners{spread}.")
    if same:
        parts.append(f"on {words.datasets(same, study.datasets)} their results are identical.")
    return words.sentences(*parts)


def _standing(study: Study, dataset: str, at: int) -> str:
    ranked, level = study.ranked(dataset, at), lowest(study, dataset, at)
    first = next(learner for learner in ranked if study.beaten(dataset, learner, at))
    beaten = study.beaten(dataset, first, at)
    best = [k for k in level if study.beaten(dataset, k, at) == beaten] or [first]
    rest = [learner for learner in ranked if learner not in best + beaten]

    def scored(names: Sequence[str]) -> str:
        errors = (words.percent(study.error(dataset, name, at)) for name in names)
        return words.joined(f"{words.code(k)} ({e})" for k, e in zip(names, errors, strict=True))

    subject = scored(best) + " leads and" * (level == best == [first] and bool(rest))
    if first not in level:
        subject = (
            f"{scored(ranked[:1])} has the lowest error but no detectable lead, while {subject}"
        )
    opening = f"on {words.dataset(dataset)}, {subject} {words.agreeing(best, 'is', 'are')} better"
    if len(beaten) <= 3:
        return f"{opening} than {scored([k for k in ranked if k in beaten])}."
    if not rest:
        return f"{opening} than all {words.number(len(beaten))} others."
    if len(rest) < len(beaten):
        return f"{opening} than all the others except {scored(rest)}."
    return f"{opening} than {words.learners(beaten)}."
