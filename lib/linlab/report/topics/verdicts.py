"""Who is better than whom. That word is used only where the adjusted test has found it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, groupby

from linlab.experiment.records import Comparison
from linlab.report.study import Study
from linlab.report.typeset import words
from linlab.report.typeset.words import when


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


def winners(study: Study, dataset: str, a: str, b: str) -> list[str | None]:
    """Along the pair's curves, who is better at each size."""
    return [test.better(ranking=False) for test in study[dataset].tests(a, b)]


def wins(study: Study, dataset: str, winner: str, loser: str) -> str:
    """The sizes at which `winner` is better, if there are any."""
    won = [better == winner for better in winners(study, dataset, winner, loser)]
    return span(study[dataset].sizes, won) if any(won) else ""


def identical(study: Study, dataset: str, learners: Sequence[str], at: int | None = None) -> bool:
    curves = (study[dataset].tests(a, b) for a, b in combinations(learners, 2))
    return all(
        test.identical for curve in curves for test in (curve if at is None else [curve[at]])
    )


def by_equivalence(
    study: Study, tests: Mapping[str, Sequence[Comparison]]
) -> Iterator[tuple[bool, list[str], str]]:
    """Divide names by whether all their tests, which found no difference, show equivalence.

    Yield that, the names, and the widest gap that their intervals allow.
    """
    for equivalent in (True, False):
        if names := [k for k, own in tests.items() if all(t.equivalent for t in own) == equivalent]:
            widest = max(test.reach() for name in names for test in tests[name])
            yield equivalent, names, study.measure.gap(widest)


def undecided(study: Study, tests: Mapping[str, Sequence[Comparison]]) -> str:
    """For each data set's tests without a verdict: are the learners equal, or the data too few?"""
    parts = []
    for equivalent, names, gap in by_equivalence(study, tests):
        on = when(len(names) < len(study.among), study.on(*names))
        parts.append(
            f"they are equal within {gap}{on}"
            if equivalent
            else f"there is too little data to say{on} (gaps may reach {gap})"
        )
    return ", and ".join(parts)


def between(study: Study, a: str, b: str) -> str:
    """Two learners' curves, over all the data sets."""

    def where(winner: str, loser: str) -> list[str]:
        groups = words.alike(study.datasets, lambda name: wins(study, name, winner, loser))
        return [f"{study.on(*names)} {sizes}".lstrip() for sizes, names in groups.items()]

    claims = [(x, y, words.joined(won)) for x, y in ((a, b), (b, a)) if (won := where(x, y))]
    same = [name for name in study.datasets if identical(study, name, (a, b))]
    rest = {name: winners(study, name, a, b) for name in study.datasets if name not in same}
    ends = {name: study[name].tests(a, b)[-1:] for name in rest if not rest[name][-1]}
    doubt = f"; with all the rows, {undecided(study, ends)}." if ends else "."
    here = when(len(study.datasets) < len(study.among), study.on(*study.datasets))
    pair, open_ = words.learners((a, b)), any(None in found for found in rest.values())
    text = when(open_, f"There is no detectable difference between {pair}{here} at any size{doubt}")
    if claims:
        (x, y, first), *second = claims
        text = f"{words.code(x)} is better than {words.code(y)} {first}"
        text += "".join(f", whereas {words.code(y)} is better {won}" for *_, won in second) + "."
        text += when(open_, f" Elsewhere there is no detectable difference{doubt}")
    alike = f"{study.opening(*same)}{pair} give identical results." if same else ""
    return words.sentences(text, alike)


def best(study: Study, dataset: str, at: int = -1) -> list[str]:
    """Those that share the best mean."""
    ranked = study[dataset].ranked(at)
    return [k for k in ranked if study.loss(dataset, k, at) == study.loss(dataset, ranked[0], at)]


def baselines(study: Study) -> str:
    """What ignoring the features would score."""
    texts = {name: study.measure.text(study[name].baseline()) for name in study.datasets}
    if len(set(texts.values())) == 1:
        return f"{study.measure.baseline} scores {texts[study.datasets[0]]}."
    if len(texts) > words.MOST_LISTED:
        return ""
    return f"{study.measure.baseline} scores {study.each(texts.items())}."


def leaders(study: Study) -> str:
    """Who does best at the largest size, whether that is more than luck, and the baseline."""
    return words.sentences(_leaders(study), baselines(study))


def _leaders(study: Study) -> str:
    def scores(names: Sequence[str]) -> str:
        if len(study.datasets) > words.MOST_LISTED:
            return study.on(*names)
        said = (f"{study.on(k)} ({study.said(k, study[k].ranked()[0])})".lstrip() for k in names)
        return f" {words.joined(said)}"

    title = study.measure.title
    if len(study.learners) == 1:
        return f"The test {title} of {words.learners(study.learners)} is {_scores(study)}."
    groups = words.alike(study.datasets, lambda name: tuple(best(study, name)))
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
        return f"{opening}. The leader is better than every rival{only}{study.on(*clear)}."
    if any(study[name].beaten(k) for name in study.datasets for k in study.learners):
        return f"{opening}, but no learner is detectably better than all the others."
    return f"{opening}, but there is no detectable difference between the learners."


def _scores(study: Study) -> str:
    learner = study.learners[0]
    ordered = sorted(study.datasets, key=lambda name: study[name].score(learner))
    each = [study.said(name, learner) + study.on(name) for name in ordered]
    if len(each) > words.MOST_LISTED:
        return f"between {each[0]} and {each[-1]}"
    return words.joined(each)
