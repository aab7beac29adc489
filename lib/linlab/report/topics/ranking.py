"""Learners ranked at one training size, as in cross-validation."""

from statistics import fmean

from linlab.experiment.inference import LEVEL
from linlab.report.study import Study
from linlab.report.topics import scores, verdicts
from linlab.report.topics.standings import standings
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Topic
from linlab.report.typeset.words import when


def ranking(study: Study) -> Topic:
    finding = verdicts.leaders(study)
    if len(study.learners) == 1:
        return Topic([finding], [], finding)
    tables = [scores.against_leader(study)]
    if len(study.among) > scores.FULL_RANKINGS:
        tables.insert(0, scores.overview(study, [-1]))
    paragraphs = [
        words.sentences(standings(study), _steadiness(study)),
        words.sentences(_overall(study), _wrappers(study), _cost(study)),
        _plain_test(study),
    ]
    return Topic(paragraphs, tables, finding)


def mean_ranks(study: Study) -> dict[str, float]:
    """Best first. Equal scores share the mean of their ranks."""

    def rank(name: str, learner: str) -> float:
        own, losses = study.loss(name, learner), [study.loss(name, k) for k in study.learners]
        return sum(loss < own for loss in losses) + (losses.count(own) + 1) / 2

    ranks = {k: fmean(rank(name, k) for name in study.datasets) for k in study.learners}
    return dict(sorted(ranks.items(), key=lambda item: item[1]))


def _overall(study: Study) -> str:
    ranks = mean_ranks(study)
    if len(study.datasets) < 2 or len(ranks) < 3 or len(set(ranks.values())) == 1:
        return ""
    first, last = (
        f"{rank:.1f} for {words.learners(k for k in ranks if ranks[k] == rank)}"
        for rank in (min(ranks.values()), max(ranks.values()))
    )
    where = words.datasets(study.datasets, study.among)
    return f"Averaged over {where}, without a test, ranks run from {first} to {last}."


def _cost(study: Study) -> str:
    """Untimed jobs share the machine, so only a wide spread is worth telling."""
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
    """Does wrapping a learner, in kernel features for instance, change its score?"""
    bases = {k: inner.name for k in study.learners if (inner := study.methods[k].base)}
    bases = {wrapper: base for wrapper, base in bases.items() if base in study.learners}

    def effect(wrapper: str) -> str:
        tests = {name: study[name].tests(wrapper, bases[wrapper])[-1] for name in study.datasets}
        parts = [
            f"{'better' if winner == wrapper else 'worse'} than {words.code(bases[wrapper])}"
            + study.on(*names)
            for winner, names in words.alike(tests, lambda k: tests[k].better(ranking=True)).items()
        ]
        return words.joined(parts) if parts else ""

    groups = words.alike(bases, effect)
    level = [wrapper for wrapper in bases if not effect(wrapper)]
    parts = [f"{words.learners(v)} {words.agreeing(v, 'is', 'are')} {k}" for k, v in groups.items()]
    for base, names in words.alike(level, bases.__getitem__).items():
        parts.append(f"{words.learners(names)} cannot be told from {words.code(base)}")
    return when(parts, f"Set against the learner that each builds on, {'; '.join(parts)}.")


def _steadiness(study: Study) -> str:
    """Said only where the table would otherwise puzzle."""
    for name in study.datasets:
        leader, *others = study[name].ranked()
        beaten = study[name].beaten(leader)
        if beaten and others[-len(beaten) :] != [k for k in others if k in beaten]:
            return (
                f"{study.opening(name)}a smaller gap is detected while a larger one is not, "
                "because the test also weighs how steady a gap is."
            )
    return ""


def _plain_test(study: Study) -> str:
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
