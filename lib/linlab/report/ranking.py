"""Learners ranked at one training size, as in cross-validation."""

from linlab.report import scores, verdicts, words
from linlab.report.blocks import Topic
from linlab.report.study import Study
from linlab.statistics import LEVEL


def ranking(study: Study) -> Topic:
    finding = verdicts.leaders(study)
    if len(study.learners) == 1:
        return Topic([finding], [], finding)
    tables = [scores.against_leader(study)]
    if len(study.datasets) > scores.FULL_RANKINGS:
        tables.insert(0, scores.errors(study, [-1]))
    standings = words.sentences(verdicts.standings(study), _overall(study), _cost(study))
    return Topic([standings, _plain_test(study)], tables, finding)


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
    return f"Mean ranks over the data sets, which are not tested, run from {first} to {last}."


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


def _plain_test(study: Study) -> str:
    tests = [row for row in study.comparisons if row["p_paired_t"] is not None]
    plain, corrected, adjusted = (
        sum(row[column] < LEVEL for row in tests) for column in ("p_paired_t", "p", "p_holm")
    )
    if not tests:
        return ""
    pairs = f"the {words.counted(len(tests), 'comparison')}"
    if plain == adjusted:
        return f"The plain paired $t$-test leads to the same verdict in {'each of ' * (len(tests) > 1)}{pairs}."
    corrected_, adjusted_ = (words.number(k) if k else "none" for k in (corrected, adjusted))
    return (
        f"The plain paired $t$-test would find a difference in {words.number(plain)} of {pairs}. "
        f"It treats the folds as independent, although they share most of their training rows. "
        f"Correcting for that leaves {corrected_}"
        + f", and allowing for the number of comparisons leaves {adjusted_}"
        * (adjusted < corrected)
        + "."
    )
