"""Which learner: the leader, those tied with it, and an interval that allows for the choosing."""

from statistics import NormalDist

import numpy as np

from linlab.experiment.measures import MEASURES, constant_score
from linlab.experiment.results import Outcome
from linlab.experiment.splits import Splits
from linlab.experiment.statistics import LEVEL
from linlab.experiment.uncertainty import Judge


def tied(outcome: Outcome) -> tuple[str, ...]:
    """Those that are not detectably worse than the leader, the best first."""
    leader, *others = outcome.ranked()
    return tuple(learner for learner in others if learner not in outcome.beaten(leader))


def beats_baseline(outcome: Outcome, splits: Splits) -> bool:
    """Whether the leader as trained does, by a one-sided test shared out among the learners."""
    measure = MEASURES[outcome.measure.proof or outcome.measure_name]
    runs = list(outcome.held_out(outcome.learners[outcome.ranked()[0]].scores))
    constants = (constant_score(outcome.t[splits.run(i)[0]]) for i in range(len(runs)))
    baseline = [
        measure.terms(t, np.full(len(t), c)) for (t, _), c in zip(runs, constants, strict=True)
    ]
    if all(np.isnan(terms[0]) for terms in baseline):
        return False
    judge = Judge(splits, -1, outcome.t, measure)
    gap = judge.difference([measure.terms(t, a) for t, a in runs], baseline, as_trained=True)
    return measure.loss(gap.mean) < 0 and len(outcome.scored) * gap.p / 2 < LEVEL


def intervals(outcome: Outcome, splits: Splits, proven: bool) -> dict[str, tuple[float, float]]:
    """For each learner as trained on this table, the 95% interval of its score on fresh rows.

    The leader's worse end moves out by the luck of having been chosen. The best of k equals is too
    good by the expected largest of k normal errors (Blom's formula), each error being the part that
    a learner does not share with the leader.

    Near chance a score varies more than its test rows show. So unless the leader is `proven` to
    beat the baseline, every interval reaches to that.
    """
    leader, measure = outcome.ranked()[0], outcome.measure
    judge, found = Judge(splits, -1, outcome.t, measure), {}
    for learner, own in outcome.scored.items():
        terms = [measure.terms(t, a) for t, a in outcome.held_out(own.scores)]
        found[learner] = judge.interval(terms, as_trained=True)
    tests = [outcome.tests(leader, rival)[-1] for rival in tied(outcome)]
    spreads = [(test.high - test.low) / (2 * 1.96 * 2**0.5) for test in tests]
    k = len(tests) + 1
    luck = NormalDist().inv_cdf((k - 0.375) / (k + 0.25)) * sum(spreads) / max(len(spreads), 1)
    (low, high), (least, most) = found[leader], measure.range
    found[leader] = (
        (max(low - luck, least), high) if measure.higher else (low, min(high + luck, most))
    )
    if proven or measure.proof:
        return found
    level = outcome.baseline()
    return {
        k: (min(low, level), high) if measure.higher else (low, max(high, level))
        for k, (low, high) in found.items()
    }
