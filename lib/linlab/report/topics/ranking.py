"""Learners ranked at one training size, as in cross-validation."""

from linlab.experiment.statistics import LEVEL
from linlab.report.study import Study
from linlab.report.topics import scores, verdicts
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Topic


def ranking(study: Study) -> Topic:
    finding = verdicts.leaders(study)
    if len(study.learners) == 1:
        return Topic([finding], [], finding)
    tables = [scores.against_leader(study)]
    if len(study.datasets) > scores.FULL_RANKINGS:
        tables.insert(0, scores.errors(study, [-1]))
    paragraphs = [
        words.sentences(verdicts.standings(study), _steadiness(study)),
        words.sentences(_overall(study), _wrappers(study), _cost(study)),
        _plain_test(study),
    ]
    return Topic(paragraphs, tables, finding)


def mean_ranks(study: Study) -> dict[str, float]:
    """Best first. Equal errors share the mean of their ranks."""

    def rank(name: str, learner: str) -> float:
        own, errors = study.error(name, learner), [study.error(name, k) for k in study.learners]
        return sum(error < own for error in errors) + (errors.count(own) + 1) / 2

    ranks = {k: sum(rank(d, k) for d in study.datasets) / len(study.data) for k in study.learners}
    return dict(sorted(ranks.items(), key=lambda item: item[1]))


def _overall(study: Study) -> str:
    ranks = mean_ranks(study)
    if len(study.datasets) < 2 or len(ranks) < 3 or len(set(ranks.values())) == 1:
        return ""
    first, last = (
        f"{rank:.1f} for {words.learners(k for k in ranks if ranks[k] == rank)}"
        for rank in (min(ranks.values()), max(ranks.values()))
    )
    return f"Averaged over the data sets, without a test, ranks run from {first} to {last}."


def _cost(study: Study) -> str:
    """Untimed jobs share the machine, so only a wide spread is worth telling."""
    name = max(study.datasets, key=lambda name: study.data[name].n * study.data[name].d)
    times = {k: study.curve(name, k)[-1]["seconds_mean"] for k in study.learners}
    fast, *_, slow = sorted(times, key=times.__getitem__)
    if times[slow] < 10 * times[fast]:
        return ""
    return (
        f"One fit on {words.dataset(name)} takes from about {words.duration(times[fast])} for "
        f"{words.code(fast)} to {words.duration(times[slow])} for {words.code(slow)}."
    )


def _wrappers(study: Study) -> str:
    """Does wrapping a learner, in kernel features for instance, change its error?"""
    bases = {k: m.base.name for k, m in study.methods.items() if m.base}
    bases = {wrapper: base for wrapper, base in bases.items() if base in study.learners}

    def effect(wrapper: str) -> str:
        better = {d: study.tests(d, wrapper, bases[wrapper])[-1]["better"] for d in study.datasets}
        groups = words.alike(better, better.__getitem__).items()
        parts = [
            f"{'better' if winner == wrapper else 'worse'} than {words.code(bases[wrapper])} on "
            + words.datasets(names, study.datasets)
            for winner, names in groups
        ]
        return words.joined(parts) if parts else ""

    groups = words.alike(bases, effect)
    level = [wrapper for wrapper in bases if not effect(wrapper)]
    parts = [f"{words.learners(v)} {words.agreeing(v, 'is', 'are')} {k}" for k, v in groups.items()]
    for base, names in words.alike(level, bases.__getitem__).items():
        parts.append(f"{words.learners(names)} cannot be told from {words.code(base)}")
    if not parts:
        return ""
    return f"Set against the learner that each builds on, {'; '.join(parts)}."


def _steadiness(study: Study) -> str:
    """Said only where the table would otherwise puzzle."""
    for name in study.datasets:
        leader, *others = study.ranked(name)
        beaten = study.beaten(name, leader)
        least = min((study.error(name, k) for k in beaten), default=1)
        spared = any(study.error(name, k) > least for k in others if k not in beaten)
        if spared and study.curve(name, leader)[-1]["runs"] > 1:
            return (
                f"On {words.dataset(name)} a smaller gap is detected while a larger one is not, "
                "because the test also weighs how steady a gap is from run to run."
            )
    return ""


def _plain_test(study: Study) -> str:
    tests = [row for row in study.comparisons if row["p_paired_t"] is not None]
    plain, corrected, adjusted = (
        sum(row[column] < LEVEL for row in tests) for column in ("p_paired_t", "p", "p_holm")
    )
    if plain == adjusted:
        return "The plain paired $t$-test leads to the same verdicts." * bool(tests)
    left = [words.number(count) if count else "none" for count in (corrected, adjusted)]
    return (
        f"The plain paired $t$-test would find a difference in {words.number(plain)} of "
        f"{words.counted(len(tests), 'comparison')}, but it treats the folds as independent when "
        f"they share most of their training rows. Correcting for that leaves {left[0]}"
        + f", and allowing for the number of comparisons leaves {left[1]}" * (adjusted < corrected)
        + "."
    )
