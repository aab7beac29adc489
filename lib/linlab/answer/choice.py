"""Which learner: the leader, how the others stand to it, and whether it beats the baseline."""

import math
from statistics import NormalDist

import numpy as np

from linlab.answer.records import Verdict
from linlab.experiment.measures import constant_score
from linlab.experiment.results import Outcome
from linlab.experiment.splits import Splits
from linlab.experiment.statistics import LEVEL, NORMAL_QUANTILE
from linlab.experiment.uncertainty import Judge


def verdicts(outcome: Outcome) -> dict[str, str]:
    """Return each learner's `Verdict` against the leader, the best first."""
    leader, *others = outcome.ranked()

    def verdict(learner: str) -> Verdict:
        if learner in outcome.beaten(leader):
            return Verdict.WORSE
        close = outcome.tests(leader, learner)[-1].equivalent
        return Verdict.EQUIVALENT if close else Verdict.UNDECIDED

    return {leader: Verdict.LEADER} | {learner: verdict(learner) for learner in others}


def beats_baseline(outcome: Outcome, splits: Splits) -> bool:
    """Whether the leader is to be recommended.

    It must pass a one-sided test, whose level is shared out among the learners, and its own
    interval must leave the baseline out. On noise, two rows that chance makes alike each help to
    classify the other, which up to doubles the variance; so the test takes twice the variance.
    """
    measure, leader = outcome.proof, outcome.ranked()[0]
    runs, shift = map(splits.run, range(outcome.runs)), splits.prior_shift
    baseline = [
        measure.terms(outcome.t[test], np.full(len(test), constant_score(outcome.t[train]) + shift))
        for train, test in runs
    ]
    if all(np.isnan(terms[0]) for terms in baseline):
        return False
    judge = Judge(splits, -1, outcome.t, measure)
    gap = judge.difference(outcome.terms(leader, measure), baseline, as_trained=True, inflation=2)
    ends = _leaders_interval(outcome, judge)
    level = measure.loss(outcome.baselines[-1][outcome.measure.proof or outcome.measure_name])
    return len(outcome.scored) * gap.p / 2 < LEVEL and max(map(measure.loss, ends)) < level


def intervals(outcome: Outcome, splits: Splits, proven: bool) -> dict[str, tuple[float, float]]:
    """For each learner as trained on this table, the 95% interval of its score on fresh rows.

    Near chance a score varies more than its test rows show. So unless the leader is `proven` to
    beat the baseline, every interval reaches to that.
    """
    (leader, *others), measure = outcome.ranked(), outcome.measure
    judge = Judge(splits, -1, outcome.t, measure)
    found = {k: judge.interval(outcome.terms(k, measure), as_trained=True) for k in others}
    found[leader] = _leaders_interval(outcome, judge)
    if proven or measure.proof:
        return found
    level = outcome.baseline()
    return {
        k: (min(low, level), high) if measure.higher else (low, max(high, level))
        for k, (low, high) in found.items()
    }


def _leaders_interval(outcome: Outcome, judge: Judge) -> tuple[float, float]:
    """By the deciding measure, its worse end moves out by the luck of having been chosen.

    The best of k equals is too good by the expected largest of k normal errors (Blom's formula),
    each error being the part that a learner does not share with the leader.
    """
    (leader, *others), measure = outcome.ranked(), judge.measure
    low, high = judge.interval(outcome.terms(leader, measure), as_trained=True)
    tests = [outcome.tests(leader, k)[-1] for k in others if k not in outcome.beaten(leader)]
    if not tests or measure is not outcome.measure:
        return low, high
    error = np.mean([test.high - test.low for test in tests]) / (2 * NORMAL_QUANTILE * math.sqrt(2))
    k, (least, most) = len(tests) + 1, measure.range
    luck = NormalDist().inv_cdf((k - 0.375) / (k + 0.25)) * float(error)
    return (max(low - luck, least), high) if measure.higher else (low, min(high + luck, most))
