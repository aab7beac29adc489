"""Which learner: the leader, those tied with it, and an interval that allows for the choosing."""

from statistics import NormalDist

from linlab.experiment.results import Outcome


def tied(outcome: Outcome) -> tuple[str, ...]:
    """Those that are not detectably worse than the leader, the best first."""
    leader, *others = outcome.ranked()
    return tuple(learner for learner in others if learner not in outcome.beaten(leader))


def interval(outcome: Outcome) -> tuple[float, float]:
    """The leader's 95% interval, with its worse end moved out by the luck of having been chosen.

    The best of k equals is too good by the expected largest of k normal errors (Blom's formula).
    Each error is the part that a learner does not share with the leader.
    """
    leader, measure = outcome.ranked()[0], outcome.measure
    tests = [outcome.tests(leader, rival)[-1] for rival in tied(outcome)]
    spreads = [(test.high - test.low) / (2 * 1.96 * 2**0.5) for test in tests]
    k = len(tests) + 1
    luck = NormalDist().inv_cdf((k - 0.375) / (k + 0.25)) * sum(spreads) / max(len(spreads), 1)
    (low, high), (least, most) = outcome.learners[leader].curve[-1].interval, measure.range
    return (max(low - luck, least), high) if measure.higher else (low, min(high + luck, most))
