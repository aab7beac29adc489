"""Which learner to recommend, and how much more data would help it.

The leader is the first learner of `Outcome.ranked`. It is recommended only if it beats the
baseline, which ignores the features. Its learning curve tells what the last doubling of the rows
gained, and a power law forecasts the next two.
"""

import math
from statistics import NormalDist

import numpy as np

from linlab.experiment.inference import LEVEL, Inference, t_test
from linlab.experiment.records import Outcome
from linlab.experiment.splitting import Splits
from linlab.recommend.recommendation import Forecast, Growth, Verdict
from linlab.scoring import constant_score, constant_scores

EXPONENT = 0.8  # the loss is taken to fall as a + b·n^(−EXPONENT)
MOST_CLOSED = 0.3  # of the distance to a perfect score, by four times the rows
FEWEST = 20  # rows of the rarest class, below which a curve is mostly noise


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
    """Say whether the leader is significantly better than the baseline, and so is recommended.

    It must pass a one-sided test, Bonferroni-corrected for the number of learners, and its own
    interval must exclude the baseline. On pure noise, two rows that are alike by chance each help
    to classify the other, which up to doubles the variance; so the test takes twice the variance.
    """
    measure, leader = outcome.skill_measure, outcome.ranked()[0]
    runs, shift = map(splits.run, range(outcome.runs)), splits.prior_shift
    t, classes = outcome.t, len(outcome.data.counts)
    baseline = [
        measure.terms(
            t[test], constant_scores(constant_score(t[train], classes) + shift, len(test))
        )
        for train, test in runs
    ]
    if all(np.isnan(terms[0]) for terms in baseline):
        return False
    inference = Inference(splits, -1, outcome.t, measure)
    gap = inference.difference(
        outcome.terms(leader, measure), baseline, as_trained=True, inflation=2
    )
    ends = _leaders_interval(outcome, inference)
    baseline_loss = measure.loss(
        outcome.baselines[-1][outcome.measure.skill_measure or outcome.measure_name]
    )
    return len(outcome.scored) * gap.p / 2 < LEVEL and max(map(measure.loss, ends)) < baseline_loss


def intervals(outcome: Outcome, splits: Splits, proven: bool) -> dict[str, tuple[float, float]]:
    """Return the 95% interval of each learner's score on new rows, as trained on this table.

    The saved model is trained on more rows than the folds were, so the leader's interval reaches
    further on its better side, by half of what the last doubling of the rows gained.

    Near chance, a score varies more than its test rows show. So unless the leader is `proven` to
    beat the baseline, every interval is extended to include the baseline's score. Sensitivity and
    specificity are exempt, as another measure compares them with the baseline.
    """
    (leader, *others), measure = outcome.ranked(), outcome.measure
    inference = Inference(splits, -1, outcome.t, measure)
    found = {k: inference.interval(outcome.terms(k, measure), as_trained=True) for k in others}
    ends = np.array(_leaders_interval(outcome, inference))
    if len(outcome.sizes) > 1:
        gain = max(float(np.mean(_last_doubling(outcome, leader)[1])), 0)
        ends[int(measure.higher)] -= measure.loss(gain / 2)
    found[leader] = tuple(ends.clip(*measure.range).tolist())
    if proven or measure.skill_measure:
        return found
    baseline = outcome.baseline()
    return {
        k: (min(low, baseline), high) if measure.higher else (low, max(high, baseline))
        for k, (low, high) in found.items()
    }


def _leaders_interval(outcome: Outcome, inference: Inference) -> tuple[float, float]:
    """Return the leader's 95% interval, corrected for selection bias (the winner's curse).

    The best of k equally good learners looks too good by the expected maximum of k normal errors
    (Blom's formula), each error being the part that a learner does not share with the leader. The
    interval's worse end moves out by that much, but only for the measure that chose the leader.
    """
    (leader, *others), measure = outcome.ranked(), inference.measure
    low, high = inference.interval(outcome.terms(leader, measure), as_trained=True)
    tests = [outcome.tests(leader, k)[-1] for k in others if k not in outcome.beaten(leader)]
    if not tests or measure is not outcome.measure:
        return low, high
    error = np.mean([test.standard_error() for test in tests]) / math.sqrt(2)
    k, (least, most) = len(tests) + 1, measure.range
    bias = NormalDist().inv_cdf((k - 0.375) / (k + 0.25)) * float(error)
    return (max(low - bias, least), high) if measure.higher else (low, min(high + bias, most))


def growth(outcome: Outcome, splits: Splits) -> Growth | None:
    """Return what the last doubling of the rows gained and, where possible, a forecast for more.

    That is for the leader. A study of one size gives None.
    """
    if len(outcome.sizes) < 2:
        return None
    learner = outcome.ranked()[0]
    interval = _leaders_interval(outcome, Inference(splits, -1, outcome.t, outcome.measure))
    curve, (half, gains) = outcome.learners[learner].curve, _last_doubling(outcome, learner)
    gain = float(np.mean(gains))
    rising = gain > 0 and t_test(gains).p < 2 * LEVEL if len(gains) > 1 else None  # one-sided
    data, capped = outcome.data, outcome.learners[learner].capped
    enough_data = len(curve) > 2 and min(data.counts) >= FEWEST
    all_rows_used = outcome.fractions[-1] == 1 and not (
        data.encoding.time or outcome.sampled or capped
    )
    expected = (
        _forecast(outcome, learner, interval, k)
        for k in ((2, 4) if enough_data and all_rows_used else ())
    )
    return Growth(outcome.sizes[half], gain, rising, tuple(expected))


def _last_doubling(outcome: Outcome, learner: str) -> tuple[int, list[float]]:
    """Return the index of the size nearest to half the largest, and each run's gain from there."""
    curve, loss = outcome.learners[learner].curve, outcome.measure.loss
    half = int(np.abs(np.array(outcome.sizes[:-1]) - outcome.sizes[-1] / 2).argmin())
    pairs = zip(curve[half].fits, curve[-1].fits, strict=True)
    return half, [gain for a, b in pairs if not np.isnan(gain := loss(a.score - b.score))]


def _forecast(
    outcome: Outcome, learner: str, interval: tuple[float, float], factor: int
) -> Forecast:
    """Forecast the score with `factor` times the rows, from a power law fitted to the curve.

    The forecast's interval covers `interval` moved by anything from no gain to twice the gain.
    """
    measure, sizes = outcome.measure, np.array(outcome.sizes) / outcome.sizes[-1]
    losses = np.array([measure.loss(point.score) for point in outcome.learners[learner].curve])
    slope = max(np.polyfit(sizes**-EXPONENT, losses, 1, w=sizes)[0], 0)
    room = losses[-1] - min(map(measure.loss, measure.range))
    most = MOST_CLOSED * room / (1 - 4**-EXPONENT)
    step = -measure.loss(float(min(slope, most) * (1 - factor**-EXPONENT)))  # towards the better
    low, high = np.clip(np.add(interval, sorted((0, 2 * step))), *measure.range).tolist()
    return Forecast(factor, outcome.score(learner) + step, low, high)
